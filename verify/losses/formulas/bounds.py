"""Signs and bounds on the whole line: balls cover a finite part, and expansions the two tails."""

import heapq
from collections import deque
from itertools import count
from typing import NamedTuple

from flint import arb

from verify.losses.formulas.curve import Curve, Half, sharper
from verify.losses.formulas.expansion import Expansion
from verify.losses.formulas.scales import UNIT
from verify.numbers import Ball, ball, significant, trimmed

_BUDGET = 12_000
"""The most pieces that one proof may look at."""


class Finding(NamedTuple):
    """True or False if that was proved, or None, with the reason."""

    holds: bool | None
    reason: str = ""


class _Piece(NamedTuple):
    """The margins direction·v for low ≤ v ≤ high. The ends are exact, and high may be infinite."""

    half: Half
    low: Ball
    high: Ball | None

    @property
    def point(self) -> Ball:
        v = self.low if self.high is None else ((self.low + self.high) / 2).mid()
        return self.half.direction * v

    def split(self) -> list["_Piece"]:
        middle = 2 * self.low if self.high is None else abs(self.point)
        return [self._replace(high=middle), self._replace(low=middle)]

    def enclosure(self) -> Ball:
        """The values on a finite piece, by the formula or by the mean value theorem."""
        span, point = self.half.direction * self.low.union(ball(self.high)), self.point
        centred = self.half.tape(point) + self.half.derivative.tape(span) * (span - point)
        return sharper(self.half.tape(span), centred)


def infinity(half: Half) -> str:
    """The end of the line that a half leads to."""
    return "+∞" if half.direction > 0 else "−∞"


def unknown_at_infinity(half: Half) -> Finding:
    """Why nothing is known of a half's far end."""
    why = half.expansion if isinstance(half.expansion, str) else "its terms cancel or oscillate"
    return Finding(None, f"no leading term was found at {infinity(half)}: {why}")


def settled(expansion: Expansion) -> Ball | None:
    """A point from which the function has the sign of its first term, if one is found."""
    starts = (expansion.start * 2**k for k in range(100 if expansion.terms else 0))
    return next((start for start in starts if not expansion.relative(start).contains(0)), None)


def positive(curve: Curve, strictly: bool = True) -> Finding:
    """Whether the function is above 0, or if not ``strictly`` at least 0, for every u."""
    if curve.formula.evident_sign in ((1,) if strictly else (0, 1)):
        return Finding(True)

    def holds(value: Ball) -> bool:
        return bool(value > 0 if strictly else value >= 0)

    def fails(value: Ball) -> bool:
        return bool(value <= 0 if strictly else value < 0)

    if fails(curve(arb(0))):
        return Finding(False, "at u = 0")
    finding, pieces = Finding(True), deque[_Piece]()
    for half in curve.halves:
        found = half.expansion
        end = None if isinstance(found, str) else settled(found)
        if isinstance(found, str) or end is None:
            # No proof is possible, but a counterexample may still lie near the origin.
            finding, end = unknown_at_infinity(half), arb(64)
        elif found.terms[0][1] < 0:
            return Finding(False, f"as u → {infinity(half)}")
        pieces.append(_Piece(half, arb(0), end))
    for _ in range(_BUDGET):
        if not pieces:
            return finding
        piece = pieces.popleft()
        if not holds(piece.enclosure()):
            if fails(piece.half.tape(piece.point)):
                return Finding(False, f"at u = {_shown(piece.point)}")
            pieces += piece.split()
    if finding.holds is None or not pieces:
        return finding
    return Finding(None, f"the sign could not be decided near u = {_shown(pieces[0].point)}")


def largest(curve: Curve) -> Ball | Finding:
    """An upper bound on |f| over the line, or else whether it is false or unknown that one exists.

    The bound is within a part in 10^5 of the supremum, unless the budget runs out first.
    """
    pieces, reached = [], arb(0)
    for half in curve.halves:
        found = half.expansion
        if isinstance(found, str):
            return unknown_at_infinity(half)
        if found.size is not None and found.size > UNIT:
            if settled(found) is None:
                return unknown_at_infinity(half)
            return Finding(False, f"as u → {infinity(half)}")
        if found.terms and found.size == UNIT and settled(found) is not None:
            reached = reached.max(found.relative(found.start * 2**200).abs_lower())
        pieces += [_Piece(half, arb(0), found.start), _Piece(half, found.start, None)]

    heap: list[tuple[Ball, int, _Piece]] = []
    serial = count()
    for _ in range(_BUDGET // 4):
        for piece in pieces:
            heapq.heappush(heap, (-_size_on(piece), next(serial), piece))
            value = piece.half.tape(piece.point)
            if value.is_finite():
                reached = reached.max(value.abs_lower())
        # Every piece of the line is on the heap, so its top bounds them all.
        negated, _, piece = heapq.heappop(heap)
        if -negated <= reached * arb("1.00001"):
            break
        pieces = piece.split()
    if not negated.is_finite():
        return Finding(None, f"no bound was found near u = {_shown(piece.point)}")
    return -negated


def _size_on(piece: _Piece) -> Ball:
    found = piece.half.expansion
    if piece.high is not None:
        size = piece.enclosure()
    else:
        size = arb("inf") if isinstance(found, str) else found.rest(0, UNIT, piece.low)
    return size.abs_upper() if size.is_finite() else arb("inf")


def _shown(u: Ball) -> str:
    return trimmed(significant(u, 8))
