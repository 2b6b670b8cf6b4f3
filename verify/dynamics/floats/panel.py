"""One panel in floats: w = w_a + v·(s − s_a) + P(σ), with the recurrence imposed at its nodes.

The drift v is the sum of the rows with their pulls at the start. So only the change of each pull is
summed in floats. Once s is large, v and the margins that it moves are formed in balls from the
exact rows. Then rounding acts like a small change of each row's weight, and does not grow with s.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, Floats, Indices, array, floats
from verify.dynamics.floats.field import UNIT, Field
from verify.dynamics.floats.newton import Inverter, Modes, gmres
from verify.dynamics.panels.chebyshev import chebyshev_values, float_grid
from verify.dynamics.panels.clock import Clock, Moment
from verify.numbers import Ball, ball, precision

DEGREE = 18
_NEWTON_STEPS = 12
_SAFETY = 4
_SINGLE = 3e5
"""Up to this stiffness, products in 32 bits still see the slowest mode."""
_STEEP = 2.5
"""A weight whose logarithm changes by more than this between two nodes may hide from the tail."""
_STABLE = 1.6
"""The most that the step times the curvature may be. At 2 the iterates would ring for ever."""


def digits_at(s: float) -> int:
    """A precision that keeps 30 places of w and of its margins."""
    return 45 + math.ceil(math.log10(s + 1))


@dataclass(frozen=True)
class Stretch:
    """A solved panel. With no coefficients it is a line without end."""

    clock: Clock
    start: Moment
    origin: Balls
    drift: Balls
    error: float
    length: float = math.inf
    """In σ."""
    end_s: float = math.inf
    coefficients: Floats | None = None

    def reaches(self, moment: Moment) -> bool:
        """Whether ``moment`` is no later than the end."""
        with precision(20):
            return moment.count == 0 or float(moment.log()) <= self.end_s

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error."""
        with precision(20):
            digits = digits_at(float(moment.log()))
        with precision(digits):
            s = self.start.log()
            span = moment.log() - s
            w = self.origin + self.drift * span
            if self.coefficients is not None:
                x = 2 * float((span / s).log1p()) / self.length - 1
                w = w + (chebyshev_values(np.array([x]), DEGREE) @ self.coefficients)[0].astype(
                    object
                )
            return array(x.mid() for x in w), arb(self.error)


class Stand:
    """Where the path stands: w, and the pull of each row for each unit of s."""

    def __init__(
        self, field: Field, moment: Moment, w: Balls, velocity: Floats | None, exact: Indices | None
    ) -> None:
        """The rows ``exact`` get their margins in balls. A panel's ``velocity`` is less noisy than
        the sum of the pulls."""
        self.field, self.moment, self.w, clock = field, moment, w, field.clock
        with precision(20):
            self.s = float(moment.log())
        point = floats(w)[field.columns]
        with precision(digits_at(self.s)):
            log_time = clock.log_time(moment.log())
            self.log_time = float(log_time)
            self.lag = self.log_time - field.rows @ point - field.shifts
            """``log_time`` less each margin."""
            self.blur = field.lengths * np.linalg.norm(point) + abs(self.log_time)
            self.blur += np.abs(field.shifts)
            """The size of the terms whose rounding ``lag`` has."""
            self.exact = None if exact is None else field.exact(exact)
            if self.exact:
                rows = self.exact.rows
                shifts = field.exact_shifts(rows)
                self.lag[rows] = floats(-(self.exact.margins(w) + shifts) + log_time)
                self.blur[rows] = np.abs(self.lag[rows])
        excess, self.shares = field.shares.split(self.lag - self.log_time)
        self.logs = self.lag - excess + field.log_mass
        self.pulls = np.exp(self.logs)
        self.velocity = self.pulls @ field.rows if velocity is None else velocity
        self.drifts = clock.slope > 0
        """If not, w grows like σ at most, and needs no drift."""
        self.slopes = float(clock.slope) + (not self.drifts) / self.s - field.rows @ self.velocity
        """How fast each pull grows with s, or without a drift each pull for a unit of σ."""


