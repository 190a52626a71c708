from dataclasses import replace

import pytest

from mrp_parser.formats import read
from mrp_parser.graphs import validation
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

RAIN = Node(0, "_rain_v_1", (Anchor(3, 9),))
GRAPH = Graph("1", "It rains.", "eds", nodes=(RAIN,), tops=(0,))


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"nodes": (), "tops": ()},
        {"nodes": (RAIN._replace(anchors=(Anchor(9, 9),)),)},
        {"framework": "amr", "nodes": (Node(0, "rain-01"),), "metadata": {"flavor": 2}},
        {"framework": "amr", "nodes": (), "tops": ()},
        {"framework": "ucca", "nodes": (), "tops": ()},
    ],
)
def test_valid_graphs(change):
    assert validation.problems(replace(GRAPH, **change)) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": ""}, '"id" is empty'),
        ({"input": None}, '"input" is missing'),
        ({"framework": None}, '"framework" is missing'),
        ({"framework": "EDS"}, "'EDS' is none of"),
        ({"metadata": {"flavor": 2}}, '"flavor" is 2, but that of eds is 1'),
        ({"nodes": (RAIN, RAIN)}, "two nodes have the id 0"),
        ({"tops": (1,)}, "top 1 is not a node"),
        ({"edges": (Edge(1, 0),)}, "source 1 is not a node"),
        ({"edges": (Edge(0, 1),)}, "target 1 is not a node"),
        ({"nodes": (RAIN._replace(label=""),)}, "has no label"),
        ({"nodes": (RAIN._replace(anchors=()),)}, "has 0 anchors"),
        ({"nodes": (RAIN._replace(anchors=RAIN.anchors * 2),)}, "has 2 anchors"),
        ({"nodes": (RAIN._replace(anchors=(Anchor(3, 10),)),)}, "outside the text"),
        ({"nodes": (RAIN._replace(anchors=(Anchor(-1, 2),)),)}, "starts before the text"),
        ({"nodes": (RAIN._replace(anchors=(Anchor(3, 2),)),)}, "ends before it starts"),
    ],
)
def test_each_fault_gives_one_problem(change, cause):
    (problem,) = validation.problems(replace(GRAPH, **change))
    assert cause in problem


@pytest.mark.parametrize(
    ("metadata", "fields"),
    [
        ({"flavor": 1, "time": "2019-06-24"}, []),
        ({"flavor": 1, "time": "2019-06-24 (09:30)"}, []),
        ({"flavor": 1, "time": "2019-24-06"}, ["time"]),
        ({}, ["flavor", "time"]),
    ],
)
def test_files_need_a_flavor_and_a_time(metadata, fields):
    found = validation.stamp_problems(replace(GRAPH, metadata=metadata))
    assert [problem.split('"')[1] for problem in found] == fields


REMOTE = (("remote", True),)
UNITS = (Node(0), Node(1), Node(2, None, (Anchor(0, 2),)), Node(3, None, (Anchor(3, 8),)))
TREE = (Edge(0, 1, "H"), Edge(1, 2, "F"), Edge(1, 3, "P"))


@pytest.mark.parametrize(
    ("nodes", "edges", "causes"),
    [
        ((), (Edge(1, 3, "d"), Edge(0, 3, "A", REMOTE)), []),
        ((Node(4, properties=(("implicit", True),)),), (Edge(1, 4, "A"),), []),
        ((Node(4),), (Edge(1, 4, "A"),), ["node 4 is a leaf"]),
        ((), (Edge(1, 3),), ["has no label"]),
        ((), (Edge(1, 3, "ARG1"),), ["'ARG1' is not a UCCA category"]),
        ((), (Edge(1, 1, "A"),), ["1 -> 1 is a loop"]),
        ((), (Edge(0, 3, "A"),), ["node 3 has 2 primary parents"]),
        ((), (Edge(0, 3, "A", (("remote", False),)),), ["node 3 has 2 primary parents"]),
        ((UNITS[2]._replace(id=4),), (), ["0 and 4 are both roots"]),
        ((), (Edge(1, 0, "A", REMOTE),), ["has a remote parent"]),
        ((), (Edge(1, 0, "A"),), ["cycle through node 0"]),
        ((Node(4), Node(5)), (Edge(4, 5, "A"), Edge(5, 4, "A")), ["cycle through node 4"]),
        ((), (Edge(1, 9, "A"),), ["target 9 is not a node"]),
    ],
)
def test_ucca_rules(nodes, edges, causes):
    graph = replace(GRAPH, framework="ucca", nodes=UNITS + nodes, edges=TREE + edges)
    for problem, cause in zip(validation.problems(graph), causes, strict=True):
        assert cause in problem


@pytest.mark.parametrize(
    ("change", "causes"),
    [
        ({}, []),
        ({"edges": (Edge(1, 0, "ARG0"), Edge(0, 1, "mod"))}, []),
        ({"edges": ()}, ["no path joins nodes 0 and 1"]),
        ({"edges": (Edge(0, 1),)}, ["edge 0 -> 1 has no label"]),
        ({"nodes": (Node(0, "rain-01"), Node(1))}, ["node 1 has no label"]),
        ({"tops": ()}, ["0 tops"]),
        ({"tops": (0, 1)}, ["2 tops"]),
    ],
)
def test_amr_rules(change, causes):
    nodes, edges = (Node(0, "rain-01"), Node(1, "hard")), (Edge(1, 0, "domain"),)
    graph = replace(GRAPH, framework="amr", nodes=nodes, edges=edges)
    for problem, cause in zip(validation.problems(replace(graph, **change)), causes, strict=True):
        assert cause in problem


@pytest.mark.parametrize("name", ["ucca/dev.mrp.gz", "amr/bio-dev.mrp.gz", "samples/lpps.mrp.gz"])
def test_gold_graphs_are_valid(mrp_data, name):
    assert {tuple(validation.problems(graph)) for graph in read(mrp_data / name)} == {()}
