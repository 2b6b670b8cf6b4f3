"""The polynomials of Appendix B. Each is shown not to be identically 0, so its zeros are null."""

from collections.abc import Sequence
from itertools import combinations, permutations
from math import prod
from typing import Any

import sympy as sp
from flint import fmpz_mpoly_ctx

from verify.claims import Evidence, proved, refuted
from verify.claims.evidence import earned
from verify.records.verdicts import Basis

Rows = Sequence[Sequence[Any]]


def decided(holds: bool, statement: str) -> Evidence:
    """The evidence of an identity that symbolic algebra settled."""
    found = proved(statement) if holds else refuted(f"it is false that {statement}")
    return earned(found, Basis.SOLVER)


def unknown_rows(count: int, width: int) -> list[list[Any]]:
    """A matrix whose entries are the variables of a polynomial ring."""
    variables = fmpz_mpoly_ctx.get(("x", count * width), "lex").gens()
    return [list(variables[n * width : (n + 1) * width]) for n in range(count)]


def determinant(matrix: Rows) -> Any:
    """Leibniz's formula, which needs no division."""
    return sum(
        (-1) ** sum(a > b for a, b in combinations(order, 2))
        * prod(row[j] for row, j in zip(matrix, order, strict=True))
        for order in permutations(range(len(matrix)))
    )


def dual_polynomials(rows: Rows) -> tuple[list[Any], Any]:
    """The p_n and q for which Cramer's rule gives α_n = p_n/q.

    >>> dual_polynomials([[1, 0], [0, 2]])
    ([4, 1], 4)
    """
    gram = [[sum(a * b for a, b in zip(x, y, strict=True)) for y in rows] for x in rows]
    replaced = ([[*row[:n], 1, *row[n + 1 :]] for row in gram] for n in range(len(rows)))
    return list(map(determinant, replaced)), determinant(gram)


def margins_are_one(rows: Rows) -> bool:
    """Whether w = Σ (p_n/q)·x_n has margin 1 on every row, as an identity of polynomials."""
    tops, bottom = dual_polynomials(rows)
    w = [
        sum(p * x for p, x in zip(tops, column, strict=True)) for column in zip(*rows, strict=True)
    ]
    return all(sum(a * b for a, b in zip(row, w, strict=True)) == bottom for row in rows)


def duals_at_orthonormal_rows() -> tuple[Any, Any, Any]:
    """For any k ≤ d, at the first k unit vectors: the Gram determinant, α, and the vector of 1s."""
    k = sp.Symbol("k", integer=True, positive=True)
    spare = sp.Symbol("spare", integer=True, nonnegative=True)
    rows = sp.BlockMatrix([[sp.Identity(k), sp.ZeroMatrix(k, spare)]])
    gram, ones = sp.block_collapse(rows * rows.T), sp.OneMatrix(k, 1)
    return sp.det(gram), (gram.inv() * ones).doit(), ones


def affine_determinant_at_a_simplex() -> Any:
    """For any d, det (x_n, 1) over the d + 1 points e_1, …, e_d and 0."""
    d = sp.Symbol("d", integer=True, positive=True)
    blocks = [[sp.Identity(d), sp.OneMatrix(d, 1)], [sp.ZeroMatrix(1, d), sp.Identity(1)]]
    return sp.block_collapse(sp.Determinant(sp.BlockMatrix(blocks))).doit()
