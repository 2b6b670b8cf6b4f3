import json
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import mpmath
import pytest
from flint import arb
from hypothesis import given, settings

from verify import Horizon, InputError, Problem
from verify.datasets.strategies import problems
from verify.dynamics import Panel, Steps, Trajectory, reference_iterate
from verify.numbers import ball, precision

FAR = "10^10^100"
DEPTH_3 = "1,0,0;1,1,0;1,1,1"
CASES = json.loads((Path(__file__).parents[1] / "reference/iterates.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_iterates_match(case, distance):
    found = Trajectory(Problem(case["rows"], case["loss"], case["eta"], case["w0"])).at(case["t"])
    assert found.error < 1e-30
    # The stored values are right to 40 places in each coordinate.
    assert distance(found.w, case["w"]) <= found.error + 1e-39


def test_every_kind_of_horizon_matches_the_plain_loop(matches_loop):
    problem = Problem(DEPTH_3, step="1/8", init="1,-1,1/2")
    assert matches_loop(problem, 0, 1, 31, 32, 33, 256, 257, 3001) < 300


@pytest.mark.parametrize("digits", [1, 8, 60])
def test_any_number_of_digits_is_kept(matches_loop, digits):
    matches_loop(Problem("1,2;3,-1;2,5", "exp"), 3000, digits=digits)


def test_the_last_horizon_has_its_closed_form(distance):
    # On the single row (1) with the exp loss, w − log(η·t) tends to 0 like log t / t.
    found = Trajectory(Problem("1", "exp", "1/2")).at("10^10^300")
    with precision(400):
        assert distance(found.w, [10**300 * mpmath.log(10) - mpmath.log(2)]) <= found.error < 1e-30


def test_the_order_of_horizons_changes_nothing():
    problem, horizons = Problem(DEPTH_3), ["17", "1e4", "1e50", FAR]
    forwards, backwards = Trajectory(problem), Trajectory(problem)
    found = [forwards.at(t).w for t in horizons]
    assert [backwards.at(t).w for t in reversed(horizons)][::-1] == found


def test_rotating_the_data_rotates_the_path(distance):
    turn = [[Fraction(x, 3) for x in row] for row in ((1, 2, 2), (2, 1, -2), (2, -2, 1))]
    rows = [[sum(line[:k]) for line in turn] for k in (1, 2, 3)]
    plain, turned = (Trajectory(Problem(data, step="1/8")).at(FAR) for data in (DEPTH_3, rows))
    with precision(200):
        expected = [sum(x * int(3 * a) for a, x in zip(r, plain.w, strict=True)) / 3 for r in turn]
    assert distance(turned.w, expected) <= plain.error + turned.error


def test_balls_keep_every_digit_at_any_precision():
    found = Trajectory(Problem("1,0;1,1")).at(FAR)
    first = found.balls()[0]
    assert first.mid() == ball(found.w[0])
    assert ball(found.error) <= first.rad() < 1e-30


@pytest.mark.parametrize("optimizer", ["gd", "flow", "heavy-ball", "cyclic-sgd"])
def test_rows_of_zeros_leave_the_start_alone(optimizer):
    path = Trajectory(Problem("0,0;0,0", init="1,2", optimizer=optimizer))
    assert [path.at(t).w for t in (0, 1, 999, FAR)] == [(1, 2)] * 4


def test_pieces_abut_and_mean_what_they_say(distance):
    problem = Problem("1,0;1,1", step="1/4", init="-300,5")
    pieces = Trajectory(problem).pieces(3000)
    assert isinstance(pieces[0], Steps)
    assert pieces[0].start == Horizon(0)
    assert all(a.start < a.end == b.start for a, b in pairwise(pieces))
    panel = pieces[-1]
    assert isinstance(panel, Panel)
    assert panel.start < Horizon(3000) <= panel.end
    with precision(60):
        t, low, high = Horizon(3000), panel.start.log(2), panel.end.log(2)
        x = (2 * t.log(2) - low - high) / (high - low)
        for drift, series, true in zip(
            panel.drift, panel.coefficients, reference_iterate(problem, 3000, 50), strict=True
        ):
            curve = sum((c * x.chebyshev_t(k) for k, c in enumerate(series)), arb(0))
            assert abs(drift * (t.log() - panel.start.log()) + curve - ball(true)) < 1e-30


def test_pieces_reach_the_last_horizon():
    assert Trajectory(Problem("0,0")).pieces("10^10^300")[-1].end == Horizon.parse("10^10^300")


def test_what_cannot_be_followed_is_refused():
    with pytest.raises(InputError, match="adam"):
        Trajectory(Problem("1", optimizer="adam"))
    with pytest.raises(InputError, match="at least one digit"):
        Trajectory(Problem("1"), 0)
    with pytest.raises(InputError, match="pieces"):
        Trajectory(Problem("1", optimizer="flow")).pieces(5)


@settings(max_examples=15)
@given(problems(max_rows=6))
def test_generated_problems_report_an_honest_error(problem):
    path, finer = Trajectory(problem), Trajectory(problem, 41)
    for t, better in [(900, reference_iterate(problem, 900, 90)), (FAR, finer.at(FAR).w)]:
        found = path.at(t)
        gap = mpmath.norm([a - b for a, b in zip(found.w, better, strict=True)])
        assert gap <= found.error < 1e-30
