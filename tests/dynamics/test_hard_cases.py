from fractions import Fraction

import mpmath
import pytest

from verify import Diverged, Inconclusive, Problem
from verify.dynamics import Trajectory, reference_iterate
from verify.numbers import precision

FAR = "10^10^100"
TINY = Fraction(1, 10**40)


def log_t(power=10**100):
    return power * mpmath.log(10)


@pytest.mark.parametrize("start", [10**20, 10**90])
def test_a_row_that_wakes_late(start, distance):
    # The rows are orthogonal, and by then e^w grows by η each step: w = log(e^start + η·t).
    path = Trajectory(Problem("1,0;0,1", step=1, init=(0, start)))
    with precision(200):
        waking = int(start / mpmath.log(10))
        for power in (waking // 2, waking - 20, waking, waking + 3, 10**100):
            second = start + mpmath.log1p(mpmath.exp(log_t(power) - start))
            found = path.at(f"10^{power}")
            assert distance(found.w, [log_t(power), second]) <= found.error < 1e-30


def test_many_digits(distance):
    found = Trajectory(Problem("1,0;0,2", "exp", "1/8"), 110).at(FAR)
    with precision(300):
        expected = [log_t() - mpmath.log(8), (log_t() - mpmath.log(2)) / 2]
    assert distance(found.w, expected) <= found.error < 1e-110


def test_data_that_is_not_separable_follows_its_ray(distance):
    found = Trajectory(Problem("1,0;0,1;0,1;0,-1", step=1)).at(FAR)
    with precision(200):
        assert distance(found.w, [log_t(), mpmath.log(2)]) <= found.error < 1e-30


def test_a_balance_that_forms_long_after_another(distance):
    # Once w0 = log 2, the next two rows weigh 2^−1000 and then settle where e^(3·w1) = 1/2.
    found = Trajectory(Problem("1,0,0;1,0,0;-1,0,0;1000,1,0;1000,-2,0;0,0,1", step="1e-6")).at(FAR)
    with precision(200):
        expected = [mpmath.log(2), -mpmath.log(2) / 3, log_t() - log_t(6)]
    assert distance(found.w, expected) <= found.error < 1e-30


def test_a_stiff_turn_is_not_mistaken_for_a_balance(distance):
    # At t = 1e30 the row turns within a few steps, as stiffly as rows that balance each other.
    found = Trajectory(Problem("1", step=1, init="-1e30"), 8).at(FAR)
    with precision(200):
        assert distance(found.w, [log_t()]) <= found.error < 1e-8


def test_margins_beyond_the_range_of_floats(distance):
    found = Trajectory(Problem("1;1e20", "exp", "1e-41", init="1")).at("10^10^300")
    with precision(400):
        assert distance(found.w, [log_t(10**300 - 41)]) <= found.error < 1e-30


def test_a_margin_of_1e_minus_30(distance):
    # Both rows hold w, with duals α = (2/3, 1/3)·1e60, and η·exp(−x·w̃) = α fixes the offset.
    found = Trajectory(Problem("1,1e-30;-2,1e-30", step="1/2")).at(FAR)
    with precision(200):
        first, second = (log_t() - mpmath.log(mpmath.mpf(k * 10**60) / 3) for k in (4, 2))
        expected = [(first - second) / 3, (2 * first + second) / 3 * 10**30]
    assert distance(found.w, expected) <= found.error < 1e-30


@pytest.mark.parametrize(
    "problem",
    [
        Problem("1e20,2;3e20,-1;-2e20,5", init="-1,1"),
        Problem("1,2;3,-1;2,5", init="-1e6,3e5"),
        Problem("1,2;3,-1;2,5", "exp", init="-1000,300"),
        Problem([(1, 0), (1 + TINY, 1)]),
        Problem([(1, 0), (1 - TINY, 1)]),
        Problem("1e-10,2,1,-1;1e-10,0,0,-3/2;1e-10,0,0,1;1e-10,2,0,-1", "exp", "1/50"),
        Problem("1,1e-10;-1,1e-10", step="3.999996", init="0.1,0"),
        Problem("3/5,4/5;-4/5,3/5;-4/5,3/5;8/5,-6/5;1,2"),
    ],
    ids=str,
)
def test_two_settings_agree(problem, settings_agree):
    settings_agree(problem, "1e7", "1e45", "10^10^41", FAR)


def test_the_iterative_solver_keeps_apart_forces_of_very_different_size(monkeypatch, distance):
    problem = Problem("1/3,2/3,2/3,0;1,1,0,1;1,1,0,-2;5/3,1/3,1/3,0;1/3,2/3,2/3,1")
    dense = Trajectory(problem).at(FAR)
    monkeypatch.setattr("verify.dynamics.panels.linear._MIN_ITERATIVE", 0)
    monkeypatch.setattr("verify.dynamics.panels.linear.MAX_DENSE", 0)
    iterative = Trajectory(problem).at(FAR)
    assert distance(dense.w, iterative.w) <= dense.error + iterative.error


def test_a_sharp_turn_matches_the_plain_loop(matches_loop):
    assert matches_loop(Problem("1,0;1,1", step="1/4", init="-2000,5"), 7000) < 2500


def test_duplicate_rows_act_as_a_longer_step(distance):
    many = Trajectory(Problem("1,0;1,1;" * 3000, step="1/12000")).at(FAR)
    few = Trajectory(Problem("1,0;1,1", step="1/4")).at(FAR)
    assert distance(many.w, few.w) <= many.error + few.error


@pytest.mark.parametrize(
    "problem",
    [Problem("1;-1", step="3.999996", init="0.1"), Problem("1,0;1,0;-1,0;1,1", step=10)],
    ids=["dying", "lasting"],
)
def test_ringing_matches_the_plain_loop_in_both_phases(problem, distance):
    path = Trajectory(problem)
    for t in (9000, 9001):
        found = path.at(t)
        assert distance(found.w, reference_iterate(problem, t, 60)) <= found.error < 1e-30
    assert path.at(FAR).error < 1e-30


def test_a_step_beyond_the_bound_goes_ahead(matches_loop, distance):
    problem = Problem("1,2;1,-1", step=100)
    matches_loop(problem, 2000)
    with precision(50):
        assert distance(Trajectory(problem).at(FAR).w[1:], [mpmath.log(2) / 3]) < 1e-30


def test_steps_that_magnify_errors_get_more_digits(distance):
    problem = Problem("1,0.3;1,-1;-2,1;0,-1;1.1,1.3", step=9)
    coarse, true = (reference_iterate(problem, 1500, digits) for digits in (50, 600))
    assert distance(coarse, true) > 1e-10
    found = Trajectory(problem).at(1500)
    assert distance(found.w, true) <= found.error < 1e-30


def test_a_run_that_blows_up_says_so():
    path = Trajectory(Problem("1,2;1,-1;-1,0", "exp", step=10))
    with pytest.raises(Diverged, match="smaller step"):
        path.at(FAR)
    assert path.at(1).w == (10, 10)


@pytest.mark.parametrize(
    ("problem", "digits", "limit"),
    [
        (Problem("1,1e-200;-1,1e-200"), 30, "1e-120"),
        (Problem("1;-1", step=4, init="0.1"), 30, "edge of stability"),
        (Problem("1,0;1,1"), 500, "300 digits"),
        (Problem("1,2;3,-1", "poly-1"), 10, "1e120"),
        (Problem("1,2;3,-1", "stretched-2"), 10, r"10\^\(10\^9\)"),
    ],
)
def test_a_refusal_names_its_limit(problem, digits, limit):
    path = Trajectory(problem, digits)
    with pytest.raises(Inconclusive, match=limit):
        path.at(FAR)
    assert path.at(10).error < mpmath.mpf(10) ** -digits


def test_work_is_limited(monkeypatch):
    monkeypatch.setattr("verify.dynamics.panels.budget._STEP_WORK", 0)
    with pytest.raises(Inconclusive, match="real steps"):
        Trajectory(Problem("1,1e-10;-1,1e-10", step="3.999996", init="0.1,0")).pieces(FAR)
