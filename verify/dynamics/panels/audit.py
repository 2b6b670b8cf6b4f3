"""The audit of a path against its optimiser's recurrence.

It sees only the rule's plain update and the iterates that the engine hands out, and none of its
equations. Over k steps, w must move by k times a value that the update takes on the way. Early on
k is 1, which tells descent from its flow and from the theorem's formula, since both miss a step by
about 1/t². Once a step is too short to see, k is a share of t that shows half the digits.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb

from verify.dynamics.arrays import array
from verify.errors import InternalFault
from verify.model import Horizon, Problem
from verify.model.risk import BallOracle, plain_move
from verify.numbers import Ball, balls, norm, precision
from verify.optimisers.protocols import State
from verify.optimisers.recurrence import Law

Reader = Callable[[Horizon, int], Sequence[Ball]]
"""Gives w and any sums of squares, in balls, at a horizon divided by the given power of ten."""

FLOW_PLACES = 4
"""The flow can be read at multiples of 10^−FLOW_PLACES."""


def audit(problem: Problem, read: Reader, t: Horizon, digits: int, period: int | None) -> None:
    """Raise ``InternalFault`` unless the stretch of path that ends at ``t`` obeys the recurrence.

    The path is smooth when seen once in each ``period``. With None it may ring in any way, and a
    single step is checked. At t = 0 the start is.
    """
    law = problem.law or Law()
    examples = problem.data.examples if law.in_turn else 1
    places = FLOW_PLACES if law.continuous and t.exponent < 1000 else 0
    end = Horizon(t.mantissa, t.exponent + places)
    period = period or int(t.steps is None)  # So far out, t − 1 cannot be written down.
    cycles = math.log10(end.mantissa or 1) - math.log10(examples * (period or 1))
    power = end.exponent + math.floor(cycles)
    if law.normalised:
        # Here a step is as long as the schedule makes it.
        power = math.floor(power * -law.schedule.power)
    power -= digits // 2 + 2
    cycle, power = (examples * period, power) if period and power > 0 else (1, 0)
    start = _less(end, cycle, power)
    first, last, count = read(start, places), read(end, places), len(problem.init)
    with precision(20):
        size = float(sum((abs(x.mid()) for x in last[:count]), arb(1)).log()) / math.log(10)
    with precision(digits + 30 + int(size) + t.extra_digits):
        if not t.mantissa:
            found, expected = list(last[:count]), list(balls(problem.init))
        else:
            found = [b - a for a, b in zip(first, last, strict=True)]
            turn: Any = start.mantissa * pow(10, start.exponent, examples)
            turn = start.log(0) / 10**places if law.schedule else turn
            if power or law.continuous:
                # A path of descent draws ever nearer to where it will be, so this box holds it.
                length = norm(x.abs_upper() for x in found[:count]).upper()
                sums = map(arb.union, first[count:], last[count:])
                first = [*(x + arb(0, length) for x in last[:count]), *sums]
                turn = turn.union(end.log(0) / 10**places) if law.schedule else turn
            times = ((power - places) * arb.const_log10()).exp()
            late = found[:count]
            # Past this power, a lag of one step changes the stretch by far less than the error.
            if law.remembers and power < 2 * (digits + size):
                early = (read(_less(moment, 1, 0), 0) for moment in (start, end))
                late = [b - a for a, b in zip(*early, strict=True)]
            # An update is linear in the last move, so over a cycle the mean of those will do.
            state = State(array(first[:count]), turn, array(late) / (times * cycle))
            expected = [x * times for x in _move(problem, state, cycle, first[count:])]
        if any(abs(a - b) > 0 for a, b in zip(found, expected, strict=True)):
            raise InternalFault(
                f"the engine's path breaks the recurrence of {problem.rule} at t = {t}"
            )


def _less(t: Horizon, count: int, power: int) -> Horizon:
    """t − count·10^power, or 0 if that is negative."""
    shared = min(t.exponent, power)
    left = t.mantissa * 10 ** (t.exponent - shared) - count * 10 ** (power - shared)
    return Horizon(max(left, 0), shared)


def _move(problem: Problem, state: State, updates: int, sums: Sequence[Ball]) -> list[Ball]:
    """Enclose what ``updates`` plain steps add to w, and then what one adds to AdaGrad's sums."""
    oracle, moved = BallOracle(problem), state.w * 0
    for k in range(updates):
        here = State(state.w + moved, state.t + k, state.last, {"G": array(sums)} if sums else {})
        moved = moved + plain_move(problem, here, oracle)
    return [*moved, *(x * x for x in (oracle.gradient(state.w) if sums else ()))]
