"""How precisely each row must be weighed on a panel, judged from its float solution."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats, Indices, floats
from verify.dynamics.panels.clock import LN10
from verify.dynamics.panels.newton import Equations

ROUNDING = 2e-15
"""The relative error of a short calculation in floats."""
_CANCELLATION = math.log(1000)
"""Spare precision for a user's loss, whose weights the margins' sizes do not describe."""


@dataclass(frozen=True)
class Plan:
    """How to evaluate a panel's residual."""

    digits: int
    exact: Indices
    """The rows that are weighed in balls."""
    pure: bool
    """Whether each of those weights is just its exponential tail."""
    in_floats: Indices
    """The rows that keep their float weights. Any others are left out."""
    error: float
    """How many tolerances these savings may cost."""


def plan_residual(
    equations: Equations, near: NDArray[np.bool_], influence: Floats, costs: Floats, ceiling: float
) -> Plan:
    """Choose the cheapest evaluation that keeps to the tolerance, with the rows ``near`` in balls.

    The other arguments are logarithms, in tolerances: how far each row moves w, how far one unit of
    relative rounding in its weight would, and the same for the whole calculation.
    """
    exact, light, error = _split_rows(equations, near, influence, costs)
    if near.any():
        # Floats may see no force at all, where a margin that they round does feel one.
        ceiling = max(ceiling, -equations.frame.log_tolerance - _CANCELLATION)
    digits, rounding = _working_digits(ceiling)
    margins = equations.weights.margins[:, exact]
    system = equations.frame.system
    # Under normalised descent, what the tail leaves out is a speed, and is multiplied by s.
    span = float(equations.spans[-1, 0] * (1 if system.law.normalised else 0))
    pure = margins.min() > system.tail_start(digits + 2 + math.ceil(math.log10(1 + span)))
    pure = pure and (system.law.normalised or _updates_commute(equations, exact, digits))
    if not pure:
        # A weight that is not taken from its tail needs the margin itself, however large.
        size = np.abs(margins).max() + abs(float(equations.frame.log_time))
        size += abs(float(system.clock.slope)) * equations.spans[-1, 0]
        if system.law.divisor == "loss":
            speeds = np.log(100 * span * np.abs(floats(equations.frame.drift.coordinates)))
            ceiling = max(ceiling, float((speeds + equations.log_units).max()))
        spare = 0 if system.built_in else _CANCELLATION
        digits, rounding = _working_digits(ceiling + spare + math.log1p(size / 300))
    return Plan(digits, exact, bool(pure), light, error + rounding)


def _split_rows(
    equations: Equations, near: NDArray[np.bool_], influence: Floats, costs: Floats
) -> tuple[Indices, Indices, float]:
    """The rows that need balls, those for which floats will do, and the error of that choice."""
    frame, system = equations.frame, equations.frame.system
    # Very small floats would underflow, so many digits need balls for all that matters.
    trusted = system.built_in and frame.digits < 100 and not system.cyclic
    errors = costs + math.log(1000 * ROUNDING) if trusted else influence + 1
    order = np.argsort(errors)
    exact = np.ones(system.size, dtype=bool)
    exact[order[np.logaddexp.accumulate(errors[order]) < -1]] = False
    exact[order[-1]] = True
    exact |= near
    if system.cyclic:
        exact |= _at_rest(equations)
    together = system.batch if system.cyclic else system.group
    exact = np.repeat(exact.reshape(-1, together).any(axis=1), together)
    rest = ~exact if trusted else np.zeros_like(exact)
    return np.flatnonzero(exact), np.flatnonzero(rest), float(np.exp(errors[~exact]).sum())


def _at_rest(equations: Equations) -> NDArray[np.bool_]:
    """The rows that balance one another for good. Within a tick they still move w to and fro."""
    return ~equations.frame.live & (equations.frame.system.log_norms > -np.inf)


def _updates_commute(equations: Equations, exact: Indices, digits: int) -> bool:
    """Whether the updates of one tick are so small that none sees the effect of another."""
    system = equations.frame.system
    if not system.cyclic:
        return True
    log_push = np.log(equations.sizes * equations.per_tick[:, None]).max() + 2 * system.log_reach
    return bool(log_push < -digits * LN10 - 20 and not _at_rest(equations)[exact].any())


def _working_digits(ceiling: float) -> tuple[int, float]:
    """A precision of whole machine words, and how many tolerances its rounding may cost.

    FLINT is three times as quick with two words as with three, so no word is added lightly.
    """
    bits = 64 * max(2, math.ceil(max(ceiling - 2, 0) / math.log(2) / 64))
    digits = int((bits - 4) / math.log2(10))
    return digits, math.exp(max(ceiling - digits * LN10 - math.log(16), -20))
