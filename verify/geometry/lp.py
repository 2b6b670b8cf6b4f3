"""The max-margin direction under an ℓp norm, 1 < p < ∞, with a proved radius.

It is the shortest w with margins of at least 1, and is seldom rational. An interior-point method
proposes w and multipliers α. Nothing rests on that method: α bounds the least norm from below, and
in a uniformly convex space a feasible w that nearly meets the bound is near the minimiser.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce

from flint import arb, arb_mat

from verify.linalg import column, times
from verify.model import Dataset
from verify.numbers import (
    Ball,
    Vector,
    ball,
    ball_power,
    balls,
    dot,
    precision,
    to_fmpq,
    to_fraction,
    total,
)

DIGITS = 12
"""The radius that is sought, relative to the norm. A large p or large data may fall short."""

_MOST_GAP_DIGITS = 400
_WORK = 3e8
"""Multiplications, in the Newton systems of one solution."""


def p_norm(w: Sequence[Ball], p: Fraction) -> Ball:
    """‖w‖ₚ."""
    powers = total(ball_power(abs(x), to_fmpq(p)) for x in w)
    return ball_power(powers, to_fmpq(1 / p))


def lp_solution(data: Dataset, p: Fraction, start: Vector) -> tuple[Vector, Ball]:
    """A point, and a bound on its ℓp distance from the solution. ``start`` has margins ≥ 1.

    >>> w, radius = lp_solution(Dataset.from_rows("1,4"), Fraction(3), (Fraction(1), Fraction(0)))
    >>> [round(9 * float(x), 9) for x in w], radius < 1e-12
    ([1.0, 2.0], True)
    """
    gap_digits = min(math.ceil((DIGITS + 1) * max(p, Fraction(2))), _MOST_GAP_DIGITS)
    rounds = int(_WORK / ((data.size + data.dimension) * (data.dimension**2 + 100)))
    with precision(2 * gap_digits + 40):
        rows, unit = arb_mat(data.matrix), p_norm(balls(start), p).mid()
        best, radius = balls(start), 2 * unit.upper() * arb("1.01")
        path = _interior_path(rows * unit, p, [2 * x / unit for x in best])
        for _, (w, alpha) in zip(range(min(max(rounds, 40), 1000)), path, strict=False):
            least = reduce(arb.min, times(rows, w))
            point = [x / least for x in w]
            bound = _radius(rows, p, point, alpha) + total(x.rad() for x in point)
            if least > 0 and bound < radius:
                best, radius = tuple(x.mid() for x in point), bound.upper()
            if radius < p_norm(best, p) / arb(10) ** min(DIGITS, int(gap_digits / p) - 1):
                break
        return tuple(map(to_fraction, best)), radius


def _radius(rows: arb_mat, p: Fraction, w: Sequence[Ball], alpha: Sequence[Ball]) -> Ball:
    """Bound ‖w − ŵ‖ₚ for a feasible w. The mean of w and ŵ is feasible, so no shorter than ŵ."""
    alpha = [abs(a) for a in alpha]
    low = total(alpha) / p_norm(times(rows.transpose(), alpha), p / (p - 1))  # Hölder.
    high, power = p_norm(w, p), max(p, Fraction(2))
    # Clarkson's inequality for p ≥ 2, and that of Ball, Carlen and Lieb below 2.
    gap = (high ** ball(power) - low ** ball(power)) / ball(min(p - 1, Fraction(1)))
    return 2 * ball_power(gap.abs_upper(), to_fmpq(1 / power))


def _signed_power(x: Ball, exponent: Ball) -> Ball:
    return x if x.is_zero() else (x.sgn() * abs(x) ** exponent).mid()


def _interior_path(
    rows: arb_mat, p: Fraction, w: list[Ball]
) -> Iterator[tuple[list[Ball], list[Ball]]]:
    """Primal-dual steps on ‖w‖ₚᵖ/p − μ·Σ log(x·w − 1), with μ falling."""
    there, back, columns = ball(p - 1), ball(1 / (p - 1)), rows.transpose()
    table, w = rows.tolist(), [x.mid() for x in w]

    def barrier(point: Sequence[Ball], slacks: Sequence[Ball], mu: Ball) -> Ball:
        return p_norm(point, p) ** ball(p) / ball(p) - mu * math.prod(slacks, start=arb(1)).log()

    slack = [(u - 1).mid() for u in times(rows, w)]
    mu = (p_norm(w, p) ** ball(p) / len(slack)).mid()
    alpha = [(mu / s).mid() for s in slack]
    while True:
        yield w, alpha
        slope, pull = [_signed_power(x, there) for x in w], _mids(times(columns, alpha))
        stiff = [[x * k for x in row] for row, k in zip(table, _over(alpha, slack), strict=True)]
        system = columns * arb_mat(stiff)
        for j, (x, g, z) in enumerate(zip(w, slope, pull, strict=True)):
            # The secant to the w that α asks for. The tangent is 0 or infinite at w = 0.
            secant = (g - z) / (x - _signed_power(z, back))
            tangent = arb(1) if x.is_zero() else there * g / x
            system[j, j] += secant if secant > 0 else tangent
        aim = _over([mu] * len(slack), slack)
        force = [a - g for a, g in zip(times(columns, aim), slope, strict=True)]
        try:
            move = _mids(system.mid().solve(column(force).mid(), algorithm="approx").entries())
        except ZeroDivisionError:
            return
        change = _mids(times(rows, move))
        shares = _over(change, slack)
        turn = _mids([b - a - a * c for a, b, c in zip(alpha, aim, shares, strict=True)])
        length, before = _inside(shares), barrier(w, slack, mu)
        gain = dot(force, move)
        for _ in range(200):
            point, slacks = _along(w, move, length), _along(slack, change, length)
            if not barrier(point, slacks, mu) > before - length * gain / 10_000:
                break
            length /= 2
        w, slack, alpha = point, slacks, _along(alpha, turn, _inside(_over(turn, alpha)))
        if gain < mu * len(slack):
            mu = (mu / 100).mid()


def _mids(values: Sequence[Ball]) -> list[Ball]:
    return [x.mid() for x in values]


def _over(tops: Sequence[Ball], bottoms: Sequence[Ball]) -> list[Ball]:
    return [(a / b).mid() for a, b in zip(tops, bottoms, strict=True)]


def _along(point: Sequence[Ball], move: Sequence[Ball], length: Ball) -> list[Ball]:
    return [(x + length * d).mid() for x, d in zip(point, move, strict=True)]


def _inside(shares: Sequence[Ball]) -> Ball:
    """The longest step, up to 1, that keeps positive some numbers that change by these shares."""
    return (arb("0.995") / max(-min(shares), arb("0.995").mid())).mid()
