"""Exact training data, with the labels folded into the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from flint import fmpq_mat

from verify.errors import InputError
from verify.model.integers import IntegerRows
from verify.numbers import Vector, abbreviated, rational_text, vector

T = TypeVar("T")


@dataclass(frozen=True)
class Dataset:
    """Rows x_n that already carry their label: a row is classified correctly when x_n·w > 0.

    Two datasets are equal when their rows and groups are; the other fields only describe them.

    >>> Dataset.from_rows("1,0; 1,0.5").rows[1]
    (Fraction(1, 1), Fraction(1, 2))
    """

    rows: tuple[Vector, ...]
    classes: tuple[str, ...] = field(default=(), compare=False)
    """The class names in order: negative then positive, or all K of multiclass data."""
    group_size: int = 1
    """Consecutive rows that share one softmax: K − 1 for multiclass data, else 1."""
    name: str = field(default="", compare=False)
    columns: tuple[str, ...] = field(default=(), compare=False)
    labels: tuple[int, ...] = field(default=(), compare=False)
    """Each example's index in ``classes``, where the data came with labels."""
    credit: str = field(default="", compare=False)
    notices: tuple[str, ...] = field(default=(), compare=False)
    """What a reader decided on the user's behalf, such as dropping an index column."""
    is_multiclass: bool = field(default=False, compare=False)
    """Whether the rows came from ``multiclass``, so that ``contest`` and ``by_class`` apply."""

    def __post_init__(self) -> None:
        if not self.rows or not self.rows[0]:
            raise InputError("the data is empty. Give at least one row with one number.")
        width = self.dimension
        for index, row in enumerate(self.rows):
            if len(row) != width:
                raise InputError(
                    f"row {index} has {len(row)} numbers and row 0 has {width}. "
                    "Give every row the same length."
                )
        if self.group_size < 1 or len(self.rows) % self.group_size:
            raise InputError(f"{len(self.rows)} rows do not form groups of {self.group_size}.")

    @classmethod
    def from_rows(cls, rows: str | Iterable[Iterable[object]], name: str = "") -> "Dataset":
        """Take rows that are already y·x, as numbers or as text such as ``"1,0;1,1"``."""
        if isinstance(rows, str) and rows.strip()[:1].isalpha():
            raise InputError(
                f'"{abbreviated(rows)}" is not a list of rows such as "1,0;1,1". '
                "For a file or a built-in dataset, pass verify.load(...)."
            )
        parts = [row for row in rows.split(";") if row.strip()] if isinstance(rows, str) else rows
        return cls(tuple(vector(row) for row in parts), name=name)

    @classmethod
    def multiclass(
        cls,
        inputs: Iterable[Iterable[object]],
        labels: Sequence[int],
        classes: Sequence[str],
        name: str = "",
    ) -> "Dataset":
        """Reduce K-class data to the rows (e_y − e_k) ⊗ x, for each example and each k ≠ y.

        The weights are then w_0, …, w_(K−1) end to end, and the logistic loss over each group of
        K − 1 rows, log(1 + Σ exp(−row·w)), is the softmax loss of that example.
        """
        points = [vector(x) for x in inputs]
        count = len(classes)
        if count < 2 or len(points) != len(labels) or not all(0 <= y < count for y in labels):
            raise InputError("give two or more classes, and one class index for each example.")
        rows = []
        for x, label in zip(points, labels, strict=True):
            opposite, zero = tuple(-entry for entry in x), (Fraction(0),) * len(x)
            for other in range(count):
                if other != label:
                    blocks = {label: x, other: opposite}
                    rows.append(tuple(v for k in range(count) for v in blocks.get(k, zero)))
        return cls(
            tuple(rows), tuple(classes), count - 1, name, labels=tuple(labels), is_multiclass=True
        )

    @property
    def size(self) -> int:
        """The number of rows, N."""
        return len(self.rows)

    @property
    def examples(self) -> int:
        """The number of examples. One of multiclass data is several rows."""
        return len(self.rows) // self.group_size

    @property
    def dimension(self) -> int:
        """The length of a row, d."""
        return len(self.rows[0])

    @property
    def largest_entry(self) -> Fraction:
        """max |x_nj|, or 1 if all are 0."""
        return max(abs(x) for row in self.rows for x in row) or Fraction(1)

    def contest(self, row: int) -> tuple[int, int]:
        """The example that a row of multiclass data stands for, and the rival class."""
        example, k = divmod(row, self.group_size)
        return example, k + (k >= self.labels[example])

    def by_class(self, w: Sequence[T]) -> list[Sequence[T]]:
        """Cut multiclass weights into w_0, …, w_(K−1)."""
        width = self.dimension // (self.group_size + 1)
        return [w[start : start + width] for start in range(0, self.dimension, width)]

    @cached_property
    def integers(self) -> IntegerRows:
        """The rows as integers over denominators, for exact work on many rows."""
        return IntegerRows.of(self.rows)

    @cached_property
    def matrix(self) -> fmpq_mat:
        """The N × d matrix of rows. Do not modify it."""
        return self.integers.matrix()

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def rows_text(self) -> str:
        """The rows in the form that ``--rows`` reads."""
        return ";".join(",".join(map(rational_text, row)) for row in self.rows)

    def __str__(self) -> str:
        if self.name:
            return self.name
        if self.size * self.dimension <= 24 and len(text := self.rows_text()) <= 80:
            return text
        return f"{self.size} rows in {self.dimension} dimensions"
