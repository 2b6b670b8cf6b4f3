"""Expansions for AdaGrad, from the metric that its run ends with.

The sums of squared gradients converge, so far out AdaGrad is descent in a fixed diagonal metric.
That metric is measured. The levels follow from it, and the constant terms stay symbols. The gaps
and ``residual`` keep their meaning: they are taken against the Euclidean SVM.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property

from flint import arb, fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry
from verify.geometry.metric import MetricLevels
from verify.language.expression import Expression
from verify.linalg import times
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, balls, dot, norm, to_fmpq
from verify.prediction.algebra import eventual_least
from verify.prediction.constants import NamedConstants
from verify.prediction.curvature import limiting_eigenvalue
from verify.prediction.expansion import Expansion
from verify.prediction.observation import Observer
from verify.prediction.prediction import Prediction
from verify.prediction.quantities import Quantities
from verify.prediction.solver import Solver
from verify.series import coefficients as c
from verify.series.formula import Coefficient, Formula, enclosure
from verify.series.monomial import ONE, Monomial, as_coefficient
from verify.series.series import Series, binomials


class AdaptivePrediction(Prediction):
    """Its ``solver`` is that of descent in a metric nearby, which only says what has settled."""

    def __init__(
        self, problem: Problem, geometry: Geometry, digits: int, levels: MetricLevels
    ) -> None:
        start = [x / y for x, y in zip(problem.init, levels.scales, strict=True)]
        nearby = problem.replace(data=levels.nearby.data, init=start, optimizer="gd")
        self._nearby = Prediction(nearby, levels.nearby, digits)
        super().__init__(nearby, levels.nearby, digits)
        self.problem, self.geometry, self.levels = problem, geometry, levels
        moving = [i for i, x in enumerate(zip(*problem.data.rows, strict=True)) if any(x)]
        self.constants = {i: c.symbol(f"c{i + 1}", (2 + arb(i + 2).sin()).mid()) for i in moving}
        """The constant term of each coordinate that moves."""

    @cached_property
    def solver(self) -> Solver:
        return self._nearby.solver

    @property
    def observer(self) -> Observer:
        return _Observer(self)

    @cached_property
    def _named(self) -> NamedConstants:
        descent = Prediction(self.problem.replace(optimizer="gd"), self.geometry, self.digits)
        return NamedConstants(self.problem, self.geometry, lambda: descent.solver.offsets.a)

    def _new_quantities(self, limit: int) -> Quantities:
        return _Quantities(self, self._named, limit, self._cautious)

    def ansatz(self) -> tuple[Series, ...]:
        raise Inapplicable("the path of adagrad is measured, and not predicted")

    def defect(self, path: Sequence[Series]) -> tuple[Series, ...]:
        return self.ansatz()

    def bound(self, expression: str | Expression, down_to: Monomial | None = None) -> Expansion:
        raise Inconclusive("nothing about adagrad follows from the data alone")


class _Observer(Observer):
    """Iterates are read in the metric. No miss counts against an expansion that was measured."""

    def __init__(self, prediction: AdaptivePrediction) -> None:
        super().__init__(prediction.solver)
        self._prediction, self._levels = prediction, prediction.levels

    def measure(self, w: Sequence[Ball], t: Horizon) -> dict[Formula, Ball]:
        scaled = [x / ball(y) for x, y in zip(w, self._levels.scales, strict=True)]
        # What is left of the slowest transient is the doubt in each constant.
        doubt = (-t.log() / self.settling_time(1)).exp() * norm(self._levels.w_hats[0])
        doubt = arb(0, 1) * doubt if super().unsettled_level(scaled, t) is None else arb("nan")
        w_hat, constants = balls(self._levels.w_hats[0]), self._prediction.constants
        return {x: w[i] - w_hat[i] * t.log() + doubt for i, x in constants.items()}

    def unsettled_level(self, w: Sequence[Ball], t: Horizon) -> int | None:
        return 1

    def without_transients(self, w: Sequence[Ball], t: Horizon, unsettled: int) -> list[Ball]:
        return list(w)


class _Quantities(Quantities):
    """In the coordinates of w itself."""

    def __init__(
        self, prediction: AdaptivePrediction, constants: NamedConstants, limit: int, cautious: bool
    ) -> None:
        super().__init__(prediction.solver, constants, limit, cautious)
        self._levels = prediction.levels
        self._w_hat = list(map(to_fmpq, prediction.geometry.w_hat))
        self._square_length: fmpq = dot(self._w_hat, self._w_hat)
        depth, known = self._levels.depth, len(self._levels.w_hats)
        # At depth 1 every transient is a power of t, but its exponent too would be measured.
        self._rest = Monomial(0, -2 * limit if depth == 1 else -1)
        rest = self._rest if depth == 1 else ONE if depth else Monomial.log(known + 1)
        self._offsets = [
            Series.of(prediction.constants[i] if depth == 1 else 0) + Series.order(rest)
            if i in prediction.constants
            else Series.of(start)
            for i, start in enumerate(self._problem.init)
        ]
        for m, w_hat in enumerate(self._levels.w_hats[1:], start=2):
            pairs = zip(self._offsets, w_hat, strict=True)
            self._offsets = [x + Series.of(y, Monomial.log(m)) for x, y in pairs]
        pairs = zip(self._offsets, self._levels.w_hats[0], strict=True)
        self._w = [(x + Series.of(y, Monomial.log(1))).with_limit(limit) for x, y in pairs]

    def _of_w(
        self, weights: dict[int, fmpq], rows: dict[int, fmpq]
    ) -> Iterable[tuple[Coefficient, Series]]:
        margins = [(k, self._margin(n)) for n, k in rows.items()]
        return [*((k, self._w[i]) for i, k in weights.items()), *margins]

    def _margin(self, n: int) -> Series:
        """Every support has margin exactly 1 on the measured ŵ, which its balls would not show."""
        row = self._problem.data.rows[n]
        if n not in self._least_rows:
            return Series.combination(zip(row, self._w, strict=True))
        return Series.combination(zip(row, self._offsets, strict=True)) + Series.log_t()

    def _derive_odds(self, n: int) -> Series:
        return self._odds_from_margin(n)

    @cached_property
    def _duals(self) -> dict[int, Ball]:
        """The shares of S_1 in metric·ŵ, if its rows are independent and so fix them."""
        support = self._least_rows
        rows = self._problem.data.integers.take(support).matrix() if support else None
        if rows is None or rows.rank() < len(support):
            return {}
        shares = times((rows * rows.transpose()).solve(rows), self._force)
        return dict(zip(support, shares, strict=True))

    def _pull(self, n: int, bend: bool = False) -> Series:
        if bend or n not in self._duals:
            return super()._pull(n, bend)
        return self._per_step(self._duals[n])

    @property
    def sharpness(self) -> Series:
        if not self._duals:
            raise Inconclusive("under adagrad the sharpness needs independent support vectors")
        shares = {n: c.coefficient(x) for n, x in self._duals.items()}
        top = enclosure(as_coefficient(limiting_eigenvalue(self._problem.data, shares)))
        return self._per_step(top * ball(self._solver.recurrence.rate))

    def _less(self, along: Series) -> Series:
        """‖w − along·ŵ‖²."""
        parts = [x - along.scaled(y) for x, y in zip(self._w, self._w_hat, strict=True)]
        return Series.total(x * x for x in parts)

    @cached_property
    def _along(self) -> Series:
        pairs = zip(self._w_hat, self._w, strict=True)
        return Series.combination((y / self._square_length, x) for y, x in pairs)

    @property
    def norm(self) -> Series:
        return self._length("norm", self._less(Series()))

    @property
    def residual(self) -> Series:
        return self._length("residual", self._less(Series.log_t()))

    @cached_property
    def angle_gap(self) -> Series:
        tangent = (self._less(self._along) * self._along**-2).scaled(1 / self._square_length)
        if tangent.size is None or tangent.size < ONE:
            return -tangent.compose(binomials(-c.HALF), start=1)
        return 1 - (tangent + 1) ** Fraction(-1, 2)

    @property
    def _least_rows(self) -> Sequence[int]:
        return self._levels.support or ()

    @cached_property
    def min_margin(self) -> Series:
        if not (support := self._least_rows):
            return Series.log_t() + Series.order(Monomial.log(2))
        distinct = {self._problem.data.rows[n]: n for n in support}
        return eventual_least(list(map(self._margin, distinct.values())))

    @property
    def margin_gap(self) -> Series:
        ahead = (self.min_margin - self._along) / self._along
        return self.gamma * (self.angle_gap - (1 - self.angle_gap) * ahead)

    def _per_step(self, size: Ball) -> Series:
        """The recurrence gives −η∇𝓛 = metric·move, and the move is ŵ/t."""
        whole = Series.order(self._rest) + 1
        return whole.scaled(c.coefficient(size / ball(self._problem.step)), Monomial(-1))

    @cached_property
    def _force(self) -> list[Ball]:
        pairs = zip(self._levels.metric, self._levels.w_hats[0], strict=True)
        return [x * ball(y) for x, y in pairs]

    @property
    def loss(self) -> Series:
        return self._per_step(dot(self._force, balls(self._levels.w_hats[0])))

    @property
    def grad_norm(self) -> Series:
        return self._per_step(norm(self._force))
