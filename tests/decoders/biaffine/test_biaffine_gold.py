"""Gold graphs, as supertags and pointers and back again."""

from itertools import accumulate, islice

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from more_itertools import map_reduce

from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.decoders import Search
from mrp_parser.decoders.biaffine.decoder import BiaffineDecoder
from mrp_parser.decoders.biaffine.hosts import MAX_VERTICES_PER_WORD, hosted
from mrp_parser.decoders.biaffine.queries import ARCS, SPANS, SUPERTAGS
from mrp_parser.decoders.biaffine.segments import word_ranges
from mrp_parser.decoders.replay import gold_sentence
from mrp_parser.frameworks.eds import Eds
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.scoring import score

FIELD_MICE = Graph(
    "1",
    "Owls hunt field mice.",
    "eds",
    nodes=tuple(
        Node(number, label, (Anchor(start, end),))
        for number, (label, start, end) in enumerate(
            [
                ("udef_q", 0, 4),
                ("_owl_n_1", 0, 4),
                ("_hunt_v_1", 5, 9),
                ("udef_q", 10, 21),
                ("compound", 10, 21),
                ("udef_q", 10, 15),
                ("_field_n_1", 10, 15),
                ("_mouse_n_1", 16, 21),
            ]
        )
    ),
    edges=(
        *(Edge(source, target, "BV") for source, target in [(0, 1), (3, 7), (5, 6)]),
        *(Edge(source, 7 if source == 4 else 1, "ARG1") for source in (2, 4)),
        *(Edge(source, 6 if source == 4 else 7, "ARG2") for source in (2, 4)),
    ),
    tops=(2,),
)


class GoldBatch:
    """An `EncodedBatch` that is sure of the gold decisions."""

    def __init__(self, decoder, golds):
        self.lengths = [gold.length for gold in golds]
        self._segments = {
            start + segment.start: segment
            for start, gold in zip(accumulate([0, *self.lengths[:-1]]), golds, strict=True)
            for segment in decoder.targets(gold)
        }
        self._supertags = numpy.concatenate([s.supertags for s in self._segments.values()])
        self._supertag_count = len(decoder.supertags.ids)

    keeps_apart = False

    def score(self, head, query):
        if head == SUPERTAGS:
            return [sure_of([numpy.array(self._supertags)[query]], self._supertag_count)[0]]
        vertices = query.vertices if head == SPANS else query
        golds = [self._segments[start] for start in vertices.words[:, 0]]
        if head == ARCS:
            count = vertices.hosts.shape[1]
            tops = sure_of([numpy.array([gold.top for gold in golds])], count)[0]
            return [sure_of([gold.targets for gold in golds], count), tops]
        return [sure_of([gold.spans for gold in golds], vertices.words.shape[1])]


def sure_of(rows, options):
    """Padded scores, with a last axis for the options."""
    scores = numpy.full((len(rows), max(map(len, rows)), *rows[0].shape[1:], options), -20, "f4")
    for own, right in zip(scores, rows, strict=True):
        own[: len(right)][right[..., None] == numpy.arange(options)] = 20
    return scores


def decoded(graphs, **search):
    """From gold scores, by the search and the constraints that parsing uses."""
    sentences = list(map(gold_sentence, graphs))
    framework = Eds.fit(sentences)
    golds = list(map(framework.to_skeleton, sentences))
    decoder = BiaffineDecoder.fit("biaffine", Eds(), golds)
    ranked = decoder.decode(GoldBatch(decoder, golds), framework, Search(**search))
    for sentence, gold, ((skeleton, *_), *_) in zip(sentences, golds, ranked, strict=True):
        alike = map_reduce(decoder.replay(gold).vertices, lambda vertex: vertex[:2])
        tagged = tuple((alike.get(own[:2]) or [own]).pop() for own in skeleton.vertices)
        yield framework.to_graph(skeleton._replace(vertices=tagged), sentence)


def by_oracle(graphs, folder):
    formats.write(graphs, gold := folder / "gold.mrp")
    assert main(["oracle", str(gold), "--system", "biaffine", "-o", str(folder / "out.mrp")]) == 0
    return formats.read(folder / "out.mrp")


@pytest.mark.parametrize("search", [{}, {"beam": 4}, {"n_best": 3}], ids=str)
def test_gold_scores_give_back_the_fixtures(eds_fixtures, search):
    gold = [*formats.read(eds_fixtures / "train.mrp"), *formats.read(eds_fixtures / "dev.mrp")]
    assert score(gold, decoded(gold, **search)).total.f1 == 1


def test_the_oracle_gives_back_the_fixtures(eds_fixtures, tmp_path):
    gold = list(formats.read(eds_fixtures / "train.mrp"))
    assert score(gold, by_oracle(gold, tmp_path)).total.f1 == 1


