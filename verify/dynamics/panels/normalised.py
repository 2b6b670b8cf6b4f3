"""Panels for descent that is divided by the loss, or by the length of the gradient.

Its force is a mean of the rows, so the weights never die. Write it as x* + Σ q_n·(x_n − x*), for
the heaviest row x*, the anchor. The shares q_n depend on differences of margins, so the basis is
graded by the differences of rows. The drift is the part of x* in the directions where the mean
does not cancel it. Only the force's excess over that drift is ever formed, since its error is
multiplied by s.

Arrays over rows hold the differences, but x* itself in the anchor's place.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, Indices, entries, floats, matrix
from verify.dynamics.panels import twofold
from verify.dynamics.panels.basis import Drift
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import Clock, Moment, like
from verify.dynamics.panels.frame import HUGE, Frame, State
from verify.dynamics.panels.newton import Equations, Rejected
from verify.dynamics.panels.polish import MANY_ROWS, Residual
from verify.dynamics.panels.shares import Forces, forces, inner, log_shares, unit_excess
from verify.dynamics.panels.system import System
from verify.dynamics.panels.weights import Weights
from verify.losses import LOGISTIC
from verify.numbers import Ball, ball

_KEEP_ANCHOR = math.log(30)
_LONGEST_CYCLE_PANEL = 18
"""In σ. The distance travelled is then only known to floats relative to s at the panel's end."""


def _lag(clock: Clock, s: Any, terms: int) -> Any:
    """The step at t, less what s gains over it, in units of their common limit: a series in 1/t."""
    power, total = clock.law.schedule.power, 0 * s
    if power:
        per_tick = np.exp(-clock.log_ticks(s))
        for k in range(terms, 0, -1):
            total = (total + like(s, Fraction(k, k + 1))) * (
                per_tick * like(s, (power - k + 1) / k)
            )
    return total


class NormalisedFrame(Frame):
    """The start of a panel, seen from the anchor."""

    def __init__(
        self,
        system: System,
        state: State,
        digits: int,
        last: Frame | None,
        budget: Budget,
        spare: int = 0,
    ) -> None:
        self.anchor: int = -1
        if isinstance(last, NormalisedFrame):
            self.anchor, self.rows = last.anchor, last.rows
        super().__init__(system, state, digits, last, budget, spare)
        if state.before is not None:
            # One real step shows the velocity only to within the error of w.
            noise = self.float_s * math.exp(self.log_tolerance + 7)
            self.tangent[np.abs(self.tangent) < noise] = 0
        if system.speed_varies:
            self.log_skew[self.free & self.basis.nonzero[self.anchor]] = math.log(self.float_s)
            self.log_scales = self.log_scales - self.log_skew

    def _weigh(self) -> None:
        system, batch = self.system, self.system.batch
        self._read_clock()
        margins = system.margins(self.state.w)
        least = min(u.mid() for u, count in zip(margins, system.counts, strict=True) if count)
        gaps = np.clip(floats(least - margins[:batch]), -HUGE, HUGE)
        logs = log_shares(system, gaps[None], np.array([[float(least)]]))[0][0]
        if self.anchor < 0 or logs[self.anchor] < logs.max() - _KEEP_ANCHOR:
            self.anchor = int(logs.argmax())
            self.rows = system.around(self.anchor)
        self.exponents = margins[self.anchor] - margins
        self.exponents[self.anchor] = -margins[self.anchor]
        self.float_exponents = np.clip(floats(self.exponents), -HUGE, HUGE)
        found = forces(
            system, self.anchor, self.rows.floats()[:batch], self.float_exponents[None, :batch]
        )
        self.weights = _weights(found, float(self.log_time))
        self.float_margins, self._own_slopes = found.margins[0], self.weights.slopes[0]
        self.log_weights = self._log_curvatures = self.weights.logs[0].copy()
        self.log_weights[self.anchor] = -np.inf

    def _choose_drift(self) -> None:
        """It is 0 in each direction where the forces nearly cancel."""
        system, rows, self.slopes = self.system, self.basis.floats, ()
        self.live[self.anchor] = False
        sizes = np.exp(self.weights.logs[0] - float(self.log_time))
        lead, others = rows[self.anchor], sizes * self.live
        full = system.clock.period if system.law.divisor == "loss" else sizes.sum()
        force = sizes.sum() * lead + others @ rows
        self.free = 3 * np.abs(force) > full * np.abs(lead) + others @ np.abs(rows)

    @property
    def drift(self) -> Drift:
        clock, free = self.system.clock, tuple(map(int, np.flatnonzero(self.free)))
        speed = self.system.problem.step * clock.period / (clock.power or 1)
        return self.basis.drift_along(self.anchor, free, speed, clock.law.divisor == "length")

    def longest(self) -> float:
        return min(super().longest(), _LONGEST_CYCLE_PANEL if self.log_skew.any() else math.inf)

    def leverage(self, end: Moment) -> Ball:
        if not self.system.speed_varies:
            return arb(1)
        return self.system.clock.s(end) * arb(self.basis.log_spread).exp()


