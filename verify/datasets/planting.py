"""Build separable data whose levels are known by construction.

Level m owns a lead column, and ŵ_m points along it. Each operation adds a row or a column and
keeps the plan true, so any part of a recipe can be dropped. That is why plans shrink well.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, cycle

from flint import fmpq_mat

from verify.geometry import linear
from verify.model import Dataset
from verify.numbers import Vector

Noise = Sequence[int]
"""Entries for the places that do not affect the levels. They repeat as needed; none means 0."""


def entries(noise: Noise) -> Iterator[Fraction]:
    """The endless sequence that ``noise`` stands for."""
    return cycle([Fraction(entry) for entry in noise or [0]])


@dataclass
class Row:
    """A row, its level counted from 0, and whether it is slack there or a support."""

    values: list[Fraction]
    level: int
    slack: bool = False


@dataclass
class Plan:
    """Rows, and the vectors ŵ_m that they must produce."""

    rows: list[Row] = field(default_factory=list)
    w_hats: list[list[Fraction]] = field(default_factory=list)

    @classmethod
    def staircase(cls, leads: Sequence[Fraction]) -> "Plan":
        """One support row for each level. Column m is the lead column of level m."""
        plan, zero = cls(), Fraction(0)
        for m, lead in enumerate(leads):
            plan.rows.append(Row([x if k <= m else zero for k, x in enumerate(leads)], m))
            plan.w_hats.append([1 / lead if k == m else zero for k in range(len(leads))])
        return plan

    @property
    def dimension(self) -> int:
        """The length of a row."""
        return len(self.w_hats[0])

    def support(self, index: int) -> Row:
        """A support row, for any index."""
        supports = [row for row in self.rows if not row.slack]
        return supports[index % len(supports)]

    def add_column(self, level: int, noise: Noise = ()) -> None:
        """Append a column that is 0 on the supports of the levels up to ``level``."""
        fill = entries(noise)
        for row in self.rows:
            row.values.append(next(fill) if row.slack or row.level > level else Fraction(0))
        for w_hat in self.w_hats:
            w_hat.append(Fraction(0))

    def add_copy(self, row: Row, last: Fraction | None = None) -> Row:
        """Append a copy of a row, perhaps with another last entry."""
        copy = Row(
            [*row.values[:-1], row.values[-1] if last is None else last], row.level, row.slack
        )
        self.rows.append(copy)
        return copy

    def split(self, row: Row, up: Fraction, down: Fraction, noise: Noise = ()) -> None:
        """Replace a support by two on either side of it in a new column, so the rank grows by 1."""
        self.add_column(row.level, noise)
        row.values[-1] = up
        self.add_copy(row, -down)

    def add_slack(self, level: int, margin: Fraction, noise: Noise = ()) -> Row:
        """Append a row with margin 1 before ``level`` and ``margin`` > 1 there."""
        level %= len(self.w_hats)
        fill = entries(noise)
        values = [
            1 / self.w_hats[k][k] if k <= level else next(fill) for k in range(self.dimension)
        ]
        values[level] *= margin
        self.rows.append(Row(values, level, slack=True))
        return self.rows[-1]

    def scale_column(self, column: int, factor: Fraction) -> None:
        """Stretch one column. The three sets of each level stay as they are."""
        for row in self.rows:
            row.values[column] *= factor
        for w_hat in self.w_hats:
            w_hat[column] /= factor

    def shuffle(self, code: int) -> None:
        """Apply the permutation with this Lehmer code, of which 0 is the identity."""
        waiting, self.rows = self.rows, []
        while waiting:
            code, index = divmod(code, len(waiting))
            self.rows.append(waiting.pop(index))

    def rotate(self, noise: Noise) -> None:
        """Apply the rational rotation (I + A)⁻¹(I − A) of the skew matrix A with these entries."""
        if not any(noise):
            return
        size = self.dimension
        skew = fmpq_mat(size, size)
        for (i, j), entry in zip(combinations(range(size), 2), cycle(noise)):
            skew[i, j], skew[j, i] = entry, -entry
        rotation = (linear.identity(size) + skew).solve(linear.identity(size) - skew)
        vectors = [row.values for row in self.rows] + self.w_hats
        turned: Sequence[Vector] = linear.as_vectors(linear.as_matrix(vectors, size) * rotation)
        for values, new in zip(vectors, turned, strict=True):
            values[:] = new

    def dataset(self) -> Dataset:
        """The rows as they stand."""
        return Dataset(tuple(tuple(row.values) for row in self.rows))
