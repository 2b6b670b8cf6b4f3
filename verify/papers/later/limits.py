"""Exact formulas for a limit, against the trajectory alone. No series is involved."""

from collections.abc import Mapping

from flint import arb, arb_mat

from verify.claims import Case, Evidence, agree, inconclusive
from verify.claims.sampling import LATE, OfTime, evaluated
from verify.geometry import least_margin
from verify.model import Horizon
from verify.numbers import Ball, Real, ball, balls, dot, norm, precision
from verify.papers.soudry2018.other_rules import points_along

__all__ = ["has_had_time", "margins_end_at", "points_along", "slowest_rate", "tends_to"]

RELAXATIONS = 10**6
"""A transient falls like exp(−ρ·s), but only linearly while it is large. So ρ·s must be this."""


def slowest_rate(case: Case, m: int = 1) -> Ball:
    """A lower estimate of the ρ at which level m forgets the path, in its own clock.

    It is the least of a slack row's excess margin and the eigenvalues of Σ a_n x_n x_nᵀ there.
    """
    level, rows = case.geometry.levels[m - 1], case.data.rows
    with precision(300):
        basis = arb_mat([list(balls(x)) for x in level.basis])
        roots = {n: ball(case.constants.a[n]).mid().sqrt() for n in level.positive}
        seen = arb_mat([[root * ball(x) for x in rows[n]] for n, root in roots.items()])
        seen *= basis.transpose()
        inverse = (seen.transpose() * seen).solve(basis * basis.transpose(), algorithm="approx")
        least = 1 / inverse.mid().trace()
        return least if level.theta is None else least.min(ball(level.theta - 1))


def has_had_time(case: Case, clock: Real, relaxations: int, m: int = 1) -> bool:
    """Whether level m should be near its limit when its own clock reads this.

    Besides the transients, the rows of a deeper level k pull on it with a weight of ‖ŵ_k‖²/clock.
    """
    deeper = (dot(level.w_hat, level.w_hat) for level in case.geometry.levels[m:])
    pull = max(1, case.data.longest_squared * max(deeper, default=0))
    return bool(slowest_rate(case, m) * ball(clock) > relaxations * ball(pull))


def tends_to(
    run: Case,
    quantity: OfTime,
    target: Real,
    statement: str,
    times: tuple[Horizon, Horizon] = LATE,
) -> Evidence:
    """Whether a quantity whose error at least halves between these horizons has this limit.

    A miss is a finding only if the quantity has come to rest, and the first level has had the time.
    """
    early, late = (evaluated(quantity, t) for t in times)
    span = f"t = {times[0]} and {times[1]}"
    with precision(60 + times[1].extra_digits):
        estimate = late + arb(0, 1) * (late - early).abs_upper()
        found = agree(estimate, target, statement, span=span)
        if not found.verdict.fails:
            return found
        at_rest = 10**6 * estimate.rad() < abs(estimate).max(arb(1))
        if at_rest and has_had_time(run, least_margin(run.data, run.w(times[0])), RELAXATIONS):
            return found
    return inconclusive(f"t = {times[1]} is too early to tell whether {statement}", span=span)


def margins_end_at(run: Case, clock: OfTime, ends: Mapping[int, Ball], statement: str) -> Evidence:
    """Whether x_n·w(t) − clock(t) tends to ``ends[n]``, on supports that span the first level."""
    rows = run.geometry.levels[0].basis_rows

    def miss(t: Horizon) -> Ball:
        w = run.w(t)
        return norm(dot(balls(run.data.rows[n]), w) - clock(t) - ends[n] for n in rows)

    return tends_to(run, miss, 0, statement)
