"""Turning the text of a loss into its formula in u, and the conditions for that to be smooth."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.language.expression import Expression
from verify.language.grammar import MAX_LENGTH, Vocabulary, read_expression
from verify.losses.formulas.algebra import ONE, Formula, U, apply, constant

_HALF = constant(Fraction(1, 2))
_SMOOTH = ("exp", "log", "sqrt", "sinh", "cosh", "tanh", "sin", "cos")
_WORDS = Vocabulary({"u": Expression("u")}, _SMOOTH, False, MAX_LENGTH, MAX_LENGTH, 60, math.inf)


class Guard(NamedTuple):
    """A part of a formula that must be positive, or only non-zero, for the whole to be smooth."""

    formula: Formula
    positive: bool
    role: str


def parse(text: str) -> tuple[str, Formula, list[Guard]]:
    """The text without spaces, its formula, and the guards of the formula, innermost first."""
    try:
        expression = read_expression(text, _WORDS)
    except InputError as error:
        raise InputError(f"cannot read the loss as a smooth formula in u: {error}") from None
    builder, text = _Builder(), text.replace("**", "^").replace("\N{MINUS SIGN}", "-")
    return "".join(text.split()), builder.build(expression), builder.guards


def sympy_text(expression: Any) -> str:
    """A sympy expression in one symbol as text in u. Printing does not evaluate or simplify."""
    from sympy.printing.str import StrPrinter

    if len(expression.free_symbols) != 1:
        names = ", ".join(sorted(map(str, expression.free_symbols))) or "none"
        raise InputError(f"a loss needs exactly one symbol, the margin. This one has {names}.")
    printer = StrPrinter({"order": "none"})
    printer._print_Symbol = printer._print_Dummy = lambda _: "u"
    printer._print_Float = lambda x: repr(float(x)) if x._prec <= 53 else str(x)
    return str(printer.doprint(expression))


class _Builder:
    def __init__(self) -> None:
        self.guards: list[Guard] = []
        self.functions: dict[str, Callable[[Formula], Formula]] = {
            "exp": _exp,
            "log": self._log,
            "sqrt": lambda x: self._power(x, _HALF),
            "sinh": lambda x: _HALF * (_exp(x) - _exp(-x)),
            "cosh": lambda x: _HALF * (_exp(x) + _exp(-x)),
            "tanh": lambda x: ONE - constant(2) * (ONE + _exp(x + x)) ** -1,
            "sin": lambda x: apply("sin", x),
            "cos": lambda x: apply("cos", x),
        }

    def build(self, node: Expression) -> Formula:
        match node.operator, list(map(self.build, node.operands)):
            case "u", _:
                return U
            case name, [x]:
                return self.functions[name](x)
            case "+", [x, y]:
                return x + y
            case "-", [x, y]:
                return x - y
            case "*", [x, y]:
                return x * y
            case "/", [x, y]:
                return x * self._power(y, -ONE)
            case "^", [x, y]:
                return self._power(x, y)
        return constant(node.value)

    def _log(self, inner: Formula) -> Formula:
        self.guards.append(Guard(inner, True, "the argument of a logarithm"))
        return apply("log", inner)

    def _power(self, base: Formula, exponent: Formula) -> Formula:
        power = exponent.rational
        if power is None:
            return _exp(exponent * self._log(base))
        if power.denominator > 1:
            self.guards.append(Guard(base, True, "the base of a root"))
        elif power < 0:
            self.guards.append(Guard(base, False, "a divisor"))
        return base**power


def _exp(inner: Formula) -> Formula:
    return apply("exp", inner)
