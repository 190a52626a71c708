from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.decoders.replay import gold_sentence, replay
from mrp_parser.errors import InputError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import Amr, Ucca
from mrp_parser.frameworks.amr import concepts
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.validation import problems
from mrp_parser.labels.numerals import digits
from mrp_parser.scoring import score


def replayed_f1(path):
    gold = list(formats.read(path))
    built = [rebuilt.graph for rebuilt in replay([gold_sentence(graph) for graph in gold])]
    assert [problem for graph in built for problem in problems(graph)] == []
    return score(gold, built).total.f1


@pytest.fixture
def read_amr(tmp_path):
    def read(text):
        (tmp_path / "in.amr").write_text(text)
        return [Amr().sentence(graph) for graph in formats.read(tmp_path / "in.amr")]

    return read


@pytest.mark.parametrize("name", ["ucca/train.mrp", "amr/train.amr"])
def test_fixtures_replay_whole(fixtures, name):
    assert replayed_f1(fixtures / name) == 1


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("ucca/dev.mrp.gz", 0.998),
        ("samples/ucca/wsj.mrp", 0.998),
        ("amr/lpp-dev.mrp.gz", 0.98),
        ("samples/amr/wsj.mrp", 0.98),
    ],
)
def test_treebanks_replay(mrp_data, name, floor):
    assert replayed_f1(mrp_data / name) >= floor


def test_a_unit_that_loses_its_token_to_another_is_left_out():
    nodes = Node(0), Node(1, None, (Anchor(0, 2),)), Node(2, None, (Anchor(2, 3),))
    graph = Graph("1", "its", "ucca", nodes, (Edge(0, 1, "A"), Edge(0, 2, "F")), (0,))
    sentence = Ucca().sentence(graph)
    built = Ucca().to_graph(Ucca().to_skeleton(sentence), sentence)
    assert (built.nodes[1].anchors, built.edges) == (((0, 3),), (Edge(0, 1, "A"),))


@pytest.mark.parametrize(
    ("source", "role", "target", "verdict"),
    [
        ("go-02", "polarity", "amr-unknown", False),
        ("go-02", "mode", "want-01", False),
        ("goat", "quant", "3/4", True),
        ("date-entity", "time", "10:30", True),
        ("url-entity", "mod", "www.example.org", True),
        ("go-02", "mode", "imperative", True),
        ("date-entity", "year2", "x", True),
        ("name", "op1", "mass-quantity", False),
        ("name", "op12", "Kim", True),
        ("and", "op1", "Kim", False),
        ("run-01", "ARG1", "httpd", False),
    ],
)
def test_saarlands_rules(source, role, target, verdict):
    assert concepts.is_constant(source, role, target) == verdict


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("two hundred and forty-one", "241"),
        ("a dozen", "12"),
        ("five million two thousand", "5002000"),
        ("Twentieth", "20"),
        ("21st", "21"),
        ("0.50", "0.5"),
        ("100", "100"),
        ("November", "11"),
        ("-5", "-5"),
        ("1 1", ""),
        ("5 five", ""),
        ("nineteen eighty-four", ""),
        ("twenty twenty", ""),
        ("one third", ""),
        ("thousand million", ""),
        ("a", ""),
        ("one owl", ""),
        ("0 million", "0"),
    ],
)
def test_numbers(words, number):
    assert digits(words) == number


def test_unseen_words_names_numbers_and_dates_are_reachable(fixtures):
    sentences = [Amr().sentence(graph) for graph in formats.read(fixtures / "amr/train.amr")]
    lexicon = Inventory.fit(sentences).lexicons["label"]
    for kind, words, label in [
        (None, "Wombats", "wombat"),
        (":frame", "yodeled", "yodel-01"),
        (":constant", "Oslo", "Oslo"),
        (":constant", "sixty-two", "62"),
        (":constant", "August", "8"),
    ]:
        assert lexicon.rule_for(kind, words, label) is not None, words


