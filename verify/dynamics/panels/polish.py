"""From a panel's float solution to full precision, by iterative refinement.

Each pass evaluates the residual of the true recurrence in high precision and cancels it with the
float Jacobian, which gains about 13 digits.
"""

import math

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, array, entries, floats, matrix
from verify.dynamics.panels import twofold
from verify.dynamics.panels.chebyshev import grid
from verify.dynamics.panels.newton import Equations, IllConditioned
from verify.dynamics.panels.plan import Plan
from verify.losses import LOGISTIC
from verify.numbers import Ball, ball

_BEST_GAIN = math.log(1e-14)
_CAUTION = math.log(100)
MANY_ROWS = 16


class Residual:
    """The residual of a panel's equations at the current precision, as P is built up."""

    def __init__(self, equations: Equations, length: Ball, plan: Plan) -> None:
        frame, self._system = equations.frame, equations.frame.system
        self._equations, self._length = equations, length
        self._exact, self._pure = plan.exact, plan.pure
        self._in_floats = plan.in_floats
        self._light = equations.sizes[:, plan.in_floats] @ equations.rows[plan.in_floats]
        self._grid = grid(equations.grid.degree)
        spans = self._spans = array(
            (x.expm1() * frame.s).mid() for x in self._grid.positions * length
        )
        self._s = spans + frame.s
        self._kappa = array(x.sqrt() for x in self._s * (length / 2))
        self._tail_factors, clock = self._kappa, self._system.clock
        if clock.law.schedule:
            self._tail_factors = self._kappa * np.exp(clock.bend(self._s) - clock.bend(frame.s))
        self._times = np.stack([np.full(len(spans), arb(1)), spans], axis=1)
        self._set_lines()
        self.values = self._unweighed = self._unapplied = arb_mat(*equations.values.shape)

    def _set_lines(self) -> None:
        """The arguments of the weights are ``_arguments`` + P·``_shifts``."""
        system, frame, exact = self._system, self._equations.frame, self._exact
        rows = self._basis_rows = frame.basis.rows[np.ix_(exact, self._equations.moving)]
        growth, rate = frame.drift.growth[exact], ball(system.rate)
        self._rows = matrix(rows) * 1  # Rounded, since short numbers multiply faster.
        if self._pure:
            lines = [frame.exponents[exact], growth]
            self._shifts, self._force_factors = self._rows.transpose() * -rate, self._tail_factors
        else:
            lines = [frame.margins[exact], (ball(system.clock.slope) - growth) / rate]
            self._shifts, self._force_factors = self._rows.transpose(), self._time_factors()
        if spare := self._equations.values.shape[1] - rows.shape[1]:
            zeros = [0] * (spare * len(rows))
            self._shifts = arb_mat(rows.shape[1] + spare, len(rows), self._shifts.entries() + zeros)
        self._arguments = matrix(self._times) * matrix(np.stack(lines))
        if system.counted:
            self._basis_mass = system.mass()[exact, None]
            self._rows = matrix(rows * self._basis_mass)

    def _time_factors(self) -> Balls:
        """κ times the step for each unit of s."""
        gain, start = ball(self._system.clock.slope), self._equations.frame.log_time
        result: Balls = self._tail_factors * array(
            x.mid().exp() for x in self._spans * gain + start
        )
        return result

    def use_recurrence(self, discrete: bool) -> None:
        """Set up the left side: whole ticks, or their limit where the difference is negligible."""
        equations, law, beta = self._equations, self._system.law, ball(self._system.momentum)
        speeds = equations.frame.drift.coordinates[equations.moving]
        self._operators: list[tuple[arb_mat, Balls]] = []
        self._ahead: Balls | None = None
        if discrete:
            self._pace = np.full(len(self._s), arb(0))
            for ticks, share in ((1, arb(1)), (-1, beta))[: 1 + law.remembers]:
                in_s, pace = self._system.clock.advance(self._s, ticks)
                in_sigma = np.log1p(in_s / self._s)
                square, factors = self._grid.differences(in_sigma * (2 / self._length))
                factors = factors * in_sigma
                scale = pace / in_s * self._s * share / self._kappa
                self._operators.append((square, (factors * scale)[:, None]))
                self._pace = self._pace + pace * share
            if law.lookahead:
                self._ahead = (factors * (-2 * ball(law.lookahead) / self._length))[:, None]
                self._unweighed = matrix(np.outer(in_s * -ball(law.lookahead), speeds))
        else:
            square, factors = self._grid.derivative
            self._operators.append((square, (factors * (1 - beta) / self._kappa)[:, None]))
            self._pace = np.full(len(self._s), 1 - beta)
        self._constant = np.outer(self._pace * self._kappa, speeds)
        self._applied = [arb_mat(*equations.values.shape) for _ in self._operators]
        if law.decay:
            frame = equations.frame
            self._decay = self._time_factors()[:, None] * ball(law.decay)
            start = frame.basis.directions[equations.moving] @ frame.state.w
            self._constant += self._decay * (start + np.outer(self._spans, speeds))

    def add(self, change: arb_mat) -> None:
        """Add to P. A change has few bits, so the linear parts are cheap to bring up to date."""
        self.values = self.values + change
        self._unweighed, self._unapplied = self._unweighed + change, self._unapplied + change

    def evaluate(self) -> Balls:
        """Force minus motion at each node."""
        motion = self._motion()
        self._arguments += self._unweighed.mid() * self._shifts
        self._unweighed = arb_mat(*motion.shape)
        return self._balance(motion)

    def _motion(self) -> Balls:
        """P's part of the left side."""
        parts = []
        for index, (square, factors) in enumerate(self._operators):
            change = square * self._unapplied
            self._applied[index] += change
            parts.append(entries(self._applied[index]) * factors)
        if self._ahead is not None:
            self._unweighed = self._unweighed + matrix(entries(change) * self._ahead)
        if self._system.law.decay:
            parts.append(entries(self.values) * self._decay)
        self._unapplied = arb_mat(*parts[0].shape)
        motion: Balls = sum(parts[1:], parts[0])
        return motion

    def _balance(self, motion: Balls) -> Balls:
        force = entries(self._weights() * self._rows) * self._force_factors[:, None]
        return self._less_motion(force + self._light if self._light.any() else force, motion)

    def _less_motion(self, force: Balls, motion: Balls) -> Balls:
        result: Balls = force - self._constant - motion
        return result

    def estimate(self) -> Balls | None:
        """The same at the float solution, to about 25 digits, if that is worth the set-up."""
        system = self._system
        if not system.built_in or system.cyclic or len(self._exact) < MANY_ROWS:
            return None
        motion, rows = self._motion(), twofold.of(self._basis_rows)
        counted = twofold.multiply(rows, twofold.of(self._basis_mass)) if system.counted else rows
        high, low = twofold.product(self._twofold_weights(rows), counted)
        if not np.isfinite(high + low).all():
            return None
        force = entries(matrix(high) + matrix(low)) * self._tail_factors[:, None]
        return self._less_motion(force + self._light if self._light.any() else force, motion)

    def _twofold_weights(self, rows: twofold.Pair) -> twofold.Pair:
        frame = self._equations.frame
        lines = np.stack([frame.exponents, frame.drift.growth])[:, self._exact]
        tails = self._twofold_tails(rows, lines)
        if self._pure or self._system.loss != LOGISTIC:
            return tails
        factors = twofold.of((self._tail_factors / self._force_factors)[:, None])
        return twofold.logistic(tails, twofold.multiply(tails, factors), self._system.group)[0]

    def _twofold_tails(self, rows: twofold.Pair, lines: Balls) -> twofold.Pair:
        """The exponentials of the ``lines`` in s − s_a, less P along the rows."""
        values = self._equations.values[:, : rows[0].shape[1]]
        seen = (values, 0 * values) if self._ahead is None else twofold.of(entries(self._unweighed))
        times, steps = twofold.of(self._times), twofold.of(lines)
        left = np.hstack([seen[0], times[0]]), np.hstack([seen[1], times[1]])
        right = np.vstack([-rows[0].T, steps[0]]), np.vstack([-rows[1].T, steps[1]])
        return twofold.exp(twofold.product(left, right))

    def _weights(self) -> arb_mat:
        system, arguments = self._system, self._arguments.mid()
        if self._pure:
            pulls = list(map(arb.exp, arguments.entries()))
        elif system.cyclic:
            return self._cyclic_weights(entries(arguments))
        else:
            pulls = system.pulls(arguments.entries())
        return arb_mat(arguments.nrows(), arguments.ncols(), pulls)

    def _cyclic_weights(self, margins: Balls) -> arb_mat:
        """Each update sees w as the earlier updates of the epoch have left it."""
        system, step = self._system, self._system.clock.step()
        rows, unit = system.rows()
        rows = rows[self._exact] * unit
        pushes = rows * (system.mass()[self._exact] * step)[:, None]
        moved, pulls = arb_mat(len(margins), system.dimension), np.empty_like(margins)
        for first in range(0, len(rows), system.batch):
            turn = slice(first, first + system.batch)
            part = matrix(rows[turn])
            seen = margins[:, turn] + entries(moved * part.transpose())
            found = system.pulls([u.mid() for u in seen.ravel()])
            pulls[:, turn] = array(found).reshape(seen.shape)
            moved = (moved + matrix(pulls[:, turn]) * matrix(pushes[turn])).mid()
        return matrix(pulls)


