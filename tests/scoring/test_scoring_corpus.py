import subprocess
import sys
from dataclasses import replace

import pytest

from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.scoring import Counts, score


def graph(graph_id, label="owl", framework="eds", **metadata):
    return Graph(graph_id, framework=framework, nodes=(Node(0, label),), metadata=metadata)


def test_counts_add_up_and_divide_last():
    counts = Counts(3, 1, 1) + Counts(5, 3, 1)
    assert counts.to_json() == {"g": 8, "s": 4, "c": 2, "p": 0.5, "r": 0.25, "f": 1 / 3}
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)


def test_unpaired_graphs_are_reported_and_missing_ones_count_as_empty():
    gold = [graph("1"), graph("2"), graph("3"), graph("3", "bat")]
    system = [graph("3"), graph("4"), graph("1"), graph("1", "bat")]
    result = score(iter(gold), iter(system))
    assert (result.missing, result.surplus, result.repeated) == (["2"], ["4"], ["3", "1"])
    assert result.total == result.counts["labels"] == Counts(3, 2, 2)
    assert [result.to_json()[key] for key in ("n", "null", "exact")] == [3, 1, 3]


def test_pairs_are_by_language_and_framework_too():
    gold = [graph("1"), graph("1", "bat", "amr"), graph("1", "eule", language="deu")]
    system = [gold[2], gold[1], graph("1", language="eng")]
    assert score(gold, system).total == Counts(3, 3, 3)


@pytest.mark.parametrize("metric", ["mrp", "edm", "smatch"])
def test_a_graph_is_whole_without_a_mistake_in_any_kind(metric):
    gold = [graph(number) for number in "1234"]
    result = score(gold, [graph("1"), graph("2", "bat"), replace(graph("3"), tops=(0,))], metric)
    assert (result.whole["all"], result.share_whole(), result.to_json()["whole"]) == (1, 0.25, 0.25)
    assert result.share_whole("tops") == 0.75


def test_where_kinds_do_not_add_up_the_headline_makes_a_graph_whole(owls):
    gold = owls["ucca"]
    result = score([gold], [replace(gold, edges=gold.edges[:-1])], "ucca")
    assert (result.share_whole(), result.share_whole("labeled_remote")) == (1, 0)


def test_a_missing_graph_is_whole_only_if_the_gold_one_is_empty():
    without_tuples = graph("1", label=None)
    assert score([without_tuples], [without_tuples]).share_whole() == 1
    assert score([without_tuples], []).share_whole() == 0
    assert score([Graph("1")], []).share_whole() == 1


def test_each_framework_has_its_share_of_whole_graphs():
    figures = score([graph("1"), graph("2"), graph("1", framework="amr")], [graph("1")]).to_json()
    parts = {name: part["whole"] for name, part in figures["frameworks"].items()}
    assert (figures["whole"], parts) == (1 / 3, {"amr": 0, "eds": 0.5})


def test_edm_reports_no_search():
    keys = score([graph("1")], [graph("1")], "edm").to_json().keys()
    assert keys == {"n", "paired_by", "whole", "names", "arguments", "tops", "properties", "all"}


def test_an_unknown_metric_is_refused_by_name():
    with pytest.raises(MrpParserError, match="'bleu'; choose from mrp, edm"):
        score([], [], "bleu")


def test_importing_loads_no_numerical_library():
    code = "import sys, mrp_parser.scoring; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
