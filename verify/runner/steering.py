"""Climbing towards the problems on which an inequality has the least slack.

The effort is counted, never timed, so one seed gives the same problems on every machine.
"""

import math
import random
from bisect import insort
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

from verify.datasets.strategies import at_share_of_bound
from verify.errors import Inapplicable, InputError
from verify.model import Problem
from verify.numbers import Vector, dot, vector
from verify.problems import size_of
from verify.runner import reshaping
from verify.runner.gauges import Gauge
from verify.runner.reshaping import ZERO, with_rows

STAGES = (4, 12, 36)
"""The most rows and dimensions in each stage of a climb."""
_FACTORS = vector("2, 1/2, 4, 1/4, 3/2, 2/3, 5/4, 4/5, 11/10, 9/10")
_SMALL = ("1,1;1,-2", "1", "1,1/50;-1,1/50", "1,0;1,1", "1,0;2,1")
_NEAR_BOUND = Fraction(999, 1000)
_MOST_SUSPECTS = 4
_MOST_REPEATS = 4
_LONGEST = 10**8

Pose = Callable[[Problem, bool], Problem | None]
"""Brings a problem into scope, and if asked, to the edge of the hypotheses."""


class _Reading(NamedTuple):
    value: float
    size: tuple[int, ...]
    problem: Problem

    @property
    def rank(self) -> int:
        """The log-odds in thousandths. A smaller gain does not justify a larger problem."""
        return round(1000 * math.log(max(self.value, 1e-12) / (1.01 - self.value)))


def structured(size: int) -> list[Problem]:
    """Symmetric data of about this many rows, on which bounds tend to be attained."""
    axes = [[int(i == j) for j in range(size)] for i in range(size)]
    others = range(1, size)
    families: tuple[Any, ...] = (
        [axes[0], *([3 * x for x in axes[n]] for n in others)],  # One heavy dual.
        [[1, 0], *([0, 2] for _ in others)],  # The same, by duplicates.
        [[1, *(2 * x - Fraction(2, size) for x in row)][:size] for row in axes],  # A simplex.
        axes,
        [[1, 0], *([1 + Fraction(1, 4), (-1) ** n * Fraction(n, size)] for n in others)],  # Slack.
        [[1, 2], *([1, -1] for _ in others)],  # Lopsided.
        [[1]] * size,
        [[(1, Fraction(-3, 4))[n % 2], Fraction(1, 20)] for n in range(size)],  # Barely separable.
    )
    return list(map(Problem, families))


def _starts(problem: Problem) -> Iterator[Problem]:
    """The problem, and then with the other loss, the longest step and some awkward starts."""
    yield problem
    for loss in ("logistic", "exp"):
        yield at_share_of_bound(problem.replace(loss=loss, step=None), _NEAR_BOUND)
    yield _off_span(problem, Fraction(3))
    for reach in vector("-4, 1/2, 4"):
        yield at_share_of_bound(_along(problem, 0, reach), _NEAR_BOUND)


def _off_span(problem: Problem, length: Fraction) -> Problem:
    rows = ((*row, ZERO) for row in problem.data.rows)
    return with_rows(problem, rows, (*problem.init, length))


def _along(problem: Problem, n: int, margin: Fraction) -> Problem:
    row = problem.data.rows[n % problem.data.size]
    share = (margin / dot(row, row)).limit_denominator(100)
    return problem.replace(init=[x + share * y for x, y in zip(problem.init, row, strict=True)])


def _times(row: Vector, factor: Fraction) -> Vector:
    return tuple(x * factor for x in row)


