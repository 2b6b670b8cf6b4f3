"""Does the true iterate agree with an expansion? The numeric step of an asymptotic check.

Six horizons are chosen from the data, as far out as the engine's digits can resolve the last
term. Path-dependent constants are measured at the farthest. The constant of the remainder is
measured at the two nearest. The three between are the test, and nothing is fitted there.
"""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from flint import arb

from verify.claims.leading import has_set_in
from verify.dynamics import Run, Trajectory
from verify.dynamics.trajectory import takes_minutes
from verify.errors import Inconclusive
from verify.language.expression import Expression
from verify.model import Horizon
from verify.numbers import Ball, ball, precision, rounded_up, significant
from verify.prediction.expansion import Expansion
from verify.prediction.prediction import Prediction
from verify.prediction.stability import cycle_doubt
from verify.progress import tell
from verify.quantities.clock import late
from verify.quantities.point import Path
from verify.series.formula import Coefficient, Formula, evaluated, is_symbolic, symbols_in
from verify.series.monomial import Monomial

USUAL_REACH, FULL_REACH = 100.0, 300.0
"""Horizons are placed by log10 log10 t; or by log10 t, if w grows like a power."""
TOO_SLOW = "floats cannot follow this run, and on this much data balls would take minutes"
_NEAREST = 1.0
_CALIBRATED, _TESTED = (0.0, 0.15), (0.5, 0.7, 0.85)
"""Places between the nearest horizon and the farthest."""
_NEAREST_SHARE = 0.4
_SAFETY = 2
"""The sum of a series is within twice a term, if each later term is at most half the one before."""
_CAUTION = 20
"""The next terms may be wrong where a level has not settled, so disagreement must be gross."""
_RESOLUTION = 10**-6
"""The engine's error must be this small a share of the last term."""
_ROUGH_RESOLUTION = 10**-2
"""Or this, if the trajectory has few digits and can get no more."""
_COARSEST = 0.25
"""A tolerance that is a larger share of the last term does not test that term."""
_SHARP = 10**-3
"""Nearer horizons, where the error shows, are kept only if they test the last term this well."""
_ROUGH_DIGITS, _MOST_DIGITS = 16, 100
_LEGIBLE = 5.0
"""Farther out, the exponent of exp(−t) is too long for a table."""


class Outcome(enum.StrEnum):
    """How an expansion fared against the trajectory."""

    AGREES = "agrees"
    DISAGREES = "disagrees"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Sample:
    """One test. It passes if ``error`` is within ``tolerance`` of ``next_terms``."""

    t: Horizon
    value: Ball
    """The quantity at the true iterate."""
    error: Ball
    """The value less the terms of the expansion."""
    next_terms: Ball
    """The part of the error that the following terms predict."""
    tolerance: Ball

    @property
    def passes(self) -> bool:
        """Whether the next terms explain the error."""
        return bool(abs((self.error - self.next_terms).mid()) <= self.tolerance)


@dataclass(frozen=True)
class Confirmation:
    """The outcome of comparing an expansion with the true iterates. It is evidence, not proof."""

    outcome: Outcome
    reason: str
    expansion: Expansion
    samples: tuple[Sample, ...] = ()
    digits: int = 0
    """Of the trajectory that was used."""
    coefficients: tuple[Ball, ...] = ()
    """Of the terms, with measured values for the constants that depend on the path."""
    measured: dict[str, Ball] = field(default_factory=dict)
    """Those constants by name, if the test passed with no allowance. The radii are estimates."""
    measured_at: Horizon | None = None

    @property
    def span(self) -> str:
        """The range of t that was tested."""
        return f"t = {self.samples[0].t} to {self.samples[-1].t}" if self.samples else ""

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"


