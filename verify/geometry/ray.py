"""The offset of the ray that descent follows on data that is not separable."""

from itertools import accumulate, groupby, pairwise

from flint import arb, arb_mat

from verify.errors import Inapplicable
from verify.geometry import linear
from verify.geometry.convex import Potential, refined, resolved
from verify.geometry.results import NotSeparable
from verify.model import EXPONENTIAL, LOGISTIC, Loss
from verify.numbers import Ball


def ray_offset(split: NotSeparable, loss: Loss = LOGISTIC, digits: int = 30) -> tuple[Ball, ...]:
    """Enclose the minimiser of the core's loss on the core's span, where w(t) tends to it.

    >>> from verify.geometry import solve
    >>> from verify.model import Dataset
    >>> ray_offset(solve(Dataset.from_rows("1,0; 0,1; 0,1; 0,-1")))[1].str(6, radius=False)
    '0.693147'
    """
    if loss not in (LOGISTIC, EXPONENTIAL):
        raise Inapplicable("the ray's offset is computed for the logistic and exp losses only.")
    data, rank = split.data, len(split.core_basis)
    if rank == 0:
        return (arb(0),) * data.dimension
    # The reduced basis is the identity when the core spans everything, as it mostly does.
    basis = linear.as_matrix(split.core_basis, data.dimension).rref()[0].transpose()
    rows = data.integers.take(split.core).matrix() * basis
    sizes = (len(list(run)) for _, run in groupby(split.core, lambda n: n // data.group_size))
    groups = [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
    z = arb_mat(rank, 1)

    def attempt() -> tuple[Ball, ...] | None:
        nonlocal z
        flat = arb_mat(rows.nrows(), 1), arb_mat(rank, 1)
        z, proved = Potential(arb_mat(rows), *flat, groups if loss == LOGISTIC else None).minimiser(
            z
        )
        offset = tuple((arb_mat(basis) * z).entries())
        return offset if proved and all(resolved(x, digits) for x in offset) else None

    return refined(attempt, digits, "the ray's offset")
