"""Everything about a panel that is fixed by its left end: the basis, the drift and the tangent."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, Floats, array, floats
from verify.dynamics.panels.basis import SCALE_DIGITS, Basis, Drift, Slopes, choose_pivots
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import LN10, Moment
from verify.dynamics.panels.rows import Rows
from verify.dynamics.panels.system import System
from verify.dynamics.panels.weights import Weights, weigh
from verify.errors import Inconclusive
from verify.numbers import Ball, ball, norm, precision

MAX_PLAIN_LOG_TIME = 2.4e9
"""Up to this log t, floats can add log(η·t) to a log weight and still resolve the sum."""
HUGE = 1e306
_SPARE = math.log(1000)
"""Margins may be this much coarser than w, which the guard digits cover."""
_NEARLY = 1 - 1e-10
_SCHEDULE_SETTLED = 65
"""From this log t on, no offset in a schedule changes a float."""


@dataclass(frozen=True)
class State:
    """Where the path stands."""

    moment: Moment
    w: Balls
    velocity: Balls
    """dw/dσ, which only guides the first guess."""
    before: Balls | None
    """w one tick earlier, if real steps led here."""
    squares: Balls = field(default_factory=lambda: array(()))
    """For AdaGrad, each coordinate's sum of the squared gradients before this tick."""

    @property
    def whole(self) -> Balls:
        """w, and then the sums."""
        return np.append(self.w, self.squares)


def size_digits(w: Balls) -> int:
    """About how many digits the largest entry has before the point."""
    top = max(abs(x.mid()) for x in w)
    return int(float(top.log()) / LN10) + 1 if top > 1 else 0


