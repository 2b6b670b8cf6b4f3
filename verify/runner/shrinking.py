"""Making a counterexample small and easy to read, under a deadline."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from fractions import Fraction

from verify.datasets import builtin
from verify.errors import InputError
from verify.losses import LOGISTIC
from verify.model import Dataset, Problem
from verify.numbers import Vector, rational
from verify.problems import size_of


class Shrinker:
    """Holds the smallest failing problem seen so far. After the deadline it tries nothing new.

    ``pose`` brings an edited problem back to what is assumed of it, or gives it up.
    """

    def __init__(
        self,
        found: Problem,
        fails: Callable[[Problem], bool],
        seconds: float,
        pose: Callable[[Problem], Problem | None] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self._stop = stop or threading.Event()
        self._pose = pose or (lambda problem: problem)
        self.best = found
        self._fails = fails
        self._known = {found: True}
        self._deadline = time.monotonic() + seconds

    @property
    def out_of_time(self) -> bool:
        """Whether the deadline has passed, or ``stop`` was set."""
        return self._stop.is_set() or time.monotonic() > self._deadline

    @property
    def readable(self) -> bool:
        """Whether the best has at most three rows of short numbers."""
        data = self.best.data
        return data.size <= 3 and len(data.rows_text()) <= 3 * data.size * data.dimension <= 27

    def attempt(self, problem: Problem) -> bool:
        """Whether this problem fails too; it becomes the best if it is also smaller."""
        if problem not in self._known:
            self._known[problem] = not self.out_of_time and self._fails(problem)
        if self._known[problem] and size_of(problem) < size_of(self.best):
            self.best = problem
        return self._known[problem]

    def simplify(self) -> None:
        """Make edits while one helps.

        Hypothesis shrinks the choices that built a problem. These edits act on the problem itself,
        so they also undo a rotation or leave its family, and they need far fewer trajectories.
        """
        while not self.out_of_time:
            size = size_of(self.best)
            smaller = (p for p in _edits(self.best) if not self.out_of_time and size_of(p) < size)
            posed = filter(None, map(self._pose, smaller))
            if not any(size_of(p) < size and self.attempt(p) for p in posed):
                return


def small_datasets() -> list[Dataset]:
    """The one row (1), and the built-in sets of up to four rows, the smallest first."""
    named = (builtin.named(name) for name in builtin.NAMES)
    found = [Dataset.from_rows("1"), *(Dataset(data.rows) for data in named if data.size <= 4)]
    return sorted(found, key=lambda data: (data.size, data.dimension, len(data.rows_text())))


def _edits(problem: Problem) -> Iterator[Problem]:
    """Simpler problems, the boldest first. They keep the rule, and each row keeps its weight."""
    rows, init = tuple(problem.data.rows), problem.init

    def edited(
        rows: tuple[Vector, ...], *starts: Vector | None, kept: list[int] | None = None
    ) -> Iterator[Problem]:
        for start, step in itertools.product(dict.fromkeys(starts), (None, problem.step)):
            with contextlib.suppress(InputError):
                data = problem.data.with_rows(rows, kept)
                yield problem.replace(data=data, step=step, init=start)

    if problem.data.group_size == 1:
        for small in small_datasets():
            data = problem.data.with_rows(small.rows, (n % len(rows) for n in range(small.size)))
            yield problem.replace(data=data, step=None, init=None)
        for n in range(len(rows)):
            others = [k for k in range(len(rows)) if k != n]
            yield from edited(rows[:n] + rows[n + 1 :], init, kept=others)
        for j in range(len(init)):
            yield from edited(tuple(r[:j] + r[j + 1 :] for r in rows), init[:j] + init[j + 1 :])
        yield from edited(tuple(tuple(Fraction(round(x)) for x in r) for r in rows), init)
        for n, j in itertools.product(range(len(rows)), range(len(init))):
            for value in _simpler(rows[n][j]):
                row = (*rows[n][:j], value, *rows[n][j + 1 :])
                yield from edited((*rows[:n], row, *rows[n + 1 :]), init)
    yield from edited(rows, None, tuple(Fraction(round(x)) for x in init), init)
    yield problem.replace(loss=LOGISTIC, step=None)
    yield problem.replace(step=1)


def _simpler(value: Fraction) -> list[Fraction]:
    choices = (0, 1 if value > 0 else -1, round(value), value.limit_denominator(10))
    return list(dict.fromkeys(map(rational, choices)))
