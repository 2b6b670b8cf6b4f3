"""The enclosure holds for any guess, and the defect of a cell is bounded for any curve."""

from fractions import Fraction

import pytest
from flint import arb, arb_poly, arb_series, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from verify.certificates import witness
from verify.checker import Rejected, cells, path, reading
from verify.checker.basics import column, working
from verify.checker.descent import Descent
from verify.dynamics import Trajectory, gradient, reference_iterate
from verify.model import Horizon, Problem
from verify.numbers import ball, norm, precision


def read(problem):
    return reading.Reader().problem(witness.write_problem(problem))


def guess(problem, t, digits=20):
    t = Horizon.parse(t)
    pieces = witness.write_path(Trajectory(problem, digits).pieces(t), t, digits)
    return [reading.Reader().piece(piece, problem.data.dimension) for piece in pieces]


def distance(point, w):
    with precision(200):
        return norm(x - ball(y) for x, y in zip(point.entries(), w, strict=True))


@settings(max_examples=150)
@given(
    loss=st.sampled_from(["logistic", "exp"]),
    step=st.sampled_from(["1", "1e-30"]),
    low=st.sampled_from([0.5, 1, 1.5, 2, 3, 4.5]),
    width=st.sampled_from([0.01, 0.05, 0.3]),
    digits=st.sampled_from([1, 20]),
    drift=st.lists(st.sampled_from([-1, 0, 1, 2]), min_size=2, max_size=2),
    lines=st.lists(st.lists(st.integers(-3, 3), max_size=4), min_size=2, max_size=2),
)
def test_the_defect_of_an_arbitrary_curve_is_bounded(loss, step, low, width, digits, drift, lines):
    problem = Problem("1,0;1,1;2,-1", loss=loss, step=step)
    with working(120):
        descent = Descent(read(problem))
        curve = cells.Curve(column(drift), [arb_poly(line) for line in lines], arb(low), arb(1))
        try:
            cell = cells.Cell(descent, curve, arb(low), arb(low) + width, digits)
        except cells.TooWide:
            assume(False)
        bound = cell.defect(cell.velocity, descent.problem.rows, descent.lengths)
        for i in range(9):
            # The bound is derived for real t, so the samples need not be whole numbers.
            s = (arb(low) + arb(width) * i / 8).exp()
            here, after = curve.at(s), curve.at((s.exp() + 1).log())
            defect = after - here + descent.eta * column(gradient(problem, here.entries()))
            assert not s.exp() * norm(defect.entries()) > bound
            for pull, u in zip(cell.pulls, (descent.rows * here).entries(), strict=True):
                for value, (least, most) in ((u, pull.margin), (s - u, pull.exponent)):
                    assert not value < least
                    assert not value > most
                kept = arb_poly(pull.series.coeffs() if pull.series is not None else [])
                missed = abs(s.exp() * descent.weight(u) - kept(arb(i - 4) / 4))
                assert missed.is_finite()
                assert not missed > pull.error


@pytest.mark.parametrize(
    ("rows", "t"),
    [("1,0;1,1", "1e100"), ("1,0;1,1", "10^10^30"), ("1,0;0,1;0,1;0,-1", "1e60")],
)
@pytest.mark.parametrize("coordinate", [0, 1])
def test_a_bent_path_gets_an_enclosure_wide_enough_to_hold_the_truth(rows, t, coordinate):
    problem = Problem(rows)
    truth, pieces = Trajectory(problem, 40).at(t).w, guess(problem, t, 30)
    # Adding ε(1 + x) leaves the panel's start in place, so only its defect can show the change.
    for line in pieces[-1].coefficients:
        line.append(fmpq(0))  # a settled panel has only a constant term
    for k in (0, 1):
        pieces[-1].coefficients[coordinate][k] += fmpq(1, 10**18)
    point, error = path.enclose(read(problem), pieces, reading.time(t, "t"), 30)
    assert 1e-21 < distance(point, truth) <= error < 1e-7


def test_a_path_for_a_slightly_different_step_is_exposed():
    problem = Problem("1,1;1,-2;3,1", step="1/10")
    other = problem.replace(step=problem.step + Fraction(1, 10**20))
    pieces, t = guess(other, 2000, 30), reading.time("2000", "t")
    point, error = path.enclose(read(problem), pieces, t, 30)
    assert 1e-21 < distance(point, reference_iterate(problem, 2000, 40)) <= error < 1e-17


def test_rounding_errors_that_a_long_step_magnifies_are_tracked():
    # The minimiser is unstable at this step, and the iterates wander chaotically.
    problem = Problem("1;1;1;-1", step=12)
    steps, t = (
        [path.Steps(reading.time("0", "t"), reading.time("60", "t"))],
        reading.time("60", "t"),
    )
    point, error = path.enclose(read(problem), steps, t, 1)
    with precision(200):
        w = arb(0)
        for _ in range(60):
            w += 12 * (3 / (1 + w.exp()) - 1 / (1 + (-w).exp()))
        assert abs(w - point[0, 0]) <= error


@pytest.mark.parametrize(
    "ends", [[], [(1, 9)], [(0, 4), (5, 9)], [(0, 12), (12, 9)], [(0, 9), (9, 9)], [(0, 8)]]
)
def test_pieces_must_cover_the_steps_exactly(ends):
    pieces = [path.Steps(reading.time(a, "t"), reading.time(b, "t")) for a, b in ends]
    with pytest.raises(Rejected):
        path.enclose(read(Problem("1")), pieces, reading.time(9, "t"), 10)


def test_stiffness_is_the_top_eigenvalue_where_the_trace_is_too_crude():
    with working(40):
        descent = Descent(read(Problem("1,0,0;0,1,0;0,0,1", step="7.9999")))
        assert descent.always_stable
        assert 7.9999 - 1e-12 < descent.stiffness([arb(1)] * 3, 2) < 7.9999 + 1e-9
        assert not Descent(read(Problem("1,0,0;0,1,0;0,0,1", step="8.0001"))).always_stable


def test_division_by_a_ball_that_holds_zero_is_a_rejection():
    with pytest.raises(Rejected, match="too wide"), working(10):
        arb_series([1]) / arb_series([arb(0, 1), 1])
