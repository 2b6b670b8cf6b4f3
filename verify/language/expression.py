"""The language of expressions and statements. Text is parsed by a grammar, and never run."""

import enum
import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import accumulate

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from verify.errors import InputError
from verify.numbers import MAX_DIGITS, rational

MAX_LENGTH = 1000
MAX_NESTING = 20
"""Of brackets, and of powers and signs."""
MAX_OPERATIONS = 150
MAX_EXPONENT = 1000
"""Of a power, counting the powers inside it, as in (t^40)^25."""

QUANTITIES = (
    "loss",
    "grad_norm",
    "norm",
    "residual",
    "direction_gap",
    "angle_gap",
    "margin_gap",
)
"""The named functions of the iterate, besides ``w[i]``."""
CONSTANTS = ("gamma", "eta")
FUNCTIONS = ("log", "sqrt", "exp", "abs")

_GRAMMAR = r"""
expression: sum
statement: sum "=" NAME "(" sum ")" -> bound
         | sum "~" sum -> equivalent
         | sum ARROW sum -> limit
         | "eventually" sum COMPARISON sum -> comparison
?sum: product | sum ADD product -> binary
?product: signed | product MULTIPLY signed -> binary
?signed: power | ADD signed -> sign
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number
     | NAME -> name
     | NAME "[" NUMBER "]" -> coordinate
     | NAME "(" sum ")" -> call
     | "(" sum ")"
ARROW.2: "->"
POWER.2: "^" | "**"
COMPARISON: "<=" | ">="
ADD: "+" | "-"
MULTIPLY: "*" | "/"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /[A-Za-z_][A-Za-z_0-9]*/
%ignore /\s+/
"""
_STATEMENTS = (
    "A statement is A = O(B), A = o(B), A = Omega(B), A = Theta(B), A ~ B, A -> B "
    "or eventually A <= B."
)


@dataclass(frozen=True)
class Expression:
    """A formula in t, the constants and the quantities.

    >>> parse_expression("eta*t*loss - 1/2").operator
    '-'
    """

    operator: str
    """``number``, ``w``, a name, a function, or one of ``+ - * / ^``."""
    operands: tuple["Expression", ...] = ()
    value: Fraction = Fraction(0)
    """The number, or the index of ``w``."""
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text

    def __sub__(self, other: "Expression") -> "Expression":
        # The text decides, since "3-1" is held as the number 2.
        depths = accumulate((x == "(") - (x == ")") for x in other.text)
        outside = "".join(x for x, depth in zip(other.text, depths, strict=True) if not depth)
        is_sum = re.search(r"^[+-]|(?<![*/^ ])(?<![0-9.][eE]) ?[+-]", outside)
        return Expression("-", (self, other), text=f"{self} - {f'({other})' if is_sum else other}")

    def parts(self) -> list["Expression"]:
        """Everything in it, the innermost first, ending with itself."""
        return [*(part for operand in self.operands for part in operand.parts()), self]

    def leaves(self) -> list["Expression"]:
        """The numbers, names and coordinates in it."""
        return [part for part in self.parts() if not part.operands]

    @property
    def uses_iterate(self) -> bool:
        """Whether its value depends on w(t)."""
        return any(leaf.operator in (*QUANTITIES, "w") for leaf in self.leaves())

    @property
    def never_negative(self) -> bool:
        """Whether its form alone shows that it is at least 0, wherever it has a value."""
        if self.operator == "^":
            base, power = self.operands
            return base.never_negative or (power.operator == "number" and power.value % 2 == 0)
        if self.operator in ("+", "*", "/"):
            return all(operand.never_negative for operand in self.operands)
        if self.operator == "number":
            return self.value >= 0
        return self.operator not in ("-", "log", "w")


UNIT = Expression("number", value=Fraction(1), text="1")


class Relation(enum.Enum):
    """What a statement says of its two sides."""

    BIG_O = "O"
    LITTLE_O = "o"
    OMEGA = "Omega"
    THETA = "Theta"
    EQUIVALENT = "~"
    LIMIT = "->"
    AT_MOST = "<="


