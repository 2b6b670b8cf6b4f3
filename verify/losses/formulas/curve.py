"""A formula on the whole line, evaluated to full relative precision at any margin.

Near the origin the formula itself runs, at a precision that rises until it has absorbed any
cancellation. Far out, where no precision would do, its leading terms take over, from the point at
which the remainder is proved to be below one unit in the last place.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from verify.losses.formulas.algebra import Formula
from verify.losses.formulas.expansion import Cancelled, Expansion, Term, Unexpandable, expand
from verify.losses.formulas.rough import Rough
from verify.losses.formulas.scales import Scale
from verify.losses.formulas.tape import Tape
from verify.losses.loss import Floats
from verify.numbers import Ball, precision

PROOF_DIGITS = 40
LENGTHS = (4, 8, 16, 32)
"""How many terms an expansion keeps, on each attempt."""

_GUARD_BITS = 24
_MAX_EXTRA_BITS = 1 << 15
_FLOAT_BITS = 44


class _Far(NamedTuple):
    """From ``start`` on, the function is scale·(Σ terms + offset), where offset is a ball."""

    start: Ball
    scale: Scale
    offset: Ball
    terms: tuple[Term, ...]


class Half:
    """A formula in the form that suits u = direction·v with v ≥ 0. That form holds for every u."""

    def __init__(self, formula: Formula, direction: int) -> None:
        self.formula, self.direction = formula, direction
        self.tape = Tape(formula)
        self._far: dict[int, _Far | None] = {}
        self._finer: dict[int, Expansion | str] = {}

    @cached_property
    def derivative(self) -> "Half":
        """The derivative with respect to u."""
        return Half(self.formula.derivative, self.direction)

    @cached_property
    def expansion(self) -> Expansion | str:
        """The behaviour at infinity, or the reason why it is not known."""
        return self._expanded(PROOF_DIGITS)

    def _expanded(self, digits: int) -> Expansion | str:
        found: Expansion | str = ""
        for length in LENGTHS[:-1]:
            try:
                with precision(digits):
                    found = expand(self.formula, self.direction, length)
            except Cancelled as failure:
                found = str(failure)
            except Unexpandable as failure:
                return str(failure)
            else:
                if found.terms or not found.error:
                    break
        return found

    def far(self, bits: int) -> _Far | None:
        """The leading terms, and where they alone give this many bits."""
        if bits not in self._far:
            with precision(PROOF_DIGITS + bits // 3):
                self._far[bits] = self._leading(bits)
        return self._far[bits]

    def _leading(self, bits: int) -> _Far | None:
        found = self.expansion
        terms = () if isinstance(found, str) else found.terms
        if any(isinstance(c, arb) and c.rel_accuracy_bits() < bits + 8 for _, c in terms):
            digits = 128 * math.ceil((PROOF_DIGITS + bits // 3) / 128)
            if digits not in self._finer:
                self._finer[digits] = self._expanded(digits)
            found = self._finer[digits]
        if isinstance(found, str) or not found.terms:
            return None
        expansion, (scale, c) = found, found.terms[0]
        kept = [term for term in expansion.terms if term[0].exponential == scale.exponential]
        tolerance = (abs(arb(c)) / arb(2) ** bits).lower()

        def start(doublings: int) -> Ball:
            return expansion.start * arb(2) ** doublings

        def is_far(doublings: int) -> bool:
            return bool(expansion.rest(len(kept), scale, start(doublings)) <= tolerance)

        limit = next((2**k for k in range(14) if is_far(2**k)), None)
        if limit is None:
            return None
        nearest = start(bisect_left(range(limit), True, key=is_far))
        # Nearer in, the terms that are kept may cancel, as those of (1 − u)³ do at u = 1.
        clear = (nearest * 2**k for k in range(5000))
        half = abs(arb(c)) / 2
        if (first := next((v for v in clear if expansion.rest(1, scale, v) < half), None)) is None:
            return None
        others = tuple((s / scale, d) for s, d in kept[1:])
        return _Far(first, scale, arb(c) + arb(0, tolerance), others)

    @cached_property
    def _steepness(self) -> float:
        """ν such that an error in u grows by about |u|^ν in the value, as it does in exp(−u^ν)."""
        size = None if isinstance(self.expansion, str) else self.expansion.size
        return 1.0 if size is None else float(max((nu for nu, _ in size.parts), default=0))

    def __call__(self, u: Ball) -> Ball:
        bits = ctx.prec
        far, size = self.far(bits), _bit_size(u)
        # This many bits go to the size of the exponent, whatever the method.
        lost = int(min(size, _MAX_EXTRA_BITS) * max(self._steepness, 0))
        try:
            ctx.prec = bits + _GUARD_BITS + lost
            if far is not None and (v := u if self.direction > 0 else -u) >= far.start:
                value = sum((c * scale.at(v) for scale, c in far.terms), far.offset)
                value *= far.scale.at(v)
            else:
                value = self.tape(u)
                wanted = bits if u.is_exact() else min(bits, u.rel_one_accuracy_bits() - lost - 8)
                if value.rel_accuracy_bits() < wanted and wanted > 8:
                    value = self._refined(u, bits)
        finally:
            ctx.prec = bits
        return +value

    def _refined(self, u: Ball, bits: int) -> Ball:
        """Raise the precision at the midpoint; the mean value theorem allows for the radius."""
        middle, extra = u.mid(), ctx.prec - bits
        while True:
            extra = 2 * extra + bits // 2
            ctx.prec = bits + extra
            value: Ball = self.tape(middle)
            if value.rel_accuracy_bits() >= bits or extra > _MAX_EXTRA_BITS:
                break
        if not u.is_exact():
            value += self.derivative.tape(u) * arb(0, u.rad())
        found = self.expansion
        if value.contains(0) and not isinstance(found, str) and found.size is not None:
            v = self.direction * u
            value = sharper(value, arb(0, found.rest(0, found.size, v.lower())) * found.size.at(v))
        return value

    @cached_property
    def _float_tape(self) -> Tape:
        return Tape(self.formula, Rough)

    def signed_log(self, u: Floats, log_slack: Floats, bits: int) -> tuple[Floats, Floats]:
        """The sign of the value and the logarithm of its size, as ``Curve.signed_log`` gives."""
        far, v = self.far(_FLOAT_BITS), self.direction * u
        beyond = v >= (math.inf if far is None else float(far.start))
        sign, logarithm, doubt = np.empty((3, len(u)))
        if far is not None and beyond.any():
            out = v[beyond]
            parts = [float(arb(c)) * np.exp(scale.log_at(out)) for scale, c in far.terms]
            value = sum(parts, float(far.offset))
            sign[beyond], logarithm[beyond] = np.sign(value), np.log(np.abs(value))
            logarithm[beyond] += far.scale.log_at(out)
            doubt[beyond] = 3 * len(parts)
            if len(powers := far.scale.exponential.parts) > 1:
                doubt[beyond] += sum(np.abs(Scale((part,)).log_at(out)) for part in powers)
        if not beyond.all():
            found = self._float_tape(Rough(u[~beyond]))
            sign[~beyond], logarithm[~beyond] = np.sign(found.value), found.log_size()
            doubt[~beyond] = found.doubt
        allowed = 2.0 ** (52 - bits) * (1 + np.abs(logarithm)) + np.exp(log_slack - logarithm)
        unsure = ~((doubt < allowed) & np.isfinite(logarithm)) & np.isfinite(u)
        for margin in set(u[unsure].tolist()):
            with precision(17):
                exact, where = self(arb(margin)), u == margin
                sign[where] = float(exact.mid().sgn()) if exact.is_finite() else math.nan
                size = abs(exact.mid())
                logarithm[where] = -math.inf if size.is_zero() else float(size.log())
        return sign, logarithm

    def featureless(self, bits: int) -> float:
        """A v past which the function is, to ``bits``, a monotone scale times a sum of powers."""
        if (far := self.far(bits)) is None:
            return math.inf
        with precision(PROOF_DIGITS):
            for start in (far.start * 2**k for k in range(1000)):
                if any((far.scale**p).supremum(start) is not None for p in (1, -1)):
                    return float(start.upper())
        return math.inf


class Curve:
    """A function of u, as its two halves."""

    def __init__(self, left: Half, right: Half, formula: Formula) -> None:
        self.left, self.right, self.formula = left, right, formula

    @classmethod
    def of(cls, formula: Formula) -> "Curve":
        """The function with this formula."""
        return cls(Half(formula.towards(-1), -1), Half(formula.towards(1), 1), formula)

    def map(self, change: Callable[[Formula], Formula]) -> "Curve":
        """Apply a change, from formula to formula, to each form of the function."""
        left, right = (Half(change(half.formula), half.direction) for half in self.halves)
        return Curve(left, right, change(self.formula))

    @property
    def halves(self) -> tuple[Half, Half]:
        """The forms for u < 0 and for u > 0."""
        return self.left, self.right

    def __call__(self, u: Ball) -> Ball:
        return self.right(u) if u > 0 else self.left(u)

    def signed_log(
        self, u: Floats, log_slack: Floats | None = None, bits: int = 40
    ) -> tuple[Floats, Floats]:
        """The sign of the value and the logarithm of its size, without overflow.

        The logarithm has about ``bits`` bits, or else the value is off by less than one rounding of
        exp(``log_slack``). Where floats cannot vouch for that, balls take over.
        """
        u = np.asarray(u, dtype=np.float64)
        slack = np.full_like(u, -math.inf) if log_slack is None else log_slack
        sign, logarithm, positive = np.empty_like(u), np.empty_like(u), u > 0
        with np.errstate(all="ignore"):
            for half, where in zip(self.halves, (~positive, positive), strict=True):
                if where.any():
                    sign[where], logarithm[where] = half.signed_log(u[where], slack[where], bits)
        return sign, logarithm


def sharper(first: Ball, second: Ball) -> Ball:
    """The narrower of two enclosures of the same number."""
    return first if first.is_finite() and not second.rad() < first.rad() else second


def _bit_size(u: Ball) -> int:
    """About log₂ |u|, and 0 for a small u."""
    size = abs(float(u))
    if size < math.inf:
        return max(0, math.frexp(size)[1])
    return int(u.mid().man_exp()[1]) + u.bits() if u.is_finite() else 0
