"""The pages as a reader meets them: opened from disk, in headless Chromium."""

import json
import re
from collections import Counter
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


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return [" ".join(text.split()) for text in browser.execute_script(script, selector)]


def follow(browser, selector, text):
    """Open the link with this text, and return what it points at."""
    (link, *_) = (
        a
        for a in browser.find_elements("css selector", selector)
        if a.get_attribute("textContent") == text
    )
    browser.get(link.get_attribute("href"))
    return texts(browser, ":target")[0]


def test_every_count_and_scope_on_the_index_is_that_of_the_claims_own_page(
    browser, known, tmp_path
):
    write_report(known, tmp_path)
    browser.get((tmp_path / "index.html").as_uri())
    links = browser.find_elements("css selector", ".claims td:first-child a")
    rows = dict(
        zip(
            (a.get_attribute("href") for a in links),
            texts(browser, ".claims .standing"),
            strict=True,
        )
    )
    counts, labels = texts(browser, ".counts .number"), texts(browser, ".counts .badge")
    bases = " ".join(texts(browser, ".counts .bases"))
    elsewhere, lead = (
        texts(browser, ".graph .standing, .lead .standing"),
        texts(browser, ".lead")[0],
    )
    assert len(rows) == len(known.claims)
    assert len(elsewhere) == 7
    assert all(any(row.startswith(told) for row in rows.values()) for told in elsewhere)

    badges = Counter()
    for page, told in rows.items():
        browser.get(page)
        assert texts(browser, ".finding .standing") == [told]
        (verdict,) = texts(browser, ".finding .badge")
        badges[verdict] += 1
        # The tables of cases are the evidence, so the numbers are counted afresh from them.
        names, found = (texts(browser, f".check tbody {cell}") for cell in (".dataset", ".badge"))
        reached = {name for name, word in zip(names, found, strict=True) if word == verdict}
        numbers = [int(number) for number in re.findall(r"\d+", told)][:2]
        assert numbers == list(dict.fromkeys([len(reached), len(set(names))] if names else []))
        assert set(texts(browser, ".cases .dataset")) == reached
    assert dict(zip(labels, map(int, counts), strict=True)) == badges
    for basis in ("by exact arithmetic", "by computation", "as asserted"):
        shown = sum(map(int, re.findall(rf"(\d+) {basis}", bases)))
        assert shown == sum(basis in told for told in rows.values()) > 0
    assert f"Of {len(rows)} claims, {badges['certified']} are certified on particular" in lead
    assert f"{badges['supported']} are supported" in lead


def test_a_scope_leads_to_its_datasets_and_each_name_to_its_rows(browser, known, tmp_path):
    write_report(known, tmp_path)
    assert faults(browser, tmp_path) == []
    browser.get((tmp_path / "index.html").as_uri())
    assert follow(browser, ".claims a", "on 3 of 5 problems, supported on the other 2") == "Scope"
    page = browser.current_url
    assert texts(browser, ".cases .dataset") == ["generic", "near-slack", "1,0;0,2"]
    assert set(texts(browser, "span.dataset")) == {"1,0;0,2"}
    assert load("near-slack").rows_text() in follow(browser, "a.dataset", "near-slack")
    browser.get(page)
    assert f"--rows=1{',0' * 12};1,1" in follow(browser, "a.dataset", "2 rows in 13 dimensions")
