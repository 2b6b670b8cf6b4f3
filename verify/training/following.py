"""A log beside the true path, row by row, with the tolerance that rounding earns it.

A step of descent on a convex loss, inside the bound, moves no two points apart. So a rounded run
is no farther from the true path than the sum of what each step rounds away. Those are added at
their worst, since the roundings of a slowly changing step lean one way. Within one gradient, a sum
of n terms is allowed √n roundings. Where a path does magnify errors, the shadow runs measure it.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from verify.dynamics import follow
from verify.dynamics.floats.field import obstacle
from verify.dynamics.stepped.objective import Objective
from verify.dynamics.stepped.run import BLOW_UP, NUDGE, SAFETY, shadowed_path, step_limit
from verify.dynamics.trajectory import MANY_ENTRIES, takes_minutes
from verify.errors import Diverged, Inconclusive, OutOfReach
from verify.losses.loss import Floats
from verify.model import Problem
from verify.model.floats import FloatRows
from verify.progress import tell
from verify.training.log import DOUBLE, SINGLE, Log, were_singles

MOST_FAR_ROWS = 300
"""How many rows are compared past the steps that are taken one by one."""
_DIGITS = 8
_OPERATIONS = 4
"""Roundings besides those of the sums: of the data, the pull, the step and their product."""


@dataclass(frozen=True, eq=False)
class Gap:
    """One row of a log, and the true iterate at its t."""

    row: int
    true: Floats
    error: float
    """The estimated error of ``true``."""
    distance: float
    tolerance: float
    is_telling: bool
    """Whether the tolerance is less than the path has moved. If not, standing still would pass."""

    @property
    def departs(self) -> bool:
        """Whether rounding cannot account for the distance."""
        return self.distance > self.tolerance


def quick_steps(problem: Problem) -> int:
    """How many steps can be taken in about the time that the engine needs to start."""
    return step_limit(problem) // 500


def stepped_until(problem: Problem, times: Sequence[int]) -> int:
    """The last t that is reached by taking every step. The engine gives any later one."""
    if (law := problem.rule.law) and law.continuous:
        return 0
    limit, entries = step_limit(problem), problem.data.size * problem.data.dimension
    if problem.law is None or (entries > MANY_ENTRIES and obstacle(problem)):
        return limit
    quick = quick_steps(problem)
    is_dense = len(times) - bisect_right(times, quick) > MOST_FAR_ROWS
    return max(quick, limit // 20 * is_dense)


def gaps(problem: Problem, log: Log) -> Iterator[Gap]:
    """The rows in order: each as far as steps are taken, and then up to ``MOST_FAR_ROWS``.

    Raises ``Diverged``, ``Inconclusive`` or ``OutOfReach`` where the path cannot be followed.
    """
    until = stepped_until(problem, log.times)
    near = bisect_right(log.times, until)
    until = min(until, max(quick_steps(problem), log.times[near - 1] if near else 0))
    rows = {log.times[n]: n for n in (*range(near), *spread(log.times, MOST_FAR_ROWS, near))}
    # The rounding is summed along the path, however sparse the log.
    grid = sorted({0, *rows, *(2**k for k in range(log.times[-1].bit_length()))})
    rounding, start = _Rounding(problem, log), np.array(problem.init, dtype=float)
    # A start that is the log's own first row is as coarse as that.
    given = log.written[0] if start.any() else 0.0
    for t, (true, error, sensitivity) in zip(grid, _path(problem, grid, until), strict=True):
        allowed = rounding.at(t, true, sensitivity)
        if (row := rows.get(t)) is not None:
            tolerance = float(allowed + error + given + log.written[row])
            is_telling = tolerance < _length(true - start)
            yield Gap(row, true, error, _length(log.w[row] - true), tolerance, is_telling)


def spread(times: Sequence[int], count: int, first: int = 0) -> list[int]:
    """Up to ``count`` indices from ``first`` to the last, about evenly spaced in log t."""
    if len(times) - first <= count:
        return list(range(first, len(times)))
    marks = np.geomspace(float(times[first] + 1), float(times[-1] + 1), count)[1:-1]
    between = (max(first, bisect_right(times, int(mark) - 1) - 1) for mark in marks)
    return sorted({first, *between, len(times) - 1})


def _length(w: Floats) -> float:
    return math.sqrt(w @ w)


def _path(
    problem: Problem, times: Sequence[int], until: int
) -> Iterator[tuple[Floats, float, float]]:
    """w(t), its error, and how far it moves for a relative change of 1 in the data and start."""
    steps, run, reached, apart, size = shadowed_path(problem), None, -1, 0.0, 0.0
    for t in times:
        if t <= until:
            while reached < t:
                count = min(t - reached, 1 + 20_000 // problem.data.dimension)
                with np.errstate(all="ignore"):
                    block = np.array(list(islice(steps, count)))
                if (reached + count) // 1000 > reached // 1000:
                    tell(f"taking steps, at t = {reached + count:,} of {times[-1]:,}")
                reached += count
                if not np.abs(block).max() < BLOW_UP:
                    raise Diverged(f"{problem.rule} diverges by step {reached}.")
                apart = max(apart, np.linalg.norm(block[:, 1:] - block[:, :1], axis=2).max())
                size = max(size, np.linalg.norm(block[:, 0], axis=1).max())
            error = SAFETY * (apart + (t + 1) * DOUBLE * size)
            yield block[-1, 0].copy(), float(error), float(apart / NUDGE)
            continue
        if problem.law is None or (run is None and takes_minutes(problem)):
            limit = step_limit(problem)
            raise OutOfReach(f"on this data {problem.rule} is limited to {limit:,} steps.")
        found = (run := run or follow(problem, _DIGITS)).at(t)
        if not np.abs(w := np.array(found.w, dtype=float)).max() < BLOW_UP:
            raise Inconclusive(f"by t = {found.t} the true path has left the floats.")
        yield w, float(found.error) + DOUBLE * _length(w), float(apart / NUDGE)


class _Rounding:
    """How far rounding may have moved the log's run from the true path."""

    def __init__(self, problem: Problem, log: Log) -> None:
        data, law = problem.data, problem.rule.law
        self._problem, self._objective, self._unit = problem, Objective.of(problem), log.unit
        self._sizes = np.abs(self._objective.rows)
        self._lengths = np.linalg.norm(self._sizes, axis=1)
        # Decimals may stand for the 32-bit floats that the run saw.
        is_binary = isinstance(data.rows, FloatRows) and data.rows.binary
        sample = self._sizes[:: 1 + self._sizes.size // 10_000]
        is_exact = is_binary or (sample.astype(np.float32) == sample).all()
        self._data_unit = SINGLE if not is_exact and were_singles(sample) else DOUBLE
        self._carried = 1 / (1 - float(law.momentum if law else 0))
        self._is_plain = law is not None and not law.divisor
        # σ(u) − y, as frameworks compute a pull, has an absolute error.
        self._floor = _length(np.array(data.mass, dtype=float) @ self._sizes)
        self._t, self._size, self._sum = 0, 0.0, 0.0
        self._judged, self._gradient = -1, 0.0

    def at(self, t: int, w: Floats, sensitivity: float) -> float:
        """The allowance at the next t, where the true iterate is w."""
        gradient, size = self._gradient, max(self._size, _length(w))
        if t > 1.1 * self._judged:
            self._judged, self._gradient = t, self._in_gradient(t, w)
        each = self._unit * size + max(gradient, self._gradient)
        self._sum += (t - self._t) * each * self._carried
        self._t, self._size = t, size
        nudge = self._unit * math.sqrt(len(w)) + self._data_unit
        return self._sum + self._unit * _OPERATIONS * size + SAFETY * nudge * sensitivity

    def _in_gradient(self, t: int, w: Floats) -> float:
        """The error of one move. That of a rule which rescales the gradient is left to shadows."""
        if not self._is_plain:
            return self._unit * _OPERATIONS * self._objective.step * math.sqrt(len(w))
        with np.errstate(all="ignore"):
            pulls = self._objective.pulls(w)
        in_sum, in_margin = (
            self._unit * (math.sqrt(count) + _OPERATIONS) + self._data_unit
            for count in self._sizes.shape
        )
        error = in_sum * _length(pulls @ self._sizes) + self._unit * self._floor
        error += in_margin * _length(pulls * self._lengths * (self._sizes @ np.abs(w)))
        return float(error * self._objective.step * self._problem.gain.at(t, float))


def stall(problem: Problem, log: Log) -> int | None:
    """The first row from which the log's arithmetic loses the move of most moving weights."""
    if (law := problem.rule.law) is None or law.divisor or law.continuous or law.decay:
        return None
    objective, kind = Objective.of(problem), np.float32 if log.unit == SINGLE else np.float64

    def is_stalled(row: int) -> bool:
        w, step = log.w[row], objective.step * problem.gain.at(log.times[row], float)
        with np.errstate(all="ignore"):
            move = np.abs(objective.gradient(w)) * step / float(1 - law.momentum)
            lost = (move > 0) & (move < np.spacing(np.abs(w).astype(kind)) / 2)
        # A coordinate may merely have converged, so the move as a whole must be lost too.
        return 2 * lost.sum() > np.count_nonzero(move) and _length(move) < log.unit * _length(w)

    if not is_stalled(len(log.times) - 1):
        return None
    return bisect_right(range(len(log.times)), False, key=is_stalled)
