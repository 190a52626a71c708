import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selenium.webdriver import ActionChains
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


@pytest.fixture
def page(browser, owls, tmp_path):
    """Opens the report of 30 short sentences and a wide one, and gives a way to find elements."""
    chain = tuple(Node(n, f"predicate_{n}") for n in range(16))
    wide = Graph("wide", "A source", "eds", chain, tuple(Edge(n, n + 1, "R") for n in range(15)))
    gold = [replace(owls["eds"], id=f"owls-{n}") for n in range(30)]
    system = [changed(changed(g, "edges", 2, label="X"), "edges", 0, source=2) for g in gold]
    analysis = report.analyse([*gold, wide], [*system, changed(wide, "nodes", 9, label="other")])
    (tmp_path / "page.html").write_text(report.page(analysis), encoding="utf-8")

    def find(selector, count=None):
        def found():
            return browser.find_elements(By.CSS_SELECTOR, selector)

        WebDriverWait(browser, 60, 0.05).until(lambda _: count in (None, len(found())))
        return found()

    def load(address=""):
        browser.get("about:blank")
        browser.get((tmp_path / "page.html").as_uri() + address)
        return find

    yield load
    assert browser.get_log("browser") == []


def test_a_filter_and_a_sentence_have_an_address_and_back_works(browser, page):
    find = page()
    next(row for row in find("#confusions tr") if "BV" in row.text).click()
    find("summary")[2].click()
    address = "#" + browser.current_url.partition("#")[2]
    browser.back()
    browser.back()
    find("#filter[hidden]", 1)
    assert find("#count")[0].text == "31 of 31 sentences"

    find = page(address)
    assert find("#filter")[0].text == "BV → X ×"
    assert find("#sentences [open] summary", 1)[0].text.endswith("owls-2")
    assert [part.text.strip() for part in find("g.chosen text", 2)] == ["BV", "X"]
    assert [mark.text for mark in find("[open] summary mark")] == ["Owls"]
    rows = [row.get_attribute("class") for row in find(".mistakes tr")[1:]]
    assert rows == ["chosen", ""]


def test_the_search_finds_text_and_an_empty_list_says_why(page):
    assert page("#search=source")("#count")[0].text == "1 of 31 sentences"
    assert "No sentence has “label”" in page("#search=label")("#empty")[0].text
    assert page("#filter=kind:anchors")("#empty")[0].text.endswith("a mistake in “anchors”.")


def test_enlarging_keeps_the_clicked_point_and_both_pictures_in_view(browser, page):
    find = page("#sentence=wide")

    def box(element):
        return browser.execute_script("return arguments[0].getBoundingClientRect()", element)

    def middle(element):
        return [box(element)[a] + box(element)[b] / 2 for a, b in (("x", "width"), ("y", "height"))]

    find("figure svg", 2)
    node = next(text for text in find("figure text") if text.text == "predicate_4")
    before, width = middle(node), box(node)["width"]
    ActionChains(browser).click(node).perform()
    assert middle(node) == pytest.approx(before, abs=4) and box(node)["width"] > 1.5 * width
    gold, system = map(box, find("figure"))
    assert gold["y"] == system["y"] and gold["right"] <= system["left"]
    assert [button.text for button in find(".zoom")] == ["Shrink"] * 2
    find(".zoom")[1].click()
    assert box(node)["width"] == pytest.approx(width, abs=1)
