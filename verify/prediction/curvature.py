"""The largest eigenvalue of Σ b_n·x_n·x_nᵀ, where the weights b_n are series.

Groups of rows that are orthogonal to each other are taken apart. In one group the matrix is a
series times a constant matrix, plus a smaller E. That moves the eigenvalue by O(E) (Weyl), and a
simple eigenvalue by the value of E on its eigenvector, up to the square of E.
"""

from collections.abc import Iterator, Mapping, Sequence

from flint import fmpq_mat

from verify.geometry import linear
from verify.model import Dataset
from verify.series import coefficients as c
from verify.series import matrices
from verify.series.formula import Coefficient
from verify.series.monomial import Exponent, as_coefficient, largest
from verify.series.series import Series


def top_eigenvalues(
    data: Dataset, weights: Mapping[int, Series], shares: Mapping[int, Coefficient]
) -> list[Series]:
    """One for each group. The largest ``weights`` tend to be in proportion to their ``shares``."""
    return [
        _top(data, {n: weights[n] for n in group}, {n: shares[n] for n in group if n in shares})
        for group in _orthogonal_groups(data, list(weights))
    ]


def _orthogonal_groups(data: Dataset, rows: Sequence[int]) -> Iterator[list[int]]:
    matrix = data.integers.take(rows).matrix()
    products, left = matrix * matrix.transpose(), set(range(len(rows)))
    while left:
        group = [left.pop()]
        for j in group:
            group += (near := [k for k in left if products[j, k]])
            left.difference_update(near)
        yield sorted(rows[j] for j in group)


def limiting_eigenvalue(data: Dataset, shares: Mapping[int, Coefficient]) -> Exponent:
    """The largest eigenvalue for constant weights."""
    return matrices.eigenvalues(_on_span(data, shares)[1])[-1][0]


def _on_span(data: Dataset, shares: Mapping[int, Coefficient]) -> tuple[fmpq_mat, matrices.Matrix]:
    """A basis from among these rows, and how the matrix acts on coordinates in it."""
    rows = data.integers.take(list(shares))
    basis = rows.take(linear.independent(rows)).matrix()
    products = basis * rows.matrix().transpose()
    return basis, [
        [
            c.linear((x * y, a) for x, y, a in zip(left, right, shares.values(), strict=True))
            for right in products.tolist()
        ]
        for left in (basis * basis.transpose()).solve(products).tolist()
    ]


def _top(data: Dataset, weights: dict[int, Series], shares: dict[int, Coefficient]) -> Series:
    (basis, matrix), rows = _on_span(data, shares), data.integers.take(list(weights)).matrix()
    exponent, repeats = matrices.eigenvalues(matrix, surds=True)[-1]
    value, first = as_coefficient(exponent), next(iter(shares))
    common = weights[first].scaled(c.over(c.ONE, shares[first]))
    excess = {n: x - common.scaled(shares.get(n, c.ZERO)) for n, x in weights.items() if n != first}
    size, main = largest(x.size for x in excess.values()), common.scaled(value)
    if repeats > 1 or size is None or common.size is None:
        return main + Series.order(size)
    (vector,) = matrices.kernel(matrices.shifted(matrix, value), 1)
    along = dict(zip(weights, _times(rows * basis.transpose(), vector), strict=True))
    square = c.inner(zip(vector, _times(basis * basis.transpose(), vector), strict=True))
    shift = Series.combination(
        (c.over(c.times(along[n], along[n]), square), x) for n, x in excess.items()
    )
    return main + shift + Series.order(size**2 / common.size if rows.rank() > 1 else None)


def _times(matrix: fmpq_mat, vector: matrices.Row) -> matrices.Row:
    return [c.linear(zip(row, vector, strict=True)) for row in matrix.tolist()]
