"""The end of a path in floats: a line that it keeps to for ever.

No SVM is solved. The rows that still pull are those that the path has left, and the line is taken
only once the path is on it. A step brings two points no further apart, so it stays as near.
"""

import math
from dataclasses import replace

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, array, floats
from verify.dynamics.floats.field import UNIT, ExactRows
from verify.dynamics.floats.newton import Modes
from verify.dynamics.floats.panel import Stand, Stretch, digits_at
from verify.dynamics.panels.clock import Moment
from verify.errors import Inconclusive
from verify.linalg import times
from verify.numbers import Ball, ball, precision

_LATE = 80
"""From this s and this margin on, a step is a flow and a loss is its tail, to the last bit."""


class Ray:
    """The line along which independent rows keep their pulls, and all others fade."""

    def __init__(self, stand: Stand, rows: ExactRows) -> None:
        self._rows, field, tops = rows, stand.field, rows.integers.numerators
        self._gram = arb_mat(tops * tops.transpose())
        self._bottoms = array(map(arb, rows.integers.denominators))
        self.inverse: Floats = np.linalg.inv(np.linalg.qr(field.rows[rows.rows].T, mode="r"))
        self.line = Stretch(field.clock, stand.moment, stand.w, stand.w * 0, 0)
        self.pulls, self._doubt = array([arb(0)] * len(rows.rows)), arb("inf")
        self._refine(1)

    def _refine(self, s: float) -> None:
        """Solve for the drift until its error times s is nothing. Floats correct, balls check."""
        with precision(digits_at(s) + 15):
            slope, doubt = ball(self.line.clock.slope), arb("inf")
            while not doubt * s < 1e-20:
                lack = -array(times(self._gram, self.pulls / self._bottoms)) / self._bottoms + slope
                unit = max(abs(x.mid()) for x in lack) or arb(2) ** -2000
                move = floats(lack / unit) @ self.inverse
                before, doubt = doubt, (unit * float(np.linalg.norm(move))).upper()
                if not 4 * doubt < before:
                    raise Inconclusive("the rows that pull are too nearly dependent for floats.")
                changes = (self.inverse @ move).astype(object) * unit
                self.pulls = array(x.mid() for x in self.pulls + changes)
            self.line = replace(self.line, drift=self._rows.combination(self.pulls))
        self._doubt = doubt.max(arb(1e-21) / s)

    def reaches(self, moment: Moment) -> bool:
        """It has no end."""
        return True

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error."""
        with precision(20):
            s = float(moment.log())
        if not self._doubt * s < 1e-20:
            self._refine(min(tier for tier in (1e20, 1e101, 1e301) if s < tier))
        return self.line.at(moment)


def ray(stand: Stand, error: float, allowed: float) -> Ray | None:
    """The line of separable data, if the path is within ``allowed`` of it for good."""
    field, law = stand.field, stand.field.clock.law
    if law.schedule.logs or min(stand.s, stand.log_time - stand.lag.max()) < _LATE:
        return None
    heavy = np.flatnonzero(stand.pulls * field.lengths * stand.s > allowed / len(stand.pulls) / 100)
    if not (stand.drifts and len(heavy)) or np.abs(stand.slopes[heavy]).max() * stand.s > 1:
        return None
    exact = field.take(heavy)
    firsts: dict[tuple[int, ...], int] = {}
    keys = ((bottom, *exact.row(k)) for k, bottom in enumerate(exact.denominators))
    kinds = [firsts.setdefault(key, len(firsts)) for key in keys]
    if len(firsts) > field.rows.shape[1]:
        return None
    distinct = np.unique(kinds, return_index=True)[1]
    try:
        found = Ray(stand, ExactRows(heavy[distinct], exact.take(distinct)))
    except (np.linalg.LinAlgError, Inconclusive):
        return None
    # Margins that differ by these logarithms would give the pulls of the line.
    gap = np.linalg.norm(
        np.log(np.bincount(kinds, stand.pulls[heavy]) / floats(found.pulls)) @ found.inverse
    )
    drift = floats(found.line.drift)[field.columns]
    doubt = UNIT * (len(drift) + 2) * field.lengths * np.linalg.norm(drift)
    falls = field.rows @ drift - float(field.clock.slope) - doubt
    falls[heavy] = math.inf
    pushes = np.exp(stand.logs + 4 * UNIT * stand.blur) * field.lengths / falls
    if not ((falls > 0).all() and (added := 2 * float(gap + pushes.sum())) < allowed):
        return None
    found.line = replace(found.line, error=error + added)
    return found


def minimum(stand: Stand, modes: Modes, stiffness: Floats, error: float) -> Stretch | None:
    """The minimiser, after a panel that did not move though it was stiff in every direction."""
    field, data = stand.field, stand.field.problem.data
    stiff = int(((stiffness[-1] > 100) & (modes.spread > 1e-11)).sum())
    most = len(field.columns)
    if data.is_multiclass:
        # Adding one vector to the weights of every class changes nothing.
        most -= len(set(field.columns % (data.dimension // (data.group_size + 1))))
    if field.problem.gain.grows or not stiff or (stiff < most and stiff < data.integers.rank):
        return None
    return Stretch(field.clock, stand.moment, stand.w, stand.w * 0, error)
