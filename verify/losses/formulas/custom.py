"""The loss that a formula defines, with the paper's assumptions proved, refuted or left open."""

import math
import re
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from flint import arb

from verify.errors import Inapplicable, Inconclusive, InputError
from verify.losses.builtin import EXPONENTIAL, LOGISTIC
from verify.losses.formulas.algebra import ONE, U, apply, constant
from verify.losses.formulas.bounds import Finding, largest, positive, settled, unknown_at_infinity
from verify.losses.formulas.boxes import Boxed
from verify.losses.formulas.curve import LENGTHS, PROOF_DIGITS, Curve, Half
from verify.losses.formulas.expansion import Expansion, Unexpandable, expand
from verify.losses.formulas.reading import Guard, parse
from verify.losses.formulas.scales import UNIT, single
from verify.losses.formulas.tape import Tape
from verify.losses.loss import SCALE_DIGITS, Floats, Loss, Tail
from verify.numbers import Ball, abbreviated, ball, precision, rational, rounded_up, significant

# The first factor grows like |u| on the left and is 1 + O(exp(−u)) on the right. The bases of the
# powers are u + O(exp(−u)) on the right, and stay positive and bounded on the left.
_FAMILIES = {
    "poly": "(1+log(1+exp(-u)))/(log(1+exp(u))+1/(1+exp(u)))^({})",
    "stretched": "(1+log(1+exp(-u)))*exp(-log(1+exp(u))^({}))",
}
_SIGMOID = "1/(1+exp(u))"


@lru_cache(maxsize=64)
def named_loss(text: str) -> Loss:
    """The loss with this name or formula."""
    word = text.strip().lower()
    if word == "sigmoid":
        return FormulaLoss("sigmoid", _SIGMOID)
    if family := re.fullmatch(r"(poly|stretched)-(.*)", word):
        exponent = rational(family[2])
        if not Fraction(1, 100) <= exponent <= 100 or exponent.denominator > 1000:
            raise InputError(
                f"the exponent in {family[1]}-… must be a simple fraction, 1/100 to 100."
            )
        return _FamilyLoss(f"{family[1]}-{exponent}", _FAMILIES[family[1]].format(exponent))
    if re.fullmatch(r"[a-z_ -]{2,}|", word) and not re.search(r"\bu\b", word):
        raise InputError(
            f'"{abbreviated(text)}" is not a loss. Use logistic, exp, sigmoid, poly-P, '
            'stretched-NU, or a formula such as "3*log(1+exp(-2*u))".'
        )
    name, formula, guards = parse(text)
    if all(guard.formula.evident_sign == 1 for guard in guards):
        form = formula.towards(1)
        for known in (LOGISTIC, EXPONENTIAL):
            if form == parse(known.formula)[1].towards(1):
                return known
        if form == parse(_SIGMOID)[1].towards(1):
            return named_loss("sigmoid")
    return FormulaLoss(name, name)


