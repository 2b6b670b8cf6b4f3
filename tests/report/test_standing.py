"""A verdict goes nowhere without its basis and its true scope."""

import html
import re
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from verify import Problem, check, fuzz, load, write_report
from verify.claims import Case, Claim, depth_one, exactly, proved, supported
from verify.cli import run
from verify.commands.report import read_results
from verify.datasets.strategies import FAMILIES
from verify.profile.profiler import profile
from verify.records.checks import CheckResult, Note
from verify.records.coverage import Coverage, CoverageRow
from verify.records.results import Results
from verify.records.verdicts import Basis, Verdict
from verify.report import render
from verify.runner.ledger import Ledger
from verify.runner.lemmas import Lemmas
from verify.runner.trials import run_trial

STANDINGS = {
    "partly": "certified by exact arithmetic on 3 of 5 problems, supported on the other 2",
    "assuming": "certified by exact arithmetic on 3 problems",
    "leaning": "supported by computation on 5 problems",
    "capped": "supported by computation on 5 problems",
    "false": "refuted by exact arithmetic on 1 of 5 problems",
    "undecided": "inconclusive on 2 of 5 problems",
    "dataless": "proved as asserted for every input that meets its assumptions",
}


def words(text):
    """What a reader sees of a page, or of any other text."""
    return " ".join(
        html.unescape(re.sub(r"(?s)<style.*?</style>|</?[a-z][^>]*>", "", text)).split()
    )


def everywhere(results, name):
    """Each place that gives a claim's verdict."""
    files = render(results)
    (claim,) = (claim for claim in results.claims if claim.id == name)
    texts = [files[f] for f in ("index.html", f"claims/{name}.html", "summary.md", "verdicts.tex")]
    return [*map(words, [*texts, str(results), results._repr_markdown_(), claim.explanation()])]


@pytest.mark.parametrize("name", STANDINGS)
def test_every_page_and_export_gives_the_whole_standing(known, name):
    assert [text for text in everywhere(known, name) if STANDINGS[name] not in text] == []


def test_results_that_stored_no_outcomes_and_no_basis_are_not_overstated(known):
    def as_released(value):
        if isinstance(value, dict):
            new = ("outcomes", "named", "basis", "problem")
            return {key: as_released(item) for key, item in value.items() if key not in new}
        return list(map(as_released, value)) if isinstance(value, list) else value

    old = msgspec.convert(as_released(msgspec.json.decode(msgspec.json.encode(known))), Results)
    assert {claim.id: str(claim.standing) for claim in old.claims} == {
        name: re.sub(" (by exact arithmetic|by computation|as asserted)", "", told)
        for name, told in STANDINGS.items()
    }
    files = render(old)
    assert "did not record what each verdict rests on" in files["index.html"]
    assert "datasets.html#" not in files["claims/partly.html"]


def test_a_released_campaign_is_shown_as_a_variant():
    old = read_results(Path(__file__).parents[1] / "stored" / "campaign-1.json")
    for text in everywhere(old, "bounded-residual"):
        assert "variant refuted (without depth-one) on 1 of 2 problems" in text
    # It did not record which assumption its counterexample breaks.
    assert "The paper is unaffected" not in render(old)["index.html"]


def test_each_claim_that_did_not_apply_gives_its_own_reason(known_file):
    results = check(known_file, Problem(load("depth-2")), profiles=False)
    index = words(render(results)["index.html"])
    assert re.search(r"assuming inapplicable needs the assumption flat, which is false here", index)
    assert re.search(r"dataless inapplicable it takes no data", index)
    assert "1 did not apply, as it takes no data." in index
    assert "1 did not apply, as an assumption of it is false." in index
    assert "assumption is false" not in words(render(results)["claims/dataless.html"])


