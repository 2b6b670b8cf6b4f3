"""Named functions of the iterate, and their values. Nothing here knows an expansion."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from verify.errors import InputError
from verify.geometry import Geometry
from verify.language.expression import Expression, Statement
from verify.language.grammar import Vocabulary, read_condition, read_expression, read_statement
from verify.model import Dataset, Horizon, Problem
from verify.numbers import Ball, precision
from verify.quantities.built_in import BUILT_IN
from verify.quantities.clock import extra_digits
from verify.quantities.large import require_affordable
from verify.quantities.point import BuiltIn, Path, Point
from verify.quantities.quantity import Quantity

__all__ = [
    "BUILT_IN",
    "Quantity",
    "evaluate",
    "parse_condition",
    "parse_expression",
    "parse_statement",
]

_FUNCTIONS = ("log", "sqrt", "exp", "abs", "min", "max", "dot", "length", "change")
_VECTORS = {"w": Expression("iterate"), "w_hat": Expression("w_hat"), "init": Expression("init")}
_RESERVED = (
    *("loss", "grad_norm", "norm", "residual", "direction_gap", "angle_gap", "margin_gap"),
    *("gamma", "eta", "t", "w", "e", "E", "log", "ln", "sqrt", "exp", "abs"),
    *("O", "o", "Omega", "Theta", "eventually"),
)
"""A user's quantity may take any other name, and then hides the built-in one."""
_GUARD_DIGITS = 130
"""A coefficient of log t must still be exact to the last place at t = 10^(10^100)."""


@lru_cache(maxsize=16)
def _vocabulary(own: tuple[Quantity, ...]) -> Vocabulary:
    """A quantity with a formula stands for that formula. A user's may use only built-in ones."""
    names: dict[str, Expression] = {}
    words = Vocabulary(names, _FUNCTIONS, indexed=True)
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
    for name, meaning in (_vocabulary(()).names if own else _VECTORS).items():
        names.setdefault(name, meaning)
    return words


def parse_expression(
    text: str | Quantity | Expression, quantities: Iterable[Quantity] = (), vectors: bool = False
) -> Expression:
    """Read an expression such as ``eta*t*loss - 1``, which may use these further quantities.

    It must be a number, unless ``vectors`` are allowed.
    """
    if isinstance(text, Quantity):
        return parse_expression(text.name, [text], vectors)
    found = read_expression(text, _vocabulary(tuple(quantities))) if isinstance(text, str) else text
    if found.is_vector and not vectors:
        raise InputError(f"{found} is a vector. Use length(…) or dot(…, …) for a number.")
    return found


def parse_statement(text: str | Statement, quantities: Iterable[Quantity] = ()) -> Statement:
    """Read a statement such as ``residual = O(1)``, which may use these further quantities."""
    found = read_statement(text, _vocabulary(tuple(quantities))) if isinstance(text, str) else text
    if found.start is not None:
        Horizon.parse(found.start)
    return found


def parse_condition(text: str, quantities: Iterable[Quantity] = ()) -> Statement:
    """Read a condition on the problem, such as ``R <= 1``."""
    found = read_condition(text, _vocabulary(tuple(quantities)))
    if (whole := found.left - found.right).uses_iterate or whole.uses("t"):
        raise InputError(f"a hypothesis is about the data, the step and the start. {found} is not.")
    return found


def working_digits(data: Dataset, digits: int) -> int:
    """The precision at which to work out ``digits``. Near ties cancel as many as the data has."""
    rows = data.take(range(0, data.size, 1 + data.size // 8)) if data.is_large else data.integers
    length = max(max(map(abs, rows.entries)), max(rows.denominators)).bit_length()
    # Each digit of ŵ is costly on large data, so there the guard has none to spare.
    return digits + _GUARD_DIGITS + min(length // 3 - 20 if data.is_large else length, 1000)


def evaluate(
    expression: Expression,
    problem: Problem,
    geometry: Callable[[], Geometry],
    w: Sequence[Ball],
    t: Horizon,
    digits: int,
    path: Path | None = None,
) -> Ball:
    """Enclose an expression at the point w and the time t, from ``working_digits``.

    A change needs the ``path`` too.
    """
    expression.require_shape(problem.data.size, problem.data.dimension)
    require_affordable(expression, problem.data)
    with precision(digits + 2 * extra_digits(problem, t)):
        return Point(problem, w, t, geometry, BUILT_IN, path).of(expression)
