"""The names that depend on neither t nor the iterate, as exact coefficients."""

from collections.abc import Callable, Mapping
from functools import cached_property

from flint import ctx, fmpq

from verify.geometry import Geometry
from verify.language.expression import Expression
from verify.linalg import largest_eigenvalue
from verify.model import Problem
from verify.numbers import dot, to_fmpq
from verify.series import coefficients as c
from verify.series import matrices
from verify.series.formula import Coefficient
from verify.series.monomial import as_coefficient

_LARGEST_EXACT = 48
"""The characteristic polynomial of a larger matrix takes too long to factor."""


class NamedConstants:
    """Of one problem. ``duals`` gives the a_n of descent on it."""

    def __init__(
        self, problem: Problem, geometry: Geometry, duals: Callable[[], Mapping[int, Coefficient]]
    ) -> None:
        self.problem, self._geometry, self._duals = problem, geometry, duals

    def of(self, x: Expression) -> Coefficient | None:
        """The value of a name, or None if it is no constant."""
        match x.operator:
            case "eta":
                return to_fmpq(self.problem.step)
            case "depth":
                return fmpq(self._geometry.depth)
            case "gamma":
                return self.gamma
            case "R":
                return self._radius
            case "sigma_max":
                return self._sigma_max
            case "alpha":
                return self._alpha(int(x.value))
        return None

    @cached_property
    def gamma(self) -> Coefficient:
        """The largest margin."""
        w_hat = list(map(to_fmpq, self._geometry.w_hat))
        return c.power(dot(w_hat, w_hat), -c.HALF)

    @cached_property
    def _radius(self) -> Coefficient:
        return c.power(to_fmpq(self.problem.data.longest_squared), c.HALF)

    @cached_property
    def _sigma_max(self) -> Coefficient:
        rows = self.problem.data.matrix
        rows = rows if rows.nrows() < rows.ncols() else rows.transpose()
        gram = rows * rows.transpose()
        if gram.nrows() > _LARGEST_EXACT:
            return c.power(c.coefficient(largest_eigenvalue(gram, ctx.dps)), c.HALF)
        top, _ = matrices.eigenvalues([list(row) for row in gram.tolist()], surds=True)[-1]
        return c.power(as_coefficient(top), c.HALF)

    def _alpha(self, n: int) -> Coefficient:
        tail = self.problem.loss.tail
        if tail is None or n not in self._geometry.levels[0].positive:
            return c.ZERO
        return c.over(self._duals()[n], to_fmpq(tail.rate))
