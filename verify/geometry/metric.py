"""The levels in a diagonal metric that is known only in balls, as AdaGrad's is.

The exact solver works in a rational metric nearby. What it finds is then proved in balls for every
metric in the enclosure, level by level, for as long as that succeeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from flint import arb, arb_mat, fmpq_mat

from verify.errors import Inconclusive
from verify.geometry import linear
from verify.geometry.results import Geometry, Level
from verify.geometry.solving import solve
from verify.linalg import times
from verify.model import Dataset
from verify.numbers import Ball, Real, Vector, ball, balls, norm, rational, significant


@dataclass(frozen=True)
class MetricLevels:
    """ŵ minimises Σ metric_i·w_i² over the w with margin at least 1 on every row."""

    metric: tuple[Ball, ...]
    w_hats: tuple[tuple[Real, ...], ...]
    """The first levels. One is exact if its support vectors alone fix it."""
    depth: int | None
    """None if it turns on digits of the metric that are not known."""
    support: tuple[int, ...] | None
    """S_1, or None if that too turns on them."""
    scales: Vector
    nearby: Geometry
    """The levels of the rows times ``scales``, which are near 1/√metric."""


def metric_levels(data: Dataset, metric: tuple[Ball, ...], digits: int) -> MetricLevels:
    """Enclose the levels of separable data, at the current precision."""
    used = [any(column) for column in zip(*data.rows, strict=True)]
    sizes = [x if moves else arb(1) for x, moves in zip(metric, used, strict=True)]
    if any(x.mid().is_zero() for x in sizes):
        raise Inconclusive(
            "a coordinate never has a gradient, so with ε = 0 the metric is singular"
        )
    if not all(x.rad() < x.mid() / 1000 for x in sizes):
        raise Inconclusive("the metric has not settled within reach")
    scales = tuple(rational(significant(x.mid().rsqrt(), digits)) for x in sizes)
    scaled = (tuple(x * y for x, y in zip(row, scales, strict=True)) for row in data.rows)
    nearby = cast(Geometry, solve(data.with_rows(scaled)))
    w_hats, columns, whole = [], list(range(data.dimension)), False
    for level in nearby.levels:
        if (found := _proved(data, level, columns, sizes)) is None:
            break
        w_hats.append(found)
        whole = not level.zero
        columns = [i for i in columns if not any(data.rows[n][i] for n in level.positive)]
    support = nearby.levels[0].positive if w_hats and (whole or len(w_hats) > 1) else None
    if not w_hats:
        # By the two conditions of optimality, ŵ moves by no more than the metric's relative error.
        errors = (abs(x * ball(y * y) - 1) for x, y in zip(sizes, scales, strict=True))
        error = max(x.abs_upper() for x in errors)
        reach = arb(0, 1) * (norm(nearby.w_hat) * error / (1 - error)).abs_upper()
        pairs = zip(nearby.w_hat, scales, used, strict=True)
        w_hats = [tuple((ball(x) + reach) * ball(y) if moves else x for x, y, moves in pairs)]
    depth = len(w_hats) if whole else None
    return MetricLevels(metric, tuple(w_hats), depth, support, scales, nearby)


def _proved(
    data: Dataset, level: Level, columns: list[int], metric: list[Ball]
) -> tuple[Real, ...] | None:
    """The level's ŵ on these columns, if its rows fall into the same three sets in the metric.

    A tie with a zero dual is proved only where the supports span some coordinates. Then no metric
    enters ŵ, and the next level lives on the other columns.
    """
    columns = [i for i in columns if any(data.rows[n][i] for n in level.positive)]

    def rows(names: tuple[int, ...]) -> fmpq_mat:
        kept = [tuple(data.rows[n][i] for i in columns) for n in names]
        return linear.as_matrix(kept, len(columns))

    basis, exact = rows(level.basis_rows), level.rank == len(columns)
    if level.zero and not exact:
        return None
    spread = arb_mat(
        [
            [x / metric[i] for x in row]
            for i, row in zip(columns, basis.transpose().tolist(), strict=True)
        ]
    )
    ones = fmpq_mat(level.rank, 1, [1] * level.rank)
    duals = (arb_mat(basis) * spread).solve(arb_mat(ones), nonstop=True)
    w: Sequence[Real] = (
        list(map(rational, basis.solve(ones).entries())) if exact else (spread * duals).entries()
    )
    # The other supports keep the duals that they have nearby, and the basis makes up the rest.
    spare = [
        Fraction(0) if n in level.basis_rows else x
        for n, x in zip(level.positive, level.alpha, strict=True)
    ]
    duals -= arb_mat(
        (linear.as_row(spare) * linear.coordinates(basis, rows(level.positive))).transpose()
    )
    margins = times(rows(level.slack), balls(w)) if level.slack else ()
    if not (all(x > 0 for x in duals.entries()) and all(x > 1 for x in margins)):
        return None
    found = dict(zip(columns, w, strict=True))
    return tuple(found.get(i, Fraction(0)) for i in range(data.dimension))
