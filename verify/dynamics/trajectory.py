"""The true iterate of an optimiser at any horizon."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import arb

from verify.dynamics.panels.arc import Arc
from verify.dynamics.panels.audit import audit
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.pieces import Panel, Steps
from verify.dynamics.panels.run import CAUTION, Oscillates, Run, TooCoarse
from verify.dynamics.panels.system import System
from verify.errors import Inconclusive, InputError
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, precision, short, to_mpf

MAX_GUARD_DIGITS = 1000
"""The most extra digits that the engine spends on a path that magnifies its errors."""

_REMEMBERED = 200
"""How many iterates are kept. The checks of one case ask for the same few horizons."""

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


class Trajectory:
    """The path of ``problem``'s optimiser, computed on demand and kept for later horizons.

    The error of an iterate is below 10^−digits. If the loss has no exponential tail, it is below
    10^−digits · max(1, ‖w‖). Raises ``Diverged``, or ``Inconclusive`` with the limit named.
    No iterate is handed out before the path has passed an audit against its recurrence.

    >>> from verify.numbers import fixed
    >>> path = Trajectory(Problem("1,0;1,1", loss="exp", step="1/4"))
    >>> [fixed(x, 20) for x in path.at("1e100").w]
    ['228.87667869374554010572', '5.41399588319393341902']
    """

    def __init__(self, problem: Problem, digits: int = 30) -> None:
        if digits < 1:
            raise InputError("ask for at least one digit.")
        self.problem, self.digits = problem, digits
        self._plain = _Follower(problem, digits)
        self._periodic: _Follower | None = None
        self._known: dict[Horizon, Iterate] = {}

    def at(self, horizon: Horizon | int | str) -> Iterate:
        """The iterate after ``horizon`` steps."""
        horizon = Horizon.parse(horizon)
        if horizon not in self._known:
            if len(self._known) == _REMEMBERED:
                self._known.clear()
            self._known[horizon] = self._follow(horizon)
        return self._known[horizon]

    @property
    def reach(self) -> Horizon:
        """The last horizon that the rule can be followed to."""
        return self._plain.system.clock.reach

    def metric(self, horizon: Horizon | int | str) -> tuple[Ball, ...]:
        """AdaGrad's √G + ε for each coordinate, where G sums the updates before ``horizon``."""
        if (law := self._plain.system.law).divisor != "root":
            raise InputError(f"{self.problem.rule} has no metric of its own.")
        self.at(horizon)  # For its audit.
        found, squares = self._plain.read(Horizon.parse(horizon))
        with precision(self.digits + Horizon.parse(horizon).extra_digits + 20):
            roots = [x.nonnegative_part().sqrt() for x in squares] or [arb(0)] * len(found.w)
            return tuple(root + ball(law.epsilon) for root in roots)

    def _follow(self, horizon: Horizon) -> Iterate:
        try:
            return self._plain.at(horizon)
        except Oscillates as ringing:
            if self._periodic is None:
                self._periodic = _Follower(self.problem, self.digits, ringing.period)
            return self._periodic.at(horizon)
        except Inconclusive:
            law = self._plain.system.law
            product = self.problem.step * law.decay
            if law.schedule or law.continuous or product <= 2 * (1 + law.momentum):
                raise
            raise Inconclusive(
                f"the step times the weight decay is {short(product, 6, longest=20)}, so the "
                "decay alone overshoots more at each step. Use a smaller step."
            ) from None

    def pieces(self, until: Horizon | int | str) -> list[Steps | Panel]:
        """The path from step 0 to ``until`` or beyond, for descent and its momentum rules."""
        clock = self._plain.system.clock
        if clock.continuous or clock.updates > 1 or clock.law.divisor:
            raise InputError(f"the path of {self.problem.rule} does not come in pieces.")
        moment, _ = clock.moment(Horizon.parse(until))
        self._plain.ask(lambda run: run.extend(moment, patient=True))
        self._plain.at(Horizon.parse(until))  # For its audit.
        pieces: list[Steps | Panel] = []
        for piece in self._plain.run.pieces if moment.count != 0 else ():
            pieces.append(piece.piece())
            if piece.reaches(moment):
                break
        return pieces


class _Follower:
    """A run that starts again with more digits whenever its error grows too large."""

    def __init__(self, problem: Problem, digits: int, period: int = 1) -> None:
        self._problem, self._period, system = problem, period, System(problem, period)
        self.system, self._digits, self._budget = system, digits, Budget(system, digits)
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
        self._milestones = list(_MILESTONES)
        self._audited: set[object] = set()
        return Run(self.system, self._budget, allowed, panels, steps, self._spare)

    def at(self, horizon: Horizon) -> Iterate:
        """The iterate, once the milestones before it and the piece that holds it are audited."""
        if (spare := self.system.spare_digits(horizon)) > self._spare:
            self._spare, self._budget = spare, Budget(self.system, self._digits + spare)
            self.run = self._new_run()
        found = self.read(horizon)
        piece = self.run.last_read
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

        period = self._period if isinstance(self.run.last_read, Arc) else None
        audit(self._problem, read, latest[0].t, max(self._digits, 8), period)

    def read(self, horizon: Horizon, places: int = 0) -> _Reading:
        """The iterate and AdaGrad's sums of squares, with no audit."""
        moment = self.system.clock.moment(horizon, places)
        whole, error = self.ask(lambda run: run.at(*moment))
        w, squares = np.split(whole, [self.system.dimension])
        with precision(20):
            error = error.upper()
            epsilon = ball(self.system.law.epsilon)
            roots = [abs(x).sqrt() for x in squares]
            # The error covers √G + ε, relative to its size.
            gaps = [(root + epsilon) * error for root in roots]
            radii = [
                (gap * (2 * root + gap)).upper() for gap, root in zip(gaps, roots, strict=True)
            ]
        found = Iterate(horizon, tuple(map(to_mpf, w)), to_mpf(error))
        return found, tuple(map(arb, squares, radii))

    def ask(self, question: Callable[[Run], _Answer]) -> _Answer:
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