@dataclass(frozen=True)
class Statement:
    """A statement about t → ∞. ``eventually A >= B`` is held as ``eventually B <= A``.

    >>> print(parse_statement("angle_gap = O(1/log(t)^2)").meaning)
    there are C and T such that |angle_gap| ≤ C·|1/log(t)^2| for every t ≥ T
    """

    left: Expression
    relation: Relation
    right: Expression
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def meaning(self) -> str:
        """The statement with its quantifiers over t written out."""
        a, b = self.left, self.right
        return {
            Relation.BIG_O: f"there are C and T such that |{a}| ≤ C·|{b}|",
            Relation.LITTLE_O: f"for every ε > 0 there is T such that |{a}| ≤ ε·|{b}|",
            Relation.OMEGA: f"there are c > 0 and T such that |{a}| ≥ c·|{b}|",
            Relation.THETA: f"there are c > 0, C and T such that c·|{b}| ≤ |{a}| ≤ C·|{b}|",
            Relation.EQUIVALENT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε·|{b}|",
            Relation.LIMIT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε",
            Relation.AT_MOST: f"there is T such that {a} ≤ {b}",
        }[self.relation] + " for every t ≥ T"


def parse_expression(text: "str | Expression") -> Expression:
    """Read an expression such as ``eta*t*loss - 1``. An error points at its position."""
    if isinstance(text, Expression):
        return text
    reader = _Reader(text)
    return reader.expression(reader.tree("expression").children[0])


def parse_statement(text: "str | Statement") -> Statement:
    """Read a statement such as ``residual = O(1)``. An error points at its position."""
    if isinstance(text, Statement):
        return text
    reader = _Reader(text)
    tree = reader.tree("statement")
    left, right = reader.expression(tree.children[0]), reader.expression(tree.children[-1])
    word = tree.children[1]
    if tree.data == "bound" and word not in ("O", "o", "Omega", "Theta"):
        raise reader.error(f'"{word}" is not O, o, Omega or Theta.', _position(word))
    if word == ">=":
        left, right = right, left
    named = {"equivalent": Relation.EQUIVALENT, "comparison": Relation.AT_MOST}
    relation = named.get(tree.data) or Relation(word)
    return Statement(left, relation, right, " ".join(text.split()))


@cache
def _parser() -> Lark:
    return Lark(
        _GRAMMAR, start=["expression", "statement"], parser="lalr", propagate_positions=True
    )


def _position(node: "Tree[Token] | Token") -> int:
    return (node.start_pos if isinstance(node, Token) else node.meta.start_pos) or 0


