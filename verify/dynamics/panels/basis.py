"""An orthonormal basis that is graded by the current weights of the rows.

The heaviest row gives the first direction, the heaviest of what is left the second, and so on.
The directions are exact, so a row in the span of the first k has exact zeros after them. Forces
that are hundreds of orders of magnitude apart then never meet in one equation, and floats can
solve it. Floats only choose the order: a poor choice costs time, not accuracy.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz_mat

from verify.dynamics.arrays import Balls, Floats, Indices, array, entries, floats
from verify.dynamics.panels.clock import LN10
from verify.dynamics.panels.rows import Rows, unit_rows
from verify.errors import Inconclusive
from verify.numbers import ball, precision, to_fmpq

SCALE_DIGITS = 120
"""Every nonzero component of a row must lie within this many powers of ten of 1."""
_ROUNDING = 1e-15
_SLACK = math.log(30)

Slopes: TypeAlias = tuple[tuple[int, Fraction], ...]


@dataclass(frozen=True)
class Drift:
    """An exact velocity v per unit of the clock, and what it does to each row."""

    numerators: Balls
    denominator: arb
    coordinates: Balls
    """v in the basis."""
    growth: Balls
    """How fast the logarithm of each row's weight grows with s, the step included."""

    def vector(self) -> Balls:
        """v at the current precision."""
        result: Balls = self.numerators / self.denominator
        return result


class Basis:
    """Gram–Schmidt on the ``pivots``, which are rows that span the data."""

    def __init__(self, system: Rows, pivots: list[int], digits: int) -> None:
        self.system, self.pivots, self.rank = system, pivots, len(pivots)
        self._integers = _orthogonalised([system.numerators[n] for n in pivots])
        self._products = system.integers * self._integers.transpose()
        self.digits = 0
        self.refine(digits)
        self.floats: Floats = floats(self.rows)
        self.nonzero = entries(self._products).astype(bool)
        with np.errstate(divide="ignore"):
            self.logs: Floats = np.log(np.abs(self.floats))
        self.log_diagonal: Floats = self.logs[pivots, np.arange(self.rank)]
        least = (self.logs[self.nonzero] if system.checked else self.log_diagonal).min()
        if max(self.logs.max(), -least) > SCALE_DIGITS * LN10:
            raise Inconclusive(
                f"the rows have components outside 1e-{SCALE_DIGITS} to 1e{SCALE_DIGITS}, "
                "the limit of the long-horizon method. Rescale the columns."
            )
        self.log_spread = system.log_reach - min(0.0, float(self.log_diagonal.min()))
        """The logarithm of how much the data can magnify an error in w."""

    def refine(self, digits: int) -> None:
        """Have ``directions`` and ``rows`` (the data in this basis) to at least ``digits``."""
        if digits <= self.digits:
            return
        self.digits = digits + 20
        with precision(self.digits):
            integers = entries(self._integers)
            self._squares = (integers**2).sum(axis=1)
            self._lengths = array(arb(square).sqrt() for square in self._squares)
            self.directions: Balls = integers / self._lengths[:, None]
            bottoms = array(map(arb, self.system.denominators))
            self.rows: Balls = entries(self._products) / self._lengths / bottoms[:, None]
        self._drifts: dict[object, Drift] = {}

    def suits(self, log_weights: Floats, first: int) -> bool:
        """Whether, from direction ``first`` on, each pivot is still about the heaviest row."""
        scores = log_weights[:, None] + 2 * self.logs
        own = log_weights[self.pivots] + 2 * self.log_diagonal
        # A later pivot may be heavier, yet have no component along this direction.
        rivals = np.maximum(scores.max(axis=0), np.maximum.accumulate(own[::-1])[::-1])
        return bool((rivals <= own + _SLACK)[first:].all())

    def drift(self, slopes: Slopes, rate: Fraction, gain: Fraction) -> Drift:
        """The velocity along these directions that gives their pivots' margins these slopes.

        The loss's tail has this ``rate``, and the logarithm of the step has the slope ``gain``.
        """
        if slopes not in self._drifts:
            with precision(self.digits):
                self._drifts[slopes] = self._solve_drift(slopes, rate, gain)
        return self._drifts[slopes]

    def _solve_drift(self, slopes: Slopes, rate: Fraction, gain: Fraction) -> Drift:
        system, amounts = self.system, fmpq_mat(1, self.rank)
        for k, slope in slopes:
            row = self.pivots[k]
            known = sum((amounts[0, i] * self._products[row, i] for i in range(k)), fmpq(0))
            wanted = to_fmpq(slope * system.denominators[row])
            amounts[0, k] = (wanted - known) / self._products[row, k]
        return self._drift_of(amounts, rate, gain)

    def _drift_of(self, amounts: fmpq_mat, rate: Fraction, gain: Fraction) -> Drift:
        tops, bottom = amounts.numer_denom()
        wholes = array(self.system.denominators) * (bottom * rate.denominator)
        velocity = tops * self._integers
        # The rows are short integers, and their products with the basis are long ones.
        gains = array((self.system.integers * velocity.transpose()).entries()) * rate.numerator
        growth = wholes * gain.numerator - gains * gain.denominator
        return Drift(
            array(map(arb, velocity.entries())),
            arb(bottom),
            array(tops.entries()) * self._lengths / bottom,
            array(map(arb, growth)) / (wholes * gain.denominator),
        )

    def drift_along(self, row: int, free: tuple[int, ...], speed: Fraction, unit: bool) -> Drift:
        """``speed`` times a row's part in the ``free`` directions, first made ``unit`` if asked."""
        if free not in self._drifts:
            amounts, square = fmpq_mat(1, self.rank), fmpq(0)
            for k, length in zip(free, self._squares[list(free)], strict=True):
                part = fmpq(self._products[row, k], self.system.denominators[row])
                amounts[0, k], square = part / length, square + part * part / length
            # The drift multiplies s, so it needs many more digits than the rest.
            with precision(self.digits + 2 * SCALE_DIGITS + 100):
                plain = self._drift_of(amounts, Fraction(1), Fraction(0))
                by = ball(speed) / (arb(square).sqrt() if unit and square else 1)
                self._drifts[free] = Drift(
                    plain.numerators,
                    plain.denominator / by,
                    plain.coordinates * by,
                    plain.growth * by,
                )
        return self._drifts[free]


