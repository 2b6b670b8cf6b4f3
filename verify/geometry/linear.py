"""Exact linear algebra on matrices whose rows are points."""

import heapq
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import cycle
from operator import mul

from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from verify.model.dataset import LARGE
from verify.model.integers import PRIME, IntegerRows
from verify.numbers import Vector, rational, to_fmpq


def as_matrix(rows: Sequence[Sequence[Fraction]], width: int) -> fmpq_mat:
    """The matrix with these rows, of which there may be none."""
    return fmpq_mat(len(rows), width, [to_fmpq(entry) for row in rows for entry in row])


def as_row(values: Sequence[Fraction]) -> fmpq_mat:
    """A vector as a matrix of one row."""
    return as_matrix([values], len(values))


def as_vector(matrix: fmpq_mat) -> Vector:
    """The entries of one row or one column."""
    return tuple(map(rational, matrix.entries()))


def as_vectors(matrix: fmpq_mat) -> tuple[Vector, ...]:
    """The rows of a matrix."""
    return tuple(tuple(map(rational, row)) for row in matrix.tolist())


def independent(rows: IntegerRows) -> list[int]:
    """The indices of a basis of the rows, which prefers the earlier ones."""
    tops = rows.numerators
    if len(rows.entries) > LARGE:
        found = _pivots(tops.transpose())
        if len(found) == len(rows) or len(found) == rows.rank:
            return found
    reduced, _, rank = (
        tops * tops.transpose() if len(rows) < rows.width else tops.transpose()
    ).rref()
    return [next(n for n in range(i, len(rows)) if reduced[i, n]) for i in range(rank)]


def coordinates(basis: fmpq_mat, rows: fmpq_mat) -> fmpq_mat:
    """The matrix C for which C·basis is the projection of ``rows`` on the span of ``basis``."""
    return (basis * basis.transpose()).solve(basis * rows.transpose()).transpose()


def weights_for(basis: IntegerRows, target: fmpq_mat) -> fmpq_mat | None:
    """The row c with c·basis = target, for independent rows. None if it is outside their span.

    On large rows, a square part of the system has numbers half as long as the normal equations'.
    """
    matrix = basis.matrix()
    columns = _pivots(basis.numerators) if len(basis.entries) > LARGE else []
    if columns and len(columns) == len(basis):
        table = matrix.transpose().tolist()
        square = fmpq_mat([table[j] for j in columns])
        found = square.solve(fmpq_mat([[target[0, j]] for j in columns])).transpose()
    else:
        found = coordinates(matrix, target)
    return found if found * matrix == target else None


def _pivots(matrix: fmpz_mat) -> list[int]:
    """Columns that are independent modulo a prime, and so are independent."""
    residues, count = nmod_mat(matrix, PRIME).rref()
    return [next(j for j in range(i, matrix.ncols()) if residues[i, j]) for i in range(count)]


def projector(basis: fmpq_mat) -> fmpq_mat:
    """The orthogonal projector on the span of independent rows."""
    return basis.transpose() * (basis * basis.transpose()).solve(basis)


def identity(size: int) -> fmpq_mat:
    """The identity matrix."""
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def complement(projection: fmpq_mat) -> fmpq_mat:
    """The projector on what another leaves out."""
    return identity(projection.nrows()) - projection


def spanning(rows: IntegerRows) -> fmpq_mat:
    """Independent rows with the same span."""
    return rows.take(independent(rows)).matrix()


def project_off(basis: fmpq_mat, rows: IntegerRows) -> IntegerRows:
    """Remove from each row its part in the span of the independent rows ``basis``."""
    if not basis.nrows() or not len(rows):
        return rows
    if basis.nrows() * rows.width > LARGE:
        # Where some columns are seldom used, a basis often spans just the other coordinates.
        unused = [not any(column) for column in basis.transpose().tolist()]
        if sum(unused) + basis.nrows() == rows.width:
            entries = list(map(mul, rows.entries, cycle(unused)))
            return IntegerRows(entries, rows.denominators, rows.width)
    if len(rows.entries) > LARGE and 2 * basis.nrows() > rows.width:
        # The few directions that are left often have short entries, as in multiclass data.
        normals, count = basis.numer_denom()[0].nullspace()
        left = fmpq_mat(normals.transpose().tolist()[:count]).rref()[0]
        if not count:
            return IntegerRows([0] * len(rows.entries), [1] * len(rows), rows.width)
        return rows.times(left.transpose()).times((left * left.transpose()).solve(left))
    if len(rows) > rows.width:
        return rows.times(complement(projector(basis)))
    matrix = rows.matrix()
    return IntegerRows.of_matrix(matrix - coordinates(basis, matrix) * basis)


class Margins:
    """The margins x_n·w of all rows, compared with 1 in integers."""

    def __init__(self, rows: IntegerRows, w: fmpq_mat) -> None:
        tops, self._scale = w.transpose().numer_denom()
        self._rows = rows
        self._tops = (rows.numerators * tops).entries()

    def __getitem__(self, n: int) -> fmpq:
        return fmpq(self._tops[n], self._scale * self._rows.denominators[n])

    def split(self) -> tuple[list[int], list[int], list[int]]:
        """The rows with margin below 1, exactly 1, and above 1."""
        one = {bottom: self._scale * bottom for bottom in set(self._rows.denominators)}
        below: list[int] = []
        tight: list[int] = []
        above: list[int] = []
        for n, (top, bottom) in enumerate(zip(self._tops, self._rows.denominators, strict=True)):
            (above if top > one[bottom] else tight if top == one[bottom] else below).append(n)
        return below, tight, above

    def lowest(self, indices: Iterable[int], count: int) -> list[int]:
        """The ``count`` rows among ``indices`` that have the least margins."""
        key = self._tops.__getitem__ if self._rows.shared else self.__getitem__
        return heapq.nsmallest(count, indices, key=key)

    def least(self, indices: Iterable[int]) -> Fraction | None:
        """The least margin among ``indices``, if there are any."""
        return next((rational(self[n]) for n in self.lowest(indices, 1)), None)
