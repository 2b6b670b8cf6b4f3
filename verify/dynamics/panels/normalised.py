"""Panels for descent that is divided by the loss, or by the length of the gradient.

Its force is a mean of the rows, so the weights never die. Write it as x* + Σ q_n·(x_n − x*), for
the heaviest row x*, the anchor. The shares q_n depend on differences of margins, so the basis is
graded by the differences of rows. The drift is the part of x* in the directions where the mean
does not cancel it. Only the force's excess over that drift is ever formed, since its error is
multiplied by s.

Arrays over rows hold the differences, but x* itself in the anchor's place.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from verify.dynamics.arrays import Balls, Floats, Indices, entries, floats, matrix
from verify.dynamics.panels import twofold
from verify.dynamics.panels.basis import Drift
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import Clock, Moment, like
from verify.dynamics.panels.frame import HUGE, Frame, State
from verify.dynamics.panels.newton import Equations, Rejected
from verify.dynamics.panels.polish import MANY_ROWS, Residual
from verify.dynamics.panels.system import System
from verify.dynamics.panels.weights import Weights, log_pulls, log_totals
from verify.losses import LOGISTIC
from verify.numbers import Ball, ball

_KEEP_ANCHOR = math.log(30)
_CANCELLED = math.log(1e8)
_LONGEST_CYCLE_PANEL = 18
"""In σ. The distance travelled is then only known to floats relative to s at the panel's end."""


def _inner(left: Any, right: Any) -> Any:
    return (left * right).sum(axis=-1, keepdims=True)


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


def _unit_excess(lead: Any, free: Any, mean: Any, heading: Any) -> tuple[Any, Any, Any]:
    """f/‖f‖ less the drift's direction, for f = lead + mean; ‖f‖; and f's direction.

    It works on floats and on balls. ``heading`` is the velocity less the drift, over the speed.
    With it, ‖f‖ is taken as f along the velocity. The solution is the same, but an error δ across
    the path no longer shows as δ² along it.
    """
    drift = lead * free
    size = np.sqrt(_inner(drift, drift))
    ahead = drift / size if size[0] > 0 else drift
    rest = lead * ~free + mean
    if heading is None:
        length = np.sqrt(_inner(drift + rest, drift + rest))
        direction = (drift + rest) / length
        return direction - ahead, length, direction
    speed = np.sqrt(_inner(ahead + heading, ahead + heading))
    turn = (heading - ahead * (_inner(2 * ahead + heading, heading) / (speed + 1))) / speed
    loss = size * _inner(turn, turn) / 2 - _inner(rest, ahead + turn)
    return (rest + ahead * loss) / (size - loss), size - loss, ahead + turn


