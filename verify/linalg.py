"""Vectors of balls as FLINT's matrices, at the current precision."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from verify.numbers import Ball, ball, norm, precision


def column(values: Iterable[Any]) -> arb_mat:
    """A vector as a matrix of one column."""
    entries = list(map(ball, values))
    return arb_mat(len(entries), 1, entries)


def times(matrix: fmpq_mat | arb_mat, vector: Iterable[Any]) -> list[Ball]:
    """The product of a matrix and a vector."""
    return list((arb_mat(matrix) * column(vector)).entries())


def distance(left: Iterable[Any], right: Iterable[Any]) -> Ball:
    """‖left − right‖."""
    return norm(ball(x) - ball(y) for x, y in zip(left, right, strict=True))


def largest_eigenvalue(matrix: fmpq_mat | arb_mat, digits: int = 12) -> Ball:
    """Enclose the top eigenvalue λ of a positive semi-definite matrix A to about ``digits``.

    Floats propose eigenvectors V. Then λ is the largest ratio of the forms VᵀAV and VᵀV, which
    are nearly diagonal, so Gershgorin's discs bound it above and one ratio bounds it below.
    """
    size = matrix.nrows()
    with precision(digits + 18):
        trace = arb_mat(matrix).trace()
        if not trace > 0:
            return trace.union(0)
        scaled = arb_mat(matrix) / trace
        floats = np.array([float(x) for x in scaled.entries()]).reshape(size, size)
        vectors = arb_mat(np.linalg.eigh(floats)[1].tolist())
        for _ in range(math.ceil(math.log2(digits / 12))):
            vectors = _refined(scaled.mid(), vectors)
        form, unit = vectors.transpose() * scaled * vectors, vectors.transpose() * vectors
        most = max(sum(map(abs, row), arb(0)).upper() for row in form.tolist())
        least = min(
            (2 * row[i] - sum(map(abs, row))).lower() for i, row in enumerate(unit.tolist())
        )
        high = most / least if least > 0 else arb(1)
        return high.union(form[size - 1, size - 1] / unit[size - 1, size - 1]) * trace


def _refined(matrix: arb_mat, vectors: arb_mat) -> arb_mat:
    """Eigenvectors with twice the digits, by the iteration of Ogita and Aishima (2018)."""
    products = (vectors.transpose() * other for other in (matrix * vectors, vectors))
    form, unit = (np.array(x.mid().tolist()) for x in products)
    values, excess = form.diagonal() / unit.diagonal(), np.eye(len(unit), dtype=int) - unit
    near = 2 * max((np.abs(form - np.diag(values)) + np.abs(excess)).sum(axis=1))
    gaps = values - values[:, None]
    apart = np.abs(gaps) > near
    turns = np.where(apart, (form + excess * values) / np.where(apart, gaps, 1), excess / 2)
    return (vectors + vectors * arb_mat(turns.tolist())).mid()
