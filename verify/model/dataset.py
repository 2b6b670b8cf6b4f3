"""Exact training data, with the labels folded into the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from flint import fmpq_mat

from verify.errors import InputError
from verify.linalg import rounding
from verify.losses.loss import Floats
from verify.model.floats import FloatRows
from verify.model.gram import rows_with
from verify.model.integers import IntegerRows
from verify.model.rounding import rounded_rows
from verify.numbers import Vector, abbreviated, rational_text, short, vector

T = TypeVar("T")
Numbers: TypeAlias = str | Iterable[object] | None

MAX_WEIGHT = 10**50
LARGE = 25_000
"""Data with more entries is worked on in floats with proved bounds, wherever they suffice."""
_ONE_CHOICE = (
    "only the inner products were given. Rows, vectors and the dimension are printed for one "
    "choice of rows that has them, so only lengths and inner products mean anything."
)


@dataclass(frozen=True)
class Dataset:
    """Rows x_n that already carry their label: a row is classified correctly when x_n·w > 0.

    Two datasets are equal when they give the same loss; the other fields only describe them.

    >>> Dataset.from_rows("1,0; 1,0.5").rows[1]
    (Fraction(1, 1), Fraction(1, 2))
    """

    rows: Sequence[Vector]
    """A tuple. For a large array it reads as one, and works out each row when it is read."""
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
    weights: Vector = ()
    """Each example's c in the loss Σ c·ℓ(x·w + ι). Empty if all are 1."""
    shifts: Vector = ()
    """Each example's ι. Empty if all are 0."""
    mean: bool = False
    """Whether that sum is divided by the number of examples."""
    temperatures: Vector = field(default=(), compare=False)
    """What each example's rows were multiplied by. ``rows`` holds the products."""
    has_coordinates: bool = field(default=True, compare=False)
    """False if only the inner products were given, so that ``rows`` is one choice among many."""
    has_intercept: bool = field(default=False, compare=False)
    """Whether each example was given a last coordinate 1. Its weight counts in the margin."""

    def __post_init__(self) -> None:
        if not self.rows or not self.dimension:
            raise InputError("the data is empty. Give at least one row with one number.")
        width = self.dimension
        for index, row in enumerate(() if isinstance(self.rows, FloatRows) else self.rows):
            if len(row) != width:
                raise InputError(
                    f"row {index} has {len(row)} numbers and row 0 has {width}. "
                    "Give every row the same length."
                )
        if self.group_size < 1 or len(self.rows) % self.group_size:
            raise InputError(f"{len(self.rows)} rows do not form groups of {self.group_size}.")
        for name, neutral in (("weights", 1), ("shifts", 0), ("temperatures", 1)):
            object.__setattr__(self, name, self._per_example(getattr(self, name), name, neutral))

    def _per_example(self, given: Numbers, name: str, neutral: int) -> Vector:
        values = () if given is None else vector(given)
        if values and len(values) != self.examples:
            raise InputError(
                f"there are {len(values)} {name} for {self.examples} examples. Give one for each."
            )
        for index, value in enumerate(values if neutral else ()):
            if not Fraction(1, MAX_WEIGHT) <= value <= MAX_WEIGHT:
                raise InputError(
                    f"{name} must be positive, from 1e-50 to 1e50, but example {index} has "
                    f"{abbreviated(rational_text(value))}." + " Leave its row out." * (not value)
                )
        return () if all(value == neutral for value in values) else values

    def weighted(
        self,
        weights: Numbers = None,
        shifts: Numbers = None,
        temperatures: Numbers = None,
        mean: bool = False,
    ) -> "Dataset":
        """The data of the loss Σ c·ℓ(Δ·x·w + ι), with a weight c, a shift ι and a temperature Δ.

        Give one of each for every example. What is not given stays as it is.

        >>> print(Dataset.from_rows("1,0;0,1").weighted(weights="1,3", temperatures="1,1/2"))
        1,0;0,1/2 (weights 1,3)
        """
        given = {"weights": weights, "shifts": shifts}
        changes: dict[str, Any] = {k: vector(v) for k, v in given.items() if v is not None}
        if factors := self._per_example(temperatures, "temperatures", 1):
            earlier = self.temperatures or (1,) * self.examples
            changes["temperatures"] = tuple(map(mul, factors, earlier))
            pairs = zip(self._per_row(factors), self.rows, strict=True)
            changes["rows"] = tuple(tuple(k * x for x in row) for k, row in pairs)
        return replace(self, **changes, mean=mean or self.mean) if changes or mean else self

    def rounded(self, digits: int | None) -> "Dataset":
        """The rows to so many significant digits, or as they are for None.

        >>> print(Dataset.from_rows("0.5999999,1/3").rounded(2))
        3/5,33/100
        """
        return self if digits is None else replace(self, rows=rounded_rows(self.rows, digits))

    def with_rows(self, rows: Iterable[Vector], kept: Iterable[int] | None = None) -> "Dataset":
        """Other rows under the same kind of loss. They stand for the examples ``kept``, or all."""
        chosen = range(self.examples) if kept is None else list(kept)
        weights, shifts = (x and tuple(x[n] for n in chosen) for x in (self.weights, self.shifts))
        return Dataset(
            tuple(rows), group_size=self.group_size, weights=weights, shifts=shifts, mean=self.mean
        )

    def _per_row(self, values: Vector) -> Vector:
        return tuple(value for value in values for _ in range(self.group_size))

    @property
    def is_weighted(self) -> bool:
        """Whether the loss is other than the plain sum Σ ℓ(x·w) over ``rows``."""
        return bool(self.weights or self.shifts or self.mean)

    @cached_property
    def mass(self) -> Vector:
        """The factor of each row's loss: its weight, over the number of examples for a mean."""
        share = Fraction(1, self.examples if self.mean else 1)
        return self._per_row(tuple(c * share for c in self.weights)) or (share,) * self.size

    @cached_property
    def row_shifts(self) -> Vector:
        """What is added to each row's margin before the loss sees it."""
        return self._per_row(self.shifts) or (Fraction(0),) * self.size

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
    def from_gram(cls, matrix: str | Iterable[Iterable[object]], name: str = "") -> "Dataset":
        """Rational rows whose inner products are exactly this matrix, such as ``"1,1;1,2"``.

        >>> print(Dataset.from_gram("2,0;0,2").rows_text())
        1,1;-1,1
        """
        given = cls.from_rows(matrix)
        text = given.rows_text() if given.size <= 5 else ""
        title = f"the Gram matrix {text}" if 0 < len(text) <= 80 else "a Gram matrix"
        rows = rows_with(given.rows)
        return cls(rows, name=name or title, notices=(_ONE_CHOICE,), has_coordinates=False)

    def require_coordinates(self, what: str) -> None:
        """Refuse something that depends on the coordinates, if the data came without any."""
        if not self.has_coordinates:
            raise InputError(
                f"{what} depends on the coordinates, and a Gram matrix has none. Give the rows."
            )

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
        points = inputs if isinstance(inputs, FloatRows) else [vector(x) for x in inputs]
        count = len(classes)
        if count < 2 or len(points) != len(labels) or not all(0 <= y < count for y in labels):
            raise InputError("give two or more classes, and one class index for each example.")
        entries = sum(map(len, points)) if isinstance(points, list) else 0
        if entries <= LARGE < entries * count * (count - 1):  # Only the reduction makes it large.
            points = FloatRows.of(points) or points
        stored = isinstance(points, FloatRows)
        table = points.values if isinstance(points, FloatRows) else np.array(points, dtype=object)
        if table.ndim != 2:
            raise InputError("give at least one example, and every example the same length.")
        shape = len(table), count - 1, count, table.shape[1]
        blocks = np.zeros(shape) if stored else np.full(shape, Fraction(0))
        examples, own, opposite = np.arange(len(table)), np.array(labels), 0 - table
        for k in range(count - 1):
            blocks[examples, k, own], blocks[examples, k, k + (k >= own)] = table, opposite
        flat = blocks.reshape(len(table) * (count - 1), -1)
        rows: Sequence[Any] = (
            FloatRows(flat, points.binary)
            if isinstance(points, FloatRows)
            else tuple(map(tuple, flat.tolist()))
        )
        return cls(rows, tuple(classes), count - 1, name, labels=tuple(labels), is_multiclass=True)

    @property
    def positive_class(self) -> str:
        """The class on the side x·w > 0. Signed rows and multiclass data have none."""
        return self.classes[-1] if self.classes and not self.is_multiclass else ""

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
        return self.rows.values.shape[1] if isinstance(self.rows, FloatRows) else len(self.rows[0])

    @property
    def is_large(self) -> bool:
        """Whether exact work on all the rows at once is worth avoiding."""
        return self.size * self.dimension > LARGE

    @property
    def largest_entry(self) -> Fraction:
        """max |x_nj|, or 1 if all are 0."""
        rows = self.rows
        if isinstance(rows, FloatRows):
            rows = [rows[int(np.abs(rows.values).max(axis=1).argmax())]]
        return max(abs(x) for row in rows for x in row) or Fraction(1)

    @cached_property
    def longest_squared(self) -> Fraction:
        """max ‖x_n‖²."""
        if not (self.is_large and self.fits_floats):
            return self.integers.longest_squared
        squares = np.einsum("ij,ij->i", self.floats, self.floats)
        near = squares >= squares.max() * (1 - 2 * rounding(self.dimension + 4))
        return self.take(np.flatnonzero(near).tolist()).longest_squared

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
        rows = self.rows
        return rows.take(range(self.size)) if isinstance(rows, FloatRows) else IntegerRows.of(rows)

    def take(self, indices: Iterable[int]) -> IntegerRows:
        """Some rows as integers, with no exact work on the others."""
        stored = isinstance(self.rows, FloatRows) and "integers" not in self.__dict__
        return cast(FloatRows, self.rows).take(indices) if stored else self.integers.take(indices)

    @cached_property
    def floats(self) -> Floats:
        """The nearest double to each entry, or infinities if one is too large. Do not modify it."""
        if isinstance(self.rows, FloatRows):
            return self.rows.values
        exact = self.integers
        try:
            if max(max(exact.entries), -min(exact.entries), *set(exact.denominators)) <= 2**53:
                # Both parts are doubles, so their quotient is rounded once.
                values = np.array(exact.entries, dtype=float).reshape(self.size, -1)
                values /= np.array(exact.denominators, dtype=float)[:, None]
                return values
            return np.array([[x.numerator / x.denominator for x in row] for row in self.rows])
        except OverflowError:
            return np.full((self.size, self.dimension), np.inf)

    @cached_property
    def fits_floats(self) -> bool:
        """Whether each entry is 0 or between 1e-50 and 1e50, so that products stay in range."""
        sizes = np.abs(self.floats)
        if sizes.max() > MAX_WEIGHT or sizes.min(where=sizes > 0, initial=1) < 1 / MAX_WEIGHT:
            return False
        return isinstance(self.rows, FloatRows) or bool(
            np.count_nonzero(sizes) == sizes.size - self.integers.entries.count(0)
        )

    @cached_property
    def matrix(self) -> fmpq_mat:
        """The N × d matrix of rows. Do not modify it."""
        return self.integers.matrix()

    def __hash__(self) -> int:
        return hash((self.size, self.rows[0]) if self.is_large else self.rows)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def rows_text(self) -> str:
        """The rows in the form that ``--rows`` reads."""
        return ";".join(",".join(map(rational_text, row)) for row in self.rows)

    def __str__(self) -> str:
        lists = {"weights": self.weights, "shifts": self.shifts}
        lists["temperatures"] = self.temperatures if self.name else ()
        parts = [
            f"{name} {','.join(short(x, 6, longest=9) for x in values[:6])}"
            + ",…" * (len(values) > 6)
            for name, values in lists.items()
            if values
        ]
        parts += ["mean loss"] * self.mean
        return self._title() + f" ({'; '.join(parts)})" * bool(parts)

    def _title(self) -> str:
        if self.name:
            return self.name
        if self.size * self.dimension <= 24 and len(text := self.rows_text()) <= 80:
            return text
        return f"{self.size} rows in {self.dimension} dimensions"
