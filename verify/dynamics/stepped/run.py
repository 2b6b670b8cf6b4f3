"""Runs that take every step in floats, with an estimate of what rounding did to them.

Two shadow runs go beside the real one, on data and starts that are nudged in opposite directions
by far more than rounding can move them. Where a path magnifies errors, or turns on a tie, the
shadows part from it, and the error estimate grows with the gap.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from itertools import islice, repeat
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from verify.dynamics.follower import Iterate
from verify.dynamics.stepped.audit import OPENING, audit_steps
from verify.dynamics.stepped.objective import Objective, as_float
from verify.errors import Diverged, Inconclusive, InputError, OutOfReach, VerifyError
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.losses.loss import Floats
from verify.model import Horizon, Problem
from verify.model.risk import plain_path
from verify.numbers import ball, to_mpf
from verify.optimisers import far_reaching
from verify.optimisers.rule import GENERATOR, Rule
from verify.progress import tell
from verify.user_code import describe

MAX_STEPS = 10**7
_T = TypeVar("_T", Rule, Objective)

_ROUNDING = 2.0**-53
NUDGE = 512 * _ROUNDING
SAFETY = 4
BLOW_UP = 1e150
_BLOCK = 64
"""How many steps are looked at together. Each counts: shadows that part at a tie may soon meet."""


def step_limit(problem: Problem) -> int:
    """The most steps that a run may take: 10^7, or fewer where a step is costly.

    >>> step_limit(Problem("1,0;1,1", optimizer="adam"))
    10000000
    """
    data = problem.data
    pulls, losses = problem.rule.cost(data.size, data.examples)
    cost = pulls * (data.dimension + 40) / 20_000
    if problem.loss not in (LOGISTIC, EXPONENTIAL):
        cost += 10 + losses
    steps = max(1, int(MAX_STEPS / max(1, cost)))
    return int(steps - steps % 10 ** (len(str(steps)) - 1))


def step_count(problem: Problem, horizon: Horizon) -> int:
    """The horizon as an integer, or an error that states the limit."""
    limit = step_limit(problem)
    if horizon.steps is None or horizon.steps > limit:
        raise OutOfReach(
            f"{problem.obstacle or f'this run of {problem.rule} takes every step'}, and "
            f"t = {horizon} is past its limit of {limit:,} steps on this data. Ask for fewer."
            + f" These reach huge t: {', '.join(far_reaching())}."
            * (not problem.rule.law)
        )
    return horizon.steps


def require_steps(problem: Problem) -> None:
    """Refuse a flow, whose path is not made of steps."""
    if (law := problem.rule.law) and law.continuous:
        if problem.obstacle:
            raise Inconclusive(
                "gradient flow with weight decay is followed only on a loss that is known to be "
                "convex. Use gd."
            )
        raise InputError(f"{problem.rule} is not run in floats. Use Trajectory for it.")


def float_run(problem: Problem, at: Iterable[Horizon | int | str]) -> tuple[Iterate, ...]:
    """Run the problem's rule in floats, and return w at each horizon, in the order given.

    >>> float(float_run(Problem("1,3", step="1/4", optimizer="sign"), [8])[0].w[1])
    2.0
    """
    horizons, run = [Horizon.parse(t) for t in at], FloatRun(problem)
    for horizon in sorted(horizons, key=lambda t: step_count(problem, t)):
        run.at(horizon)
    return tuple(map(run.at, horizons))


class FloatRun:
    """The path of a rule that takes every step. It goes on from the latest horizon asked for."""

    def __init__(self, problem: Problem) -> None:
        require_steps(problem)
        self.problem, self.digits = problem, 15
        self._known: dict[Horizon, Iterate] = {}
        self._reached: int | None = None

    def at(self, horizon: Horizon | int | str) -> Iterate:
        """The iterate after ``horizon`` steps."""
        horizon = Horizon.parse(horizon)
        if horizon not in self._known:
            try:
                with np.errstate(all="ignore"):
                    w, error = self._advance(step_count(self.problem, horizon))
            except FloatingPointError:
                raise Inconclusive(f"{self.problem.rule} underflows in floats.") from None
            point = tuple(to_mpf(ball(x)) for x in w.tolist())
            self._known[horizon] = Iterate(horizon, point, to_mpf(ball(error)))
        return self._known[horizon]

    def _advance(self, end: int) -> tuple[Floats, float]:
        problem, t = self.problem, self._reached
        if t is None or end < t:
            self._steps, self._spread, self._size, t = shadowed_path(problem), 0.0, 0.0, -1
            self._points: dict[int, Floats] = {}
        self._reached = None  # After an error, the run must start again.
        points = {k: w for k, w in self._points.items() if k <= OPENING or k >= end - 2}
        while t < end:
            block = np.array(list(islice(self._steps, min(_BLOCK, end - t))))
            first, t = t + 1, t + len(block)
            tell(f"step {t:,} of {end:,}")
            if not (sound := np.abs(block).max((1, 2)) < BLOW_UP).all():
                raise _blow_up(problem, first + int(sound.argmin()))
            self._spread = max(self._spread, _longest(block[:, 1:] - block[:, :1]))
            self._size = max(self._size, _longest(block[:, 0]))
            if first <= OPENING or t >= end - 2:
                kept = enumerate(block[:, 0], first)
                points |= {k: w for k, w in kept if k <= OPENING or k >= end - 2}
        rule = problem.rule
        if rule.built_in or rule.law:  # Any other may need floats.
            audit_steps(problem, points)
        self._reached, self._points = end, points
        # The shadows share the rounding of the sums, which may all lean one way.
        roundings = float(end + 1)
        if rule.law.normalised if rule.law else not rule.built_in:
            # So may that of the logarithms which scale the moves. They are as large as margins.
            longest_row = math.sqrt(problem.data.longest_squared)
            roundings += longest_row * _longest(points[end] - points[0])
        return points[end], SAFETY * (self._spread + roundings * _ROUNDING * self._size)


def _longest(vectors: Floats) -> float:
    return math.sqrt((vectors * vectors).sum(-1).max())


def _blow_up(problem: Problem, t: int) -> VerifyError:
    if (law := problem.rule.law) and law.divisor == "length" and not problem.weight_decay:
        return Inconclusive(
            f"by step {t} the gradient is 0 as far as floats can tell, so {problem.rule} has no "
            "direction to take."
        )
    doubt = "" if problem.loss.decreasing else ", or met a margin where the loss does not fall"
    return Diverged(
        f"{problem.rule} diverges: by step {t} the iterates left the floats{doubt}. "
        "Use a smaller step."
    )


def shadowed_path(problem: Problem) -> Iterator[Floats]:
    """w(0), w(1), … of the run and of its two shadows, as the rows of one array."""
    rule, objective, noise = problem.rule, Objective.of(problem), np.random.default_rng(0)

    def shadowed(values: Floats) -> Floats:
        nudges = NUDGE * noise.uniform(-1, 1, values.shape) * values
        return np.stack([values, values + nudges, values - nudges])

    rows = shadowed(objective.rows)
    starts = shadowed(np.array([as_float(x, "the start") for x in problem.init]))
    shifts = None if objective.shifts is None else shadowed(objective.shifts)
    yield starts
    if rule.built_in or rule.law:
        yield from plain_path(problem, starts, replace(objective, rows=rows, shifts=shifts), rule)
        return
    own = []
    for k, by in enumerate((0, NUDGE, -NUDGE)):
        # A user's rule may turn on its step or a setting alone, so these are nudged too.
        nudged = (1 + by).__mul__ if by else float
        seen = replace(objective, rows=rows[k], shifts=None if shifts is None else shifts[k])
        own.append(_guarded(with_floats(rule, nudged), starts[k], with_floats(seen, nudged)))
    yield from map(np.array, zip(*own, strict=True))


def with_floats(holder: _T, change: Callable[[float], Any]) -> _T:
    """A copy in which each field that is a float is changed."""
    changed = object.__new__(type(holder))
    for name, x in ((field.name, getattr(holder, field.name)) for field in fields(holder)):
        object.__setattr__(changed, name, change(x) if type(x) is float else x)
    return changed


def _guarded(rule: Rule, w: Floats, objective: Objective) -> Iterator[Floats]:
    """A user's rule, with a clear error for each way that it can go wrong."""
    count = 0
    try:
        for count, value in enumerate(plain_path(objective.problem, w.copy(), objective, rule), 1):
            before, w = w, np.array(value)
            if w.shape != before.shape or w.dtype.kind not in "fiu":
                raise InputError(
                    f"at step {count} {rule} did not yield {len(before)} real numbers, in floats."
                )
            if not math.isfinite(size := w.sum()):
                pull = np.abs(objective.gradient(before)).max()
                if pull < (BLOW_UP if math.isnan(size) else 1 / BLOW_UP):
                    raise Diverged(
                        f"at step {count} {rule} gave {size}, though nothing had blown up. It may "
                        "divide by 0 once the gradient underflows. Try objective.log_gradient."
                    )
            yield w.astype(float)
            if not abs(size) < BLOW_UP * len(w):  # The rule is spared what the run will refuse.
                yield from repeat(w.astype(float))
    except VerifyError:
        raise
    except (Exception, SystemExit) as error:
        where = describe(error, rule.source[0] or Path())
        raise InputError(f"at step {count + 1} {rule} raised {where}") from error
    raise InputError(f"{rule} stopped after {count} steps. {GENERATOR}")
