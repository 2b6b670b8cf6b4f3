"""Runs that take every step at any precision, and start again with more digits where they must."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, array
from verify.dynamics.follower import MAX_GUARD_DIGITS, Iterate
from verify.dynamics.stepped.audit import OPENING, audit_steps
from verify.dynamics.stepped.precise_objective import PreciseObjective
from verify.dynamics.stepped.run import BLOW_UP, require_steps, step_count, with_floats
from verify.dynamics.stepped.tracked import SHADOW_DIGITS, Rounded, Undecided, tracked
from verify.errors import Diverged, Inapplicable, Inconclusive
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Horizon, Problem
from verify.model.risk import plain_path
from verify.numbers import Ball, ball, meant, precision, to_mpf
from verify.optimisers.rule import Rule
from verify.progress import tell
from verify.user_code import describe

_CAUTION = 10**4
"""Where equal formulas part only by rounding, the shadow is one sample of the error, no more."""
_FIRST_GUARD = 20
"""Enough for a million steps that each add an error, on an iterate of size 1e10."""


class TooCostly(Inconclusive):
    """The run would pass its limit on work."""


class TooLong(TooCostly):
    """It would do so even if it needed no extra digits."""


class NeedsFloats(Inconclusive):
    """A user's rule does something that only floats can do."""


class _TooCoarse(Exception):
    """The run needs more digits. The text says why."""


def step_work(problem: Problem, digits: int, reads_rows: bool) -> float:
    """The work of one step at this precision, in units of about one operation on a number."""
    data = problem.data
    pulls, losses = problem.rule.cost(data.size, data.examples)
    row = 5 if problem.loss in (LOGISTIC, EXPONENTIAL) else 30
    operations = 15 + 12 * data.dimension + (pulls + losses) * (row + data.dimension / 8)
    operations += 3 * data.size * data.dimension * reads_rows  # A product or two with the data.
    return operations * math.pow(math.hypot(1, digits / 250), 1.5)


