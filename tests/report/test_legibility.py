"""The graph, and copied maths, as a reader meets them on a desk and on a phone."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from verify.claims import Claim
from verify.commands.report import write_report
from verify.papers import PAPER
from verify.records.results import Results
from verify.runner import discovery

FINDING = "it is 2.5e-8 from a_n*t^(1-x) at t = 10^10^91"

SMALLEST_TEXT = """
const sizes = [];
for (const graph of document.querySelectorAll(".graph")) {
    graph.closest("details")?.setAttribute("open", "");
    const walk = document.createTreeWalker(graph, NodeFilter.SHOW_TEXT);
    while (walk.nextNode()) {
        const holder = walk.currentNode.parentElement, range = new Range();
        if (!walk.currentNode.data.trim() || holder.closest(".copied")) continue;
        range.selectNode(walk.currentNode);
        const scale = graph.getBoundingClientRect().width / graph.offsetWidth;
        const size = parseFloat(getComputedStyle(holder).fontSize) * scale;
        for (const box of range.getClientRects()) sizes.push([size, box.left, box.right]);
    }
}
return sizes;
"""
TRACED = """
return [...document.querySelectorAll("#proof .node")]
    .filter(node => getComputedStyle(node.querySelector("label")).opacity == 1)
    .map(node => node.querySelector(".name a").textContent);
"""
DARK_LINES = """
const colours = [...document.querySelectorAll("#proof .line")].map(
    line => parseInt(getComputedStyle(line).borderTopColor.slice(4)));
return colours.filter(red => red < 128).length;
"""


@pytest.fixture(scope="module")
def pages(claim, tmp_path_factory):
    """The paper's own graph, with made-up verdicts."""
    terms = {entry.id for entry in discovery.glossary()}
    claims = [
        claim(
            entry.id,
            "inconclusive" if entry.id == "descent-lemma" else "proved",
            title=entry.title,
            uses=[name for name in entry.uses if name not in terms],
            summary=FINDING,
        )
        for entry in discovery.declared_in(PAPER.folder)
        if isinstance(entry, Claim) and entry.collection is None
    ]
    folder = tmp_path_factory.mktemp("graph")
    write_report(Results(claims=claims), folder)
    return folder


@pytest.fixture
def visit(browser, pages):
    def opened(page, width):
        phone = width < 600
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": phone}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
        browser.get("about:blank")
        browser.get(f"{pages.as_uri()}/{page}")
        return browser

    yield opened
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def row(browser, name):
    path = f'//div[@id="proof"]/div[label/span[@class="name"]/a[.="{name}"]]'
    return browser.find_element("xpath", path)


def tap(browser, element):
    x, y = browser.execute_script(
        "arguments[0].scrollIntoView({block: 'center'});"
        "const box = arguments[0].getClientRects()[0];"
        "return [box.x + box.width / 2, box.y + box.height / 2];",
        element,
    )
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


@pytest.mark.parametrize("width", [1280, 390])
def test_the_graph_opens_on_the_main_theorem_and_all_its_text_is_legible(visit, width):
    browser = visit("index.html#graph", width)
    first = browser.find_element("css selector", ".graph .node")
    assert first == row(browser, "main-theorem")
    assert "Main theorem" in first.text
    assert first.find_element("tag name", "input").is_selected()
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", first)
    assert 0 <= box["top"] < box["bottom"] <= 800

    sizes = browser.execute_script(SMALLEST_TEXT)
    assert len(sizes) > 150
    assert min(size for size, _, _ in sizes) >= 12
    assert all(0 <= left <= right <= width for _, left, right in sizes)
    # A phone would zoom out to fit a page that is too wide, and shrink the text with it.
    seen = "return [visualViewport.scale, document.documentElement.scrollWidth <= arguments[0]]"
    assert browser.execute_script(seen, width) == [1, True]


def test_verdicts_are_in_words_with_a_weaker_one_beneath(visit):
    browser = visit("index.html", 390)

    def words(name):
        return [badge.text for badge in row(browser, name).find_elements("class name", "badge")]

    assert words("main-theorem") == ["proved", "inconclusive"]
    assert words("descent-lemma") == ["inconclusive"]
    assert words("smoothness-inequality") == ["proved"]


def test_a_tap_traces_a_claim_and_a_tap_on_its_name_opens_it(visit):
    browser = visit("index.html", 390)
    assert len(browser.execute_script(TRACED)) > 25
    gronwall = row(browser, "discrete-gronwall")
    tap(browser, gronwall.find_element("class name", "badge"))
    WebDriverWait(browser, 30).until(lambda _: "Used by" in gronwall.text)
    assert set(browser.execute_script(TRACED)) == {
        *("main-theorem", "iterated-log-decomposition", "discrete-gronwall"),
        *("ineq-linear-by-square", "ineq-exp-tangent"),
    }
    assert browser.execute_script(DARK_LINES) == 4
    tap(browser, gronwall.find_element("css selector", ".name a"))
    WebDriverWait(browser, 30).until(lambda _: browser.title.startswith("discrete-gronwall"))


def test_the_keyboard_reaches_the_graph_and_traces_it(visit):
    browser = visit("index.html#graph", 1280)
    ActionChains(browser).send_keys(Keys.TAB).perform()
    assert browser.switch_to.active_element.accessible_name.startswith("main-theorem: proved")
    ActionChains(browser).send_keys(Keys.DOWN, Keys.DOWN).perform()
    assert browser.execute_script(TRACED) == [
        *("main-theorem", "iterated-log-decomposition", "squared-norm-identity")
    ]
    assert row(browser, "squared-norm-identity").value_of_css_property("outline-style") == "solid"
    ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    WebDriverWait(browser, 30).until(lambda _: browser.title.startswith("squared-norm-identity"))


def test_a_copy_keeps_its_formulas_and_its_exponents(visit):
    browser = visit("claims/rate-loss.html", 1280)

    def copy(selector):
        script = "getSelection().selectAllChildren(arguments[0]); return getSelection().toString()"
        return browser.execute_script(script, browser.find_element("css selector", selector))

    assert copy(".statement").strip() == r"$w(t) - \hat w \log t$ is bounded."
    assert "it is 2.5×10^−8 from a_n·t^(1-x) at t = 10^10^91" in copy(".finding")


def test_every_page_says_how_to_get_the_tool_and_that_nobody_reviewed_it(pages):
    texts = [page.read_text("utf-8") for page in pages.rglob("*.html")]
    assert len(texts) > 80
    assert all("No person has reviewed" in text and "pip install ." in text for text in texts)