def confirm(
    prediction: Prediction,
    trajectory: Run,
    expression: str | Expression,
    terms: int = 2,
    *,
    down_to: Monomial | None = None,
    as_bound: bool = False,
    show_error: bool = False,
    sharper: Callable[[int], Run] | None = None,
) -> Confirmation:
    """Test ``prediction.expand(expression, terms, down_to)`` on the trajectory.

    With ``as_bound``, the last term need not show in the iterates, since only an upper bound rests
    on it. With ``show_error``, horizons are tried first that are near enough for the error itself
    to be seen. ``sharper(digits)`` supplies the trajectory again, if it needs more digits.

    >>> from verify.claims import Case
    >>> from verify.model import Problem
    >>> case = Case(Problem("1,0;0,2"))
    >>> print(confirm(case.prediction, case.trajectory, "margin_gap").outcome)
    agrees
    """
    goal = _Goal(prediction.expand(expression, terms, down_to), down_to, as_bound, show_error)
    if takes_minutes(prediction.problem):
        return Confirmation(Outcome.UNDECIDED, TOO_SLOW, goal.expansion)
    final = prediction.in_balls or is_rough(trajectory)
    last, found = late(prediction.problem)[1].log10, None
    reach = float(round(last if prediction.clock.power else math.log10(last)))
    # Only a rule that is followed cheaply to 10^10^100 is followed beyond it.
    goes_on = reach == USUAL_REACH and not prediction.clock.power
    # A change needs horizons after its own, and there are none after the full reach.
    farthest = FULL_REACH - goal.expansion.expression.uses("change")
    while True:
        try:
            with precision(prediction.working_digits + 2 * int(reach)):
                attempt = _Attempt(prediction, trajectory, goal, reach)
                found = attempt.confirmation()
            if found.outcome is Outcome.AGREES and (attempt.sharp or not goal.show_error):
                return found
            if goal.show_error:
                goal = replace(goal, show_error=False)
            elif final:
                return found
            elif attempt.short_of_digits and trajectory.digits < _MOST_DIGITS:
                digits = min(_MOST_DIGITS, max(2 * trajectory.digits, 30))
                trajectory = sharper(digits) if sharper else Trajectory(prediction.problem, digits)
            elif not attempt.short_of_digits and reach < farthest and goes_on:
                reach = farthest
            else:
                return found
        except Inconclusive as error:
            reason = f"the engine stopped: {error}".removesuffix(".")
            return found or Confirmation(Outcome.UNDECIDED, reason, goal.expansion)


def is_rough(trajectory: Run) -> bool:
    """Whether the data is so large that the engine gave only the few digits within its reach."""
    return trajectory.problem.data.is_large and trajectory.digits < _ROUGH_DIGITS


@dataclass(frozen=True)
class _Goal:
    expansion: Expansion
    floor: Monomial | None
    as_bound: bool
    show_error: bool


