"""The linear algebra of a panel in floats: a basis of modes, and GMRES in it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np

from verify.dynamics.arrays import Floats, Indices
from verify.dynamics.floats.field import Field

MOST_ITERATIONS = 40


class Modes:
    """The span of some rows, along the eigenvectors of their Hessian at one point.

    There the Jacobian of a panel is nearly one small matrix for each mode.
    """

    def __init__(self, field: Field, rows: Indices, pulls: Floats, shares: Floats) -> None:
        self.rows, self.shares = rows, field.shares.of_rows(rows)
        points = field.rows if len(rows) == len(field.rows) else field.rows[rows]
        span = None
        if len(rows) < points.shape[1]:
            span, upper = np.linalg.qr(points.T)
            points = upper.T
        pulls = pulls[rows] / (pulls[rows].max() or 1)
        values, vectors = np.linalg.eigh(self.shares.hessian(points, pulls, shares[rows]))
        self.axes: Floats = vectors if span is None else span @ vectors
        """Orthonormal columns."""
        self.points: Floats = points @ vectors
        """The rows, along the axes."""
        self.squares = self.points**2
        self._gains: Floats | float = 1.0
        if self.shares.owners is not None and shares.any():
            # A softmax couples its rows, which a sum over single rows leaves out.
            alone = (pulls * (1 - shares[rows])) @ self.squares
            self._gains = np.where(values > 1e-12 * values[-1], values / alone.clip(1e-300), 1)
        self.spread = values / (values[-1] or 1)
        """Each eigenvalue over the largest."""

    @cached_property
    def singles(self) -> Floats:
        """``points`` in 32 bits, which halves the cost of a product that need not be exact."""
        return cast(Floats, self.points.astype(np.float32))

    def stiffness(self, pulls: Floats, shares: Floats) -> Floats:
        """The Hessian's diagonal at each node."""
        diagonal: Floats = (pulls * (1 - shares)) @ self.squares
        return diagonal * self._gains


class Inverter:
    """Nearly solves (differences + stiffness)·x = b for each mode, which is a column of b."""

    def __init__(self, differences: Floats, modes: int) -> None:
        self._differences, self._known = differences, np.zeros((len(differences), modes))
        self._inverses = np.tile(np.linalg.inv(differences), (modes, 1, 1))

    def update(self, stiffness: Floats) -> None:
        """Invert again for the modes whose stiffness has changed much."""
        known, nodes = self._known, np.arange(len(stiffness))
        changed = (np.abs(stiffness - known) > 0.2 * (1 + known)).any(axis=0)
        blocks = np.tile(self._differences, (int(changed.sum()), 1, 1))
        known[:, changed] = stiffness[:, changed]
        blocks[:, nodes, nodes] += known.T[changed]
        self._inverses[changed] = np.linalg.inv(blocks)

    def __call__(self, right: Floats) -> Floats:
        """The x for each column."""
        found: Floats = (self._inverses @ right.T[:, :, None])[:, :, 0].T
        return found


def gmres(
    times: Callable[[Floats], Floats], right: Floats, goal: float
) -> tuple[Floats, float, int, float]:
    """An x with times(x) near ``right``, what is left of that, and the products that it took.

    Last comes the least factor by which ``times`` was seen to shrink a vector, or 1.
    """
    size = float(np.linalg.norm(right))
    if not size > goal:
        return right, size, 0, 1
    basis = np.empty((MOST_ITERATIONS + 1, right.size))
    basis[0] = right.ravel() / size
    matrix, null = np.zeros((MOST_ITERATIONS + 1, MOST_ITERATIONS)), np.ones(MOST_ITERATIONS + 1)
    for k in range(1, MOST_ITERATIONS + 1):
        new, column = times(basis[k - 1].reshape(right.shape)).ravel(), matrix[:, k - 1]
        column[:k] = basis[:k] @ new
        new -= column[:k] @ basis[:k]
        column[k] = math.sqrt(new @ new)
        basis[k] = new / (column[k] or 1)
        # The least residual lies along the vector that is orthogonal to every column.
        null[k] = -(null[:k] @ column[:k]) / (column[k] or 1e-150)
        left = size / math.sqrt(null[: k + 1] @ null[: k + 1])
        if not left > goal:
            break
    if not math.isfinite(left):
        return right, math.inf, k, 1
    weights, *_, gains = np.linalg.lstsq(matrix[: k + 1, :k], size * np.eye(k + 1)[0], rcond=0)
    return (weights @ basis[:k]).reshape(right.shape), left, k, min(float(gains[-1]), 1)
