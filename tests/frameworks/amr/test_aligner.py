import itertools
import json

import numpy as np
import penman
import penman.models.noop
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser.frameworks.amr.aligner import Aligner
from mrp_parser.frameworks.amr.search import REACH, AlignmentSearch, Weights
from mrp_parser.graphs.graph import Edge, Graph, Node
from mrp_parser.graphs.skeleton import Span
from mrp_parser.graphs.tokens import treebank_tokens


def example(text, amr):
    """A graph and its tokens. Edges stay as they are written, as in MRP files."""
    parsed = penman.decode(amr, model=penman.models.noop.model)
    ids = {variable: number for number, (variable, *_) in enumerate(parsed.instances())}
    nodes = [
        Node(ids[v], label, (), tuple((r[1:], c.strip('"')) for _, r, c in parsed.attributes(v)))
        for v, _, label in parsed.instances()
    ]
    edges = [Edge(ids[source], ids[target], role[1:]) for source, role, target in parsed.edges()]
    graph = Graph("1", text, "amr", tuple(nodes), tuple(edges), (0,))
    return graph, treebank_tokens(text, split_hyphens=True)


def words(graph, tokens, aligner=None):
    """The words of each part, in the order of the graph."""
    alignment = (aligner or Aligner()).align(graph, tokens)
    spans = [alignment[part] for part in parts_of(graph)]
    return "|".join(graph.input[tokens[first].start : tokens[last].end] for first, last in spans)


def parts_of(graph):
    return [(node.id, at) for node in graph.nodes for at in (None, *range(len(node.properties)))]


@pytest.mark.parametrize(
    ("text", "amr", "expected"),
    [
        ("Owls came hurrying", "(c / come-01 :ARG1 (o / owl) :manner (h / hurry-01))",
         "came|Owls|hurrying"),
        ("The teacher naps", "(n / nap-01 :ARG0 (p / person :ARG0-of (t / teach-01)))",
         "naps|teacher|teacher"),
        ("A person who teaches", "(p / person :ARG0-of (t / teach-01))", "person|teaches"),
        ("the town of New Ulm", '(c / city :wiki "Q1" :name (n / name :op1 "New" :op2 "Ulm"))',
         "New|New|New|New|Ulm"),
        ("<i>B-Raf</i> and I", '(a / and :op1 (e / enzyme :name (n / name :op1 "B-Raf")) '
         ":op2 (i / i))", "and|B-Raf|B-Raf|B-Raf|I"),
        ("H<sub>2</sub>O", '(n / name :op1 "H2O")', "H<sub>2</sub>O|H<sub>2</sub>O"),
        ("On 3 March 1999", "(d / date-entity :day 3 :month 3 :year 1999)", "March|3|March|1999"),
        ("for forty-two days", "(t / temporal-quantity :quant 42 :unit (d / day))",
         "days|forty-two|days"),
        ("2.5 million ants", "(a / ant :quant 2500000)", "ants|2.5 million"),
        ("two hundred and six ants", "(a / ant :quant 206)", "ants|two hundred and six"),
        ("the third try", "(t / try-01 :ord (o / ordinal-entity :value 3))", "try|third|third"),
        ("She gave up", "(g / give-up-07 :ARG0 (s / she))", "gave up|She"),
        ("She gave it up", "(g / give-up-07 :ARG0 (s / she) :ARG1 (i / it))", "gave|She|it"),
        ("It isn’t kind", "(k / kind-01 :polarity - :ARG0 (i / it))", "kind|n’t|It"),
        ("not unkind", "(k / kind-01 :polarity -)", "unkind|unkind"),
        ("Wash the cup!", "(w / wash-01 :mode imperative :ARG0 (y / you) :ARG1 (c / cup))",
         "Wash|Wash|Wash|cup"),
        ("taller", "(h / have-degree-91 :ARG2 (t / tall) :ARG3 (m / more))",
         "taller|taller|taller"),
        ("too tall", "(h / have-degree-91 :ARG2 (t / tall) :ARG3 (o / too))", "too|tall|too"),
        ("Rain; wind.", "(m / multi-sentence :snt1 (r / rain-01) :snt2 (w / wind))", ";|Rain|wind"),
        ("a café", "(c / cafe)", "café"),
        ("My cat likes me", "(l / like-01 :ARG1 (i / i) :ARG0 (c / cat :poss i))", "likes|My|cat"),
        ("Red or tan hats", "(o / or :op1 (h / hat :mod (r / red)) :op2 (g / hat :mod (t / tan)))",
         "or|hats|Red|hats|tan"),
    ],
)  # fmt: skip
def test_constructions(text, amr, expected):
    assert words(*example(text, amr)) == expected


def test_repeated_words_go_to_their_nearest_neighbours():
    graph, tokens = example(
        "The old dog barked at a very young dog",
        "(b / bark-01 :ARG2 (d / dog :mod (y / young)) :ARG0 (e / dog :mod (o / old)))",
    )
    alignment = Aligner().align(graph, tokens)
    assert (alignment[1, None], alignment[3, None]) == (Span(8, 8), Span(2, 2))


