"""The path that the paper predicts for one problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, zip_longest
from typing import Any, Self

from flint import arb_mat

from verify import geometry as exact
from verify.geometry import linear
from verify.geometry.results import DeferredWHat, enclosed
from verify.linalg import column
from verify.model import Horizon, Problem
from verify.numbers import Ball, Real, ball, balls, dot, precision, product, total
from verify.prediction.prediction import Prediction
from verify.prediction.recurrence import growth
from verify.prediction.stability import require_stable
from verify.quantities.clock import FlowTime, effective_step, known_lead
from verify.series.series import Series


@dataclass(frozen=True, eq=False)
class PredictedPath:
    """q(t) = Σ ŵ_m·L_m + w̃ + Σ w̌_{k,m}/(L_k ⋯ L_{m−1}), which predicts a·w(t).

    Here a is the ``rate`` of the loss's tail. The vectors are those of q, and the methods give
    points in the units of w, at the current precision. Under a schedule or a divisor, each L_m
    becomes level m of the ``clock``, and a divisor leaves a constant along ŵ to the run.

    >>> path = PredictedPath.of(problem := Problem("1,0;1,1", step=1), exact.solve(problem.data))
    >>> [round(float(x), 3) for x in path.at(Horizon(1, 100))]
    [230.263, 5.439]
    """

    problem: Problem
    geometry: exact.Geometry
    digits: int
    rate: Fraction
    step: Real
    """The step of the gradient flow that has the same w̃."""
    constants: exact.Constants
    """The geometry's own, which no change to the path alters."""
    w_hats: Sequence[Sequence[Real]]
    """Exact. On large data the first entry that is read takes seconds, and ``growth`` does not."""
    w_tilde: Sequence[Real]
    w_check: Mapping[tuple[int, int], Sequence[Real]]
    clock: FlowTime = FlowTime()  # noqa: RUF009

    @classmethod
    def of(cls, problem: Problem, geometry: exact.Geometry, digits: int = 30) -> Self:
        """The paper's path, with constants good to ``digits``."""
        w_hats = [level.deferred_w_hat() for level in geometry.levels]
        clock, tail = FlowTime.of(problem, w_hats[0]), problem.loss.tail
        step, rate = effective_step(problem, clock), tail.rate if tail else Fraction(1)
        require_stable(problem, geometry, digits)
        found = exact.constants(geometry, step, digits, rate=rate)
        vectors = w_hats, found.w_tilde, found.w_check
        return cls(problem, geometry, digits, rate, step, found, *vectors, clock)

    def is_defined_at(self, t: Horizon) -> bool:
        """Whether every logarithm in the path is positive."""
        return all(t.log(x.k) > 0 for x in self.clock.terms(len(self.w_hats)))

    def growth(self, t: Horizon, start: int = 0, stop: int | None = None) -> arb_mat:
        """The unbounded part, Σ ŵ_m·L_m/a, over the levels ``w_hats[start:stop]``, as a column."""
        levels = list(enumerate(self.w_hats, 1))[start:stop]
        terms = [column(enclosed(w)) * self.clock.growth(m, t) for m, w in levels]
        return sum(terms, arb_mat(len(self.w_tilde), 1)) / ball(self.rate)

    def at(self, t: Horizon | int | str) -> tuple[Ball, ...]:
        """q(t)/a, with the start's part off the data. It leaves out what only the run decides."""
        t = Horizon.parse(t)
        point = self.growth(t) + column(self._kept_start) + column(self.on_span)
        for (k, m), w in self.w_check.items():
            speed = (-total(self.clock.at(j, t) for j in range(k + 1, m + 1))).exp()
            point += column(self.across(w)) * speed / ball(self.rate)
        return tuple(point.entries())

    def across(self, w: Sequence[Real]) -> Sequence[Real]:
        """Under a divisor, the part of a vector that is orthogonal to ŵ. Else, all of it."""
        if not self.clock.normalised:
            return w
        exactly = all(isinstance(x, Fraction) for x in w)
        w_hat: Sequence[Any] = self.geometry.levels[0].deferred_w_hat()
        if exactly or self.problem.data.is_large:
            point, w_hat = (w, w_hat) if exactly else (balls(w), enclosed(w_hat))
            share = dot(point, w_hat) / dot(w_hat, w_hat)
            return [x - share * y for x, y in zip(point, w_hat, strict=True)]
        # The projector is exact, so that a coordinate along ŵ becomes exactly 0.
        off = linear.complement(linear.projector(linear.as_row(w_hat)))
        return list((arb_mat(off) * column(w)).entries())

    @property
    def has_free_lead(self) -> bool:
        """Whether the run decides the constant along ŵ, which ``on_span`` then leaves out."""
        return self.clock.normalised and known_lead(self.problem, self.geometry) is None

    @property
    def on_span(self) -> tuple[Ball, ...]:
        """The limit of w(t) − ``growth`` on the span of the supports: w̃/a, for plain descent."""
        limit = column(self.w_tilde)
        for m, level in enumerate(self.geometry.levels[1:], start=2):
            limit += column(level.w_hat) * self.clock.offset(m)
        limit = column(self.across(limit.entries()))
        if self.clock.normalised and (lead := known_lead(self.problem, self.geometry)) is not None:
            limit += column(self.geometry.w_hat_balls()) * ball(lead)
        return tuple((limit / ball(self.rate)).entries())

    @property
    def limit(self) -> tuple[Ball, ...] | None:
        """The whole of that limit, or None if the run decides a part of it."""
        if self.has_free_lead or not self.geometry.supports_span_data:
            return None
        return tuple(x + y for x, y in zip(self.on_span, self._kept_start, strict=True))

    @property
    def _kept_start(self) -> Sequence[Ball]:
        return self.geometry.off_data_balls(self.problem.init)

    def moved(self, direction: Sequence[Real], size: Fraction) -> Self:
        """The same path, with ``size · direction`` added to w̃."""
        shifted = column(self.w_tilde) + column(direction) * ball(size)
        return replace(self, w_tilde=shifted.entries())

    def scaled(self, term: int | tuple[int, int], factor: Fraction | int) -> Self:
        """The same path, with ŵ_m, or w̌_{k,m} for a pair, multiplied by ``factor``."""
        if isinstance(term, tuple):
            changed = {term: [product(factor, x) for x in self.w_check[term]]}
            return replace(self, w_check={**self.w_check, **changed})
        w_hats = list(self.w_hats)
        if isinstance(w := w_hats[term - 1], DeferredWHat):
            w_hats[term - 1] = replace(w, factor=w.factor * factor)
        else:
            w_hats[term - 1] = [product(factor, x) for x in w]
        return replace(self, w_hats=w_hats)

    def series(self, prediction: Prediction) -> tuple[Prediction, tuple[Series, ...]]:
        """q/a in the series ring, and the problem's ``prediction`` with this path's constants."""
        own = [level.deferred_w_hat() for level in self.geometry.levels]
        zero = [0] * len(self.w_tilde)
        if self.w_tilde is not self.constants.w_tilde or self.w_check is not self.constants.w_check:
            pairs = combinations(range(1, len(own) + 1), 2)
            w_check = {pair: tuple(self.w_check.get(pair, zero)) for pair in pairs}
            changed = replace(self.constants, w_tilde=balls(self.w_tilde), w_check=w_check)
            prediction = Prediction(self.problem, self.geometry, prediction.digits, changed)
        q = list(prediction.ansatz())
        with precision(prediction.working_digits):
            for m, (given, true) in enumerate(zip_longest(self.w_hats, own, fillvalue=zero), 1):
                if given == true:
                    continue
                for i in (i for i in range(len(q)) if given[i] != true[i]):
                    q[i] += growth(self.clock, m) * given[i] / self.rate
                    q[i] -= growth(self.clock, m) * true[i] / self.rate
        return prediction, tuple(q)
