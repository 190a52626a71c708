"""Parsers' output as it really comes. The figures are those of mtool, `smatch` and UD's scorer."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import mrp_parser
from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.scoring import METRICS, Counts, bootstrap, score, search

FILES = Path(__file__).parent / "files"


@pytest.fixture
def run(run):
    shutil.copytree(FILES, ".", dirs_exist_ok=True)
    return run


@pytest.mark.parametrize(
    ("gold", "system", "metric", "counts", "method"),
    [
        ("no-ids.gold.amr", "no-ids.system.amr", "smatch", (6, 6, 6), "order"),
        ("other-ids.gold.conllu", "other-ids.system.conllu", "las", (2, 2, 2), "order"),
        ("resplit.gold.conllu", "resplit.system.conllu", "las", (5, 5, 4), "text"),
        ("resplit.system.conllu", "resplit.gold.conllu", "las", (5, 5, 4), "text"),
        ("lenient.gold.mrp", "lenient.system.mrp", "mrp", (36, 35, 33), "id"),
        ("unclosed.gold.amr", "unclosed.amr", "smatch", (4, 4, 4), "order"),
        ("unsplit-token.gold.conllu", "unsplit-token.system.conllu", "las", (5, 4, 3), "id"),
        ("top.gold.amr", "top.system.amr", "smatch_package", (4, 4, 3), "order"),
        ("top.gold.amr", "top.system.amr", "smatch", (4, 4, 2), "order"),
        ("consist.gold.amr", "consist.system.amr", "smatch_package", (9, 9, 9), "order"),
    ],
)
def test_the_official_figure(run, gold, system, metric, counts, method):
    result = mrp_parser.score(gold, system, metric)
    assert (result.total, result.paired_by, result.missing) == (Counts(*counts), method, [])
    status, out, err = run(f"score {gold} {system} --metric {metric} --json")
    assert (status, json.loads(out)) == (0, result.to_json())
    assert (f"by {method}, not by id" in err) == (method != "id")
    assert run(f"report {gold} {system} -o page.html --pictures 1")[0] == 0


@pytest.mark.parametrize("system", ["shift-cut.system.amr", "shift-split.system.amr"])
def test_a_broken_graph_costs_only_itself(run, system):
    errors = []
    result = mrp_parser.score("shift.gold.amr", system, "smatch", on_error=errors.append)
    assert (result.total, result.missing, len(errors)) == (Counts(14, 10, 10), ["1"], 1)
    status, out, _ = run(f"score shift.gold.amr {system} --metric smatch")
    assert (status, out.split()[-2]) == (1, "83.33")
    with pytest.raises(InputError, match="graph 1"):
        mrp_parser.score("shift.gold.amr", system)


@pytest.mark.parametrize(
    ("gold", "system", "count"),
    [("lenient.gold.mrp", "lenient.system.mrp", 6), ("unclosed.gold.amr", "unclosed.amr", 1)],
)
def test_only_scoring_takes_malformed_graphs_and_only_a_parsers(run, caplog, gold, system, count):
    assert "malformed, but scored" in run(f"score {gold} {system}")[2]
    mrp_parser.score(gold, system)
    assert caplog.messages[0].startswith(f"{count} graph")
    assert run(f"validate {system}")[1].endswith(f", {count} invalid\n")
    assert run(f"score {system} {gold}")[:2] == (1, "")


@pytest.mark.parametrize(
    ("nodes", "counts"),
    [
        ([{"id": 0, "label": "a"}, {"id": 0, "anchors": [{"from": 0, "to": 2}]}], (2, 2, 2)),
        ([{"id": 0, "label": "a"}, {"id": 0, "label": "b"}, {"id": 0, "label": "a"}], (2, 2, 1)),
        ([{"id": 0, "anchors": [{"from": -3, "to": 10**30}]}], (2, 1, 1)),
        ([{"id": 0, "anchors": [{"from": 7, "to": 10**30}]}], (2, 1, 0)),
        ([{"id": 0, "label": "a", "properties": ["p", "q"], "values": [[1], None]}], (2, 3, 1)),
    ],
)
def test_more_faults_that_mtool_takes(run, nodes, counts):
    gold = [{"id": 0, "label": "a", "anchors": [{"from": 0, "to": 2}]}]
    for path, side in ("g.mrp", gold), ("s.mrp", nodes):
        Path(path).write_text(json.dumps({"input": "Hi", "framework": "eds", "nodes": side}))
    assert mrp_parser.score("g.mrp", "s.mrp").total == Counts(*counts)
    assert run("report g.mrp s.mrp -o page.html")[0] == 0


def test_the_smatch_package_counts_wiki_and_no_constant_under_mod(run):
    Path("g.amr").write_text('(c / city :wiki "Rome" :mod 1)')
    Path("s.amr").write_text("(c / city :wiki -)")
    assert mrp_parser.score("g.amr", "s.amr", "smatch_package").total == Counts(3, 3, 2)


def corpus(ids, words, has_text=True):
    return [
        Graph(name, word if has_text else None, "amr", (Node(0, word.lower()),))
        for name, word in zip(ids, words, strict=True)
    ]


@pytest.mark.parametrize(
    ("gold", "system", "method", "correct"),
    [
        (corpus("xyz", "abc"), corpus("zx", "ca"), "id", 2),
        (corpus("xyz", "abc"), corpus("xyz", "abq"), "id", 2),
        (corpus("xyz", "aaa"), corpus("xq", "aa"), "id", 1),
        (corpus("xyz", "abc"), corpus("123", "cAb"), "text", 3),
        (corpus("123", "abc"), corpus("12", "ac"), "text", 2),
        (corpus("xyz", "aba"), corpus("12", "aa"), "text", 2),
        (corpus("123", "abc"), corpus("012", "abc"), "order", 3),
        (corpus("123", "abc", has_text=False), corpus("012", "abc", has_text=False), "order", 3),
        (corpus("201", "cab"), corpus("012", "abc", has_text=False), "id", 3),
        (corpus("012", "abc"), corpus("123", "abc", has_text=False), "order", 3),
        (corpus("xyz", "abc"), [None, *corpus("23", "bc", has_text=False)], "order", 2),
    ],
)
def test_ids_pair_graphs_only_where_they_agree(gold, system, method, correct):
    result = score(gold, system)
    assert (result.paired_by, result.total.correct) == (method, correct)


@pytest.mark.parametrize("system", [corpus("12", "pq"), corpus("1", "a", has_text=False)])
def test_nothing_to_pair_is_an_error(system):
    with pytest.raises(MrpParserError, match="no graphs can be paired"):
        score(corpus("xy", "ab"), system)


def test_one_other_text_among_equal_ones_is_named():
    assert score(corpus("12", "ab"), corpus("12", "aq")).other_text == ["2"]


@pytest.mark.parametrize("ids", ["12", "13", "xy"])
def test_ids_alone_do_not_pair_other_sentences(ids):
    with pytest.raises(MrpParserError, match="no graphs can be paired: .* their texts differ"):
        score(corpus(ids, "ab"), corpus(ids, "pq"))


@pytest.mark.parametrize(
    "command", ["score a.amr a.amr", "report a.amr a.amr -o a.html --pictures 0", "validate a.amr"]
)
def test_graphs_may_be_in_another_encoding(run, command):
    Path("a.amr").write_text("# ::id 1\n# ::snt café\n(c / café)", encoding="cp1252")
    status, _, err = run(command)
    assert status == 1 and "name its encoding (--encoding)" in err
    assert run(f"{command} --encoding cp1252")[::2] == (0, "")


def test_unnamed_graphs_of_another_number_are_not_paired_by_guess(run):
    Path("short.amr").write_text("(r / rain-01)")
    status, out, err = run("score shift.gold.amr short.amr")
    assert (status, out) == (1, "") and "gold has 4 and the system 1" in err


def test_parsers_with_other_sentence_breaks_can_be_compared():
    gold, system = (FILES / f"resplit.{side}.conllu" for side in ("gold", "system"))
    test = bootstrap(mrp_parser.score(gold, gold, "las"), mrp_parser.score(gold, system, "las"), 9)
    assert (test.first, test.second) == (1, 0.8)


@pytest.mark.parametrize("metric", [name for name in METRICS if METRICS[name].searches])
def test_a_search_that_stops_early_says_so(run, owls, metric, monkeypatch):
    monkeypatch.setattr(search, "_MOST_STEPS", 0)
    gold = owls["amr"]
    formats.write([gold], "g.mrp")
    formats.write([replace(gold, nodes=gold.nodes[::-1])], "s.mrp")
    status, out, err = run(f"score g.mrp s.mrp --json --metric {metric}")
    assert (status, json.loads(out)["exact"]) == (0, 0)
    assert "1 graph whose search stopped early" in err
    assert "smatch: 1 graph whose search" in run("report g.mrp s.mrp -o p.html --pictures 0")[2]
