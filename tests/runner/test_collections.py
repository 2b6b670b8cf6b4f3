"""The paper's claims and the later results: found together, and judged and counted apart."""

import json

import pytest
from click.testing import CliRunner

import verify
from verify import InputError, Problem
from verify.cli import cli
from verify.report import render
from verify.report.overview import overview
from verify.runner import discovery


def ids(*targets, **options):
    return [claim.id for claim in discovery.select(targets, **options)[0]]


def test_a_collection_chooses_the_claims_when_none_is_named():
    paper, later = ids(), ids(collection="later")
    assert ids(collection="all") == paper + later
    assert len(later) == 12
    assert all(name.startswith("later:") for name in later)
    assert not any(":" in name for name in paper)
    listed = CliRunner().invoke(cli, ["claims", "--collection", "later", "--json"])
    assert [claim["id"] for claim in json.loads(listed.stdout)["claims"]] == later
    with pytest.raises(InputError, match="Use paper, later or all"):
        verify.check(collection="latter")


def test_a_named_claim_is_found_in_any_collection():
    both = "multiclass-genericity"
    assert ids("weight-decay-path", both) == ["later:weight-decay-path", both]
    assert ids(f"later:{both}", f"paper:{both}") == [f"later:{both}", both]
    assert ids(both, "rate-loss", collection="later") == [f"later:{both}", "rate-loss"]


def test_every_later_claim_has_a_source_a_search_and_a_control_and_is_ours():
    for claim in verify.built_in_claims("later"):
        assert {"check", "control"} <= {check.kind for check in claim.checks}, claim.id
        assert (claim.mark, claim.proofs) == ("extension", []), claim.id
        assert claim.source, claim.id
        assert not isinstance(claim.search, bool), claim.id


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"weights": "1,3"}, "unweighted"),
        ({"shifts": "1,0"}, "unweighted"),
        ({"mean": True}, "unweighted"),
        ({"schedule": "-1/2"}, "no-schedule"),
        ({"weight_decay": "1/10"}, "no-weight-decay"),
        *(({"optimizer": x}, "gradient-descent") for x in ("ngd", "nesterov", "adagrad", "mirror")),
    ],
)
def test_outside_its_setting_the_paper_says_nothing_of_the_run(changes, reason):
    results = verify.check(problem=Problem("1,0;1,1", **changes), profiles=False)
    found = {claim.id: claim for claim in results.claims}
    assert set(results.counts()) <= {"inapplicable", "supported", "certified", "proved"}
    for name in ("main-theorem", "rate-loss", "residual-converges"):
        assert (found[name].verdict, found[name].skipped) == ("inapplicable", {reason: 1})
    assert found["kkt-conditions"].verdict == "certified"


@pytest.mark.parametrize("rule", ["ngd", "unit-gradient", "normalized"])
def test_the_papers_path_is_not_that_of_normalised_descent(rule):
    problem = Problem("1,0;1,1", optimizer=rule)
    (claim,) = verify.check("ansatz-defect-summable", problem, profiles=False).claims
    assert (claim.verdict, claim.skipped) == ("inapplicable", {"clock-of-descent": 1})


def test_a_mixed_run_is_counted_in_two_parts():
    results = verify.check(["kkt-conditions", "normalised-stability"], Problem("1,1;1,-2"))
    assert results.tallies() == ["The paper: 1 certified", "Later results: 1 supported"]
    assert (
        overview(results).headline
        == "The claim kkt-conditions is certified by exact arithmetic on this data."
    )
    page = render(results)["index.html"]
    assert "no verdict on any paper" in page
    assert "attributed by their file" not in page


def test_a_campaign_over_a_later_claim_resumes(tmp_path):
    verify.fuzz("normalised-stability", examples=2, out=tmp_path)
    results = verify.fuzz("normalised-stability", examples=4, out=tmp_path, resume=True)
    (claim,) = results.claims
    assert (claim.verdict, claim.cases, results.coverage.notice) == ("supported", 4, "")
    assert claim.command.startswith("verify fuzz later:normalised-stability")
