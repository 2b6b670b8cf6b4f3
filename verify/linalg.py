"""Linear algebra with proved bounds: in balls at the current precision, and in floats."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq_mat
from numpy.typing import NDArray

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


def rounding(operations: int) -> float:
    """A bound on the relative error of so many float operations in a row, with room for its own.

    A sum of n products, taken in any order, errs by at most ``rounding(n)``·Σ|terms| (Higham 2002).
    """
    return 1.001 * operations * 2.0**-53


def top_singular_squared(rows: NDArray[np.float64]) -> Ball:
    """Enclose σ_max² of a matrix, given each entry to within four roundings and far from underflow.

    A Cholesky factor of λ·I − G that floats can complete proves that G < λ, but for a known share
    of the trace (Higham 2002, section 10.1). One vector's Rayleigh quotient is a lower bound.
    """
    tall = rows if len(rows) >= rows.shape[1] else rows.T
    gram, size = tall.T @ tall, tall.shape[1]
    if not (trace := float(gram.trace())):
        return arb(0)
    top, gap = float(np.linalg.eigvalsh(gram)[-1]), size * rounding(size + 2)
    while True:
        shifted = np.diag(np.full(size, high := top * (1 + gap))) - gram
        try:
            np.linalg.cholesky(shifted)
            break
        except np.linalg.LinAlgError:
            gap *= 10
    vector: NDArray[Any] = np.random.default_rng(0).normal(size=(size,))
    for _ in range(2):
        vector = np.linalg.solve(shifted, vector / np.abs(vector).max() * top)
    low = float(vector @ gram @ vector / (vector @ vector))
    doubt = rounding(len(tall) + 3 * size + 12) * trace + 2 * size * rounding(size + 2) * high
    with precision(20):
        return arb(low).union(high) + arb(0, doubt)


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
