"""The path, the residual and the terms of its increment, against independent values."""

from fractions import Fraction

import pytest

from verify import Horizon, Problem, load
from verify.claims import Case
from verify.dynamics import reference_iterate
from verify.linalg import column
from verify.numbers import ball, dot, norm, precision
from verify.papers.soudry2018.increments import steering
from verify.papers.soudry2018.increments.path import LAST, Moment, path_of
from verify.papers.soudry2018.increments.states import consecutive, constructed, iterates


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(50):
        yield


def at(states, t):
    return next(state for state in states if state.t == Horizon.parse(t))


@pytest.mark.parametrize(
    "problem",
    [
        Problem(load("generic"), init="1,-2"),
        Problem(load("mixed-depth-3"), loss="exp"),
        Problem(load("skew-depth-2"), loss="3*log(1 + exp(-2*u))"),
    ],
    ids=str,
)
def test_the_three_terms_add_up_to_a_step_of_the_plain_loop(problem):
    case = Case(problem)
    path, rate = path_of(case), ball(problem.loss.tail.rate)
    before, after = (
        column(reference_iterate(problem, t, 40)) * rate - Moment(path, Horizon(t)).q
        for t in (100, 101)
    )
    state = at(iterates(case), 100)
    # Both runs promise 30 places, and the rows and residuals here are shorter than 100.
    assert abs(state.growth - dot(after - before, before)) < ball(10) ** -26
    assert norm(state.increment - (after - before)) < ball(10) ** -26


def test_a_slack_term_keeps_its_digits_at_the_last_horizon():
    # On (1,0), (2,1) the term (II) is η·t^(−2)·exp(−2·log η)·z·exp(−z), and z tends to w₂.
    case = Case(Problem("1,0; 2,1", loss="exp", step="1/10"))
    state, z = at(iterates(case), LAST), case.w(LAST)[1]
    with precision(state.digits):
        found = state.slack_term / state.clock.monomial(-2)
        assert abs(found - 10 * z * (-z).exp()) < ball(10) ** -25


def test_a_tiny_support_term_keeps_its_digits_at_the_last_horizon():
    # On one row with the exponential loss, z = 1/(4t) gives (exp(−z) − 1)·z/t = −1/(16t³).
    state = at(constructed(Case(Problem("1", loss="exp"))), LAST)
    with precision(state.digits):
        assert abs(16 * state.support_term / state.clock.monomial(-3) + 1) < ball(10) ** -40


def test_the_support_term_follows_a_slow_mode():
    # The rows (1, ±1/10) have the eigenvalue 1/100, so z falls like t^(−1/100).
    states = iterates(Case(Problem(load("slow-mode"), init="0,1")))
    early, late = (at(states, t).supports[0].z for t in ("1e1000", "1e400"))
    # The next term, log cosh z, is z/2 of the first.
    assert abs(early / late * 10**6 - 1) < late


@pytest.mark.parametrize(("log_log_t", "expected"), [(20, "0.2591"), (200, "0.2600")])
def test_the_defect_of_skew_depth_3_has_its_known_size(log_log_t, expected):
    t = Horizon.near(float(ball(log_log_t).exp() / ball(10).log()))
    moment = Moment(path_of(Case(Problem(load("skew-depth-3")), 230)), t)
    with precision(moment.digits):
        for defect in (moment.defect, moment.plain_defect()):
            scaled = norm(defect) / moment.clock.monomial(-1, -1, -2)
            assert abs(scaled - ball(expected)) < ball("0.00005")


def test_psi_exceeds_one_on_the_dataset_named_after_it():
    path = path_of(Case(Problem(load("psi"))))
    (row,) = (row for row in path.supports if row.index == 3)
    assert (Moment(path, Horizon(1000)).log_psi(row) * ball(1000).log()).contains(ball("2.5").mid())


@pytest.mark.parametrize(
    ("name", "first"), [("generic", "1"), ("depth-2", "3"), ("depth-3", "30"), ("depth-4", "1e8")]
)
def test_horizons_start_once_the_last_but_one_logarithm_reaches_one(name, first):
    moments = path_of(Case(Problem(load(name)))).moments
    assert (moments[0].t, moments[-1].t) == (Horizon.parse(first), LAST)


def test_no_horizon_is_late_enough_for_depth_6():
    case = Case(Problem(load("depth-6")))
    assert iterates(case) == constructed(case) == consecutive(case) == []


def test_the_start_off_the_data_is_no_part_of_the_residual():
    state = at(iterates(Case(Problem("1,0", init="0,7"))), LAST)
    assert state.size < ball(10) ** -29


def test_squashing_keeps_the_levels_and_the_step_bound():
    problem = Problem(load("mixed-depth-3"), init="1,2,3,4")
    slow = steering.squashed(problem, 10)
    before, after = (Case(p).geometry.levels for p in (problem, slow))
    assert [(x.positive, x.slack) for x in before] == [(x.positive, x.slack) for x in after]
    assert after[1].w_hat == (0, 0, Fraction(5), 0)
    assert slow.step_inside_bound
