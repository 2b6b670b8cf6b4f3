"""A real number that remembers how it was computed, so that it can be tested for zero exactly."""

import enum
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeGuard, final

from flint import arb, fmpq

from verify.numbers import Ball, ball_power


class Kind(enum.Enum):
    """The last operation in a formula."""

    BALL = enum.auto()
    """A number that is known only by its enclosure."""
    SYMBOL = enum.auto()
    """A constant that depends on the path. ``data`` is its name."""
    SUM = enum.auto()
    """``data`` is a rational constant and the rational weights of the parts."""
    PRODUCT = enum.auto()
    POWER = enum.auto()
    """``data`` is a rational exponent."""
    LOG = enum.auto()
    EXP = enum.auto()
    SIGN = enum.auto()


@final
class Formula:
    """A node in a graph of operations, with an enclosure of its value.

    A symbol is given a trial value. A formula in symbols whose enclosure then leaves out zero is
    not the zero function, and that is all that the trial value is used for.
    """

    __slots__ = ("data", "kind", "parts", "products", "symbolic", "value")

    def __init__(
        self, kind: Kind, parts: tuple["Coefficient", ...], data: Any = None, value: Any = None
    ) -> None:
        self.kind, self.parts, self.data = kind, parts, data
        self.symbolic: bool = kind is Kind.SYMBOL or any(map(is_symbolic, parts))
        self.value: Ball = self.apply(list(map(enclosure, parts))) if parts else value
        self.products: dict[Formula, Formula] = {}

    def apply(self, values: Sequence[Ball]) -> Ball:
        """This operation on balls. A trial value may have the wrong sign for a root or a log."""
        x = values[0]
        match self.kind:
            case Kind.SUM:
                constant, weights = self.data
                return sum((v * w for v, w in zip(values, weights, strict=True)), arb(constant))
            case Kind.PRODUCT:
                return x * values[1]
            case Kind.POWER:
                return ball_power(x if self.data.q == 1 else abs(x), self.data)
            case Kind.LOG:
                return abs(x).log()
            case Kind.EXP:
                return x.exp()
            case _:
                return x.sgn()


Coefficient: TypeAlias = fmpq | Formula


def is_symbolic(x: Coefficient) -> TypeGuard[Formula]:
    """Whether a path-dependent constant went into x. It may have cancelled since."""
    return type(x) is Formula and x.symbolic


def enclosure(x: Coefficient) -> Ball:
    """A ball that holds x, at the trial values of any symbols."""
    return x.value if type(x) is Formula else arb(x)


def in_order(roots: Iterable[Coefficient], only_symbolic: bool = False) -> Iterator[Formula]:
    """Each formula under ``roots`` once, parts first. Graphs are too deep for recursion."""
    seen: set[Formula] = set()
    stack = [(x, False) for x in roots]
    while stack:
        x, ready = stack.pop()
        if ready and type(x) is Formula:
            yield x
        elif type(x) is Formula and x not in seen and (x.symbolic or not only_symbolic):
            seen.add(x)
            stack.append((x, True))
            stack.extend((part, False) for part in x.parts)


def evaluated(roots: Sequence[Coefficient], values: Mapping[Formula, Ball]) -> list[Ball]:
    """Enclose each root, with ``values`` for the symbols."""
    known: dict[Formula, Ball] = {}

    def value_of(x: Coefficient) -> Ball:
        return known[x] if is_symbolic(x) else enclosure(x)

    for x in in_order(roots, only_symbolic=True):
        known[x] = x.apply(list(map(value_of, x.parts))) if x.parts else values[x]
    return list(map(value_of, roots))


def symbols_in(roots: Iterable[Coefficient]) -> list[Formula]:
    """The path-dependent constants that went into these coefficients."""
    return [x for x in in_order(roots, only_symbolic=True) if x.kind is Kind.SYMBOL]
