"""The audit of a run that takes every step: some steps, taken again with the gradient in balls.

Each step is taken from the run's iterate before it, so a path that magnifies errors passes too.
"""

from collections.abc import Mapping
from typing import Any

from flint import arb

from verify.dynamics.arrays import Balls, Floats, array
from verify.errors import InternalFault
from verify.model import Problem
from verify.model.risk import BallOracle, plain_move
from verify.numbers import balls, precision
from verify.optimisers.protocols import State

OPENING = 6
"""How many steps are audited from the start."""

_SLACK = 2.0**-36
"""The relative error allowed to floats: 2^17 roundings, for long sums and large logarithms."""


def audit_steps(problem: Problem, points: Mapping[int, Floats | Balls]) -> None:
    """Raise ``InternalFault`` unless each w(t) in ``points`` follows from the two before it.

    For a rule with a memory, all earlier points must be in as well.
    """
    memory: dict[str, Any] = {}
    with precision(30):
        oracle, seen = BallOracle(problem, _SLACK), 0
        for t in sorted(points):
            if not t:
                expected = array(balls(problem.init))
            elif {t - 1, max(t - 2, 0)} <= points.keys() and (not memory or t == seen + 1):
                before, earlier = (array(map(arb, points[max(t - k, 0)].tolist())) for k in (1, 2))
                # The sum that gave an iterate was rounded at the size of the one before it.
                before = _widened(before) + (_widened(earlier) - earlier)
                last, seen = before - _widened(earlier), t
                move = plain_move(problem, State(before, t - 1, last, memory), oracle)
                expected = before + _widened(move)
            else:
                continue
            if any(abs(x) > 0 for x in _widened(expected) - points[t]):
                raise InternalFault(f"the run breaks the recurrence of {problem.rule} at t = {t}")


def _widened(values: Balls) -> Balls:
    # The constant allows for underflow.
    return array(x + arb(0, (x.abs_upper() * _SLACK + 1e-250).upper()) for x in values)