def _weights(found: Forces, log_times: Floats | float) -> Weights:
    ones = np.ones_like(found.logs)
    return Weights(found.logs + log_times, ones, found.margins, ones > 0, None)


class NormalisedEquations(Equations):
    """The equations in floats. Every direction moves."""

    frame: NormalisedFrame

    def restrict(self, moving: Indices) -> None:
        frame, clock = self.frame, self.frame.system.clock
        super().restrict(moving)
        self._scale = np.exp(self.log_times) * self.kappa
        self._speed = float(clock.step()) / float(clock.power or 1)
        self._drift = (
            -_lag(clock, self._s, 9)[:, None] * self.kappa * floats(frame.drift.coordinates)
        )

    def _move_to(self, values: Floats, change: float) -> None:
        frame, system, batch = self.frame, self.frame.system, self.frame.system.batch
        self.values, growth, rows = values, frame.growth[:batch], self.rows[:batch]
        arguments = frame.float_exponents[:batch] + self.spans * growth - values @ rows.T
        heading = self.operator @ values / (self.kappa * self._pace[:, None] * self._speed)
        self.found = found = forces(
            system,
            frame.anchor,
            rows,
            arguments,
            growth,
            frame.free,
            None if system.cyclic else heading,
        )
        self.weights = _weights(found, self.log_times)
        self.logs = self.weights.logs + self.log_kappa
        self.sizes = np.exp(self.logs)
        # The anchor's own margin matters only while the logistic loss differs from its tail.
        self._pull = np.exp(-found.margins.min(axis=1).clip(0)) * (system.loss == LOGISTIC)
        self.weights.slopes[:, frame.anchor] = np.minimum(self._pull * self._s, 1)
        blocks = found.blocks * self._scale[:, :, None] * (self.skew / self.skew[:, None])
        if not np.isfinite(blocks).all() or np.isnan(self.logs).any():
            raise Rejected
        self.linear.move_to(blocks, change)

    def _residual(self) -> Floats:
        return self.found.excess * self._scale - self._motion()

    def is_convex(self) -> bool:
        return not self.frame.system.cyclic and (self._pull * self._s).max() < 1e-6

    def levers(self, compliances: Floats) -> Floats:
        anchor, rows = self.frame.anchor, np.abs(self.rows)
        lead, rows[anchor] = rows[anchor].copy(), 0
        # A row that gains takes its share from all the others, and turns the direction.
        others = self.sizes @ rows / self.sizes.sum(axis=1, keepdims=True)
        direction = np.abs(self.found.direction)
        compliances = compliances + inner(compliances, direction) * direction
        shared: Floats = inner(compliances, others + self._pull[:, None] * lead)
        result: Floats = compliances @ rows.T + shared
        return result

    def magnitudes(self) -> Floats:
        found = super().magnitudes()
        found[self.frame.anchor] = 100
        return found


