"""A solved panel, which gives w anywhere along it."""

import math

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, array, entries
from verify.dynamics.panels.chebyshev import series_at
from verify.dynamics.panels.clock import Moment
from verify.dynamics.panels.frame import Frame, State
from verify.dynamics.panels.pieces import Panel
from verify.model import Horizon
from verify.numbers import Ball, precision


class Arc:
    """w = origin + drift·(s − s_a) + Σ_k T_k(x)·coefficients[k]·directions.

    AdaGrad's sums of squares follow w, as further coordinates.
    """

    def __init__(
        self,
        frame: Frame,
        end: Moment,
        length: float,
        coefficients: arb_mat | None = None,
        directions: arb_mat | None = None,
    ) -> None:
        self.start, self.end, self._origin = frame.state.moment, end, frame.state.whole
        self._clock, self._dimension = frame.system.clock, frame.system.dimension
        self._coefficients = arb_mat(3, 1) if coefficients is None else coefficients
        self._directions = arb_mat(1, len(self._origin)) if directions is None else directions
        self.error: Ball = arb(0)
        """The error of the whole path up to the end of this arc, once a run has accepted it."""
        self.leverage: Ball = arb(1)
        """By how much that error can be magnified along it."""
        with precision(20):
            gains = (abs(x) for x in self._coefficients.entries()[: 3 * self._directions.nrows()])
            height = float((1 + sum(gains, arb(0))).log()) / math.log(10)
        self.digits = frame.digits_over(frame.float_s * math.expm1(length)) + math.ceil(height)
        with precision(self.digits):
            self._s, self._end_s = map(self._clock.s, (self.start, end))
            self._length = frame.length_to(end)
            self._drift = array(x.mid() for x in frame.drift.vector())
            self._drift = np.append(self._drift, 0 * frame.state.squares)

    def reaches(self, moment: Moment) -> bool:
        """Whether ``moment`` is no later than the end."""
        if moment.count is not None and self.end.count is not None:
            return moment.count <= self.end.count
        with precision(self.digits):
            return not self._clock.s(moment) > self._end_s

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error."""
        with precision(self.digits):
            span = self._clock.s(moment) - self._s
            x = 2 * (span / self._s).log1p() / self._length - 1
            point = self._point(span, series_at(self._coefficients, x.mid()))
            return point, self.error * self.leverage

    def _point(self, span: Ball, series: arb_mat) -> Balls:
        curve = array((series * self._directions).entries())
        return array(x.mid() for x in self._origin + self._drift * span + curve)

    def last_state(self) -> State:
        """Where the path stands at the end."""
        size = self._coefficients.nrows()
        with precision(self.digits):
            values = arb_mat([[1] * size]) * self._coefficients
            slopes = arb_mat([[k * k for k in range(size)]]) * self._coefficients
            turn = array((slopes * self._directions * (2 / self._length)).entries())
            w, squares = np.split(self._point(self._end_s - self._s, values), [self._dimension])
            velocity = (self._drift * self._end_s + turn)[: self._dimension]
            return State(self.end, w, velocity, None, squares)

    def piece(self) -> Panel:
        """The arc as plain data."""
        with precision(self.digits):
            series = entries(self._coefficients * self._directions)
            series[0] += self._origin
        start, end = (Horizon(m.mantissa, m.exponent) for m in (self.start, self.end))
        columns = tuple(tuple(x.mid() for x in column) for column in series.T)
        return Panel(start, end, tuple(self._drift), columns)
