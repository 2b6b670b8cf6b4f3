"""The least non-zero singular value of the support vectors, and an exact test of its bound."""

from fractions import Fraction

from flint import fmpq_mat

from verify.model.integers import IntegerRows
from verify.model.steps import largest_eigenvalue
from verify.numbers import rational, to_fmpq
from verify.papers.soudry2018.geometric.levels import spanning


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
    return is_positive_definite(form)


def is_positive_definite(form: fmpq_mat) -> bool:
    """A symmetric matrix has real eigenvalues, so Descartes' rule of signs decides this exactly."""
    return all(coefficient > 0 for coefficient in (-form).charpoly().coeffs())
