"""Algebra on an expression as typed, for sums whose series cancel as far as they are known.

The rewritings hold wherever the expression has a value, which the caller must have shown.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import arb, fmpq

from verify.language.expression import UNIT, Expression
from verify.numbers import to_fmpq
from verify.series import coefficients as c
from verify.series.formula import Coefficient
from verify.series.identity import as_rational


def constant_value(
    expression: Expression, constant: Callable[[Expression], Coefficient | None]
) -> fmpq | None:
    """The rational that the expression equals whatever t and the quantities are, or None.

    >>> from verify.quantities import parse_expression
    >>> x = parse_expression("(loss + t)^2/t - 2*loss - t - loss^2/t")
    >>> print(constant_value(x, lambda name: None))
    0
    """
    known: dict[Expression, Coefficient] = {}

    def formula(x: Expression) -> Coefficient:
        if x not in known:
            if x.operator == "number":
                known[x] = to_fmpq(x.value)
            elif x.operands and x.operator not in ("change", "dot"):
                known[x] = _applied(x.operator, *map(formula, x.operands))
            elif (value := constant(x)) is not None:
                known[x] = value
            else:
                known[x] = c.symbol("", (2 + arb(len(known)).sin()).mid())
        return known[x]

    return as_rational(formula(expression))


def _applied(operator: str, x: Coefficient, y: Coefficient = c.HALF) -> Coefficient:
    if operator in ("^", "sqrt"):
        power = as_rational(y)
        return c.exp(c.times(y, c.log(x))) if power is None else c.power(x, power)
    if operator == "abs":
        return c.times(c.signum(x), x)
    if operator in ("min", "max"):
        spread = _applied("abs", c.minus(x, y))
        return c.linear(
            ((c.HALF, x), (c.HALF, y), (c.HALF if operator == "max" else -c.HALF, spread))
        )
    if operator in ("log", "exp"):
        return c.log(x) if operator == "log" else c.exp(x)
    if operator == "+":
        return c.total((x, y))
    return {"-": c.minus, "*": c.times, "/": c.over}[operator](x, y)


def as_quotient(x: Expression) -> tuple[Expression, Expression]:
    """The expression over a common denominator. Division by a plain number stays where it is."""
    if x.operator == "^" and x.operands[1].operator == "number":
        power = x.operands[1].value
        if power.denominator == 1:
            size = Expression("number", value=abs(power))
            top, bottom = (
                UNIT if part == UNIT else Expression("^", (part, size))
                for part in as_quotient(x.operands[0])
            )
            return (top, bottom) if power >= 0 else (bottom, top)
    if x.operator not in ("+", "-", "*", "/"):
        return x, UNIT
    (a, b), (p, q) = map(as_quotient, x.operands)
    if x.operator == "*":
        return _product(a, p), _product(b, q)
    if x.operator == "/" and x.operands[1].operator == "number":
        return Expression("/", (a, p)), b
    if x.operator == "/":
        return _product(a, q), _product(b, p)
    if b == q:
        return Expression(x.operator, (a, p)), b
    return Expression(x.operator, (_product(a, q), _product(p, b))), _product(b, q)


def _product(left: Expression, right: Expression) -> Expression:
    return right if left == UNIT else left if right == UNIT else Expression("*", (left, right))


def contenders(x: Expression, operator: str) -> list[Expression]:
    """What a nest of minima, or of maxima, chooses from."""
    if x.operator != operator:
        return [x]
    return list(dict.fromkeys(y for part in x.operands for y in contenders(part, operator)))


def may_have_no_value(x: Expression) -> bool:
    """Whether its last operation can be undefined."""
    if x.operator == "^":
        return not (x.operands[0].operator == "number" and x.operands[0].value > 0)
    return x.operator in ("/", "log", "sqrt")


def linear_form(expression: Expression) -> dict[Expression, Fraction]:
    """The expression as a rational combination of parts, among which equal ones have merged."""
    operator = expression.operator
    if operator == "number":
        return {UNIT: expression.value}
    if operator in ("+", "-"):
        left, right = map(linear_form, expression.operands)
        sign = 1 if operator == "+" else -1
        return {x: left.get(x, Fraction(0)) + sign * right.get(x, 0) for x in left | right}
    if operator in ("*", "/"):
        scaled, factor = expression.operands
        if operator == "*" and scaled.operator == "number":
            scaled, factor = factor, scaled
        if factor.operator == "number" and (factor.value or operator == "*"):
            scale = factor.value if operator == "*" else 1 / factor.value
            return {x: k * scale for x, k in linear_form(scaled).items()}
    return {expression: Fraction(1)}