class _Attempt:
    """One comparison, with one trajectory and one farthest horizon."""

    def __init__(self, prediction: Prediction, trajectory: Run, goal: _Goal, reach: float) -> None:
        self._prediction, self._goal, self._digits = prediction, goal, trajectory.digits
        self._expansion = expansion = goal.expansion
        self._observer, self._horizon = prediction.observer, prediction.clock.horizon
        self._w = cache(lambda t: trajectory.at(t).balls())
        self._value = cache(lambda t: self._on(self._w, t))
        self._shown = [term.formula for term in expansion.terms]
        self._symbols: dict[Formula, Ball] = {}
        self._reach, self._rough = reach, is_rough(trajectory)
        self._resolution = _ROUGH_RESOLUTION if self._rough else _RESOLUTION
        if goal.show_error and any(term.monomial.fast for term in expansion.terms):
            reach = min(reach, _LEGIBLE)
        elif (
            goal.show_error
            and prediction.in_balls
            and self._settled
            and not expansion.following.terms
        ):
            reach = min(reach, max(_LEGIBLE, math.ceil(self._settled + 2)))
        symbolic = symbols_in([*self._shown, *(x for _, x in expansion.following.terms)])
        if symbolic and prediction.in_balls:
            self._measure()
        self._far = self._farthest(reach)
        if symbolic and not prediction.in_balls:
            self._measure()
            if self._shown and is_symbolic(self._shown[-1]):
                self._far = self._farthest(reach)
                self._measure()
        self._coefficients = evaluated(self._shown, self._symbols)
        self.short_of_digits = self._far < reach
        self.sharp = False

    def _on(self, path: Path, t: Horizon) -> Ball:
        if self._prediction.in_balls:
            tell(f"testing the expansion at t = {t}")
        return self._prediction.evaluate(self._expansion.expression, path(t), t, path)

    @property
    def _measured_at(self) -> Horizon:
        """A limit can be read as far out as the engine goes. An amplitude cannot."""
        return self._horizon(self._reach if self._prediction.in_balls else self._far)

    def _measure(self) -> None:
        t = self._measured_at
        self._symbols = self._observer.measure(self._w(t), t)

    def _magnitude(self, x: Coefficient) -> Ball:
        """|x|, or 1 for a constant that has not been told from zero."""
        if is_symbolic(x) and not self._symbols:
            return arb(1)
        size = abs(evaluated([x], self._symbols)[0])
        return size if size > 0 else arb(1)

    def _last_term(self, t: Horizon) -> Ball | None:
        """The size of the smallest thing that is asserted."""
        expansion = self._expansion
        if expansion.terms:
            return self._magnitude(self._shown[-1]) * expansion.terms[-1].monomial.size_at(t)
        scale = self._goal.floor or expansion.remainder
        return None if scale is None else scale.size_at(t)

    def _resolves(self, place: float) -> bool:
        t, rest = self._horizon(place), self._expansion.following
        sizes = [self._last_term(t)]
        if self._goal.show_error and rest.terms and not self._rough:
            monomial, x = rest.terms[0]
            sizes.append(self._magnitude(x) * monomial.size_at(t))
        return all(x is None or self._value(t).rad() < self._resolution * x.mid() for x in sizes)

    def _farthest(self, reach: float) -> float:
        """The farthest place where the engine's error is far below the last term."""
        if self._resolves(reach):
            return reach
        if self._rough and (guess := self._crossing(reach)) and self._resolves(guess):
            return guess
        low, high = _NEAREST, reach
        while high - low > (1 if low >= 12 else 0.2 if self._rough else 0.02):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self._resolves(middle) else (low, middle)
        return low

    def _crossing(self, reach: float) -> float | None:
        """Where the error would reach its share, if that grows like a power. It saves horizons."""

        def excess(place: float) -> Ball:
            t = self._horizon(place)
            return (self._value(t).rad() / (self._resolution * ball(self._last_term(t)))).log()

        near, far = excess(reach / 10), excess(reach)
        place = reach * (near / (near - far) * 0.9 + 0.1) - 0.1
        return round(float(place), 1) if _NEAREST < place < reach else None

    @property
    def _settled(self) -> float:
        """The place from which the first level should be near its limit."""
        clock = self._prediction.clock
        settled = float((4 * self._observer.settling_time(1)).log()) / math.log(10)
        # A clock that is slower than log t needs all the room that there is.
        return settled / float(clock.power or 1) if clock.first[0].k < 2 else 0

    def _horizons(self, shares: tuple[float, ...]) -> list[Horizon]:
        settled = self._settled
        near = max(_NEAREST_SHARE * self._far, min(settled, self._far + math.log10(_NEAREST_SHARE)))
        if self._far >= 12:
            near = min(near, self._far - 8)
        return [self._horizon(near + share * (self._far - near)) for share in shares]

    def _samples(self) -> list[Sample]:
        """The following terms are summed up to their smallest pair, which estimates the rest."""
        following = self._expansion.following
        calibrated, tested = self._horizons(_CALIBRATED), self._horizons(_TESTED)
        numbers = evaluated([x for _, x in following.terms], self._symbols)
        terms = {
            t: [x * term.monomial.at(t) for x, term in zip(numbers, following.terms, strict=True)]
            for t in calibrated + tested
        }
        usable = 0
        while usable < len(numbers) and all(abs(row[usable]) > 0 for row in terms.values()):
            usable += 1

        def tail(t: Horizon, start: int) -> Ball:
            return sum(map(abs, terms[t][start : min(start + 2, usable)]), arb(0))

        used = min(range(max(1, usable)), key=lambda k: tail(tested[0], k).mid())
        rest = following.terms[used].monomial if following.terms else following.remainder

        def sample(t: Horizon, constant: Ball) -> Sample:
            pairs = zip(self._coefficients, self._expansion.terms, strict=True)
            error = self._value(t) - sum((x * term.monomial.at(t) for x, term in pairs), arb(0))
            explained = sum(terms[t][:used], arb(0))
            unknown = tail(t, used) + (0 if rest is None else constant * rest.size_at(t))
            unknown += sum(abs(x) * m.size_at(t) for m, x in self._expansion.cancelled)
            tolerance = _SAFETY * unknown + error.rad() + explained.rad()
            return Sample(t, self._value(t), error, explained, tolerance.abs_upper())

        constant = arb(0)
        if rest is not None:
            for near in [sample(t, arb(0)) for t in calibrated]:
                unexplained = (near.error - near.next_terms).abs_lower()
                constant = constant.max(unexplained / rest.size_at(near.t))
        return [sample(t, constant) for t in tested]

    def _allowing_for(self, samples: list[Sample], unsettled: int, times: int) -> list[Sample]:
        """Widen each tolerance by ``times`` what the unsettled levels do to the quantity."""

        def settled(t: Horizon) -> list[Ball]:
            return self._observer.without_transients(self._w(t), t, unsettled)

        wider = []
        for sample in samples:
            effect = sample.value - self._on(settled, sample.t)
            wider.append(
                replace(sample, tolerance=(sample.tolerance + times * abs(effect)).abs_upper())
            )
        return wider

    def _share(self, sample: Sample) -> Ball:
        last = self._last_term(sample.t)
        return arb(0) if last is None else sample.tolerance / last

    def confirmation(self) -> Confirmation:
        first = samples = self._samples()
        outcome, reason = Outcome.UNDECIDED, self._obstacle(samples)
        if not reason:
            outcome, reason, samples = self._judged(samples)
            fine = self._share(samples[-1]) < _SHARP
            self.sharp = self._rough or not self.short_of_digits or bool(fine)
        trusted = outcome is Outcome.AGREES and samples is first
        shown = {x.data: self._symbols[x] for x in symbols_in(self._shown) if trusted}
        return Confirmation(
            outcome,
            reason,
            self._expansion,
            tuple(samples),
            self._digits,
            tuple(self._coefficients),
            dict(sorted(shown.items(), key=lambda pair: (pair[0][0], len(pair[0]), pair[0]))),
            self._measured_at if shown else None,
        )

    def _obstacle(self, samples: list[Sample]) -> str:
        """Why these samples can test nothing, if that is so."""
        problem, last = self._prediction.problem, self._horizon(USUAL_REACH)
        # Every horizon may fall on the one point of a cycle at which the quantity fits.
        may_cycle = cycle_doubt(problem, self._prediction.geometry)
        if may_cycle and self._observer.unsettled_level(self._w(last), last) == 1:
            return f"the offset has not settled by t = {last}, and the run may be on a cycle"
        if not all(sample.value.is_finite() for sample in samples):
            return f"the quantity has no finite value near t = {samples[-1].t}"
        if not all(x.is_finite() for x in self._coefficients):
            return f"the path's constants have not settled by t = {self._horizon(self._far)}"
        if not all(sample.error.is_finite() for sample in samples):
            return f"a logarithm in the expansion is not yet positive at t = {samples[0].t}"
        if self._goal.as_bound:
            return ""
        if not self._resolves(self._far):
            return f"the last term is lost in the engine's error at {self._digits} digits"
        if self._coefficients and not abs(self._coefficients[-1]) > 0:
            return "the last coefficient depends on the path, and here is too near zero to see"
        return ""

    def _judged(self, samples: list[Sample]) -> tuple[Outcome, str, list[Sample]]:
        t = samples[-1].t
        may_be_coarse = self._goal.as_bound or not self._expansion.terms
        if all(x.passes for x in samples) and (may_be_coarse or self._tests(samples[-1])):
            return Outcome.AGREES, self._agreement(samples[-1]), samples
        nearest = self._horizons(_CALIBRATED)[0]
        level = self._observer.unsettled_level(self._w(nearest), nearest)
        wide = samples
        if level == 1 and self._prediction.clock.power == 1:
            reason = f"the offset has not settled by t = {nearest}"
            reason += ", and farther out the engine's error hides the terms" * self.short_of_digits
            return Outcome.UNDECIDED, reason, samples
        if level is not None:
            wide = self._allowing_for(samples, level, _SAFETY)
            if all(x.passes for x in wide) and self._tests(wide[-1]):
                note = f", allowing for level {level}, which has not settled there"
                return Outcome.AGREES, self._agreement(wide[-1]) + note, wide
            wide = self._allowing_for(samples, level, _CAUTION)
        missed = level != 1 and all(x.tolerance.is_finite() and not x.passes for x in wide[1:])
        if missed and self._should_fit(wide[1].t):
            miss = significant(abs(wide[-1].error - wide[-1].next_terms), 2)
            allowed = rounded_up(wide[-1].tolerance, 2)
            reason = f"at t = {t} the iterate is off by {miss}, and the tolerance is {allowed}"
            return Outcome.DISAGREES, reason, wide
        reason = f"at t = {t} the later terms are not yet small beside the last one"
        if level is not None:
            reason = f"level {level} has not settled by t = {t}, so its asymptotics have not set in"
        if self.short_of_digits:
            reason += f", and {self._digits} digits do not resolve the last term farther out"
        return Outcome.UNDECIDED, reason, samples

    def _should_fit(self, t: Horizon) -> bool:
        far = self._measured_at
        return has_set_in(
            self._prediction,
            self._expansion.expression,
            t,
            lambda: self._observer.measure(self._w(far), far),
        )

    def _tests(self, sample: Sample) -> bool:
        return bool(self._share(sample) < _COARSEST)

    def _agreement(self, sample: Sample) -> str:
        margin = rounded_up(sample.tolerance, 2)
        if self._expansion.terms and self._tests(sample):
            margin = f"{rounded_up(self._share(sample), 2)} of the last term"
        return f"at t = {sample.t} the iterate fits to within {margin}"
