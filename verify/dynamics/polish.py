"""From a panel's float solution to full precision, by iterative refinement.

Each pass evaluates the residual of the true recurrence in high precision and cancels it with the
float Jacobian, which gains about 13 digits.
"""

import math

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, Indices, array, entries, floats, matrix
from verify.dynamics.chebyshev import grid
from verify.dynamics.newton import Equations, Rejected
from verify.model.risk import weights
from verify.numbers import Ball, ball

_BEST_GAIN = math.log(1e-14)
_CAUTION = math.log(100)


class Residual:
    """The residual of a panel's equations at the current precision, as P is built up."""

    def __init__(
        self, equations: Equations, length: Ball, exact: Indices, light: Floats, pure: bool
    ) -> None:
        """Rows in ``exact`` are weighed in balls; ``light`` is the float force of all others.

        ``pure`` says that every such weight is its exponential tail, to the current precision.
        """
        frame = equations.frame
        system, self._system = frame.system, frame.system
        self._equations, self._length, self._exact, self._pure = equations, length, exact, pure
        self._grid = grid(equations.grid.degree)
        spans = array((x.expm1() * frame.s).mid() for x in self._grid.positions * length)
        self._s = spans + frame.s
        self._kappa = array(x.sqrt() for x in self._s * (length / 2))

        rows = frame.basis.rows[np.ix_(exact, equations.moving)]
        growth, rate = frame.drift.growth[exact], ball(system.rate)
        if pure:
            start, slope, self._shifts = frame.exponents[exact], growth, matrix(rows.T) * -rate
            self._force_factors = self._kappa
        else:
            start, slope, self._shifts = frame.margins[exact], (1 - growth) / rate, matrix(rows.T)
            self._force_factors = self._kappa * array(x.mid().exp() for x in spans + frame.log_time)
        times = np.stack([np.full(len(spans), arb(1)), spans], axis=1)
        self._arguments = matrix(times) * matrix(np.stack([start, slope]))
        counts = system.counts[exact]
        self._rows = matrix(rows * counts[:, None] if (counts > 1).any() else rows)
        self._light = light
        self.values = arb_mat(*equations.values.shape)

    def use_recurrence(self, discrete: bool) -> None:
        """Set up the left side: whole ticks, or their limit where the difference is negligible."""
        equations, beta = self._equations, ball(self._system.momentum)
        self._operators: list[tuple[arb_mat, Balls]] = []
        if discrete:
            t, pace = array(x.exp() for x in self._s), np.full(len(self._s), arb(0))
            for ticks, share in ((1, arb(1)), (-1, beta))[: 2 if self._system.momentum else 1]:
                in_s = array(x.log1p() for x in ticks / t)
                in_sigma = array(x.log1p() for x in in_s / self._s)
                square, factors = self._grid.differences(in_sigma * (2 / self._length))
                factors = factors * in_sigma * t * self._s * share / self._kappa
                self._operators.append((square, factors[:, None]))
                pace = pace + t * in_s * share
        else:
            square, factors = self._grid.derivative
            self._operators.append((square, (factors * (1 - beta) / self._kappa)[:, None]))
            pace = np.full(len(self._s), 1 - beta)
        speeds = equations.frame.drift.coordinates[equations.moving]
        self._constant = np.outer(pace * self._kappa, speeds)
        if self._light.any():
            self._constant = self._constant - self._light
        self._applied = [arb_mat(*equations.values.shape) for _ in self._operators]

    def add(self, change: arb_mat) -> None:
        """Add to P. A change has only 53 bits, so the linear parts are cheap to keep up."""
        self.values += change
        self._arguments += change * self._shifts
        for index, (square, _) in enumerate(self._operators):
            self._applied[index] += square * change

    def evaluate(self) -> Balls:
        """Force minus motion at each node."""
        total = entries(self._weights() * self._rows) * self._force_factors[:, None]
        total = total - self._constant
        for applied, (_, factors) in zip(self._applied, self._operators, strict=True):
            total = total - entries(applied) * factors
        result: Balls = total
        return result

    def _weights(self) -> arb_mat:
        system, arguments = self._system, self._arguments.mid()
        if self._pure:
            pulls = list(map(arb.exp, arguments.entries()))
        elif system.cyclic:
            return self._cyclic_weights(entries(arguments))
        else:
            pulls = weights(system.loss, arguments.entries(), system.group)
        return arb_mat(arguments.nrows(), arguments.ncols(), pulls)

    def _cyclic_weights(self, margins: Balls) -> arb_mat:
        """Each update sees w as the earlier updates of the epoch have left it."""
        system, step = self._system, self._system.clock.step()
        rows = system.rows()[self._exact]
        pushes = rows * (system.counts[self._exact] * step)[:, None]
        moved, pulls = arb_mat(len(margins), system.dimension), np.empty_like(margins)
        for first in range(0, len(rows), system.batch):
            turn = slice(first, first + system.batch)
            part = matrix(rows[turn])
            seen = margins[:, turn] + entries(moved * part.transpose())
            found = weights(system.loss, [u.mid() for u in seen.ravel()], system.group)
            pulls[:, turn] = array(found).reshape(seen.shape)
            moved = (moved + matrix(pulls[:, turn]) * matrix(pushes[turn])).mid()
        return matrix(pulls)


def _require_sharp(equations: Equations, residual: Balls, log_units: Floats) -> None:
    """The rounding errors in the residual must not be able to move P by the tolerance."""
    unit = arb(float(log_units.min())).exp()
    radii = floats(array(x.rad() * unit for x in residual.ravel())).reshape(residual.shape)
    moves = np.abs(equations.correction(radii)) * np.exp(log_units - log_units.min())
    if not moves.max() < 1:
        raise Rejected


def polish(equations: Equations, residual: Residual) -> tuple[float, int]:
    """Refine P until its error is below the tolerance.

    Return that error as a multiple of the tolerance, and the number of passes.
    """
    frame = equations.frame
    log_units = frame.log_scales[equations.moving] - frame.log_tolerance
    residual.add(matrix(equations.values))
    # Residuals are magnified by 2^power, since they soon fall out of the range of floats.
    power, previous = 0, None
    for count in range(1, 10 + frame.digits):
        exact = residual.evaluate()
        if count == 1:
            _require_sharp(equations, exact, log_units)
        step = equations.correction(floats(exact * arb(2) ** power if power else exact))
        if not np.isfinite(step).all():
            break
        residual.add(matrix(step) * arb(2) ** -power)
        largest = np.abs(step).max(axis=0)
        sizes = np.log(largest) + log_units - power * math.log(2)
        left = sizes
        if previous is not None:
            if sizes.max() > max(previous.max() - _CAUTION, 0):
                break
            gains = np.fmax(sizes - previous, max(sizes.max() - previous.max(), _BEST_GAIN))
            left = sizes + np.minimum(gains + _CAUTION, 0)
        if not (left > 0).any():
            return math.exp(np.fmax.reduce(left, initial=-np.inf)), count
        if frame.digits > 60:
            power -= math.frexp(largest.max())[1]
        previous = sizes
    raise Rejected
