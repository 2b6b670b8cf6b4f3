"""Runs that take every step in floats, with an estimate of what rounding did to them.

Two shadow runs go beside the real one, on data and starts that are nudged in opposite directions
by far more than rounding can move them. Where a path magnifies errors, or turns on a tie, the
shadows part from it, and the error estimate grows with the gap.
"""

import inspect
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from verify.dynamics.rules import RULES, Rule
from verify.dynamics.stepped.audit import OPENING, audit_steps
from verify.dynamics.stepped.objective import Objective, as_float
from verify.dynamics.trajectory import Iterate
from verify.errors import Diverged, InputError
from verify.losses.loss import Floats
from verify.model import EXPONENTIAL, LOGISTIC, Horizon, Problem
from verify.model.problem import LONG_HORIZON
from verify.numbers import ball, to_mpf

MAX_STEPS = 10**7

_ROUNDING = 2.0**-53
_NUDGE = 512 * _ROUNDING
_SAFETY = 4
_BLOW_UP = 1e150
_WATCH = 7
"""Steps between looks at the shadows. It is odd, so that a swing of period 2 shows."""


def step_limit(problem: Problem, rule: Rule | None = None) -> int:
    """The most steps that a run may take: 10^7, or fewer where a step is costly.

    >>> step_limit(Problem("1,0;1,1", optimizer="adam"))
    10000000
    """
    data, name = problem.data, None if rule else problem.optimizer.name
    rows = data.group_size if name == "sgd" else data.size
    cost = rows * (data.dimension + 40) / 20_000
    if problem.loss not in (LOGISTIC, EXPONENTIAL):
        cost += 10 + rows * (name == "normalized")
    steps = max(1, int(MAX_STEPS / max(1, cost)))
    return int(steps - steps % 10 ** (len(str(steps)) - 1))


def name_of(problem: Problem, rule: Rule | None = None) -> str:
    """What to call the optimiser of a run."""
    return str(getattr(rule, "__name__", "own rule")) if rule else problem.optimizer.name


def step_count(problem: Problem, horizon: Horizon, rule: Rule | None = None) -> int:
    """The horizon as an integer, or an error that states the limit."""
    limit = step_limit(problem, rule)
    if horizon.steps is None or horizon.steps > limit:
        raise InputError(
            f"{name_of(problem, rule)} takes every step, and t = {horizon} is past its limit of "
            f"{limit:,} steps on this data. Ask for fewer, or use one of "
            f"{', '.join(LONG_HORIZON)}, which reach any horizon."
        )
    return horizon.steps


def float_run(
    problem: Problem, at: Iterable[Horizon | int | str], rule: Rule | None = None
) -> tuple[Iterate, ...]:
    """Run the problem's optimiser, or ``rule``, and return w at each horizon, in the order given.

    A rule is a generator function of w(0) and an ``Objective`` that yields w(1), w(2), and so on.
    It is started three times, so its state belongs in its local variables.

    >>> float(float_run(Problem("1,3", step="1/4", optimizer="sign"), [8])[0].w[1])
    2.0
    """
    horizons = [Horizon.parse(t) for t in at]
    counts = [step_count(problem, horizon, rule) for horizon in horizons]
    name, wanted = name_of(problem, rule), set(counts)
    found: dict[int, tuple[Floats, float]] = {}
    spread = size = 0.0
    ends = sorted(wanted)[-1:]
    audited, points = {*range(OPENING + 1), *ends, *(t - 1 for t in ends)}, {}
    with np.errstate(all="ignore"):
        for t, w in zip(range(max(counts, default=0) + 1), _paths(problem, rule), strict=False):
            if t in audited:
                points[t] = w[0].copy()
            if t % _WATCH and t not in wanted:
                continue
            if not np.abs(w).max() < _BLOW_UP:
                raise Diverged(_blow_up(problem, name, t))
            gaps = w[1:] - w[0]
            spread = max(spread, math.sqrt((gaps * gaps).sum(-1).max()))
            size = max(size, math.sqrt(w[0] @ w[0]))
            if t in wanted:
                # The shadows share the rounding of the sums, which may all lean one way.
                found[t] = w[0].copy(), _SAFETY * (spread + (t + 1) * _ROUNDING * size)
    if rule is None:  # A user's rule is the only statement of its own recurrence.
        audit_steps(problem, points)
    return tuple(
        Iterate(horizon, tuple(to_mpf(ball(x)) for x in w.tolist()), to_mpf(ball(error)))
        for horizon, (w, error) in zip(horizons, map(found.__getitem__, counts), strict=True)
    )


def _blow_up(problem: Problem, name: str, t: int) -> str:
    doubt = "" if problem.loss.decreasing else ", or met a margin where the loss does not fall"
    return f"{name} diverges: by step {t} the iterates left the floats{doubt}. Use a smaller step."


def _paths(problem: Problem, rule: Rule | None) -> Iterator[Floats]:
    """w(0), w(1), … of the run and of its two shadows, as the rows of one array."""
    if rule is None and problem.optimizer.name not in RULES:
        raise InputError(f"{problem.optimizer} is not run in floats. Use Trajectory for it.")
    objective, noise = Objective.of(problem), np.random.default_rng(0)

    def shadowed(values: Floats) -> Floats:
        nudges = _NUDGE * noise.uniform(-1, 1, values.shape) * values
        return np.stack([values, values + nudges, values - nudges])

    rows = shadowed(objective.rows)
    starts = shadowed(np.array([as_float(x, "the start") for x in problem.init]))
    yield starts
    if rule is None:
        yield from RULES[problem.optimizer.name](starts, replace(objective, rows=rows))
    else:
        own = [_guarded(rule, starts[k], replace(objective, rows=rows[k])) for k in range(3)]
        yield from map(np.array, zip(*own, strict=True))


def _guarded(rule: Rule, start: Floats, objective: Objective) -> Iterator[Floats]:
    """A user's rule, with a clear error for each way that it can miss the protocol."""
    protocol = "Write it as a generator: def rule(w, objective), yielding w after every step."
    path: object = rule(start.copy(), objective) if _takes_two(rule) else None
    if not isinstance(path, Iterator):
        raise InputError(f"the update rule does not yield iterates. {protocol}")
    count = 0
    for count, value in enumerate(path, 1):
        w = np.array(value)
        if w.shape != start.shape or w.dtype.kind not in "fiu":
            raise InputError(
                f"at step {count} the update rule did not yield {len(start)} real numbers. "
                + protocol
            )
        yield w.astype(float)
    raise InputError(f"the update rule stopped after {count} steps. {protocol}")


def _takes_two(rule: Rule) -> bool:
    try:
        inspect.signature(rule).bind(None, None)
    except TypeError:
        return False
    return True
