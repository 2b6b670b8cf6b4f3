"""Rational rows as integers over denominators, so that exact work on many rows runs in FLINT."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from operator import methodcaller, mul

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat
from numpy.typing import NDArray

from verify.numbers import Vector

PRIME = 2**31 - 1


@dataclass(frozen=True, eq=False)
class IntegerRows:
    """Row n is ``entries[n·width : (n+1)·width]`` over ``denominators[n]``, which is positive."""

    entries: list[int]
    denominators: list[int]
    width: int

    @classmethod
    def of(cls, rows: Sequence[Vector]) -> "IntegerRows":
        """Use one denominator for all rows, unless that would make the integers much longer."""
        width = len(rows[0])
        ratios = map(methodcaller("as_integer_ratio"), chain.from_iterable(rows))
        parts = list(chain.from_iterable(ratios))
        tops, bottoms = parts[::2], parts[1::2]
        distinct = set(bottoms)
        limit, common = max(distinct) ** 2 << 64, 1
        for bottom in distinct:
            common = math.lcm(common, bottom)
            if common > limit:
                scales = [math.lcm(*bottoms[k : k + width]) for k in range(0, len(bottoms), width)]
                factors = (scales[k // width] // b for k, b in enumerate(bottoms))
                return cls(list(map(mul, tops, factors)), scales, width)
        factor = {bottom: common // bottom for bottom in distinct}
        return cls(list(map(mul, tops, map(factor.get, bottoms))), [common] * len(rows), width)

    @classmethod
    def of_matrix(cls, matrix: fmpq_mat) -> "IntegerRows":
        """The rows of a rational matrix."""
        tops, bottom = matrix.numer_denom()
        return cls(list(map(int, tops.entries())), [int(bottom)] * tops.nrows(), tops.ncols())

    def __len__(self) -> int:
        return len(self.denominators)

    @cached_property
    def numerators(self) -> fmpz_mat:
        """The integer matrix. Its rows have the signs and the span of the rational rows."""
        return fmpz_mat(len(self), self.width, self.entries)

    @cached_property
    def rank(self) -> int:
        """The dimension of the span. The rank modulo a prime is no more, and far quicker."""
        tops = self.numerators
        least = int(nmod_mat(tops, PRIME).rank())
        if least == len(self) or least == sum(
            any(self.entries[j :: self.width]) for j in range(self.width)
        ):
            return least
        tall = tops if len(self) > self.width else tops.transpose()
        return int((tall.transpose() * tall).rank())

    @cached_property
    def shared(self) -> bool:
        """Whether all rows have the same denominator."""
        return len(set(self.denominators)) == 1

    def row(self, n: int) -> list[int]:
        """The numerators of row n."""
        return self.entries[n * self.width : (n + 1) * self.width]

    def take(self, indices: Iterable[int]) -> "IntegerRows":
        """The rows with these indices, in this order."""
        chosen = list(indices)
        entries = [entry for n in chosen for entry in self.row(n)]
        return IntegerRows(entries, [self.denominators[n] for n in chosen], self.width)

    def matrix(self) -> fmpq_mat:
        """The rows as a rational matrix."""
        if self.shared:
            return fmpq_mat(self.numerators) / self.denominators[0]
        entries = [
            fmpq(x, bottom) for n, bottom in enumerate(self.denominators) for x in self.row(n)
        ]
        return fmpq_mat(len(self), self.width, entries)

    def times(self, matrix: fmpq_mat) -> "IntegerRows":
        """Every row multiplied by a matrix on the right."""
        tops, bottom = matrix.numer_denom()
        entries, scale = list(map(int, (self.numerators * tops).entries())), int(bottom)
        return IntegerRows(entries, [scale * d for d in self.denominators], tops.ncols())

    @cached_property
    def gram(self) -> fmpq_mat:
        """The smaller of XᵀX and XXᵀ. It has the rank of X, and top eigenvalue σ_max(X)²."""
        rows = self.numerators if self.shared else self.matrix()
        product = rows * rows.transpose() if len(self) < self.width else rows.transpose() * rows
        return fmpq_mat(product) / self.denominators[0] ** 2 if self.shared else fmpq_mat(product)

    @cached_property
    def longest_squared(self) -> Fraction:
        """max ‖x_n‖²."""
        squares = [sum(map(mul, row, row)) for row in map(self.row, range(len(self)))]
        if self.shared:
            return Fraction(max(squares), self.denominators[0] ** 2)
        return max(Fraction(s, d * d) for s, d in zip(squares, self.denominators, strict=True))

    def floats(self) -> NDArray[np.float64]:
        """The rows in floats, scaled alike so that the largest entry is 1. They only propose."""
        try:
            values = np.array(self.entries, dtype=float).reshape(len(self), self.width)
            values /= np.array(self.denominators, dtype=float)[:, None]
        except OverflowError:
            rows = [(self.row(n), bottom) for n, bottom in enumerate(self.denominators)]
            top, low = max(Fraction(max(map(abs, r)), d) for r, d in rows).as_integer_ratio()
            values = np.array([[x * low / (d * top or 1) for x in r] for r, d in rows])
        values /= max(values.max(), -values.min()) or 1.0
        return values
