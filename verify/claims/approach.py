"""How close an inequality comes to failing."""

from dataclasses import dataclass

from flint import arb

from verify.model import Horizon
from verify.numbers import Ball


@dataclass(frozen=True)
class Approach:
    """The largest ``closeness`` of the two sides, and where. With no t, it is their limit."""

    ratio: Ball
    t: Horizon | None
    tight: bool = False
    """Whether the sides agree to every digit at every horizon tried."""


def closeness(small: Ball, large: Ball) -> Ball | None:
    """For ``small ≤ large``, a ratio that is 1 where the sides meet, and above 1 where it fails.

    It is 0 if the sides lie either side of 0, and None if no ratio can be formed.

    >>> float(closeness(arb(1), arb(4))), float(closeness(arb(-2), arb(-1)))
    (0.25, 0.5)
    """
    if large > 0:
        return (small / large).max(arb(0))
    return (large / small).max(arb(0)) if small < 0 else None