class Rejected(Exception):
    """The panel is no good. One ``factor`` times as long may be."""

    def __init__(self, factor: float, woken: Indices | None = None, rings: bool = False) -> None:
        self.factor, self.woken, self.rings = factor, woken, rings


class Attempt:
    """The equations of one panel. Arrays have a line for each node, and forces are per unit x."""

    def __init__(self, stand: Stand, end: Moment, modes: Modes, tolerance: float) -> None:
        self._stand, self._end, self._modes, self._tolerance = stand, end, modes, tolerance
        field, clock, self._grid = stand.field, stand.field.clock, float_grid(DEGREE)
        with precision(20):
            self._end_s = float(end.log())
        with precision(digits_at(self._end_s)):
            start = stand.moment.log()
            self.length = float(((end.log() - start) / start).log1p())
        self._spans = stand.s * np.expm1(self.length * self._grid.positions)
        s = stand.s + self._spans
        tick, ticks = clock.advance(np.minimum(s, 100), 1)
        self._ticks = 2 / self.length * np.log1p(tick / s)
        self._differences = self._grid.differences(self._ticks)
        self._scales = self.length / 2 * s * np.where(s < 100, tick / s / np.log1p(tick / s), 1)
        """The s that goes with a unit of x, over one step."""
        self._bends = clock.bend(s) - clock.bend(np.array([stand.s])) + 0 * s
        self._times = stand.log_time + float(clock.slope) * self._spans + self._bends
        self._factors = np.log(self._scales / ticks)
        self._held = stand.pulls[modes.rows] * stand.drifts
        if stand.exact and stand.drifts:
            held = np.zeros(len(field.rows))
            held[modes.rows] = self._held
            with precision(digits_at(self._end_s)):
                self._drift = stand.exact.combination(held[stand.exact.rows])
                slopes = floats(-stand.exact.margins(self._drift) + ball(clock.slope))
            drift = floats(self._drift)[field.columns]
        else:
            drift = modes.axes @ (self._held @ modes.points)
            self._drift = field.widened(drift)
        self._slopes, self._speed = float(clock.slope) - field.rows @ drift, drift
        self._blur = stand.blur + field.lengths * np.linalg.norm(drift) * self._spans[-1]
        if stand.exact and stand.drifts:
            rows = stand.exact.rows
            self._slopes[rows] = slopes
            self._blur[rows] = stand.blur[rows]
        self.products = 0
        """How many products with the Jacobian it has taken."""

    def _lags(self, rows: Indices | slice) -> Floats:
        """Each ``lag`` as it would be with P = 0."""
        moved: Floats = np.outer(self._spans, self._slopes[rows]) + self._bends[:, None]
        return self._stand.lag[rows] + moved

    def _pulls(self, lags: Floats) -> tuple[Floats, Floats]:
        excess, shares = self._modes.shares.split(lags - self._times[:, None])
        logs = lags - excess + self._stand.field.log_mass[self._modes.rows] + self._factors[:, None]
        return np.exp(logs), shares

    def solve(self) -> None:
        """Newton's method. A heavy row's pull rises only along its tangent, and cannot explode."""
        stand, modes, field = self._stand, self._modes, self._stand.field
        rows, points, last, gain = modes.rows, modes.points, math.inf, 1.0
        curve = np.outer(self._spans, (stand.velocity - self._speed) @ modes.axes * stand.drifts)
        lags = self._lags(rows) - curve @ points.T
        held = self._scales[:, None] * self._held
        lengths = field.lengths[rows].clip(1e-100)
        # Up to here a row is too light to feel its own pull.
        light = -2 * np.log(lengths) - field.log_mass[rows] - self._factors[:, None]
        first = stand.lag[rows] + (0 if stand.drifts else self._factors[0] - self._factors[:, None])
        around = np.where(first > light, first, np.minimum(lags, light))
        self._invert = Inverter(self._differences, points.shape[1])
        for count in range(_NEWTON_STEPS):
            if count:
                base = np.maximum(around, light)
                around = np.minimum(lags, base + np.log1p(np.maximum(lags - base, 0)))
            pulls, shares = self._pulls(around)
            if not np.isfinite(pulls).all():
                break
            if last > 0.2:
                self.stiffness = modes.stiffness(pulls, shares)
                self._invert.update(self.stiffness)
            linear = pulls - held + modes.shares.loss_of(pulls, shares, lags - around)
            right = self._invert(linear @ points - self._differences @ curve)
            size = float(np.linalg.norm(right))
            goal = max(size * min(0.02, max(last * last / 100, 1e-5)), self._tolerance * gain / 8)
            move, left, products, seen = gmres(self._jacobian(pulls, shares), right, goal)
            # Modes that have gone stale make a residual look smaller than its error.
            gain = max(min(gain, seen), 1e-6)
            self.products += products
            curve, lags = curve + move, lags - move @ points.T
            # What the tangents left out is the next residual.
            change = (lags - around).clip(max=200)
            missed = pulls * (np.expm1(change) - change)
            last = float(np.abs(change[missed * lengths > self._tolerance / 100]).max(initial=0))
            if not math.isfinite(left + last):
                break
            if count and last < 1:
                # There is no need to finish a panel that is plainly too long.
                doubt = 10 * _longest(move) + 1e3 * self._tolerance + 1e-12 * _longest(curve)
                tail = self._tail(curve)
                if tail > doubt and tail > 100 * self._rounding(curve, pulls):
                    raise Rejected(self._factor(tail, self._tolerance))
            if last < 0.1 and left < 1e3 * self._tolerance + 1e-10 * _longest(curve):
                self._left = (left + _longest(self._invert(missed @ points))) / gain
                if self._left < 1e4 * self._tolerance or count > 3:
                    self._curve, self.rounding = curve, self._rounding(curve, pulls)
                    if self._left < self._tolerance / 4 + self.rounding / 2:
                        return
        raise Rejected(0.4)

    def _jacobian(self, pulls: Floats, shares: Floats) -> Callable[[Floats], Floats]:
        """The product with it, and then with its approximate inverse."""
        modes, points = self._modes, self._modes.points
        if modes.shares.owners is None:
            pulls, shares = pulls * (1 - shares), shares * 0
        if self.stiffness.max() < _SINGLE and 1e-10 < self._stand.field.lengths.max() < 1e10:
            points = modes.singles
            # What would be a subnormal number is slow, and adds nothing.
            pulls = np.where(pulls > 1e-25, pulls, 0).astype(points.dtype)
            shares = np.where(shares > 1e-9, shares, 0).astype(points.dtype)
        coupled = shares.any()

        def times(x: Floats) -> Floats:
            moves = x.astype(points.dtype) @ points.T
            lost = modes.shares.loss_of(pulls, shares, moves) if coupled else pulls * moves
            return self._invert(self._differences @ x + lost @ points)

        return times

    def _rounding(self, curve: Floats, forces: Floats) -> float:
        """Errors in the pulls, which the rows resist, and in their sum, which they may not."""
        stand, modes, field = self._stand, self._modes, self._stand.field
        rows, size, lengths = modes.rows, _longest(curve), field.lengths[modes.rows]
        blur = self._blur[rows] + lengths * size + np.abs(self._slopes[rows]) * self._spans[-1]
        blur += 4 + abs(self._factors[-1]) + np.abs(field.log_mass[rows])
        summed = np.abs(forces - np.outer(self._scales, self._held)) if stand.exact else forces
        # The roundings of a long sum add like a random walk, but those of equal rows lean one way.
        copies = field.copies[rows]
        walk = (len(rows) + copies.max() ** 2) * summed.sum(axis=1, keepdims=True) / _SAFETY**2
        noise = np.sqrt(((forces * blur) ** 2 * copies + walk * summed) @ modes.squares)
        resisted = self.stiffness.min() if modes.axes.shape[0] == modes.axes.shape[1] else 0
        loose = 2 * (summed @ lengths).max() / (1 + resisted / _SAFETY)
        return float(_SAFETY * UNIT * (_longest(self._invert(noise)) + loose + DEGREE * size))

    def judged(self, earlier: float) -> Stretch:
        """The panel, if it resolves the path. ``truncation`` then says how well."""
        stand, modes, field = self._stand, self._modes, self._stand.field
        if not field.contracts and (self.stiffness.max(axis=1) * self._ticks).max() > _STABLE:
            raise Rejected(0.3, rings=True)
        self.truncation, room = self._tail(self._curve), self._tolerance + self.rounding
        if self.truncation < room:
            self.truncation += self._unseen() + self._first_step()
        self.factor = self._factor(self.truncation, room)
        if not self.truncation < room:
            raise Rejected(min(self.factor, 0.8))
        whole = np.zeros((DEGREE + 1, len(stand.w)))
        whole[:, field.columns] = self._grid.to_coefficients @ self._curve @ modes.axes.T
        turn = self._grid.derivative[-1] @ self._curve * (2 / self.length / self._end_s)
        self.velocity: Floats = self._speed + modes.axes @ turn
        """At the end, for each unit of s."""
        error = earlier + self.truncation + self._left * _SAFETY + self.rounding
        return Stretch(
            field.clock, stand.moment, stand.w, self._drift, error, self.length, self._end_s, whole
        )

    def _tail(self, curve: Floats) -> float:
        """The polynomial's error, from its last coefficients and the rate at which they fall."""
        sizes = np.linalg.norm(self._grid.to_coefficients[-6:] @ curve, axis=1)
        last, earlier = float(sizes[-2:].sum()), float(sizes[:2].sum())
        # What is too quick for the nodes spreads evenly over all degrees, so few of them show it.
        flat = 1 + DEGREE * min(last / (earlier or 1), 1)
        # The last node looks one step past the end, where the highest degrees are large.
        beyond = max(1, math.cosh(DEGREE * math.sqrt(2 * self._ticks[-1])) / 2)
        return _SAFETY / 2 * flat * beyond * last

    @staticmethod
    def _factor(tail: float, room: float) -> float:
        """The change of length that should bring the tail within its room."""
        return min(max(0.9 * math.pow(room / (tail or 1e-300), 1.3 / DEGREE), 0.25), 3)

    def _first_step(self) -> float:
        """What the panel misses before its first node, judged by the true step from its start."""
        stand, modes, gap = self._stand, self._modes, 2 * self._grid.positions[0]
        tick, ticks = stand.field.clock.advance(min(stand.s, 100), 1)
        share = math.log1p(tick / stand.s) or 1e-300
        shift, scale = 2 / self.length * share, self.length / 2 * tick / share
        degrees = np.arange(DEGREE + 1)
        slopes = 2 * np.sin(degrees * math.asin(math.sqrt(shift / 2))) ** 2 / shift
        taken = -((-1.0) ** degrees) * slopes @ self._grid.to_coefficients @ self._curve
        pulls = scale * stand.pulls[modes.rows] / ticks
        missed = taken - (pulls - scale * self._held) @ modes.points
        stiffness = modes.stiffness(pulls, stand.shares[modes.rows])
        return float(_SAFETY / 2 * np.linalg.norm(missed / (1 / (gap + shift) + stiffness)))

    def _unseen(self) -> float:
        """The push of the rows that were left out, and of those that flash by between nodes."""
        stand, field = self._stand, self._stand.field
        lags = self._lags(slice(None)) - (self._curve @ self._modes.axes.T) @ field.rows.T
        lags -= field.shares.split(lags - self._times[:, None])[0]
        first = stand.logs + math.log(self.length / 2 * stand.s)
        logs = np.vstack([first, lags + field.log_mass + self._factors[:, None]])
        logs += UNIT * _SAFETY * self._blur
        gaps = 2 * np.diff(self._grid.positions, prepend=0)
        jumps = np.abs(np.diff(logs, axis=0))
        pushes = np.exp(np.maximum(logs[1:], logs[:-1])) * gaps[:, None] * field.lengths
        pushes /= np.maximum(jumps, 1)
        dropped = np.ones(len(first), dtype=bool)
        dropped[self._modes.rows] = False
        each = pushes.sum(axis=0) * dropped
        if not each.sum() < self._tolerance / 8:
            woken = np.flatnonzero(~(each < self._tolerance / (1e3 * len(each))))
            raise Rejected(1 if each.sum() < 1e-3 else 0.6, woken)
        return float(_SAFETY * each.sum() + pushes[jumps > _STEEP].sum())


def _longest(vectors: Floats) -> float:
    return math.sqrt((vectors * vectors).sum(axis=1).max())
