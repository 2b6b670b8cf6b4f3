"""Named functions of the iterate, and their values. Nothing here knows an expansion."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from verify.errors import InputError
from verify.geometry import Geometry
from verify.language.expression import Expression, Statement
from verify.language.grammar import Vocabulary, read_expression, read_statement
from verify.model import Dataset, Horizon, Problem
from verify.numbers import Ball, precision
from verify.quantities.built_in import BUILT_IN
from verify.quantities.clock import extra_digits
from verify.quantities.quantity import BuiltIn, Point, Quantity

__all__ = ["BUILT_IN", "Quantity", "evaluate", "parse_expression", "parse_statement"]

_FUNCTIONS = ("log", "sqrt", "exp", "abs")
_RESERVED = (*BUILT_IN, *_FUNCTIONS, "w", "e", "E", "ln", "O", "o", "Omega", "Theta", "eventually")
_GUARD_DIGITS = 130
"""A coefficient of log t must still be exact to the last place at t = 10^(10^100)."""


@lru_cache(maxsize=16)
def _vocabulary(own: tuple[Quantity, ...]) -> Vocabulary:
    """A quantity with a formula stands for that formula. A user's may use only built-in ones."""
    names: dict[str, Expression] = {}
    words = Vocabulary(names, _FUNCTIONS, coordinates=True)
    for quantity in own or BUILT_IN.values():
        if own and (quantity.name in _RESERVED or quantity.name in names):
            raise InputError(f'"{quantity.name}" already has a meaning. Choose another name.')
        if isinstance(quantity, BuiltIn) and quantity.value:
            names[quantity.name] = Expression(quantity.name)
            continue
        try:
            names[quantity.name] = read_expression(
                quantity.formula, _vocabulary(()) if own else words
            )
        except InputError as error:
            raise InputError(f"in the formula of {quantity.name}, {error}") from None
    names |= _vocabulary(()).names if own else {}
    return words


def parse_expression(
    text: str | Quantity | Expression, quantities: Iterable[Quantity] = ()
) -> Expression:
    """Read an expression such as ``eta*t*loss - 1``, which may use these further quantities."""
    if isinstance(text, Quantity):
        return parse_expression(text.name, [text])
    return read_expression(text, _vocabulary(tuple(quantities))) if isinstance(text, str) else text


def parse_statement(text: str | Statement, quantities: Iterable[Quantity] = ()) -> Statement:
    """Read a statement such as ``residual = O(1)``, which may use these further quantities."""
    return read_statement(text, _vocabulary(tuple(quantities))) if isinstance(text, str) else text


def working_digits(data: Dataset, digits: int) -> int:
    """The precision at which to work out ``digits``. Near ties cancel as many as the data has."""
    rows = data.integers
    length = max(max(map(abs, rows.entries)), max(rows.denominators)).bit_length()
    return digits + _GUARD_DIGITS + min(length, 1000)


def evaluate(
    expression: Expression,
    problem: Problem,
    geometry: Callable[[], Geometry],
    w: Sequence[Ball],
    t: Horizon,
    digits: int,
) -> Ball:
    """Enclose an expression at the point w and the time t, from ``working_digits``."""
    expression.require_dimension(problem.data.dimension)
    with precision(digits + 2 * extra_digits(problem, t)):
        return Point(problem, w, t, geometry, BUILT_IN).of(expression)
