from dataclasses import replace

import pytest

from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import METRICS, Counts

MRP, EDM = METRICS["mrp"], METRICS["edm"]
OWLS = Graph(
    id="1",
    input="Owls hunt.",
    nodes=(
        Node(0, "udef_q", (Anchor(0, 4),)),
        Node(1, "_owl_n_1", (Anchor(0, 4),), (("NUM", "pl"),)),
        Node(2, "_hunt_v_1", (Anchor(5, 10),)),
    ),
    edges=(Edge(0, 1, "BV"), Edge(2, 1, "ARG1")),
    tops=(2,),
)
every_metric = pytest.mark.parametrize("metric", [MRP, EDM], ids=["mrp", "edm"])


def total(metric, gold, system):
    return sum(metric.compare(gold, system).values(), Counts())


def test_a_wrong_anchor_costs_mrp_one_tuple_and_edm_all_of_the_nodes():
    system = replace(
        OWLS,
        nodes=(
            Node(7, "_hunt_v_1", (Anchor(0, 10),)),
            Node(8, "_owl_n_1", (Anchor(0, 4),), (("NUM", "sg"),)),
        ),
        edges=(Edge(7, 8, "ARG1"),),
        tops=(7,),
    )
    assert MRP.compare(OWLS, system) == {
        "tops": Counts(1, 1, 1),
        "labels": Counts(3, 2, 2),
        "properties": Counts(1, 1, 0),
        "anchors": Counts(3, 2, 1),
        "edges": Counts(2, 1, 1),
        "attributes": Counts(0, 0, 0),
    }
    assert EDM.compare(OWLS, system) == {
        "names": Counts(3, 2, 1),
        "arguments": Counts(2, 1, 0),
        "tops": Counts(1, 1, 0),
        "properties": Counts(1, 1, 0),
    }


@pytest.mark.parametrize(("metric", "size"), [(MRP, 10), (EDM, 7)])
def test_empty_graphs_score(metric, size):
    empty = Graph("1")
    assert total(metric, OWLS, OWLS) == Counts(size, size, size)
    assert total(metric, OWLS, empty) == Counts(size, 0, 0)
    assert total(metric, empty, OWLS) == Counts(0, size, 0)
    assert total(metric, empty, empty) == Counts(0, 0, 0)


@every_metric
def test_duplicates_count_once(metric):
    doubled = replace(OWLS, edges=OWLS.edges * 2, tops=OWLS.tops * 2)
    assert metric.compare(OWLS, doubled) == metric.compare(OWLS, OWLS)


@every_metric
def test_spans_are_compared_untrimmed_if_either_graph_lacks_input(metric):
    bare = replace(OWLS, input=None)
    assert total(metric, OWLS, bare).f1 == 1
    trimmed = replace(bare, nodes=(*OWLS.nodes[:2], Node(2, "_hunt_v_1", (Anchor(5, 9),))))
    assert total(metric, OWLS, trimmed).f1 < 1


@every_metric
def test_case_and_the_types_of_values_are_ignored(metric):
    gold = Graph("1", nodes=(Node(0, "Owl", properties=(("CARG", 7), ("PERF", True))),))
    system = Graph("1", nodes=(Node(0, "owl", properties=(("carg", "7"), ("perf", "true"))),))
    assert total(metric, gold, system) == Counts(3, 3, 3)


def test_nodes_without_label_or_anchor_have_no_such_tuples():
    graph = Graph("1", "Owls", nodes=(Node(0), Node(1, anchors=(Anchor(2, 2),))), tops=(0,))
    assert total(MRP, graph, graph) == Counts(1, 1, 1)


@every_metric
@pytest.mark.parametrize(
    ("text", "gold", "system", "equal"),
    [
        ("(\u201cOwls,\u201d) hunt", [(0, 10)], [(2, 6)], True),
        ("barn owls", [(0, 9)], [(5, 9), (0, 4)], True),
        ("a.m", [(0, 3)], [(0, 2), (2, 3)], True),
        ("a.m", [(0, 3)], [(0, 3), (1, 2)], True),
        ("a.m", [(0, 3)], [(0, 1), (2, 3)], False),
        ("Dr. Owl", [(0, 7)], [(0, 3), (4, 7)], False),
        ("Dr.  Owl", [(0, 8)], [(0, 4), (5, 8)], True),
        ("owl-like", [(0, 4)], [(0, 3)], False),
        ("Owls, yes!", [(4, 5)], [(9, 10)], True),
        ("owl owl", [(0, 3)], [(4, 7)], False),
    ],
)
def test_anchors(metric, text, gold, system, equal):
    def graph(spans):
        return Graph("1", text, nodes=(Node(0, "x", tuple(Anchor(*span) for span in spans)),))

    assert (total(metric, graph(gold), graph(system)).f1 == 1) == equal


@pytest.mark.parametrize(
    ("gold", "system", "equal"),
    [
        (Edge(0, 1, "ARG0-of"), Edge(1, 0, "arg0"), True),
        (Edge(0, 1, "ARG0-OF"), Edge(1, 0, "arg0"), False),
        (Edge(0, 1, "ARG0"), Edge(1, 0, "ARG0"), False),
        (Edge(0, 1, "mod"), Edge(1, 0, "domain"), True),
        (Edge(0, 1, "owner", normal="poss"), Edge(1, 0, "poss"), True),
        (Edge(0, 1, "consist-of"), Edge(1, 0, "consist"), True),
        (Edge(0, 1, "prep-out-of"), Edge(1, 0, "prep-out"), False),
        (Edge(0, 1, "prep-out-of-of"), Edge(1, 0, "prep-out-of"), True),
        (Edge(0, 1, "A", (("remote", False),)), Edge(0, 1, "A"), True),
        (Edge(0, 1, "A", (("remote", True),)), Edge(0, 1, "A"), False),
        (Edge(0, 1, "A", (("remote", True),)), Edge(0, 1, "a", (("Remote", "true"),)), True),
    ],
)
def test_edges(gold, system, equal):
    graph = Graph("1", nodes=(Node(0, "x"), Node(1, "y")))
    counts = total(MRP, replace(graph, edges=(gold,)), replace(graph, edges=(system,)))
    assert (counts.f1 == 1) == equal


def test_a_misplaced_word_costs_fewer_edges_when_only_children_count():
    def graph(parent_of_last):
        words = (Node(3 + n, None, (Anchor(2 * n, 2 * n + 1),)) for n in range(5))
        edges = [(0, 1, "H"), (1, 2, "A"), (2, 3, "F"), (2, 4, "C"), (1, 5, "P"), (1, 6, "U")]
        edges.append((parent_of_last, 7, "E"))
        nodes = (Node(0), Node(1), Node(2), *words)
        return Graph("1", "a b c , d", "ucca", nodes, tuple(Edge(*edge) for edge in edges), (0,))

    pair = graph(1), graph(2)
    assert METRICS["ucca"].compare(*pair)["labeled_primary"] == Counts(7, 7, 3)
    assert METRICS["ucca_children"].compare(*pair)["labeled_primary"] == Counts(6, 6, 5)
