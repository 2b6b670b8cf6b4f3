"""Small matrices of coefficients: inverses, kernels, and real eigenvalues."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeGuard

from flint import acb_mat, arb_mat, ctx, fmpq, fmpq_mat

from verify.errors import Inconclusive
from verify.numbers import Ball, ball, rational
from verify.series import coefficients as c
from verify.series.formula import Coefficient, enclosure
from verify.series.monomial import Exponent, approximation, as_exponent

Row: TypeAlias = list[Coefficient]
Matrix: TypeAlias = list[Row]

LARGEST_FORMULA = 5
"""A larger matrix with irrational entries is worked in bare balls, as formulas would explode."""


def apply(matrix: Matrix, vector: Sequence[Coefficient]) -> Row:
    """The matrix times a column."""
    return [c.inner(zip(row, vector, strict=True)) for row in matrix]


def shifted(matrix: Matrix, amount: Coefficient) -> Matrix:
    """The matrix minus a multiple of the identity."""
    return [
        [c.minus(x, amount) if i == j else x for j, x in enumerate(row)]
        for i, row in enumerate(matrix)
    ]


def inverse(matrix: Matrix) -> Matrix:
    """The inverse of a matrix that has one."""
    size = len(matrix)
    if _is_rational(matrix):
        return [list(row) for row in fmpq_mat(matrix).inv().tolist()]
    if size > LARGEST_FORMULA:
        balls = _balls(matrix).solve(arb_mat(size, size, 1), nonstop=True, algorithm="lu").tolist()
        if all(x.is_finite() for row in balls for x in row):
            return [list(map(c.coefficient, row)) for row in balls]
    rows = [row + [fmpq(int(i == j)) for j in range(size)] for i, row in enumerate(matrix)]
    pivots = _eliminate(rows, size)
    return [rows[pivots[j]][size:] for j in range(size)]


def kernel(matrix: Matrix, dimension: int) -> list[Row]:
    """A basis of the kernel, whose dimension is known."""
    size, rows = len(matrix), list(matrix)
    pivots = _eliminate(rows, size - dimension)
    return [
        [
            c.times(-c.ONE, rows[pivots[j]][free]) if j in pivots else fmpq(int(j == free))
            for j in range(size)
        ]
        for free in range(size)
        if free not in pivots
    ]


def eigenvalues(matrix: Matrix, surds: bool = False) -> list[tuple[Exponent, int]]:
    """The eigenvalues, least first, with their multiplicities. They must be real.

    With ``surds``, the roots of a rational quadratic are formulas, and not bare balls.
    """
    if len(matrix) == 1:
        return [(as_exponent(matrix[0][0]), 1)]
    found: list[tuple[Coefficient, int]] = []
    if _is_rational(matrix):
        for factor, count in fmpq_mat(matrix).charpoly().factor()[1]:
            if factor.degree() == 1:
                found.append((-factor[0] / factor[1], count))
            elif factor.degree() == 2 and surds:
                middle = -factor[1] / (2 * factor[2])
                root = c.power(middle**2 - factor[0] / factor[2], c.HALF)
                found += [(c.minus(middle, root), count), (c.total((middle, root)), count)]
            else:
                roots: Any = factor.complex_roots()  # The stubs leave out the multiplicities.
                found += [(c.coefficient(root.real), count) for root, _ in roots]
    else:
        found = [(_recognised(matrix, x, count), count) for x, count in _clusters(matrix)]
    return sorted(((as_exponent(x), n) for x, n in found), key=lambda pair: approximation(pair[0]))


def _is_rational(matrix: Matrix) -> TypeGuard[list[list[fmpq]]]:
    return all(type(x) is fmpq for row in matrix for x in row)


def _balls(matrix: Matrix) -> arb_mat:
    return arb_mat([list(map(enclosure, row)) for row in matrix])


def _eliminate(rows: Matrix, rank: int) -> dict[int, int]:
    """Take ``rank`` Gauss–Jordan steps in place, and return the row of each pivot column."""
    size = len(rows)
    pivots: dict[int, int] = {}
    in_balls = size > LARGEST_FORMULA and not _is_rational(rows)

    def reduced(x: Coefficient, factor: Coefficient, y: Coefficient) -> Coefficient:
        if in_balls:
            return c.coefficient(enclosure(x) - enclosure(factor) * enclosure(y))
        return c.minus(x, c.times(factor, y))

    for step in range(rank):
        unused = [i for i in range(size) if i not in pivots.values()]
        choices = [(i, j) for i in unused for j in range(size) if j not in pivots]
        i, j = max(choices, key=lambda at: enclosure(rows[at[0]][at[1]]).abs_lower())
        if enclosure(rows[i][j]).contains(0):
            raise Inconclusive("a matrix is too close to singular for the working precision")
        scale = c.power(rows[i][j], -c.ONE)
        pivots[j] = i
        rows[i] = [c.ZERO if k in pivots else c.times(x, scale) for k, x in enumerate(rows[i])]
        # After the last step the unused rows are zero, and proving that would be costly.
        for other in pivots.values() if step == rank - 1 else range(size):
            if other != i and not c.is_zero(factor := rows[other][j]):
                pairs = enumerate(zip(rows[other], rows[i], strict=True))
                rows[other] = [c.ZERO if k == j else reduced(x, factor, y) for k, (x, y) in pairs]
    return pivots


def _clusters(matrix: Matrix) -> list[tuple[Ball, int]]:
    """Enclose the eigenvalues. Those that cannot be told apart share a ball."""
    values = [z.real for z in acb_mat(_balls(matrix)).eig(multiple=True, nonstop=True)]
    if not all(x.is_finite() for x in values):
        raise Inconclusive("the eigenvalues of the Hessian could not be enclosed")
    clusters: list[tuple[Ball, int]] = []
    for x in sorted(values, key=lambda x: x.mid()):
        if clusters and clusters[-1][0].overlaps(x):
            clusters[-1] = (clusters[-1][0].union(x), clusters[-1][1] + 1)
        else:
            clusters.append((x, 1))
    return clusters


def _recognised(matrix: Matrix, value: Ball, count: int) -> Coefficient:
    """The eigenvalue as a rational, if a short one in its ball is proved to be one."""
    guess = rational(value.mid().fmpq()).limit_denominator(1 << ctx.prec // 4)
    if value.overlaps(ball(guess)):
        singular = shifted(matrix, c.coefficient(guess))
        if all(c.is_zero(x) for v in kernel(singular, count) for x in apply(singular, v)):
            return c.coefficient(guess)
    return c.coefficient(value)