class PreciseRun:
    """The path of a rule that takes every step, with an estimated error below 10^−digits.

    The error comes from the greatest distance so far between w and its shadow, which rounding
    has harmed far more than w. No attempt may take more than ``work``.

    >>> run = PreciseRun(Problem("1,1;1,-1", step="1/4", optimizer="sign"), 40, 1e6)
    >>> [float(x) for x in run.at(Horizon(8)).w]
    [2.0, 0.0]
    """

    def __init__(self, problem: Problem, digits: int, work: float) -> None:
        require_steps(problem)
        self.problem, self._digits, self._work = problem, digits, work
        self._guard, self._cause, self._reads_rows = _FIRST_GUARD, "", False
        self._reached: float = math.inf
        self._failure: tuple[int, Inconclusive] | None = None

    @property
    def _precision(self) -> int:
        return self._digits + self._guard + SHADOW_DIGITS

    def require(self, horizon: Horizon) -> int:
        """The horizon as an integer, unless it is already known to be out of reach."""
        end = step_count(self.problem, horizon)
        if self._failure and end >= self._failure[0]:
            raise self._failure[1]
        work = step_work(self.problem, self._precision, self._reads_rows)
        if end > (most := int(self._work / work)):
            steps = f"about {int(float(f'{most:.2g}')):,} steps"
            if self._cause:
                raise TooCostly(f"{self._cause}, and with more the limit on work is {steps}.")
            raise TooLong(f"the limit on work in balls is {steps} on this data.")
        return end

    def at(self, horizon: Horizon) -> Iterate:
        """The iterate after ``horizon`` steps."""
        while True:
            end = self.require(horizon)
            try:
                with precision(self._precision):
                    w, error = self._advance(end)
                    return Iterate(horizon, tuple(map(to_mpf, w)), to_mpf(error))
            except NeedsFloats as failure:
                self._failure = self._t, failure
            except _TooCoarse as coarse:
                self._cause = f"{coarse} with {self._guard} extra digits"
                if self._guard == MAX_GUARD_DIGITS:
                    self._failure = self._t, Inconclusive(f"{self._cause}, which is the limit.")
                # Chaos loses digits at a steady rate.
                growth = min(max(2, 1.25 * end / max(self._t, 1)), 6)
                self._guard = min(int(self._guard * growth), MAX_GUARD_DIGITS)

    def _advance(self, end: int) -> tuple[Balls, Ball]:
        if end <= self._reached:
            self._path, self._t, self._spread = self._steps(), -1, arb(0)
            self._points: dict[int, Balls] = {}
        self._reached = math.inf  # After an error, the run must start again.
        points = {t: w for t, w in self._points.items() if t <= OPENING or t >= end - 2}
        factor = _CAUTION * arb(self.problem.data.dimension).sqrt()
        allowed = arb(10) ** -self._digits / factor
        while self._t < end:
            self._t += 1
            w = self._next()
            if self._t % 16 == 0:
                tell(f"step {self._t:,} of {end:,}")
            if self._t == 1:
                self.require(Horizon(end))  # The first step shows what a step costs.
            for x in w:
                if not (gap := abs(x.shadow - x.value).mid()) <= self._spread:
                    self._check_size(x.value)
                    self._spread = gap
                    # An error that is small beside a growing w waits: the run may be diverging.
                    self._check_error(allowed * abs(x.value).max(arb(1)), gap)
            if self._t <= OPENING or self._t >= end - 2:
                points[self._t] = array(x.value.mid() for x in w)
        self._check_error(allowed, self._spread)
        if self.problem.rule.built_in or self.problem.rule.law:
            audit_steps(self.problem, points)
        self._reached, self._points = end, points
        return points[end], (self._spread * factor).upper()

    def _check_size(self, x: Ball) -> None:
        if abs(x) < BLOW_UP:
            return
        problem = self.problem
        if not (x.is_finite() or problem.rule.built_in):
            raise NeedsFloats(f"at step {self._t} {problem.rule} gave no finite number.")
        scale = 1 + problem.step * (1 + problem.data.largest_entry) + sum(map(abs, problem.init))
        if not x.is_finite():
            raise _TooCoarse("a step lost every digit")
        if abs(x) > BLOW_UP * ball(scale):
            raise Diverged(
                f"{problem.rule} diverges: by step {self._t} the iterates had grown by a factor "
                "of 1e150. Use a smaller step."
            )

    def _check_error(self, allowed: Ball, error: Ball) -> None:
        if not error < allowed:
            raise _TooCoarse(
                f"the path is chaotic or sensitive: by step {self._t} errors outgrow a run"
            )

    def _steps(self) -> Iterator[Balls]:
        rule: Rule = self.problem.rule
        if not rule.law:
            rule = with_floats(rule, lambda setting: tracked(meant(setting)))
        start = array(map(tracked, self.problem.init))
        yield start
        objective = PreciseObjective(self.problem)
        for w in plain_path(self.problem, objective.vector(start), objective, rule):
            self._reads_rows |= bool(objective.exposed)
            if rule.built_in:
                yield w
            elif np.shape(w) == start.shape:
                yield array(map(tracked, w))
            else:
                raise ValueError("the iterate has the wrong shape")

    def _next(self) -> Balls:
        rule, t = self.problem.rule, self._t
        try:
            return next(self._path)
        except Undecided:
            raise _TooCoarse(
                f"step {t} turns on a tie: two numbers are not known to be equal, and do not part"
            ) from None
        except Rounded as met:
            raise NeedsFloats(
                f"at step {t} {rule} used the float {met}, which has been rounded. For more "
                "digits, work it out from a setting or from objective.number."
            ) from None
        except (Exception, SystemExit) as error:
            if not rule.built_in:
                where = describe(error, rule.source[0] or Path())
                raise NeedsFloats(f"at step {t} {rule} needs floats: {where}.") from None
            if isinstance(error, ZeroDivisionError):
                raise Inapplicable(
                    f"step {t} of {rule} is not defined: it divides by a gradient that is "
                    "exactly 0. Start elsewhere."
                ) from None
            raise
