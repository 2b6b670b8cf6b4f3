"""Break one side of the checks on purpose. The suite must notice, and otherwise pass."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from flint import arb_mat

from verify import Problem, check, dynamics, geometry, load
from verify.asymptotics import Prediction
from verify.numbers import ball, precision, to_mpf

CLAIMS = ["main-theorem", "w-tilde-equations", "w-check-equations"]


def verdicts(data):
    """Each claim's verdict on this data, and each of its checks'."""
    results = check(CLAIMS, Problem(load(data)), profiles=False)
    found = {c.name: c.verdict for claim in results.claims for c in claim.checks}
    return results.exit_status, found, results


@pytest.mark.parametrize("data", ["generic", "skew-depth-3", "non-unique"])
def test_without_sabotage_everything_holds(data):
    assert verdicts(data)[0] == 0


def assert_engine_is_caught():
    # This data forgets its path, so far out the impostors give the very same digits.
    status, _, results = verdicts("generic")
    assert status == 4
    assert all("breaks the recurrence" in claim.summary for claim in results.claims)


def test_an_engine_that_follows_the_flow(monkeypatch):
    real = dynamics.Trajectory
    monkeypatch.setattr(
        dynamics,
        "Trajectory",
        lambda problem, digits: real(problem.replace(optimizer="flow"), digits),
    )
    assert_engine_is_caught()


def test_an_engine_that_returns_the_prediction(monkeypatch):
    class Impostor(dynamics.Trajectory):
        """It even takes the first hundred steps honestly."""

        def __init__(self, problem, digits):
            super().__init__(problem, digits)
            self.path = Prediction(problem, geometry.solve(problem.data)).ansatz()

        def at(self, t):
            if t.log10 < 2:
                return super().at(t)
            with precision(60 + t.extra_digits):
                w = tuple(to_mpf(ball(x.at(t))) for x in self.path)
            return dynamics.Iterate(t, w, mpmath.mpf("1e-31"))

    monkeypatch.setattr(dynamics, "Trajectory", Impostor)
    assert_engine_is_caught()


def change_constants(monkeypatch, change):
    real = geometry.constants

    def changed(solved, step, digits):
        with precision(digits + 20):
            return change(solved, real(solved, step, digits))

    monkeypatch.setattr(geometry, "constants", changed)


def test_dropped_corrections(monkeypatch):
    def drop(solved, found):
        zero = (Fraction(0),) * solved.data.dimension
        return replace(found, w_check=dict.fromkeys(found.w_check, zero))

    change_constants(monkeypatch, drop)
    _, found, _ = verdicts("skew-depth-3")
    assert found["the_corrections_solve_the_equations"] == "contradicted"
    assert found["the_iterates_show_the_corrections"] == "contradicted"


def test_corrections_without_back_substitution(monkeypatch):
    def decouple(solved, found):
        def rows(m):
            positive = solved.levels[m - 1].positive
            return [
                (ball(found.a[n]), arb_mat([[ball(x)] for x in solved.data.rows[n]]))
                for n in positive
            ]

        separately = {}
        for k, m in found.w_check:
            basis = arb_mat([[ball(x) for x in row] for row in solved.levels[k - 1].basis])
            hessian = [basis * x * x.transpose() * basis.transpose() * a for a, x in rows(k)]
            force = [basis * x * a for a, x in rows(m)]
            solution = sum(hessian[1:], hessian[0]).solve(sum(force[1:], force[0]))
            separately[k, m] = tuple((basis.transpose() * solution).entries())
        return replace(found, w_check=separately)

    change_constants(monkeypatch, decouple)
    _, found, _ = verdicts("skew-depth-3")
    assert found["the_corrections_solve_the_equations"] == "contradicted"
    assert found["the_iterates_show_the_corrections"] == "contradicted"


def test_an_offset_that_is_off_by_a_millionth(monkeypatch):
    def shift(solved, found):
        return replace(
            found, w_tilde=(found.w_tilde[0] + ball(Fraction(1, 10**6)), *found.w_tilde[1:])
        )

    change_constants(monkeypatch, shift)
    _, found, _ = verdicts("generic")
    assert found["the_offset_solves_the_equations"] == "contradicted"
    assert found["the_iterates_settle_on_the_offset"] == "contradicted"


def test_a_dual_of_less_than_maximal_support(monkeypatch):
    """On (1,0), (1,1), (1,−1) the dual (0, 1/2, 1/2) is optimal, but leaves out the first row."""
    real = geometry.solve

    def vertex(data):
        solved = real(data)
        if data != load("non-unique"):
            return solved
        half = Fraction(1, 2)
        level = replace(
            solved.levels[0],
            positive=(1, 2),
            alpha=(half, half),
            basis=data.rows[1:],
            basis_rows=(1, 2),
        )
        return replace(solved, levels=(level,))

    monkeypatch.setattr(geometry, "solve", vertex)
    status, _, results = verdicts("non-unique")
    assert status != 0
    assert not any(claim.verdict and claim.verdict.holds for claim in results.claims)
