"""Rational rows with given inner products, from the exact factors L·D·Lᵀ."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from flint import fmpq_mat

from verify.errors import InputError
from verify.model.squares import root, squares, turned
from verify.numbers import Vector, abbreviated, rational, rational_text, to_fmpq

MAX_PIVOT_DIGITS = 4000
"""In the numerator and denominator together."""


def rows_with(gram: Sequence[Vector]) -> tuple[Vector, ...]:
    """Rows x with x_m·x_n = gram[m][n], exactly. Each unit of rank costs at most four coordinates.

    >>> from verify.numbers import vector
    >>> [" ".join(map(str, row)) for row in rows_with([vector("1,1"), vector("1,2")])]
    ['1 0', '1 1']
    """
    _require_symmetric(gram)
    # Pivots whose ratio is a square share a block of coordinates, which has room for 1, 2 or 4.
    blocks: list[tuple[Fraction, Vector, list[Vector]]] = []
    for pivot, column in list(_factors(gram)):
        for size, parts, columns in blocks:
            if len(columns) < len(parts) + (len(parts) == 3) and (scale := root(pivot / size)):
                columns.append(tuple(x * scale for x in column))
                break
        else:
            blocks.append((pivot, squares(pivot), [column]))
    rows = [
        [x for _, parts, columns in blocks for x in turned(tuple(c[n] for c in columns), parts)]
        for n in range(len(gram))
    ]
    used = [column for column in zip(*rows, strict=True) if any(column)]
    return tuple(zip(*(used or [(Fraction(0),) * len(gram)]), strict=True))


def _require_symmetric(gram: Sequence[Vector]) -> None:
    if len(gram) != len(gram[0]):
        raise InputError(
            f"a Gram matrix is square, but this one is {len(gram)} × {len(gram[0])}. "
            "Give the inner product of every pair of signed rows."
        )
    for m, n in combinations(range(len(gram)), 2):
        if gram[m][n] != gram[n][m]:
            one, other = (abbreviated(rational_text(x)) for x in (gram[m][n], gram[n][m]))
            raise InputError(
                f"a Gram matrix is symmetric, but entry ({m}, {n}) is {one} and entry ({n}, {m}) "
                f"is {other}. Make them equal, as --round does if only their last digits differ."
            )


def _factors(gram: Sequence[Vector]) -> Iterator[tuple[Fraction, Vector]]:
    """Each positive entry of D, with its column of L. Squares go first, and then short ones."""
    rest, size = fmpq_mat([list(map(to_fmpq, row)) for row in gram]), len(gram)
    taken: list[int] = []
    while True:
        diagonal = [rational(rest[n, n]) for n in range(size)]
        if min(diagonal) < 0:
            raise _indefinite([*taken, diagonal.index(min(diagonal))])
        choices = [(not root(x), _bits(x), n) for n, x in enumerate(diagonal) if x]
        if not choices:
            break
        _, bits, k = min(choices)
        if bits > 3.32 * MAX_PIVOT_DIGITS:
            raise InputError(
                f"rows with these inner products need numbers past the limit of {MAX_PIVOT_DIGITS} "
                "digits. Give fewer rows, or entries with fewer digits."
            )
        line = fmpq_mat(1, size, [rest[k, n] for n in range(size)])
        column = line.transpose() / rest[k, k]
        yield diagonal[k], tuple(map(rational, column.entries()))
        rest -= column * line
        taken.append(k)
    for m, n in combinations(range(size), 2):
        if rest[m, n]:
            raise _indefinite([*taken, m, n])


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _indefinite(rows: list[int]) -> InputError:
    listed = abbreviated(", ".join(map(str, sorted(rows))), 60)
    return InputError(
        "a Gram matrix is positive semi-definite, but this one has a negative determinant on the "
        f"rows and columns {listed}. If its entries were rounded, give them as exact fractions, "
        "or try --round."
    )
