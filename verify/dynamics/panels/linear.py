"""Solvers for a panel's linearised equations, operator·δ + blocks·δ = residual.

The operator couples the nodes and acts alike on every direction. Each node's block couples the
directions. Arrays have one line for each node.
"""

import math
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from verify.dynamics.arrays import Floats

MAX_DENSE = 6000
"""The most unknowns for which the whole matrix is formed. It then takes 300 MB."""
_MIN_ITERATIVE = 450
_MAX_ITERATIONS = 130
_TIER_DECADES = 11


class Singular(Exception):
    """The equations could not be solved."""


class Linearised:
    """The Jacobian at the latest point, with factors that may date from an earlier one."""

    def __init__(self, operator: Floats, kappa: Floats, units: Floats) -> None:
        """The operator's size is about 1/``kappa``.

        ``units`` weigh the directions when the size of a solution is judged.
        """
        self.operator, self._kappa, self._units = operator, kappa, units
        self._iterative = len(operator) * len(units) >= _MIN_ITERATIVE
        self._age = math.inf

    def move_to(self, blocks: Floats, change: float) -> None:
        """Take new blocks, whose weights differ from the last by about the fraction ``change``."""
        self.blocks = blocks
        self._age += change

    def scales(self) -> Floats:
        """The scaling of the unknowns that brings the diagonal near 1."""
        result: Floats = (np.abs(np.einsum("jkk->jk", self.blocks)) + self._inertia()) ** -0.5
        return result

    def _apply(self, step: Floats) -> Floats:
        return self._moved(step) + (self.blocks @ step[:, :, None])[:, :, 0]

    def _inertia(self) -> Floats:
        return 1 / self._kappa

    def _moved(self, step: Floats) -> Floats:
        return self.operator @ step

    def _fill(self, dense: Floats, scales: Floats) -> None:
        operator = self.operator.T * scales.T[:, :, None] * scales.T[:, None, :]
        np.einsum("kikj->kij", dense)[...] = operator

    def _modes(self, block: Floats, node: int, among: Any) -> Floats:
        return np.linalg.eigh(block)[1]

    def _separate(self, modes: Floats) -> Floats:
        return np.tile(self.operator, (len(modes), 1, 1))

    def solve(self, residual: Floats, accuracy: float = 1e-14) -> Floats:
        """The δ that cancels ``residual``, to about this relative accuracy."""
        if self._iterative:
            try:
                return self._confirmed(self._iterate(residual, accuracy), residual, accuracy)
            except (Singular, np.linalg.LinAlgError):
                if residual.size > MAX_DENSE:
                    raise Singular from None
                self._iterative, self._age = False, math.inf
        if self._age > 1e-3:
            self._factorise()
        step = self._substitute(residual)
        # Sweeps with the current blocks make up for the age of the factors.
        for _ in range(int(math.log(accuracy) / math.log(self._age + 1e-20))):
            step += self._substitute(residual - self._apply(step))
        return step

    def _confirmed(self, step: Floats, residual: Floats, accuracy: float) -> Floats:
        """A poor preconditioner can hide part of the residual, so look at it without one."""
        weights = self.scales() ** 2 * self._units
        left, whole = (np.abs(r * weights).max() for r in (residual - self._apply(step), residual))
        if not left <= max(1e-8, 1e3 * accuracy) * whole:
            raise Singular
        return step

    def _factorise(self) -> None:
        scales = self._scales = self.scales()
        nodes, count = scales.shape
        # Filled as the transpose, so that LAPACK takes it without a copy.
        dense = np.zeros((count, nodes, count, nodes))
        self._fill(dense, scales)
        np.einsum("ljkj->jkl", dense)[...] += self.blocks * scales[:, :, None] * scales[:, None, :]
        *self._factors, singular = dgetrf(dense.reshape(nodes * count, -1).T, overwrite_a=True)
        if singular:
            raise Singular
        self._age = 0.0

    def _substitute(self, residual: Floats) -> Floats:
        solution, _ = dgetrs(*self._factors, (residual * self._scales).T.ravel())
        result: Floats = solution.reshape(residual.shape[::-1]).T * self._scales
        return result

    def _decouple(self) -> None:
        """Invert the equations as if every block had the eigenvectors of the middle one."""
        node = len(self.blocks) // 2
        middle, decades = self.blocks[node], np.log10(self.scales()[node]) * 2
        # Floats find eigenvectors only among directions of like stiffness, so take them by tiers.
        tiers = (decades - decades.min()) // _TIER_DECADES
        self._axes = np.zeros_like(middle)
        for tier in np.unique(tiers):
            among = np.ix_(tiers == tier, tiers == tier)
            self._axes[among] = self._modes((middle + middle.T)[among], node, among)
        along = np.einsum("jkl,kl->lj", self.blocks @ self._axes, self._axes)
        separate = self._separate(self._axes)
        np.einsum("kjj->kj", separate)[...] += along
        self._inverses, self._age = np.linalg.inv(separate), 0.0

    def _precondition(self, residual: Floats) -> Floats:
        along = (self._inverses @ (residual @ self._axes).T[:, :, None])[:, :, 0]
        result: Floats = (along.T @ self._axes.T * self._units).ravel()
        return result

    def _iterate(self, residual: Floats, accuracy: float) -> Floats:
        """The generalised conjugate residual method, preconditioned on the left."""
        if self._age > 0.3:
            self._decouple()
        left = self._precondition(residual)
        size = float(np.abs(left).max()) or 1.0
        left /= size
        solution, goal = np.zeros_like(left), accuracy**2 * (left @ left)
        steps, images = np.empty((2, _MAX_ITERATIONS, left.size))
        for count in range(_MAX_ITERATIONS):
            if left @ left <= goal:
                return solution.reshape(residual.shape) / self._units * size
            image = self._precondition(self._apply(left.reshape(residual.shape) / self._units))
            shares = images[:count] @ image
            image -= shares @ images[:count]
            length = math.sqrt(image @ image)
            steps[count], images[count] = (left - shares @ steps[:count]) / length, image / length
            amount = images[count] @ left
            solution += amount * steps[count]
            left -= amount * images[count]
        raise Singular
