import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from mrp_parser import formats, report
from mrp_parser.cli import main
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.report import pictures
from mrp_parser.scoring import Counts, score

HOSTILE = '</svg></script><script>window.hit=1</script><img src=x onerror=hit=1>"\\N$data<!--'


def changed(graph, field, place, **change):
    parts = list(getattr(graph, field))
    parts[place] = parts[place]._replace(**change)
    return replace(graph, **{field: tuple(parts)})


def sentence(gold, system):
    (section,) = report.analyse([gold], [system]).sections.values()
    return section.sentences[0]


@pytest.mark.parametrize(
    ("field", "place", "change", "expected"),
    [
        ("nodes", 3, {"label": "the_q"}, ("labels", "confused", "udef_q", "the_q")),
        ("nodes", 3, {"anchors": (Anchor(0, 9),)}, ("anchors", "wrong span", "udef_q", "udef_q")),
        ("nodes", 0, {"properties": (("NUM", "pl"),)}, ("properties", "extra", None, "NUM: pl")),
        ("edges", 0, {"label": "ARG3"}, ("edges", "confused", "ARG1", "ARG3")),
        ("edges", 0, {"source": 0, "target": 1}, ("edges", "reversed", "ARG1", "ARG1")),
        ("edges", 0, {"source": 2}, ("edges", "wrong source", "ARG1", "ARG1")),
        ("edges", 2, {"target": 2}, ("edges", "wrong target", "BV", "BV")),
    ],
)
def test_one_change_is_one_mistake(owls, field, place, change, expected):
    ((kind, how, *parts),) = sentence(
        owls["eds"], changed(owls["eds"], field, place, **change)
    ).mistakes
    assert (kind, how, *(part and part.value for part in parts)) == expected


def test_a_ucca_unit_is_named_by_its_yield_and_only_the_difference_is_marked(owls):
    found = sentence(owls["ucca"], changed(owls["ucca"], "edges", 1, label="S"))
    assert [mistake.gold.place for mistake in found.mistakes] == ["[Owls hunt mice] → “hunt”"]
    assert [(marks.nodes, marks.edges) for marks in found.marks] == [(set(), {1})] * 2


ids = st.integers(0, 3)
values = st.lists(st.tuples(st.sampled_from(["remote", "X"]), st.booleans()), max_size=2).map(tuple)
anchors = st.sampled_from([(), (Anchor(0, 1),), (Anchor(0, 3),), (Anchor(2, 2),)])
labels = st.sampled_from([None, "", "a", "A", "b-of", "mod"])
graphs = st.builds(
    Graph,
    st.just("1"),
    st.sampled_from(["a b", None]),
    nodes=st.tuples(*(st.builds(Node, st.just(n), labels, anchors, values) for n in range(4))),
    edges=st.lists(st.builds(Edge, ids, ids, labels, values, st.none()), max_size=6).map(tuple),
    tops=st.lists(ids, max_size=2).map(tuple),
)


@settings(max_examples=100)
@given(graphs, graphs, st.sampled_from(["amr", "dm", "eds", "ucca", "ud", None]))
def test_mistakes_and_labels_account_for_the_score(gold, system, framework):
    gold, system = ([replace(graph, framework=framework)] for graph in (gold, system))
    analysis, expected = report.analyse(gold, system), score(gold, system)
    section = analysis.sections[framework]
    mistakes, total = section.sentences[0].mistakes, expected.total
    assert sum(mistake.gold is not None for mistake in mistakes) == total.gold - total.correct
    assert sum(mistake.system is not None for mistake in mistakes) == total.system - total.correct
    for kind in "labels", "edges", "properties", "attributes":
        counts = (counts for key, counts in section.labels.items() if key[0] == kind)
        assert sum(counts, Counts()) == expected.counts[kind]
    assert data(report.page(analysis))["sections"][0]["sentences"][0]["id"] == "1"


