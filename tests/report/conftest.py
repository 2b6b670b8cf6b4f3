"""Made-up results, claims whose scope is known, and a browser to read their pages."""

import os
import shutil

import pytest

from verify import check
from verify.records.checks import CheckResult, Formal, FormalTheorem, Note, Scope
from verify.records.coverage import Coverage, CoverageRow
from verify.records.datasets import (
    CertificateRecord,
    DatasetRecord,
    ExpansionRecord,
    Fact,
    LevelRecord,
    Milestone,
    Onset,
    SupportRow,
)
from verify.records.plots import Curve, Plot
from verify.records.problems import ProblemRecord
from verify.records.results import AssumptionRecord, ClaimResult, DefinitionRecord, Results
from verify.records.verdicts import Verdict

MARKUP = '=1+1 "><img src=x.png><b id=injected>a|b</b> [l](m.html) \\input{x} 50% #_~ 鳶\x07'


# Of the five examples, the first three have depth 1, and all but the last have two coordinates.
KNOWN = """
from dataclasses import replace

from verify import Dataset
from verify.claims import Assumption, Claim, exactly, inconclusive, proved, supported

wide = Dataset.from_rows([[1] + [0] * 12, [1, 1] + [0] * 11])
five = {"examples": ["generic", "near-slack", "1,0;0,2", "depth-2", wide], "search": False}
flat = Assumption("flat", "The depth is 1.", lambda case: case.geometry.depth == 1)

def shallow(case):
    return exactly(case.geometry.depth == 1, "the depth is 1")

def plane(case):
    return exactly(case.data.dimension == 2, "it lies in a plane")

def agrees(case):
    return supported("it agrees")

def where_shallow(case):
    return shallow(case) if flat.holds(case) else inconclusive("too deep")

def leans(case):
    return supported("it follows", trusts=["assuming"])

def capped_by_partly(case):
    return replace(where_shallow(case), trusts=("partly",))

partly = Claim("partly", "Some are certified.", **five)
partly.check(agrees)
partly.certificate(where_shallow)

assuming = Claim("assuming", "The depth is 1.", assumes=[flat], examples=five["examples"])
assuming.check(shallow)

leaning = Claim("leaning", "It follows.", uses=["assuming"], **five)
leaning.check(leans)

capped = Claim("capped", "It trusts a lemma.", **five)
capped.check(agrees)
capped.certificate(capped_by_partly)

false = Claim("false", "All data is plane.", uses=["partly"], **five)
false.check(plane)

undecided = Claim("undecided", "The depth is 1, where known.", **five)
undecided.check(where_shallow)

dataless = Claim("dataless", "It needs no data.")

@dataless.check
def obviously():
    return proved("obviously")
"""


@pytest.fixture(scope="session")
def known_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "known.py"
    path.write_text(KNOWN)
    return path


@pytest.fixture(scope="session")
def known(known_file):
    return check(known_file, examples=0)


def make_claim(name, verdict="supported", **fields):
    verdict = verdict and Verdict(verdict)
    case = Scope(verdict, "found", fields.pop("origin", "example"), "generic")
    defaults = {
        "checks": [
            CheckResult("it_holds", verdict, "check", "", "", {str(verdict or "error"): 3}, [case])
        ],
        "status": verdict.exit_status if verdict else 4,
        "summary": "on 3 problems",
        "cases": 3,
        "title": "A claim",
        "statement": r"$w(t) - \hat w \log t$ is bounded.",
        "source": "Section 2",
        "mark": "visible",
    }
    return ClaimResult(id=name, verdict=verdict, **defaults | fields)


@pytest.fixture(scope="session")
def claim():
    return make_claim


@pytest.fixture(scope="session")
def awkward():
    """Results with every verdict, and with markup in each piece of text that a user can supply."""
    text = MARKUP
    plot = Plot(text, text, text, [Curve(text, [1.0, 2.0], [-3.0, 0.1])], text)
    scope = Scope(Verdict.REFUTED, text, "data", text, text, text, text, text, text, 30)
    check = CheckResult(
        text, Verdict.REFUTED, "check", text, text, {"refuted": 2}, [scope] * 2, {text: 1}, [text]
    )
    slip = CheckResult(
        text, Verdict.REFUTED, "control", text, text, {}, [scope], note=Note("erratum", text, text)
    )
    worst = make_claim(
        text,
        "refuted",
        **dict.fromkeys(("summary", "title", "statement", "source", "section", "command"), text),
        uses=["left-out", "term", *Verdict],
        assumes=[AssumptionRecord(text, text)],
        dropped=[text],
        skipped={text: 2},
        checks=[check],
        controls=[slip],
        counterexample=ProblemRecord([["1", "9" * 300]], text, "1", ["0", "0"]),
        plots=[plot, plot],
        formal=Formal(text, [FormalTheorem(text, text)], [text]),
    )
    data = DatasetRecord(
        **dict.fromkeys(("name", "problem", "credit", "options", "margin"), text),
        **{name: [text, text] for name in ("coordinates", "classes", "notes", "w_tilde")},
        size=2,
        dimension=2,
        levels=[LevelRecord(["1", "1/2"], [SupportRow(0, "1", text, ["1", "0"])], 1, 0, 1, True)],
        nearness=[Fact(text, text, text)],
        onset=Onset([Milestone("1 degree", text, text, 3.0)], text, 9),
        expansions=[ExpansionRecord(text, r"\frac{1}{t}")],
        certificate=CertificateRecord(text, [text, text], text),
        plots={"picture": [plot]},
        missing={"figure": text},
    )
    return Results(
        claims=[worst, make_claim("crash", None, uses=[text])]
        + [make_claim(str(verdict), verdict) for verdict in Verdict],
        glossary=[DefinitionRecord("term", text, text, text, "user", ["proved"])],
        data=text,
        coverage=Coverage(3, 2.0, False, [CoverageRow(text, 1, "refuted", 3)], saved=[text]),
        datasets=[data, data],
        versions={text: text},
        created=text,
    )


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium. Its driver is named, so Selenium downloads nothing."""
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        reason = "Chromium is missing: install the packages chromium and chromium-driver"
        (pytest.fail if "CI" in os.environ else pytest.skip)(reason)
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("headless=new", "disable-gpu", "disable-dev-shm-usage", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session
