"""What one late step of descent does to the normalised margin m = min x_n·w/‖w‖."""

from functools import reduce

from flint import arb

from verify.claims import Case, Evidence, inconclusive, supported
from verify.dynamics import gradient
from verify.geometry import least_margin
from verify.linalg import times
from verify.model import Horizon
from verify.numbers import Ball, ball, dot, norm, precision, rounded_up, significant
from verify.papers.later.limits import tends_to

TIMES = (Horizon(1, 10**15), Horizon(1, 10**18))
DIGITS = 50
"""A gain can be as small as 1/(t·log³t), while an error δ in w changes it by δ/(t·log t)."""

EARLIER = (Horizon(1, 20), Horizon(1, 10), Horizon(1, 5))
"""Where w turns to ŵ like a power of t, only such horizons can resolve a gain."""


def _gain(case: Case, t: Horizon) -> Ball:
    """t·log²t·(m(t + 1) − m(t))/γ. Where t + 1 cannot be formed, to first order in the step."""
    with precision(2 * DIGITS + 2 * t.extra_digits):
        run, problem = case.variant(digits=DIGITS), case.problem
        w, unit = run.w(t), t.log() ** 2 / case.geometry.margin()
        if t.steps is not None:
            before, after = (least_margin(case.data, x) / norm(x) for x in (w, run.w(t.steps + 1)))
            return (after - before) * t.steps * unit
        move = [-x * ball(problem.step) * t.log(0) for x in gradient(problem, w)]
        least, length = least_margin(case.data, w), norm(w)
        pairs = zip(times(case.data.matrix, w), times(case.data.matrix, move), strict=True)
        rise = reduce(arb.union, (gain for margin, gain in pairs if not margin > least))
        return ball(rise - least * dot(w, move) / length**2) / length * unit


def gains(case: Case) -> Evidence:
    """Whether m rises at the latest horizon that resolves a step, or equals γ to every digit.

    No finite t can refute "eventually", so a fall is inconclusive.
    """
    for t in (TIMES[1], *EARLIER):
        gain, span = _gain(case, t), f"the step at t = {t}"
        figure = f"t·log²t·Δm/γ is {significant(gain, 6)} at t = {t}"
        if gain > 0:
            return supported(figure, span=span, digits=DIGITS)
        if gain < 0:
            return inconclusive(f"{figure}, which may be too early", span=span, digits=DIGITS)
    with precision(2 * DIGITS):
        gap = case.variant(digits=DIGITS).value("margin_gap/gamma", t)
    if gap.contains(0):
        return supported(f"m/γ is 1 at t = {t}, to within {rounded_up(gap, 2)}", span=f"t = {t}")
    return inconclusive(f"{DIGITS} digits resolve no late step's change of the margin")


def gain_has_constant(case: Case, constant: Ball) -> Evidence:
    """Whether t·log²t·Δm tends to the constant. Both are divided by γ."""
    target = constant / case.geometry.margin()
    statement = f"t·log²t·Δm/γ tends to {significant(target, 9)}"
    return tends_to(case.variant(digits=DIGITS), lambda t: _gain(case, t), target, statement, TIMES)