def _orthogonalised(rows: list[list[int]]) -> fmpz_mat:
    """Integer multiples of the Gram–Schmidt vectors, by fraction-free elimination."""
    pivots = fmpz_mat(rows)
    gram = (pivots * pivots.transpose()).tolist()
    *_, upper = fmpz_mat([left + row for left, row in zip(gram, rows, strict=True)]).fflu()
    return fmpz_mat([row[len(rows) :] for row in upper.tolist()])


def choose_pivots(system: Rows, log_weights: Floats, kept: list[int]) -> list[int]:
    """Extend ``kept`` greedily by the row with the most weight outside the span so far."""
    pivots = list(kept)
    residuals, log_norms = system.units.copy(), system.log_norms.copy()
    noise = np.full(system.size, _ROUNDING)
    if pivots:
        _project_exactly(system, pivots, residuals, log_norms, np.arange(system.size))
    while len(pivots) < system.rank:
        lengths = np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
        scores = log_weights + 2 * (log_norms + np.log(lengths + noise))
        best = int(scores.argmax())
        doubtful = (lengths < 1e4 * noise) & (log_norms > -np.inf)
        if doubtful[best]:
            _project_exactly(system, pivots, residuals, log_norms, np.flatnonzero(doubtful))
            noise[doubtful] = _ROUNDING
            continue
        pivots.append(best)
        direction = residuals[best] / lengths[best]
        along = residuals @ direction
        residuals -= np.outer(along, direction)
        noise = np.hypot(noise, along * (noise[best] / lengths[best]))
        log_norms[best] = -np.inf
    return pivots


def _project_exactly(
    system: Rows, pivots: list[int], residuals: Floats, log_norms: Floats, rows: Indices
) -> None:
    """Replace the float residuals of ``rows`` by exact ones, rounded and of unit length."""
    span = fmpz_mat([system.numerators[n] for n in pivots])
    inverse, bottom = fmpq_mat(span * span.transpose()).solve(fmpq_mat(span)).numer_denom()
    chosen = fmpz_mat([system.numerators[n] for n in rows])
    exact = chosen * bottom - chosen * span.transpose() * inverse
    residuals[rows], logs = unit_rows([list(map(int, row)) for row in exact.tolist()])
    log_norms[rows] = logs - [math.log(system.denominators[n] * int(bottom)) for n in rows]
