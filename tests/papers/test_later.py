"""The later results' own tools, against closed forms, and their manners on a user's problem."""

from fractions import Fraction

import pytest
from flint import arb

import verify
from verify import Problem
from verify.claims import Case
from verify.numbers import precision
from verify.papers.later.limits import tends_to
from verify.papers.later.metrics import svm_in
from verify.papers.later.normalised import threshold
from verify.papers.later.patterns import is_sparse
from verify.papers.later.runs import under


@pytest.mark.parametrize("k", [1, 2, 7])
def test_the_threshold_of_two_rows(k):
    """On (1, 1), (1, −k) the second coordinate has mean 0, and so variance k."""
    with precision(50):
        assert threshold(Case(Problem([[1, 1], [1, -k]])), "ngd").overlaps(arb(2) / k)


def test_the_svm_of_one_row_in_a_metric():
    """It is D⁻¹x over x·D⁻¹x."""
    with precision(50):
        found = svm_in(Case(Problem("1,2")), [arb(2), arb(3)])
        assert all(x.overlaps(arb(y) / 11) for x, y in zip(found, (3, 4), strict=True))
        assert max(x.rad() for x in found) < 1e-18


def test_two_classes_carry_at_most_d_equations():
    assert is_sparse([[0, 1], [1, 0]], classes=3, width=2)
    assert not is_sparse([[0, 1], [1, 0], [0, 1]], classes=3, width=2)


@pytest.mark.parametrize(("excess", "verdict"), [(1, "contradicted"), ("1e-150", "inconclusive")])
def test_a_miss_is_no_finding_while_a_slack_row_still_pulls(excess, verdict):
    case = Case(Problem([[1], [1 + Fraction(excess)]], step="1/4"))
    with precision(50):
        found = tends_to(case, lambda t: case.w(t)[0] - t.log(), 5, "the offset is 5")
    assert found.verdict == verdict


def test_a_claim_runs_its_own_rule_on_plain_data_and_says_so():
    (claim,) = verify.check("adagrad-weighted-svm", Problem("1,3"), profiles=False).claims
    assert claim.verdict == "supported"
    assert "under adagrad with epsilon 1/100000000, step 1/5: " in claim.summary


def test_a_step_past_the_threshold_is_outside_the_margin_rate():
    problem = Problem("1,1;1,-2", "exp", "6/5", optimizer="ngd")
    (claim,) = verify.check("normalised-margin-rate", problem, profiles=False).claims
    assert (claim.verdict, claim.skipped) == ("inapplicable", {"short-normalised-step": 1})


@pytest.mark.parametrize("name", ["weight-decay-path", "margin-eventually-increases"])
def test_a_miss_is_no_finding_while_a_deeper_level_still_pulls(name):
    """The second row acts as a copy of the first until log t is near ‖ŵ_2‖² = 1e24."""
    (claim,) = verify.check(name, Problem("1,0;1,1e-12"), profiles=False).claims
    assert claim.verdict == "inconclusive"


@pytest.mark.parametrize("rule", ["normalized", "sgd"])
def test_the_given_rule_does_not_swallow_the_claims_schedule(rule):
    run = under(Case(Problem("1,0;1,1", optimizer=rule)), "gd", schedule=Fraction(-1, 2))
    assert (run.problem.rule.name, run.problem.schedule) == ("gd", Fraction(-1, 2))


def test_a_small_error_that_changes_its_sign_is_no_finding():
    problem = Problem("1/2,0,0;1/2,1,0;1/2,1,2", step="1/5", weight_decay="1/1000")
    (claim,) = verify.check("weight-decay-path", problem, profiles=False).claims
    assert claim.verdict == "inconclusive"
