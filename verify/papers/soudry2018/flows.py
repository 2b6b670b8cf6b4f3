"""Gradient flows of the exponential loss in the plane that have a closed form.

A closed form is proved to solve the flow, its rates are found as exact limits, and both are then
compared with the engine, which knows neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, get_args

import sympy as sp

from verify import claims
from verify.claims import Assumption, Case, Evidence, Plot
from verify.claims.sampling import OfTime
from verify.errors import Inconclusive, InputError
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, norm, precision, rounded_up
from verify.optimisers.recurrence import Law
from verify.proofs import budget
from verify.proofs.arguments import argument, reduction
from verify.proofs.equalities import identities, identity
from verify.proofs.limits import GROWTH, TAYLOR, exact_limit, vanishes_to_order
from verify.proofs.questions import admitted, require_free, several
from verify.proofs.smt import follows, smooth
from verify.proofs.terms import Term, compared, enclose, exact, substituted, truth_at, written
from verify.records.verdicts import Verdict

t = sp.Symbol("t", positive=True)
L1 = sp.log(t)
L2 = sp.log(L1)

HORIZONS = ("0", "1", "1000", "1e12", "1e100", "10^10^100")
FAR_HORIZONS = ("10^10^10", "10^10^40")

_tilt = sp.Symbol("k", real=True)
_y = sp.Symbol("y", positive=True)

Measure = Literal["direction error", "1 − cos", "margin gap"]


@dataclass(frozen=True)
class Rate:
    """The statement that ``scale`` times a measure of the direction's error tends to ``limit``."""

    quantity: Measure
    scale: Term
    """A function of ``t`` that is positive once log t > 1000, and which is raised to ``power``."""
    limit: Term
    power: int = 1

    def __post_init__(self) -> None:
        if self.quantity not in get_args(Measure):
            raise InputError(f"a rate is of one of these: {', '.join(get_args(Measure))}.")
        if type(self.power) is not int or self.power < 1:
            raise InputError(f"a rate's power must be a positive int, not {self.power!r}.")
        scale, value = admitted(self.scale), admitted(self.limit)
        if scale.free_symbols - {t} or value.has(t):
            raise InputError("a rate's scale may depend only on t, and its limit not on t.")
        late = substituted(scale, {t: sp.exp(1000 + _y)})
        evaluated = scale.xreplace({t: sp.exp(1000 + _y)})
        if not (evaluated.is_positive and truth_at(compared(late, ">", 0), {_y: sp.S.One})):
            raise InputError(f"a rate's scale must be positive for large t; {scale} may not be.")

    def __str__(self) -> str:
        quantity = "(1 − cos)" if self.quantity == "1 − cos" else f"the {self.quantity}"
        return f"{written(self.scale**self.power)} times {quantity} tends to {written(self.limit)}"


