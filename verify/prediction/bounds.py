"""What follows rigorously from a certificate."""

from fractions import Fraction
from functools import cached_property

from verify.errors import Inconclusive
from verify.language.expression import Expression
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.prediction.constants import NamedConstants
from verify.prediction.quantities import Quantities
from verify.prediction.solver import SolvedPath, Solver
from verify.series.monomial import ONE
from verify.series.series import Series


class Bounds(Quantities):
    """The same quantities, knowing only that w − Σ ŵ_m·L_m is bounded, as a certificate proves.

    No remainder is differentiated here, so these series are as rigorous as that bound.
    """

    def __init__(self, solver: Solver, constants: NamedConstants, limit: int) -> None:
        super().__init__(solver, constants, limit, cautious=True)

    @cached_property
    def _path(self) -> SolvedPath:
        return self._solver.bounded_path(self._limit)

    @property
    def loss(self) -> Series:
        """Every margin is at least the first clock less a constant."""
        return Series.order(self._solver.recurrence.exponential(1) ** -1)

    @property
    def grad_norm(self) -> Series:
        return self.loss

    @property
    def sharpness(self) -> Series:
        if self._problem.loss not in (EXPONENTIAL, LOGISTIC):
            raise Inconclusive("a bound on ℓ′ does not bound ℓ″")
        return self.loss

    def _pull(self, n: int, bend: bool = False) -> Series:
        """A bounded offset changes it by a bounded factor, so only its order is known."""
        margin = self.series(Expression("margin", value=Fraction(n)))
        growth = margin.above(ONE).scaled(-1 / self._per_unit)
        return Series.order(growth.exp(self._fast).size)

    def _change(self, series: Series, of_iterate: bool) -> Series:
        """A bounded offset may move by its whole size in one step."""
        return series.with_limit(self._limit).change(smooth=False)
