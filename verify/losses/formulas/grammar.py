"""Reading a formula in u. The text is parsed by a grammar, and is never run as code."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from verify.errors import InputError
from verify.losses.formulas.algebra import ONE, Formula, U, apply, constant
from verify.numbers import abbreviated, rational

MAX_LENGTH = 1000
MAX_DEPTH = 60

_GRAMMAR = r"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply | product "/" signed -> divide
?signed: power | "-" signed -> negate | "+" signed
?power: atom | atom "^" signed
?atom: NUMBER | NAME | NAME "(" sum ")" -> call | "(" sum ")"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /[A-Za-z_][A-Za-z0-9_]*/
%ignore /\s+/
"""
_HALF = constant(Fraction(1, 2))


class Guard(NamedTuple):
    """A part of a formula that must be positive, or only non-zero, for the whole to be smooth."""

    formula: Formula
    positive: bool
    role: str


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr")


def parse(text: str) -> tuple[str, Formula, list[Guard]]:
    """The text without spaces, its formula, and the guards of the formula, innermost first."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than the limit of {MAX_LENGTH} characters.")
    text = text.replace("**", "^").replace("\N{MINUS SIGN}", "-")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        rest = "" if at_end else text[error.pos_in_stream :]
        where = f'at "{abbreviated(rest, 20)}"' if rest else "to its end"
        raise InputError(
            f'cannot read the formula "{abbreviated(text)}" {where}. Write it like '
            f'"3*log(1+exp(-2*u))", with + - * / ^ and {", ".join(_Builder().functions)}.'
        ) from None
    builder = _Builder()
    return "".join(text.split()), builder.build(tree, 0), builder.guards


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
            "ln": self._log,
            "sqrt": lambda x: self._power(x, _HALF),
            "sinh": lambda x: _HALF * (_exp(x) - _exp(-x)),
            "cosh": lambda x: _HALF * (_exp(x) + _exp(-x)),
            "tanh": lambda x: ONE - constant(2) * (ONE + _exp(x + x)) ** -1,
            "sin": lambda x: apply("sin", x),
            "cos": lambda x: apply("cos", x),
        }

    def build(self, node: Tree[Token] | Token, depth: int) -> Formula:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula nests more than the limit of {MAX_DEPTH} operations.")
        if isinstance(node, Token):
            return constant(rational(str(node))) if node.type == "NUMBER" else _named(node)
        if node.data == "call":
            name, argument = node.children
            if name not in self.functions:
                raise InputError(
                    f'"{abbreviated(str(name))}" is not a function that a loss may use. '
                    f"A loss must be smooth, and made of {', '.join(self.functions)}."
                )
            return self.functions[str(name)](self.build(argument, depth + 1))
        left, *others = (self.build(child, depth + 1) for child in node.children)
        match node.data:
            case "negate":
                return -left
            case "add":
                return left + others[0]
            case "subtract":
                return left - others[0]
            case "multiply":
                return left * others[0]
            case "divide":
                return left * self._power(others[0], -ONE)
        return self._power(left, others[0])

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


def _named(name: str) -> Formula:
    if name in ("e", "E"):
        return _exp(ONE)
    if name != "u":
        raise InputError(
            f'"{abbreviated(name)}" is unknown in a formula. Call the margin u, '
            "and write constants as numbers."
        )
    return U