@pytest.mark.parametrize("name", ["dev", "mixed-dev"])
def test_real_graphs_come_back_nearly_whole(mrp_data, tmp_path, name):
    gold = list(islice(formats.read(mrp_data / f"eds/{name}.mrp.gz"), 0, None, 10))
    assert score(gold, decoded(gold, beam=2)).total.f1 >= 0.997
    assert score(gold, by_oracle(gold, tmp_path)).total.f1 >= 0.997


def test_the_trace_shows_each_node_at_its_word(tmp_path, capsys):
    formats.write([FIELD_MICE], path := tmp_path / "gold.mrp")
    assert main(["oracle", str(path), "--system", "biaffine", "--trace"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "# 1: Owls hunt field mice.",
        "word  | node       | points at            | span",
        "Owls  | _n#0       |                      | Owls",
        "Owls  | udef_q#1   | BV _n#0              | Owls",
        "hunt  | _v#2 (top) | ARG1 _n#0, ARG2 _n#6 | hunt",
        "field | _n#3       |                      | field",
        "field | compound#4 | ARG1 _n#6, ARG2 _n#3 | field … mice",
        "field | udef_q#5   | BV _n#3              | field",
        "mice  | _n#6       |                      | mice",
        "mice  | udef_q#7   | BV _n#6              | field … mice",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "framework"), [("dm/dev.sdp", "sdp"), ("ucca/dev.mrp", "ucca"), ("amr/dev.amr", "amr")]
)
def test_the_oracle_refuses_other_frameworks(fixtures, capsys, name, framework):
    assert main(["oracle", str(fixtures / name), "--system", "biaffine"]) == 1
    output, message = capsys.readouterr()
    assert not output
    assert f"biaffine does not build {framework} graphs; choose from " in message


@st.composite
def skeletons(draw):
    """With loops, cycles, repeated roles and crowded words. Each vertex has its own label."""
    length, count = draw(st.integers(1, 4)), draw(st.integers(1, 16))
    words, places = st.integers(0, length - 1), st.integers(0, count - 1)
    spans = st.tuples(words, words).map(lambda ends: (Span(*sorted(ends)),))
    kinds = st.sampled_from([None, "_n", "udef_q", "compound"])
    vertices = [Vertex(draw(kinds), draw(spans), {"label": str(n)}) for n in range(count)]
    arcs = st.lists(st.builds(Arc, places, places, st.sampled_from(["BV", "ARG1", "ARG2"])))
    tops = st.lists(places, max_size=2)
    return Skeleton(length, tuple(vertices), tuple(draw(arcs)), tuple(draw(tops)))


@given(skeletons())
def test_a_replay_has_nothing_that_its_gold_lacks(gold):
    built = BiaffineDecoder.fit("biaffine", Eds(), [gold]).replay(gold)
    origins = [int(vertex.tags["label"]) for vertex in built.vertices]
    assert built.vertices == tuple(gold.vertices[origin] for origin in origins)
    assert len(set(origins)) == len(origins) >= min(len(gold.vertices), MAX_VERTICES_PER_WORD)
    assert {Arc(origins[s], origins[t], role) for s, t, role in built.arcs} <= set(gold.arcs)
    assert {origins[top] for top in built.tops} <= set(gold.tops)


def test_a_loop_does_not_move_labels_to_other_nodes():
    nouns = [Vertex("_n", (Span(word, word),), {"label": str(word)}) for word in (0, 1)]
    compound = Vertex("compound", (Span(0, 1),), {"label": "compound"})
    gold = Skeleton(2, (*nouns, compound), (Arc(2, 2, "ARG2"), Arc(2, 1, "ARG1")))
    assert BiaffineDecoder.fit("biaffine", Eds(), [gold]).replay(gold).vertices == gold.vertices


@given(skeletons())
def test_a_host_lies_within_its_vertex(gold):
    skeleton, hosts = hosted(gold)
    assert hosts == sorted(hosts)
    for host, (_, ((first, last),), _) in zip(hosts, skeleton.vertices, strict=True):
        assert first <= host <= last


@given(st.lists(st.integers(0, MAX_VERTICES_PER_WORD), max_size=9), st.integers(1, 200))
def test_segments_cover_a_sentence_and_are_bounded(pattern, repeats):
    counts = numpy.array(pattern * repeats, numpy.int64)
    segments = word_ranges(counts)
    assert [word for words in segments for word in words] == list(range(len(counts)))
    sizes = [counts[words].clip(min=1).sum() for words in segments]
    assert all(0 < size <= 400 + MAX_VERTICES_PER_WORD for size in sizes)
    assert (len(segments) > 1) == (sum(sizes) > 400)
