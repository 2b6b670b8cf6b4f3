"""The first words must be right for any run."""

import pytest

from verify.papers import LATER, PAPER
from verify.records.checks import CheckResult, Formal, FormalTheorem, Note
from verify.records.coverage import Coverage, CoverageRow
from verify.records.results import Results
from verify.records.verdicts import Basis, Verdict
from verify.report.overview import overview


def erratum(verdict):
    note = Note("erratum", "3/4 for 3/8", "")
    return [CheckResult("printed", Verdict(verdict), "control", "", note=note)]


def run_of(**fields):
    return Results(paper=PAPER.record(), **fields)


def words(results):
    found = overview(results)
    return " ".join([found.headline, *found.paragraphs])


def test_a_whole_run_speaks_for_the_paper(claim):
    claims = [
        claim("lemma", "supported", controls=erratum("refuted")),
        claim("main-theorem", "proved", uses=["lemma"]),
    ]
    results = run_of(claims=claims, left_out=[])
    assert overview(results).headline == "The paper's results hold up, with slips in its text."
    assert "1 is proved for every input that meets the assumptions and 1 is supported" in words(
        results
    )
    assert "beneath it is “supported”" in words(results)
    assert "slips in 1 place" in words(results)


def test_the_first_sentence_counts_only_what_coq_proved_of_the_paper_in_this_run(claim):
    kernel = {"basis": Basis.KERNEL, "formal": Formal("Coq", [FormalTheorem("A.a", "True")], [])}
    claims = [
        claim("main-theorem", "proved", **kernel),
        claim("rate-loss", "proved", **kernel),
        claim("rate-angle", "proved", basis=Basis.SOLVER),
        claim("ours", "proved", mark="extension", **kernel),
        claim("theirs", "proved", mark="user", **kernel),
    ]
    found = overview(run_of(claims=claims, left_out=[]))
    assert found.headline.startswith(
        "Coq proves our reconstructions of the main theorem and 1 more"
    )
    assert found.paragraphs[0].startswith("They include the rate of the loss. ")
    assert "Coq also proves 2 claims from outside the paper." in found.paragraphs[0]
    assert "Coq" not in overview(run_of(claims=claims[2:])).headline
    failing = overview(run_of(claims=[*claims, claim("lemma", "refuted")], left_out=[]))
    assert failing.headline == "The claim lemma is refuted on 3 problems."


@pytest.mark.parametrize("left_out", [None, ["rate-loss"]])
def test_a_few_claims_do_not_speak_for_the_paper(claim, left_out):
    results = run_of(claims=[claim("main-theorem", uses=["lemma"]), claim("b")], left_out=left_out)
    assert overview(results).headline == "Both claims checked here hold up."
    assert "not all the claims beneath it were checked" in words(results)


@pytest.mark.parametrize(
    ("verdicts", "fields", "headline", "tone"),
    [
        ([], {}, "No claim was checked.", "open"),
        (["certified"], {}, "The claim c0 is certified on 3 problems.", "holds"),
        (["proved", "refuted"], {}, "The claim c1 is refuted on 3 problems.", "fails"),
        (["contradicted", "refuted", None], {}, "2 of 3 claims fail.", "fails"),
        (["proved", None], {}, "No claim fails, but 1 of 2 is not settled.", "open"),
        (["proved", "inconclusive"], {}, "No claim fails, but 1 of 2 is not settled.", "open"),
        ([None], {}, "The claim c0 could not be checked: a check crashed.", "open"),
        (["proved", "inapplicable"], {}, "1 of 2 claims hold up; no case tested the rest.", "open"),
        (["supported"], {"data": "x"}, "The claim c0 is supported on this data.", "holds"),
        (
            ["inapplicable"] * 2,
            {"data": "x"},
            "No claim checked here applies on this data.",
            "open",
        ),
        (
            ["supported", "inapplicable"],
            {"data": "x"},
            "Every claim checked that applies to this data holds up.",
            "holds",
        ),
        (
            ["inapplicable"],
            {"data": "x", "gordan": ["1"]},
            "This data is not separable, and no claim checked here applies.",
            "open",
        ),
        (
            ["inapplicable", "certified"],
            {"data": "x", "gordan": ["1"]},
            "This data is not separable, so the paper's main theorem does not apply.",
            "open",
        ),
        (
            ["supported"],
            {"coverage": Coverage(1200, 1.0, True, [])},
            "No counterexample was found in 1,200 problems.",
            "holds",
        ),
        (
            ["supported"],
            {"coverage": Coverage(5, 1.0, True, [CoverageRow("wide", 1, "inconclusive", 4)])},
            "No counterexample was found in 5 problems (4 of them undecided).",
            "holds",
        ),
        (
            ["supported"],
            {"coverage": Coverage(0, 1.0, True, [])},
            "The claim c0 is supported on 3 problems.",
            "holds",
        ),
        (
            ["supported"],
            {"coverage": Coverage(5, 1.0, False, [])},
            "No counterexample was found in 5 problems, before the search was interrupted.",
            "open",
        ),
    ],
)
def test_headlines(claim, verdicts, fields, headline, tone):
    origin = "data" if "data" in fields else "example"
    claims = [claim(f"c{k}", verdict, origin=origin) for k, verdict in enumerate(verdicts)]
    found = overview(run_of(claims=claims, left_out=[], **fields))
    assert (found.headline, found.tone) == (headline, tone)


def test_a_failure_without_an_assumption_says_so(claim):
    results = run_of(claims=[claim("a", "contradicted", dropped=["depth-one"])])
    assert overview(results).headline.startswith("The variant a without depth-one is contradicted")


def test_a_users_claim_is_no_verdict_on_the_paper(claim):
    text = words(run_of(claims=[claim("main-theorem", mark="user")], left_out=["a"]))
    assert "no verdict on the paper" in text
    assert "The main theorem" not in text


def test_a_slip_that_was_not_rejected_is_not_announced(claim):
    slack = claim("a", "inconclusive", status=1, controls=erratum("supported"))
    text = words(run_of(claims=[slack]))
    assert "A control was not rejected in a" in text
    assert "slips" not in text


def test_data_outside_the_main_theorem_is_not_announced_as_a_success(claim):
    reason = {"summary": "needs the assumption step-bound", "skipped": {"step-bound": 1}}
    theorem = claim("main-theorem", "inapplicable", checks=[], cases=0, **reason)
    results = run_of(claims=[theorem, claim("kkt-conditions", "certified")], data="x")
    assert overview(results).tone == "open"
    assert words(results).startswith("The main theorem does not apply here")
    assert "needs the assumption step-bound" in words(results)


def test_later_results_add_nothing_to_the_paper_and_their_failure_is_told(claim):
    def run(verdict):
        later = claim("later:a", verdict, mark="extension", collection=LATER.record())
        return run_of(claims=[claim("main-theorem"), claim("lemma"), later], left_out=[])

    assert overview(run("supported")).headline == "The paper's results hold up."
    assert "Of 2 claims" in words(run("supported"))
    failing = overview(run("contradicted"))
    assert failing.headline == (
        "The paper's results hold up. Among the later results, the claim later:a is contradicted "
        "on 3 problems."
    )
    assert (failing.tone, [claim.id for claim in failing.attention]) == ("fails", ["later:a"])