def test_given_spans_stay_and_move_the_others():
    graph, tokens = example("dog bites dog", "(b / bite-01 :ARG0 (d / dog) :ARG1 (e / dog))")
    for here, there in itertools.permutations([Span(0, 0), Span(2, 2)]):
        alignment = Aligner().align(graph, tokens, {(1, None): here})
        assert alignment == {(0, None): Span(1, 1), (1, None): here, (2, None): there}


def test_an_irregular_form_is_learned_and_stored():
    def trip(animal, filler):
        return example(f"{animal} {filler} went", f"(g / go-02 :ARG0 (a / {animal}))")

    fillers = ["quietly", "simply", "indeed", "finally", "merely", "anyhow"]
    corpus = [trip("otter", filler) for filler in fillers]
    corpus += [example(f"otter {filler} " + "la " * 30, "(o / otter)") for filler in fillers]
    aligner, unseen = Aligner.fit(corpus), trip("heron", "suddenly")
    assert words(*unseen) != "went|heron"
    assert words(*unseen, aligner) == "went|heron"
    assert Aligner.from_json(json.loads(json.dumps(aligner.to_json()))) == aligner


def test_nothing_to_learn_from_or_to_align():
    graph, tokens = example("Owls", "(o / owl)")
    assert Aligner.fit([]) == Aligner.fit([(graph, [])]) == Aligner()
    assert Aligner().align(graph, []) == {}
    assert Aligner().align(Graph("1", "Owls"), tokens) == {}


def test_beliefs_are_those_of_brute_force():
    sentence = AlignmentSearch(*example("p q r s", "(a / a :x (b / b :y (c / c)) :y (d / d))"), {})
    random = np.random.default_rng(0)
    own, silent = random.random((4, 4)), random.random((4, 1))
    distances = {role: random.random(2 * REACH + 1) for role in "xy"}
    open_own = own * 1.01  # nobody has claimed a word yet, and sharing adds a hundredth
    expected = np.zeros((4, 4))
    for places in itertools.product(range(4), repeat=4):
        weight = (open_own + silent)[range(4), places].prod()
        for parent, child, role in [(0, 1, "x"), (1, 2, "y"), (0, 3, "y")]:
            weight *= distances[role][REACH + places[child] - places[parent]]
        expected[range(4), places] += weight
    expected *= open_own / (open_own + silent) / expected.sum(1, keepdims=True)
    assert sentence.beliefs(Weights(own, silent, distances.get)) == pytest.approx(expected)


LABELS = """name person you more have-degree-91 date-entity mass-quantity and give-up-07 up-to
    multi-sentence i amr-unknown - -01 x--y""".split()  # noqa: SIM905
WORDS = "give up to and I my not 2 two hundred - B Raf <i> </i> ; ? May \u0301 ² ٣".split()  # noqa: SIM905
ROLES = ["name", "op1", "op2", "ARG2", "ARG3", "ARG0-of", "unit", "mode", "month", "polarity"]


@st.composite
def examples(draw):
    """Any graph, be it cyclic or in pieces, with any words."""
    values = st.sampled_from(["-", "", "imperative", "B-Raf", "²", "٣", 2, 200, 5, 0.5, True])
    roles = st.sampled_from(ROLES)
    labels = draw(st.lists(st.sampled_from([*LABELS, None]), min_size=1, max_size=7))
    properties = st.lists(st.tuples(roles, values), max_size=2).map(tuple)
    nodes = tuple(Node(3 * at, label, (), draw(properties)) for at, label in enumerate(labels))
    ids = st.sampled_from([node.id for node in nodes])
    edges = draw(st.lists(st.builds(Edge, ids, ids, roles | st.none(), st.just(()), st.none())))
    text = " ".join(draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=10)))
    return Graph("1", text, "amr", nodes, tuple(edges)), treebank_tokens(text, split_hyphens=True)


@settings(max_examples=80)
@given(examples(), st.data())
def test_every_part_gets_a_span_and_spans_never_partly_overlap(example, data):
    graph, tokens = example
    first = data.draw(st.integers(0, len(tokens) - 1))
    span = Span(first, data.draw(st.integers(first, len(tokens) - 1)))
    fixed = dict.fromkeys(data.draw(st.lists(st.sampled_from(parts_of(graph)), max_size=2)), span)
    alignment = Aligner.fit([example] * 3).align(graph, tokens, fixed)
    assert list(alignment) == parts_of(graph)
    assert alignment.items() >= fixed.items()
    spans = sorted(set(alignment.values()))
    assert all(0 <= first <= last < len(tokens) for first, last in spans)
    assert all(left.last < right.first for left, right in itertools.pairwise(spans))


def test_a_graph_deeper_than_the_call_stack():
    size = 1200
    nodes = tuple(Node(at, "ha") for at in range(size))
    edges = tuple(Edge(at, at + 1, "mod") for at in range(size - 1))
    graph = Graph("1", "ha " * 20, "amr", nodes, edges)
    assert len(Aligner().align(graph, treebank_tokens(graph.input))) == size
