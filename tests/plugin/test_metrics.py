from dataclasses import replace

import pytest

from mrp_parser.graphs.graph import Anchor, Graph, Node
from mrp_parser.plugin import metrics
from mrp_parser.plugin.metrics import GraphMetric
from mrp_parser.scoring.mrp import matching

RIGHT = Graph("1", "Owls", "eds", (Node(0, "owl", (Anchor(0, 4),)),), tops=(0,))
WRONG = replace(RIGHT, tops=())


def measured(name, parses):
    metric = GraphMetric(name)
    for parse in parses:
        metric.add(RIGHT, parse, matching(RIGHT, parse))
    return metric


@pytest.mark.parametrize("name", ["mrp", "edm", "smatch", "sdp"])
def test_the_share_of_whole_graphs_comes_at_the_end(name):
    metric = measured(name, [RIGHT, WRONG, WRONG, WRONG])
    assert metric.get_metric(reset=False).keys() == {f"{name}_f1"}
    assert metric.get_metric(reset=True)[f"{name}_whole"] == 0.25
    assert metric.get_metric(reset=True) == {}


def test_searches_that_stopped_early_are_counted():
    metric, found = measured("mrp", [RIGHT]), matching(RIGHT, WRONG)
    metric.add(RIGHT, WRONG, found._replace(best=found.best._replace(exact=False)))
    assert metric.get_metric(reset=True)["mrp_inexact"] == 1
    assert "mrp_inexact" not in measured("mrp", [WRONG]).get_metric(reset=True)


@pytest.mark.parametrize(("own", "whole"), [([WRONG], 2 / 4), ([RIGHT], 3 / 4), ([], 2 / 3)])
def test_processes_with_unequal_parts_count_each_graph_once(monkeypatch, own, whole):
    other = [RIGHT, RIGHT, WRONG]
    expected = measured("mrp", own + other).get_metric(reset=True)
    sent = []
    monkeypatch.setattr(metrics, "dist_reduce_sum", lambda value: sent.append(value) or value)
    measured("mrp", other).get_metric(reset=True)
    monkeypatch.setattr(metrics, "dist_reduce_sum", lambda value: value + sent.pop(0))
    assert measured("mrp", own).get_metric(reset=True) == expected
    assert (expected["mrp_whole"], sent) == (whole, [])
