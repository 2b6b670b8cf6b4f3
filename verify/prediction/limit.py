"""The limit of large data of depth 1, as a few balls: v = ŵ·G(t) + w̃ + u + O(``rest``).

Here v = a·w, G is the clock, and u is a constant off the span of the supports, which the path
decides. Balls never cancel, so each number is tied to the others by construction: the duals add up
to ‖ŵ‖², a support's margin is G plus the logarithm of its dual, and ‖w̃‖² is the sum of its parts.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
from flint import arb

from verify import geometry as exact
from verify.errors import Inconclusive
from verify.linalg import rounding
from verify.model import Horizon, Problem
from verify.model.products import margins
from verify.numbers import Ball, Real, ball, balls, dot, norm, precision, rational, to_fmpq
from verify.prediction.observation import may_lag, time_to_settle
from verify.prediction.recurrence import Equation
from verify.progress import tell
from verify.quantities.large import top_of_squares
from verify.series import coefficients as c
from verify.series.formula import Coefficient, Formula, enclosure
from verify.series.monomial import Monomial

_GUARD_DIGITS = 10
Place = tuple[str, int]
"""``w`` or ``margin`` with an index, or one of these two."""
LENGTH, START = ("length", 0), ("init", 0)


class Limit:
    """Each number is worked out when it is first needed.

    What multiplies G has the current precision. The constant terms have just over ``digits``.
    """

    def __init__(
        self,
        problem: Problem,
        geometry: exact.Geometry,
        equation: Equation,
        step: Real,
        digits: int,
    ) -> None:
        self.problem, self.geometry, self.equation = problem, geometry, equation
        self._step, self._digits = step, digits + _GUARD_DIGITS
        self._level, self._rate = geometry.levels[0], to_fmpq(equation.rate)
        self.supports = frozenset(self._level.positive)
        self._lines: dict[Place, tuple[Coefficient, Coefficient]] = {}
        self._slopes: dict[int, Coefficient] = {}
        self._symbols: dict[Formula, Place] = {}

    @cached_property
    def _constants(self) -> exact.Constants:
        tell("finding the limit of the residual")
        return exact.constants(self.geometry, self._step, self._digits, rate=self.equation.rate)

    @cached_property
    def _w_hat(self) -> tuple[Ball, ...]:
        return self.geometry.w_hat_balls()

    @cached_property
    def square(self) -> Coefficient:
        """‖ŵ‖², which is 1/γ²."""
        return c.coefficient(dot(self._w_hat, self._w_hat))

    @cached_property
    def duals(self) -> dict[int, Coefficient]:
        """Each a_n. One of middling size is what the others leave of ``square``."""
        given = self._constants.a
        order = sorted(given, key=lambda n: ball(given[n]).mid())
        last = order.pop(len(order) // 2)
        found = {n: c.coefficient(ball(given[n])) for n in order}
        rest = [(c.ONE, self.square), *((-c.ONE, x) for x in found.values())]
        return found | {last: c.linear(rest)}

    @cached_property
    def along(self) -> Coefficient:
        """The coordinate of w̃ along ŵ."""
        return c.coefficient(dot(self._w_hat, self._constants.w_tilde) / enclosure(self.square))

    @cached_property
    def across(self) -> Coefficient:
        """The squared length of the part of w̃ + u that is orthogonal to ŵ."""
        along, pairs = enclosure(self.along), zip(self._constants.w_tilde, self._w_hat, strict=True)
        inside = norm(x - along * y for x, y in pairs) if self._level.rank > 1 else arb(0)
        outside = self._outside(LENGTH)
        return c.total((c.coefficient(inside * inside), c.times(outside, outside)))

    @cached_property
    def curvature(self) -> Coefficient:
        """The largest eigenvalue of Σ a_n·x_n·x_nᵀ, to about ten digits."""
        rows = sorted(self.supports)
        duals = [ball(self._constants.a[n]) for n in rows]
        return c.coefficient(top_of_squares(self.problem.data, rows, duals))

    @cached_property
    def _svm_margins(self) -> list[Ball]:
        return margins(self.problem.data, self._w_hat)

    @cached_property
    def _offset_margins(self) -> list[Ball]:
        return margins(self.problem.data, self._constants.w_tilde)

    def svm_margin(self, n: int) -> Coefficient:
        """ŵ·x_n, which is exactly 1 for a support."""
        if n not in self._slopes:
            self._slopes[n] = c.ONE if n in self.supports else c.coefficient(self._svm_margins[n])
        return self._slopes[n]

    @cached_property
    def svm_start(self) -> Coefficient:
        """ŵ·init."""
        return c.coefficient(dot(self._w_hat, balls(self.problem.init)))

    def line(self, place: Place) -> tuple[Coefficient, Coefficient]:
        """The multiple of G and the constant, in a coordinate of v, a margin, or v·init."""
        if place not in self._lines:
            self._lines[place] = self._line(place)
        return self._lines[place]

    def _line(self, place: Place) -> tuple[Coefficient, Coefficient]:
        (kind, k), data, init = place, self.problem.data, self.problem.init
        if kind == "margin" and k in self.supports:
            pull = c.log(c.times(self.equation.step, to_fmpq(data.mass[k])))
            shift = self._rate * to_fmpq(data.row_shifts[k])
            return c.ONE, c.linear(((c.ONE, pull), (-c.ONE, c.log(self.duals[k])), (-shift, c.ONE)))
        if kind == "margin":
            slope, inside = self.svm_margin(k), self._offset_margins[k]
        elif place == START:
            slope, inside = self.svm_start, dot(self._constants.w_tilde, balls(init))
        elif self.is_still(k):
            return c.ZERO, self._rate * to_fmpq(init[k])
        elif not data.floats[list(self.supports), k].any():
            slope, inside = c.ZERO, arb(0)
        else:
            slope, inside = c.coefficient(self._w_hat[k]), self._constants.w_tilde[k]
        return slope, c.total((c.coefficient(inside), self._outside(place)))

    def is_still(self, i: int) -> bool:
        """Whether no row moves this coordinate."""
        return not self.problem.data.floats[:, i].any()

    def _outside(self, place: Place) -> Coefficient:
        """What u adds: a symbol, unless the supports span the data and u is the start's."""
        if self._level.slack and not self.geometry.supports_span_data:
            longest = ball(self.problem.data.longest_squared).sqrt()
            trial = (2 + arb(len(self._symbols) + 2).sin()) / (1 + 8 * longest)
            symbol = c.symbol(f"c{len(self._symbols) + 1}", trial.mid())
            self._symbols[symbol] = place
            return c.times(self._rate, symbol)
        if place[0] == "margin" or self._level.rank == self.problem.data.dimension:
            return c.ZERO
        if not any(self.problem.init):
            return c.ZERO
        (value,) = self._read(balls(self.problem.init), arb(0), [place])
        return c.coefficient(value * self._rate)

    def meaning(self, symbol: Formula) -> str:
        """What a constant of the path stands for."""
        kind, k = self._symbols[symbol]
        read = {"length": "the length", "w": f"coordinate {k}", "margin": f"the margin on row {k}"}
        what = read.get(kind, "the inner product with init")
        return f"{what} of the limit of w off the span of the support vectors"

    def _read(self, w: Sequence[Ball], doubt: Ball, places: Sequence[Place]) -> list[Ball]:
        """The part of w off the span, at these places. Projecting lengthens no error."""
        data, middles = self.problem.data, [x.mid() for x in w]
        with precision(self._digits):
            pairs = zip(middles, self.geometry.on_support_span(middles), strict=True)
            u, blur = [x - y for x, y in pairs], arb(0, 1) * (norm(x.rad() for x in w) + doubt)
            rows = margins(data, u) if any(kind == "margin" for kind, _ in places) else ()
            row_blur, start = blur * ball(data.longest_squared).sqrt(), balls(self.problem.init)

            def one(kind: str, k: int) -> Ball:
                if kind == "length":
                    return norm(u) + blur
                if kind == "init":
                    return ball(dot(u, start)) + blur * norm(start)
                return rows[k] + row_blur if kind == "margin" else u[k] + blur

            return [one(*place) for place in places]

    @cached_property
    def decay(self) -> Fraction:
        """A short c for which every transient is O(exp(−c·s)), for the clock's monomial s."""
        rates = [self._least_curvature(), ball(self.equation.slowest_correction)]
        if (theta := self._level.theta_ball()) is not None:
            rates.append(theta - 1)
        clock = self.equation.growth(1).terms[0]
        least = reduce(arb.min, rates) * enclosure(clock.coefficient)
        least = least.min(1) if self.equation.clock.first[0].k == 1 else least
        if not least > 0:
            raise Inconclusive("the rate at which the residual settles could not be bounded")
        # It is strictly less, which covers the logarithms that a resonance brings.
        bound = rational(least.lower().fmpq())
        unit = Fraction(10) ** (math.floor(float(least.lower().log()) / math.log(10)) - 1)
        return (math.ceil(bound / unit) - 1) * unit

    @cached_property
    def rest(self) -> Monomial:
        """A bound on v less its limit. A clock with two terms leaves 1/log t."""
        terms = self.equation.clock.first
        if len(terms) > 1:
            return self.equation.growth(1).terms[0].monomial ** -1
        return Monomial.log(terms[0].k - 1, -self.decay)

    def _least_curvature(self) -> Ball:
        """A lower bound on the least eigenvalue of Σ a_n·x_n·x_nᵀ on the span of the supports.

        A basis of them gives no more than all do. A Cholesky factor that floats can complete proves
        the bound, but for a known share of the diagonal (Higham 2002, section 10.1).
        """
        chosen, data = list(self._level.basis_rows), self.problem.data
        duals = np.array([float(ball(self._constants.a[n])) for n in chosen])
        rows = data.floats[chosen] * np.sqrt(duals)[:, None]
        gram, size = rows @ rows.T, len(chosen)
        share = 2 * size * rounding(data.dimension + size + 20)
        gram -= share * np.diag(gram.diagonal())
        low = float(np.linalg.eigvalsh(gram)[0]) * 0.999
        for _ in range(4 if low > 1e-100 else 0):
            try:
                np.linalg.cholesky(gram - low * np.eye(size))
                return arb(low)
            except np.linalg.LinAlgError:
                low /= 10
        return arb(0)

    def _offset(self, w: Sequence[Ball], t: Horizon) -> list[Ball]:
        """w less its growth."""
        length = self.equation.clock.growth(1, t) / self._rate
        return [x - y * length for x, y in zip(w, self._w_hat, strict=True)]

    def measure(self, w: Sequence[Ball], t: Horizon) -> dict[Formula, Ball]:
        """The constants of the path. Each radius is an estimate, from w's error and ``rest``."""
        if self.unsettled_level(w, t):
            return dict.fromkeys(self._symbols, arb("nan"))
        left = (self.rest.size_at(t) * self._settling_time).upper()
        found = self._read(self._offset(w, t), left, list(self._symbols.values()))
        return dict(zip(self._symbols, found, strict=True))

    @cached_property
    def _settling_time(self) -> Ball:
        data, delay = self.problem.data, arb(0)
        for point in (self._constants.w_tilde, [x * self.equation.rate for x in self.problem.init]):
            if any(point):
                delay += float(np.abs(data.floats @ np.array(list(map(float, point)))).max())
        return time_to_settle(ball(self.decay), delay)

    def settling_time(self, m: int) -> Ball:
        """The value of the clock's monomial from which w should be near its limit."""
        return self._settling_time

    def unsettled_level(self, w: Sequence[Ball], t: Horizon) -> int | None:
        """1 if w may still be far from its limit at t."""
        clock, time = self.equation.clock, self._settling_time
        if not t.log(clock.first[0].k) > time:
            return 1
        if not may_lag(self.problem, clock, t, time):
            return None
        pairs = zip(self._offset(w, t), self._constants.w_tilde, strict=True)
        miss = np.array([float(x * self._rate - y) for x, y in pairs])
        shifts = self.problem.data.floats[list(self.supports)] @ miss
        return None if np.abs(shifts).max() < 0.5 else 1

    def without_transients(self, w: Sequence[Ball], t: Horizon, unsettled: int) -> list[Ball]:
        """No allowance is made for them."""
        return list(w)
