"""The projectors of Appendix C, rebuilt from their definitions, and a bound on one of them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from verify.claims import Assumption, Case
from verify.geometry import Geometry, linear
from verify.geometry.linear import as_row as as_row
from verify.geometry.linear import as_vectors as as_vectors
from verify.linalg import largest_eigenvalue
from verify.model import Dataset
from verify.model.integers import IntegerRows
from verify.numbers import Vector, rational, to_fmpq

deep = Assumption(
    "depth-two-or-more",
    "Some support vector is zero in every dual solution, so there is a second level.",
    lambda case: case.geometry.depth > 1,
)


def rows_of(data: Dataset, indices: Iterable[int]) -> fmpq_mat:
    """These rows, as a matrix."""
    return data.integers.take(indices).matrix()


def spanning(rows: fmpq_mat) -> fmpq_mat:
    """Independent rows with the same span."""
    return linear.spanning(IntegerRows.of_matrix(rows))


def onto(basis: fmpq_mat, rows: fmpq_mat) -> fmpq_mat:
    """Project rows on the span of a basis."""
    return linear.coordinates(basis, rows) * basis


def is_zero(matrix: fmpq_mat) -> bool:
    """Whether every entry is 0."""
    return not any(matrix.entries())


class Projectors:
    """Q_m, P̄_m and P_m for the supports S_1, S_2, …. Each acts on the rows of a matrix.

    Without ``project_first``, Q_m is misread as the projector on the span of S_m itself.
    """

    def __init__(
        self, data: Dataset, supports: Sequence[Sequence[int]], project_first: bool = True
    ) -> None:
        self.bases: list[fmpq_mat] = []
        self._whole: list[fmpq_mat] = []
        for m, support in enumerate(supports):
            rows = rows_of(data, support)
            self.bases.append(spanning(self.p_bar(m, rows) if project_first else rows))
            self._whole.append(spanning(rows_of(data, (n for s in supports[: m + 1] for n in s))))
        # All of these are 0 or I off the span of the data, so its rows tell them apart.
        self.probes = linear.identity(data.dimension) if data.size > data.dimension else data.matrix

    def q(self, m: int, rows: fmpq_mat) -> fmpq_mat:
        """Q_m, the projector on the span of the projected S_m."""
        return onto(self.bases[m - 1], rows)

    def p_bar(self, m: int, rows: fmpq_mat) -> fmpq_mat:
        """P̄_m = P̄_{m−1} − Q_m, from P̄_0 = I."""
        return sum((-self.q(k, rows) for k in range(1, m + 1)), rows)

    def p(self, m: int, rows: fmpq_mat) -> fmpq_mat:
        """P_m, the projector on the span of S_1 ∪ … ∪ S_m."""
        return onto(self._whole[m - 1], rows)


def supports(geometry: Geometry) -> list[tuple[int, ...]]:
    """S_1, …, S_M."""
    return [level.positive for level in geometry.levels]


def projectors(case: Case) -> Projectors:
    """The projectors of a case. Pass this function to ``case.shared``."""
    return Projectors(case.data, supports(case.geometry))


def margins_of(rows: fmpq_mat, w: Vector) -> list[fmpq]:
    """x·w for each row x."""
    return list((rows * linear.as_row(w).transpose()).entries())


def least_squared_singular_value(rows: fmpq_mat) -> Fraction:
    """σ² to about 12 digits, from the top eigenvalue of the Gram matrix's pseudo-inverse."""
    gram = IntegerRows.of_matrix(rows).gram
    basis = spanning(gram).rref()[0]
    inverse = basis.transpose() * (basis * gram * basis.transpose()).solve(basis)
    return 1 / rational(largest_eigenvalue(inverse).mid().fmpq())


def bounds_the_projection(rows: fmpq_mat, factor: Fraction) -> bool:
    """Whether ‖X·r‖² > factor·‖P·r‖² whenever P·r ≠ 0, where P projects on the span of the rows."""
    basis = spanning(rows)
    seen = basis * rows.transpose()
    form = seen * seen.transpose() - basis * basis.transpose() * to_fmpq(factor)
    # A symmetric matrix has real eigenvalues, so Descartes' rule of signs decides this exactly.
    return all(coefficient > 0 for coefficient in (-form).charpoly().coeffs())
