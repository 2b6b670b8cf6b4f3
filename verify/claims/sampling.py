"""Evidence from the trajectory alone: about finite t, and about two runs side by side."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias, Unpack

from flint import arb

from verify.claims.case import Case
from verify.claims.evidence import Evidence, Reach, contradicted, inconclusive, supported
from verify.errors import InputError
from verify.model import Horizon
from verify.numbers import Ball, Real, against, ball, precision, rounded_up, significant
from verify.quantities.clock import late

OfTime: TypeAlias = Callable[[Horizon], Ball]

LATE = (Horizon(1, 10**50), Horizon(1, 10**100))
LATE_SPAN = f"t = {LATE[0]} and {LATE[1]}"
"""The ``span`` of evidence that rests on ``limit``."""


def horizons(
    start: Horizon | int | str, end: Horizon | int | str, count: int = 60
) -> list[Horizon]:
    """About ``count`` horizons from ``start`` to ``end``, evenly spread in log log log t.

    >>> [str(t) for t in horizons(0, "1e100", 3)]
    ['0', '859', '1e100']
    """
    first, last = Horizon.parse(start), Horizon.parse(end)
    if not first < last or count < 2:
        raise InputError("a range needs its start before its end, and at least two horizons.")
    low, high = (math.log1p(math.log1p(max(0.0, t.log10))) for t in (first, last))
    spread = (low + (high - low) * k / (count - 1) for k in range(1, count - 1))
    inner = {Horizon.near(math.expm1(math.expm1(x))) for x in spread}
    return [first, *sorted(t for t in inner if first < t < last), last]


def evaluated(quantity: OfTime, t: Horizon) -> Ball:
    """The quantity at t, with the further digits that subtracting log t needs."""
    # Under a divisor w grows like t itself, but such a run ends early.
    with precision(60 + t.extra_digits + (math.ceil(t.log10) if 0 < t.log10 < 400 else 0)):
        return ball(quantity(t))


def never_falls(quantity: OfTime, times: Sequence[Horizon], name: str) -> Evidence:
    """Whether the quantity never falls from one of these horizons to a later one.

    A fall is a finding. No fall says nothing about the steps in between.
    """
    span = f"{len(times)} horizons from t = {times[0]} to {times[-1]}"
    peak, peak_at = evaluated(quantity, times[0]), times[0]
    for t in times[1:]:
        value = evaluated(quantity, t)
        if not (value.is_finite() and peak.is_finite()):
            return inconclusive(f"{name} is not defined at t = {peak_at} or t = {t}", span=span)
        if value < peak:
            fall = significant(peak - value, 3)
            return contradicted(f"{name} falls by {fall} from t = {peak_at} to t = {t}", span=span)
        if value.lower() > peak.lower():
            peak, peak_at = value, t
    return supported(f"{name} does not fall between any two of {len(times)} horizons", span=span)


def limit(quantity: OfTime, case: Case | None = None) -> Ball:
    """An estimate of the limit: the value at 10^(10^100), widened by its move since 10^(10^50).

    That covers what is left of any error that at least halves in between, such as a power of t or
    of log t that is not tiny. It is no bound. With a ``case``, the horizons suit its rule: they
    are 1e100 and 1e50 for normalised descent, and 10^(10^10) and 10^(10^5) for AdaGrad.
    """
    times = late(case.problem) if case else LATE
    earlier, later = (evaluated(quantity, t) for t in times)
    return later + arb(0, 1) * (later - earlier).abs_upper()


def agree(left: Real, right: Real, statement: str, **reach: Unpack[Reach]) -> Evidence:
    """Whether two estimates are the same number, as far as their radii can tell.

    They must share at least six digits for that to count as support.
    """
    left, right = ball(left), ball(right)
    gap = left - right
    if gap.is_finite() and not gap.contains(0):
        return contradicted(f"it is false that {statement}: {against(left, right)}", **reach)
    if gap.abs_upper() <= max(left.abs_lower(), arb(1)) / 10**6:
        return supported(f"{statement}, to within {rounded_up(gap, 2)}", **reach)
    return inconclusive(f"the estimates are too rough to tell whether {statement}", **reach)
