"""How a stretch of real steps carries a small gap along, from its Hessians in floats."""

import numpy as np

from verify.dynamics.arrays import Floats, floats
from verify.dynamics.panels.shares import hessians
from verify.dynamics.panels.system import System
from verify.dynamics.panels.weights import jacobians, weigh

_LAST_TICK = 10**12
_LARGEST = 1e6
"""Of a margin's terms, and of the gap's growth. Past it, floats could mislead."""


def carried(
    system: System, time: int, points: Floats, gaps: tuple[Floats, ...]
) -> tuple[tuple[Floats, ...], float] | None:
    """The gaps in w, in w a tick earlier and in any sums at the end, and the widest on the way.

    ``points`` are w and any sums, from the tick before ``time`` on. None if floats will not do.
    """
    law, size = system.law, system.dimension
    # AdaGrad's first gradient may have exact zeros.
    if not system.built_in or system.cyclic or not system.accumulates <= time < _LAST_TICK:
        return None
    beta, ahead, decay, epsilon = map(float, (law.momentum, law.lookahead, law.decay, law.epsilon))
    rows, w, roots = system.floats(), points[:-1, :size], np.sqrt(points[2:, size:])
    seen = w[1:] + ahead * np.diff(w, axis=0)
    if not (np.abs(seen) @ np.abs(rows.T)).max() < _LARGEST:
        return None
    margins, times = seen @ rows.T + floats(system.shifts()), time + np.arange(len(seen) * 1.0)
    steps = float(system.clock.step()) * (law.schedule.at(times, float) + 0 * times)
    if law.normalised:
        blocks = hessians(system, margins)
    else:
        found = weigh(system, margins, -margins, np.zeros(1))
        sizes = np.exp(found.logs) * system.counts
        blocks, forces = jacobians(system, found, sizes, rows, steps, np.zeros(1)), sizes @ rows
    (gap, before, sums), seen_gaps = gaps, []
    if system.accumulates:
        roots[:, list(system.idle)] = 1
    for k, step in enumerate(steps):
        move = gap - before
        push = -blocks[k] @ (gap + ahead * move)
        if system.accumulates:
            sums, metric = sums + 2 * forces[k] * push, roots[k] + epsilon
            seen_gaps.append(share := sums / (2 * roots[k] * metric))
            push = (push - forces[k] * share) / metric
        before, gap = gap, gap + beta * move + step * (push - decay * gap)
        seen_gaps.append(gap)
    widest = float(np.linalg.norm(seen_gaps, axis=1).max())
    return ((gap, before, sums), widest) if widest < _LARGEST else None
