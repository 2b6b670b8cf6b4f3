"""Expansions for data too large for formulas: every power of the clock, and no transient."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce

from flint import arb, fmpq

from verify.errors import Inconclusive
from verify.geometry import Geometry
from verify.language.expression import Expression
from verify.model import Problem
from verify.numbers import to_fmpq
from verify.prediction.algebra import Algebra, eventual_least
from verify.prediction.constants import NamedConstants
from verify.prediction.expansion import Expansion
from verify.prediction.limit import START, Limit, Place
from verify.prediction.observation import Reader
from verify.prediction.prediction import Prediction
from verify.prediction.products import Products
from verify.prediction.solver import Solver
from verify.progress import tell
from verify.quantities.built_in import sigma_max
from verify.quantities.clock import is_adaptive
from verify.quantities.large import require_affordable
from verify.series import coefficients as c
from verify.series.formula import Coefficient, Formula, enclosure
from verify.series.monomial import Monomial
from verify.series.series import Series

_FEW_AXES, _MOST_ENTRIES = 12, 200_000
"""In so few dimensions, formulas stay cheap up to so many entries."""
_MOST_BITS = 25_000
"""The rank of the supports times the length of ŵ's denominator. Formulas take 3 s there."""
_TOO_LARGE = "this data is too large for exact formulas"


def outgrows_formulas(geometry: Geometry) -> bool:
    """Whether the exact route would take more than a few seconds."""
    data = geometry.data
    if data.dimension <= _FEW_AXES:
        return data.size * data.dimension > _MOST_ENTRIES
    if data.is_large:
        return True
    bits = max(x.denominator.bit_length() for x in geometry.w_hat)
    rank = geometry.support_rank
    return rank > _FEW_AXES // 2 and rank * bits * max(1, data.dimension // 100) > _MOST_BITS


class LargePrediction(Prediction):
    """Its coefficients are balls. It needs depth 1, and a rule with no divisor."""

    in_balls = True

    def __init__(self, problem: Problem, geometry: Geometry, digits: int = 30) -> None:
        need = ""
        if is_adaptive(problem) or (problem.law and problem.law.normalised):
            need = f"a rule with no divisor, and {problem.rule} has one"
        elif geometry.depth > 1:
            need = f"depth 1, and its depth is {geometry.depth}"
        elif not problem.data.fits_floats:
            need = "entries that are 0 or from 1e-50 to 1e50"
        if need:
            raise Inconclusive(f"{_TOO_LARGE}. An expansion then needs {need}")
        super().__init__(problem, geometry, digits)
        self.limit = Limit(problem, geometry, self.equation, self.effective_step, digits)

    @cached_property
    def solver(self) -> Solver:
        raise Inconclusive(f"{_TOO_LARGE}, which the path's later terms need")

    @property
    def observer(self) -> Reader:
        return self.limit

    @property
    def amplitudes(self) -> list[Formula]:
        return []

    @cached_property
    def lowered(self) -> Callable[[Expression], Expression]:
        return Products(self.problem)

    @cached_property
    def _named(self) -> NamedConstants:
        return _Constants(self.limit)

    def _new_quantities(self, limit: int) -> Algebra:
        tell("expanding along the predicted path")
        return _Quantities(self.limit, self._named, limit, self._cautious)

    def _parsed(self, expression: str | Expression) -> Expression:
        require_affordable(parsed := super()._parsed(expression), self.problem.data)
        return parsed

    def bound(self, expression: str | Expression, down_to: Monomial | None = None) -> Expansion:
        raise Inconclusive(f"{_TOO_LARGE}, which a rigorous bound needs")


class _Constants(NamedConstants):
    def __init__(self, limit: Limit) -> None:
        super().__init__(limit.problem, limit.geometry, lambda: limit.duals)
        self._limit = limit

    @cached_property
    def gamma(self) -> Coefficient:
        return c.power(self._limit.square, -c.HALF)

    @cached_property
    def _sigma_max(self) -> Coefficient:
        return c.coefficient(sigma_max(self.problem.data))


