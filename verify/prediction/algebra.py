"""Expressions as series, given the series of a few parts of the path."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.language.expression import UNIT, Expression
from verify.numbers import to_fmpq
from verify.prediction.constants import NamedConstants
from verify.prediction.expansion import Proviso
from verify.prediction.lowering import joined, number
from verify.prediction.rearranging import (
    as_quotient,
    constant_value,
    contenders,
    linear_form,
    may_have_no_value,
)
from verify.prediction.recurrence import Equation
from verify.series import coefficients as c
from verify.series.formula import Coefficient, is_symbolic
from verify.series.monomial import ONE, Cancelled, Exponent, Irrational, as_exponent
from verify.series.series import Series, binomials

_MOST_TIES = 8
_HALF = Fraction(1, 2)
_LINEAR_IN_W = ("w", "margin")


class Algebra(ABC):
    """Each expression of the language, with ``limit`` terms at a time.

    The gaps are written so that their leading 1 cancels on paper and costs no terms. Where the
    ring needs to know that a path's constant is not 0, that is granted and kept as a proviso.
    If ``cautious``, nothing is granted, and the series hold for every path.
    A subclass also has ``loss``, ``grad_norm``, ``residual`` and ``sharpness``.
    """

    def __init__(
        self, equation: Equation, constants: NamedConstants, limit: int, cautious: bool
    ) -> None:
        self._constants, self._problem, self._limit = constants, constants.problem, limit
        self._cautious, self._fast = cautious, bool(equation.clock.power)
        self._per_unit = 1 / to_fmpq(equation.rate)
        self._known: dict[Expression, Series] = {}
        self._provisos: dict[Expression, Proviso] = {}

    @property
    @abstractmethod
    def _lead(self) -> Series:
        """The coordinate of a·w along ŵ."""

    @property
    @abstractmethod
    def _tangent_squared(self) -> Series:
        """Of the angle between w and ŵ."""

    @property
    @abstractmethod
    def _least(self) -> Series:
        """The least margin, less the coordinate along ŵ."""

    @property
    @abstractmethod
    def _least_rows(self) -> Sequence[int]:
        """Those that can hold the least margin for large t."""

    @abstractmethod
    def _of_w(
        self, weights: dict[int, fmpq], rows: dict[int, fmpq]
    ) -> Iterable[tuple[Coefficient, Series]]:
        """Σ weight·w[i] and Σ weight·margin[n], as weights and series to combine."""

    @abstractmethod
    def _pull(self, n: int) -> Series:
        """mass·|ℓ′| at row n."""

    def series(self, expression: Expression) -> Series:
        """The series of a lowered expression. Raises unless every part of it has a value."""
        if expression not in self._known:
            self._known[expression] = self._derive(expression).with_limit(self._limit)
        return self._known[expression]

    def provisos(self, expression: Expression) -> tuple[Proviso, ...]:
        """What was granted on the way to the series of this expression."""
        found = map(self._provisos.get, expression.parts()) if self._provisos else ()
        return tuple(dict.fromkeys(filter(None, found)))

    def _granting(self, user: Expression, series: Series, proviso: Proviso) -> Series:
        if self._cautious or not series.needs_granting(proviso.positive):
            return series
        self._provisos[user] = proviso
        return series.granted()

    def _operand(self, user: Expression, index: int, positive: bool) -> Series:
        subject = user.operands[index]
        return self._granting(user, self.series(subject), Proviso(subject, positive))

    def _derive(self, x: Expression) -> Series:
        weights = linear_form(x)
        if x.operator in (*_LINEAR_IN_W, "number") or weights != {x: 1}:
            return self._rearranged(x, self._linear(weights))
        if (value := self._constants.of(x)) is not None:
            return Series.of(value)
        match x.operator, x.operands:
            case "*", (left, right):
                return self.series(left) * self.series(right)
            case "/", (left, _):
                return self.series(left) / self._operand(x, 1, positive=False)
            case "^", (_, right):
                power = self.series(right)
                fixed = power.remainder is None and all(m == ONE for m, _ in power.terms)
                if fixed and not is_symbolic(power[ONE]):
                    return self._power(x, as_exponent(power[ONE]))
                return (power * self._operand(x, 0, positive=True).log()).exp(self._fast)
            case "sqrt", _:
                return self._power(x, _HALF)
            case "log", _:
                return self._operand(x, 0, positive=True).log()
            case "abs", _:
                return abs(self._operand(x, 0, positive=False))
            case "exp", (inner,):
                return self.series(inner).exp(self._fast)
            case "min", _:
                return eventual_least([self.series(y) for y in contenders(x, "min")])
            case "max", _:
                return -eventual_least([-self.series(y) for y in contenders(x, "max")])
            case "change", (inner,):
                return self._change(self.series(inner), inner.uses_iterate)
            case "dual", _:
                return (self._pull(int(x.value)) * self.t).scaled(to_fmpq(self._problem.step))
        if x.operator == "loss" and not self._problem.loss.vanishes:
            raise Inapplicable("the loss is not known to tend to 0, so it has no expansion")
        named: Series = getattr(self, x.operator)
        return named

    def _power(self, x: Expression, power: Exponent) -> Series:
        base = x.operands[0]
        if not isinstance(power, Irrational) and power.denominator == 1:
            plain = 0 <= power <= 4
            return (self.series(base) if plain else self._operand(x, 0, positive=False)) ** power
        if base.never_negative:
            return self._operand(x, 0, positive=False).power_of_nonnegative(power)
        return self._operand(x, 0, positive=True) ** power

    def _length(self, name: str, square: Series) -> Series:
        """A quantity that is the root of a sum of squares."""
        x = Expression(name, text=name)
        return self._granting(x, square, Proviso(x, False)).power_of_nonnegative(_HALF)

    def _rearranged(self, x: Expression, series: Series) -> Series:
        """Look past a cancellation: past each choice, for an identity, over one denominator."""
        if _shows_a_term(series) or series.size is None or not x.operands:
            return series
        if (chosen := self._chosen(x)) != x:
            return self.series(chosen)
        if (value := constant_value(x, self._constants.of)) is not None:
            return Series.of(value)
        top, bottom = as_quotient(x)
        if bottom != UNIT:
            with suppress(Cancelled):
                # Each factor of the denominator has a proviso of its own, if it needs one.
                found = self.series(top) / self.series(bottom).granted()
                return found if _shows_a_term(found) or found.size is None else series
        return series

    def _chosen(self, x: Expression) -> Expression:
        """x with each minimum and maximum replaced by the operand that is known to win."""
        if x.operator == "min_margin" and (rows := self._least_rows):
            found = self._chosen(
                joined("min", [Expression("margin", value=Fraction(n)) for n in rows])
            )
            return x if found.operands else found
        if not x.uses("min", "max", "min_margin"):
            return x
        operands = tuple(map(self._chosen, x.operands))
        if x.operator in ("min", "max"):
            gap = self.series(Expression("-", operands))
            sign = c.sign(gap.terms[0].coefficient) if gap.has_leading_term else None
            if sign or gap.size is None:
                return operands[(sign == 1) == (x.operator == "min")]
        return replace(x, operands=operands)

    def _linear(self, weights: dict[Expression, Fraction]) -> Series:
        """Combine the axes first, so that a level which cancels leaves no remainder behind."""
        of_w = {int(x.value): to_fmpq(k) for x, k in weights.items() if x.operator == "w"}
        rows = {int(x.value): to_fmpq(k) for x, k in weights.items() if x.operator == "margin"}
        moving = self._of_w(of_w, rows)
        changes = {x: k for x, k in weights.items() if k and x.operator == "change"}
        for cancelled in (x for x, k in weights.items() if not k):
            for part in filter(may_have_no_value, cancelled.parts()):
                self.series(part)
        others = [
            (k, Series.of(1) if x == UNIT else self.series(x))
            for x, k in weights.items()
            if k and x.operator not in (*_LINEAR_IN_W, "change")
        ]
        if changes:
            inner = joined(
                "+", [Expression("*", (number(k), *x.operands)) for x, k in changes.items()]
            )
            others.append((Fraction(1), self._change(self.series(inner), inner.uses_iterate)))
        return Series.combination([*moving, *others])

    def _change(self, series: Series, of_iterate: bool) -> Series:
        """A remainder is differenced like its monomial, which is wrong for one that rings."""
        if of_iterate and series.remainder and (law := self._problem.law) and law.in_turn:
            raise Inconclusive(
                f"under {self._problem.rule} each step follows one example, so the change over one "
                "step rings with the order of the examples, and has no expansion"
            )
        return series.with_limit(self._limit).change()

    @cached_property
    def _per_length(self) -> Series:
        """One over the coordinate along ŵ."""
        return self._lead**-1

    @property
    def t(self) -> Series:
        return Series.log_t(0)

    @property
    def gamma(self) -> Series:
        return Series.of(self._constants.gamma)

    @property
    def norm(self) -> Series:
        secant = self._tangent_squared.compose(binomials(c.HALF))
        return (self._lead * secant / self.gamma).scaled(self._per_unit)

    @cached_property
    def angle_gap(self) -> Series:
        return -self._tangent_squared.compose(binomials(-c.HALF), start=1)

    @property
    def direction_gap(self) -> Series:
        return self._length("direction_gap", 2 * self.angle_gap)

    @property
    def min_margin(self) -> Series:
        return (self._lead + self._least).scaled(self._per_unit)

    @property
    def margin_gap(self) -> Series:
        return self.gamma * (self.angle_gap - (1 - self.angle_gap) * self._least * self._per_length)


def eventual_least(candidates: list[Series]) -> Series:
    """The eventual minimum. If the path picks it from many, only its first such term is kept."""
    if len(candidates) == 1:
        return candidates[0]
    left, right = (eventual_least(candidates[start::2]) for start in (0, 1))
    gap = left - right
    if gap.has_leading_term and (sign := c.sign(gap.terms[0].coefficient)) is not None:
        return right if sign > 0 else left
    if len(candidates) > _MOST_TIES:
        gap = gap.truncated(1)
    # No proviso is needed: the gap keeps some sign in the end, and that sign stays a symbol.
    free = gap.terms and c.sign(gap.terms[0].coefficient) is None
    return (left + right - abs(gap.granted() if free else gap)).scaled(c.HALF)


def _shows_a_term(series: Series) -> bool:
    return bool(series.terms) and not c.in_doubt(series.terms[0].coefficient)
