"""Inequalities about every t: each true one beside a nearly true variant that must fail."""

import pytest

from verify import Horizon, Problem
from verify.claims import Case, holds
from verify.dynamics import Trajectory
from verify.errors import InternalFault

ROWS = "1,1;1,-2;3,1"


@pytest.fixture(scope="module")
def case():
    return Case(Problem(ROWS))


def test_a_bound_that_needs_the_exponential_loss(case):
    statement = "always grad_norm >= gamma*loss"
    passed = holds(Case(Problem(ROWS, "exp")), statement)
    assert (passed.verdict, passed.approach.t) == ("supported", None)
    assert abs(passed.approach.ratio - 1) < 1e-12
    assert "every step from t = 1 to" in passed.summary
    assert "the expansion shows it" in passed.summary
    failed = holds(case, statement)
    assert (failed.verdict, failed.basis, failed.at) == ("refuted", "exact", Horizon(7))
    assert "from t = 7 on" in failed.summary


def test_a_fall_of_one_part_in_1e57_is_found_with_its_range():
    case = Case(Problem("1,0;1,1/100;2,-1", step=1))
    found = holds(case, "always increasing(min_margin/norm)", rigorous=True)
    assert found.verdict == "refuted"
    assert "from t = about 10^47.39" in found.summary
    assert "to about 10^1320.6" in found.summary
    assert holds(case, "always increasing(min_margin/norm)").verdict == "contradicted"


def test_a_bound_that_is_attained_is_tight():
    case = Case(Problem("3,4", "exp"))
    found = holds(case, "always grad_norm >= gamma*loss")
    assert (found.verdict, found.approach.tight) == ("supported", True)
    assert holds(case, "always grad_norm > gamma*loss").verdict == "inconclusive"
    assert holds(case, "always grad_norm >= (1 + 1e-50)*gamma*loss").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("always (t - 123456)^2 >= 1/2", "at t = 123456"),
        ("always (t - 5)^2 > 0", "at t = 5"),
        ("always abs(norm - 500) >= 1/10", "from t = about 10^217.53 to about 10^217.61"),
        ("always norm <= 1e50", "on, by the expansion"),
        ("always abs(t - 30) >= 10 from 25", "from t = 25 to 39"),
    ],
)
def test_a_narrow_or_late_violation(case, statement, told):
    found = holds(case, statement)
    assert found.verdict.fails
    assert told in found.summary


def test_the_first_t_is_kept_to(case):
    assert holds(case, "always abs(t - 30) >= 10 from 40").verdict == "supported"
    assert "--from" in holds(case, "always margin_gap <= 3/log(t)").summary
    assert holds(case, "always margin_gap <= 3/log(t) from 2").verdict == "supported"


def test_the_closest_approach_is_at_its_step(case):
    found = holds(case, "always 1/(1 + (t - 54321)^2/1e9) <= 2")
    assert found.approach.t == Horizon(54321)
    assert found.approach.ratio.contains(0.5)


@pytest.mark.parametrize(
    ("problem", "statement"),
    [
        (Problem(ROWS), "always log(log(log(t + 20))) <= 100"),
        (Problem("1,0;-1,0;0,1"), "always log(log(norm + 3)) <= 100"),
        (Problem(ROWS, optimizer="sign"), "always norm <= 1e9"),
    ],
    ids=["beyond reach", "not separable", "takes every step"],
)
def test_what_fails_only_out_of_sight_does_not_pass(problem, statement):
    assert holds(Case(problem), statement).verdict == "inconclusive"


def test_data_that_is_not_separable_and_steps_past_the_bound():
    rows, statement = "1,0;-1,0;-2,0;0,1;1,1", "always decreasing(loss)"
    found = holds(Case(Problem(rows)), statement)
    assert found.verdict == "supported"
    assert "no expansion decides" in found.summary
    assert holds(Case(Problem(rows, step=5)), statement).verdict == "refuted"
    assert holds(Case(Problem(rows, "exp", 5)), statement).verdict == "refuted"


def test_an_enclosure_that_disagrees_with_the_engine_is_a_fault(monkeypatch):
    case = Case(Problem(ROWS, step="1/10"))
    monkeypatch.setitem(case.__dict__, "trajectory", Trajectory(Problem(ROWS, step="1/5")))
    with pytest.raises(InternalFault, match="differ"):
        holds(case, "always w[0] <= t/4 + 1/100")


TANGLED, IN_TURN = Problem("1;-2", step="1/10"), {"optimizer": "cyclic-sgd"}


@pytest.mark.parametrize(
    ("problem", "statement"),
    [
        (Problem("1,1;1,-1", **IN_TURN), "always abs(change(w[1])) <= 50/(t*log(t+1))"),
        (Problem("1,0;-1,1", **IN_TURN), "always increasing(w[0]) from 1e17"),
        (Problem("1"), "always (norm - 50)^2 >= 1e-9"),
        (Problem("1"), "always 1/(norm - 50) >= -1e6"),
    ],
)
def test_late_ringing_and_narrow_dips_are_found(problem, statement):
    assert holds(Case(problem), statement).verdict.fails


@pytest.mark.parametrize(
    ("problem", "statement", "cause"),
    [
        (TANGLED, "always grad_norm <= exp(-t) from 5000", "too few digits"),
        (TANGLED, "always increasing(loss) from 10000", "too few digits"),
        (Problem("1,0;0,1;-1,-2", step="1/4"), "always grad_norm >= 1/t^40 from 2", "far out"),
        (Problem("1,0;-1,1", **IN_TURN), "always increasing(w[0]) from 1e50", "too few digits"),
        (Problem("1"), "always log(abs(norm - 10) - 1) <= t + 10", "no value"),
        (Problem("1"), "always abs(log(t) - log(5000)) > 0", "t = 5000"),
        (Problem("1,0;-1,0;0,1"), "always 1/norm >= 1e-150", "still shrinking"),
        (Problem("1,0;-1,0;0,1"), "always 1/norm - 1e-150 >= 0", "still shrinking"),
    ],
)
def test_a_false_statement_that_the_digits_hide_does_not_pass(problem, statement, cause):
    found = holds(Case(problem), statement)
    assert found.verdict == "inconclusive"
    assert cause in found.summary


def test_a_late_change_on_a_cycle_is_one_step():
    case = Case(Problem("1,1;1,-1", "exp", 3, "0,1", "ngd"))
    early, late = (case.value("change(w[1])", t) for t in ("1e10", "1e20"))
    assert early < -2
    assert abs(late - early) < 1e-12
