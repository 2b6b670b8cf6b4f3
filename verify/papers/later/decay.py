"""The minimiser w_λ of 𝓛(w) + λ‖w‖²/2, for λ far too small to write down."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from flint import arb, arb_mat

from verify.claims import Assumption, Case, Evidence, all_of, contradicted, inconclusive, supported
from verify.claims.evidence import Reach
from verify.dynamics import gradient
from verify.errors import Inconclusive
from verify.geometry import constants
from verify.linalg import column
from verify.model import Horizon, Problem
from verify.model.risk import softmax_size, weights
from verify.numbers import Ball, ball, norm, precision, rounded_up, significant, whole_digits
from verify.papers.later.limits import has_had_time, slowest_rate

Clocks: TypeAlias = Callable[[Ball, int], Sequence[Ball]]
"""From log(1/λ) and the depth, the factor of each ŵ_m."""

NEWTON_STEPS = 200
_TESTED = {1: (10**20, 4 * 10**20), 2: (500, 2000)}
"""The values of σ_m at which level m is tested. σ_1 = σ_2·exp(σ_2) sets the precision."""
_RELAXATIONS = 25
"""Below this ρ·σ_m, a level's error has not begun to fall like 1/σ_m."""


def _stable(problem: Problem) -> bool:
    decay = ball(problem.weight_decay)
    curvature = decay + 2 / ball(problem.step_bound)
    if problem.loss.is_exponential:
        # The penalised loss falls, so 𝓛 stays below its first value, penalty included.
        penalty = decay * norm(problem.init) ** 2 / 2
        curvature += ball(problem.data.longest_squared) * penalty
    return bool(ball(problem.step) * curvature < 2)


def stable_with_decay(own_run: Callable[[Case], Case]) -> Assumption:
    """The step bound, for the run with weight decay."""
    text = "η·(λ + L) < 2, where L bounds the loss's curvature along the run."
    return Assumption("step-bound-with-decay", text, lambda case: _stable(own_run(case).problem))


def from_the_minimiser(problem: Problem, w: Sequence[Ball], decay: Ball) -> Ball:
    """‖∇𝓛(w) + λw‖/λ, which is at least ‖w − w_λ‖ since the objective is λ-strongly convex."""
    return norm((column(gradient(problem, w)) / decay + column(w)).entries())


def lambert(log_inverse: Ball, depth: int) -> list[Ball]:
    """σ_1 = W(1/λ), and σ_(m+1) = W(σ_m)."""
    clocks = [log_inverse.exp().lambertw()]
    while len(clocks) < depth:
        clocks.append(clocks[-1].lambertw())
    return clocks


def _point(case: Case, clocks: Sequence[Ball]) -> arb_mat:
    pairs = zip(case.geometry.levels, clocks, strict=True)
    offset = column(constants(case.geometry).w_tilde).mid()
    return sum((column(level.w_hat) * clock for level, clock in pairs), offset)


def _minimiser(case: Case, log_inverse: Ball) -> arb_mat:
    """An enclosure of w_λ. Newton's method proposes it, so where that starts proves nothing."""
    problem, rows, decay = case.problem, arb_mat(case.data.matrix), (-log_inverse).exp()
    w, size = _point(case, lambert(log_inverse, case.geometry.depth)).mid(), case.data.dimension
    unit = arb_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])
    for _ in range(NEWTON_STEPS):
        pulls = weights(problem.loss, (rows * w).entries(), softmax_size(problem))
        # A pull below 1e-100 of λ moves nothing, and its exponent would slow all the arithmetic.
        pulls = [(x / decay).mid() if 10**100 * x > decay else arb(0) for x in pulls]
        slope = w - rows.transpose() * column(pulls)
        if 10**30 * norm(slope.entries()) < 1:
            radius = from_the_minimiser(problem, w.entries(), decay).upper()
            return w + column([radius * arb(0, 1)] * size)
        heavy = arb_mat([[p * x for x in row] for p, row in zip(pulls, rows.tolist(), strict=True)])
        move = (rows.transpose() * heavy + unit).solve(slope, algorithm="approx")
        # No pull changes by more than exp(reach), so this much of the step lowers the objective.
        reach = max(abs(u).upper() for u in (rows * move).entries())
        w = (w - move * (reach.log1p() / reach if reach > 0 else 1)).mid()
    raise Inconclusive(f"Newton's method did not find the minimiser in {NEWTON_STEPS} steps")


def _level(case: Case, m: int, clocks: Clocks) -> Evidence | None:
    """Test level m by the fall of its error, which is of order log σ_m/σ_m; None if too early."""
    geometry, (first, last) = case.geometry, _TESTED[m]
    if not slowest_rate(case, m) * first > _RELAXATIONS:
        return None
    errors = []
    for sigma in (first, last):
        with precision(2 * whole_digits(arb(sigma).exp() if m == 2 else sigma) + 150):
            top = arb(sigma) * (arb(sigma).exp() if m == 2 else 1)
            log_inverse = (top + top.log()).mid()
            miss = _minimiser(case, log_inverse) - _point(case, clocks(log_inverse, geometry.depth))
            # The last level is taken with all that lies off the supports' span.
            own = arb_mat(geometry.projector(m)) * miss
            if m == geometry.depth:
                own += miss - arb_mat(geometry.support_projector) * miss
            errors.append(norm(own.entries()))
    early, late = errors
    span = f"σ_{m} = {Horizon(first)} and {Horizon(last)}"
    reach: Reach = {"span": span, "dynamics": "the minimiser, by Newton's method"}
    negligible = 10**20 * late < 1
    in_margins = late * ball(case.data.longest_squared).sqrt()
    if negligible or (2 * late < early and 10 * in_margins < 1):
        return supported(f"level {m} is within {rounded_up(late, 2)} of the expansion", **reach)
    figures = f"level {m} misses by {significant(early, 3)} and then {significant(late, 3)}"
    # The next term may change its sign, and so need not fall. Given time, it moves a margin by
    # about log σ_m/(ρ·σ_m) at most, which is under 1/10 at the later σ_m.
    unexplained = 10 * in_margins > 1 and has_had_time(case, first, _RELAXATIONS, m)
    if unexplained and 10 * late > 9 * early:
        return contradicted(f"{figures}, at {span}", **reach)
    return inconclusive(f"{figures}, which is too early to tell", **reach)


def expands(case: Case, clocks: Clocks = lambert) -> Evidence:
    """Whether w_λ − Σ ŵ_m·clock_m tends to w̃, on the first two levels."""
    depth = case.geometry.depth
    levels = {m: _level(case, m, clocks) if m in _TESTED else None for m in range(1, depth + 1)}
    if levels[1] is None:
        return inconclusive("the data is too near a tie for the values of λ that are tested")
    found = all_of(*(one for one in levels.values() if one is not None))
    untested = ", ".join(str(m) for m, one in levels.items() if one is None)
    if not (untested and found.verdict.holds):
        return found
    return replace(found, summary=f"{found.summary}; no λ is small enough to test level {untested}")
