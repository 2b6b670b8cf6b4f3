"""Evidence and plots that the claims about other optimisers, losses and models share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias, Unpack

from verify import claims
from verify.claims import Case, Evidence, Plot, assumptions
from verify.claims.assumptions import separable, small_step, smooth_decreasing_loss, unit_tail
from verify.claims.evidence import Reach
from verify.claims.sampling import LATE, LATE_SPAN, OfTime
from verify.geometry.directions import angle, direction_gap
from verify.model import Horizon, Optimizer, Problem
from verify.numbers import Ball, balls, dot, precision, rounded_up, significant

standard_loss = assumptions.standard_loss

Run: TypeAlias = Callable[[Horizon], Sequence[Any]]

ANY_OPTIMIZER = (separable, smooth_decreasing_loss, unit_tail, small_step)
"""The paper's hypotheses on the data, the loss and the step. The claim picks the optimiser."""


def run_with(case: Case, name: str, **settings: Any) -> Case:
    """The same case under another optimiser, which keeps the settings that are not given."""
    chosen = case.problem.optimizer
    kept = chosen if isinstance(chosen, Optimizer) else Optimizer()
    return case.variant(optimizer=replace(kept, name=name, **settings))


def finite_run(problem: Problem, steps: int, name: str = "") -> Reach:
    """The reach of a run in floats, which must say that it is one."""
    rule = name or problem.optimizer
    return {"span": f"t = 0 to {steps}", "digits": 15, "dynamics": f"{rule}, a finite float run"}


def dies_out(
    gap: Callable[[Horizon], Ball], times: tuple[Horizon, Horizon], name: str, **run: Unpack[Reach]
) -> Evidence:
    """Whether a distance is on its way to 0 between two horizons, or has come to rest short of it.

    It is on its way if it is below 1/1000 and at least halves, as any power of t or of log t
    does over the ranges used. It is at rest if it keeps six digits.
    """
    with precision(60 + times[1].extra_digits):
        early, late = map(gap, times)
        reach: Reach = {"span": f"t = {times[0]} to {times[1]}", **run}
        if 1000 * late < 1 and not 2 * late > early:
            return claims.supported(f"{name} falls to at most {rounded_up(late, 2)}", **reach)
        figure = significant(late, 6)
        if 10**6 * abs(late - early) < late and 10**6 * late > 1:
            return claims.contradicted(f"{name} stays at {figure}", **reach)
        early_yet = f"{name} is {figure}, and the horizon is too short to tell"
        return claims.inconclusive(early_yet, **reach)


def points_along(path: Run, direction: Sequence[Any], name: str, **run: Unpack[Reach]) -> Evidence:
    """Whether the path's direction tends to ``direction``, which is that of ``name``."""
    gap = f"the distance from the direction of {name}"
    return dies_out(lambda t: direction_gap(path(t), direction), LATE, gap, **run)


def settles_as_descent(case: Case, run: Case, step: Fraction) -> Evidence:
    """Whether x·(w(t) − ŵ log t) ends, on each support vector, where descent with ``step`` does."""
    if case.geometry.depth > 1:
        return claims.inapplicable("the residual of this data does not converge")
    w_tilde = balls(case.variant(step=step, optimizer="gd").constants.w_tilde)

    def finding(row: int) -> Evidence:
        x = case.data.rows[row]
        return claims.agree(
            claims.limit(lambda t: dot(balls(x), run.w(t)) - t.log()),
            dot(balls(x), w_tilde),
            f"the support vectors' margins end where those of descent with step {step} do",
            span=LATE_SPAN,
            digits=run.digits,
            dynamics=str(run.problem.optimizer),
        )

    return claims.all_of(*map(finding, case.geometry.levels[0].basis_rows))


def plot_paths(
    title: str,
    label: str,
    value: Callable[[Horizon, Sequence[Any]], Ball],
    paths: Mapping[str, Run],
    caption: str,
) -> Plot:
    """A function of t and w(t) along each run, against log₁₀ t."""

    def along(run: Run) -> OfTime:
        return lambda t: value(t, run(t))

    curves = {name: along(run) for name, run in paths.items()}
    return claims.plot_along(title, label, curves, caption, dashed=list(paths)[1::2], log=True)


def plot_angles(
    title: str, direction: Sequence[Any], paths: Mapping[str, Run], caption: str
) -> Plot:
    """The angle of each run to a direction."""
    return plot_paths(title, "angle in degrees", lambda _, w: angle(w, direction), paths, caption)
