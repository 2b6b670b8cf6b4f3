"""Does the true iterate agree with an expansion? The numeric step of an asymptotic check.

Six horizons are chosen from the data, as far out as the engine's digits can resolve the last
term. Path-dependent constants are measured at the farthest. The constant of the remainder is
measured at the two nearest. The three between are the test, and nothing is fitted there.
"""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from flint import arb

from verify.asymptotics import Expansion, Expression, Monomial, Prediction
from verify.asymptotics.formula import Formula, enclosure, evaluated, symbols_in
from verify.asymptotics.observation import Observer
from verify.dynamics import Trajectory
from verify.errors import Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, precision, rounded_up

USUAL_REACH, FULL_REACH = 100.0, 300.0
"""Horizons are placed by log10 log10 t."""
_NEAREST = 0.6
_CALIBRATED, _TESTED = (0.0, 0.15), (0.5, 0.7, 0.85)
"""Places between the nearest horizon and the farthest."""
_NEAREST_SHARE = 0.4
_SAFETY = 2
"""The sum of a series is within twice a term, if each later term is at most half the one before."""
_RESOLUTION = 10**-6
"""The engine's error must be this small a share of the last term."""
_COARSEST = 0.25
"""A tolerance that is a larger share of the last term does not test that term."""
_MOST_DIGITS = 100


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
    """Those constants by name. Their radii are estimates."""
    measured_at: Horizon | None = None

    @property
    def span(self) -> str:
        """The range of t that was tested."""
        return f"t = {self.samples[0].t} to {self.samples[-1].t}" if self.samples else ""

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"


def confirm(
    prediction: Prediction,
    trajectory: Trajectory,
    expression: str | Expression,
    terms: int = 2,
    *,
    down_to: Monomial | None = None,
    as_bound: bool = False,
    sharper: Callable[[int], Trajectory] | None = None,
) -> Confirmation:
    """Test ``prediction.expand(expression, terms, down_to)`` on the trajectory.

    With ``as_bound``, the last term need not show in the iterates, since only an upper bound rests
    on it. ``sharper(digits)`` supplies the trajectory again if cancellation needs more digits.

    >>> from verify.claims import Case
    >>> from verify.model import Problem
    >>> case = Case(Problem("1,0;0,2"))
    >>> print(confirm(case.prediction, case.trajectory, "margin_gap").outcome)
    agrees
    """
    expansion = prediction.expand(expression, terms, down_to)
    reach, found = USUAL_REACH, None
    while True:
        try:
            with precision(prediction.working_digits + 2 * int(reach)):
                attempt = _Attempt(prediction, trajectory, expansion, down_to, as_bound, reach)
                found = attempt.confirmation()
            if found.outcome is Outcome.AGREES:
                return found
            if attempt.short_of_digits and trajectory.digits < _MOST_DIGITS:
                digits = min(_MOST_DIGITS, max(2 * trajectory.digits, 30))
                trajectory = sharper(digits) if sharper else Trajectory(prediction.problem, digits)
            elif not attempt.short_of_digits and reach < FULL_REACH:
                reach = FULL_REACH
            else:
                return found
        except Inconclusive as error:
            return found or Confirmation(
                Outcome.UNDECIDED, f"the engine stopped: {error}", expansion
            )


def _horizon(place: float) -> Horizon:
    """The horizon with log10 log10 t near ``place``, in round figures."""
    if place >= 12:
        return Horizon(1, 10 ** min(round(place), int(FULL_REACH)))
    return Horizon.near(
        float(f"{10**place:.3g}") if place > 2 else round(10**place, 1 if place < 1.3 else 0)
    )


