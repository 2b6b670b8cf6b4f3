"""Whole arrays in about 25 digits, each number the sum of two floats.

This is many times faster than balls. It only proposes a correction, which balls then judge.
The error-free sum and product are those of Knuth and Dekker.
"""

import math
from functools import cache
from typing import TypeAlias

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, Floats, array, floats
from verify.numbers import precision

Pair: TypeAlias = tuple[Floats, Floats]
_TABLE = 1024


def of(values: Balls) -> Pair:
    """Round balls to pairs."""
    high = floats(values)
    return high, floats(values - high)


def _sum(a: Floats, b: Floats) -> Pair:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(a: Floats) -> Pair:
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


def add(a: Pair, b: Pair) -> Pair:
    """a + b."""
    high, low = _sum(a[0], b[0])
    return high, low + (a[1] + b[1])


def multiply(a: Pair, b: Pair) -> Pair:
    """a·b."""
    (a1, a2), (b1, b2), high = _halves(a[0]), _halves(b[0]), a[0] * b[0]
    return high, ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2 + (a[0] * b[1] + a[1] * b[0])


def divide(a: Pair, b: Pair) -> Pair:
    """a/b."""
    high = a[0] / b[0]
    back = multiply((high, np.zeros(1)), b)
    return high, ((a[0] - back[0]) + (a[1] - back[1])) / b[0]


def _slices(a: Pair, axis: int) -> tuple[Floats, Floats, Floats]:
    """Three summands. The first two are so short that sums of their products are exact."""
    bits = (53 - math.ceil(math.log2(a[0].shape[axis]))) // 2
    unit = np.ldexp(1.0, np.frexp(np.abs(a[0]).max(axis, keepdims=True))[1] - bits)
    first = np.rint(a[0] / unit) * unit
    rest, unit = a[0] - first, unit / 2**bits
    second = np.rint(rest / unit) * unit
    return first, second, (rest - second) + a[1]


def product(a: Pair, b: Pair) -> Pair:
    """The matrix product, accurate against the largest terms of its sums."""
    # Powers of two move from a's columns to b's rows, so that small ones keep their digits.
    scales = np.ldexp(1.0, np.frexp(np.abs(a[0]).max(axis=0))[1])
    a, b = (a[0] / scales, a[1] / scales), (b[0] * scales[:, None], b[1] * scales[:, None])
    (a1, a2, a3), (b1, b2, b3) = _slices(a, 1), _slices(b, 0)
    high, low = add(_sum(a1 @ b2, a2 @ b1), (a1 @ b1, a1 @ b3 + a2 @ (b2 + b3) + a3 @ b[0]))
    return _sum(high, low)


@cache
def _powers_of_two() -> tuple[Pair, Pair]:
    """2^(k/1024) for each k, and the logarithm of their ratio."""
    with precision(40):
        gap = arb.const_log2() / _TABLE
        return of(array((gap * k).exp() for k in range(_TABLE))), of(array([gap]))


def exp(a: Pair) -> Pair:
    """exp(a), with arguments below −700 taken as −700."""
    table, gap = _powers_of_two()
    high = np.clip(a[0], -700, 800)
    steps = np.rint(high / gap[0])
    r, low = _sum(
        *add((high, np.where(high == a[0], a[1], 0)), multiply((-steps, np.zeros(1)), gap))
    )
    square = multiply((r, low), (r / 2, low / 2))
    series = r * r * r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r / 5040))))
    rise = _sum(*add((r, low + series), square))
    power, index = np.divmod(steps.astype(np.int32), _TABLE)
    base = table[0].take(index), table[1].take(index)
    high, low = add(base, multiply(base, rise))
    return np.ldexp(high, power), np.ldexp(low, power)


def logistic(tails: Pair, odds: Pair, group: int) -> tuple[Pair, Pair]:
    """Each tail over 1 plus the odds of its group, and the total odds of each group."""
    total = odds[0][:, ::group], odds[1][:, ::group]
    for k in range(1, group):
        total = add(total, (odds[0][:, k::group], odds[1][:, k::group]))
    high, low = add(total, (np.ones(1), np.zeros(1)))
    return divide(tails, (high.repeat(group, 1), low.repeat(group, 1))), total


def log1p(a: Pair) -> Pair:
    """log(1 + a) for a ≥ 0, to about 21 digits."""
    x, near, one = a[0], np.log1p(a[0]), (np.ones(1), np.zeros(1))
    ratio = multiply(add(a, one), exp((-near, 0 * near)))
    series = add(a, multiply(a, (-x / 2, -a[1] / 2)))
    rest = series[1] + x**3 * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x / 6)))
    return np.where(x < 1e-4, series[0], near), np.where(x < 1e-4, rest, (ratio[0] - 1) + ratio[1])
