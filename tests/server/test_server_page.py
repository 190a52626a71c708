"""The server's page, in a real browser."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

HOSTILE = '</svg><script>window.hit=1</script><img src=x onerror=hit=1> & "Kim" left #1.'
SENTENCE = "🙂 Zoe\u0308 did not see the man with the telescope."


class Page:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def open(self, sentence):
        self.browser.get(f"{self.address}?{urlencode({'input': sentence})}")
        self.wait_for(sentence)

    def wait_for(self, text, selector="#sentence"):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: self.texts(selector) == [text])

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def node(self, label):
        return self.find(".node")[self.texts(".node .label").index(label)]


@pytest.fixture
def page(browser, serve):
    browser.get_log("browser")
    yield Page(browser, serve())
    browser.get("about:blank")


def test_a_typed_sentence_gets_its_graph_facts_mrs_and_an_address(page, browser):
    browser.get(page.address)
    page.find("input")[0].send_keys("Kim did not sing.", Keys.ENTER)
    page.wait_for("Kim did not sing.")
    assert parse_qs(urlsplit(browser.current_url).query) == {"input": ["Kim did not sing."]}
    assert page.texts(".label") == ["proper_q", "named", "neg", "_sing_v_1"]
    assert sorted(page.texts(".edge")) == ["ARG1", "ARG1", "BV"]
    assert page.texts(".fact b, .fact dt, .fact dd") == ["not sing", "ARG1", "Kim"]
    assert "_sing_v_1" in page.find("#mrs")[0].text
    node, word = page.node("_sing_v_1").rect, page.find(".word")[3].rect
    assert word["x"] - 2 <= node["x"] < word["x"] + word["width"] and node["y"] < word["y"]

    page.find("input")[0].send_keys(" Go.", Keys.ENTER)
    page.wait_for("Kim did not sing. Go.")
    browser.back()
    page.wait_for("Kim did not sing.")
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert loaded and all(entry["name"].startswith(page.address) for entry in loaded)
    assert browser.get_log("browser") == []


def test_pointing_marks_words_and_a_runner_up_can_be_shown(page, browser):
    page.open(SENTENCE)
    ActionChains(browser, 0).move_to_element(page.node("_man_n_1")).perform()
    assert page.texts("#sentence .marked") == page.texts(".word.marked") == ["man"]
    ActionChains(browser, 0).move_to_element(page.find("h1")[0]).perform()
    assert page.texts(".marked") == []
    best = page.texts("#mrs"), page.find("svg")[0].get_attribute("outerHTML")
    page.find("#readings button")[1].click()
    assert page.texts("#mrs") != best[0]
    assert page.find("svg")[0].get_attribute("outerHTML") != best[1]


def test_it_fits_a_phone(page, browser):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        page.open(SENTENCE + " " + "x" * 80)
        assert browser.execute_script("return document.documentElement.scrollWidth") == 360
        page.node("_man_n_1").click()  # the picture scrolls to it
        assert page.texts("#sentence .marked") == ["man"]
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_markup_stays_text(page, browser):
    page.open(HOSTILE)
    assert "".join(page.texts(".word")) == HOSTILE.replace(" ", "")
    assert page.find("body script, body img") == []
    assert browser.execute_script("return window.hit") is None
    assert browser.get_log("browser") == []


def test_a_refusal_is_shown(page, browser):
    browser.get(f"{page.address}?input={'a' * 2001}")
    cause = "the sentence has over 2,000 characters; POST longer text to /documents"
    page.wait_for(f"No graph: {cause}.", "#status")


def test_a_page_of_another_origin_gets_nothing_parsed(
    page, browser, tmp_path, default_parser, monkeypatch
):
    seen, sentence = [], default_parser.sentence
    monkeypatch.setattr(default_parser, "sentence", lambda own: seen.append(own) or sentence(own))
    (other := tmp_path / "other.html").write_text(
        f"""<p></p><script>Promise.allSettled([
          fetch("{page.address}parse?input=Go", {{mode: "no-cors"}}),
          fetch("{page.address}documents", {{mode: "no-cors", method: "POST", body: "Go."}}),
        ]).then(() => document.querySelector("p").append("done"))</script>"""
    )
    browser.get(other.as_uri())
    page.wait_for("done", "p")
    assert seen == []
    page.open("Go.")
    assert len(seen) == 1
