"""The checker's constants and sum of defects, against the geometry's constants and quadrature."""

import itertools

import pytest
from flint import arb

from verify.certificates import witness
from verify.checker import Rejected, reading
from verify.checker.basics import column, working
from verify.checker.descent import Descent
from verify.checker.tail import Tail
from verify.datasets import load
from verify.dynamics import gradient
from verify.geometry import constants, solve
from verify.model import Problem
from verify.numbers import balls, norm


def tail(problem, start, shift=0):
    geometry, read = solve(problem.data), reading.Reader()
    known = constants(geometry, problem.step, 400)
    levels = [read.level(x, problem.data.dimension) for x in witness.write_levels(geometry)]
    guess = read.vector(witness.decimals((x + shift for x in known.w_tilde), 30), "offset")
    descent = Descent(read.problem(witness.write_problem(problem)))
    return Tail(descent, levels, guess, reading.time(start, "t"), 30), geometry, known


@pytest.mark.parametrize("name", ["generic", "non-unique", "psi", "mixed-depth-3", "depth-5"])
def test_the_balls_hold_the_exact_constants_even_from_a_poor_guess(name):
    with working(80):
        found, _, known = tail(Problem(load(name)), "1e100", shift=arb(10) ** -12)
        assert all(map(arb.overlaps, found.offset.entries(), known.w_tilde))
        assert all(x.rad() < 1e-18 for x in found.offset.entries())
        assert {(k, m) for k, m, _ in found.corrections} == known.w_check.keys()
        for k, m, vector in found.corrections:
            assert all(map(arb.overlaps, vector.entries(), balls(known.w_check[k, m])))


def test_a_guess_far_from_the_offset_is_rejected():
    with working(80), pytest.raises(Rejected, match="offset"):
        tail(Problem(load("generic")), "1e6", shift=1)


@pytest.mark.parametrize("loss", ["logistic", "exp"])
@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("single", "10"),
        ("off-span", "1000"),
        ("depth-2", "5"),
        ("psi", "1e6"),
        ("skew-depth-3", "20"),
        ("mixed-depth-3", "1000"),
    ],
)
def test_the_true_defects_add_up_to_less_than_the_bound(name, start, loss):
    problem = Problem(load(name), loss=loss, step="1/10")
    with working(400):
        found, geometry, known = tail(problem, start)

        def q(t):
            logs = list(
                itertools.accumulate(range(geometry.depth), lambda x, _: x.log(), initial=t)
            )
            point = column(known.w_tilde)
            for level, log in zip(geometry.levels, logs[1:], strict=True):
                point += column(balls(level.w_hat)) * log
            for (k, m), vector in known.w_check.items():
                point += column(balls(vector)) * (-sum(logs[k + 1 : m + 1])).exp()
            return point

        def defect(t):
            step = column(gradient(problem, q(t).entries())) * found.descent.eta
            return norm((q(t + 1) - q(t) + step).entries())

        # A lower Riemann sum in log t, up to about 1e170.
        first = reading.time(start, "t").log()
        points = [first + (arb(1.06) ** i - 1) / 5 for i in range(130)]
        values = [s.exp() * defect(s.exp()) for s in points]
        lower = sum((points[i + 1] - points[i]) * values[i].min(values[i + 1]) for i in range(129))
        assert 0 < lower < found.defect()


def test_the_exponential_loss_must_be_small_enough_for_the_step_at_both_paths():
    with working(80):
        early, _, _ = tail(Problem("1,1;1,-2;3,1", loss="exp"), "2")
        with pytest.raises(Rejected, match="stable"):
            early.radius(column([arb(50), arb(0)]), arb(0))
        late, _, _ = tail(Problem("1,1;1,-2;3,1", loss="exp"), "1e6")
        assert late.radius(column([arb(10), arb(0)]), arb(0)).is_finite()
        with pytest.raises(Rejected, match="stable"):
            late.radius(column([arb(-10), arb(0)]), arb(0))
