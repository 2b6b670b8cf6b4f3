"""The choice of solver: proved bounds on large data, and exact rationals everywhere else."""

from verify.geometry.certified import certify
from verify.geometry.proposal import propose
from verify.geometry.recursion import solve_exactly
from verify.geometry.results import Geometry, NotSeparable
from verify.model import Dataset


def solve(data: Dataset) -> Geometry | NotSeparable:
    """Return the exact levels of the data, or a proof that it is not separable.

    No tolerance enters. On large data of depth 1, the rationals are worked out when first read.

    >>> geometry = solve(Dataset.from_rows("1,0; 1,1"))
    >>> [(level.positive, level.zero) for level in geometry.levels]
    [((0,), (1,)), ((1,), ())]
    """
    if not (data.is_large and data.fits_floats):
        return solve_exactly(data)
    guess = propose(data.floats)
    if guess.separable and (level := certify(data, guess.rows)):
        return Geometry(data, (level,))
    return solve_exactly(data, guess.rows)