def _rounding(equations: Equations, residual: Balls) -> float:
    """How many tolerances the radii of the residual could move P."""
    log_units = equations.log_units
    unit = arb(float(log_units.min())).exp()
    radii = floats(array(x.rad() * unit for x in residual.ravel())).reshape(residual.shape)
    moves = np.abs(equations.correction(radii, 0.1)) * np.exp(log_units - log_units.min())
    if not moves.max() < 300:
        raise IllConditioned
    return float(moves.max())


def propose(equations: Equations, residual: Residual, log_noise: float) -> Floats | None:
    """Start P at the float solution, which is off by at most exp(``log_noise``) tolerances.

    If a cheap first correction is made, return its size in each direction, in the same units.
    """
    residual.add(matrix(equations.values))
    if (estimate := residual.estimate()) is None:
        return None
    step = equations.correction(floats(estimate))
    sizes: Floats = np.log(np.abs(step).max(axis=0)) + equations.log_units
    if not sizes.max() < log_noise + _CAUTION:
        return None
    residual.add(matrix(step))
    return sizes


def polish(equations: Equations, residual: Residual, previous: Floats | None) -> tuple[float, int]:
    """Refine P until its error is below the tolerance, after a correction of size ``previous``.

    Return that error as a multiple of the tolerance, and the number of passes.
    """
    frame, log_units = equations.frame, equations.log_units
    # Residuals are magnified by 2^power, since they soon fall out of the range of floats.
    power, rounding = 0, 0.0
    for count in range(1, 10 + frame.digits):
        exact = residual.evaluate()
        if count == 1:
            rounding = _rounding(equations, exact)
        step = equations.correction(floats(exact * arb(2) ** power if power else exact))
        if not np.isfinite(step).all():
            break
        residual.add(matrix(step) * arb(2) ** -power)
        largest = np.abs(step).max(axis=0)
        sizes = np.log(largest) + log_units - power * math.log(2)
        left = sizes
        if previous is not None:
            if count > 1 and sizes.max() > max(previous.max() - _CAUTION, 0):
                break
            gains = np.fmax(sizes - previous, max(sizes.max() - previous.max(), _BEST_GAIN))
            left = sizes + np.minimum(gains + _CAUTION, 0)
        if not (left > 3).any():
            return rounding + math.exp(np.fmax.reduce(left, initial=-np.inf)), count
        if frame.digits > 60:
            power -= math.frexp(largest.max())[1]
        previous = sizes
    raise IllConditioned