class ClosedForm:
    """A path ``w`` and a clock ``time``, as functions of a ``parameter`` that runs from 0 to ∞.

    ``inverse`` gives the parameter as a function of ``t``. ``start`` is w(0); if it has symbols,
    proofs cover all their values. Row 0 must be the row of least margin, which is also proved.
    """

    def __init__(
        self,
        rows: str,
        w: Sequence[Term],
        start: Sequence[Term] = (0, 0),
        parameter: sp.Symbol = t,
        time: Term = t,
        inverse: Term = t,
    ) -> None:
        self.problem = Problem(rows, loss="exp", step=1, optimizer="flow")
        self.rows = [sp.Matrix(list(map(exact, row))) for row in self.problem.data.rows]
        self.w = sp.Matrix(list(map(admitted, several(w, "w"))))
        self.start = list(map(admitted, several(start, "start")))
        self.parameter, self.time, self.inverse = parameter, admitted(time), admitted(inverse)
        require_free(parameter, sp.Interval.open(0, sp.oo), "the parameter's range")
        if not len(self.w) == len(self.start) == self.problem.data.dimension == 2:
            raise InputError("a closed form needs rows, a path and a start with two coordinates.")
        constants = sp.Matrix(self.start).free_symbols
        others = (self.w.free_symbols | self.time.free_symbols) - {parameter}
        if constants & {t, parameter} or others - constants:
            raise InputError(
                "a path and its clock may depend only on the parameter and the start's symbols, "
                "and the start neither on t nor on the parameter."
            )

    @property
    def w_hat(self) -> sp.Matrix:
        """The exact max-margin vector of the rows."""
        return sp.Matrix(list(map(exact, Case(self.problem).geometry.w_hat)))

    @property
    def loss(self) -> Term:
        """𝓛 along the path."""
        return sum(sp.exp(-row.dot(self.w)) for row in self.rows)

    @property
    def assumption(self) -> Assumption:
        """That a problem is this example, up to its step, its optimiser and a symbolic start."""

        def holds(case: Case) -> bool:
            pairs = zip(self.start, case.problem.init, strict=False)
            return (
                case.data.rows == self.problem.data.rows
                and case.data.group_size == 1
                and case.problem.loss == self.problem.loss
                and case.problem.law in (Law(), Law(continuous=True))
                and all(
                    s == exact(v) or (s.is_Symbol and (v > 0 or not s.is_positive))
                    for s, v in pairs
                )
            )

        text = "The rows, the loss and the start are the example's, under descent or its flow."
        return Assumption("this-example", text, holds)

    def solves_the_flow(self) -> Evidence:
        """Decide whether the path is the flow from ``start``, for all t ≥ 0."""
        p = self.parameter
        from_zero = sp.Dummy(nonnegative=True)
        with budget.allowance():
            speed, *velocity = (budget.derivative(term, p) for term in (self.time, *self.w))
        force = sum((sp.exp(-row.dot(self.w)) * row for row in self.rows), sp.zeros(2, 1))
        path = [substituted(term, {p: from_zero}) for term in (*self.w, self.time)]
        steps = [
            smooth(path, "the path is smooth"),
            identity(self.time.subs(p, 0), 0, "the clock starts at 0"),
            follows(compared(speed, ">=", 1), "the clock runs through every t ≥ 0"),
        ]
        solves = claims.all_of(
            identities(self.w.subs(p, 0), self.start, "the path starts at w(0)"),
            identities(velocity, speed * force, "the path solves the flow's equation"),
        )
        unique = "a smooth differential equation has one solution from each start"
        return reduction("the closed form is the flow", steps, solves, trusts=[unique])

    def limit(self, term: Term) -> Term:
        """The exact limit of a function of ``t`` and the parameter, as both grow."""
        along = term.subs(t, self.time).subs(self.parameter, sp.exp(_y))
        return exact_limit(sp.expand_log(along), _y)

    def attains(self, rate: Rate) -> Evidence:
        """Decide a rate on this path.

        The quantity is an analytic function c·k^p + O(k^(p+1)) of the tilt k = w₂/w₁ − ŵ₂/ŵ₁, so
        its limit follows from that of scale·k. The direction error is analytic once squared.
        """
        root = 2 if rate.quantity == "direction error" else 1
        measure, order = self._measure(rate) ** root, rate.power * root
        tilt = self._tilt(self.w)
        with budget.allowance():
            derivative = reduce(lambda f, _: budget.derivative(f, _tilt), range(order), measure)
        coefficient = derivative.subs(_tilt, 0) / sp.factorial(order)
        expansion = vanishes_to_order(
            measure - coefficient * _tilt**order, [_tilt], order + 1, str(rate)
        )
        if expansion.verdict is not Verdict.PROVED:
            raise Inconclusive(f"the {rate.quantity} is not of order {rate.power} in the tilt")
        found = sp.root(coefficient * self.limit(rate.scale * tilt) ** order, root)
        least, *margins = (row.dot(self.w) for row in self.rows)
        steps = [
            expansion,
            follows(compared(self.limit(self.w[0] / L1), ">", 0), "w₁ is positive for large t"),
            identity(self.limit(tilt), 0, "the tilt tends to 0"),
            *(follows(compared(least, "<=", u), "row 0 has the least margin") for u in margins),
        ]
        same = identity(found, rate.limit, str(rate))
        return reduction(str(rate), steps, same, trusts=[TAYLOR, GROWTH])

    def proof(self, rates: Sequence[Rate], *facts: Evidence) -> Evidence:
        """Decide the closed form together with its rates and other ``facts`` about the path."""
        flow = self.solves_the_flow()
        if flow.verdict is not Verdict.PROVED:
            return flow
        summary = "; ".join([flow.summary, *map(str, rates)])
        parts = [*map(self.attains, rates), *facts]
        failure = next((part for part in parts if part.verdict is Verdict.REFUTED), None)
        return argument(summary, [flow, *parts], instance=failure)

    def matches(self, case: Case) -> Evidence:
        """Compare the closed form with the case's run, within the engine's own error estimate."""
        widest = ball(0)
        for horizon in map(Horizon.parse, HORIZONS):
            with precision(case.digits + 2 * horizon.extra_digits + 20):
                pairs = zip(case.w(horizon), self._at(case, horizon), strict=True)
                gaps = [found - expected for found, expected in pairs]
                if not all(gap.is_finite() for gap in gaps):
                    raise Inconclusive(f"the closed form cannot be evaluated at t = {horizon}")
                widest = widest.max(norm(gaps).upper())
            if not all(gap.contains(0) for gap in gaps):
                summary = f"the run is about {rounded_up(widest)} away from the closed form"
                return claims.contradicted(summary, span=f"t = {horizon}")
        summary = f"the run is within {rounded_up(widest)} of the closed form"
        return claims.supported(summary, span=f"t = {HORIZONS[0]} to {HORIZONS[-1]}")

    def shows(self, case: Case, rates: Sequence[Rate]) -> Evidence:
        """Compare the rates with the case's run.

        The next terms are smaller by a factor C/log t, where C grows with the start and with the
        logarithm of the step. A relative tolerance of 1/√(log t) covers C < 10^5 at these horizons.
        """
        problem = case.problem
        extreme = max(map(abs, problem.init)) > 1000 or not 1 < problem.step * 10**100 < 10**200
        if extreme or not problem.step_inside_bound:
            raise Inconclusive("the start or the step is too extreme for the horizons of this test")
        found = []
        for horizon in map(Horizon.parse, FAR_HORIZONS):
            with precision(case.digits + 4 * horizon.extra_digits + 20):
                for rate in rates:
                    target = enclose(rate.limit, self._start(case))
                    gap = abs(self._scaled(rate, case.w(horizon), horizon) / target - 1)
                    statement = f"{rate}, with a relative error below 1/√(log t) at t = {horizon}"
                    span = f"t = {FAR_HORIZONS[0]} to {FAR_HORIZONS[-1]}"
                    found.append(claims.at_most(gap, horizon.log().rsqrt(), statement, span=span))
        return claims.all_of(*reversed(found))

    def plot(self, case: Case, rate: Rate) -> Plot:
        """The scaled quantity on the case's run and on the closed form, beside its limit."""
        run = str(case.problem.rule)
        curves: dict[str, OfTime | Ball] = {
            "closed form of the flow": lambda h: self._scaled(rate, self._at(case, h), h),
            run: lambda h: self._scaled(rate, case.w(h), h),
            "limit": enclose(rate.limit, self._start(case)),
        }
        return claims.plot_along(
            f"The {rate.quantity} at its rate",
            f"scaled {rate.quantity}",
            curves,
            f"{rate}.",
            times=[Horizon.near(2 ** (k / 2)) for k in range(1, 25)],
            points=[run],
            dashed=["limit"],
        )

    def _tilt(self, w: Sequence[Term]) -> Term:
        return w[1] / w[0] - self.w_hat[1] / self.w_hat[0]

    def _measure(self, rate: Rate) -> Term:
        """The rate's quantity as a function of the tilt, for w₁ > 0."""
        w_hat = self.w_hat
        w = sp.Matrix([1, w_hat[1] / w_hat[0] + _tilt])
        unit = w / sp.sqrt(w.dot(w))
        angle = 1 - unit.dot(w_hat) / w_hat.norm()
        return {
            "direction error": sp.sqrt(2 * angle),
            "1 − cos": angle,
            "margin gap": 1 / w_hat.norm() - unit.dot(self.rows[0]),
        }[rate.quantity]

    def _scaled(self, rate: Rate, w: Sequence[Ball], horizon: Horizon) -> Ball:
        names = sp.symbols("w1 w2")
        tilt = enclose(self._tilt(names), dict(zip(names, w, strict=True)))
        point = {_tilt: tilt, t: horizon.log(0)}
        return enclose(rate.scale**rate.power, point) * enclose(self._measure(rate), point)

    def _start(self, case: Case) -> dict[sp.Symbol, Ball]:
        pairs = zip(self.start, case.problem.init, strict=True)
        return {name: ball(value) for name, value in pairs if name.is_Symbol}

    def _at(self, case: Case, horizon: Horizon) -> list[Ball]:
        """The closed form at a horizon. A step η only rescales the flow's clock."""
        parameter = enclose(self.inverse, {t: ball(case.problem.step) * horizon.log(0)})
        point = self._start(case) | {self.parameter: parameter}
        return [enclose(coordinate, point) for coordinate in self.w]
