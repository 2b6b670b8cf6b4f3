"""Reading audited iterates from a run, in balls or in floats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls
from verify.dynamics.floats.field import Field
from verify.dynamics.floats.opening import Opening
from verify.dynamics.floats.run import FloatPath
from verify.dynamics.panels.audit import audit
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import Clock, Moment
from verify.dynamics.panels.run import CAUTION, Run, TooCoarse
from verify.dynamics.panels.system import System
from verify.dynamics.panels.walk import Walk
from verify.errors import Inconclusive
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, precision, rounded_up, to_mpf

MAX_GUARD_DIGITS = 1000
"""The most extra digits that the engine spends on a path that magnifies its errors."""

_WORST_IN_FLOATS = 1e-3

_MILESTONES = (Horizon(0), Horizon(1), Horizon(2), Horizon(1, 4), Horizon(1, 9))
"""Where every run that gets so far is audited. Far out, a path may have forgotten its errors."""

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Iterate:
    """w(t) as mpmath numbers, with an estimate of its distance from the true iterate."""

    t: Horizon
    w: tuple[Any, ...]
    error: Any

    def balls(self) -> tuple[Ball, ...]:
        """Each coordinate widened by ``error``. The midpoints keep every digit."""
        radius = ball(self.error)
        return tuple(arb(ball(x), radius) for x in self.w)


_Reading: TypeAlias = tuple[Iterate, tuple[Ball, ...]]


class Follower(ABC):
    """What the two kinds of run share: the clock, and the audit of what they hand out."""

    run: Run | FloatPath

    def __init__(self, problem: Problem, digits: int, clock: Clock) -> None:
        self._problem, self._digits, self.clock = problem, digits, clock
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._milestones = list(_MILESTONES)
        self._audited: set[int] = set()

    @abstractmethod
    def _at(self, moment: Moment, updates: int) -> tuple[Balls, Ball]: ...

    def at(self, horizon: Horizon) -> Iterate:
        """The iterate, once the milestones before it and the piece that holds it are audited."""
        found = self.read(horizon)
        piece = id(self.run.last_read)
        if piece not in self._audited and horizon not in _MILESTONES:
            self._audit(found)
            self._audited.add(piece)
        while self._milestones and (t := self._milestones[0]) <= horizon:
            self._audit(self.read(t))
            self._milestones.remove(t)
        return found[0]

    def _audit(self, latest: _Reading) -> None:
        def read(t: Horizon, places: int) -> tuple[Ball, ...]:
            found, squares = latest if (t, places) == (latest[0].t, 0) else self.read(t, places)
            return found.balls() + squares

        period = None if isinstance(self.run.last_read, Walk | Opening) else self.clock.period
        audit(self._problem, read, latest[0].t, max(self._digits, 8), period)

    def read(self, horizon: Horizon, places: int = 0) -> _Reading:
        """The iterate and AdaGrad's sums of squares, with no audit."""
        whole, error = self._at(*self.clock.moment(horizon, places))
        w, squares = np.split(whole, [len(self._problem.init)])
        with precision(20):
            error = error.upper()
            epsilon = ball(self.clock.law.epsilon)
            roots = [abs(x).sqrt() for x in squares]
            # The error covers √G + ε, relative to its size.
            gaps = [(root + epsilon) * error for root in roots]
            radii = [
                (gap * (2 * root + gap)).upper() for gap, root in zip(gaps, roots, strict=True)
            ]
        found = Iterate(horizon, tuple(map(to_mpf, w)), to_mpf(error))
        return found, tuple(map(arb, squares, radii))


class FloatFollower(Follower):
    """A run in floats. With ``or_fewer`` it goes on once it has lost some of the digits."""

    def __init__(self, problem: Problem, digits: int, or_fewer: bool) -> None:
        super().__init__(problem, digits, Clock(problem, 1))
        field = Field(problem, self.clock)
        # An error acts as its estimate assumes only while it moves every margin by little.
        linear = min(_WORST_IN_FLOATS, 0.1 / float(field.lengths.max()))
        self._worst = linear if or_fewer else min(10.0**-digits / 2, linear)
        self.run = FloatPath(field, min(10.0 ** -max(digits, 6) / 2, linear / 1000), self._worst)

    def _at(self, moment: Moment, updates: int) -> tuple[Balls, Ball]:
        w, error = self.run.at(moment)
        if not error < self._worst:
            raise Inconclusive(f"floats have an error of {rounded_up(error, 2)} at t = {moment}.")
        return w, error


class BallFollower(Follower):
    """A run that starts again with more digits whenever its error grows too large."""

    run: Run

    def __init__(self, problem: Problem, digits: int, period: int = 1) -> None:
        self.system = system = System(problem, period)
        super().__init__(problem, digits, system.clock)
        self._budget = Budget(system, digits)
        self._guard = 4 + math.ceil(-math.log10(1 - system.momentum))
        self._guard += CAUTION * (
            not system.loss.convex or (system.cyclic and not system.contracts)
        )
        self._step_guard = self._guard + 8 + CAUTION * (not system.contracts)
        self._spare = system.spare_digits(Horizon(1))
        self.run = self._new_run()

    def _new_run(self) -> Run:
        with precision(20):
            allowed = arb(10) ** -self._digits / 2
        digits = max(self._digits, 8)
        panels, steps = digits + self._guard, digits + self._step_guard
        self._start_afresh()
        return Run(self.system, self._budget, allowed, panels, steps, self._spare)

    def at(self, horizon: Horizon) -> Iterate:
        """The audited iterate. A later horizon may need a run with more spare digits."""
        if (spare := self.system.spare_digits(horizon)) > self._spare:
            self._spare, self._budget = spare, Budget(self.system, self._digits + spare)
            self.run = self._new_run()
        return super().at(horizon)

    def _at(self, moment: Moment, updates: int) -> tuple[Balls, Ball]:
        return self.ask(lambda run: run.at(moment, updates))

    def ask(self, question: Callable[[Run], _Answer]) -> _Answer:
        """Put a question to the run, and start it again for as long as it is too coarse."""
        while True:
            try:
                return question(self.run)
            except TooCoarse as coarse:
                if self._step_guard > MAX_GUARD_DIGITS:
                    raise Inconclusive(
                        f"the iterates are chaotic: they magnify errors past the limit of "
                        f"1e{MAX_GUARD_DIGITS}. Use a smaller step or an earlier horizon."
                    ) from None
                if self.run.has_panels:
                    self._guard += max(4, self._guard // 2, coarse.lacking + 3)
                self._step_guard = max(2 * self._step_guard, self._guard + 8 + CAUTION)
                self.run = self._new_run()