class Frame:
    """The start of a panel, seen from a basis graded by the weights there.

    The first ``frozen`` directions are at rest for ever. On data that is not separable, some rows
    come to balance one another while all other weights die away. Once those other weights can no
    longer shift the balance by the tolerance, its directions leave the equations. Under weight
    decay they all leave at once, at the fixed point.
    """

    def __init__(
        self,
        system: System,
        state: State,
        digits: int,
        last: "Frame | None",
        budget: Budget,
        spare: int = 0,
    ) -> None:
        """Any sums in the state are resolved to ``spare`` digits more than w."""
        self.system, self.state, self.digits, self.spare = system, state, digits, spare
        self.frozen: int = last.frozen if last else 0
        self.log_tolerance = -digits * LN10
        spread = last.basis.log_spread if last else system.log_reach
        size = size_digits(state.w)
        if system.loss.tail is None:
            if size > SCALE_DIGITS:
                raise Inconclusive(
                    f"w has passed 1e{SCALE_DIGITS}, the limit without an exponential tail."
                )
            self.log_tolerance += max(0, size - 1) * LN10
        self._base_digits = digits + spare + 20 + size + len(str(state.moment.exponent))
        with precision(self._base_digits + 2 * math.ceil(spread / LN10)):
            self._weigh()
            self.basis: Basis = self._graded(last.basis if last else None, budget)
        self.full_digits = self._base_digits + 2 * math.ceil(self.basis.log_spread / LN10)
        with precision(self.full_digits):
            if self.basis.log_spread > spread:
                self._weigh()
            if not system.built_in and not self.stays_frozen(self.log_weights[None]):
                self.frozen = 0
            if system.law.decay:
                # Real steps that come back to the same point may be going round a cycle.
                if last and state.before is None:
                    self._rest(last)
            elif last and self.s - last.s > 5 and not system.law.normalised:
                self._freeze(state.w - last.state.w)
            self.live = self.basis.nonzero[:, self.frozen :].any(axis=1) & (system.counts > 0)
            """The rows that still pull on a direction that can move."""
            self._choose_drift()
            relative = state.velocity - self.drift.vector() * self.s
            self.tangent = floats(self.basis.directions @ relative)
        self.tangent[: self.frozen] = 0
        self.growth = floats(self.drift.growth)
        reach = self.basis.logs.max(axis=0) if system.loss.tail else np.zeros(self.basis.rank)
        self.log_scales: Floats = np.maximum(reach - _SPARE, 0)
        """How much finer than the tolerance each direction is resolved, to keep margins right."""
        self.log_skew: Floats = np.zeros(self.basis.rank)
        """How much coarser it is, because the speed along it depends on the shape of a cycle."""

    @property
    def drift(self) -> Drift:
        """The part of the motion that is linear in s. It only changes the representation."""
        return self.basis.drift(self.slopes, self.system.rate, self.system.clock.slope)

    def leverage(self, end: Moment) -> Ball:
        """By how much a panel that ends there can magnify an error in what steers the path."""
        return arb(1)

    def sequel(self) -> "tuple[System, State, Balls] | None":
        """A simpler system that takes over from here, its state, and each coordinate's unit."""
        return None

    def _read_clock(self) -> None:
        self.s = self.system.clock.s(self.state.moment)
        self.float_s, self.log_time = float(self.s), self._log_time()

    def _log_time(self) -> Ball:
        return self.system.clock.log_time(self.s)

    def _weigh(self) -> None:
        system, tail = self.system, self.system.loss.tail
        self._read_clock()
        self.rows: Rows = system
        """What the basis is built from."""
        self.margins = system.margins(self.state.w)
        level = self.log_time + (ball(tail.scale).log() if tail else 0)
        scaled = self.margins if system.rate == 1 else self.margins * ball(system.rate)
        self.exponents: Balls = level - scaled
        self.float_margins = np.clip(floats(self.margins), -HUGE, HUGE)
        self.float_exponents = np.clip(floats(self.exponents), -HUGE, HUGE)
        log_time = np.array([[float(self.log_time)]])
        weights = weigh(system, self.float_margins[None], self.float_exponents[None], log_time)
        self.weights, self._own_slopes = weights, _slopes(system, weights)
        self.log_weights = weights.logs[0] + np.log(system.counts)
        self._log_curvatures = self.log_weights + np.log(np.abs(self._own_slopes))

    def _graded(self, basis: Basis | None, budget: Budget) -> Basis:
        system = self.system
        # A saturated row has no curvature, but its force does change over a move of its margin.
        keys = np.fmax(self._log_curvatures, self.log_weights - np.log1p(abs(self.float_margins)))
        floor = self.log_tolerance - 2 * system.log_reach - math.log(self.float_s) - 50
        keys = np.clip(np.nan_to_num(keys, nan=floor), floor, 1e4)
        if basis and basis.system is self.rows and basis.suits(keys, self.frozen):
            return basis
        budget.spend_on_basis()
        pivots = choose_pivots(self.rows, keys, basis.pivots[: self.frozen] if basis else [])
        return Basis(self.rows, pivots, self.digits + 10)

    def _log_stiffness(self) -> Floats:
        logs: Floats = self._log_curvatures[self.basis.pivots] + 2 * self.basis.log_diagonal
        return logs

    def _freeze(self, moved: Balls) -> None:
        """Freeze the stiffest directions, if the last panel has ``moved`` w by nothing in them."""
        basis, first, needed = self.basis, self.frozen, self._log_lead()
        weakest = np.minimum.accumulate(self._log_stiffness()[first:])
        for k in np.flatnonzero(weakest > needed) + first:
            if not abs(basis.directions[k] @ moved) < arb(self.log_tolerance + 3).exp():
                break
            if not self._holds_firmly(basis.pivots[k]):
                break
            others = self.log_weights[basis.nonzero[:, k + 1 :].any(axis=1)]
            if weakest[k - first] > needed + others.max(initial=0):
                self.frozen = int(k) + 1
        if self.frozen and self.system.law.schedule.grows and not self.system.clock.continuous:
            raise Inconclusive(
                "the step grows without bound while some rows balance one another, so it passes "
                "the stability threshold in the end. Use an earlier horizon."
            )

    def _rest(self, last: "Frame") -> None:
        """Freeze all of w, if the last panel did not move it although the decay acted in full.

        The loss is convex, so that panel shrank the distance to the fixed point at least sevenfold.
        """
        clock, schedule = self.system.clock, self.system.law.schedule
        acted = ball(clock.law.decay) * self.log_time.min(last.log_time).exp() * (self.s - last.s)
        still = norm(self.state.w - last.state.w) < arb(self.log_tolerance + 3).exp()
        # A step that may yet grow could make the fixed point unstable.
        steady = not schedule.grows and (schedule.is_power or self.float_s > _SCHEDULE_SETTLED)
        if acted > 2 and still and (steady or clock.continuous):
            self.frozen = self.basis.rank

    def _log_lead(self) -> float:
        """By how much the stiffness of a frozen direction must exceed every other weight."""
        return self.digits * LN10 + 2 * self.basis.log_spread + math.log(self.system.size) + 25

    def _holds_firmly(self, row: int) -> bool:
        """Whether balls confirm this row's curvature at its true margin, which floats round."""
        system = self.system
        if system.formula is None or system.cyclic:
            return True
        margin = self.margins[row] + arb(0, arb(self.log_tolerance + system.log_reach).exp())
        found = abs(system.formula.curvature(margin)).log() + self.log_time
        return bool(found > self._log_curvatures[row] - math.log(system.counts[row]) - 1)

    def stays_frozen(self, log_weights: Floats, slack: float = 0) -> bool:
        """Whether these weights, in the units of the left end, leave the frozen directions alone.

        A user's loss may have a bump far out, where a weight that had died away comes back.
        """
        if not self.frozen:
            return True
        others = log_weights[:, self.basis.nonzero[:, self.frozen :].any(axis=1)]
        lead = self._log_stiffness()[: self.frozen].min() - others.max(initial=-np.inf)
        return bool(lead > self._log_lead() - slack)

    def _choose_drift(self) -> None:
        """A row that holds a stiff direction has a margin that is level, or keeps up with s."""
        system = self.system
        least = math.log(4 * (1 - system.momentum)) - math.log(self.float_s)
        stiff = np.flatnonzero(self._log_stiffness() > least)
        self.stiff = stiff[stiff >= self.frozen]
        """The directions that settle in much less than the time so far."""
        self.slopes: Slopes = ()
        if system.loss.tail is not None:
            full = max(system.clock.slope, Fraction(0)) / system.rate
            speeds = floats(self.basis.directions @ self.state.velocity / self.s)
            rising = self.basis.floats[self.basis.pivots] @ speeds > float(full / 2)
            self.slopes = tuple((int(k), full if rising[k] else Fraction(0)) for k in self.stiff)

    def longest(self) -> float:
        """The length in σ that is expected to stop short of the next sudden change of a weight."""
        system, live, s = self.system, self.live, self.float_s
        margins, slopes = self.float_margins[live], self.weights.slopes[0, live]
        if self.log_time > MAX_PLAIN_LOG_TIME and not self.weights.far[0, live].all():
            raise Inconclusive(
                "t is past 10^(10^9), the limit for rows whose weight has no exponential tail."
            )
        if system.loss.tail is None:
            return math.log1p(self._until_decay() / s)
        rate, gain, growth = float(system.rate), float(system.clock.slope), self.growth[live]
        turns = self.basis.floats[live] @ self.tangent
        speeds = (gain - growth) / rate + turns / s
        growth = np.where(slopes == rate, growth, gain - slopes * (gain - growth) / rate).clip(0)
        asleep = self.log_tolerance - self.rows.log_norms[live] - self.log_weights[live]
        asleep -= np.log(np.clip(asleep / growth, 1, HUGE), where=growth > 0, out=0 * growth)
        # A row that is fast asleep may come close to waking; then it has a panel to wake in.
        room = np.where(asleep > 50, asleep * _NEARLY - 10, np.where(asleep > -20, 40, 80))
        in_s = np.fmin.reduce(room / growth, initial=self._until_decay())
        saturated = (margins < -100) & (abs(self._own_slopes[live]) < 1e-30)
        if saturated.any():
            # Saturated rows pull with a constant force, so margins move linearly in t.
            gaps = np.where(saturated, -margins * _NEARLY - 90, -asleep * _NEARLY / rate)
            ratios = (gaps / speeds)[(saturated | (asleep > 50)) & (gaps * speeds > 0)]
            in_s = min(in_s, math.log1p(ratios.min(initial=math.inf)))
        in_sigma = np.fmin.reduce(room / np.maximum(-slopes * turns, 0), initial=math.inf)
        return min(math.log1p(in_s / s), float(in_sigma))

    def _until_decay(self) -> float:
        """A span of s that stops short of where weight decay takes over, or else is modest."""
        law, gain = self.system.law, float(self.system.clock.slope)
        if not law.decay or gain <= 0 or self.frozen:
            return math.inf
        return max(self.log_tolerance - float(ball(law.decay).log() + self.log_time), 40) / gain

    def end(self, length: float) -> tuple[Moment, float]:
        """A whole number of ticks about ``length`` further in σ, and the true length to it."""
        span = self.float_s * math.expm1(min(length, 700 - math.log(self.float_s)))
        clock = self.system.clock
        if clock.slope > 0 and not self.weights.far[0, self.live].all():
            span = min(span, 2 * MAX_PLAIN_LOG_TIME / clock.slope)
        with precision(self.digits_over(span)):
            moment = clock.after(clock.s(self.state.moment), span)
            return moment, float(self.length_to(moment))

    def digits_over(self, span: float) -> int:
        """The precision that holds w, and resolves time, across a span of s."""
        return self.full_digits + math.ceil(abs(math.log10(span)))

    def length_to(self, moment: Moment) -> arb:
        """The distance in σ to ``moment``, at the current precision."""
        s, later = map(self.system.clock.s, (self.state.moment, moment))
        return ((later - s) / s).log1p()


def _slopes(system: System, weights: Weights) -> Floats:
    """Each row's curvature over its weight, counting a softmax's denominator."""
    softmax = weights.log_pulls if system.group > 1 else None
    slopes: Floats = weights.slopes[0] if softmax is None else -np.expm1(softmax[0])
    return slopes
