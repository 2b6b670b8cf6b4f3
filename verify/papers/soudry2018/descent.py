"""The descent lemma's two inequalities, measured on a run."""

from collections.abc import Sequence
from fractions import Fraction

from verify import dynamics
from verify.claims import Case, Evidence, all_of, at_most, supported
from verify.dynamics.arrays import array
from verify.errors import Inapplicable
from verify.model import Horizon
from verify.model.risk import BallOracle
from verify.numbers import Ball, against, ball, dot, precision
from verify.optimisers.gd import Gd
from verify.optimisers.protocols import State

FIRST_STEPS = 8
LATER_STEPS = ("1000", "1e6", "1e12", "1e100")


def descends(case: Case, share: Fraction = Fraction(1)) -> Evidence:
    """Test the gain of single steps, and the sum of the first squared gradients.

    B is ``share`` times the constant of the step bound. Each step is taken in balls from the
    engine's iterate, since a late gain is far smaller than the engine's error in the loss.
    """
    problem = case.problem
    if problem.step_bound is None:
        raise Inapplicable("the loss has no Lipschitz constant")
    eta = ball(problem.step)
    c = eta * (1 - ball(share) * eta / problem.step_bound.lower())
    horizons = [*map(Horizon, range(FIRST_STEPS)), *map(Horizon.parse, LATER_STEPS)]
    span = f"t = 0 to {FIRST_STEPS - 1}, and {', '.join(LATER_STEPS)}"
    ratios, squares = zip(
        *(_gain(case, [x.mid() for x in case.w(t)]) for t in horizons), strict=True
    )
    start = dynamics.total_loss(problem, [ball(x) for x in problem.init])
    found = all_of(
        *(
            at_most(c, ratio, f"c is at most gain/‖∇𝓛‖² at t = {t}", span=span)
            for t, ratio in zip(horizons, ratios, strict=True)
        ),
        at_most(c * sum(squares[:FIRST_STEPS]), start, "c·Σ‖∇𝓛‖² is at most 𝓛(w(0))", span=span),
    )
    if not found.verdict.holds:
        return found
    least = min(ratio.lower() for ratio in ratios)
    return supported(
        f"the least gain/‖∇𝓛‖² is at least c: {against(least, c)}; "
        "the first squared gradients keep within their bound",
        span=span,
    )


def _gain(case: Case, w: Sequence[Ball]) -> tuple[Ball, Ball]:
    """The fall of the loss in one step from w over ‖∇𝓛(w)‖², and that squared norm."""
    problem = case.problem
    for digits in (60, 240, 960, 3840):
        with precision(digits):
            slope, here = dynamics.gradient(problem, w), array(w)
            after = list(here + Gd().update(State(here, 0, here * 0), BallOracle(problem)))
            square = dot(slope, slope)
            ratio = (dynamics.total_loss(problem, w) - dynamics.total_loss(problem, after)) / square
        if ratio.is_finite() and ratio.rel_accuracy_bits() > 100:
            break
    return ratio, square
