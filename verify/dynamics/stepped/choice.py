"""The choice between balls and floats, for a run that takes every step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verify.dynamics.follower import Iterate
from verify.dynamics.stepped.precise import NeedsFloats, PreciseRun, TooLong
from verify.dynamics.stepped.run import FloatRun, require_steps, step_count, step_limit
from verify.dynamics.trajectory import MANY_ENTRIES
from verify.errors import Diverged, Inconclusive, OutOfReach
from verify.model import Horizon, Problem
from verify.optimisers.adagrad import Adagrad
from verify.optimisers.normalized import Normalized

USUAL_DIGITS = 30
CHEAP_WORK = 2e6
"""What a run in balls may cost when no digits were asked for: a few seconds."""
MOST_WORK = 1e8
"""What it may cost when they were: a few minutes."""

_FLOAT_DIGITS = 13
"""The shadows of a float run start farther from it than this."""


@dataclass(frozen=True)
class Stepped:
    """Iterates that come from one kind of number."""

    iterates: tuple[Iterate, ...]
    in_floats: bool
    shortfall: Inconclusive | None = None
    """Why balls did not give the digits."""
    refusal: Inconclusive | None = None
    """Why the engine for huge t did not, if the problem has a law."""

    @property
    def lost(self) -> bool:
        """Whether an error reaches the second decimal place."""
        return any(200 * one.error > 1 for one in self.iterates)


class SteppedRun:
    """A path to ``digits`` where that is cheap, or where they were ``asked`` for and can be had.

    Otherwise it is in floats, and only each iterate's error says how many digits are right.
    """

    def __init__(self, problem: Problem, digits: int, asked: bool = False) -> None:
        self.problem, self.digits, self.asked = problem, digits, asked
        self._known: dict[Horizon, Iterate] = {}
        self.furthest = Stepped((), in_floats=False)
        """The longest stretch of iterates that was read, in order of t. An error leaves it."""

    @cached_property
    def _floats(self) -> FloatRun:
        return FloatRun(self.problem)

    @cached_property
    def _balls(self) -> PreciseRun:
        return PreciseRun(self.problem, self.digits, MOST_WORK if self.asked else CHEAP_WORK)

    def at(self, horizon: Horizon | int | str) -> Iterate:
        """The iterate after ``horizon`` steps."""
        horizon = Horizon.parse(horizon)
        if horizon not in self._known:
            self._known[horizon] = self.over([horizon]).iterates[0]
        return self._known[horizon]

    def over(self, horizons: Sequence[Horizon]) -> Stepped:
        """The iterates at all these horizons, in the order given."""
        require_steps(self.problem)
        last = max(horizons, key=lambda t: step_count(self.problem, t))
        if self.digits <= _FLOAT_DIGITS:
            try:
                rough = self._read(self._floats, horizons)
                if all(one.error * 10**self.digits < 1 for one in rough.iterates):
                    return rough
            except (Inconclusive, Diverged):
                pass  # Balls have a wider range.
        try:
            self._balls.require(last)
            return self._read(self._balls, horizons)
        except Inconclusive as error:
            shortfall = error
        found = self._read(self._floats, horizons, shortfall)
        if found.lost and self.asked and not isinstance(shortfall, TooLong | NeedsFloats):
            raise shortfall
        return found

    def _read(
        self,
        run: FloatRun | PreciseRun,
        horizons: Sequence[Horizon],
        shortfall: Inconclusive | None = None,
    ) -> Stepped:
        found: dict[Horizon, Iterate] = {}
        in_floats = isinstance(run, FloatRun)
        try:
            for t in sorted(set(horizons)):
                found[t] = run.at(t)
        finally:
            if len(found) >= len(self.furthest.iterates) + in_floats:  # Balls win a tie.
                self.furthest = Stepped(tuple(found.values()), in_floats, shortfall)
        return Stepped(tuple(found[t] for t in horizons), in_floats, shortfall)

    def instead(self, horizons: Sequence[Horizon], refusal: Inconclusive) -> Stepped:
        """The iterates that the engine for huge t refused. Raises its refusal if this fails too."""
        if not may_step(self.problem):
            raise refusal
        try:
            found = self.over(horizons)
        except (Inconclusive, OutOfReach):
            raise refusal from None
        if found.lost and (self.asked or not _answers_in_floats(self.problem)):
            raise refusal
        return replace(found, refusal=refusal)


def takes_steps(problem: Problem, last: Horizon, asked: bool = False) -> bool:
    """Whether a run to ``last`` takes every step: it must, or panels would cost far more."""
    if problem.law is None:
        return True
    is_large = problem.data.size * problem.data.dimension > MANY_ENTRIES
    is_near = last <= Horizon(step_limit(problem))
    return is_large and is_near and not asked and _answers_in_floats(problem)


def may_step(problem: Problem) -> bool:
    """Whether taking every step may succeed where the engine for huge t refuses.

    Those of the paper's rules it takes itself, with as many digits, unless the data is large.
    """
    if not (law := problem.law) or law.continuous:
        return False
    beyond = problem.extras or law.divisor or law.lookahead or law.schedule
    return bool(beyond) or problem.data.is_large


def _answers_in_floats(problem: Problem) -> bool:
    """Whether callers may count on a float run of it, though it has a law."""
    return type(problem.rule) in (Adagrad, Normalized) and not problem.extras
