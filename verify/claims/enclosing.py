"""Proved enclosures of the iterates at one step, for showing that an inequality fails there."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Self

from verify.certificates import enclose
from verify.claims.case import Case
from verify.claims.slack import Reading, reading
from verify.dynamics.arrays import array
from verify.errors import Inapplicable, Inconclusive
from verify.language.expression import Statement
from verify.model import Horizon, Problem
from verify.model.risk import BallOracle, plain_move
from verify.numbers import Ball, balls, precision
from verify.optimisers.protocols import State
from verify.quantities import BUILT_IN
from verify.quantities.clock import extra_digits
from verify.quantities.point import Point

MOST_STEPS = 500
"""Each step in balls may triple their radii, and so costs half a digit."""
_MOST_ENTRIES = 5_000_000
"""On large data, the limit on the steps times the entries."""
_LAST_CHANGE = Horizon(1, 60)
"""One step's change needs about log₁₀ t more digits."""


class _SingleSteps(Point):
    @cached_property
    def _later(self) -> list[Self]:
        return [self.moved(Horizon((self.t.steps or 0) + 1))]


def enclosed(case: Case, statement: Statement, t: Horizon, digits: int, far: bool) -> Reading:
    """The sides at t, from proved enclosures. Raises ``Inconclusive`` if there are none.

    Past ``MOST_STEPS`` they come from the checker, which is asked only if ``far``.
    """
    problem, whole = case.problem, statement.right - statement.left
    early, changes = t <= Horizon(MOST_STEPS), whole.uses("change")
    if changes and t > _LAST_CHANGE:
        raise Inconclusive(f"a change is enclosed only up to t = {_LAST_CHANGE}")
    entries = problem.data.size * problem.data.dimension
    costly = problem.data.is_large and not (early and entries * (t.steps or 0) <= _MOST_ENTRIES)
    if whole.uses_iterate and costly:
        raise Inconclusive("so many steps on this much data are not enclosed")
    if whole.uses_iterate and not (early or far):
        raise Inconclusive("no proof was asked for")
    places = case.digits + (round(t.log10) if changes and not early else 0)

    @cache
    def path(s: Horizon) -> Sequence[Ball]:
        return _stepped(problem, s.steps or 0) if early else enclose(problem, s, places).balls()

    with precision(digits + places + (t.steps or 0 if early else 2 * extra_digits(problem, t))):
        try:
            w = path(t) if whole.uses_iterate else ()
            return reading(
                statement, _SingleSteps(problem, w, t, lambda: case.geometry, BUILT_IN, path)
            )
        except Inapplicable as error:
            raise Inconclusive(str(error)) from None


def _stepped(problem: Problem, count: int) -> Sequence[Ball]:
    """The plain recurrence in balls, with every radius kept."""
    if problem.law is None or problem.law.continuous:
        raise Inconclusive(f"the steps of {problem.rule} are not enclosed")
    oracle, w = BallOracle(problem), array(balls(problem.init))
    state = State(w, 0, w * 0)
    for step in range(1, count + 1):
        move = plain_move(problem, state, oracle)
        state = State(state.w + move, step, move, state.memory)
    return tuple(state.w)