@pytest.fixture(scope="module")
def hunt(known_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("hunt")
    limits = {"where": "degenerate", "max_rows": 2, "shrink_seconds": 0}
    results = fuzz(known_file, drop=["flat"], out=out, **limits)
    write_report(results, out)
    return results, out


def test_a_claim_run_without_an_assumption_is_a_variant_everywhere(hunt):
    results, out = hunt
    for text in everywhere(results, "assuming"):
        assert "variant refuted (without flat) by exact arithmetic on 1 problem" in text
    page = (out / "claims" / "assuming.html").read_text()
    assert "The statement as written is unaffected: it assumes flat, which is false" in words(page)
    saved = [out / link for link in re.findall(r'href="\.\./(counterexamples/[^"]*)"', page)]
    assert [path.suffix for path in saved if path.is_file()] == [".json", ".py"]


def test_a_variants_failure_is_not_held_against_a_claim_that_uses_the_original(hunt):
    results, out = hunt
    (leaning,) = (claim for claim in results.claims if claim.id == "leaning")
    assert leaning.verdict is Verdict.SUPPORTED
    page = words((out / "claims" / "leaning.html").read_text())
    assert "The weakest verdict among them is not run" in page


@pytest.mark.parametrize(
    ("excluded_by", "unaffected"), [("flat", True), ("", False), (None, False)]
)
def test_the_paper_is_unaffected_only_if_its_assumption_is_known_to_fail(
    claim, excluded_by, unaffected
):
    variant = claim("a", "refuted", dropped=["flat"], excluded_by=excluded_by)
    files = render(Results(claims=[variant]))
    assert ("The paper is unaffected." in files["index.html"]) == unaffected
    assert ("fails too" in files["claims/a.html"]) == (excluded_by == "")


def variant(claim, *rows, lemmas=()):
    """The claim's result on these rows without depth-one. Its lemmas are outside the run."""

    def tried(claim, rows, dropped=()):
        ledger = Ledger(claim, dropped)
        ledger.add(run_trial(claim, None, "none"), None)
        for problem in map(Problem, rows):
            ledger.add(run_trial(claim, Case(problem), "search", dropped), problem)
        return ledger

    ledger = tried(claim, rows, ["depth-one"])
    return Lemmas([ledger], lambda lemma: tried(lemma, []), lemmas).result(ledger)


@pytest.mark.parametrize(("assumes", "verdict"), [([], "supported"), ([depth_one], "inconclusive")])
def test_a_variant_cannot_lean_on_a_lemma_that_needs_what_it_dropped(assumes, verdict):
    lemma = Claim("lemma", "A lemma.", assumes=assumes)
    lemma.check(lambda: proved("it is so"))
    top = Claim("top", "It follows.", assumes=[depth_one])
    top.check(lambda case: supported("it follows", trusts=["lemma"]))
    found = variant(top, "1,0;1,1", lemmas=[lemma])
    assert (found.verdict, dict(found.standing.outcomes)) == (verdict, {verdict: 1})
    assert "It rests on at least 1 claim" in words(
        render(Results(claims=[found], left_out=["lemma"]))["claims/top.html"]
    )


def test_a_smaller_counterexample_outside_the_assumptions_excuses_none_inside_them():
    false = Claim("false", "All data is large.", assumes=[depth_one])
    false.check(lambda case: exactly(case.data.size > 9, "it is large"))
    assert variant(false, "1,0;1,1").excluded_by == "depth-one"
    found = variant(false, "1,0;0,2;5,7", "1,0;1,1")
    assert len(found.counterexample.rows) == 2
    assert "fails too" in found.about_the_variant


@pytest.mark.parametrize(("last", "inside"), [("1,0;0,3", True), ("1,0;1,1", False)])
def test_a_variant_that_never_left_its_assumptions_says_so(last, inside):
    true = Claim("true", "There is a row.", assumes=[depth_one])
    true.check(lambda case: exactly(case.data.size > 0, "there is a row"))
    results = Results(claims=[variant(true, "1,0;0,2", last)])
    told = ["so none tests whether" in text for text in everywhere(results, "true")[:5]]
    assert told == [inside] * 5


def test_an_assertion_keeps_its_basis_in_counts_and_beneath_other_claims(claim):
    slip = CheckResult("printed", Verdict.REFUTED, "control", "", note=Note("erratum", "3/4", ""))
    said = claim("said", "proved", basis=Basis.ASSERTED, mark="user", controls=[slip])
    results = Results(claims=[said, claim("top", "proved", mark="user", uses=["said"])])
    files = render(results)
    assert str(results).endswith("2 proved (1 as asserted)")
    assert "| 2 (1 as asserted) |" in files["summary.md"]
    assert "The weakest verdict among them is asserted" in words(files["claims/top.html"])
    for place in ("index.html", "errata.html", "summary.md"):
        assert "(from a user's file)" in words(files[place])


def test_each_family_of_a_campaign_leads_to_its_meaning(claim):
    rows = [CoverageRow(family, 1, "supported", 1) for family in FAMILIES]
    page = render(Results(claims=[claim("a")], coverage=Coverage(15, 1, True, rows)))[
        "coverage.html"
    ]
    linked, defined = (dict(re.findall(f'{a}(family-.*?)">(.*?)<', page)) for a in ('="#', 'id="'))
    assert linked == defined
    assert {*linked.values()} == {*FAMILIES}
    assert "own strategy" not in page


def test_a_campaigns_table_is_no_stronger_than_the_lemmas_allow(tmp_path):
    (tmp_path / "top.py").write_text(
        "from verify.claims import Claim, certified\n"
        "top = Claim('top', 'It follows.')\n"
        "top.check(lambda case: certified('so', trusts=['descent-lemma']))\n"
    )
    results = fuzz(tmp_path / "top.py", drop=["step-bound"], examples=1, out=tmp_path / "out")
    assert [row.verdict for row in results.coverage.rows] == ["inconclusive"]


def test_a_claims_findings_do_not_depend_on_the_rest_of_the_run():
    first, second = (
        Claim(name, "It is so.", examples=rows, search=False)
        for name, rows in (("first", ["1", "2"]), ("second", ["2", "1"]))
    )
    for claim in (first, second):
        claim.check(lambda case: supported("it agrees"))
    together, alone = (check(claims, profiles=False) for claims in ([first, second], [second]))
    assert together.claims[-1].checks == alone.claims[-1].checks


def test_a_partial_run_says_so_wherever_it_counts(claim):
    slip = CheckResult("printed", Verdict.REFUTED, "control", "", note=Note("erratum", "3/4", ""))
    whole = Results(claims=[claim("a", controls=[slip]), claim("b")], left_out=[])
    places = ("index.html", "errata.html", "summary.md", "verdicts.tex")
    assert not any("this run only" in render(whole)[place] for place in places)
    files = render(replace(whole, left_out=["c", "d", "e"]))
    for place in places:
        assert "this run only, and not the whole paper: the run left out 3 of the 5" in files[place]
    assert "slips in 1 place" in files["index.html"]
    assert "That count covers this run only." in files["index.html"]


def test_an_interrupted_run_is_no_success(claim):
    results = Results(claims=[claim("a"), claim("b")], left_out=["c"], unfinished=["c"])
    assert not results
    files = render(results)
    for text in (files["index.html"], files["summary.md"], files["verdicts.tex"], str(results)):
        assert "interrupted: 2 of 3 claims finished. It has no verdict on c." in text
    assert "hold up" not in files["index.html"]


@pytest.mark.parametrize("intercept", [True, False])
def test_a_datasets_page_gives_its_positive_class_and_its_intercept(intercept, tmp_path):
    (tmp_path / "d.csv").write_text("a,kind\n-1,yes\n3,no\n")
    data = [str(tmp_path / "d.csv"), "--classes", "yes,no", *["--intercept"] * intercept]
    # Adam has no expansions, so the page is quick.
    assert run(["analyze", *data, "--optimizer", "adam", "--out", str(tmp_path / "page")]) == 0
    page = words((tmp_path / "page" / "index.html").read_text())
    assert "The positive class, on the side x·w > 0, is no." in page
    assert ("The margin includes the intercept" in page) == intercept


def test_each_coordinate_of_a_multiclass_file_names_its_own_class(tmp_path):
    (tmp_path / "d.csv").write_text("a,b,kind\n1,0,p\n0,1,q\n-1,-1,r\n")
    problem = Problem(load(tmp_path / "d.csv", multiclass=True), optimizer="adam")
    assert profile(Case(problem)).coordinates == [f"{x} ({k})" for k in "pqr" for x in "ab"]


def test_a_first_step_is_printed_as_a_person_writes_it(capsys):
    assert run(["certify", "--rows", "1", "--from", "7.395e50"]) == 0
    assert "For every t ≥ 7.395e50:" in capsys.readouterr().out