class _Attempt:
    """One comparison, with one trajectory and one farthest horizon."""

    def __init__(
        self,
        prediction: Prediction,
        trajectory: Trajectory,
        expansion: Expansion,
        floor: Monomial | None,
        as_bound: bool,
        reach: float,
    ) -> None:
        self._prediction, self._expansion, self._floor = prediction, expansion, floor
        self._digits, self._as_bound = trajectory.digits, as_bound
        self._observer = Observer(prediction.solver)
        self._w = cache(lambda t: trajectory.at(t).balls())
        self._value = cache(lambda t: prediction.evaluate(expansion.expression, self._w(t), t))
        self._shown = [term.formula for term in expansion.terms]
        self._coefficients = [
            arb(1) if term.coefficient is None else enclosure(term.formula)
            for term in expansion.terms
        ]
        self._symbols: dict[Formula, Ball] = {}
        self._far = self._farthest(reach)
        if symbols_in([*self._shown, *(x for _, x in expansion.following.terms)]):
            self._measure()
            last = expansion.terms[-1:]
            if last and last[0].coefficient is None and abs(self._coefficients[-1]) > 0:
                self._far = self._farthest(reach)
                self._measure()
        self.short_of_digits = self._far < reach

    def _measure(self) -> None:
        t = _horizon(self._far)
        self._symbols = self._observer.measure(self._w(t), t)
        self._coefficients = evaluated(self._shown, self._symbols)

    def _last_term(self, t: Horizon) -> Ball | None:
        """The size of the smallest thing that is asserted."""
        expansion = self._expansion
        if expansion.terms:
            return abs(self._coefficients[-1]) * expansion.terms[-1].monomial.size_at(t)
        scale = self._floor or expansion.remainder
        return None if scale is None else scale.size_at(t)

    def _resolves(self, place: float) -> bool:
        t = _horizon(place)
        last = self._last_term(t)
        return last is None or bool(self._value(t).rad() < _RESOLUTION * last.mid())

    def _farthest(self, reach: float) -> float:
        """The farthest place where the engine's error is far below the last term."""
        if self._resolves(reach):
            return reach
        low, high = _NEAREST + 0.4, reach
        while high - low > (0.02 if low < 12 else 1):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self._resolves(middle) else (low, middle)
        return low

    def _horizons(self, shares: tuple[float, ...]) -> list[Horizon]:
        settled = float((4 * self._observer.settling_time(1)).log()) / math.log(10)
        near = max(_NEAREST_SHARE * self._far, min(settled, self._far + math.log10(_NEAREST_SHARE)))
        if self._far >= 12:
            near = min(near, self._far - 8)
        return [_horizon(near + share * (self._far - near)) for share in shares]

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

        used = min(range(max(1, usable - 1)), key=lambda k: tail(tested[0], k).mid())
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
        for t in calibrated if rest is not None else ():
            first = sample(t, arb(0))
            constant = constant.max((first.error - first.next_terms).abs_lower() / rest.size_at(t))
        return [sample(t, constant) for t in tested]

    def _allowing_for(self, sample: Sample, unsettled: int) -> Sample:
        """Widen the tolerance by all that the levels which have not settled do to the quantity."""
        t = sample.t
        settled = self._observer.without_transients(self._w(t), t, unsettled)
        effect = sample.value - self._prediction.evaluate(self._expansion.expression, settled, t)
        wider = sample.tolerance + _SAFETY * (abs(effect) + abs(sample.next_terms))
        return Sample(t, sample.value, sample.error, sample.next_terms, wider.abs_upper())

    def _share(self, sample: Sample) -> Ball:
        last = self._last_term(sample.t)
        return arb(0) if last is None else sample.tolerance / last

    def confirmation(self) -> Confirmation:
        samples = self._samples()
        outcome, reason, samples = self._judged(samples)
        shown = {x.data: self._symbols[x] for x in symbols_in(self._shown)}
        return Confirmation(
            outcome,
            reason,
            self._expansion,
            tuple(samples),
            self._digits,
            tuple(self._coefficients),
            dict(sorted(shown.items(), key=lambda pair: (pair[0][0], len(pair[0]), pair[0]))),
            _horizon(self._far) if shown else None,
        )

    def _judged(self, samples: list[Sample]) -> tuple[Outcome, str, list[Sample]]:
        far, undecided = samples[-1].t, Outcome.UNDECIDED
        if not all(sample.value.is_finite() for sample in samples):
            return undecided, f"the quantity has no finite value near t = {far}", samples
        if not all(x.is_finite() for x in self._coefficients):
            return (
                undecided,
                f"the path's constants have not settled by t = {_horizon(self._far)}",
                samples,
            )
        if not all(sample.error.is_finite() for sample in samples):
            return (
                undecided,
                f"a logarithm in the expansion is not yet positive at t = {far}",
                samples,
            )
        if not self._as_bound and not self._resolves(self._far):
            return (
                undecided,
                f"the last term is lost in the engine's error at {self._digits} digits",
                samples,
            )
        must_show = bool(self._expansion.terms) and not self._as_bound
        if all(x.passes for x in samples) and (
            not must_show or self._share(samples[-1]) < _COARSEST
        ):
            return Outcome.AGREES, self._agreement(samples[-1]), samples
        nearest = self._horizons(_CALIBRATED)[0]
        level = self._observer.unsettled_level(self._w(nearest), nearest)
        if level is not None:
            samples = [self._allowing_for(sample, level) for sample in samples]
            if all(x.passes for x in samples) and self._share(samples[-1]) < _COARSEST:
                note = f", allowing for level {level}, which has not settled there"
                return Outcome.AGREES, self._agreement(samples[-1]) + note, samples
        if level != 1 and all(x.tolerance.is_finite() and not x.passes for x in samples[1:]):
            miss = rounded_up(samples[-1].error - samples[-1].next_terms)
            allowed = rounded_up(samples[-1].tolerance)
            return (
                Outcome.DISAGREES,
                f"at t = {far} the iterate is off by {miss}, where the next terms allow {allowed}",
                samples,
            )
        if level is not None:
            return (
                undecided,
                f"level {level} has not settled by t = {far}, so its asymptotics have not set in",
                samples,
            )
        if must_show and not abs(self._coefficients[-1]) > 0:
            return (
                undecided,
                "the last coefficient depends on the path, and cannot be told from zero on this one",
                samples,
            )
        return (
            undecided,
            f"at t = {far} the later terms are not yet small beside the last one",
            samples,
        )

    def _agreement(self, sample: Sample) -> str:
        if not self._expansion.terms or not self._share(sample) < _COARSEST:
            return f"at t = {sample.t} the iterate is within {rounded_up(sample.tolerance)} of the prediction"
        return f"at t = {sample.t} the next terms explain the error to {rounded_up(self._share(sample), 2)} of the last term"
