"""Faults that other scorers have had, under every metric."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.graphs.graph import Edge, Graph
from mrp_parser.scoring import METRICS, Counts, correspondence, score

USUAL = {"mrp": "ucca", "edm": "eds", "sdp": "dm", "ucca": "ucca", "smatch": "amr", "las": "ud"}
USUAL |= {"ucca_children": "ucca", "smatch_package": "amr"}


@pytest.fixture(params=METRICS)
def metric(request):
    return request.param


@pytest.fixture
def graph(owls, metric):
    return owls[USUAL[metric]]


def respelt(graph, folder, change):
    """The graph as read from a file whose JSON went through `change`."""
    path = folder / "graph.mrp"
    formats.write([graph], path)
    fields = json.loads(path.read_text())
    change(fields)
    path.write_text(json.dumps(fields))
    return formats.read(path)


def test_all_four_combinations_of_empty_graphs_score(graph, metric):
    empty = replace(graph, nodes=(), edges=(), tops=())
    size = score([graph], [graph], metric).total.gold
    totals = [score([a], [b], metric).total for a, b in product([graph, empty], repeat=2)]
    assert size > 0
    assert totals == [Counts(size, size, size), Counts(size, 0, 0), Counts(0, size, 0), Counts()]


def test_duplicates_count_once(graph, metric):
    nodes = tuple(node._replace(properties=node.properties * 2) for node in graph.nodes)
    doubled = replace(graph, nodes=nodes, edges=graph.edges * 2, tops=graph.tops * 2)
    plain = score([graph], [graph], metric).counts
    for gold, system in product([graph, doubled], repeat=2):
        assert score([gold], [system], metric).counts == plain


def test_odd_graphs_score_1_against_themselves(graph, metric):
    unlabelled = tuple(node._replace(label=None) for node in graph.nodes)
    changes = [
        {"nodes": unlabelled},
        {"nodes": tuple(node._replace(anchors=()) for node in unlabelled)},
        {"edges": (*graph.edges, Edge(0, 1, "A"), Edge(0, 0, "A"), Edge(2, 0))},
        {"tops": ()},
        {"input": None},
    ]
    corpus = [replace(graph, id=str(n), **change) for n, change in enumerate(changes)]
    assert score(corpus, corpus, metric).total.f1 == 1


def test_node_ids_do_not_matter(graph, metric):
    renamed = replace(
        graph,
        nodes=tuple(node._replace(id=90 - 7 * node.id) for node in graph.nodes),
        edges=tuple(Edge(90 - 7 * a, 90 - 7 * b, *rest) for a, b, *rest in graph.edges[::-1]),
        tops=(83,),
    )
    assert score([graph], [renamed], metric).total.f1 == 1


def test_unpaired_graphs_count_and_ids_do_not_collide_across_frameworks(graph, metric):
    paired = replace(graph, id="3")
    system = [replace(graph, framework="ptg"), replace(graph, id="2"), paired]
    result, size = (
        score([graph, paired], system, metric),
        score([graph], [graph], metric).total.gold,
    )
    assert result.total == Counts(2 * size, size, size)
    assert (result.missing, result.surplus) == (["1"], ["1 (ptg)", "2"])


def test_empty_fields_score_like_absent_ones(graph, metric, tmp_path):
    def spell_out(fields):
        for node in fields["nodes"]:
            node.setdefault("anchors", [])
            node.setdefault("label", None)

    plain = score([graph], [graph], metric).counts
    assert score([graph], respelt(graph, tmp_path, spell_out), metric).counts == plain


@pytest.mark.parametrize("metric", ["mrp", "ucca", "smatch"])
def test_both_spellings_of_a_remote_edge_score_alike(owls, metric, tmp_path):
    def as_in_2019(fields):
        for edge in fields["edges"]:
            edge.setdefault("values", [False])
            edge["properties"] = edge.pop("attributes", ["remote"])

    graph = owls["ucca"]
    counts = score([graph], respelt(graph, tmp_path, as_in_2019), metric).counts
    assert counts == score([graph], [graph], metric).counts
    assert counts["labeled_remote" if metric == "ucca" else "attributes"] == Counts(1, 1, 1)


def test_a_bad_item_is_named_and_the_rest_is_scored(run, graph, metric):
    graphs = [replace(graph, id=name) for name in "abc"]
    for path, place in ("gold.mrp", 0), ("system.mrp", 1):
        formats.write(graphs, path)
        lines = [json.loads(line) for line in Path(path).read_text().splitlines()]
        lines[place]["tops"] = [99]
        Path(path).write_text("\n".join(map(json.dumps, lines)))
    status, out, err = run(f"score gold.mrp system.mrp --json --metric {metric}")
    assert status == 1
    assert json.loads(out) == score(graphs[1:], graphs[2:], metric).to_json()
    assert "gold.mrp:1: graph a: top 99" in err and "system.mrp:2: graph b: top 99" in err
    assert "missing from system.mrp, scored as empty: b" in err and "2 bad items" in err


@pytest.mark.parametrize("metric", ["mrp", "smatch"])
def test_a_pair_too_large_to_search_is_a_bad_item(run, owls, metric, monkeypatch):
    monkeypatch.setattr(correspondence, "MOST_PAIRS", 8)
    small, large = replace(owls["amr"], id="small"), owls["amr"]
    gold, system = [large, small], [small, replace(large, nodes=large.nodes[::-1])]
    formats.write(gold, "gold.mrp")
    formats.write(system, "system.mrp")
    status, out, err = run(f"score gold.mrp system.mrp --json --metric {metric}")
    assert (status, err.startswith("system.mrp:2: graph 1: too large to score")) == (1, True)
    assert json.loads(out) == score(gold, [small, Graph("1", framework="amr")], metric).to_json()
    with pytest.raises(InputError, match="graph 1: too large"):
        score(gold, system, metric)
