"""A second opinion on a statement, from the values of its two sides.

Nothing here knows of series. The ring says only how large it expects an expression to be at each t.
What a relation demands of the values is worked out again, and they must show it: a lack of evidence
is a doubt too. The factors below are conventions. They can withhold a verdict, and never give one.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from flint import arb

from verify.errors import Inconclusive, InternalFault
from verify.language.expression import UNIT, Expression, Relation, Statement
from verify.model import Horizon
from verify.numbers import Ball, ball, significant

USUAL = tuple(Horizon(1, n) for n in (10**100, 10**25, 10**12, 10**6, 1000, 100, 32, 16, 10, 6, 4))
"""Far to near. The farthest at which the engine's digits resolve a value is the one that counts."""
FARTHEST = (Horizon(1, 10**300), Horizon(1, 10**200), *USUAL)
_POWERS = tuple(Horizon(1, n) for n in (100, 50, 32, 24, 16, 12, 9, 6, 4, 3, 2))
"""For an iterate that grows like a power of t."""
_EARLY = 4
"""How many of those are too early for "eventually" to have begun."""

_SHARE = 0.5
"""The terms left out may be this share of the one that decides."""
_RESOLVED = 1 / 64
"""A value counts once its error is below this share of what it is compared with."""
_NEGLIGIBLE = 1e-6
"""A ratio that cannot be told from 0, and is below this, counts as 0."""
_DRIFT = 1.1
"""A bounded ratio may rise by this factor between horizons. Even log log log log t rises more."""

_FALLS, _STAYS, _RISES = -1, 0, 1
_TRUE_WHEN = {
    Relation.BIG_O: {_FALLS, _STAYS},
    Relation.LITTLE_O: {_FALLS},
    Relation.OMEGA: {_STAYS, _RISES},
    Relation.THETA: {_STAYS},
    Relation.EQUIVALENT: {_FALLS},
    Relation.LIMIT: {_FALLS},
    Relation.CONVERGES: {_FALLS, _STAYS},
}
"""What the ratio of ``_compared`` does in the end, if the statement is true."""


class Size(NamedTuple):
    """What the ring expects of an expression."""

    at: Callable[[Horizon], Ball] | None
    """Its order of growth, or None if it is exactly 0."""
    coefficient: Ball | None = None
    """Of its leading term; or None if ``at`` only bounds it, up to a constant."""


class Doubt(Inconclusive):
    """The values do not show what the ring found."""

    def __init__(self, reason: str, lasting_at: Horizon | None = None) -> None:
        super().__init__(reason)
        self.lasting_at = lasting_at
        """Where a value missed its leading term by no less than it did at a nearer horizon."""


def within(last: Horizon, changes: bool = False) -> list[tuple[Horizon, ...]]:
    """The lists of horizons to try in turn, for a rule that is usually followed to ``last``.

    ``changes`` need later horizons too, so they stop short of the last that there is.
    """
    if last == USUAL[0]:
        return [USUAL, FARTHEST[changes:]]
    return [_POWERS if last == _POWERS[0] else (last, *(t for t in USUAL if t < last))]


def compared(statement: Statement) -> tuple[Expression, Expression]:
    """The two expressions whose ratio decides a statement. An inequality's are its slack and 1."""
    left, right = statement.left, statement.right
    if statement.relation is Relation.AT_MOST:
        return right - left, UNIT
    if statement.relation in (Relation.LIMIT, Relation.EQUIVALENT):
        return left - right, UNIT if statement.relation is Relation.LIMIT else right
    return left, UNIT if statement.relation is Relation.CONVERGES else right


def second_opinion(
    statement: Statement,
    true: bool,
    size: Callable[[Expression], Size],
    value: Callable[[Expression, Horizon], Ball],
    horizons: Sequence[Horizon],
) -> None:
    """Raise ``Doubt`` unless the values show that the statement is ``true``, or is not.

    If they match what the ring expects and still show the opposite, that is an ``InternalFault``.
    """
    top, bottom = (_Side(x, size(x), value, horizons) for x in compared(statement))
    if statement.relation is Relation.AT_MOST:
        shown = top.matched() >= (1 if statement.strict else 0)
    elif top.size.at is None or bottom.size.at is None:
        # 0 is O and o of everything, and nothing else is either of 0.
        needed = {Relation.OMEGA: [bottom], Relation.THETA: [top, bottom]}
        zeros = needed.get(statement.relation, [top])
        shown = all(side.matched() == 0 for side in zeros)
        for side in (top, bottom):
            side.matched() if side.size.at is None else side.has_value()
    else:
        allowed = _TRUE_WHEN[statement.relation]
        _ratio(top, bottom, allowed if true else {_FALLS, _STAYS, _RISES} - allowed)
        shown = true
    if shown != true:
        raise InternalFault(f"the values of its two sides contradict the verdict on {statement}")


