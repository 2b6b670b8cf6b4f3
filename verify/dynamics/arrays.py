"""Moving between float arrays, arrays of balls and FLINT matrices."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from flint import arb_mat
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Balls: TypeAlias = NDArray[np.object_]
Indices: TypeAlias = NDArray[np.intp]


def array(values: Iterable[Any]) -> Balls:
    """A one-dimensional array of FLINT numbers."""
    return np.fromiter(values, dtype=object)


def entries(matrix: Any) -> Balls:
    """The entries of a FLINT matrix, in its shape."""
    return array(matrix.entries()).reshape(matrix.nrows(), matrix.ncols())


def matrix(values: Balls | Floats) -> arb_mat:
    """A two-dimensional array as a matrix of balls. Floats convert exactly."""
    return arb_mat(values.shape[0], values.shape[1], values.ravel().tolist())


def floats(values: Balls) -> Floats:
    """The nearest floats, which are infinite or zero outside their range."""
    return values.astype(np.float64)
