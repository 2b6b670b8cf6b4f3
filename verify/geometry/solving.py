"""The choice of solver: proved bounds on large data, and exact rationals everywhere else."""

from verify.errors import Inconclusive
from verify.geometry.certified import certify
from verify.geometry.nnls import MOST_EXACT_ROWS
from verify.geometry.proposal import cancelling, propose
from verify.geometry.recursion import solve_exactly
from verify.geometry.results import Geometry, NotSeparable
from verify.model import Dataset
from verify.progress import tell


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
    if len(guess.rows) > MOST_EXACT_ROWS:
        seems = "has a tie among its support vectors" if guess.separable else "is not separable"
        raise Inconclusive(
            f"floats suggest that the data {seems}. A proof needs exact arithmetic on "
            f"{len(guess.rows):,} rows, and the limit is {MOST_EXACT_ROWS}. Use fewer columns"
            + ("." if guess.separable else ", or leave out the rows that are misclassified.")
        )
    tell("the SVM needs exact arithmetic")
    return solve_exactly(data, cancelling(data.floats) or guess.rows)
