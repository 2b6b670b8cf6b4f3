"""Reading expressions, statements and loss formulas. Text is parsed by a grammar, and never run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from verify.errors import InputError
from verify.language.expression import UNIT, Expression, Relation, Statement
from verify.numbers import MAX_DIGITS, rational

MAX_LENGTH = 1000
_EULER = Expression("exp", (UNIT,))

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
class Vocabulary:
    """What one kind of text may use, besides numbers, arithmetic and e, and its limits."""

    names: Mapping[str, Expression]
    functions: tuple[str, ...]
    coordinates: bool = False
    """Whether there is a ``w[i]``."""
    nesting: int = 20
    """Of brackets, and of powers and signs."""
    operations: int = 150
    depth: int = 200
    """Of operations within operations."""
    exponent: float = 1000
    """Of a power, counting the powers inside it, as in (t^40)^25."""


def read_expression(text: str, words: Vocabulary) -> Expression:
    """Read an expression such as ``eta*t*loss - 1``. An error points at its position."""
    reader = _Reader(text, words)
    return reader.expression(reader.tree("expression").children[0])


def read_statement(text: str, words: Vocabulary) -> Statement:
    """Read a statement such as ``residual = O(1)``. An error points at its position."""
    reader = _Reader(text, words)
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


@lru_cache(maxsize=256)
def _parsed(text: str, start: str) -> "Tree[Token]":
    return _parser().parse(text, start=start)


def _position(node: "Tree[Token] | Token") -> int:
    return (node.start_pos if isinstance(node, Token) else node.meta.start_pos) or 0


class _Reader:
    def __init__(self, text: str, words: Vocabulary) -> None:
        self._words = words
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
            if depth > self._words.nesting:
                raise self.error(
                    f"brackets nest past the limit of {self._words.nesting}.", position
                )
            if operations > self._words.operations:
                raise self.error(
                    f"past the limit of {self._words.operations} operations.", position
                )
        try:
            return _parsed(self._text, start)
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

    def expression(
        self, node: "Tree[Token] | Token", nesting: int = 0, depth: int = 0
    ) -> Expression:
        if isinstance(node, Token):
            raise self.error(f'did not expect "{node}" here.', _position(node))
        first, last, start = node.children[0], node.children[-1], _position(node)
        text = self._source(node)
        if nesting > self._words.nesting:
            raise self.error(
                f"powers and signs nest past the limit of {self._words.nesting}.", start
            )
        if depth > self._words.depth:
            raise self.error(f"operations nest past the limit of {self._words.depth}.", start)
        words, name = (
            self._words,
            "log" if first == "ln" else first if isinstance(first, Token) else "",
        )
        match node.data:
            case "number":
                return self._number(str(first), start)
            case "name" if name in words.names or name in ("e", "E"):
                return replace(words.names.get(name, _EULER), text=text)
            case "coordinate" if name == "w" and words.coordinates:
                if not str(last).isdigit():
                    raise self.error("a coordinate is a whole number, from 0.", _position(last))
                return Expression("w", value=Fraction(str(last)), text=text)
            case "call" if name in words.functions:
                return Expression(
                    str(name), (self.expression(last, nesting, depth + 1),), text=text
                )
            case "sign":
                operand = self.expression(last, nesting + 1, depth + 1)
                return self._binary(str(first), self._number("0", start), operand, text, start)
            case "binary":
                operator = str(node.children[1]).replace("**", "^")
                left = self.expression(first, nesting, depth + 1)
                right = self.expression(last, nesting + (operator == "^"), depth + 1)
                return self._binary(operator, left, right, text, _position(node.children[1]))
        names = ", ".join([*words.names, *["w[i]"] * words.coordinates])
        calls = ", ".join(f"{name}(…)" for name in words.functions)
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
        if operator == "^" and _degree(result) > self._words.exponent:
            raise self.error(f"the exponent is past the limit of {self._words.exponent}.", position)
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
