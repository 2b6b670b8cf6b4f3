"""Real steps in high precision: the start of every path, and its sharp turns."""

import math
import random
from bisect import bisect_right
from dataclasses import dataclass

from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, array, matrix
from verify.dynamics.clock import Moment
from verify.dynamics.frame import State, size_digits
from verify.dynamics.gradient import weights
from verify.dynamics.pieces import Steps
from verify.dynamics.system import System
from verify.errors import Diverged, Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, ball, balls, precision

BLOW_UP_DIGITS = 1000
"""A run has diverged once w outgrows its start and its step by this many powers of ten."""
CHUNK = 32
"""The ticks between two stored points."""


@dataclass(frozen=True)
class Point:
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
            rows = system.rows()
            pushes = rows * (system.counts * system.clock.step())[:, None]
            self._batches = [
                (matrix(rows[n : n + system.batch]), matrix(pushes[n : n + system.batch].T))
                for n in range(0, system.size, system.batch)
            ]
            self._momentum = ball(system.momentum)

    def advance(self, point: Point, ticks: int, updates: int | None = None) -> Point:
        """Take ``ticks`` ticks, or only the first ``updates`` of each."""
        while ticks:
            with precision(self.digits):
                while ticks:
                    w = self._tick(point, updates)
                    values = w.entries()
                    if not all(x.rad() < self.rounding for x in values):
                        break
                    point, ticks = Point(w.mid(), point.w), ticks - 1
            if ticks:
                self._raise_precision(values)
        return point

    def _tick(self, point: Point, updates: int | None) -> arb_mat:
        system, w, lost = self.system, point.w, None
        for rows, pushes in self._batches[:updates]:
            if w is not point.w:
                # Radii would compound over an epoch, so each update's is set aside.
                exact = w.mid()
                w, lost = exact, w - exact if lost is None else lost + (w - exact)
            pulls = weights(system.loss, (rows * w).entries(), system.group)
            w = w + pushes * arb_mat(len(pulls), 1, pulls)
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
        self._random = random.Random(count)
        self._shadow = None if stepper.system.contracts else self._kicked(point, error)

    @property
    def count(self) -> int:
        """The ticks from the start of the path to the end of this walk."""
        return self._counts[-1]

    def _kicked(self, point: Point, size: Ball) -> Point:
        dimension = self._stepper.system.dimension
        kick = [self._random.gauss(0, dimension**-0.5) for _ in range(dimension)]
        with precision(self._stepper.digits):
            shift = arb_mat(dimension, 1, kick) * size
            return Point((point.w + shift).mid(), (point.before + shift).mid())

    def extend(self, ticks: int) -> None:
        """Take more steps."""
        stepper = self._stepper
        point, error = self._points[-1], self.error
        rounding = stepper.rounding * math.sqrt(stepper.system.dimension)
        if self._shadow is None:
            point = stepper.advance(point, ticks)
        else:
            for _ in range(ticks):
                point = stepper.advance(point, 1)
                self._shadow = stepper.advance(self._kicked(self._shadow, rounding), 1)
                error = error.max(_distance(point, self._shadow))
        self.error = (error + ticks * rounding).upper()
        self._counts.append(self.count + ticks)
        self._points.append(point)
        self._errors.append(self.error)

    def reaches(self, moment: Moment) -> bool:
        """Whether ``moment`` is no later than the end."""
        return moment.count is not None and moment.count <= self.count

    def at(self, moment: Moment) -> tuple[Balls, Ball]:
        """w and its error, by stepping on from the last stored point before ``moment``."""
        count = moment.count or 0
        index = bisect_right(self._counts, count) - 1
        ticks = count - self._counts[index]
        point = self._stepper.advance(self._points[index], ticks)
        return array(point.w.entries()), self._errors[index + (ticks > 0)]

    def last_state(self) -> State:
        """Where the path stands at the end."""
        point = self._points[-1]
        with precision(self._stepper.digits):
            w, before = array(point.w.entries()), array(point.before.entries())
            velocity = (w - before) * (self.count * arb(self.count).log())
        return State(Moment(self.count), w, velocity, before)

    def piece(self) -> Steps:
        """The walk as plain data."""
        return Steps(Horizon(self._counts[0]), Horizon(self.count))

    def part_way(self, updates: int) -> tuple[Balls, Ball]:
        """w and its error after only the first ``updates`` of the next tick."""
        point, error = self._stepper.advance(self._points[-1], 1, updates), self.error
        if self._shadow is not None:
            error = error.max(_distance(point, self._stepper.advance(self._shadow, 1, updates)))
        return array(point.w.entries()), error + self._stepper.rounding * len(point.w.entries())


def _distance(point: Point, other: Point) -> Ball:
    gap = point.w - other.w
    return (gap.transpose() * gap)[0, 0].abs_upper().sqrt().upper()