def test_a_pronoun_is_parsed_at_each_mention_and_joined_again(read_amr):
    text = "".join(
        f"# ::id {n}\n# ::snt {snt}\n{graph}\n\n"
        for n, (snt, graph) in enumerate(
            [
                ("I feed my owl", "(f / feed-01 :ARG0 (i / i) :ARG2 (o / owl :poss i))"),
                ("my owl sings", "(s / sing-01 :ARG0 (o / owl :poss (i / i)))"),
            ]
            * 12
        )
    )
    sentences = read_amr(text)
    framework = Amr.fit(sentences)
    assert framework.pronouns == {"i": "i", "my": "i"}
    skeleton = framework.to_skeleton(sentences[0])
    words = [sentences[0].words(vertex) for vertex in skeleton.vertices]
    assert {(words[s], words[t]) for s, t, _ in skeleton.arcs} == {
        ("feed", "I"),
        ("feed", "owl"),
        ("owl", "my"),
    }
    assert score([sentences[0].graph], [framework.to_graph(skeleton, sentences[0])]).total.f1 == 1


def test_a_constant_that_looks_like_a_concept_stays_one(read_amr):
    sentences = read_amr('# ::snt IL-12 IV\n(p / protein :mod "IV" :name (n / name :op1 "IL-12"))')
    assert score([sentences[0].graph], [replay(sentences)[0].graph]).total.f1 == 1


def test_a_chain_of_concepts_is_not_too_deep_for_penman():
    sentence = Amr().sentence(Graph("1", "a " * 900))
    vertices = tuple(Vertex(None, (Span(n, n),)) for n in range(900))
    chain = Skeleton(900, vertices, tuple(Arc(n, n + 1, "mod") for n in range(899)), (0,))
    assert formats.encode(Amr().to_graph(chain, sentence), "penman", "-").count(b"/") == 900


def test_an_overlong_gold_sentence_is_refused():
    with pytest.raises(InputError, match="in.amr:3: graph 1: .* 1,000 tokens"):
        Amr().sentence(Graph("1", "a " * 1001, "amr", (Node(0, "a"),)), "in.amr", 3)


def test_given_alignments_overrule_the_aligner(read_amr, tmp_path):
    (marked,) = read_amr("# ::id 1\n# ::tok owls hunt\n(h / hunt-01~e.0 :ARG0 (o / owl~e.1))\n")
    (tmp_path / "a.mrp").write_text(
        '{"id": "1", "nodes": [{"id": 0, "label": [0]}, {"id": 1, "label": [1]}]}'
    )
    alignments = AlignmentCompanion(tmp_path / "a.mrp")
    bare = replace(marked.graph, metadata={})
    for sentence in marked, Amr().sentence(bare, alignments=alignments):
        spans = {v.tags["label"]: v.spans for v in Amr().to_skeleton(sentence).vertices}
        assert spans == {"hunt-01": (Span(0, 0),), "owl": (Span(1, 1),)}
    with pytest.raises(InputError, match="graph 2: the file of alignments has none"):
        Amr.fit([Amr().sentence(replace(bare, id="2"), alignments=alignments)])
    with pytest.raises(InputError, match="name the companion"):
        Amr().sentence(replace(bare, tokens=()), alignments=alignments)


@pytest.mark.parametrize("aligner", ["isi", "jamr"])
def test_the_official_alignments_replay(mrp_data, aligner):
    folder = mrp_data / "samples"
    companion = Companion(str(folder / "companion/udpipe.mrp"))
    alignments = AlignmentCompanion(folder / f"companion/{aligner}.mrp")
    gold = list(formats.read(folder / "amr/wsj.mrp"))
    sentences = [gold_sentence(g, companion=companion, alignments=alignments) for g in gold]
    assert all(sentence.alignment for sentence in sentences)
    assert score(gold, (rebuilt.graph for rebuilt in replay(sentences))).total.f1 >= 0.98
