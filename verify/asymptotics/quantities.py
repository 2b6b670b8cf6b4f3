"""Expressions along the predicted path, as series."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

from verify.asymptotics import coefficients as c
from verify.asymptotics.expression import Expression
from verify.asymptotics.formula import is_symbolic
from verify.asymptotics.monomial import ONE, Monomial, as_exponent
from verify.asymptotics.path import Path, Solver
from verify.asymptotics.series import Series, binomials
from verify.numbers import to_fmpq

_MOST_TIES = 8
_UNIT = Expression("number", value=Fraction(1))


class Quantities:
    """Each quantity of the language, derived from the path with ``limit`` terms at a time.

    The gaps are written so that their leading 1 cancels on paper and costs no terms.
    """

    def __init__(self, solver: Solver, limit: int) -> None:
        self._solver, self._frame, self._limit = solver, solver.frame, limit
        self._per_unit = 1 / to_fmpq(solver.recurrence.rate)
        self._known: dict[Expression, Series] = {}

    def series(self, expression: Expression) -> Series:
        """The series of an expression."""
        if expression not in self._known:
            self._known[expression] = self._derive(expression).with_limit(self._limit)
        return self._known[expression]

    def _derive(self, expression: Expression) -> Series:
        weights = _linear_form(expression)
        if expression.operator in ("w", "number") or weights != {expression: 1}:
            return self._linear(weights)
        operands = list(map(self.series, expression.operands))
        operations: dict[str, Callable[..., Series]] = {
            "*": Series.__mul__,
            "/": Series.__truediv__,
            "^": _power,
            "log": Series.log,
            "sqrt": Series.sqrt,
            "exp": Series.exp,
            "abs": Series.__abs__,
        }
        if operands:
            return operations[expression.operator](*operands)
        named: Series = getattr(self, expression.operator)
        return named

    def _linear(self, weights: dict[Expression, Fraction]) -> Series:
        """Combine the axes first, so that a level which cancels leaves no remainder behind."""
        of_w = {int(x.value): to_fmpq(k) for x, k in weights.items() if x.operator == "w"}
        scales = [
            sum(k * axis[j] for j, k in of_w.items()) * self._per_unit for axis in self._frame.axes
        ]
        moving = zip(scales, self._path.coordinates, strict=True) if any(scales) else ()
        others = [
            (k, Series.of(1) if x == _UNIT else self.series(x))
            for x, k in weights.items()
            if k and x.operator != "w"
        ]
        return Series.combination([*moving, *others])

    @property
    def _path(self) -> Path:
        return self._solver.path(self._limit)

    def _square(self, coordinates: list[Series], skip: int = 0) -> Series:
        pairs = zip(self._frame.squares[skip:], coordinates[skip:], strict=True)
        return Series.combination((d, y * y) for d, y in pairs).with_limit(self._limit)

    @cached_property
    def _per_length(self) -> Series:
        """One over the coordinate along ŵ."""
        return self._path.coordinates[0] ** -1

    @cached_property
    def _tangent_squared(self) -> Series:
        across = self._square(self._path.coordinates, skip=1)
        return (across * self._per_length**2).scaled(1 / self._frame.squares[0])

    @property
    def t(self) -> Series:
        return Series.log_t(0)

    @property
    def eta(self) -> Series:
        return Series.of(self._solver.problem.step)

    @cached_property
    def gamma(self) -> Series:
        return Series.of(c.power(self._frame.squares[0], -c.HALF))

    @property
    def norm(self) -> Series:
        secant = self._tangent_squared.compose(binomials(c.HALF))
        return (self._path.coordinates[0] * secant / self.gamma).scaled(self._per_unit)

    @property
    def residual(self) -> Series:
        first, *rest = self._path.coordinates
        return self._square([first - Series.log_t(), *rest]).sqrt().scaled(self._per_unit)

    @cached_property
    def angle_gap(self) -> Series:
        return -self._tangent_squared.compose(binomials(-c.HALF), start=1)

    @property
    def direction_gap(self) -> Series:
        return (2 * self.angle_gap).sqrt()

    @property
    def margin_gap(self) -> Series:
        """Only S_1 can hold the least margin for large t: every other row gains on it for ever."""
        rest = self._path.coordinates[1:]
        rows = {
            str(row): row for row in map(self._frame.row, self._solver.geometry.levels[0].positive)
        }
        margins = [Series.combination(zip(row[1:], rest, strict=True)) for row in rows.values()]
        least = _least(margins)
        return self.gamma * (self.angle_gap - (1 - self.angle_gap) * least * self._per_length)

    @property
    def loss(self) -> Series:
        """The recurrence along ŵ gives Σ (ŵ·x_n)·pull_n, with no cancellation between levels."""
        path, frame, recurrence = self._path, self._frame, self._solver.recurrence
        along = recurrence.advance(path.coordinates[0]).scaled(
            frame.squares[0] / to_fmpq(recurrence.step)
        )
        surplus = Series.combination(
            (frame.row(n)[0] - 1, x + x * path.corrections[n]) for n, x in path.odds.items()
        )
        total = along - surplus + recurrence.excess_loss(path.odds, path.others)
        return total * (recurrence.scale / recurrence.rate)

    @property
    def grad_norm(self) -> Series:
        recurrence = self._solver.recurrence
        moves = list(map(recurrence.advance, self._path.coordinates))
        return self._square(moves).sqrt() * (recurrence.scale / recurrence.step)


class Bounds(Quantities):
    """The same quantities, knowing only that w − Σ ŵ_m·L_m is bounded, as a certificate proves.

    No remainder is differentiated here, so these series are as rigorous as that bound.
    """

    @cached_property
    def _path(self) -> Path:
        return self._solver.bounded_path(self._limit)

    @property
    def loss(self) -> Series:
        """Every margin is at least log t less a constant."""
        return Series.order(Monomial(-1))

    @property
    def grad_norm(self) -> Series:
        return self.loss


def _least(candidates: list[Series]) -> Series:
    """The eventual minimum. If the path picks it from many, only its first such term is kept."""
    if len(candidates) == 1:
        return candidates[0]
    left, right = (_least(candidates[start::2]) for start in (0, 1))
    gap = left - right
    if gap.has_leading_term and (sign := c.sign(gap.terms[0].coefficient)) is not None:
        return right if sign > 0 else left
    if len(candidates) > _MOST_TIES:
        gap = gap.truncated(1)
    return (left + right - abs(gap)).scaled(c.HALF)


def _power(base: Series, exponent: Series) -> Series:
    constant = exponent.remainder is None and all(m == ONE for m, _ in exponent.terms)
    if constant and not is_symbolic(exponent[ONE]):
        return base ** as_exponent(exponent[ONE])
    return (exponent * base.log()).exp()


def _linear_form(expression: Expression) -> dict[Expression, Fraction]:
    """The expression as a rational combination of parts, among which equal ones have merged."""
    operator = expression.operator
    if operator == "number":
        return {_UNIT: expression.value}
    if operator in ("+", "-"):
        left, right = map(_linear_form, expression.operands)
        sign = 1 if operator == "+" else -1
        return {x: left.get(x, Fraction(0)) + sign * right.get(x, 0) for x in left | right}
    if operator in ("*", "/"):
        scaled, factor = expression.operands
        if operator == "*" and scaled.operator == "number":
            scaled, factor = factor, scaled
        if factor.operator == "number":
            scale = factor.value if operator == "*" else 1 / factor.value
            return {x: k * scale for x, k in _linear_form(scaled).items()}
    return {expression: Fraction(1)}
