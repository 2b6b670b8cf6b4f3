"""The true iterate of an optimiser at any horizon."""

from functools import cached_property

from flint import arb

from verify.dynamics.floats.field import obstacle
from verify.dynamics.follower import BallFollower, FloatFollower, Iterate
from verify.dynamics.panels.budget import expected_seconds
from verify.dynamics.panels.clock import Clock
from verify.dynamics.panels.pieces import Panel, Steps
from verify.dynamics.panels.run import Oscillates
from verify.errors import Inconclusive, InputError
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, precision, short

MANY_ENTRIES = 2000
"""On more data than this, panels in balls take more than a few seconds."""
FLOAT_DIGITS = 8
"""What floats aim at when they stand in for more digits."""

_MOST_FLOAT_DIGITS = 12
_USUAL_SECONDS, _MOST_SECONDS = 45, 1800
"""What balls may be expected to cost if fewer digits will do, and if they will not."""
_MOST_BALLS = 3_000_000
"""The most entries of data for panels in balls, which take about 2 kB for each."""
_NEAR = Horizon(128)
"""Up to here the engine only takes real steps, whose cost is in proportion to the data."""

_REMEMBERED = 200
"""How many iterates are kept. The checks of one case ask for the same few horizons."""


def takes_minutes(problem: Problem) -> bool:
    """Whether only balls can follow the problem to a long horizon, and would take minutes."""
    data = problem.data
    return data.is_large and bool(obstacle(problem)) and expected_seconds(data) > _USUAL_SECONDS


class Trajectory:
    """The path of ``problem``'s optimiser, computed on demand and kept for later horizons.

    The error of an iterate is below 10^−digits. If the loss has no exponential tail, it is below
    10^−digits · max(1, ‖w‖). Raises ``Diverged``, or ``Inconclusive`` with the limit named.
    No iterate is handed out before the path has passed an audit against its recurrence.

    On large data, floats serve wherever they deliver the digits. With ``or_fewer`` they also serve
    where balls would take minutes. Then ``digits`` is lowered, and only ``error`` is a promise.

    >>> from verify.numbers import fixed
    >>> path = Trajectory(Problem("1,0;1,1", loss="exp", step="1/4"))
    >>> [fixed(x, 20) for x in path.at("1e100").w]
    ['228.87667869374554010572', '5.41399588319393341902']
    """

    def __init__(self, problem: Problem, digits: int = 30, *, or_fewer: bool = False) -> None:
        if digits < 1:
            raise InputError("ask for at least one digit.")
        self.problem, self.digits, self._clock = problem, digits, Clock(problem, 1)
        self._periodic: BallFollower | None = None
        self._known: dict[Horizon, Iterate] = {}
        self.used_floats = False
        """Whether any iterate so far came from floats."""
        data, self._no_floats, self._or_fewer = problem.data, "", False
        self._floats: FloatFollower | None = None
        self._seconds = expected_seconds(data) if data.is_large else 0
        if data.size * data.dimension > MANY_ENTRIES:
            self._no_floats = obstacle(problem)
            self._or_fewer = or_fewer and self._seconds > _USUAL_SECONDS and not self._no_floats
            self.digits = min(digits, FLOAT_DIGITS) if self._or_fewer else digits
            if self.digits <= _MOST_FLOAT_DIGITS and not self._no_floats:
                self._floats = FloatFollower(problem, self.digits, self._or_fewer)

    @cached_property
    def _plain(self) -> BallFollower:
        return BallFollower(self.problem, self.digits)

    def at(self, horizon: Horizon | int | str) -> Iterate:
        """The iterate after ``horizon`` steps."""
        horizon = Horizon.parse(horizon)
        if horizon not in self._known:
            if len(self._known) == _REMEMBERED:
                self._known.clear()
            self._known[horizon] = self._follow(horizon)
        return self._known[horizon]

    @property
    def reach(self) -> Horizon:
        """The last horizon that the rule can be followed to."""
        return self._clock.reach

    def metric(self, horizon: Horizon | int | str) -> tuple[Ball, ...]:
        """AdaGrad's √G + ε for each coordinate, where G sums the updates before ``horizon``."""
        if (law := self._clock.law).divisor != "root":
            raise InputError(f"{self.problem.rule} has no metric of its own.")
        self.at(horizon)  # For its audit.
        found, squares = self._plain.read(Horizon.parse(horizon))
        with precision(self.digits + Horizon.parse(horizon).extra_digits + 20):
            roots = [x.nonnegative_part().sqrt() for x in squares] or [arb(0)] * len(found.w)
            return tuple(root + ball(law.epsilon) for root in roots)

    def _follow(self, horizon: Horizon) -> Iterate:
        reason = self._no_floats or f"floats give about {FLOAT_DIGITS} places. Ask for --digits 6"
        if self._floats:
            try:
                found = self._floats.at(horizon)
            except Inconclusive as refusal:
                # Where floats never get past their real steps, balls can afford far fewer.
                if self._or_fewer and len(self._floats.run.pieces) == 1:
                    raise
                reason = f"{refusal} Ask for an earlier horizon"
            else:
                self.used_floats = True
                return found
        limit = _USUAL_SECONDS * 3 if self._or_fewer else _MOST_SECONDS
        if self._or_fewer and self._seconds <= _MOST_SECONDS:
            reason += ". Giving --digits raises the limit"
        data = self.problem.data
        if (self._seconds > limit and horizon > _NEAR) or data.size * data.dimension > _MOST_BALLS:
            raise Inconclusive(
                f"{data.size:,} rows in {data.dimension:,} dimensions are past the limit on work "
                f"for long horizons in balls, and {reason}."
            )
        return self._in_balls(horizon)

    def _in_balls(self, horizon: Horizon) -> Iterate:
        try:
            return self._plain.at(horizon)
        except Oscillates as ringing:
            if self._periodic is None:
                self._periodic = BallFollower(self.problem, self.digits, ringing.period)
            return self._periodic.at(horizon)
        except Inconclusive:
            law = self._clock.law
            product = self.problem.step * law.decay
            if law.schedule or law.continuous or product <= 2 * (1 + law.momentum):
                raise
            raise Inconclusive(
                f"the step times the weight decay is {short(product, 6, longest=20)}, so the "
                "decay alone overshoots more at each step. Use a smaller step."
            ) from None

    def pieces(self, until: Horizon | int | str) -> list[Steps | Panel]:
        """The path from step 0 to ``until`` or beyond, for descent and its momentum rules."""
        clock = self._clock
        if clock.continuous or clock.updates > 1 or clock.law.divisor:
            raise InputError(f"the path of {self.problem.rule} does not come in pieces.")
        moment, _ = clock.moment(Horizon.parse(until))
        self._plain.ask(lambda run: run.extend(moment, patient=True))
        self._plain.at(Horizon.parse(until))  # For its audit.
        pieces: list[Steps | Panel] = []
        for piece in self._plain.run.pieces if moment.count != 0 else ():
            pieces.append(piece.piece())
            if piece.reaches(moment):
                break
        return pieces
