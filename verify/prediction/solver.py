"""The whole path as series, found by substitution into the recurrence.

Write v = Σ ŵ_m·G_m + w̃ + δ, where G_m is the clock of level m: L_m, for plain descent. The part of
the recurrence that is linear in each level's own δ is solved, with everything else as forcing. The
forcing is of second order, so a bound on δ gives a better one, and repeating that gains terms.
Remainders ride along, so each sweep is valid.

A divisor is a factor common to all pulls, and so is exp(−δ) along ŵ. So under a divisor that part
of δ stands for the factor, and the true coordinate along ŵ is the sum of the moves.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import prod

from flint import arb

from verify.geometry import Constants, Geometry
from verify.model import Problem
from verify.numbers import to_fmpq
from verify.prediction.frame import Frame
from verify.prediction.modes import Block, Mode
from verify.prediction.offsets import Offsets
from verify.prediction.recurrence import Equation, strongest
from verify.prediction.sweep import Sweep
from verify.quantities.clock import known_lead
from verify.series import coefficients as c
from verify.series.formula import Coefficient, Formula
from verify.series.monomial import ONE, Exponent, Monomial, approximation, as_exponent, largest
from verify.series.series import Series


@dataclass(frozen=True)
class SolvedPath:
    """The coordinates of v in the frame, and what the rows do along it."""

    coordinates: list[Series]
    sweep: Sweep | None = None
    measured: dict[object, dict[Formula, arb]] = field(default_factory=dict)
    """Its constants, as read from each iterate so far."""


class Solver:
    """Works out the path of one problem to any number of terms, at the current precision."""

    def __init__(
        self, problem: Problem, geometry: Geometry, constants: Constants, symmetric: bool
    ) -> None:
        self.problem, self.geometry = problem, geometry
        self.recurrence = Equation(problem, geometry)
        self.frame = Frame(problem, geometry, symmetric)
        rate, self.clock = self.recurrence.rate, self.recurrence.clock
        self.offsets = Offsets(geometry, self.frame, constants, self.recurrence.step, rate)
        self._amplitudes, self._trials = count(1), count(2)
        self._paths: dict[int, SolvedPath] = {}
        self._slack_pulls: dict[int, Coefficient] = {}
        self._lead = known_lead(problem, geometry) if self.clock.normalised else None
        unknown = [0] * (self.clock.normalised and self._lead is None) + self.frame.free
        self._limits = [
            Mode(self._symbol(f"c{k + 1}"), ONE, {i: to_fmpq(rate)}) for k, i in enumerate(unknown)
        ]
        self.growths = [self.recurrence.growth(m + 1) for m in range(geometry.depth)]
        self.speeds = [self.recurrence.speed(m + 1) for m in range(geometry.depth)]
        last = self.clock.terms(geometry.depth)
        self.has_modes = len(last) == 1 and last[0].k > 0
        """Whether the transients of the last level are powers of t or of one of its logarithms."""
        self.in_full = len(last) == 1 and last[0].k < 2
        """Whether terms of relative size 1/t can lie above the remainder."""

    def _symbol(self, name: str) -> Formula:
        """Trial values are unrelated to each other, and small enough to move no margin by much."""
        longest = arb(to_fmpq(self.problem.data.longest_squared)).sqrt()
        return c.symbol(name, ((2 + arb(next(self._trials)).sin()) / (1 + 8 * longest)).mid())

    @cached_property
    def blocks(self) -> list[Block]:
        """For each level in order, its ŵ_m, then its other axes if it has any."""
        return [
            Block(
                m + 1,
                self.growths[m].terms[0].monomial,
                axes,
                [[c.times(self.pace(m), x) for x in row] for row in self.offsets.hessian(m, axes)],
                [self.frame.squares[i] for i in axes],
                lambda: self._symbol(f"A{next(self._amplitudes)}"),
            )
            for m, level in enumerate(self.frame.levels)
            for axes in (level[:1], level[1:])
            if axes
        ]

    def pace(self, m: int) -> Coefficient:
        """The leading coefficient of the clock of level m, counted from 0."""
        return self.growths[m].terms[0].coefficient

    @property
    def modes(self) -> list[Mode]:
        """The path-dependent constants that have come up so far."""
        decaying = (
            mode for block in self.blocks for modes in block.modes.values() for mode in modes
        )
        return [*self._limits, *decaying]

    def direction(self, mode: Mode) -> list[Coefficient]:
        """The vector that a path-dependent constant multiplies in w."""
        per_unit = 1 / to_fmpq(self.recurrence.rate)
        axes = range(len(self.frame.axes))
        return self.frame.vector([c.times(mode.vector.get(i, c.ZERO), per_unit) for i in axes])

    def slowest_rate(self, m: int) -> Exponent:
        """The p for which level m, from 1, settles like exp(−p·s), for its clock's monomial s."""
        theta, pace = self.geometry.levels[m - 1].theta, as_exponent(self.pace(m - 1))
        rates = [next(iter(block.rates)) for block in self.blocks if block.level == m]
        rates += [] if theta is None else [pace * (theta - 1)]
        rates += [pace * self.recurrence.slowest_correction] if m == 1 else []
        # Whole steps, and the later terms of a schedule, are of relative size 1/t.
        rates += [1] if self.clock.terms(m)[0].k == 1 else []
        return min(rates, key=approximation)

    @cached_property
    def centre(self) -> list[Coefficient]:
        """The limit of v less the ``growths``, with 0 for what the start or the path decides."""
        limit = list(self.offsets.coordinates)
        for m, (first, *_) in enumerate(self.frame.levels, start=1):
            limit[first] = c.total((limit[first], self.recurrence.constant(m)))
        return limit

    @cached_property
    def _constant(self) -> list[Coefficient]:
        """The whole of that limit."""
        frame, limit = self.frame, list(self.centre)
        if frame.fixed:
            start = frame.coordinates(
                [to_fmpq(x * self.recurrence.rate) for x in self.problem.init]
            )
            limit[-1] = start[-1]
        if self._lead is not None:
            limit[0] = c.coefficient(self._lead)
        for mode in self._limits:
            for i, scale in mode.vector.items():
                limit[i] = c.times(scale, mode.symbol)
        return limit

    @cached_property
    def _slack_sizes(self) -> dict[int, Monomial]:
        levels = range(1, self.geometry.depth + 1)
        pairs = [(self.recurrence.exponential(m), self.geometry.margins(m)) for m in levels]
        drive = self.speeds[0].monomial * pairs[0][0]
        slack = (n for level in self.geometry.levels for n in level.slack)
        return {n: prod((size ** -x[n] for size, x in pairs), start=drive) for n in slack}

    def _slack_pull(self, n: int) -> Series:
        if n not in self._slack_pulls:
            limit = [self.centre[0], *self._constant[1:]]
            margin = c.linear(zip(self.frame.row(n), limit, strict=True))
            self._slack_pulls[n] = c.times(self.speeds[0].coefficient, self.offsets.pull(n, margin))
        return Series.of(self._slack_pulls[n], self._slack_sizes[n])

    def path(self, limit: int) -> SolvedPath:
        """The path, with up to ``limit`` decaying terms in each coordinate."""
        if limit not in self._paths:
            self._paths[limit] = self._solve(limit)
        return self._paths[limit]

    @property
    def longest_path(self) -> SolvedPath:
        """The path with the most terms that has been worked out."""
        return self.path(max(self._paths, default=1))

    def _first_bound(self, m: int, limit: int) -> Monomial:
        """A bound on δ at level m, counted from 1, to start from."""
        clock = self.growths[m - 1].terms[0].monomial
        if m == self.geometry.depth and self.has_modes:
            return Monomial.log(clock.scale - 1, -self.slowest_rate(m)) * clock
        if m == self.geometry.depth and self.clock.power:
            return Monomial(-2 * limit)  # Every transient is smaller than every power of t.
        return clock**-1

    def _solve(self, limit: int) -> SolvedPath:
        frame, depth = self.frame, self.geometry.depth
        delta = [Series() for _ in frame.axes]
        for m, axes in enumerate([*frame.levels, frame.free], start=1):
            for i in axes:
                delta[i] = Series((), self._first_bound(min(m, depth), limit), limit)
        sizes, fading = dict(self._slack_sizes), None
        if self.clock.normalised:
            fading = largest(map(sizes.pop, self.geometry.levels[0].slack))
        slack, others = strongest(sizes.items(), 2 * limit)
        terms = {n: self._slack_pull(n) for n in slack}
        sweep = Sweep(self, delta, terms, largest((others, fading)), fading, limit)
        # A gain on the last level takes further sweeps to reach the earlier ones.
        for _ in range(max(limit + 2, 2 * limit - 3)):
            improved = sweep.improved()
            if all(x.remainder == y.remainder for x, y in zip(improved, sweep.delta, strict=True)):
                break
            sweep = Sweep(self, improved, terms, sweep.others, fading, limit)
        first = sweep.travelled() if self.clock.normalised else sweep.delta[0]
        return SolvedPath(self._coordinates([first, *sweep.delta[1:]], limit), sweep)

    def bounded_path(self, limit: int) -> SolvedPath:
        """Σ ŵ_m·G_m + O(1), and no more."""
        frame = self.frame
        delta = [Series.order(None if i in frame.fixed else ONE) for i in range(len(frame.axes))]
        return SolvedPath(self._coordinates(delta, limit))

    def _coordinates(self, delta: list[Series], limit: int) -> list[Series]:
        return self.grown(
            [(x + y).with_limit(limit) for x, y in zip(delta, self._constant, strict=True)]
        )

    def grown(self, bounded: list[Series]) -> list[Series]:
        """These coordinates, with the growth of each level added."""
        coordinates = list(bounded)
        for (first, *_), growth in zip(self.frame.levels, self.growths, strict=True):
            coordinates[first] += growth
        return coordinates
