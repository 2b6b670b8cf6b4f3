"""What the paper predicts for one problem, as series."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from verify import geometry as exact
from verify.errors import InputError
from verify.language.expression import Expression
from verify.model import Horizon, Problem
from verify.numbers import Ball, precision
from verify.prediction import defect
from verify.prediction.algebra import Algebra
from verify.prediction.bounds import Bounds
from verify.prediction.constants import NamedConstants
from verify.prediction.expansion import Expansion
from verify.prediction.lowering import Lowering
from verify.prediction.observation import Observer, Reader
from verify.prediction.quantities import Quantities
from verify.prediction.recurrence import Equation
from verify.prediction.solver import Solver
from verify.prediction.stability import require_stable
from verify.quantities import evaluate, parse_expression, working_digits
from verify.quantities.clock import effective_step
from verify.quantities.point import Path
from verify.series.formula import Formula
from verify.series.monomial import ONE, Cancelled, Monomial
from verify.series.series import Series, Undefined

MAX_TERMS = 12
_SPARE_TERMS = 3
"""Terms beyond those asked for: the first is the remainder, and all of them set the tolerance."""
_LEAST_LIMIT = 4


class Prediction:
    """The symbolic side of a check. It never looks at a trajectory.

    ``constants`` replaces the geometry's own, for controls that drop or perturb some. They belong
    to the step ``effective_step``.

    >>> from verify.geometry import solve
    >>> problem = Problem("1,0;1,1", step=1)
    >>> prediction = Prediction(problem, solve(problem.data))
    >>> print(prediction.expand("w[1]"))
    w[1] = log(log(t)) - log(log(t))/log(t) + O(1/log(t))
    >>> all(x.summable() for x in prediction.defect(prediction.ansatz()))
    True
    """

    in_balls = False
    """Whether the data is too large for formulas, and for a second, sharper trajectory."""

    def __init__(
        self,
        problem: Problem,
        geometry: exact.Geometry,
        digits: int = 30,
        constants: exact.Constants | None = None,
    ) -> None:
        self.problem, self.geometry, self.digits = problem, geometry, digits
        self.equation = equation = Equation(problem, geometry)  # It refuses what has no expansion.
        self.clock = equation.clock
        require_stable(problem, geometry, digits)
        self.effective_step = effective_step(problem, self.clock)
        """The step of plain descent, with tail constants a = c = 1, that has the same w̃."""
        self._given, self._rate = constants, equation.rate
        self._quantities: dict[int, Algebra] = {}
        self._cautious = False

    @cached_property
    def cautious(self) -> "Prediction":
        """The same prediction with no provisos: it says less, and holds for every path."""
        named, other = self._named, copy.copy(self)
        other._named, other._quantities, other._cautious = named, {}, True
        if not self.in_balls:
            other.solver = self.solver
        return other

    @cached_property
    def working_digits(self) -> int:
        """The precision of the coefficients."""
        return working_digits(self.problem.data, self.digits)

    @cached_property
    def solver(self) -> Solver:
        """The frame, the constants and the modes behind the expansions."""
        constants = self._given or exact.constants(
            self.geometry, self.effective_step, self.working_digits, rate=self._rate
        )
        with precision(self.working_digits):
            return Solver(self.problem, self.geometry, constants, symmetric=self._given is None)

    @property
    def observer(self) -> Reader:
        """What reads true iterates beside this prediction."""
        return Observer(self.solver)

    @property
    def amplitudes(self) -> list[Formula]:
        """The path-dependent constants so far that multiply a decaying term."""
        return [mode.symbol for mode in self.solver.modes if mode.monomial != ONE]

    @cached_property
    def lowered(self) -> Callable[[Expression], Expression]:
        """Writes out an expression's vectors and its sums over rows."""
        return Lowering(self.problem, self.geometry.w_hat)

    @cached_property
    def _named(self) -> NamedConstants:
        return NamedConstants(self.problem, self.geometry, lambda: self.solver.offsets.a)

    def _new_quantities(self, limit: int) -> Algebra:
        return Quantities(self.solver, self._named, limit, self._cautious)

    def ansatz(self) -> tuple[Series, ...]:
        """The path q(t) of Appendix C, one exact series for each coordinate."""
        with precision(self.working_digits):
            return defect.ansatz(self.solver)

    def defect(self, path: Sequence[Series]) -> tuple[Series, ...]:
        """−η∇𝓛(q(t)) − (q(t+1) − q(t)) for a path q, by substitution. The flow takes q′(t)."""
        if len(path) != self.problem.data.dimension:
            raise InputError(
                f"the path needs {self.problem.data.dimension} coordinates, not {len(path)}."
            )
        limit = max(self.geometry.depth + 2, *(x.limit for x in path))
        with precision(self.working_digits):
            return defect.defect(self.solver, path, limit)

    def expand(
        self, expression: str | Expression, terms: int = 2, down_to: Monomial | None = None
    ) -> Expansion:
        """The first ``terms`` terms that are not zero, leaving out any smaller than ``down_to``."""
        parsed = self._parsed(expression)
        if not 1 <= terms <= MAX_TERMS:
            raise InputError(f"ask for 1 to {MAX_TERMS} terms, not {terms}.")
        first = max(_LEAST_LIMIT, terms + _SPARE_TERMS)
        # The terms above a floor are often all there after the cheapest attempt.
        cheapest = first if down_to is None else _LEAST_LIMIT
        for limit in sorted({cheapest, first, first + 4, first + 10}):
            try:
                found = self._expansion(parsed, terms, down_to, limit)
            except Cancelled as error:
                if limit == first + 10:
                    raise Cancelled(f"{parsed} cannot be expanded: {error}") from None
                continue
            rest = found.remainder
            enough = len(found.terms) == terms and (found.following.terms or limit > first)
            if enough or rest is None or (down_to is not None and rest < down_to):
                break
        return found

    def _expansion(
        self, expression: Expression, terms: int, floor: Monomial | None, limit: int
    ) -> Expansion:
        with precision(self.working_digits):
            if limit not in self._quantities:
                self._quantities[limit] = self._new_quantities(limit)
            quantities, lowered = self._quantities[limit], self.lowered(expression)
            try:
                found = Expansion.of(expression, quantities.series(lowered), terms, floor)
                return replace(found, provisos=quantities.provisos(lowered))
            except Undefined as error:
                raise Undefined(f"{expression} has no value here: {error}") from None

    def bound(self, expression: str | Expression, down_to: Monomial | None = None) -> Expansion:
        """The leading term, as far as it follows rigorously from w = Σ ŵ_m·L_m + O(1) alone."""
        parsed = self._parsed(expression)
        with precision(self.working_digits):
            series = Bounds(self.solver, self._named, _LEAST_LIMIT).series(self.lowered(parsed))
            return Expansion.of(parsed, series, 1, down_to)

    def evaluate(
        self, expression: str | Expression, w: Sequence[Ball], t: Horizon, path: Path | None = None
    ) -> Ball:
        """Enclose the expression at the point w and the time t, with no series.

        A change needs the ``path`` too.
        """
        parsed, geometry = parse_expression(expression), lambda: self.geometry
        return evaluate(parsed, self.problem, geometry, w, t, self.working_digits, path)

    def _parsed(self, expression: str | Expression) -> Expression:
        parsed = parse_expression(expression)
        parsed.require_shape(self.problem.data.size, self.problem.data.dimension)
        return parsed