class FormulaLoss(Loss):
    """A loss given as text in u. An attribute is set only if the property was proved."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.formula, formula, guards = parse(text)
        if not formula.varies:
            raise InputError(f'"{abbreviated(text)}" does not depend on the margin u.')
        self._value = Curve.of(formula)
        self._weight = self._value.map(lambda f: -f.derivative)
        self.tail = self.smoothness = None
        self._tail_starts: dict[int, float] = {}
        self._featureless: dict[int, tuple[float, float]] = {}
        with precision(PROOF_DIGITS):
            doubts = [doubt for doubt in map(self._doubt_about, guards) if doubt]
            keys = ("decreasing", "keeps_slope", "smoothness", "convex", "tail")
            findings = dict.fromkeys(keys, Finding(None, doubts[0])) if doubts else self._analyse()
        self._findings = dict(findings)
        self.convex = findings["convex"].holds is True

    def __reduce__(self) -> tuple[object, ...]:
        return named_loss, (self.name,)

    @cached_property
    def decreasing(self) -> bool:  # type: ignore[override]
        """Proved on demand, since that can be slow and a trajectory does not need it."""
        return self._finding("decreasing")[0] is True

    @cached_property
    def keeps_slope(self) -> bool:  # type: ignore[override]
        """Proved on demand."""
        return self._finding("keeps_slope")[0] is True

    @cached_property
    def vanishes(self) -> bool:
        """This needs only the tail, so the loss may rise elsewhere."""
        return _vanishes(self._value.right, "ℓ").holds is True

    @cached_property
    def is_exponential(self) -> bool:  # type: ignore[override]
        """Whether γ is exactly 1, and ℓ tends to 0."""
        return self.tail is not None and not self._excess.formula.terms and self.vanishes

    def _doubt_about(self, guard: Guard) -> str:
        """Why a guard might fail, or nothing if it holds. One that does fail is an error."""
        curve = Curve.of(guard.formula)
        if not guard.positive and curve(arb(0)) < 0:
            curve = Curve.of(-guard.formula)
        holds, where = positive(curve)
        if holds is False:
            fault = "is not positive" if guard.positive else "is zero or has changed sign"
            raise InputError(
                f'"{abbreviated(self.formula)}" is not smooth at every margin: '
                f"{guard.role} {fault} {where}. Give a loss that is defined for every u."
            )
        return "" if holds else f"{guard.role} may reach 0 ({where})"

    @cached_property
    def curvature(self) -> Curve:
        """ℓ″."""
        return self._weight.map(lambda f: -f.derivative)

    def _analyse(self) -> dict[str, Finding]:
        curvature = self.curvature
        findings = {
            "convex": _failing(positive(curvature, strictly=False), "ℓ″ < 0"),
            "tail": self._find_tail(),
        }
        bound = largest(curvature)
        if isinstance(bound, Finding):
            return findings | {"smoothness": _failing(bound, "ℓ″ is unbounded")}
        # A linear loss has no curvature, and any positive number bounds that.
        self.smoothness = rational(rounded_up(bound, 4)) or Fraction(1)
        return findings | {"smoothness": Finding(True)}

    def _decreasing(self) -> Finding:
        # If ℓ′ < 0 everywhere and ℓ → 0, then ℓ > 0.
        findings = [
            _failing(positive(self._weight), "ℓ′ ≥ 0"),
            _vanishes(self._value.right, "ℓ"),
            _vanishes(self._weight.right, "ℓ′"),
        ]
        return min(findings, key=lambda finding: (False, None, True).index(finding.holds))

    def _find_tail(self) -> Finding:
        found = self._weight.right.expansion
        if isinstance(found, str) or settled(found) is None:
            return unknown_at_infinity(self._weight.right)
        scale, c = found.terms[0]
        rate, factor = scale.decay_rate, significant(c, 6) if isinstance(c, arb) else c
        leading = f"−ℓ′ is of order {scale}"
        if rate is None or c < 0:
            return Finding(False, leading if c > 0 else "ℓ′ > 0 as u → +∞")
        tilt = apply("exp", constant(rate) * U)
        # An irrational c is only proposed. It is right if the excess then vanishes.
        tilted = self._weight.right.formula * tilt
        exact = tilted.guess_at_infinity() if isinstance(c, arb) else constant(rational(c))
        with precision(SCALE_DIGITS):
            size = exact.rational or Curve.of(exact)(arb(0))
        if not ball(size) > 0:
            return Finding(None, f"{leading}, but its factor c ≈ {factor} has no closed form here")
        self._excess = self._weight.map(lambda f: exact**-1 * tilt * f - ONE)
        excess = self._excess.right.expansion
        if isinstance(excess, str):
            return unknown_at_infinity(self._excess.right)
        if excess.size is None or (excess.vanishes and excess.size.parts[0][0] > 1):
            self.tail = Tail(rate, size)
        elif excess.vanishes and excess.size.parts[0][0] == 1:
            self.tail = Tail(rate, size, *_tightness(excess))
        elif settled(excess) is None or isinstance(c, arb):
            return unknown_at_infinity(self._excess.right)
        else:
            return Finding(False, f"{leading}, but only to within a factor 1 + O({excess.size})")
        return Finding(True)

    def _finding(self, key: str) -> tuple[bool | None, str]:
        if key not in self._findings:
            with precision(PROOF_DIGITS):
                falls = self._findings["decreasing"] = self._decreasing()
                steep = self.convex and falls.holds
                slope = Finding(True) if steep else _keeps_slope(self._weight.left)
                self._findings["keeps_slope"] = slope
        return self._findings[key]

    def value(self, u: Ball) -> Ball:
        return self._value(u)

    def weight(self, u: Ball) -> Ball:
        return self._weight(u)

    def bend(self, u: Ball) -> Ball:
        return self.curvature(u)

    def log_factor(self, u: Ball) -> Ball:
        tail = self._known_tail()
        excess = self._excess(u)
        if 2 * excess > -1:
            return excess.log1p()
        return (self._weight(u) / ball(tail.scale)).log() + ball(tail.rate) * u

    def log_weight(self, u: Floats) -> Floats:
        sign, logarithm = self._weight.signed_log(u)
        return np.where(sign < 0, np.nan, logarithm)

    @cached_property
    def _log_slope(self) -> Curve:
        return self._weight.map(lambda f: f.derivative * f**-1)

    def log_weight_slope(self, u: Floats) -> Floats:
        sign, logarithm = self._log_slope.signed_log(u)
        with np.errstate(over="ignore"):
            return sign * np.exp(logarithm)

    def signed_weight(self, u: Floats) -> tuple[Floats, Floats, Floats]:
        """In floats, the logarithm of a size, and −ℓ′ and ℓ″ over that size.

        The size is |ℓ′|, except next to a zero of ℓ′, where it follows ℓ″ and so stays positive.
        """
        bend, log_bend = self.curvature.signed_log(u, bits=28)
        # An error like that of a few roundings of u itself does no harm.
        sign, log_pull = self._weight.signed_log(u, log_bend + np.log(16 * np.abs(u) + 1e-300))
        # No tail is steeper than the first term, and the second leaves floats ten digits.
        steepest = 4 * (float(self.tail.rate) if self.tail else np.abs(u)) + 1e6 / (1 + np.abs(u))
        logs = np.maximum(log_pull, log_bend - np.log(steepest))
        unit = np.where(logs > -np.inf, logs, 0)
        return logs, sign * np.exp(log_pull - unit), bend * np.exp(log_bend - unit)

    def tail_start(self, digits: int) -> float:
        """A margin past which |γ − 1| is proved to stay below 10^−digits, or else infinity."""
        if digits not in self._tail_starts:
            with precision(PROOF_DIGITS):
                self._tail_starts[digits] = self._find_tail_start(arb(10) ** -digits)
        return self._tail_starts[digits]

    def _find_tail_start(self, small: Ball) -> float:
        excess = self._excess.right.expansion if self.tail else ""
        if isinstance(excess, str):
            return math.inf
        if not self._excess.formula.terms:
            return -math.inf
        starts = (excess.start.max(arb(1)) * arb(1.25) ** k for k in range(1000))
        ends = (v.upper() for v in starts)
        return next((float(v) for v in ends if excess.rest(0, UNIT, v) < small), math.inf)

    def featureless(self, digits: int) -> tuple[float, float]:
        """Two margins, outside which −ℓ′ is proved to follow its leading terms to ``digits``."""
        if digits not in self._featureless:
            bits, (left, right) = math.ceil(digits * math.log2(10)), self._weight.halves
            end = self.tail_start(digits) if self.tail else right.featureless(bits)
            self._featureless[digits] = -left.featureless(bits), end
        return self._featureless[digits]

    def weight_terms(self, direction: int) -> list[Tape]:
        """The terms of −ℓ′, to run on ``Boxed``, in the form that suits margins of this sign."""
        return self._boxed_terms[direction > 0]

    @cached_property
    def _boxed_terms(self) -> list[list[Tape]]:
        with precision(PROOF_DIGITS):
            return [[Tape(f, Boxed) for f in half.formula.summands] for half in self._weight.halves]

    def factor_terms(self, order: Fraction) -> dict[Fraction, Fraction]:
        self._known_tail()
        floor = single(1, -order)
        for length in LENGTHS:
            found = _expansion_of(self._excess.right, length)
            terms = [term for term in found.terms if term[0] > floor] if found else []
            rates = [scale.decay_rate for scale, c in terms if not isinstance(c, arb)]
            if len(list(filter(None, rates))) < len(terms):
                break
            if found and (found.error is None or found.error[0] <= floor):
                return {mu: rational(c) for mu, (_, c) in zip(rates, terms, strict=True) if mu}
        raise Inconclusive(
            f"the tail of the loss {self.name} could not be written as a sum of terms c·exp(−μu) "
            f"with rational c, up to μ = {order}"
        )

    def _known_tail(self) -> Tail:
        if self.tail is None:
            raise Inapplicable(f"the loss {self.name} has no known tight exponential tail")
        return self.tail


class _FamilyLoss(FormulaLoss):
    """A member of a named family. Its formula is ours, and has no bump, step or kink."""

    def featureless(self, digits: int) -> tuple[float, float]:
        return math.inf, -math.inf

    def signed_weight(self, u: Floats) -> tuple[Floats, Floats, Floats]:
        return self.log_weight(u), np.ones_like(u), -self.log_weight_slope(u)


@lru_cache(maxsize=64)
def _expansion_of(half: Half, length: int) -> Expansion | None:
    try:
        with precision(PROOF_DIGITS):
            return expand(half.formula, half.direction, length)
    except Unexpandable:
        return None


def _failing(finding: Finding, fault: str) -> Finding:
    """Say what goes wrong at the place that a negative finding names."""
    return Finding(False, f"{fault} {finding.reason}") if finding.holds is False else finding


def _vanishes(half: Half, name: str) -> Finding:
    found = half.expansion
    if not isinstance(found, str) and found.vanishes:
        return Finding(True)
    if isinstance(found, str) or settled(found) is None:
        return unknown_at_infinity(half)
    return Finding(False, f"{name} does not tend to 0 as u → +∞")


def _keeps_slope(weight: Half) -> Finding:
    found = weight.expansion
    if not isinstance(found, str) and found.vanishes:
        return Finding(False, "ℓ′ → 0 as u → −∞")
    if isinstance(found, str) or settled(found) is None:
        return unknown_at_infinity(weight)
    scale, c = found.terms[0]
    return Finding(True) if c > 0 and scale >= UNIT else Finding(False, "ℓ′ > 0 as u → −∞")


def _tightness(excess: Expansion) -> tuple[Fraction | None, Fraction | None]:
    """μ₊ and μ₋, for γ − 1 of order exp(−μu) times something slower.

    Any rate below μ serves. μ itself does if γ − 1 = d·exp(−μu) + … stays within exp(−μu).
    """
    assert excess.size is not None
    mu = -excess.size.parts[0][1]
    if settled(excess) is None:
        return mu / 2, mu / 2
    (scale, d), *later = excess.terms
    clear = excess.error is None or excess.error[0] < (later[0][0] if later else scale)
    inwards = d * later[0][1] < 0 if later else excess.error is None
    if not (scale.decay_rate and clear and (abs(d) < 1 or (abs(d) == 1 and inwards))):
        mu /= 2
    return (mu, None) if d > 0 else (None, mu)
