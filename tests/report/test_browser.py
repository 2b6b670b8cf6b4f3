"""The pages as a reader meets them: opened from disk, in headless Chromium."""

import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from msgspec.structs import replace

from verify import Problem, check, load
from verify.claims import Case
from verify.commands.report import write_report
from verify.profile.profiler import profile
from verify.records.results import Results

PHONE = 360

SURVEY = r"""
const all = selector => [...document.querySelectorAll(selector)];
const prose = document.body.cloneNode(true);
prose.querySelectorAll("pre, code").forEach(element => element.remove());
return {
    links: all("a").map(a => new URL(a.getAttribute("href"), location).href),
    ids: all("[id]").map(element => element.id),
    glyphs: all("use").map(use => use.href.baseVal.slice(1)),
    untypeset: all(".untypeset").map(element => element.textContent),
    latex: prose.textContent.match(/\$[^$]+\$|\\[a-z]{2,}/g) || [],
    flat: all(".math svg").filter(svg => svg.checkVisibility() && !svg.getBBox().width).length,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
};
"""


def faults(browser, folder, latex_is_text=False):
    """Everything that is wrong with the pages of a folder, at the width of a phone."""
    screen = {"width": PHONE, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get("about:blank")
    browser.get_log("performance")
    surveys, found = {}, []
    for page in sorted(folder.rglob("*.html")):
        browser.get(page.as_uri())
        surveys[page] = browser.execute_script(SURVEY)
        found += [("console", entry["message"]) for entry in browser.get_log("browser")]
        for entry in browser.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"]
                if url != page.as_uri() and not url.startswith(("data:", "chrome:")):
                    found.append(("request", url))
    assert surveys
    for page, seen in surveys.items():
        for link in map(urlsplit, seen["links"]):
            target = Path(unquote(link.path))
            anchored = not link.fragment or link.fragment in surveys.get(target, {}).get("ids", ())
            if link.scheme != "file" or not target.is_file() or not anchored:
                found.append(("link", link.geturl()))
        found += [("maths", text) for text in seen["untypeset"]]
        found += [("maths", text) for text in seen["latex"] if not latex_is_text]
        found += [("glyph", name) for name in set(seen["glyphs"]) - set(seen["ids"])]
        for kind, wrong in {
            "glyph": seen["flat"],
            "ids": len(seen["ids"]) != len(set(seen["ids"])),
            "injected": "injected" in seen["ids"],
            "overflow": seen["overflow"] > 0,
        }.items():
            found += [(kind, page.name)] if wrong else []
    return found


@pytest.fixture(scope="module")
def awkward_pages(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    write_report(awkward, folder)
    return folder


def test_the_survey_notices_each_kind_of_fault(browser, tmp_path):
    (tmp_path / "index.html").write_text(
        '<a href="gone.html">a</a><img src="gone.png"><p id=injected style="width:900px">$x^2$</p>'
        '<svg id=injected><use href="#gone"/></svg>'
    )
    kinds = {kind for kind, _ in faults(browser, tmp_path)}
    assert kinds == {"console", "request", "link", "maths", "glyph", "ids", "injected", "overflow"}


def test_markup_in_users_text_stays_text(browser, awkward, awkward_pages):
    assert faults(browser, awkward_pages, latex_is_text=True) == []
    browser.get(next((awkward_pages / "datasets").iterdir()).as_uri())
    shown = awkward.data.replace("\x07", "\ufffd")
    assert browser.find_element("tag name", "h1").text == shown
    assert "<img" in browser.find_element("css selector", ".chart").get_attribute("textContent")


def test_print_shows_the_folded_scopes(browser, claim, awkward, tmp_path):
    write_report(Results(claims=[claim("a", controls=[awkward.claims[0].checks[0]])]), tmp_path)
    page = tmp_path / "claims" / "a.html"
    page.write_text(page.read_text().replace("<details open>", "<details>"))
    browser.get(page.as_uri())
    visible = "return document.querySelector('details table').checkVisibility()"
    assert not browser.execute_script(visible)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        assert browser.execute_script(visible)
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def test_a_real_report_is_whole(browser, tmp_path):
    results = check(["rate-loss", "series-inverse-sqrt"], examples=0)
    problems = [Problem(load("depth-3")), Problem(load("not-separable")), Problem("1,0;2,1", "exp")]
    write_report(replace(results, datasets=[profile(Case(p)) for p in problems]), tmp_path)
    assert faults(browser, tmp_path) == []
    browser.get((tmp_path / "errata.html").as_uri())
    assert "rejected" in browser.find_element("id", "erratum-1").text
