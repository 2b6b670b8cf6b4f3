"""Factors of the step that change with t, in a form that is smooth by construction."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import mpmath
import numpy as np

from verify.errors import InputError
from verify.language.expression import Expression
from verify.language.grammar import Vocabulary, read_expression
from verify.numbers import abbreviated, rational_text

Factors: TypeAlias = tuple[tuple[Fraction, Fraction], ...]

MAX_POWER = 10
MAX_OFFSET = 10**12
"""Later than this, a turn of the schedule could lie between the nodes of a panel."""

_WORDS = Vocabulary({"t": Expression("t")}, ("log", "sqrt"))
_KINDS = ("powers", "logs", "constants")


@dataclass(frozen=True)
class Schedule:
    """Π (t + a)^p · Π log(t + b)^q · Π c^r, for the update number t = 0, 1, …. False if it is 1.

    >>> schedule = Schedule.read("1/sqrt(1 + t/4)")
    >>> schedule.at(12, float), schedule.power
    (0.5, Fraction(-1, 2))
    """

    powers: Factors = ()
    """Each (a, p)."""
    logs: Factors = ()
    constants: Factors = ()
    text: str = field(default="1", compare=False)

    @classmethod
    def of_power(cls, power: Fraction) -> "Schedule":
        """(t + 1)^power."""
        if abs(power) > MAX_POWER:
            raise InputError(f"the power of a schedule must lie within ±{MAX_POWER}.")
        text = f"(t+1)^({rational_text(power)})"
        return cls(((Fraction(1), power),), text=text) if power else cls()

    @classmethod
    def read(cls, text: str) -> "Schedule":
        """From a formula in t."""
        found: dict[str, Counter[Any]] = {kind: Counter() for kind in _KINDS}
        for kind, base, power in _factors(read_expression(text, _WORDS), Fraction(1)):
            found[kind][base] += power  # type: ignore[assignment]
        del found["constants"][1]
        powers, logs, constants = (
            tuple(sorted((base, Fraction(x)) for base, x in found[kind].items() if x))
            for kind in _KINDS
        )
        if any(abs(x) > MAX_POWER for _, x in powers + logs + constants):
            raise InputError(f"each power in a schedule must lie within ±{MAX_POWER}.")
        return cls(powers, logs, constants, " ".join(text.split()))

    def __bool__(self) -> bool:
        return bool(self.powers or self.logs or self.constants)

    def __str__(self) -> str:
        return self.text

    @property
    def power(self) -> Fraction:
        """The p in gain(t) ~ c·t^p·(log t)^q."""
        return sum((x for _, x in self.powers), Fraction(0))

    @property
    def log_power(self) -> Fraction:
        """The q there."""
        return sum((x for _, x in self.logs), Fraction(0))

    @property
    def is_power(self) -> bool:
        """Whether it is just (t + 1)^p."""
        return not (self.logs or self.constants) and all(a == 1 for a, _ in self.powers)

    @property
    def grows(self) -> bool:
        """Whether it grows without bound."""
        return (self.power or self.log_power) > 0

    def at(self, t: Any, number: Callable[[Fraction], Any]) -> Any:
        """Its value, in the kind of number that ``number`` makes."""
        bases = [(number(a) + t, x) for a, x in self.powers]
        bases += [(_log(number(b) + t), x) for b, x in self.logs]
        bases += [(number(c), x) for c, x in self.constants]
        return math.prod(base ** number(x) for base, x in bases)


def _log(x: Any) -> Any:
    return mpmath.log(x) if isinstance(x, mpmath.mpf) else np.log(x)


def _factors(part: Expression, power: Fraction) -> Iterator[tuple[str, Fraction, Fraction]]:
    slope, constant = _line(part) or (Fraction(0), Fraction(0))
    if constant > 0 and slope >= 0:
        yield "constants", slope or constant, power
        if slope:
            yield "powers", _offset(part, constant / slope), power
    elif part.operator in ("*", "/"):
        yield from _factors(part.operands[0], power)
        yield from _factors(part.operands[1], power if part.operator == "*" else -power)
    elif part.operator == "sqrt":
        yield from _factors(part.operands[0], power / 2)
    elif part.operator == "^" and part.operands[1].operator == "number":
        yield from _factors(part.operands[0], power * part.operands[1].value)
    elif part.operator == "log" and (x := _line(part.operands[0])) and x[0] == 1 and x[1] > 1:
        yield "logs", _offset(part, x[1]), power
    else:
        raise InputError(
            f'a schedule cannot hold "{abbreviated(str(part))}". It is a product of powers of '
            "positive numbers, of t + a with a > 0, and of log(t + b) with b > 1, where t counts "
            "from 0. For any other, write the rule's update, which takes every step."
        )


def _offset(part: Expression, offset: Fraction) -> Fraction:
    if not Fraction(1, MAX_OFFSET) <= offset <= MAX_OFFSET:
        raise InputError(
            f'in "{abbreviated(str(part))}", what is added to t must lie between 1e-12 and 1e12.'
        )
    return offset


def _line(part: Expression) -> tuple[Fraction, Fraction] | None:
    """The slope and the constant, if it is linear in t."""
    if part.operator in ("t", "number"):
        return Fraction(part.operator == "t"), part.value
    lines = [line for operand in part.operands if (line := _line(operand))]
    match part.operator, lines:
        case "+", [(a, b), (c, d)]:
            return a + c, b + d
        case "-", [(a, b), (c, d)]:
            return a - c, b - d
        case "*", [(a, b), (c, d)] if not a * c:
            return a * d + b * c, b * d
        case "/", [(a, b), (c, d)] if d and not c:
            return a / d, b / d
    return None
