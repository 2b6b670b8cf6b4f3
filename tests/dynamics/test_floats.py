"""The float path against balls and a plain loop, and when each engine is chosen."""

from itertools import islice

import float_errors
import mpmath
import numpy as np
import pytest
from last_layers import dataset, gaussians, relu_features

from verify import Inconclusive, Problem, iterate, load
from verify.dynamics import Trajectory, follower
from verify.dynamics.floats import panel
from verify.errors import InternalFault
from verify.numbers import precision

FAR = "10^10^100"


def gap(left, right):
    with precision(130):
        return mpmath.norm([a - b for a, b in zip(left.w, right.w, strict=True)])


@pytest.fixture(scope="module")
def last_layer():
    return Problem(dataset(relu_features, 500, 128))


@pytest.mark.parametrize("k", range(20))
def test_the_error_covers_the_distance_from_balls(k):
    found = list(float_errors.compared(float_errors.problem_of(0, k)[1]))
    assert len(found) > 5
    assert max(ratio for _, ratio, _ in found) < 1


def test_an_estimate_that_leaves_out_rounding_is_caught(monkeypatch):
    monkeypatch.setattr(panel, "UNIT", 1e-30)
    monkeypatch.setattr(panel, "_SAFETY", 1e-3)
    found = float_errors.compared(float_errors.problem_of(0, 4)[1])
    assert max(ratio for _, ratio, _ in found) > 1


def test_panels_follow_the_steps_and_not_the_flow(last_layer):
    rows, w = last_layer.data.floats, np.zeros(128)
    for _ in range(5000):
        w += float(last_layer.step) / (1 + np.exp(rows @ w)) @ rows
    found = iterate(last_layer, 5000, digits=6)
    assert (found.engine, found.in_floats) == ("floats", False)
    # The flow is about 1e-4 away.
    assert np.linalg.norm(np.array(found[0].w, dtype=float) - w) < found[0].error < 1e-8


def test_digits_mean_the_same_for_both_engines():
    problem = Problem(dataset(gaussians, 260, 8))
    rough, fine = iterate(problem, FAR, digits=6), iterate(problem, FAR, digits=13)
    assert [x.to_json()["engine"] for x in (rough, fine)] == ["floats", "balls"]
    assert gap(rough[0], fine[0]) < rough[0].error < 1e-6


def test_with_no_digits_asked_it_gives_what_is_in_reach_and_says_so(last_layer):
    found = iterate(last_layer, FAR)
    assert found.digits == 6
    assert any("30 digits are out of reach" in notice for notice in found.notices)
    assert len(str(found).splitlines()) < 20
    assert len(found.to_json()["iterates"][0]["w"]) == 128


def test_an_exact_tie_goes_to_balls():
    rows = [[1, 0], [1, 1], *([2 + k / 1000, (-1) ** k] for k in range(1000))]
    path = Trajectory(Problem(rows, step="1/10000"), 6)
    far = path.at(FAR)
    assert not path.used_floats
    # At depth 2, w[1] is log log t and a bounded rest.
    assert abs(far.w[1] - np.log(np.log(10) * 1e100)) < 1e-3


def test_data_that_is_not_separable_rests_at_its_minimiser():
    data = load(gaussians(600, 50)[0], labels=gaussians(600, 50, seed=1)[1])
    found = iterate(Problem(data), FAR, digits=6)
    w = np.array(found[0].w, dtype=float)
    assert found.engine == "floats"
    # The Hessian is below σ_max²/4, which is below 300.
    assert np.linalg.norm(1 / (1 + np.exp(data.floats @ w)) @ data.floats) < 300 * found[0].error


@pytest.mark.parametrize(
    ("changes", "digits", "cause"),
    [
        ({}, 30, "floats give about 8 places"),
        ({"optimizer": "heavy-ball"}, None, "only under descent"),
        ({"loss": "poly-2"}, None, "only with the logistic"),
    ],
)
def test_what_neither_engine_can_do_is_refused_with_the_cause(changes, digits, cause):
    with pytest.raises(Inconclusive, match=cause):
        iterate(Problem(dataset(gaussians, 300, 400), **changes), "1e100", digits=digits)


def test_a_chaotic_start_is_refused(last_layer):
    with pytest.raises(Inconclusive, match="magnified rounding"):
        iterate(last_layer.replace(step=30, mean=True), FAR)


def test_the_audit_catches_a_float_path_of_another_problem(last_layer, monkeypatch):
    other = last_layer.replace(step=last_layer.step * 1000001 / 1000000)
    monkeypatch.setattr(follower, "Field", lambda _, clock, f=follower.Field: f(other, clock))
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        iterate(last_layer, FAR, digits=6)


def test_a_path_that_creeps_in_w_but_not_in_its_margins_is_not_at_rest():
    rows = np.tile([[1e13, 2e13, 0], [2e13, -1e13, 0], [3e13, 1e13, 0]], (300, 1))
    (found,) = iterate(Problem(load(rows, signed=True)), FAR, digits=6)
    # ŵ is (3, 1, 0)/5e13.
    assert abs(found.w[0] / (6e-14 * np.log(10) * 1e100) - 1) < 1e-14


def test_the_roundings_of_many_equal_rows_are_counted():
    rows = np.repeat([[1.1, 0.3], [0.7, -1.3]], [60_000, 20_000], axis=0)
    (found,) = iterate(Problem(load(rows, signed=True), step="1/50000"), 1, digits=9)
    with precision(30):
        assert (
            abs(found.w[0] - mpmath.mpf("0.8")) + abs(found.w[1] + mpmath.mpf("0.08")) < found.error
        )


def test_a_row_of_zeros_changes_nothing(last_layer):
    rows = np.vstack([last_layer.data.floats, np.zeros(128)])
    found = iterate(Problem(load(rows, signed=True), step=last_layer.step), FAR, digits=6)
    assert gap(found[0], iterate(last_layer, FAR, digits=6)[0]) < 1e-8


@pytest.mark.parametrize("k", range(10, 220, 11))
def test_corners_soon_after_the_real_steps_are_not_missed(k):
    found = float_errors.compared(float_errors.problem_of(0, k)[1])
    assert all(ratio < 1 for _, ratio, _ in islice(found, 7))
