import subprocess
import sys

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


def test_edm_reports_no_search():
    keys = score([graph("1")], [graph("1")], "edm").to_json().keys()
    assert keys == {"n", "names", "arguments", "tops", "properties", "all"}


def test_an_unknown_metric_is_refused_by_name():
    with pytest.raises(MrpParserError, match="'bleu'; choose from mrp, edm"):
        score([], [], "bleu")


def test_importing_loads_no_numerical_library():
    code = "import sys, mrp_parser.scoring; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
