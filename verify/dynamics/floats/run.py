"""One pass along the path in floats: how long each panel is, and which rows it weighs."""

import math
from bisect import bisect_left

import numpy as np

from verify.dynamics.arrays import Balls, Floats, Indices, floats
from verify.dynamics.floats import rest
from verify.dynamics.floats.field import UNIT, Field
from verify.dynamics.floats.newton import Modes
from verify.dynamics.floats.opening import Opening
from verify.dynamics.floats.panel import DEGREE, Attempt, Rejected, Stand, Stretch, digits_at
from verify.dynamics.panels.clock import Moment
from verify.errors import Inconclusive
from verify.numbers import Ball, precision
from verify.progress import tell

_FIRST_STEPS = 256
_MOST_ATTEMPTS = 3000
_LONGEST = 2.5
"""In σ, for a panel with a drift."""
_RESERVE = 5
"""By how much more than expected a light row's log-weight may rise before it must be taken in."""
_STALE = 30
"""After a panel that took this many products, the modes are found again."""
_MOST_BALLS = 4e6
"""The most entries of the data that are held as balls."""
_LAST_S = 1e13
"""Past this s, rounding hides the slowest mode."""


class FloatPath:
    """The pieces of a path so far."""

    def __init__(self, field: Field, allowed: float, worst: float) -> None:
        """The error stays within ``allowed`` if rounding permits. At ``worst`` the path ends."""
        self._field, self._allowed, self._opening = field, allowed, Opening(field)
        self._tolerance, self._worst = allowed, worst
        self._opening.count = _FIRST_STEPS
        self.pieces: list[Opening | Stretch | rest.Ray] = [self._opening]
        self.last_read = self.pieces[0]
        """The piece that gave the latest answer."""
        self._end, self._length, self._attempts = Moment(_FIRST_STEPS), math.nan, 0
        self._modes: Modes | None = None
        self._rounding, self._age, self._in_balls = 0.0, 0.0, False
        self._velocity: Floats | None = None
        self._refusal: Inconclusive | None = None

    def at(self, moment: Moment, updates: int = 0) -> tuple[Balls, Ball]:
        """w and its error."""
        with np.errstate(all="ignore"), precision(60):
            while not self.pieces[-1].reaches(moment):
                if self._refusal:
                    raise self._refusal
                try:
                    self._extend()
                except Inconclusive as refusal:
                    self._refusal = refusal
            index = bisect_left(self.pieces, True, key=lambda piece: piece.reaches(moment))
            self.last_read = self.pieces[index]
            return self.last_read.at(moment)

    def _extend(self) -> None:
        field, opens = self._field, len(self.pieces) == 1
        w, reached = self.pieces[-1].at(self._end)
        stand, error = Stand(field, self._end, w, self._velocity, None), float(reached)
        tell(where := f"t = {self._end}")
        if not error < self._worst or (stand.drifts and stand.s > _LAST_S):
            raise Inconclusive(
                f"floats cannot keep the digits past about {where}. Ties and near ties among the "
                "margins do that, as does data that is barely or only partly separable."
            )
        # Each panel gets a share of what is left. Once that is lost, the error may grow slowly.
        self._tolerance = max(
            (self._allowed - error) / 15, (error - self._allowed) / 100, self._allowed / 1000
        )
        if opens:
            self._length = math.log1p(0.7 / stand.s)
        # Balls take over before rounding is felt, and sooner once most rows have faded.
        felt = self._rounding * (8 if stand.s > 30 else 1) > self._tolerance
        self._in_balls = self._in_balls or felt
        live = self._live(stand, self._length)
        if self._in_balls and len(live) * len(w) < _MOST_BALLS:
            stand = Stand(field, self._end, w, self._velocity, live)
        if ray := rest.ray(stand, error, 4 * (self._tolerance + self._rounding)):
            self.pieces.append(ray)
            return
        try:
            attempt, stretch = self._panel(stand, error)
        except Rejected as rejection:
            self._take_steps(where, rejection.rings)
            return
        self.pieces.append(stretch)
        self._rounding, self._velocity = attempt.rounding, attempt.velocity
        moved = np.linalg.norm(floats(stretch.at(self._end)[0] - w))
        still = self._tolerance + attempt.rounding
        if self._modes and moved < min(still, 1e-3 / field.lengths.max()):
            found = rest.minimum(stand, self._modes, attempt.stiffness, stretch.error + 2 * still)
            self.pieces += [found] if found else []

    def _take_steps(self, where: str, rings: bool) -> None:
        """Go back to real steps, and take them to twice as far as the panels came."""
        opening, count = self._opening, self._end.count or math.inf
        if count >= opening.limit:
            raise Inconclusive(
                f"the iterates {'oscillate' if rings else 'turn sharply'} near {where}, past the "
                f"limit of {opening.limit:,} real steps in floats on this data."
                + " Use a smaller step."
                * rings
            )
        opening.count = int(min(2 * count, opening.limit))
        self.pieces, self._end = [opening], Moment(opening.count)
        self._modes = self._velocity = None

    def _panel(self, stand: Stand, error: float) -> tuple[Attempt, Stretch]:
        """Try ever shorter panels, until they would be only a few steps long."""
        field, clock, woken = self._field, self._field.clock, np.zeros(0, dtype=np.intp)
        length = min(self._length, self._longest(stand))
        shortest = max(DEGREE**2 / 4 * math.exp(-stand.s) / stand.s, 1e-12)
        if len(self.pieces) == 1:
            shortest = max(shortest, 0.1 / stand.s)
        length, failed = max(length, shortest), False
        while True:
            self._attempts += 1
            if self._attempts > _MOST_ATTEMPTS:
                raise Inconclusive(f"the path needs more than {_MOST_ATTEMPTS:,} panels in floats.")
            span = stand.s * math.expm1(min(length, 700 - math.log(stand.s)))
            with precision(digits_at(stand.s + span)):
                end = clock.after(stand.moment.log(), span)
            rows = np.union1d(self._live(stand, length), woken)
            modes = self._modes_for(stand, rows)
            if stand.exact and not np.isin(modes.rows, stand.exact.rows).all():
                stand = Stand(field, stand.moment, stand.w, stand.velocity, modes.rows)
            attempt = Attempt(stand, end, modes, self._tolerance)
            try:
                attempt.solve()
                stretch = attempt.judged(error)
            except Rejected as rejection:
                woken = woken if rejection.woken is None else np.union1d(woken, rejection.woken)
                length, failed = length * rejection.factor, failed or rejection.factor < 1
                if self._age and attempt.products > _STALE:
                    self._modes = None
                if length < shortest or (rejection.rings and len(self.pieces) == 1):
                    raise
                continue
            self._end, self._age = end, self._age + attempt.length
            # A path that has begun to bend more usually goes on doing so.
            self._length = attempt.length * (
                0.8 * min(attempt.factor, 1) if failed else attempt.factor
            )
            if attempt.products > _STALE:
                self._age = math.inf
            return attempt, stretch

    def _reach(self, stand: Stand, length: float) -> float:
        return stand.s * (math.expm1(length) if stand.drifts else length)

    def _longest(self, stand: Stand) -> float:
        """A panel ends soon after a light row begins to matter, since that makes a corner."""
        lengths = self._field.lengths
        below = np.log(self._tolerance / (lengths * stand.s)) - stand.logs
        rising = (stand.slopes > 0) & (stand.pulls * lengths**2 < stand.slopes / 100)
        span = ((below.clip(0) + 15) / stand.slopes)[rising].min(initial=math.inf) / stand.s
        return min(math.log1p(span), _LONGEST) if stand.drifts else float(span)

    def _live(self, stand: Stand, length: float) -> Indices:
        """All rows but the lightest, whose pushes should add up to nothing."""
        span = self._reach(stand, min(length, _LONGEST) if stand.drifts else length)
        logs = stand.logs + np.maximum(stand.slopes * span, 0) + _RESERVE + UNIT * stand.blur
        pushes = np.exp(logs) * self._field.lengths * span
        order = np.argsort(pushes)
        light = np.searchsorted(np.cumsum(pushes[order]), self._tolerance / 8)
        return np.sort(order[min(light, len(order) - 1) :])

    def _modes_for(self, stand: Stand, rows: Indices) -> Modes:
        known = self._modes
        if not (
            known
            and self._age < 1
            and 3 * len(known.rows) < 4 * len(rows)
            and np.isin(rows, known.rows).all()
        ):
            known = self._modes = Modes(self._field, rows, stand.pulls, stand.shares)
            self._age = 0
        return known