class _Side:
    """One expression: its values, beside what is expected of them."""

    def __init__(
        self,
        expression: Expression,
        size: Size,
        value: Callable[[Expression, Horizon], Ball],
        horizons: Sequence[Horizon],
    ) -> None:
        self.expression, self.size, self.horizons = expression, size, horizons
        self.value = cache(lambda t: value(expression, t))
        self.expected = cache(size.at or (lambda t: arb(0)))

    def has_value(self) -> Horizon:
        """The farthest horizon at which it has one."""
        t = next((t for t in self.horizons if self.value(t).is_finite()), None)
        if t is None:
            raise Doubt(f"{self.expression} has no value at any horizon within reach")
        return t

    def _misses(self) -> Iterator[tuple[Horizon, Ball]]:
        for t in self.horizons:
            miss = self.value(t) / (ball(self.size.coefficient) * self.expected(t)) - 1
            if miss.is_finite() and miss.rad() < _RESOLVED * max(arb(1), miss.abs_lower()):
                yield t, abs(miss)

    def matched(self) -> int:
        """Its sign, once its value is seen to be close to its leading term."""
        t = self.has_value()
        if self.size.at is None:
            if all(
                x.contains(0) for x in map(self.value, self.horizons[:-_EARLY]) if x.is_finite()
            ):
                return 0
            raise Doubt(f"{self.expression} is not yet 0 within reach")
        misses = iter(()) if self.size.coefficient is None else self._misses()
        t, miss = next(misses, (t, None))
        if miss is None:
            raise Doubt(f"no horizon resolves the leading term of {self.expression}")
        if miss < _SHARE:
            return 1 if self.value(t) > 0 else -1
        lasting = any(not nearer > miss * 1.01 for _, nearer in islice(misses, 1))
        raise Doubt(
            f"at t = {t} the rest of {self.expression} is still {significant(miss, 2)} times its "
            "leading term",
            t if lasting else None,
        )


def _trend(top: _Side, bottom: _Side, far: Horizon, near: Horizon) -> Ball:
    """The factor by which the ratio should change from ``near`` to ``far``."""
    return abs(
        top.expected(far) / bottom.expected(far) * bottom.expected(near) / top.expected(near)
    )


def _ratio(top: _Side, bottom: _Side, allowed: set[int]) -> None:
    """Raise unless |top/bottom| is seen to do one of the things ``allowed``."""
    factor = _trend(top, bottom, *top.horizons[:2])
    sharp = factor.rad() < _NEGLIGIBLE
    trend = _FALLS if factor < 1 else _RISES if factor > 1 else _STAYS if sharp else None
    if trend not in allowed:
        raise Doubt(f"the factor that decides it has not set in by t = {top.horizons[0]}")
    try:
        top.matched(), bottom.matched()
    except Doubt:
        # A side that only needs an upper bound may hide its leading term.
        for small, large, falls in ((top, bottom, _FALLS), (bottom, top, _RISES)):
            if falls in allowed and trend != -falls and large.size.coefficient is not None:
                if _stays_below(small, large, strictly=_STAYS not in allowed):
                    large.matched()
                    return
                if small.size.coefficient is None:
                    raise Doubt(
                        f"the values of {small.expression} are not yet that small"
                    ) from None
        raise


def _stays_below(small: _Side, large: _Side, strictly: bool) -> bool:
    """Whether small/large has stopped rising; or ``strictly``, falls half as fast as it should."""
    far = None
    for t in small.horizons:
        ratio = abs(small.value(t) / large.value(t))
        if ratio.rad() < _RESOLVED * ratio.mid():
            if far is not None:
                allowed = _trend(small, large, far[0], t).sqrt() if strictly else arb(_DRIFT)
                return bool(far[1] < allowed * ratio and (allowed < 1 or not strictly))
            far = t, ratio
        elif far is None and ratio < _NEGLIGIBLE:
            return True
    return False
