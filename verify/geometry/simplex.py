"""Exact linear programs: minimise c·z subject to A·z ≥ b and z ≥ 0, where c ≥ 0.

A vertex is named by as many tight constraints as there are unknowns. HiGHS proposes one, and dual
simplex pivots over the rationals confirm or repair it.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from verify.errors import InternalFault
from verify.geometry import linear
from verify.model.integers import IntegerRows
from verify.numbers import Vector


@dataclass(frozen=True)
class Vertex:
    """An optimal z, a multiplier for each row of A, and the normals of the tight constraints."""

    z: Vector
    multipliers: Vector
    tight: tuple[Vector, ...]


def minimise(cost: Vector, rows: list[Vector], bounds: list[Fraction]) -> Vertex:
    """Solve a program that is known to be feasible."""
    size, count = len(cost), len(rows)
    normals = [*rows, *linear.as_vectors(linear.identity(size))]
    every, target = IntegerRows.of(normals), linear.as_row(cost).transpose()
    matrix, floor = every.matrix(), linear.as_row(bounds + [Fraction(0)] * size).transpose()
    basis = _proposal(cost, every, bounds)
    if basis is None or min(every.take(basis).matrix().transpose().solve(target).entries()) < 0:
        basis = list(range(count, count + size))
    stalled = False
    while True:
        square = every.take(basis).matrix()
        z = square.solve(fmpq_mat([[floor[n, 0]] for n in basis]))
        duals = square.transpose().solve(target).entries()
        slacks = (matrix * z - floor).entries()
        violated = [n for n, slack in enumerate(slacks) if slack < 0]
        if not violated:
            found = dict(zip(basis, duals, strict=True))
            multipliers = fmpq_mat([[found.get(n, fmpq(0)) for n in range(count)]])
            tight = tuple(
                normal for normal, slack in zip(normals, slacks, strict=True) if not slack
            )
            return Vertex(linear.as_vector(z), linear.as_vector(multipliers), tight)
        # While the objective stands still, Bland's rule of least indices prevents a cycle.
        entering = violated[0] if stalled else min(violated, key=slacks.__getitem__)
        shares = square.transpose().solve(linear.as_row(normals[entering]).transpose()).entries()
        ratios = [(y / s, n) for y, s, n in zip(duals, shares, basis, strict=True) if s > 0]
        if not ratios:
            raise InternalFault("a linear program that should be feasible is not.")
        ratio, leaving = min(ratios)
        basis[basis.index(leaving)], stalled = entering, ratio == 0


def _proposal(cost: Vector, every: IntegerRows, bounds: list[Fraction]) -> list[int] | None:
    """Independent constraints, those with a float multiplier first and then the tightest."""
    from scipy.optimize import linprog

    rows = every.floats()[: len(bounds)]
    found = linprog(np.array(cost, float), -rows, -np.array(bounds, float), method="highs-ds")
    if not found.success:
        return None
    weights = np.abs(np.append(found.ineqlin.marginals, found.lower.marginals))
    slacks = np.append(found.ineqlin.residual, found.x)
    order = [int(n) for n in np.lexsort((slacks, -weights))[: 4 * len(cost)]]
    basis = [order[k] for k in linear.independent(every.take(order))]
    return basis if len(basis) == len(cost) else None