class NormalisedResidual(Residual):
    """The same in balls. The arguments are −margins, less the anchor's if all are in the tail."""

    _equations: NormalisedEquations

    def _set_lines(self) -> None:
        frame, system = self._equations.frame, self._system
        exact = self._exact = self._exact[self._exact < system.batch]
        anchor = int(np.flatnonzero(exact == frame.anchor)[0])
        table = np.vstack(
            [frame.exponents[exact], frame.drift.growth[exact], frame.basis.rows[exact].T]
        )
        lead, table[:, anchor] = table[:, [anchor]], arb(0)
        self._lead, self._basis_rows = lead[2:, 0], table[2:].T
        self._lines, self._seen_rows = np.split(table if self._pure else table + lead, [2])
        self._shifts = matrix(self._seen_rows) * -1
        self._arguments = matrix(self._times) * matrix(self._lines)
        mass = self._basis_mass = system.mass()[exact, None]
        self._mass, self._group_mass = matrix(mass), matrix(mass[:: system.group])
        self._rows = matrix(self._basis_rows * mass if system.counted else self._basis_rows) * 1
        self._force_factors = self._tail_factors * frame.log_time.exp()
        self._needs_loss = system.law.divisor == "loss" and not self._pure
        # The light rows keep the shares that the floats gave them.
        found, light = self._equations.found, self._in_floats
        self._light = found.shares[:, light] @ self._equations.rows[light]
        self._light_deficit, shares = (
            entries(matrix(x[:, light].sum(axis=1, keepdims=True)))
            for x in (found.deficits, found.shares)
        )
        self._heavy = 1 - self._light_deficit - shares

    def use_recurrence(self, discrete: bool) -> None:
        super().use_recurrence(discrete)
        frame, clock = self._equations.frame, self._system.clock
        self._to_heading = ball(clock.power or 1) / (self._kappa * self._pace * clock.step())
        # The lag is multiplied by s, which is no more than t.
        lag = _lag(
            clock, self._s, 2 + int((5 - frame.log_tolerance) / clock.log_ticks(frame.float_s))
        )
        self._constant = -np.outer(lag * self._kappa, frame.drift.coordinates)

    def estimate(self) -> Balls | None:
        system, group = self._system, self._system.group
        if system.cyclic or len(self._exact) < MANY_ROWS:
            return None
        motion, mass = self._motion(), twofold.of(self._basis_mass)
        pulls = odds = self._twofold_tails(twofold.of(self._seen_rows.T), self._lines)
        if not self._pure:
            pulls, totals = twofold.logistic(odds, odds, group)
        rows = twofold.multiply(twofold.of(self._basis_rows), mass)
        sums = [twofold.product(pulls, rows), twofold.product(pulls, mass)]
        if self._needs_loss:
            sums.append(
                twofold.product(twofold.log1p(totals), (mass[0][::group], mass[1][::group]))
            )
        if not all(np.isfinite(high + low).all() for high, low in sums):
            return None
        found = [entries(matrix(high) + matrix(low)) for high, low in sums]
        return self._less_motion(self._excess(found, motion) * self._force_factors[:, None], motion)

    def _balance(self, motion: Balls) -> Balls:
        system, period, arguments = self._system, self._system.clock.period, self._arguments.mid()
        total = excess = self._excess(self._sums(arguments), motion)
        for _ in range(period - 1):
            arguments += matrix(np.tile(self._lines[1] / period, (len(excess), 1)))
            arguments += matrix(excess) * self._shifts * system.clock.step()
            total = total + (excess := self._excess(self._sums(arguments), motion))
        return self._less_motion(total * self._force_factors[:, None], motion)

    def _sums(self, arguments: arb_mat) -> list[Balls]:
        """The rows' force on the differences, their total pull, and their loss if it differs."""
        system, nodes = self._system, arguments.nrows()
        if self._pure:
            found = list(map(arb.exp, arguments.entries()))
        elif self._needs_loss:
            found, losses = system.pulls_and_losses(arguments.entries())
        else:
            found = system.pulls((-arguments).entries())
        pulls = arb_mat(nodes, arguments.ncols(), found)
        sums = [pulls * self._rows, pulls * self._mass]
        if self._needs_loss:
            sums.append(arb_mat(nodes, len(losses) // nodes, losses) * self._group_mass)
        return list(map(entries, sums))

    def _excess(self, sums: list[Balls], motion: Balls) -> Balls:
        system, free = self._system, self._equations.frame.free
        mean = sums[0] * (self._heavy / sums[-1])
        mean = mean + self._light if self._light.any() else mean
        if system.law.divisor == "length":
            heading = None if system.cyclic else motion * self._to_heading[:, None]
            excess: Balls = unit_excess(self._lead, free, mean, heading)[0]
            return excess
        deficit = self._light_deficit
        if self._needs_loss:
            deficit = deficit + (1 - sums[1] / sums[2]) * self._heavy
        return np.asarray(mean + self._lead * ~free - deficit * self._lead)
