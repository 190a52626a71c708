from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.decoders.replay import gold_sentence
from mrp_parser.decoders.replay import replay as replay_all
from mrp_parser.errors import InputError
from mrp_parser.frameworks.eds import MAX_KINDS, Eds
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.validation import problems
from mrp_parser.scoring import score


def graph(text, *anchors):
    nodes = tuple(Node(10 * n, f"_w{n}_n_1", (Anchor(*a),)) for n, a in enumerate(anchors))
    return Graph("g", text, "eds", nodes)


def replay(gold):
    return replay_all([gold_sentence(gold)])[0].graph


def test_fixtures_replay_whole(eds_fixtures):
    gold = list(formats.read(eds_fixtures / "train.mrp"))
    assert score(gold, map(replay, gold)).total.f1 == 1


@pytest.mark.parametrize(("name", "floor"), [("dev", 0.999), ("open-dev", 0.998)])
def test_treebanks_replay(mrp_data, name, floor):
    gold = list(formats.read(mrp_data / "eds" / f"{name}.mrp.gz"))
    assert score(gold, map(replay, gold)).total.f1 >= floor


@pytest.mark.parametrize(
    ("text", "anchor", "words", "replayed"),
    [
        ('See "Kim," now', (4, 10), "Kim", '"Kim,"'),
        ('See "Kim," now', (5, 8), "Kim", '"Kim,"'),
        ("Kim's dog", (0, 3), "Kim", "Kim"),
        ("See “Kim,” now", (5, 8), "Kim", "“Kim,”"),
        ("I didn’t", (2, 8), "didn't", "didn’t"),
        ("a seven-day trip", (8, 11), "day", "day"),
        ("SKr29 rose", (0, 3), "SKr29", "SKr29"),
        ("yes : no", (4, 5), ":", ":"),
        ("yes  no", (4, 4), "no", "no"),
        ("yes  ", (4, 5), "yes", "yes"),
    ],
)
def test_anchors_become_words_and_regain_their_punctuation(text, anchor, words, replayed):
    gold = graph(text, anchor)
    sentence = Eds().sentence(gold)
    assert sentence.words(Eds().to_skeleton(sentence).vertices[0]) == words
    ((start, end),) = replay(gold).nodes[0].anchors
    assert text[start:end] == replayed


def test_crossing_anchors_parallel_edges_and_several_properties_replay():
    gold = graph("one two three", (0, 7), (4, 13))
    first = gold.nodes[0]._replace(properties=(("CARG", "1"), ("NUM", "sg")))
    edges = Edge(0, 10, "ARG1"), Edge(0, 10, "ARG2"), Edge(10, 0, "ARG1")
    gold = replace(gold, nodes=(first, gold.nodes[1]), edges=edges)
    assert score([gold], [replay(gold)]).total.f1 == 1


@given(st.data(), st.text(" ab.'-", min_size=1, max_size=12).filter(str.strip))
def test_no_node_is_lost_whatever_its_anchor(data, text):
    anchor = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    gold = graph(text, *data.draw(st.lists(anchor, max_size=4)))
    built = replay(gold)
    assert sorted(node.label for node in built.nodes) == [node.label for node in gold.nodes]
    assert problems(built) == []


def test_rare_kinds_share_one_action():
    nodes = [Node(n, f"abstract{n}", (Anchor(0, 1),)) for n in range(MAX_KINDS + 1)]
    sentence = Eds().sentence(Graph("g", "a", "eds", tuple(nodes)))
    last = Eds.fit([sentence]).to_skeleton(sentence).vertices[-1]
    assert (last.kind, last.tags["label"]) == (None, f"abstract{MAX_KINDS}")


def test_a_prediction_without_a_top_gets_its_main_verb():
    vertices = tuple(Vertex(kind, (Span(0, 0),)) for kind in ["_q", "_n", "_v", "_v"])
    skeleton = Skeleton(1, vertices, (Arc(0, 1, "BV"), Arc(3, 2, "ARG2"), Arc(2, 1, "ARG1")))
    assert Eds().complete(skeleton).tops == (3,)
    assert Eds().complete(skeleton._replace(tops=(1,))).tops == (1,)


@pytest.mark.parametrize(
    ("change", "cause"), [({"input": None}, '"input"'), ({"framework": "drg"}, "'drg'")]
)
def test_replay_names_what_it_lacks(change, cause):
    with pytest.raises(InputError, match=cause):
        replay(replace(graph("a", (0, 1)), **change))
