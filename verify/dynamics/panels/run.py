"""One pass along the path at fixed tolerances, choosing between real steps and panels."""

import math
from bisect import bisect_left
from dataclasses import replace
from typing import Any, cast

import numpy as np
from flint import arb

from verify.dynamics.arrays import Balls, array
from verify.dynamics.panels.adagrad import MetricError, idle_digits
from verify.dynamics.panels.arc import Arc
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import LN10, Moment
from verify.dynamics.panels.collocation import (
    TAIL,
    Solved,
    Spectrum,
    Unresolved,
    kinds,
    solve_panel,
)
from verify.dynamics.panels.frame import Frame, State, size_digits
from verify.dynamics.panels.gaps import Hidden
from verify.dynamics.panels.newton import IllConditioned, Rejected
from verify.dynamics.panels.system import System
from verify.dynamics.panels.walk import CHUNK, Point, Stepper, Walk
from verify.errors import Inconclusive
from verify.model.risk import gradient
from verify.numbers import Ball, ball, norm, precision
from verify.progress import tell

MAX_PANEL_DIGITS = 320
"""Beyond this precision the engine takes only real steps."""
_FIRST_BURST = 128
_PATIENCE = 4096
_DEGREES_PER_DIGIT = 1.7
_LEAST_DEGREE = 24
_MAX_DEGREE = 256
_LOW_RANK = 8
CAUTION = 4
"""The digits allowed for a growth of errors that was measured, since that is one random sample."""
_JOIN = 100
"""By how many tolerances heavy ball's velocity may jump where a panel follows real steps."""


class TooCoarse(Exception):
    """The error has outgrown what was asked for, so the run must start again with more digits."""

    def __init__(self, lacking: int) -> None:
        self.lacking = lacking
        """About how many digits were missing."""


class Oscillates(Exception):
    """The iterates keep ringing, and are smooth only when seen once in each ``period`` ticks."""

    def __init__(self, period: int) -> None:
        self.period = period


class _Origin:
    """The one point from which a sequel starts."""

    def __init__(self, state: State) -> None:
        self._state, self.end, self.error = state, state.moment, arb(0)

    def reaches(self, moment: Moment) -> bool:
        return False

    def last_state(self) -> State:
        return self._state


