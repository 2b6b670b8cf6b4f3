"""Normalised descent: its hypotheses, the constant of its margin, and its fixed point."""

from fractions import Fraction

import numpy as np
from flint import arb

from verify.claims import Assumption, Case, Evidence, contradicted, inconclusive, supported
from verify.dynamics import reference_iterate
from verify.errors import Inapplicable
from verify.geometry import constants, least_margin
from verify.linalg import column, distance, times
from verify.model import Horizon
from verify.numbers import Ball, Real, Vector, ball, norm, precision, rational, significant
from verify.papers.later.limits import tends_to
from verify.papers.later.runs import under
from verify.papers.soudry2018.rates import margin_constant
from verify.prediction.stability import stability_threshold

__all__ = [
    "FAR",
    "by_the_loss",
    "gap_has_constant",
    "is_stable",
    "margin_constant",
    "short_step",
    "threshold",
]

FAR = (Horizon(1, 90), Horizon(1, 100))
STEPS = 10


def by_the_loss(case: Case) -> Case:
    """The case under w − η∇𝓛/𝓛."""
    return under(case, "ngd")


short_step = Assumption(
    "short-normalised-step",
    "The step of normalised descent is below 2/max‖x‖², so it is stable from every start.",
    lambda case: by_the_loss(case).problem.step * case.data.longest_squared < 2,
)


def gap_has_constant(run: Case, power: Fraction, constant: Real) -> Evidence:
    """Whether t^power times the margin gap tends to the constant. Both are divided by 1/(ηγ)."""

    def scaled(t: Horizon) -> Ball:
        with precision(2 * t.exponent + 60):
            w, gamma = run.w(t), run.geometry.margin()
            gap = gamma - least_margin(run.data, w) / norm(w)
            return gap * t.log(0) ** ball(power) * ball(run.problem.step) * gamma

    target = ball(constant) * ball(run.problem.step) * run.geometry.margin()
    clock = "t" if power == 1 else f"t^({power})"
    statement = f"η·γ·{clock}·margin_gap tends to {significant(target, 9)}"
    return tends_to(run, scaled, target, statement, FAR)


def threshold(case: Case, name: str) -> Ball:
    """The stability threshold of this rule, as ``verify analyze`` gives it."""
    found = stability_threshold(case.problem.replace(optimizer=name), case.geometry)
    if found is None:
        raise Inapplicable("with one support vector, every step is stable")
    return ball(found)


def _stiffest(case: Case) -> list[float]:
    """The direction in which the first level's supports vary most, under the weights a_n."""
    geometry = case.geometry
    centre = column(geometry.w_hat) * geometry.margin() ** 2
    rows = [
        (column(case.data.rows[n]) - centre) * ball(case.constants.a[n]).sqrt()
        for n in geometry.levels[0].positive
    ]
    size = norm(x for row in rows for x in row.entries())
    return list(np.linalg.svd([[float(x / size) for x in row.entries()] for row in rows])[2][0])


def _rounded(x: Ball, digits: int) -> Fraction:
    return rational(x.mid().str(digits, radius=False))


def _at_rest(case: Case, digits: int) -> Vector:
    """w̃, plus so much of each ŵ_m that any row outside S_1 weighs under 10^−digits of the rest."""
    geometry = case.geometry
    w = column(constants(geometry, 1, digits).w_tilde).mid()
    for level in reversed(geometry.levels):
        reach = max(abs(u).upper() for u in times(case.data.matrix, w.entries()))
        excess = min(Fraction(1), level.theta - 1 if level.theta else Fraction(1))
        w += column(level.w_hat) * (2 * reach + 3 * digits) / ball(excess)
    return tuple(_rounded(x, 3 * digits) for x in w.entries())


def is_stable(case: Case, name: str, step: Ball, expected: bool) -> Evidence:
    """Whether the plain loop shrinks a push off the fixed point, or magnifies it, as expected.

    The update's Jacobian there is symmetric, so one push that grows shows instability. The push is
    along the eigenvector that floats propose, and so small that the update is linear to 15 digits.
    """
    digits = 60
    with precision(4 * digits):
        push = [rational(x) / (10**20 * case.data.largest_entry) for x in _stiffest(case)]
        start = _at_rest(case, digits)
        problem = case.problem.replace(optimizer=name, step=_rounded(step, 12), init=start)
        pushed = problem.replace(init=[x + y for x, y in zip(start, push, strict=True)])
        end, other = (reference_iterate(one, STEPS, 3 * digits) for one in (problem, pushed))
        moved = times(case.data.matrix, (column(end) - column(start)).entries())
        first, *rest = (moved[n] for n in case.geometry.levels[0].positive)
        drift = norm(x - first for x in rest)
        growth = distance(end, other) / norm(push)
        run = f"{problem.rule} with step {significant(problem.step, 9)}"
        span = f"t = 0 to {STEPS}"
        if not drift < arb(10) ** -(digits // 2):
            text = f"from w̃, {run} moves the supports' margins {significant(drift, 3)} apart"
            return contradicted(text, span=span, dynamics=str(problem.rule))
        text = f"in {STEPS} steps, {run} multiplies a push by {significant(growth, 9)}"
        if abs(growth - 1) < arb(10) ** -12:
            return inconclusive(text, span=span)
        if bool(growth < 1) == expected:
            return supported(text, span=span, dynamics=str(problem.rule))
        text += f", so it is {'unstable' if expected else 'stable'} after all"
        return contradicted(text, span=span, dynamics=str(problem.rule))
