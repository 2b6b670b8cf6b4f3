"""Real steps in high precision: the start of every path, and its sharp turns."""

import random
from bisect import bisect_right
from typing import NamedTuple

from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, array, matrix
from verify.dynamics.panels.clock import Moment
from verify.dynamics.panels.frame import State, size_digits
from verify.dynamics.panels.pieces import Steps
from verify.dynamics.panels.system import System
from verify.errors import Diverged, Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, ball, balls, precision

BLOW_UP_DIGITS = 1000
"""A run has diverged once w outgrows its start and its step by this many powers of ten."""
CHUNK = 32
"""The ticks between two stored points."""


class Point(NamedTuple):
    """w and its value one tick earlier, as columns."""

    w: arb_mat
    before: arb_mat

    @classmethod
    def of(cls, w: Balls, before: Balls) -> "Point":
        """From two vectors."""
        return cls(matrix(w[:, None]), matrix(before[:, None]))


class Stepper:
    """Takes ticks with a rounding error below ``rounding``, raising its precision as needed."""

    def __init__(self, system: System, digits: int) -> None:
        self.system, self._wanted = system, digits + system.reach_digits
        with precision(20):
            self.rounding = (arb(10) ** -self._wanted).mid()
            scales = [*balls(system.problem.init), system.clock.step()]
        size = size_digits(array(scales))
        self._largest = size + system.reach_digits + BLOW_UP_DIGITS
        self._set_digits(self._wanted + size + 8)
        with precision(self.digits):
            self.start = array(x.mid() for x in balls(system.problem.init))

    def _set_digits(self, digits: int) -> None:
        system, self.digits = self.system, digits
        with precision(digits):
            rows, self._unit = system.rows()
            self._stride = self._unit * system.clock.step()
            pushes = rows * system.counts[:, None] if (system.counts != 1).any() else rows
            self._batches = [
                (matrix(rows[n : n + system.batch]), matrix(pushes[n : n + system.batch].T))
                for n in range(0, system.size, system.batch)
            ]
            self._momentum = ball(system.momentum)

    def trail(self, point: Point, ticks: int, updates: int | None = None) -> list[Point]:
        """``point`` and the next ``ticks`` points, taking only the first ``updates`` of a tick."""
        trail = [point]
        while len(trail) <= ticks:
            with precision(self.digits):
                while len(trail) <= ticks:
                    w = self._tick(trail[-1], updates)
                    values = w.entries()
                    if not sum(map(arb.rad, values[1:]), values[0].rad()) < self.rounding:
                        break
                    trail.append(Point(w.mid(), trail[-1].w))
            if len(trail) <= ticks:
                self._raise_precision(values)
        return trail

    def _tick(self, point: Point, updates: int | None) -> arb_mat:
        system, w, lost = self.system, point.w, None
        for rows, pushes in self._batches[:updates]:
            if w is not point.w:
                # Radii would compound over an epoch, so each update's is set aside.
                exact = w.mid()
                w, lost = exact, w - exact if lost is None else lost + (w - exact)
            pulls = system.pulls((rows * (w * self._unit)).entries())
            w = w + pushes * arb_mat(len(pulls), 1, pulls) * self._stride
        if system.momentum:
            w += (point.w - point.before) * self._momentum
        return w if lost is None else w + lost

    def _raise_precision(self, values: list[Ball]) -> None:
        with precision(20):
            limit = arb(10) ** self._largest
            exhausted = self.digits > self._wanted + 3 * self._largest
            if any(abs(x) > limit or (exhausted and not abs(x) < limit) for x in values):
                raise Diverged(
                    f"the iterates diverge: w grows past 1e{self._largest}. Use a smaller step."
                )
        if exhausted:
            raise Inconclusive(f"one step needs more than the limit of {self.digits} digits.")
        self._set_digits(self.digits + self.digits // 3)


class Walk:
    """A stretch of real steps, extended on demand.

    If the steps may magnify errors, a second point walks alongside. It starts one error away and is
    kicked by the rounding error as it goes, and its distance is taken as the error.
    """

    def __init__(self, stepper: Stepper, count: int, point: Point, error: Ball) -> None:
        self._stepper, self.error = stepper, error
        self._counts, self._points, self._errors = [count], [point], [error]
        self._recent = [point]
        self._random = random.Random(count)
        self._shadow = None if stepper.system.contracts else self._kicked(point, error)

    @property
    def count(self) -> int:
        """The ticks from the start of the path to the end of this walk."""
        return self._counts[-1]

    @property
    def end(self) -> Moment:
        """Where this walk ends so far."""
        return Moment(self.count)

    @property
    def ticks(self) -> int:
        """The length of this walk."""
        return self._counts[-1] - self._counts[0]

    def _kicked(self, point: Point, size: Ball) -> Point:
        dimension = self._stepper.system.dimension
        kick = [self._random.gauss(0, dimension**-0.5) for _ in range(dimension)]
        with precision(self._stepper.digits + size_digits(array(point.w.entries()))):
            shift = arb_mat(dimension, 1, kick) * size
            return Point((point.w + shift).mid(), (point.before + shift).mid())

    def extend(self, ticks: int) -> None:
        """Take more steps."""
        stepper, error = self._stepper, self.error
        trail = self._recent = stepper.trail(self._points[-1], ticks)
        if self._shadow is not None:
            shadows = stepper.trail(self._kicked(self._shadow, stepper.rounding), ticks)
            self._shadow, error = shadows[-1], max(error, *map(_distance, trail, shadows))
        self.error = (error + ticks * stepper.rounding).upper()
        self._counts.append(self.count + ticks)
        self._points.append(trail[-1])
        self._errors.append(self.error)

    def period(self) -> int:
        """After how many ticks the latest points come back close to where they were, or else 1."""
        gaps = [_distance(self._recent[-1], point) for point in self._recent[-2::-1]]
        close = max(gaps) / 1000
        return next((ticks for ticks, gap in enumerate(gaps, 1) if gap < close), 1)

    def reaches(self, moment: Moment) -> bool:
        """Whether ``moment`` is no later than the end."""
        return moment.count is not None and moment.count <= self.count

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error, by stepping on from the last stored point before ``moment``."""
        count = moment.count or 0
        index = bisect_right(self._counts, count) - 1
        ticks = count - self._counts[index]
        point = self._stepper.trail(self._points[index], ticks)[-1]
        return array(point.w.entries()), self._errors[index + (ticks > 0)]

    def last_state(self) -> State:
        """Where the path stands at the end."""
        point = self._points[-1]
        with precision(self._stepper.digits):
            w, before = array(point.w.entries()), array(point.before.entries())
            velocity = (w - before) * (self.count * arb(self.count).log())
        return State(self.end, w, velocity, before)

    def piece(self) -> Steps:
        """The walk as plain data."""
        return Steps(Horizon(self._counts[0]), Horizon(self.count))

    def part_way(self, updates: int) -> tuple[Balls, Ball]:
        """w and its error after only the first ``updates`` of the next tick."""
        stepper, error = self._stepper, self.error
        point = stepper.trail(self._points[-1], 1, updates)[-1]
        if self._shadow is not None:
            error = error.max(_distance(point, stepper.trail(self._shadow, 1, updates)[-1]))
        return array(point.w.entries()), error + stepper.rounding


def _distance(point: Point, other: Point) -> Ball:
    gap = point.w - other.w
    return (gap.transpose() * gap)[0, 0].abs_upper().sqrt().upper()
