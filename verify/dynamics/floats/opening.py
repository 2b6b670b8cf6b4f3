"""The real steps that open a path in floats."""

import math

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, Floats
from verify.dynamics.floats.field import UNIT, Field
from verify.dynamics.panels.clock import Moment
from verify.errors import Inconclusive
from verify.numbers import Ball
from verify.progress import tell

_WORK = 6e10
"""What the steps may cost, in multiplications: about a quarter of a minute."""
_KEPT_EVERY = 64
_BLOCK = 512
_CAUTION = 100
"""The factor on a growth of errors that was measured, since two random samples measure it."""
_BLOW_UP = 1e100


class Opening:
    """Steps from the start. Where one can magnify errors, two tangents gather made-up rounding."""

    def __init__(self, field: Field) -> None:
        self._field, (size, width) = field, field.rows.shape
        self.limit = int(float(f"{max(_WORK / (size * (width + 40) + 3e5), 2000):.0e}"))
        start = np.array(field.problem.init, dtype=float)
        self._idle = field.widened(start[field.columns])
        self._idle = np.array(list(map(arb, start.tolist()))) - self._idle
        points = np.zeros((1 if field.contracts else 3, width))
        points[0] = start[field.columns]
        self._kept = [(points, 8 * UNIT * float(np.linalg.norm(start)) + 1e-20)]
        self._last = 0, *self._kept[0]
        self.count = 0
        """How many steps belong to the opening."""

    def reaches(self, moment: Moment) -> bool:
        """Whether ``moment`` is no later than the end."""
        return moment.count is not None and moment.count <= self.count

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error."""
        wanted, (t, points, error) = moment.count or 0, self._last
        known = min(wanted // _KEPT_EVERY, len(self._kept) - 1)
        if not known * _KEPT_EVERY <= t <= wanted:
            t, (points, error) = known * _KEPT_EVERY, self._kept[known]
        while t < wanted:
            points, added = self._step(t, points)
            t, error = t + 1, error + added
            if not np.abs(points[0]).max() < _BLOW_UP:
                raise Inconclusive(
                    f"by step {t} the iterates leave the floats. Use a smaller step."
                )
            if not np.abs(points[1:]).max(initial=0) < 1e-4:
                raise Inconclusive(
                    f"by step {t} the iterates have magnified rounding past the limit of floats. "
                    "Use a smaller step."
                )
            if t == len(self._kept) * _KEPT_EVERY:
                self._kept.append((points, error))
                tell(f"step {t:,}")
        self._last = t, points, error
        error += _CAUTION * float(np.linalg.norm(points[1:]))
        return self._field.widened(points[0]) + self._idle, arb(error)

    def _step(self, t: int, points: Floats) -> tuple[Floats, float]:
        field, w = self._field, points[0]
        step = float(field.problem.step) * field.problem.gain.at(t, float)
        margins = points @ field.rows.T
        opposites = -(margins[0] + field.shifts)
        excess, shares = field.shares.split(opposites)
        pulls = np.exp(opposites - excess + field.log_mass) * step
        size, forces = math.sqrt(w @ w), pulls * field.lengths
        blur = 4 + np.abs(field.shifts) + np.abs(field.log_mass) + field.lengths * size
        terms = min(len(pulls), _BLOCK) + len(pulls) / _BLOCK
        added = 2 * UNIT * (size + float(forces @ blur))
        error = added + UNIT * terms * float(forces.sum())
        if len(points) == 1:
            return points + _summed(pulls, field.rows), error
        margins[1:] = -field.shares.loss_of(pulls, shares, margins[1:])
        margins[0] = pulls
        moved = points + _summed(margins, field.rows)
        moved[1:] += np.random.default_rng(t).normal(0, added / math.sqrt(len(w)), (2, len(w)))
        return moved, error


def _summed(weights: Floats, rows: Floats) -> Floats:
    """weights·rows in blocks, since the roundings of one long sum may all lean one way."""
    found: Floats = weights[..., :_BLOCK] @ rows[:_BLOCK]
    for first in range(_BLOCK, len(rows), _BLOCK):
        found += weights[..., first : first + _BLOCK] @ rows[first : first + _BLOCK]
    return found
