"""Reading a certificate exactly, within limits on size (docs/certificates.md gives the format)."""

import json
import re
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat, fmpz

from verify.checker.basics import Time, Unreadable, require
from verify.checker.descent import Problem
from verify.checker.geometry import Level
from verify.checker.path import Panel, Steps

SCHEMA = 1
MAX_BYTES = 64 * 10**6
MAX_NUMBER_DIGITS = 100_000
MAX_TOTAL_DIGITS = 2 * 10**8
MAX_WORKING_DIGITS = 3000
MAX_DIMENSION = 2000
MAX_DEPTH = 6
"""L_7(t) is undefined at every time that a file can name."""

_NUMBER = re.compile(r"(-?)([0-9]+)(?:/(0*[1-9][0-9]*)|(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]{1,9}))?)")
_TIME = re.compile(r"([0-9]+)(?:e([0-9]+))?|(?:([0-9]+)\*)?10\^(?:\((.+)\)|([0-9^]+))")


@dataclass(frozen=True)
class Witness:
    """What the solver and the engine propose. None of it is trusted."""

    time: Time
    levels: list[Level]
    offset: list[fmpq]
    tail_digits: int
    path: list[Steps | Panel]
    path_digits: int


def expect(condition: object, reason: str) -> None:
    require(condition, reason, Unreadable)


def parse(content: bytes | str) -> Any:
    """Decode JSON. Decimals stay text, so that they are exact, and no key may be repeated."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        expect(len(dict(pairs)) == len(pairs), "a key is repeated")
        return dict(pairs)

    expect(len(content) <= MAX_BYTES, f"it is past the limit of {MAX_BYTES // 10**6} MB")
    try:
        return json.loads(content, parse_float=str, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not complete JSON ({error})") from None


def fields(value: Any, name: str, keys: str) -> list[Any]:
    """The values of an object that has exactly these keys. An extra key could mislead."""
    expect(isinstance(value, dict), f"{name} is not an object")
    for key in sorted(value.keys() ^ set(keys.split()), key=str):
        raise Unreadable(
            f"{name} {'has the unknown' if key in value else 'lacks the'} key {key!a:.40}"
        )
    return [value[key] for key in keys.split()]


def items(value: Any, name: str, length: int | None = None) -> list[Any]:
    expect(isinstance(value, list), f"{name} is not a list")
    expect(length in (None, len(value)), f"{name} should have {length} entries")
    return list(value)


def integer(value: Any, name: str, least: int, most: int) -> int:
    reason = f"{name} should be a whole number from {least} to {most}"
    expect(type(value) is int and least <= value <= most, reason)
    return int(value)


def time(value: Any, name: str, nesting: int = 0) -> Time:
    """Read ``1000``, ``25e5``, ``10^10^100`` or ``3*10^(12e7)``, up to 10^(10^300)."""
    text = str(fmpz(value)) if type(value) is int else value
    match = isinstance(text, str) and len(text) <= 25_000 and nesting < 4 and _TIME.fullmatch(text)
    if not match:
        raise Unreadable(f"{name} is not a step count such as 1000, 1e100 or 10^10^100")
    if match[1]:
        digits, power = match[1], Time.of(match[2] or "0")
    else:
        digits, power = match[3] or "1", time(match[4] or match[5], name, nesting + 1)
    expect(power <= Time.of("1", 300), f"{name} is past the limit of 10^(10^300)")
    return Time.of(digits, power.integer())


class Reader:
    """Reads the parts that hold numbers, and counts their digits in full, and at least 40 each."""

    def __init__(self) -> None:
        self.digits = 0

    def number(self, value: Any, name: str) -> fmpq:
        text = str(fmpz(value)) if type(value) is int else value
        match = isinstance(text, str) and len(text) <= MAX_NUMBER_DIGITS and _NUMBER.fullmatch(text)
        if not match:
            raise Unreadable(f'{name} holds something that is not a number like "0.1" or "1/3"')
        sign, whole, divisor, decimals, power = match.groups(default="")
        shift = int(power or 0) - len(decimals)
        self.digits += max(40, len(text) + abs(shift))
        small = abs(shift) <= MAX_NUMBER_DIGITS and self.digits <= MAX_TOTAL_DIGITS
        expect(small, f"{name} is past the limit on digits")
        return fmpq(fmpz(sign + whole + decimals), fmpz(divisor or 1)) * fmpq(10) ** shift

    def vector(self, value: Any, name: str, length: int | None = None) -> list[fmpq]:
        return [self.number(entry, name) for entry in items(value, name, length)]

    def problem(self, value: Any) -> Problem:
        rows, loss, step, init = fields(value, "problem", "rows loss step init")
        expect(loss in ("logistic", "exp"), 'the loss should be "logistic" or "exp"')
        start = self.vector(init, "init")
        width = integer(len(start), "the dimension", 1, MAX_DIMENSION)
        matrix = [self.vector(row, "a row", width) for row in items(rows, "rows")]
        expect(matrix, "there are no rows")
        return Problem(fmpq_mat(matrix), loss == "logistic", self.number(step, "step"), start)

    def level(self, value: Any, width: int) -> Level:
        w_hat, duals, *sets = fields(value, "a level", "w_hat duals positive zero slack")
        positive, zero, slack = (
            [integer(n, "a row index", 0, MAX_BYTES) for n in items(rows, "a set of rows")]
            for rows in sets
        )
        w_hat, duals = self.vector(w_hat, "w_hat", width), self.vector(duals, "duals")
        return Level(w_hat, positive, zero, slack, duals)

    def piece(self, value: Any, width: int) -> Steps | Panel:
        if isinstance(value, dict) and value.get("kind") == "steps":
            _, start, end = fields(value, "a piece", "kind from to")
            return Steps(time(start, "a piece's from"), time(end, "a piece's to"))
        keys = "kind drift coefficients from to reach"
        kind, drift, lines, *times = fields(value, "a piece", keys)
        expect(kind == "panel", 'the kind of a piece should be "steps" or "panel"')
        terms = len(items(items(lines, "coefficients", width)[0], "coefficients"))
        integer(terms, "the number of a panel's coefficients", 1, 1000)
        coefficients = [self.vector(line, "coefficients", terms) for line in lines]
        start, end, reach = (time(t, "a panel's time") for t in times)
        return Panel(start, end, reach, self.vector(drift, "drift", width), coefficients)

    def witness(self, value: Any, width: int) -> Witness:
        keys = "time levels offset tail_digits path path_digits"
        start, levels, offset, tail_digits, path, path_digits = fields(value, "witness", keys)
        integer(len(items(levels, "levels")), "the number of levels", 0, MAX_DEPTH)
        return Witness(
            time(start, "the witness's time"),
            [self.level(level, width) for level in levels],
            self.vector(offset, "offset", width),
            integer(tail_digits, "tail_digits", 1, MAX_WORKING_DIGITS),
            [self.piece(piece, width) for piece in items(path, "path")],
            integer(path_digits, "path_digits", 1, MAX_WORKING_DIGITS),
        )