class Run:
    """The pieces of a path so far. They do not depend on which horizons were asked for."""

    def __init__(
        self,
        system: System,
        budget: Budget,
        allowed: Ball,
        digits: int,
        step_digits: int,
        spare: int = 0,
        origin: State | None = None,
    ) -> None:
        """Solve panels to ``digits`` and steps to ``step_digits``, keeping within ``allowed``.

        Both get ``spare`` digits more, until a sequel takes over.
        """
        self._system, self._budget, self._allowed = system, budget, allowed
        self._asked, self._digits = (digits, step_digits), digits + spare
        self._full_digits = self._digits
        self._metric = MetricError(system, self._digits) if system.accumulates else None
        self._stepper = Stepper(system, step_digits + spare)
        self._frame: Frame | None = None
        self._sequel: tuple[Run, Balls] | None = None
        first = Walk(self._stepper, self._stepper.start, self._stepper.rounding)
        self.pieces: list[Any] = [_Origin(origin) if origin else first]
        self._caution = 1 if system.contracts else 10**CAUTION
        self._measured_from = math.inf if system.loss.convex else 0
        """Stable panels of a convex loss magnify no error. From this piece on, it is measured."""
        self.has_panels = False
        self.last_read: Walk | Arc = first
        """The piece that gave the latest answer."""
        # Heavy ball forgets its velocity only after many times 1/(1 − β) steps.
        self._memory = float(1 / (1 - system.momentum))
        self._burst = _FIRST_BURST * (2 if system.size * system.dimension < 100 else 1)
        self._owed = self._walked = 0
        self._obstacle: tuple[int, float] | None = None
        self._height, self._ideal, self._length = self._digits * LN10, math.inf, 0.3
        if not (system.clock.continuous or origin):
            self._plan_steps()

    def at(self, moment: Moment, updates: int = 0) -> tuple[Balls, Ball]:
        """w, then any sums, and the error at ``moment``, or that many ``updates`` later."""
        law = self._system.law
        # Only a rule that treats every step alike, and needs only w, is followed by its period.
        plain = not (law.remembers or law.schedule or law.decay or law.divisor == "root")
        self.extend(moment, patient=self._system.clock.period > 1 or not plain)
        index = bisect_left(self.pieces, True, key=lambda piece: piece.reaches(moment))
        if self._sequel and index == len(self.pieces):
            run, units = self._sequel
            scaled, error = run.at(moment)
            self.last_read, last = run.last_read, self.pieces[-1]
            with precision(self._full_digits + size_digits(scaled) + 10):
                whole = replace(last.last_state(), w=array(x.mid() for x in scaled * units)).whole
            error += self._reported(index - 1, whole, last.error)
        else:
            self.last_read = self.pieces[index]
            whole, error = self.last_read.at(moment)
            error = self._reported(index, whole, error)
        w = whole[: self._system.dimension]
        if updates:
            w, error = Walk(self._stepper, Point.of(0, w, w), error).part_way(updates)
            whole, error = w, error * self._caution
        self._require_accuracy(w, error)
        return whole, error

    def _reported(self, index: int, whole: Balls, error: Ball) -> Ball:
        """The error at a point of this piece, with all that can magnify it."""
        error = self._metric.total(index, whole, error) if self._metric else error
        return error * (1 if 0 < index < self._measured_from else self._caution)

    def _append(self, piece: Walk | Arc, state: State, error: Ball) -> None:
        """Add a piece that starts from this state, with this error."""
        if self._metric:
            self._metric.begin(state, error, self._digits)
        self.pieces.append(piece)

    def extend(self, moment: Moment, patient: bool) -> None:
        """Add pieces until one reaches ``moment``. Unless ``patient``, report lasting ringing."""
        try:
            self._extend(moment, patient)
        except Inconclusive as limit:
            if self._obstacle is None or self._obstacle[0] < len(self.pieces) - 3:
                raise
            raise Inconclusive(
                f"the loss changes too sharply near u = {self._obstacle[1]:.6g} to be bounded "
                f"between the nodes of a panel, and {limit}"
            ) from None

    def _extend(self, moment: Moment, patient: bool) -> None:
        with np.errstate(all="ignore"), precision(20):
            while not (self._sequel or self.pieces[-1].reaches(moment)):
                last = self.pieces[-1]
                tell(f"t = {last.end}")
                remaining = None if moment.count is None else moment.count - (last.end.count or 0)
                if not isinstance(last, Walk) or not self._owed:
                    if self._only_steps(remaining) or not self._add_panel():
                        self._plan_steps()
                    continue
                weary = not patient and last.ticks and last.ticks % _PATIENCE == 0
                if weary and (remaining or math.inf) > _PATIENCE and last.period() > 1:
                    raise Oscillates(last.period())
                # Stop at the horizon itself: the very next step might diverge.
                ticks = min(CHUNK - last.ticks % CHUNK, remaining or CHUNK)
                self._budget.spend_on_steps(ticks, self._stepper.digits, remaining)
                last.extend(ticks)
                self._owed -= ticks
                if not (error := last.error * self._caution) < self._allowed:
                    self._require_accuracy(last.last_state().w, error)

    def _only_steps(self, remaining: int | None) -> bool:
        """Whether there are too many digits for panels, which is fine if the horizon is near."""
        if self._full_digits <= MAX_PANEL_DIGITS:
            return False
        if self._system.clock.continuous or remaining is None or remaining > 100_000:
            raise Inconclusive(
                f"long horizons are limited to about {MAX_PANEL_DIGITS - 20} digits."
            )
        return True

    def _require_accuracy(self, w: Balls, error: Ball) -> None:
        with precision(20):
            if not error < self._allowed * self._unit(w):
                lacking = float((error / (self._allowed * self._unit(w))).upper().log()) / LN10
                raise TooCoarse(math.ceil(lacking) if 0 < lacking < MAX_PANEL_DIGITS else 0)

    def _plan_steps(self) -> None:
        """Owe a burst of real steps. Bursts grow until a panel comes between them."""
        last = self.pieces[-1]
        if not isinstance(last, Walk):
            count = last.end.count
            if count is None:
                raise Inconclusive("the path turns sharply past t = 1e400, the limit for that.")
            state = last.last_state()
            before = last.at(Moment(count - 1))[0] if self._system.law.remembers else state.w
            error = last.at(last.end)[1] if isinstance(last, Arc) else last.error
            self._measured_from = min(self._measured_from, len(self.pieces))
            walk = Walk(self._stepper, Point.of(count, state.whole, before), error)
            self._append(walk, state, error)
            self._walked = 0
        # Momentum's start dies like β^t at best, and like its root at worst.
        beta, wanted = self._system.momentum, self._walked // 2
        ringing = min(int(self._digits * LN10 / -math.log(beta)), _PATIENCE) if beta else 0
        if self._walked < 3 * ringing:
            wanted = max(self._walked // 6, 8 * ringing // 5 - self._walked)
        self._owed = max(self._burst, wanted // CHUNK * CHUNK)
        self._walked += self._owed
        self._height, self._ideal, self._length = self._digits * LN10, math.inf, math.nan

    def _state(self) -> State:
        last, system = self.pieces[-1], self._system
        if not (isinstance(last, Walk) and system.clock.continuous):
            return cast(State, last.last_state())
        w, count = self._stepper.start.whole(), system.clock.start
        with precision(self._stepper.digits):
            s = arb(count).log()
            force = array(gradient(system.problem, list(w))) + w * ball(system.law.decay)
            return State(Moment(count), w, force * -(system.clock.log_time(s).exp() * s), None)

    def _add_panel(self) -> bool:
        """Try ever shorter panels. Return False if real steps must do instead."""
        clock, continuous = self._system.clock, self._system.clock.continuous
        state = self._state()
        if self._metric:
            needed = self._full_digits - idle_digits(self._system, state)
            self._digits = min(self._digits, max(needed, self._asked[0]))
        frame = self._frame = kinds(self._system)[0](
            self._system,
            state,
            self._digits,
            self._frame,
            self._budget,
            self._full_digits - self._digits,
        )
        if isinstance(self.pieces[-1], Arc) and (sequel := frame.sequel()):
            system, state, units = sequel
            run = Run(system, self._budget, self._allowed, *self._asked, origin=state)
            self._sequel = run, units
            return True
        tick = math.exp(clock.log_rate(frame.float_s))
        if math.isnan(self._length):
            # With momentum, a short panel can mimic the ringing, which makes it ill-conditioned.
            times = 40 if frame.basis.rank <= _LOW_RANK else 8 * (1 + self._system.momentum)
            ahead = tick * self._walked * times
            self._length = math.log1p((ahead if clock.power else math.log1p(ahead)) / frame.float_s)
        length, failed = min(self._length, frame.longest()), math.inf
        quiet = self._height <= 0 and length == self._length
        while True:
            degree = _LEAST_DEGREE if quiet and failed == math.inf else self._degree(frame)
            # A polynomial must not bend within a single tick.
            ticks = 4.0 if continuous else degree**2 / 12 * self._memory
            shortest = max(ticks * tick / frame.float_s, 1e-302)
            if shortest > 0.7 * failed or shortest > 3 * length:
                if continuous:
                    raise Inconclusive("the flow turns faster than the limit of its time step.")
                return False
            self._budget.spend_on_attempt()
            end, length = frame.end(max(length, shortest))
            try:
                solved = solve_panel(frame, end, length, degree, self._budget)
                if not self._joins(frame.state, solved.arc):
                    return False
            except Unresolved as rejection:
                self._height = max(self._height, rejection.spectrum.height)
                least = 0.3 if failed == math.inf else 0.15
                factor = min(max(self._factor(frame, rejection.spectrum), least), 0.7)
                failed, length = length, length * factor
            except Rejected as rejection:
                if isinstance(rejection, Hidden):
                    self._obstacle = len(self.pieces), rejection.margin
                if isinstance(rejection, IllConditioned):
                    self._budget.spend_on_ill_conditioning()
                failed, length = length, length * rejection.factor
            else:
                self._accept(frame, solved, length, failed < math.inf)
                return True

    def _degree(self, frame: Frame) -> int:
        """Enough degrees for long panels. With many directions, a quiet path gets fewer."""
        least = self._digits * (1 if frame.basis.rank <= _LOW_RANK else 0.6)
        digits = max(self._height / LN10, least, 12)
        return min(8 * round(_DEGREES_PER_DIGIT * digits / 8), _MAX_DEGREE)

    def _factor(self, frame: Frame, spectrum: Spectrum) -> float:
        """The change of length that would bring this spectrum's tail just under the tolerance."""
        wanted = (max(spectrum.height, 0) + 7) / (self._degree(frame) - TAIL - 1)
        return math.sinh(min(spectrum.rate, 30)) / math.sinh(min(wanted, 30))

    def _joins(self, state: State, arc: Arc) -> bool:
        """Whether heavy ball's real velocity has settled on that of the smooth path."""
        if not self._system.law.remembers or state.before is None or state.moment.count is None:
            return True
        smooth, _ = arc.at(Moment(state.moment.count - 1))
        with precision(arc.digits):
            return bool(norm(smooth - state.before) < _JOIN * self._tolerance(state.w))

    def _tolerance(self, w: Balls) -> Ball:
        return self._unit(w) * arb(10) ** -self._digits

    def _unit(self, w: Balls) -> Ball:
        """What digits are counted against: 1, or without an exponential tail the size of w."""
        return arb(10) ** (0 if self._system.loss.tail else max(0, size_digits(w) - 1))

    def _accept(self, frame: Frame, solved: Solved, length: float, after_failure: bool) -> None:
        joined = self._system.law.remembers and frame.state.before is not None
        added = solved.error + (_JOIN if joined else 0)
        earlier = self.pieces[-1].error * (self._caution if len(self.pieces) == 1 else 1)
        error = earlier + self._tolerance(frame.state.w) * added * self._memory
        solved.arc.error = (error * ball(solved.log_growth).exp()).upper()
        solved.arc.leverage = frame.leverage(solved.arc.end)
        self._append(solved.arc, frame.state, earlier)
        self.has_panels = True
        if not self._metric and self._digits < self._asked[0] + 2:
            # Where many panels would use up the allowance, a digit more is cheaper than a restart.
            left = self._allowed * self._unit(frame.state.w) - solved.arc.error
            self._digits += 3 * solved.arc.error > left and 20 * (error - earlier) > left
            self._full_digits = self._digits
        self._height = solved.spectrum.height
        ideal = length * max(self._factor(frame, solved.spectrum), 0.2)
        # The best length has a trend: it grows away from a turn and shrinks towards one.
        trend = min(max(ideal / self._ideal, 0.4), 2.5) if self._ideal < math.inf else 1.0
        most = 1.5 if after_failure else 6 if solved.spectrum.height > 0 else max(30, 1e-3 / length)
        self._ideal = ideal if ideal < 6 * length else math.inf
        # Growth is an extrapolation, so it is taken with some reserve.
        cautious = min(ideal, length * (ideal / length) ** 0.85)
        self._length = min(cautious * trend**0.7, most * length)
