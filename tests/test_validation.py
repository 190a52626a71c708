from dataclasses import replace

import pytest

from mrp_parser import validation
from mrp_parser.graph import Anchor, Edge, Graph, Node

RAIN = Node(0, "_rain_v_1", (Anchor(3, 9),))
GRAPH = Graph("1", "It rains.", "eds", nodes=(RAIN,), tops=(0,))


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"nodes": (), "tops": ()},
        {"nodes": (RAIN._replace(anchors=(Anchor(9, 9),)),)},
        {"framework": "amr", "nodes": (Node(0, "rain-01"),), "metadata": {"flavor": 2}},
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
