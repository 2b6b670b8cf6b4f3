"""Rows that are a basis of the span of large data, with little exact work."""

import numpy as np
from flint import nmod_mat

from verify.geometry import linear
from verify.model import Dataset
from verify.model.floats import FloatRows
from verify.model.integers import PRIME
from verify.progress import tell


def spanning_rows(data: Dataset) -> list[int]:
    """Independent rows that span all the others.

    Rows that are independent modulo a prime are independent. They span the data if its copies and
    its pattern of zeros allow no greater rank, and otherwise exact elimination decides.
    """
    from scipy.linalg import lu
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    tell("finding the rank of the data")
    if data.is_multiclass and data.group_size > 1:
        # The rows of one example span all the (v_0·x, …, v_(K−1)·x) with Σ v_k = 0.
        size = data.group_size
        return [n * size + k for n in spanning_rows(_examples(data)) for k in range(size)]
    if not (data.is_large and data.fits_floats):
        return linear.independent(data.integers)
    points, rows = data.floats, np.arange(data.size)
    if isinstance(data.rows, FloatRows):
        rows = _distinct(points)
        points = points[rows][:, _distinct(points.T)]
    matched = maximum_bipartite_matching(csr_array(points != 0))
    if not (matched >= 0).any():
        return []
    # Elimination in floats puts first the rows that are likely to be independent.
    order = np.argsort(lu(points[:, matched >= 0], p_indices=True, check_finite=False)[0])
    likely = sorted(rows[order[: np.count_nonzero(matched >= 0)]].tolist())
    if nmod_mat(data.take(likely).numerators, PRIME).rank() == len(likely):
        return likely
    return linear.independent(data.integers)


def _distinct(points: np.ndarray) -> np.ndarray:
    return np.array(sorted({row.tobytes(): n for n, row in enumerate(points)}.values()))


def _examples(data: Dataset) -> Dataset:
    """The points x of multiclass data."""
    rows, size = data.rows, data.group_size
    if isinstance(rows, FloatRows):
        blocks = rows.values[::size].reshape(data.examples, size + 1, -1)
        return Dataset(FloatRows(blocks[np.arange(data.examples), data.labels], rows.binary))
    pairs = zip(rows[::size], data.labels, strict=True)
    return Dataset(tuple(tuple(data.by_class(row)[label]) for row, label in pairs))
