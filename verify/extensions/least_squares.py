"""Descent on the squared loss ½‖Xw − y‖², and the solution of least norm."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb_mat

from verify.errors import InputError
from verify.geometry import linear
from verify.model import Dataset, Problem
from verify.numbers import Ball, Vector, precision, to_fmpq, vector


@dataclass(frozen=True)
class LeastSquares:
    """The system x_n·w = y_n. Targets of 1 on rows that carry their labels fit the labels.

    >>> print(*LeastSquares.of(Dataset.from_rows("3,4"), [25]).least_norm())
    3 4
    """

    data: Dataset
    targets: Vector

    @classmethod
    def of(cls, data: Dataset, targets: Iterable[object] | None = None) -> "LeastSquares":
        """The system with these targets, by default all 1."""
        values = vector([1] * data.size if targets is None else targets)
        if len(values) != data.size:
            raise InputError(f"there are {len(values)} targets for {data.size} rows.")
        return cls(data, values)

    @property
    def step(self) -> Fraction:
        """A simple step of at most 1/σ_max², which is half of the largest that converges."""
        return Problem(self.data).step / 4

    def gradient(self, w: Vector) -> Vector:
        """Xᵀ(Xw − y)."""
        rows = self.data.matrix
        errors = linear.as_row(w) * rows.transpose() - linear.as_row(self.targets)
        return linear.as_vector(errors * rows)

    def least_norm(self) -> Vector:
        """The shortest minimiser, exactly. It solves the system if anything does."""
        basis = linear.spanning(self.data.integers)
        images = basis * self.data.matrix.transpose()
        return linear.as_vector(linear.coordinates(images, linear.as_row(self.targets)) * basis)

    def off_rows(self, w: Vector) -> Vector:
        """The part of w that is orthogonal to every row."""
        basis, point = linear.spanning(self.data.integers), linear.as_row(w)
        return linear.as_vector(point - linear.coordinates(basis, point) * basis)

    def iterate(self, start: Vector, doublings: int, digits: int = 30) -> tuple[Ball, ...]:
        """Enclose w(2^doublings) of descent with ``step``, by squaring its affine map."""
        if len(start) != self.data.dimension or not 0 <= doublings <= 10_000:
            raise InputError("give one number for each column, and 0 to 10,000 doublings.")
        rows, eta, width = self.data.matrix, to_fmpq(self.step), self.data.dimension
        # A squaring can widen the balls by a factor of about 2√d.
        with precision(digits + 10 + doublings * len(str(4 * width)) // 2):
            matrix = arb_mat(linear.identity(width) - eta * rows.transpose() * rows)
            shift = arb_mat(eta * linear.as_row(self.targets) * rows)
            for _ in range(doublings):
                matrix, shift = matrix * matrix, shift * matrix + shift
            return tuple((arb_mat(linear.as_row(start)) * matrix + shift).entries())
