"""One problem with its witnesses, each computed once and shared by every claim."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from verify import geometry as exact
from verify.certificates import Certificate, certify
from verify.dynamics import Run, Trajectory, follow
from verify.errors import Inapplicable, Inconclusive
from verify.geometry.metric import MetricLevels, metric_levels
from verify.language.expression import Expression
from verify.model import Dataset, Horizon, Problem
from verify.model.limits import past_exact_limit
from verify.numbers import Ball, precision
from verify.prediction.adaptive import AdaptivePrediction
from verify.prediction.large import LargePrediction, outgrows_formulas
from verify.prediction.path import PredictedPath
from verify.prediction.prediction import Prediction
from verify.quantities import Quantity, evaluate, parse_expression, working_digits
from verify.quantities.clock import is_adaptive, late

Value = TypeVar("Value")

CERTIFIED_ENTRIES = 600
"""Larger data can take minutes to certify, so a claim leaves it to ``verify certify``."""


class Case:
    """What a check receives: a problem, what the paper predicts for it, and what descent does."""

    def __init__(self, problem: Problem, digits: int = 30) -> None:
        self.problem = problem
        self.digits = digits
        self._shared: dict[object, object] = {}

    @property
    def data(self) -> Dataset:
        """The problem's dataset."""
        return self.problem.data

    @cached_property
    def solution(self) -> exact.Geometry | exact.NotSeparable:
        """The exact max-margin geometry, or the proof that there is none."""
        return exact.solve(self.data)

    @property
    def geometry(self) -> exact.Geometry:
        """The exact SVM and its levels. A check that asks for it needs separable data."""
        if not isinstance(self.solution, exact.Geometry):
            raise Inapplicable("the data is not separable")
        return self.solution

    @cached_property
    def constants(self) -> exact.Constants:
        """The paper's w̃ and w̌ for this run. For a tail c·exp(−a·u) they describe a·w.

        Where the paper predicts no limit, they are those of plain descent with the same step.
        """
        with suppress(Inapplicable):
            return self.path.constants
        return exact.constants(self.geometry, self.problem.step, self.digits + 20)

    @cached_property
    def path(self) -> PredictedPath:
        """The path that the paper predicts."""
        return PredictedPath.of(self.problem, self.geometry, self.digits + 20)

    @cached_property
    def prediction(self) -> Prediction:
        """The symbolic side: expansions of quantities along the predicted path."""
        if outgrows_formulas(self.geometry):
            return LargePrediction(self.problem, self.geometry, self.digits)
        if is_adaptive(self.problem):
            return AdaptivePrediction(self.problem, self.geometry, self.digits, self.metric_levels)
        return Prediction(self.problem, self.geometry, self.digits)

    @cached_property
    def metric_levels(self) -> MetricLevels:
        """For AdaGrad, the metric that this run ends with, and the levels in it.

        Each entry is widened by its move between two late horizons. That is an estimate.
        """
        data = self.geometry.data
        if not (is_adaptive(self.problem) and isinstance(run := self.trajectory, Trajectory)):
            raise Inapplicable(f"{self.problem.rule} has no metric that can be measured")
        last, earlier = map(run.metric, reversed(late(self.problem)))
        with precision(2 * self.digits + 40):
            moves = (Ball(0, 1) * (x - y).abs_upper() for x, y in zip(last, earlier, strict=True))
            metric = tuple(x + y for x, y in zip(last, moves, strict=True))
            return metric_levels(data, metric, self.digits + 5)

    @cached_property
    def trajectory(self) -> Run:
        """The numeric side, which never sees the geometry."""
        return follow(self.problem, self.digits)

    @property
    def certificate(self) -> Certificate:
        """The rigorous side: a proved bound for every late t. Raises if none can be made."""
        if isinstance(self._certified, Exception):
            raise self._certified
        return self._certified

    @cached_property
    def _certified(self) -> Certificate | Inconclusive | Inapplicable:
        """A failure is returned, so that it too is worked out only once."""
        if limit := past_exact_limit(self.data):
            return Inconclusive(f"proved bounds reach {limit}")
        if self.data.size * self.data.dimension > CERTIFIED_ENTRIES:
            return Inconclusive("this much data is certified only on request, by `verify certify`")
        try:
            run = self.trajectory
            return certify(self.problem, None, run if isinstance(run, Trajectory) else None)
        except (Inconclusive, Inapplicable) as error:
            return error

    def w(self, t: Horizon | int | str) -> tuple[Ball, ...]:
        """The iterate w(t), each coordinate widened by the engine's error estimate."""
        return tuple(self.trajectory.at(Horizon.parse(t)).balls())

    def value(self, expression: str | Quantity | Expression, t: Horizon | int | str) -> Ball:
        """An expression of the statement language, such as ``"margin_gap"``, at w(t)."""
        parsed, t = parse_expression(expression), Horizon.parse(t)
        digits = _working_digits(self)
        return evaluate(parsed, self.problem, lambda: self.geometry, self.w(t), t, digits, self.w)

    def variant(self, *, digits: int | None = None, **changes: Any) -> "Case":
        """Another run to compare with: more ``digits``, or the changes of ``Problem.replace``."""
        problem, digits = self.problem.replace(**changes), digits or self.digits
        if (problem, digits) == (self.problem, self.digits):
            return self
        if (problem, digits) not in self._shared:
            other = self._shared[problem, digits] = Case(problem, digits)
            if problem.data == self.data and "solution" in self.__dict__:
                other.solution = self.solution
        return cast(Case, self._shared[problem, digits])

    def shared(self, compute: Callable[["Case"], Value]) -> Value:
        """``compute(self)``, worked out once for all the claims that look at this case."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return cast(Value, self._shared[compute])

    def __repr__(self) -> str:
        return f"Case({self.problem})"


def is_costly(case: Case) -> bool:
    """Whether more runs like this one, or one with more digits, could take minutes."""
    if case.data.is_large:
        return True
    return isinstance(case.solution, exact.Geometry) and outgrows_formulas(case.solution)


def once(compute: Callable[[Case], Value]) -> Callable[[Case], Value]:
    """Make a function of a case go through ``Case.shared``."""
    return wraps(compute)(lambda case: case.shared(compute))


_working_digits = once(lambda case: working_digits(case.data, case.digits))
