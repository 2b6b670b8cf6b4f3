"""Cheap guesses of how near an inequality is to failing. They steer a search, and decide nothing.

A guess grows towards 1 as the slack shrinks, and is above 1 where the inequality seems to fail.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from flint import arb

from verify.claims import Case
from verify.claims.approach import Approach, closeness
from verify.dynamics.stepped.objective import Objective
from verify.errors import VerifyError
from verify.language.expression import Expression, Relation, Statement
from verify.model import Horizon, Problem
from verify.model.risk import plain_path
from verify.numbers import Ball, ball, precision
from verify.prediction.expansion import Expansion
from verify.quantities import BUILT_IN
from verify.quantities.clock import is_adaptive
from verify.quantities.point import Point
from verify.runner.reshaping import case_of

FAILS = 2.0
_EARLY = 256
"""The last step that is taken in floats."""
_ROUNDING = 1e-11
"""The share of its size by which each float iterate is widened, so that a tie looks like one."""


class Gauge(NamedTuple):
    """A guess, or None where none can be made; and the effort of one, in units of about 50 ms."""

    read: Callable[[Problem], float | None]
    effort: Callable[[Problem], float]


def gauges_for(statement: Statement) -> list[Gauge]:
    """For an inequality: its leading terms, and for ``always`` its first steps too."""
    if statement.relation is not Relation.AT_MOST:
        return []
    late = Gauge(
        lambda p: _late(statement, p), lambda p: 0.6 + p.data.size / 20 + _entries(p) / 400
    )
    if statement.start is None or Horizon.parse(statement.start) > Horizon(_EARLY // 2):
        return [late]
    return [Gauge(lambda p: _early(statement, p), lambda p: 0.3 + _entries(p) / 200), late]


def _entries(problem: Problem) -> int:
    return problem.data.size * problem.data.dimension


def _sides(statement: Statement) -> tuple[Expression, Expression]:
    """The smaller and the larger side, where 0 ≤ A − B counts as B ≤ A."""
    small, large = statement.left, statement.right
    if _is_zero(small) and large.operator == "-":
        return large.operands[1], large.operands[0]
    if _is_zero(large) and small.operator == "-":
        return small.operands[0], small.operands[1]
    return small, large


def _is_zero(x: Expression) -> bool:
    return x.operator == "number" and not x.value


def limit_approach(case: Case, small: Expression, large: Expression) -> Approach | None:
    """The limit of the ``closeness`` of two sides, if their leading terms give it."""
    if is_adaptive(case.problem):
        return None
    with suppress(VerifyError), precision(40):
        found = [case.prediction.expand(side, 1) for side in (small, large)]
        top = max((x.terms[0].monomial for x in found if x.terms), default=None)
        values = []
        for x in found:
            if x.terms and x.terms[0].monomial == top:
                values.append(x.terms[0].coefficient)
            else:
                orders = [x.remainder, *(monomial for monomial, _ in x.cancelled)]
                below = top and all(m is None or m < top for m in orders)
                values.append(0 if below else None)
        if None not in values and (ratio := closeness(*map(ball, values))) is not None:
            return Approach(ratio, None)
    return None


def _late(statement: Statement, problem: Problem) -> float | None:
    case, (small, large) = case_of(problem), _sides(statement)
    if is_adaptive(problem):
        return None
    approach = limit_approach(case, small, large)
    if approach and not approach.ratio.contains(1):
        return min(FAILS, float(approach.ratio))
    try:
        gap = _leading(case.prediction.expand(large - small, 1))
    except VerifyError:
        return None
    if gap is not None and gap < 0:
        return FAILS
    if approach is None or gap is None:
        return 0.0
    # The leading terms tie, so the next one is all the slack that there is.
    size = _leading(case.prediction.expand(large, 1)) or 1
    return 1 - math.atan(gap / abs(size)) / 100


def _leading(expansion: Expansion) -> float | None:
    known = expansion.terms[0].coefficient if expansion.terms else None
    return None if known is None or expansion.cancelled else float(ball(known))


def _early(statement: Statement, problem: Problem) -> float | None:
    first = Horizon.parse(statement.start or 1).steps or 0
    times = sorted(
        {*range(first, first + 4), *(2**k for k in range(_EARLY.bit_length()) if 2**k > first)}
    )
    small, large = _sides(statement)
    with suppress(VerifyError, ArithmeticError), precision(20):
        pairs = [(t, p.of(small), p.of(large)) for t, p in _points(problem, times)]
        pairs = [(t, a, b) for t, a, b in pairs if a.is_finite() and b.is_finite()]
        if any(a > b for _, a, b in pairs):
            return FAILS
        ratios = (closeness(a, b) for _, a, b in pairs)
        if best := max((float(x.lower()) for x in ratios if x is not None), default=0.0):
            return min(best, 1.0)
        # Against 0 there is no ratio. What counts then is a dip that no power of t explains.
        gaps = np.array([[float(b - a) * max(t, 1) ** k for t, a, b in pairs] for k in range(3)])
        if pairs and gaps.max() > 0:
            return 1 - max(0.0, float(max(gaps.min(axis=1) / gaps.max(axis=1))))
    return None


def _points(problem: Problem, times: list[int]) -> Iterator[tuple[int, Point]]:
    case, start = case_of(problem), np.array(list(map(float, problem.init)))
    with np.errstate(all="ignore"):
        steps = plain_path(problem, start.copy(), Objective.of(problem), problem.rule)
        path = [start, *map(np.array, islice(steps, times[-1] + 1))]

    def iterate(t: Horizon) -> list[Ball]:
        w = path[min(t.steps or 0, len(path) - 1)]
        radius = float(np.abs(w).max()) * _ROUNDING
        return [arb(x, radius) if math.isfinite(radius) else arb("nan") for x in w.tolist()]

    for t in times:
        at = Horizon(t)
        yield t, Point(problem, iterate(at), at, lambda: case.geometry, BUILT_IN, iterate)


def has_idle_side(statement: Statement, problem: Problem) -> bool:
    """Whether a side that is not written as 0 seems to be 0 at every t."""
    with suppress(VerifyError, ArithmeticError), precision(20):
        points = [point for _, point in _points(problem, [3, 20])]
        for side in (statement.left, statement.right):
            values = (point.of(side) for point in points)
            if not _is_zero(side) and all(x.is_finite() and x.contains(0) for x in values):
                return True
    return False
