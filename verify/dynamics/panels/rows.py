"""Rational rows in the forms that a graded basis is built from."""

import math
from functools import cached_property

import numpy as np
from flint import fmpz_mat

from verify.dynamics.arrays import Floats


class Rows:
    """Each row as integers over one denominator, and in floats as a direction and a length."""

    checked = True
    """Whether every small component must fit the floats. It need not if it stems from rounding."""

    def __init__(self, numerators: list[list[int]], denominators: list[int]) -> None:
        self.numerators, self.denominators = numerators, denominators
        self.size, self.integers = len(numerators), fmpz_mat(numerators)
        self.units, self.log_norms = unit_rows(numerators)
        self.log_norms -= np.array([math.log(bottom) for bottom in denominators])
        self.log_reach = max(0.0, float(self.log_norms.max()))
        """The logarithm of the most that a unit change of w moves a margin, or 0."""

    @cached_property
    def rank(self) -> int:
        """The dimension of the span of the rows."""
        return int(self.integers.rank())

    def floats(self) -> Floats:
        """The rows, rounded."""
        result: Floats = self.units * np.exp(self.log_norms)[:, None]
        return result

    def around(self, anchor: int) -> "Rows":
        """Each row less the ``anchor``, which itself stays as it is."""
        tops, bottom = self.numerators[anchor], self.denominators[anchor]
        bottoms = [math.lcm(own, bottom) for own in self.denominators]
        rows = [
            [x * (common // own) - y * (common // bottom) for x, y in zip(row, tops, strict=True)]
            for row, own, common in zip(self.numerators, self.denominators, bottoms, strict=True)
        ]
        rows[anchor] = tops
        return Rows(rows, bottoms)


def unit_rows(rows: list[list[int]]) -> tuple[Floats, Floats]:
    """Integer rows of any size as unit vectors and the logarithms of their lengths."""
    tops = [max(map(abs, row)) or 1 for row in rows]
    scaled = np.array([[x / top for x in row] for row, top in zip(rows, tops, strict=True)])
    lengths = np.linalg.norm(scaled, axis=1)
    with np.errstate(divide="ignore"):
        logs = np.log(lengths) + np.array([math.log(top) for top in tops])
    return scaled / np.maximum(lengths, 1)[:, None], logs