def _moved(problem: Problem, seed: int, way: int) -> Problem:
    """One random change. The same seed makes it again, or with ``way`` −1 its opposite."""
    choose, rows, start = random.Random(seed), list(problem.data.rows), problem.init
    kind, factor, sign = choose.randrange(16), choose.choice(_FACTORS), choose.choice((-1, 1))
    factor, sign = factor**way, sign * way
    n, j = int(choose.random() * len(rows)), int(choose.random() * len(start))
    row, more = rows[n], choose.choice((1, max(1, len(rows) // 2), len(rows)))
    match kind:
        case 0 | 1 | 2:  # Rows of one length move together, which keeps the symmetry.
            rows = [_times(x, factor) if dot(x, x) == dot(row, row) else x for x in rows]
        case 3:
            rows[n] = _times(row, factor)
        case 4:
            rows = [_times(x, factor) for x in rows]
        case 5:
            rows = [(*x[:j], x[j] * factor, *x[j + 1 :]) for x in rows]
        case 6:
            shift = sign * factor * max(map(abs, row)) / 4
            rows[n] = (*row[:j], row[j] + shift, *row[j + 1 :])
        case 7:
            rows += [row] * more
        case 8:  # Copies of a row, each with one coordinate moved to an axis of its own.
            j = max(k for k, x in enumerate(row) if x)
            rows += [(*row[:j], *(ZERO,) * (len(row) - j + k), row[j]) for k in range(more)]
        case 9:
            rows = [row, *rows[:n], *rows[n + 1 :]] if sign > 0 else rows[:n] + rows[n + 1 :]
        case 10:
            return problem.replace(step=problem.step * factor ** choose.choice((1, 3)))
        case 11:
            loss = choose.choice((problem.loss, "logistic", "exp"))
            return at_share_of_bound(problem.replace(loss=loss), _NEAR_BOUND)
        case 12:
            return _along(problem, n, 2 * sign * factor)
        case 13:
            return problem.replace(init=_times(start, factor)) if any(start) else problem
        case 14:
            return problem.replace(init=(*start[:j], start[j] + sign * factor, *start[j + 1 :]))
        case _:
            return _off_span(problem, 2 * factor) if sign > 0 else reshaping.deepened(problem, 2)
    return with_rows(problem, rows)


def _keeping_share(before: Problem, after: Problem) -> Problem:
    """A move of the data or the start leaves the step at the same share of its bound."""
    old, new = before.step_bound, after.step_bound
    if after.step != before.step or old is None or new is None or not old.is_finite():
        return after
    share = Fraction(f"{float(before.step.numerator / old / before.step.denominator):.3g}")
    return at_share_of_bound(after, share) if 0 < share <= 1 else after


class Climb:
    """Climbs one gauge with the given ``effort``, among the problems that ``pose`` returns."""

    def __init__(self, gauge: Gauge, pose: Pose, seed: int, effort: float) -> None:
        self._gauge, self._pose, self._random = gauge, pose, random.Random(seed)
        self._stage_effort, self._left = effort / len(STAGES), 0.0
        self.readings: dict[Problem, float | None] = {}
        self._leaders: list[_Reading] = []
        """Where the inequality seems to hold, the closest first."""
        self._suspects: list[Problem] = []
        self._promise: dict[int, float] = {}
        """The last reading of each structured family."""

    def proposals(self, idle: Callable[[Problem], bool]) -> Iterator[Problem]:
        """Problems that seem to break the inequality, and the closest one of each stage.

        Only the first suspect that is ``idle`` is handed out.
        """
        handed: list[bool] = []
        for most in STAGES:
            self._left += self._stage_effort
            for _ in chain(self._seed(most), self._ascend(most)):
                while self._suspects:
                    kind = idle(found := self._suspects.pop())
                    if handed.count(kind) < (1 if kind else _MOST_SUSPECTS):
                        handed.append(kind)
                        yield found
            yield from (leader.problem for leader in self._leaders[:1])

    def _seed(self, most: int) -> Iterator[None]:
        """Spend up to half of a stage on fixed problems, the families that did best first."""
        families = sorted(enumerate(structured(most)), key=lambda x: -self._promise.get(x[0], 0))
        small = map(Problem, _SMALL * (most == STAGES[0]))
        for k, seed in [*families, *((-1, start) for data in small for start in _starts(data))]:
            if self._left > self._stage_effort / 2:
                found = self._read(seed, tight=True)
                self._promise[k] = found.value if found else 0
                yield

    def _ascend(self, most: int) -> Iterator[None]:
        """Move a leader at random. Repeat a move that helps, and reverse one that hurts."""
        while self._left > 0 and self._leaders:
            parent = self._leaders[min(int(self._random.expovariate(1)), len(self._leaders) - 1)]
            if not self._leaders[0].value:  # Nothing shows the way, so wander, and not for long.
                parent, self._left = self._random.choice(self._leaders), self._left - 1
            move, way = self._random.getrandbits(32), 1
            for turn in range(_MOST_REPEATS):
                child, self._left = None, self._left - 0.05
                with suppress(InputError, Inapplicable, ArithmeticError, ValueError):
                    made = _keeping_share(parent.problem, _moved(parent.problem, move, way))
                    if _is_modest(made, max(most, *parent.size[:2])):
                        child = self._read(made, tight=move % 3 == 0)
                yield
                if child is None or child.value > 1 or self._left <= 0:
                    break
                if child.rank > parent.rank:
                    parent = child
                elif turn or child.rank == parent.rank:
                    break
                else:
                    way = -1

    def _read(self, made: Problem, tight: bool) -> _Reading | None:
        """Gauge a problem like this one, if one is in scope and is new."""
        self._left -= self._gauge.effort(made) / 4
        if (problem := self._pose(made, tight)) is None or problem in self.readings:
            return None
        self._left -= self._gauge.effort(problem) * 3 / 4
        value = self.readings[problem] = self._gauge.read(problem)
        if value is None:
            return None
        found = _Reading(value, size_of(problem), problem)
        if value > 1:
            self._suspects.append(problem)
        else:
            insort(self._leaders, found, key=lambda x: (-x.rank, x.size))
        return found


def _is_modest(problem: Problem, most: int) -> bool:
    """Whether it has at most so many rows and dimensions, and numbers that can be read."""
    data = problem.data
    numbers = chain(problem.init, *data.rows)
    short = all(max(abs(x.numerator), x.denominator) < _LONGEST for x in numbers)
    return short and max(data.size, data.dimension) <= most and 1e-12 < problem.step < 1e12
