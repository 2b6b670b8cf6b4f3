"""The two sides of an inequality along a trajectory, and the search for where they come closest."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from flint import arb

from verify.claims.approach import closeness
from verify.claims.case import Case, is_costly
from verify.claims.confirm import TOO_SLOW
from verify.claims.sampling import horizons
from verify.dynamics import Steps, Trajectory
from verify.dynamics.trajectory import takes_minutes
from verify.errors import Diverged, Inconclusive, InputError
from verify.language.expression import Statement
from verify.model import Horizon
from verify.numbers import Ball, precision
from verify.progress import tell
from verify.quantities import BUILT_IN, working_digits
from verify.quantities.clock import extra_digits, late
from verify.quantities.large import require_affordable
from verify.quantities.point import Point

EARLY_STEPS = 200
_MOST_EARLY_STEPS = 2000
"""As many as the engine took for real are tested, up to this."""
_STEPPED_END = Horizon(3000)
"""How far a rule is followed if it takes every step."""
_SPREAD, _PER_PANEL = 120, 6
_THINNING = 5
"""On large data, this many times fewer steps and horizons are read."""
_DIPS = 5
"""How many local minima are followed down."""
_MOST_HALVINGS, _LEVEL = 200, 1e-7
"""A dip is level once the slack varies across it by less than this share."""
_FINER_UNTIL = Horizon(1, 30)
_FINER_TRIES = 6
"""After so many in a row that more digits did not tell apart, no more are tried."""


@dataclass(frozen=True)
class Reading:
    """The side that should be the smaller, the other, and their difference, at one t."""

    t: Horizon
    small: Ball
    large: Ball
    slack: Ball
    strict: bool

    @property
    def fails(self) -> bool:
        """Whether the values show that the inequality is false."""
        return bool(self.slack <= 0 if self.strict else self.slack < 0)

    @property
    def resolved(self) -> bool:
        """Whether the two sides are told apart."""
        return bool(self.slack > 0 or self.slack < 0)

    @property
    def agrees(self) -> bool:
        """Whether the sides share at least 20 digits. Two that are lost in the error share none."""
        return bool(self.slack.abs_upper() <= self.small.abs_lower() / 10**20)

    @property
    def is_a_sign(self) -> bool:
        """Whether one side is exactly 0."""
        return bool(self.small.is_zero() or self.large.is_zero())

    @property
    def ratio(self) -> Ball | None:
        """Their ``closeness``, unless one of them is exactly 0."""
        return None if self.is_a_sign else closeness(self.small, self.large)

    @property
    def room(self) -> Ball:
        """The slack as a share of the sides, if they have a ratio."""
        return (
            self.slack if self.ratio is None else self.slack / abs(self.small).max(abs(self.large))
        )


class Slack:
    """Readings of a statement from its first t on. ``search`` takes them."""

    def __init__(self, case: Case, statement: Statement) -> None:
        self._case, self._statement = case, statement
        self._whole = whole = statement.right - statement.left
        whole.require_shape(case.data.size, case.data.dimension)
        require_affordable(whole, case.data)
        numbers = (leaf.value for leaf in whole.leaves())
        bits = sum(x.numerator.bit_length() + x.denominator.bit_length() for x in numbers)
        self._more_digits = (0 if case.data.is_large else 30) + min(bits // 3, 150)
        self.digits = working_digits(case.data, case.digits + self._more_digits)
        self.start = self.last_early = Horizon.parse(statement.start or 1)
        """Every step from one to the other is read."""
        self.stopped = ""
        """Why the path ended before the horizons that its rule usually reaches."""
        self.open_dip: Horizon | None = None
        """Where a dip was still deepening when its search ended."""
        self._found: dict[Horizon, Reading] = {}
        self._origins: dict[Case, Point] = {}
        self._finer_left = _FINER_TRIES
        self._thinning = _THINNING if case.data.is_large and whole.uses_iterate else 1

    @property
    def readings(self) -> list[Reading]:
        """In the order of t."""
        return [self._found[t] for t in sorted(self._found)]

    def at(self, t: Horizon) -> Reading:
        """One reading. Sides that agree early on are read again with more digits."""
        if t not in self._found:
            if self._thinning > 1:
                tell(f"reading both sides at t = {t}")
            found = self._read(self._case, t)
            doubtful = not (found.resolved or found.slack.is_zero()) and self._whole.uses_iterate
            if doubtful and self._finer_left and t <= _FINER_UNTIL and not is_costly(self._case):
                with suppress(Inconclusive):
                    found = self._read(self._finer, t)
                self._finer_left = _FINER_TRIES if found.resolved else self._finer_left - 1
            self._found[t] = found
        return self._found[t]

    @cached_property
    def _finer(self) -> Case:
        return self._case.variant(digits=self._case.digits + self._more_digits)

    def _read(self, case: Case, t: Horizon) -> Reading:
        with precision(self.digits + 2 * extra_digits(case.problem, t)):
            if case not in self._origins:
                w = case.w(t) if self._whole.uses_iterate else ()
                geometry = lambda: self._case.geometry  # noqa: E731
                self._origins[case] = Point(case.problem, w, t, geometry, BUILT_IN, case.w)
            return reading(self._statement, self._origins[case].moved(t))

    def search(self) -> None:
        """Read each early step and the dense path, then close in on each dip and each failure."""
        if self._whole.uses_iterate and takes_minutes(self._case.problem):
            raise Inconclusive(TOO_SLOW)
        self.at(self.start)
        try:
            for t in self._early():
                self.last_early = self.at(t).t
            for t in self._dense():
                self.at(t)
        except (Inconclusive, Diverged) as limit:
            self.stopped = str(limit)
        with suppress(Inconclusive, Diverged):
            for dip in self._dips():
                self._descend(*dip)
            edges = [pair for pair in pairwise(self.readings) if pair[0].fails != pair[1].fails]
            for before, after in edges[: 2 * _DIPS] + edges[-1:]:
                self._bisect(before, after)

    @cached_property
    def end(self) -> Horizon:
        """The last horizon that is tried."""
        problem = self._case.problem
        usual = late(problem)[1] if problem.law else _STEPPED_END
        return max(usual if self._whole.uses_iterate else Horizon(1, 10**100), self.start)

    def _pieces(self, until: Horizon) -> Iterator[tuple[Horizon, Horizon, bool]]:
        """The ends of the engine's pieces, and which are real steps. Short pieces mark turns."""
        dense = self._whole.uses_iterate and self._thinning == 1
        if dense and isinstance(run := self._case.trajectory, Trajectory):
            with suppress(InputError, Inconclusive):
                for piece in run.pieces(until):
                    yield piece.start, min(piece.end, until), isinstance(piece, Steps)

    def _early(self) -> Iterator[Horizon]:
        if (first := self.start.steps) is not None:
            real = (end.steps or 0 for _, end, is_real in self._pieces(Horizon(2000)) if is_real)
            least = first + EARLY_STEPS // self._thinning
            last = max(least, min(max(real, default=0), _MOST_EARLY_STEPS))
            yield from map(Horizon, range(first, last + 1))

    def _dense(self) -> Iterator[Horizon]:
        if not self.last_early < self.end:
            return
        found = set(horizons(self.last_early, self.end, _SPREAD // min(self._thinning, 2)))
        found.update(Horizon.near(k / 8) for k in range(16, 16 * 8, self._thinning))
        for start, end, is_real in self._pieces(self.end):
            if start < end:
                found.update(horizons(start, end, _PER_PANEL * (4 if is_real else 1)))
        problem, law = self._case.problem, self._case.problem.law
        # Iterates that ring are read at several steps in a row.
        smooth = law and not (law.in_turn or law.divisor) and problem.step_inside_bound
        period = 1 if smooth else min(problem.data.examples, 8) if law and law.in_turn else 3
        for t in sorted(t for t in found if self.last_early < t <= self.end):
            yield t
            if period > 1 and t.steps is not None and t.log10 < 120 and t < self.end:
                yield from map(Horizon, range(t.steps + 1, t.steps + period))

    def _dips(self) -> list[tuple[Reading, Reading, Reading]]:
        """The deepest local minima that hold, and have steps beside them that were not read."""
        found = [x for x in self.readings if x.resolved]
        dips = [
            (a, b, c)
            for a, b, c in zip(found, found[1:], found[2:], strict=False)
            if self.last_early < c.t and not b.fails and b.room < a.room and b.room < c.room
        ]
        return sorted(dips, key=lambda dip: dip[1].room.mid())[:_DIPS]

    def _descend(self, before: Reading, best: Reading, after: Reading) -> None:
        """Narrow a dip until it fails, is level, or has no steps left."""
        for _ in range(_MOST_HALVINGS):
            times = (_between(before.t, best.t), _between(best.t, after.t))
            level = all(abs(x.slack - best.slack) < best.slack * _LEVEL for x in (before, after))
            if level or times == (None, None) or not best.slack > 0:
                return
            early, later = (self.at(t) if t else None for t in times)
            if early and early.room < best.room:
                best, after = early, best
            elif later and later.room < best.room:
                before, best = best, later
            else:
                before, after = early or before, later or after
        self.open_dip = best.t

    def _bisect(self, before: Reading, after: Reading) -> None:
        """Find the very step at which a failure begins or ends, or far out five digits of log t."""
        while (t := _between(before.t, after.t)) and (
            t.log10 < 12 or after.t.log10 > before.t.log10 * (1 + 2e-6)
        ):
            middle = self.at(t)
            before, after = (middle, after) if middle.fails == before.fails else (before, middle)

    def failures(self) -> list[list[Reading]]:
        """Each run of readings that fail, with none between them that does not."""
        is_false: Callable[[Reading], bool] = lambda x: x.fails  # noqa: E731
        return [list(run) for fails, run in groupby(self.readings, is_false) if fails]


def reading(statement: Statement, point: Point) -> Reading:
    """The statement's sides at a point. Sides that are the same formula differ by exactly 0."""
    small, large = point.of(statement.left), point.of(statement.right)
    same = statement.left == statement.right and small.is_finite()
    return Reading(point.t, small, large, arb(0) if same else large - small, statement.strict)


def _between(a: Horizon, b: Horizon) -> Horizon | None:
    """A horizon about half way, with few digits, or None between neighbours."""
    low, high = (t.exponent + len(str(t.mantissa)) for t in (a, b))
    if high - low > 2:
        middle = Horizon(1, _round(low, min(high - 1, 2 * math.isqrt(low * high))))
    else:
        shared = max(0, min(a.exponent, b.exponent) - 2)
        first, last = (t.mantissa * 10 ** (t.exponent - shared) for t in (a, b))
        middle = Horizon(_round(first, last), shared)
    return middle if a < middle < b else None


def _round(low: int, high: int) -> int:
    unit: int = 10 ** max(0, len(str(high - low)) - 2)
    return (low + high) // 2 // unit * unit