class _Reader:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the text has {len(text)} characters; the limit is {MAX_LENGTH}.")
        self._text = re.sub(r"\s", " ", text).replace("\N{MINUS SIGN}", "-")

    def error(self, problem: str, position: int) -> InputError:
        start = max(0, position - 60)
        line = "".join(x if x.isprintable() else "?" for x in self._text[start : position + 30])
        pointer = " " * (position - start) + "^"
        return InputError(f"at character {position + 1}: {problem}\n  {line}\n  {pointer}")

    def tree(self, start: str) -> "Tree[Token]":
        depth = operations = 0
        for position, character in enumerate(self._text):
            depth += (character == "(") - (character == ")")
            operations += character in "+-*/^"
            if depth > MAX_NESTING:
                raise self.error(f"brackets nest past the limit of {MAX_NESTING}.", position)
            if operations > MAX_OPERATIONS:
                raise self.error(f"past the limit of {MAX_OPERATIONS} operations.", position)
        try:
            return _parser().parse(self._text, start=start)
        except UnexpectedInput as error:
            raise self._unexpected(error, start) from None

    def _unexpected(self, error: UnexpectedInput, start: str) -> InputError:
        position = error.pos_in_stream or 0
        found, advice = f'"{self._text[position : position + 1]}"', ""
        if isinstance(error, UnexpectedToken):
            found = f'"{error.token}"'
            if error.token.type == "$END":
                found, position = "the end", len(self._text.rstrip())
            elif error.token.type in ("NAME", "NUMBER", "LPAR") and "MULTIPLY" in error.expected:
                advice = " Write a product with *, and a function with brackets, as in 2*log(t)."
        if not advice and self._text.count("(") != self._text.count(")"):
            advice = " The brackets do not balance."
        if not advice and start == "statement":
            advice = " " + _STATEMENTS
        return self.error(f"did not expect {found} here.{advice}", position)

    def expression(self, node: "Tree[Token] | Token", nesting: int = 0) -> Expression:
        if isinstance(node, Token):
            raise self.error(f'did not expect "{node}" here.', _position(node))
        first, last, start = node.children[0], node.children[-1], _position(node)
        text = self._source(node)
        if nesting > MAX_NESTING:
            raise self.error(f"powers and signs nest past the limit of {MAX_NESTING}.", start)
        match node.data:
            case "number":
                return self._number(str(first), start)
            case "name" if first in (*QUANTITIES, *CONSTANTS, "t"):
                return Expression(str(first), text=text)
            case "coordinate" if first == "w":
                if not str(last).isdigit():
                    raise self.error("a coordinate is a whole number, from 0.", _position(last))
                return Expression("w", value=Fraction(str(last)), text=text)
            case "call" if first in FUNCTIONS:
                return Expression(str(first), (self.expression(last, nesting),), text=text)
            case "sign":
                operand = self.expression(last, nesting + 1)
                return self._binary(str(first), self._number("0", start), operand, text, start)
            case "binary":
                operator = str(node.children[1]).replace("**", "^")
                left = self.expression(first, nesting)
                right = self.expression(last, nesting + (operator == "^"))
                return self._binary(operator, left, right, text, _position(node.children[1]))
        names = ", ".join((*QUANTITIES, "w[i]", *CONSTANTS, "t"))
        calls = ", ".join(f"{name}(…)" for name in FUNCTIONS)
        raise self.error(f'"{first}" has no meaning here. Use {names}, or {calls}.', start)

    def _source(self, node: "Tree[Token]") -> str:
        return " ".join(self._text[node.meta.start_pos : node.meta.end_pos].split())

    def _number(self, text: str, position: int) -> Expression:
        try:
            return Expression("number", value=rational(text), text=text)
        except InputError as error:
            raise self.error(str(error), position) from None

    def _binary(
        self, operator: str, left: Expression, right: Expression, text: str, position: int
    ) -> Expression:
        """Join two operands. Arithmetic on plain numbers is done at once, within the limits."""
        result = Expression(operator, (left, right), text=text)
        if right.operator != "number":
            return result
        a, b = left.value, right.value
        if operator == "^" and _degree(result) > MAX_EXPONENT:
            raise self.error(f"the exponent is past the limit of {MAX_EXPONENT}.", position)
        plain = left.operator == "number"
        if (operator == "/" and b == 0) or (operator == "^" and plain and a == 0 and b < 0):
            raise self.error("this divides by zero.", position)
        if not plain or (operator == "^" and b.denominator != 1):
            return result
        bits = _bits(a) * abs(b) if operator == "^" else _bits(a) + _bits(b)
        if bits > 4 * MAX_DIGITS:
            raise self.error(f"the number is past the limit of {MAX_DIGITS} digits.", position)
        if operator == "^":
            return Expression("number", value=a ** int(b), text=text)
        value = a / b if operator == "/" else {"+": a + b, "-": a - b, "*": a * b}[operator]
        return Expression("number", value=value, text=text)


def _bits(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def _degree(x: Expression) -> Fraction:
    """The largest product of the exponents that apply to one operand."""
    if x.operator == "^" and x.operands[1].operator == "number":
        return _degree(x.operands[0]) * max(Fraction(1), abs(x.operands[1].value))
    return max(map(_degree, x.operands), default=Fraction(1))