def _log_shares(system: System, exponents: Floats, level: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's share, from its margin ``level`` − exponent; its part of 1 − Σ; its pull."""
    logs, margins = exponents + np.log(system.counts[: system.batch]), level - exponents
    surplus = pulls = np.zeros_like(logs)
    if system.loss == LOGISTIC:
        totals, plain = log_totals(system, margins), log_pulls(system, margins)
        logs, pulls = np.where(level > 0, logs - totals, logs - exponents + plain), np.exp(plain)
        if system.law.divisor == "loss":
            # A group's loss over its total pull, less 1.
            series = totals / 2 + totals**2 / 12
            surplus = np.where(totals < 1e-4, series, totals / -np.expm1(-totals) - 1)
    logs = logs - np.logaddexp.reduce(logs + np.log1p(surplus), axis=1, keepdims=True)
    return logs, np.exp(logs) * surplus, pulls


@dataclass(frozen=True)
class _Forces:
    """One tick at each node, in floats and for a step of 1."""

    logs: Floats
    """The weights of the rows, update after update."""
    margins: Floats
    excess: Floats
    blocks: Floats
    direction: Floats
    shares: Floats
    deficits: Floats
    """These three are those of the last update."""


def _forces(
    system: System,
    anchor: int,
    rows: Floats,
    arguments: Floats,
    growth: Floats | float = 0,
    free: NDArray[np.bool_] | None = None,
    heading: Floats | None = None,
) -> _Forces:
    """From each row's ``arguments`` −x·w. With no directions ``free``, only the weights count."""
    step = float(system.clock.step())
    wanted, free = free is not None, np.zeros(rows.shape[1], bool) if free is None else free
    lead, differences = rows[anchor], rows * (np.arange(len(rows)) != anchor)[:, None]
    all_logs, all_margins, total = [], [], np.zeros((len(arguments), len(lead)))
    blocks = np.zeros((*total.shape, len(lead) * wanted))
    for _ in range(system.clock.period):
        level, exponents = -arguments[:, [anchor]], arguments.copy()
        exponents[:, anchor] = 0
        logs, deficits, pulls = _log_shares(system, exponents, level)
        shares, deficit = np.exp(logs), deficits.sum(axis=1, keepdims=True)
        mean = shares @ differences
        if system.law.divisor == "loss":
            excess = np.where(free, -deficit, shares.sum(axis=1, keepdims=True)) * lead + mean
            length, direction = np.ones_like(level), 0 * mean
        else:
            excess, length, direction = _unit_excess(lead, free, mean, heading)
        if wanted:
            block = _covariance(system, lead, differences, shares, deficit, pulls)
            block -= ((lead + mean) / length)[:, :, None] * (direction[:, None, :] @ block)
            block /= length[:, :, None]
            blocks += block - block @ blocks * step if system.cyclic else block
        all_logs.append(logs - np.log(length))
        all_margins.append(level - exponents)
        total += excess
        arguments = arguments + growth / system.clock.period - step * excess @ rows.T
    return _Forces(
        np.hstack(all_logs), np.hstack(all_margins), total, blocks, direction, shares, deficits
    )


def hessians(system: System, margins: Floats) -> Floats:
    """Minus the derivative of a step of 1 by w, at each line of margins. NaN if it is not known."""
    anchor, rows = int(margins[0].argmin()), system.floats()
    others = np.arange(system.size) != anchor
    rows, arguments = rows - np.outer(others, rows[anchor]), margins[:, [anchor]] * others - margins
    found = _forces(system, anchor, rows, arguments, free=np.zeros(system.dimension, bool))
    # Where the gradient cancels to next to nothing, floats do not know its direction.
    known = found.logs.max() + system.log_norms.max() < _CANCELLED or system.law.divisor == "loss"
    return found.blocks if known else found.blocks * np.nan


def _covariance(
    system: System, lead: Floats, rows: Floats, shares: Floats, deficit: Floats, pulls: Floats
) -> Floats:
    """Minus the derivative of the mean. The anchor enters only through the logistic loss."""
    mean, live = shares @ rows, shares.any(axis=0)
    curvatures = shares if system.group > 1 else shares * (1 - pulls)
    block: Floats = rows[live].T @ (curvatures[:, live, None] * rows[live])
    block -= mean[:, :, None] * mean[:, None, :]
    if not pulls.any():
        return block
    across = deficit * (mean + (1 - deficit) * lead / 2)
    if system.group > 1:
        shape = len(shares), -1, system.group, len(lead)
        left, right = ((x[:, :, None] * (rows + lead)).reshape(shape) for x in (shares, pulls))
        block -= left.sum(axis=2).transpose(0, 2, 1) @ right.sum(axis=2)
    else:
        across -= (shares * pulls) @ (rows + lead / 2)
    crossed = lead[:, None] * across[:, None, :]
    return block + crossed + crossed.transpose(0, 2, 1)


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
        logs = _log_shares(system, gaps[None], np.array([[float(least)]]))[0][0]
        if self.anchor < 0 or logs[self.anchor] < logs.max() - _KEEP_ANCHOR:
            self.anchor = int(logs.argmax())
            self.rows = system.around(self.anchor)
        self.exponents = margins[self.anchor] - margins
        self.exponents[self.anchor] = -margins[self.anchor]
        self.float_exponents = np.clip(floats(self.exponents), -HUGE, HUGE)
        found = _forces(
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


def _weights(found: _Forces, log_times: Floats | float) -> Weights:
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
        self.found = found = _forces(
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
        compliances = compliances + _inner(compliances, direction) * direction
        shared: Floats = _inner(compliances, others + self._pull[:, None] * lead)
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
            excess: Balls = _unit_excess(self._lead, free, mean, heading)[0]
            return excess
        deficit = self._light_deficit
        if self._needs_loss:
            deficit = deficit + (1 - sums[1] / sums[2]) * self._heavy
        return np.asarray(mean + self._lead * ~free - deficit * self._lead)
