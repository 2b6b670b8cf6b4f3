"""Verdicts on inequalities, and the reach of the case analyses."""

from fractions import Fraction

import pytest

from verify import Problem, load
from verify.claims import Case
from verify.numbers import ball, precision
from verify.papers import PAPER
from verify.papers.soudry2018.increments import cases, majorants, steering, symbolic
from verify.papers.soudry2018.increments.findings import (
    EARLY,
    UNRESOLVED,
    Outcome,
    below,
    equal,
    judge,
)
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable
from verify.user_code import load_module


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(50):
        yield


@pytest.fixture(scope="module")
def states():
    return iterates(Case(Problem("1")))


@pytest.mark.parametrize(
    ("value", "bound", "attained", "outcome"),
    [
        ("1", "2", False, Outcome.HOLDS),
        ("2", "1", True, Outcome.FAILS),
        ("1 +/- 1e-30", "1", False, Outcome.UNRESOLVED),
        ("1 +/- 1e-30", "1", True, Outcome.HOLDS),
        ("1 +/- 1e-3", "1", True, Outcome.UNRESOLVED),
        ("1.00000000000000000001", "1", True, Outcome.FAILS),
        ("nan", "1", True, Outcome.UNRESOLVED),
        ("1", "inf", True, Outcome.UNRESOLVED),
    ],
)
def test_an_inequality_is_decided_three_ways(value, bound, attained, outcome):
    assert below("case", ball(value), ball(bound), attained=attained).outcome is outcome


@pytest.mark.parametrize(
    ("left", "outcome"),
    [
        ("1 +/- 1e-30", Outcome.HOLDS),
        ("1 +/- 1e-3", Outcome.UNRESOLVED),
        ("nan", Outcome.UNRESOLVED),
        ("1.00000000000000000001", Outcome.FAILS),
    ],
)
def test_a_wide_ball_is_no_evidence_for_an_identity(left, outcome):
    assert equal("case", ball(left), ball(1), ball(1)).outcome is outcome


def test_one_failure_contradicts_and_names_its_horizon(states):
    found = judge(states, lambda state: [below("a", state.clock.logs[1], ball(100))], "log t ≤ 100")
    assert (found.verdict, found.span) == ("contradicted", "t = 1e48")


def test_the_span_and_tally_cover_only_what_was_decided(states):
    def test(state):
        yield below("a", ball(0), ball(1)) if 2.5 < state.t.log10 < 7 else EARLY

    found = judge(states, test, "0 ≤ 1", branches=["a", "b"])
    assert (found.verdict, found.span) == ("supported", "t = 1000 to 1e6")
    assert found.tally == {"a": 3, "b": 0, Outcome.EARLY.value: len(states) - 3}


@pytest.mark.parametrize(("finding", "reason"), [(EARLY, "large t"), (UNRESOLVED, "precision")])
def test_skipping_every_horizon_is_no_pass(states, finding, reason):
    found = judge(states, lambda _: [finding], "anything")
    assert found.verdict == "inconclusive"
    assert reason in found.summary


def test_a_part_that_is_never_decided_is_no_pass(states):
    found = judge(
        states, lambda _: [below("a", ball(0), ball(1)), UNRESOLVED], "", parts=["a", "b"]
    )
    assert found.verdict == "inconclusive"


def test_constructed_states_are_labelled():
    found = table_of("5_*/45_*")(constructed(Case(Problem("1"))))
    assert "constructed" in found.dynamics
    assert all(branch.startswith("constructed: ") for branch in found.tally)


def table_of(pattern):
    (path,) = PAPER.folder.glob(f"{pattern}.py")
    return load_module(path).table


def reached(problems, table):
    tallies = (table(iterates(Case(problem))).tally for problem in problems)
    return {branch for tally in tallies for branch, count in tally.items() if count}


def test_true_iterates_reach_every_case_of_appendix_a():
    problems = steering.FAR_START, steering.JUST_AHEAD, steering.JUST_BEHIND
    assert reached(problems, table_of("5_*/45_*")) >= {*cases.Branch, "z ≥ ε₂", "z ≤ −ε₂"}


def test_true_iterates_reach_every_case_of_appendix_c():
    problems = steering.FAR_START, steering.JUST_AHEAD, steering.JUST_BEHIND, Problem(load("psi"))
    assert reached(problems, table_of("6_*/70_*")) >= {*cases.Branch, "|z| ≤ C/L_(m−1), m ≥ 2"}


@pytest.mark.parametrize(
    ("exponents", "verdict"),
    [
        ((-1,), "refuted"),
        ((-1, -1, -1), "refuted"),
        ((-1, Fraction(-999, 1000), -9), "refuted"),
        ((-1, Fraction(-1001, 1000), 9), "certified"),
    ],
)
def test_summability_is_decided_at_the_border(exponents, verdict):
    majorant = majorants.Majorant([((-2,), ball(1)), (exponents, ball(1))])
    assert summable(majorant, "it").verdict == verdict


@pytest.mark.parametrize("name", ["generic", "psi", "rotated-depth-3", "depth-6"])
def test_the_defect_cancels_exactly_with_unique_duals(name):
    case = Case(Problem(load(name)))
    assert symbolic.defect_order(case, case.constants.w_check).verdict == "certified"


def test_the_defect_without_corrections_is_not_summable():
    assert symbolic.defect_order(Case(Problem(load("depth-2"))), {}).verdict == "refuted"
