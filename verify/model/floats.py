"""Rows that came as floats, and stay floats until an exact value is asked for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from verify.losses.loss import Floats
from verify.model.integers import IntegerRows
from verify.numbers import Vector

_Whole = NDArray[np.int64]
_TENS = np.array([float(10**k) for k in range(23)])
"""The powers of ten that a double holds exactly."""
_DECADES = np.array([float(f"1e{k}") for k in range(-30, 31)])
_DIGITS = {2: range(3, 6), 4: range(6, 10), 8: range(15, 16)}
"""By a float's bytes: from the digits that tell all decimals apart, to the most that are tried."""
_BLOCK = 1 << 15


class FloatRows(Sequence[Vector]):
    """Reads as a tuple of rational rows. Each double is its shortest decimal, unless ``binary``.

    >>> FloatRows(np.array([[0.6, -2.0]]), binary=False)[0]
    (Fraction(3, 5), Fraction(-2, 1))
    """

    def __init__(self, values: Floats, binary: bool) -> None:
        self.values, self.binary = np.ascontiguousarray(values), binary
        self.values.flags.writeable = False

    @classmethod
    def of(cls, rows: Sequence[Vector]) -> "FloatRows | None":
        """The same rows, if doubles stand for all their numbers exactly."""
        with suppress(OverflowError, ValueError):
            values = np.array(rows, dtype=float)
            readings = (cls(values, binary) for binary in (False, True))
            return next((found for found in readings if found == tuple(rows)), None)
        return None

    def __len__(self) -> int:
        return len(self.values)

    @overload
    def __getitem__(self, index: int) -> Vector: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Vector, ...]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return tuple(self[n] for n in range(len(self))[index])
        row = self.take([index])
        return tuple(Fraction(top, row.denominators[0]) for top in row.entries)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FloatRows) and other.binary == self.binary:
            return self is other or np.array_equal(self.values, other.values)
        alike = isinstance(other, tuple | FloatRows) and len(other) == len(self)
        return alike and all(a == b for a, b in zip(self, other, strict=True))  # type: ignore[call-overload]

    def __hash__(self) -> int:
        return hash(self[:])

    def __add__(self, other: Iterable[Vector]) -> tuple[Vector, ...]:
        return (*self, *other)

    def __radd__(self, other: Iterable[Vector]) -> tuple[Vector, ...]:
        return (*other, *self)

    def __repr__(self) -> str:
        return f"<{len(self)} rows of {self.values.shape[1]} numbers>"

    def take(self, indices: Iterable[int]) -> IntegerRows:
        """These rows, exactly."""
        values = self.values[list(indices)]
        flat, base = values.ravel(), 2 if self.binary else 10
        tops, places = np.zeros((2, flat.size), dtype=np.int64)
        for first in range(0, flat.size, _BLOCK):
            part = slice(first, first + _BLOCK)
            tops[part], places[part] = (_dyadics if self.binary else _decimals)(flat[part])
        most = int(places.max(initial=0))
        shifts = most - places
        powers = [base**k for k in range(shifts.max(initial=0) + 1)]
        fits = np.abs(flat).max(initial=0) < Fraction(2**62, base**most) and powers[-1] < 2**62
        entries = tops * np.array(powers, dtype=np.int64 if fits else object)[shifts]
        return IntegerRows(entries.tolist(), [base**most] * len(values), values.shape[1])


def as_doubles(values: NDArray[Any], binary: bool) -> Floats:
    """Doubles that stand for the same numbers, so that 0.6 in 32 bits becomes 0.6 in 64.

    >>> as_doubles(np.array([0.6], dtype=np.float32), binary=False).tolist()
    [0.6]
    """
    doubles = values.astype(np.float64, order="C")
    if not binary and values.dtype.kind == "f" and values.itemsize < 8:
        flat, wide = values.ravel(), doubles.reshape(-1)
        for first in range(0, flat.size, _BLOCK):
            part = flat[first : first + _BLOCK]
            tops, places, left = _short(part)
            found = tops / _TENS[places]
            found[left] = part[left].astype(str).astype(np.float64)
            wide[first : first + _BLOCK] = found
    return doubles


def rounded_doubles(values: Floats, digits: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The doubles of the nearest decimals of up to 15 digits, and where floats cannot tell."""
    sizes = np.abs(values)
    wanted = digits - 1 - (np.searchsorted(_DECADES, sizes, side="right") - 31)
    tried = wanted.clip(1 - len(_TENS), len(_TENS) - 1)
    up, down = _TENS[tried.clip(0)], _TENS[(-tried).clip(0)]
    scaled = values * up / down
    top = np.rint(scaled)
    # One rounding made ``scaled``, and one more lies between a double and what it stands for.
    near_half = 0.5 - np.abs(scaled - top) <= 2.0**-52 * np.abs(scaled)
    outside = (tried != wanted) | (sizes < _DECADES[0]) | (sizes >= _DECADES[-1])
    return top * down / up, (near_half | outside) & (sizes > 0)


def _short(values: NDArray[Any]) -> tuple[Floats, _Whole, _Whole]:
    """Each shortest decimal as top/10^places, and the indices where only text can tell."""
    doubles = values.astype(np.float64)
    decades = np.searchsorted(_DECADES, np.abs(doubles), side="right") - 31
    tops, places = np.zeros(len(values)), np.zeros(len(values), dtype=np.int64)
    waiting, left = np.flatnonzero(doubles), []
    for digits in _DIGITS[values.itemsize]:
        wanted, x = digits - 1 - decades[waiting], doubles[waiting]
        tried = wanted.clip(0, len(_TENS) - 1)
        scaled = x * _TENS[tried]
        top = np.rint(scaled)
        with np.errstate(over="ignore"):
            reads_back = (top / _TENS[tried]).astype(values.dtype) == x
        # A half has two nearest decimals, and a power of two has more room on one side.
        odd = np.where(reads_back, np.abs(scaled - top) > 0.499999, np.abs(np.frexp(x)[0]) == 0.5)
        odd |= (tried != wanted) | (np.abs(x) < np.finfo(values.dtype).smallest_normal)
        tops[waiting], places[waiting] = top, tried
        left.append(waiting[odd])
        waiting = waiting[~(odd | reads_back)]
    return tops, places, np.concatenate([*left, waiting])


def _decimals(values: Floats) -> tuple[_Whole, _Whole]:
    found, places, left = _short(values)
    found[left] = 0
    for zeros in (8, 4, 2, 1):
        shorter = found / _TENS[zeros]
        ends = (np.rint(shorter) * _TENS[zeros] == found) & (places >= zeros)
        found, places = np.where(ends, shorter, found), places - zeros * ends
    tops = found.astype(np.int64)
    parts = [repr(x).partition("e") for x in values[left].tolist()]
    tops[left] = [int(digits.replace(".", "")) for digits, _, _ in parts]
    places[left] = [len(x.partition(".")[2]) - int(power or 0) for x, _, power in parts]
    return tops, places


def _dyadics(values: Floats) -> tuple[_Whole, _Whole]:
    fractions, exponents = np.frexp(values)
    tops = np.ldexp(fractions, 53).astype(np.int64)
    zeros = np.frexp(tops & -tops)[1].clip(1) - 1
    return tops >> zeros, np.where(tops, 53 - exponents - zeros, 0)
