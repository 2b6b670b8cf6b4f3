"""Real steps in high precision: the start of every path, and its sharp turns."""

import random
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, array, floats, matrix
from verify.dynamics.panels.adagrad import metric
from verify.dynamics.panels.clock import Moment
from verify.dynamics.panels.frame import State, size_digits
from verify.dynamics.panels.pieces import Steps
from verify.dynamics.panels.system import System
from verify.dynamics.panels.tangent import carried
from verify.errors import Diverged, Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, ball, balls, precision

BLOW_UP_DIGITS = 1000
"""A run has diverged once w outgrows its start and its step by this many powers of ten."""
CHUNK = 32
"""The ticks between two stored points."""


class Point(NamedTuple):
    """w after ``time`` ticks and one tick earlier, as columns, and AdaGrad's sums of squares."""

    time: int
    w: arb_mat
    before: arb_mat
    squares: tuple[Ball, ...] = ()

    @classmethod
    def of(cls, time: int, whole: Balls, before: Balls) -> "Point":
        """From two vectors. The first may go on with the sums."""
        w, squares = whole[: len(before)], whole[len(before) :]
        return cls(time, matrix(w[:, None]), matrix(before[:, None]), tuple(squares))

    def parts(self) -> tuple[Balls, Balls, Balls]:
        """w, w a tick earlier, and the sums."""
        return array(self.w.entries()), array(self.before.entries()), array(self.squares)

    def whole(self) -> Balls:
        """w, and then the sums."""
        return array((*self.w.entries(), *self.squares))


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
            w = array(x.mid() for x in balls(system.problem.init))
        sums = np.append(w, 0 * w) if system.accumulates else w
        self.start = Point.of(system.clock.start, sums, w)

    def _set_digits(self, digits: int) -> None:
        system, self.digits = self.system, digits
        with precision(digits):
            rows, self._unit = system.rows()
            self._stride = self._unit * system.clock.step()
            mass, shifts = system.mass()[:, None], system.shifts()[:, None]
            pushes = rows * mass if system.counted else rows
            turns = [slice(n, n + system.batch) for n in range(0, system.size, system.batch)]
            self._batches = [
                (matrix(rows[n]), matrix(pushes[n].T), matrix(shifts[n])) for n in turns
            ]
            self._mass = matrix(mass[: system.batch : system.group].T)
            self._number = cache(ball)
            law = system.law
            self._momentum, self._ahead = ball(law.momentum), ball(law.lookahead)
            self._decay, self._epsilon = ball(law.decay) / self._unit, ball(law.epsilon)

    def trail(self, point: Point, ticks: int, updates: int | None = None) -> list[Point]:
        """``point`` and the next ``ticks`` points, taking only the first ``updates`` of a tick."""
        trail = [point]
        while len(trail) <= ticks:
            with precision(self.digits):
                while len(trail) <= ticks:
                    w, squares = self._tick(last := trail[-1], updates)
                    found = w.entries()
                    if not sum(map(arb.rad, found[1:]), found[0].rad()) < self.rounding:
                        break
                    trail.append(Point(last.time + 1, w.mid(), last.w, squares))
            if len(trail) <= ticks:
                self._raise_precision(found)
        return trail

    def _tick(self, point: Point, updates: int | None) -> tuple[arb_mat, tuple[Ball, ...]]:
        system, law, w, lost = self.system, self.system.law, point.w, None
        stride, squares = self._stride, point.squares
        if law.schedule:
            stride *= law.schedule.at(point.time, self._number)
        for rows, pushes, shifts in self._batches[:updates]:
            if w is not point.w:
                # Radii would compound over an epoch, so each update's is set aside.
                exact = w.mid()
                w, lost = exact, w - exact if lost is None else lost + (w - exact)
            seen = w + (w - point.before) * self._ahead if law.lookahead else w
            column = rows * (seen * self._unit)
            column = column + shifts if system.shifted else column
            if law.divisor == "loss":
                pulls, losses = system.pulls_and_losses((-column).entries())
            else:
                pulls = system.pulls(column.entries())
            force = pushes * arb_mat(len(pulls), 1, pulls)
            if law.divisor == "loss":
                force /= (self._mass * arb_mat(len(losses), 1, losses))[0, 0]
            elif law.divisor == "length":
                force /= (force.transpose() * force)[0, 0].sqrt() * self._unit
            elif squares:
                force, squares = self._adapted(force.entries(), point)
            w = w + (force - w * self._decay if law.decay else force) * stride
        if system.momentum:
            w += (point.w - point.before) * self._momentum
        return w if lost is None else w + lost, squares

    def _adapted(self, force: list[Ball], point: Point) -> tuple[arb_mat, tuple[Ball, ...]]:
        """AdaGrad's force, and its new sums."""
        moves, squares, unit = [], [], self._unit
        for j in self.system.silent if not point.time else ():
            force[j] = arb(0)
        for pull, before in zip(force, point.squares, strict=True):
            pull *= unit
            square = before + pull * pull
            moves.append(pull if pull.is_zero() else pull / (square.sqrt() + self._epsilon))
            squares.append(square.mid())
        return arb_mat(len(moves), 1, moves) / unit, tuple(squares)

    def _raise_precision(self, found: list[Ball]) -> None:
        with precision(20):
            limit = arb(10) ** self._largest
            exhausted = self.digits > self._wanted + 3 * self._largest
            if exhausted and self.system.law.divisor and not all(map(arb.is_finite, found)):
                remedy = "Give an epsilon" if self.system.accumulates else "Move the start"
                raise Inconclusive(
                    f"{self.system.problem.rule} divides by a gradient that is 0, or too close to "
                    f"0 to tell. {remedy}."
                )
            if any(abs(x) > limit or (exhausted and not abs(x) < limit) for x in found):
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

    def __init__(self, stepper: Stepper, point: Point, error: Ball) -> None:
        self._stepper, self.error, count = stepper, error, point.time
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
            return point._replace(w=(point.w + shift).mid(), before=(point.before + shift).mid())

    def extend(self, ticks: int) -> None:
        """Take more steps."""
        stepper, error = self._stepper, self.error
        trail = self._recent = stepper.trail(self._points[-1], ticks)
        if self._shadow is not None:
            kicked = self._kicked(self._shadow, stepper.rounding)
            self._shadow, gap = self._linearised(kicked, trail) or self._stepped(kicked, trail)
            error = max(error, gap)
        self.error = (error + ticks * stepper.rounding).upper()
        self._counts.append(self.count + ticks)
        self._points.append(trail[-1])
        self._errors.append(self.error)

    def _stepped(self, shadow: Point, trail: list[Point]) -> tuple[Point, Ball]:
        """Where the shadow is at the end of the trail, and how far from it it has been."""
        system, shadows = self._stepper.system, self._stepper.trail(shadow, len(trail) - 1)
        gaps = list(map(_distance, trail, shadows))
        if system.accumulates:
            with precision(self._stepper.digits):
                ends = (metric(system, array(x[-1].squares)) for x in (trail, shadows))
                pairs = zip(*ends, strict=True)
                gaps += [(abs(a - b) / a.max(b)).upper() for a, b in pairs if a + b > 0]
        return shadows[-1], max(gaps)

    def _linearised(self, shadow: Point, trail: list[Point]) -> tuple[Point, Ball] | None:
        """The same from the Hessians along the trail, if floats can form them."""
        stepper, first, last = self._stepper, trail[0], trail[-1]
        lines = [[*first.before.entries(), *first.squares], *(point.whole() for point in trail)]
        with precision(stepper.digits):
            pairs = zip(shadow.parts(), first.parts(), strict=True)
            gaps = tuple(floats((theirs - ours) / self.error) for theirs, ours in pairs)
            found = carried(stepper.system, first.time, floats(np.array(lines)), gaps)
            if found is None:
                return None
            ends = zip(last.parts(), found[0], strict=True)
            w, before, sums = (array(x.mid() for x in a + array(b) * self.error) for a, b in ends)
            return Point.of(last.time, np.append(w, sums), before), (self.error * found[1]).upper()

    def period(self) -> int:
        """After how many ticks the latest points come back close to where they were, or else 1."""
        points = self._recent
        if self._stepper.system.law.normalised:
            # These never come back, but their moves do.
            with precision(self._stepper.digits):
                points = [point._replace(w=point.w - point.before) for point in points]
        gaps = [_distance(points[-1], point) for point in points[-2::-1]]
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
        return point.whole(), self._errors[index + (ticks > 0)]

    def last_state(self) -> State:
        """Where the path stands at the end."""
        point = self._points[-1]
        with precision(self._stepper.digits):
            w, before = array(point.w.entries()), array(point.before.entries())
            s = (clock := self._stepper.system.clock).s(self.end)
            velocity = (w - before) * (s / clock.log_rate(s).exp())
        return State(self.end, w, velocity, before, array(point.squares))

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
