"""A computed path as plain data, for a checker that trusts none of it.

A path is a list of pieces. The first starts at step 0, each starts where the one before it ends,
and every end is a whole number of steps. The last piece may reach past the horizon asked for.
"""

from dataclasses import dataclass

from verify.model import Horizon
from verify.numbers import Ball


@dataclass(frozen=True)
class Steps:
    """Real steps from w(start) to w(end), taken from wherever the path stands at ``start``."""

    start: Horizon
    end: Horizon


@dataclass(frozen=True)
class Panel:
    """A smooth curve p with p(t) ≈ w(t) at every whole t from ``start`` to ``end``.

    Write s = log t and σ = log s, with s_a, σ_a at ``start`` (which is above 2) and σ_b at ``end``.
    With the Chebyshev polynomials T_k, coordinate i of the curve is

        p_i(t) = drift[i]·(s − s_a) + Σ_k coefficients[i][k]·T_k(x),
        x = (2σ − σ_a − σ_b)/(σ_b − σ_a).

    The sum starts at k = 0, and its first term is not halved. Every number is a ball of radius
    zero, so an exact dyadic rational, and all coordinates have equally many coefficients. The curve
    meets the piece before it only to within the engine's tolerance.
    """

    start: Horizon
    end: Horizon
    drift: tuple[Ball, ...]
    coefficients: tuple[tuple[Ball, ...], ...]
