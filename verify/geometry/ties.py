"""Ties that the data misses by no more than its own rounding.

The depth is that of the numbers as given, so an error in the last digit can change it. On each
level two rows are nearest to a tie: the slack row of least margin, and the support of least dual.
The miss of each is exact, or enclosed. It is compared with how far the rounding of the rows can
move it, to first order. What ``--round`` would make of the data is found by solving it exactly.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from verify.errors import Inconclusive, InputError
from verify.geometry import linear
from verify.geometry.certified import certify
from verify.geometry.proposal import propose
from verify.geometry.results import Geometry, Level, NotSeparable
from verify.geometry.solving import solve
from verify.losses.loss import Floats
from verify.model import Dataset
from verify.model.rounding import doubts, rounded_rows
from verify.numbers import Ball, Vector, ball, balls, dot, precision, significant

_QUICK = 1000
"""Data with up to so many entries is solved exactly in a moment."""
_MOST_GAIN = 1e6
"""A miss of so many times the rounding of one margin is not looked into."""
_ROUNDINGS_TRIED = 5


def with_tie_notice(data: Dataset) -> Dataset:
    """The data, with a notice if it has such a tie. Large data is left to ``missed_tie``."""
    if data.is_large or not data.fits_floats or _doubts(data, range(data.size)) is None:
        return data
    found: tuple[str, ...] = ()
    with suppress(Inconclusive):
        if data.size * data.dimension <= _QUICK:
            found = missed_tie(solve(data))
        elif (guess := propose(data.floats)).separable and (level := certify(data, guess.rows)):
            found = missed_tie(Geometry(data, (level,)))
    return replace(data, notices=(*data.notices, *found)) if found else data


def missed_tie(geometry: Geometry | NotSeparable) -> tuple[str, ...]:
    """A notice of the first such tie, or nothing.

    >>> (notice,) = missed_tie(solve(Dataset.from_rows("0.6,0.8; -0.2,1.4000000000000001")))
    >>> print(notice.partition(": ")[2])
    row 1 has the margin 1 + 8.0e-17. The depth is 1 as given, and 2 with --round 15.
    """
    data, earlier = geometry.data, list[int]()
    if isinstance(geometry, NotSeparable) or not data.fits_floats:
        return ()
    for m, level in enumerate(geometry.levels, 1):
        with precision(60), np.errstate(all="ignore"):
            for miss, digits in _misses(data, level, earlier):
                where = f"on level {m}, " * (m > 1)
                return (
                    f"a tie is missed by no more than the rounding of the input: {where}{miss}. "
                    + _remedy(geometry, digits),
                )
        earlier += level.basis_rows
    return ()


def _misses(data: Dataset, level: Level, earlier: list[int]) -> Iterator[tuple[str, int]]:
    """Each miss within the rounding, in words, with the digits that the rounding left sure.

    The level's ŵ is the shortest w with margin 1 on its supports, and 0 on the ``earlier`` ones.
    """
    supports, w_hat = [*earlier, *level.positive], level.w_hat_balls()
    w, slack = np.array([float(x) for x in w_hat]), np.array(level.slack, dtype=int)
    nearest = slack[np.argsort(data.floats[slack] @ w, kind="stable")[:1]].tolist()
    if (known := _doubts(data, [*nearest, *supports])) is None:
        return
    (doubt, digits), rows = known, data.floats[[*nearest, *supports]]
    blurs = _moved(doubt * w)
    if blurs[len(nearest) :].max() >= 1:
        yield f"the margin is only {significant(1 / ball(dot(w_hat, w_hat)).sqrt(), 2)}", digits
    duals = level.alpha_balls()
    k = min(range(len(duals)), key=lambda k: duals[k].mid())
    share = duals[k] / sum(duals)
    gap = ball(dot(balls(data.rows[nearest[0]]), w_hat)) - 1 if nearest else Ball(np.inf)
    if gap > (most := _MOST_GAIN * blurs.max()) and share > most:
        return
    inverse = np.linalg.pinv(rows[len(nearest) :], rtol=1e-13).astype(np.float64)
    alpha = np.append(np.zeros(len(nearest)), w @ inverse)

    def reach(costs: Floats, across: Floats) -> float:
        """The change of Σ δ_n·(cost_n·w + α_n·across), as each row n moves by some δ_n."""
        return float(_moved((doubt * (np.outer(costs, w) + np.outer(alpha, across))).ravel()))

    if nearest:
        costs = np.append(-1, rows[0] @ inverse)
        if gap.upper() <= reach(costs, costs @ rows):
            yield f"row {nearest[0]} has the margin 1 + {significant(gap, 2)}", digits
    across = inverse[:, len(earlier) + k]
    if duals[k].upper() <= reach(np.append(np.zeros(len(nearest)), across @ inverse), across):
        yield f"row {level.positive[k]} has only {significant(share, 2)} of the dual", digits


def _moved(errors: Floats) -> Floats:
    """How large a sum of such errors gets. Many of them never all have the same sign."""
    return np.asarray(np.minimum(np.abs(errors).sum(axis=-1), 3 * np.linalg.norm(errors, axis=-1)))


def _as_given(data: Dataset, chosen: Sequence[int]) -> Iterator[Vector]:
    """The numbers that the user gave for these rows: before temperatures, or as inner products."""
    if not data.has_coordinates:
        rows = data.take(chosen).matrix()
        yield from linear.as_vectors(rows * rows.transpose())
        return
    for n in chosen:
        if data.temperatures:
            yield tuple(x / data.temperatures[n // data.group_size] for x in data.rows[n])
        else:
            yield data.rows[n]


def _doubts(data: Dataset, chosen: Sequence[int]) -> tuple[Floats, int] | None:
    rows = data.floats[list(chosen)]
    if not data.has_coordinates:
        products = rows @ rows.T
        known = doubts(_as_given(data, chosen), products)
        return known and (np.abs(rows) * known[0].max() / products.max(), known[1])
    factors = np.array(data.temperatures or [1] * data.examples, dtype=float)
    scales = factors[np.array(chosen) // data.group_size, None]
    known = doubts(_as_given(data, chosen), rows / scales)
    return known and (known[0] * scales, known[1])


def _remedy(geometry: Geometry, sure: int) -> str:
    data, as_given = geometry.data, f"The depth is {geometry.depth} as given"
    if data.size * data.dimension > _QUICK:
        return f"{as_given}. If the tie is meant, try --round {sure - 1}."
    given = tuple(_as_given(data, range(data.size)))
    for digits in range(sure, sure - _ROUNDINGS_TRIED, -1):
        with suppress(InputError):  # A rounded Gram matrix may be indefinite.
            rows = rounded_rows(given, digits)
            other = Dataset(rows) if data.has_coordinates else Dataset.from_gram(rows)
            other = replace(other, group_size=data.group_size)
            found = solve(other.weighted(temperatures=data.temperatures))
            if isinstance(found, NotSeparable):
                return f"With --round {digits} the data is not separable."
            if found.depth != geometry.depth:
                return f"{as_given}, and {found.depth} with --round {digits}."
            if found.dual_unique != geometry.dual_unique:
                return f"{as_given}. With --round {digits} it stays so, and the supports change."
    return (
        f"{as_given}, and --round {digits} to {sure} does not change it. If the tie is meant, "
        f"give exact fractions{', or the inner products with --gram' * data.has_coordinates}."
    )