def data(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def test_only_the_worst_are_drawn_and_bad_items_are_listed(run, owls):
    gold = [replace(owls["eds"], id=str(kept)) for kept in (3, 1, 2)]
    formats.write(gold, "gold.mrp")
    formats.write([replace(g, edges=g.edges[: int(g.id)]) for g in gold], "system.mrp")
    with open("system.mrp", "a") as stream:
        stream.write("{\n")
    status, _, err = run("report gold.mrp system.mrp -o page.html --pictures 1")
    found = data(Path("page.html").read_text("utf-8"))
    drawn = [(s["id"], bool(s["pictures"])) for s in found["sections"][0]["sentences"]]
    assert drawn == [("1", True), ("2", False), ("3", False)]
    assert status == 1 and err.startswith("system.mrp:4: ")
    assert found["notes"]["Bad items, left out"] == err.splitlines()[:1]


def test_several_processes_draw_the_same_page(owls, monkeypatch):
    monkeypatch.setattr(pictures, "_FEWEST_FOR_A_PROCESS", 1)
    monkeypatch.setattr(pictures, "_SENT_AT_ONCE", 1)
    system = [changed(graph, "edges", 0, label="X") for graph in owls.values()]
    analysis = report.analyse(owls.values(), system)
    assert report.page(analysis, processes=2) == report.page(analysis)


@pytest.mark.parametrize(
    "arguments",
    ["gold.mrp -o gold.mrp", "absent.mrp -o old.html", "gold.mrp -o old.html --framework dm"],
)
def test_a_failed_report_destroys_nothing(run, owls, arguments):
    formats.write([owls["eds"]], "gold.mrp")
    Path("old.html").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(f"report gold.mrp {arguments}")[0] == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_page_in_a_browser(browser, owls, tmp_path):
    hostile = changed(
        replace(owls["amr"], id=HOSTILE, input=HOSTILE), "nodes", 0, label=HOSTILE[:40]
    )
    more = [replace(owls["amr"], id=f"more-{n}") for n in range(30)]
    system = [changed(graph, "edges", 0, label="X") for graph in owls.values()]
    system += [changed(hostile, "nodes", 1, label=HOSTILE[30:]), *more]
    gold_path, system_path, page = (tmp_path / name for name in ("g.mrp", "s.mrp", "page.html"))
    formats.write([*more, *owls.values(), replace(hostile, tops=(2,))], gold_path)
    formats.write(system, system_path)
    assert main(["report", str(gold_path), str(system_path), "-o", str(page)]) == 0
    browser.get(page.as_uri())

    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(selector):
        return [element.text.strip() for element in find(selector)]

    def marked():
        """The coloured text in each picture of the first sentence."""
        WebDriverWait(browser, 60).until(lambda _: len(find("figure svg")) == 2)
        return texts('text[fill="#1d64c8"]'), texts('text[fill="#c2410c"]')

    assert marked() == (["hunt-01"], [HOSTILE[30:]])
    gold_picture, system_picture = (svg.rect for svg in find("figure svg"))
    assert gold_picture["x"] + gold_picture["width"] <= system_picture["x"]
    assert texts("summary b")[:3] == ["71.43", "85.71", "100.00"]
    assert texts("summary span")[0] == HOSTILE
    assert len(find("summary")) == 25
    find("#more")[0].click()
    assert len(find("summary")) == 32

    find("#search")[0].send_keys("owls MORE-2")
    assert texts("#count") == ["11 of 32 sentences"]
    next(row for row in find("#confusions tr") if "ARG0" in row.text).click()
    assert (texts("#count"), marked()) == (["1 of 32 sentences"], (["ARG0"], ["X"]))
    find("#filter")[0].click()
    assert texts("#count") == ["32 of 32 sentences"]
    find("#labels th button")[0].click()
    assert texts("#labels td:first-child")[-3:] == ["hunt-01", "mouse", "owl"]

    for tab, name in list(zip(find("#frameworks button"), owls, strict=True))[1:]:
        tab.click()
        assert marked() == ([owls[name].edges[0].label], ["X"])
        expected = score([owls[name]], system, framework=name).total.f1
        assert texts("#figures b")[0] == f"{100 * expected:.2f}"

    assert browser.execute_script("return [window.hit, document.images.length]") == [None, 0]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []
