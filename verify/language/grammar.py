"""Reading expressions, statements and loss formulas. Text is parsed by a grammar, and never run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from verify.errors import InputError
from verify.language.expression import OF_A_ROW, UNIT, ZERO, Expression, Relation, Statement
from verify.numbers import MAX_DIGITS, rational

MAX_LENGTH = 1000
_EULER = Expression("exp", (UNIT,))

_GRAMMAR = r"""
expression: sum
statement: sum EQUALS NAME "(" sum ")" -> bound
         | sum "~" sum -> equivalent
         | sum ARROW sum -> limit
         | "eventually" inequality -> eventually
         | "always" inequality [START] -> always
         | inequality -> bare
inequality: sum [COMPARISON sum]
condition: sum (COMPARISON | EQUALS) sum
?sum: product | sum ADD product -> binary
?product: signed | product MULTIPLY signed -> binary
?signed: power | ADD signed -> sign
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number
     | NAME -> name
     | NAME "[" (NUMBER | NAME) "]" -> indexed
     | NAME "(" sum ("," sum)* ")" -> call
     | NAME "(" sum "for" NAME ")" -> over_rows
     | "(" sum ")"
ARROW.2: "->"
POWER.2: "^" | "**"
COMPARISON: "<=" | ">=" | "<" | ">" | "≤" | "≥"
EQUALS: /==?/
START.2: /from\b.*/
ADD: "+" | "-"
MULTIPLY: "*" | "/"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /[A-Za-z_][A-Za-z_0-9]*/
%ignore /\s+/
"""
_STATEMENTS = (
    "A statement is A = O(B), A = o(B), A = Omega(B), A = Theta(B), A ~ B, A -> B or converges(A); "
    "or eventually or always, and then A <= B, increasing(A) or decreasing(A)."
)
_CONDITIONS = "A condition is A <= B, A < B, A = B, A > B or A >= B."
_ARGUMENTS = {"length": (True,), "dot": (True, True), "min": (False, False), "max": (False, False)}
"""Whether each argument is a vector, for the functions that do not take one number."""
_MOST_VARIABLES = 2


@dataclass(frozen=True)
class Vocabulary:
    """What one kind of text may use, besides numbers, arithmetic and e, and its limits."""

    names: Mapping[str, Expression]
    functions: tuple[str, ...]
    indexed: bool = False
    """Whether there are coordinates, rows and sums over them."""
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
    reader, text = _Reader(text, words), " ".join(text.split())
    tree = reader.tree("statement")
    first, last = tree.children[0], tree.children[-1]
    if isinstance(first, Tree) and first.data == "inequality":
        start = (
            (last[4:].strip() if isinstance(last, Token) else "1") if last is not first else None
        )
        return replace(reader.inequality(first, tree.data != "bare"), text=text, start=start)
    word = tree.children[-2]
    if tree.data == "bound" and word not in ("O", "o", "Omega", "Theta"):
        raise reader.error(f'"{word}" is not O, o, Omega or Theta.', _position(word))
    relation = Relation.EQUIVALENT if tree.data == "equivalent" else Relation(word)
    return Statement(reader.number(first), relation, reader.number(last), text)


def read_condition(text: str, words: Vocabulary) -> Statement:
    """Read a comparison with no quantifier, such as ``R <= 1``."""
    reader = _Reader(text, words)
    return replace(reader.comparison(reader.tree("condition")), text=" ".join(text.split()))


@cache
def _parser() -> Lark:
    starts = ["expression", "statement", "condition"]
    return Lark(_GRAMMAR, start=starts, parser="lalr", propagate_positions=True)


@lru_cache(maxsize=256)
def _parsed(text: str, start: str) -> "Tree[Token]":
    return _parser().parse(text, start=start)


def _position(node: "Tree[Token] | Token") -> int:
    return (node.start_pos if isinstance(node, Token) else node.meta.start_pos) or 0


class _Reader:
    def __init__(self, text: str, words: Vocabulary) -> None:
        self._words = words
        self._variables: list[str] = []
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
        if not advice and start != "expression":
            advice = " " + (_STATEMENTS if start == "statement" else _CONDITIONS)
        return self.error(f"did not expect {found} here.{advice}", position)

    def inequality(self, node: "Tree[Token]", quantified: bool) -> Statement:
        """What follows ``always`` or ``eventually``; or with neither, ``converges(A)``."""
        first, word = node.children[:2]
        if word is not None and quantified:
            return self.comparison(node)
        if word is None and isinstance(first, Tree) and first.data == "call":
            name, inner, *more = first.children
            if name == "converges" and not (quantified or more):
                return Statement(self.number(inner), Relation.CONVERGES, ZERO)
            if name in ("increasing", "decreasing") and quantified and not more:
                subject = self.number(inner)
                change = self._change(subject, f"change({subject})", _position(first))
                sides = (ZERO, change) if name == "increasing" else (change, ZERO)
                return Statement(sides[0], Relation.AT_MOST, sides[1])
            word = name if name in ("increasing", "decreasing") and not more else None
        if word is not None:
            place = _position(word)
            raise self.error("say for which t: begin with always or eventually.", place)
        raise self.error(f"did not expect the end here. {_STATEMENTS}", len(self._text.rstrip()))

    def comparison(self, node: "Tree[Token]") -> Statement:
        """Two numbers and the sign between them."""
        left, word, right = node.children
        sides = [self.number(left), self.number(right)][:: -1 if word in (">", ">=", "≥") else 1]
        relation = Relation.EQUAL if word in ("=", "==") else Relation.AT_MOST
        return Statement(sides[0], relation, sides[1], strict=word in ("<", ">"))

    def number(self, node: "Tree[Token] | Token") -> Expression:
        """An expression that must not be a vector."""
        return self._typed(self.expression(node), False, _position(node))

    def _typed(self, x: Expression, vector: bool, position: int) -> Expression:
        if x.is_vector and not vector:
            raise self.error(f"{x} is a vector. Use length(…) or dot(…, …) for a number.", position)
        if vector and not x.is_vector:
            raise self.error(f"{x} is a number, where a vector is needed.", position)
        return x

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
            case "indexed" if words.indexed and name in ("w", *OF_A_ROW):
                return self._indexed(str(name), str(last), text, _position(last))
            case "over_rows" if words.indexed and name in ("sum", "min", "max"):
                return self._over_rows(node, nesting, depth)
            case "call" if name in words.functions:
                operands = [self.expression(x, nesting, depth + 1) for x in node.children[1:]]
                return self._call(str(name), operands, text, start)
            case "call" if words.indexed and name == "sum":
                raise self.error("a sum runs over the rows, as in sum(dual[n] for n).", start)
            case "sign":
                operand = self.expression(last, nesting + 1, depth + 1)
                if operand.is_vector:
                    sign = self._number(f"{first}1", start)
                    return self._binary("*", sign, operand, text, start)
                return self._binary(str(first), self._number("0", start), operand, text, start)
            case "binary":
                operator = str(node.children[1]).replace("**", "^")
                left = self.expression(first, nesting, depth + 1)
                right = self.expression(last, nesting + (operator == "^"), depth + 1)
                return self._binary(operator, left, right, text, _position(node.children[1]))
        indexed = ["w[i]", *(f"{name}[n]" for name in OF_A_ROW)] * words.indexed
        names = ", ".join([*words.names, *indexed])
        calls = ", ".join(f"{name}(…)" for name in words.functions)
        raise self.error(f'"{first}" has no meaning here. Use {names}, or {calls}.', start)

    def _indexed(self, name: str, index: str, text: str, position: int) -> Expression:
        if index.isdigit():
            return Expression(name, value=Fraction(index), text=text)
        if name == "w":
            raise self.error("a coordinate is a whole number, from 0.", position)
        if index not in self._variables:
            raise self.error(
                "a row is a whole number, from 0, or the n of a sum(… for n), min or max.", position
            )
        return Expression(name, text=text, variable=index)

    def _over_rows(self, node: "Tree[Token]", nesting: int, depth: int) -> Expression:
        name, inner, variable = node.children
        if variable in self._variables:
            raise self.error(f"{variable} already runs over the rows.", _position(variable))
        if len(self._variables) == _MOST_VARIABLES:
            raise self.error(f"at most {_MOST_VARIABLES} of these may nest.", _position(node))
        self._variables.append(str(variable))
        each = self.expression(inner, nesting, depth + 1)
        self._variables.pop()
        each = each if name == "sum" else self._typed(each, False, _position(inner))
        return Expression(f"{name}_over", (each,), text=self._source(node), variable=str(variable))

    def _call(self, name: str, operands: list[Expression], text: str, position: int) -> Expression:
        kinds = _ARGUMENTS.get(name, (False,))
        if len(operands) != len(kinds):
            rows = f", or runs over the rows, as in {name}(margin[n] for n)" * (
                kinds == (False,) * 2
            )
            count = "one argument" if len(kinds) == 1 else "two arguments"
            raise self.error(f"{name} takes {count}{rows}.", position)
        if name == "change":
            return self._change(operands[0], text, position)
        for operand, vector in zip(operands, kinds, strict=True):
            self._typed(operand, vector, position)
        return Expression(name, tuple(operands), text=text)

    def _change(self, subject: Expression, text: str, position: int) -> Expression:
        if subject.uses("change"):
            raise self.error("the change of a change is past the limit.", position)
        return Expression("change", (subject,), text=text)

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
        if operator == "^" or (operator == "*" and right.is_vector):
            self._typed(left, False, position)
        if operator != "*":
            self._typed(right, left.is_vector and operator != "/", position)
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