class _Quantities(Algebra):
    def __init__(self, path: Limit, constants: NamedConstants, limit: int, cautious: bool) -> None:
        super().__init__(path.equation, constants, limit, cautious)
        self._path, self._equation = path, path.equation
        self._growth = path.equation.growth(1).with_limit(limit)

    @cached_property
    def _rest(self) -> Series:
        return Series((), self._path.rest, self._limit)

    def _line(self, place: Place) -> Series:
        slope, constant = self._path.line(place)
        if place[0] == "w" and self._path.is_still(place[1]):
            return Series.of(constant).scaled(self._per_unit)
        return (self._growth.scaled(slope) + constant + self._rest).scaled(self._per_unit)

    def _of_w(
        self, weights: dict[int, fmpq], rows: dict[int, fmpq]
    ) -> Iterable[tuple[Coefficient, Series]]:
        kinds = (("w", weights), ("margin", rows))
        return [(k, self._line((kind, i))) for kind, each in kinds for i, k in each.items() if k]

    def _derive(self, x: Expression) -> Series:
        if x.operator != "dot":
            return super()._derive(x)
        path, unit, (left, right) = self._path, self._per_unit, x.operands
        match left.operator, right.operator:
            case "iterate", "iterate":
                return self._squared(self._lead)
            case "iterate", "w_hat":
                return self._lead.scaled(c.times(path.square, unit))
            case "iterate", _:
                return self._line(START)
            case "change", "change":
                step = self._change(self._lead, True)
                across = self._change(self._rest, True)
                return ((step * step).scaled(path.square) + across * across).scaled(unit * unit)
            case "change", _:
                square = self._change(self._squared(self._lead), True)
                return (square - self.series(Expression("dot", (left, left)))).scaled(c.HALF)
            case _, "w_hat":
                return Series.of(path.square)
            case _, "init":
                return Series.of(path.svm_start)
        return Series.of(path.svm_margin(int(right.value)))

    @cached_property
    def _lead(self) -> Series:
        return self._growth + self._path.along + self._rest

    def _squared(self, lead: Series) -> Series:
        """The squared length of w, with this in place of its coordinate along ŵ."""
        whole = (lead * lead).scaled(self._path.square) + self._path.across + self._rest
        return whole.scaled(self._per_unit**2)

    @cached_property
    def _tangent_squared(self) -> Series:
        share = c.over(self._path.across, self._path.square)
        return (self._rest + share) * self._per_length**2

    @property
    def residual(self) -> Series:
        return self._length("residual", self._squared(self._lead - self._growth))

    @cached_property
    def _least_rows(self) -> Sequence[int]:
        offsets = {n: enclosure(self._path.line(("margin", n))[1]) for n in self._path.supports}
        least = reduce(arb.min, offsets.values())
        return sorted(n for n, x in offsets.items() if not x > least)

    @cached_property
    def _least(self) -> Series:
        offsets = [Series.of(self._path.line(("margin", n))[1]) for n in self._least_rows]
        return eventual_least(offsets) - self._path.along + self._rest

    @cached_property
    def _unit_pull(self) -> Series:
        """mass·|ℓ′| of a support whose a_n is 1."""
        equation = self._equation
        size = c.over(equation.scale, equation.step)
        return (self._rest + 1).scaled(size, equation.exponential(1) ** -1)

    def _pull(self, n: int) -> Series:
        if n in self._path.supports:
            return self._unit_pull.scaled(self._path.duals[n])
        data = self._problem.data
        margin = self._line(("margin", n)) + data.row_shifts[n]
        odds = margin.scaled(-1 / self._per_unit).exp()
        return odds.scaled(c.times(self._equation.scale, to_fmpq(data.mass[n])))

    @property
    def loss(self) -> Series:
        return self._unit_pull.scaled(c.times(self._path.square, self._per_unit))

    @property
    def grad_norm(self) -> Series:
        return self._unit_pull / self.gamma

    @property
    def sharpness(self) -> Series:
        return self._unit_pull.scaled(c.over(self._path.curvature, self._per_unit))
