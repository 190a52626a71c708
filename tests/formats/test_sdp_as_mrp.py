"""An SDP file does not name its framework, and mtool refuses an MRP file that says "sdp"."""

import json

import mrp_parser
from mrp_parser.cli import main
from mrp_parser.graphs.graph import Edge, Graph, Node


def written(path, *labels):
    edges = [(Edge(0, 1, label),) if label else () for label in labels]
    graphs = [Graph(str(n), "a b", "sdp", (Node(0), Node(1)), own) for n, own in enumerate(edges)]
    mrp_parser.write(graphs, path)
    return [json.loads(line)["framework"] for line in path.read_text().splitlines()]


def test_the_labels_name_the_framework_of_all_the_graphs(tmp_path, caplog):
    assert written(tmp_path / "a.mrp", None, "ACT-arg", None) == ["psd"] * 3
    assert written(tmp_path / "a.mrp", "BV") == ["dm"]
    assert caplog.messages == []


def test_unknown_labels_get_a_warning_and_fail_validation(tmp_path, caplog, capsys):
    assert written(tmp_path / "a.mrp", "Agt") == ["sdp"]
    assert "mtool rejects" in caplog.text
    assert main(["validate", str(tmp_path / "a.mrp")]) == 1
    assert '"sdp" is no framework of MRP' in capsys.readouterr().err
