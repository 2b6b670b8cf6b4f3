"""Polynomials on [−1, 1] that vanish at −1, held as values at the other Chebyshev–Lobatto nodes.

The divided difference (p(x + h) − p(x))/h comes from the barycentric formula, in a form that does
not cancel however small h is. At h = 0 it is the derivative.
"""

from functools import cached_property, lru_cache

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from verify.dynamics.arrays import Balls, Floats, array, entries, matrix
from verify.numbers import Ball


def _barycentric_weights(degree: int) -> Floats:
    """Row j has the weights of all nodes, with that of node j + 1 itself set to zero."""
    weights = np.tile((-1.0) ** np.arange(degree + 1), (degree, 1))
    weights[:, [0, -1]] /= 2
    np.fill_diagonal(weights[:, 1:], 0)
    return weights


class FloatGrid:
    """The nodes of one degree in floats. ``positions`` are (x + 1)/2."""

    def __init__(self, degree: int) -> None:
        self.degree = degree
        half = np.pi / (2 * degree) * np.arange(degree + 1)
        self.positions: Floats = np.sin(half[1:]) ** 2
        self._gaps = 2 * np.sin(half[1:, None] + half) * np.sin(half[1:, None] - half)
        np.fill_diagonal(self._gaps[:, 1:], 4)
        self._weights = _barycentric_weights(degree)
        self.own_weights: Floats = np.resize([-1.0, 1.0], degree)
        self.own_weights[-1] /= 2
        self.derivative = self.differences(np.zeros(degree))
        transform = chebyshev_values(2 * self.positions - 1, degree).T * (2 / degree)
        transform[:, -1] /= 2
        transform[[0, -1]] /= 2
        self.to_coefficients: Floats = transform

    def differences(self, shifts: Floats) -> Floats:
        """The matrix from values to divided differences, with one shift h for each node."""
        terms = self._weights / (self._gaps + shifts[:, None])
        sums = terms.sum(axis=1)
        np.fill_diagonal(terms[:, 1:], -sums)
        result: Floats = terms[:, 1:] / (self.own_weights + shifts * sums)[:, None]
        return result


def chebyshev_values(x: Floats, degree: int) -> Floats:
    """T_0 to T_degree at each point."""
    return np.cos(np.arccos(np.clip(x, -1, 1))[:, None] * np.arange(degree + 1))


@lru_cache(maxsize=64)
def float_grid(degree: int) -> FloatGrid:
    """The shared grid of this degree."""
    return FloatGrid(degree)


class Grid:
    """The nodes of one degree in balls. Use it only at the precision that made it."""

    def __init__(self, degree: int) -> None:
        self.degree = degree
        # Nodes crowd at the ends, so their gaps need more digits than they themselves do.
        with ctx.workprec(ctx.prec + 40):
            self._cosines = array(arb.cos_pi_fmpq(fmpq(k, degree)).mid() for k in range(2 * degree))
            self._nodes = -self._cosines[: degree + 1]
        self.positions: Balls = (self._nodes[1:] + 1) / 2

    @cached_property
    def _gaps(self) -> Balls:
        gaps: Balls = self._nodes[1:, None] - self._nodes
        np.fill_diagonal(gaps[:, 1:], arb(4))
        return gaps

    @cached_property
    def _weights(self) -> Balls:
        shared = array(arb(k / 2) for k in range(-2, 3))
        weights: Balls = shared[(2 * _barycentric_weights(self.degree) + 2).astype(int)]
        return weights

    def differences(self, shifts: Balls | None) -> tuple[arb_mat, Balls]:
        """A matrix, and a factor for each of its rows, that give the divided differences."""
        size, own = self.degree, float_grid(self.degree).own_weights
        terms = self._weights / (self._gaps if shifts is None else self._gaps + shifts[:, None])
        square = matrix(terms[:, 1:])
        sums = entries(square * arb_mat(size, 1, [1] * size))[:, 0] + terms[:, 0]
        for j in range(size):
            square[j, j] = -sums[j]
        return square.mid(), 1 / (array(map(arb, own)) + (0 if shifts is None else shifts * sums))

    @cached_property
    def derivative(self) -> tuple[arb_mat, Balls]:
        """``differences`` with no shift."""
        return self.differences(None)

    @cached_property
    def to_coefficients(self) -> arb_mat:
        """The matrix from values to the coefficients of T_0 to T_degree."""
        size = self.degree
        k, j = np.ogrid[: size + 1, 1 : size + 1]
        halvings = (k % size == 0).astype(int) + (j == size)
        tables = np.stack([self._cosines * 2 / (size << times) for times in range(3)])
        return matrix(tables[halvings, k * (size - j) % (2 * size)]).mid()


@lru_cache(maxsize=32)
def _grid(degree: int, _bits: int) -> Grid:
    return Grid(degree)


def grid(degree: int) -> Grid:
    """The shared grid of this degree at the current precision."""
    return _grid(degree, ctx.prec)


def series_at(coefficients: arb_mat, x: Ball) -> arb_mat:
    """The row Σ_k T_k(x)·coefficients[k]."""
    values, double = [arb(1), x], 2 * x
    for _ in range(coefficients.nrows() - 2):
        values.append(double * values[-1] - values[-2])
    return arb_mat(1, len(values), values).mid() * coefficients
