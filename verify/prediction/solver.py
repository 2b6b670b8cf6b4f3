"""The whole path as series, found by substitution into the recurrence.

Write v = Σ ŵ_m·L_m + w̃ + δ. The part of the recurrence that is linear in each level's own δ is
solved, with everything else as forcing. The forcing is of second order, so a bound on δ gives a
better one, and repeating that gains terms. Remainders ride along, so each sweep is valid.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

from flint import arb

from verify.geometry import Constants, Geometry
from verify.model import Problem
from verify.numbers import to_fmpq
from verify.prediction.frame import Frame
from verify.prediction.modes import Block, Mode
from verify.prediction.offsets import Offsets
from verify.prediction.recurrence import Equation, strongest
from verify.series import coefficients as c
from verify.series.formula import Coefficient, Formula
from verify.series.monomial import ONE, Exponent, Monomial, approximation
from verify.series.series import Series


@dataclass(frozen=True)
class SolvedPath:
    """The coordinates of v in the frame, and what the rows do along it."""

    coordinates: list[Series]
    odds: dict[int, Series]
    """exp(−x_n·v) for the rows that pull hardest."""
    others: Monomial | None
    """A bound on the odds of all other rows."""
    corrections: dict[int, Series]
    """γ_n − 1."""


class Solver:
    """Works out the path of one problem to any number of terms, at the current precision."""

    def __init__(
        self, problem: Problem, geometry: Geometry, constants: Constants, symmetric: bool
    ) -> None:
        self.problem, self.geometry = problem, geometry
        self.recurrence = Equation(problem)
        self.frame = Frame(problem, geometry, symmetric)
        self.offsets = Offsets(geometry, self.frame, constants, self.recurrence.step)
        self._amplitudes, self._trials = count(1), count(2)
        self._paths: dict[int, SolvedPath] = {}
        self._slack_pulls: dict[int, Coefficient] = {}
        self._limits = [
            Mode(self._symbol(f"c{k + 1}"), ONE, {i: to_fmpq(self.recurrence.rate)})
            for k, i in enumerate(self.frame.free)
        ]

    def _symbol(self, name: str) -> Formula:
        """Trial values are unrelated to each other, and small enough to move no margin by much."""
        longest = arb(to_fmpq(self.problem.data.integers.longest_squared)).sqrt()
        return c.symbol(name, ((2 + arb(next(self._trials)).sin()) / (1 + 8 * longest)).mid())

    @cached_property
    def blocks(self) -> list[Block]:
        """For each level in order, its ŵ_m, then its other axes if it has any."""
        return [
            Block(
                m + 1,
                axes,
                self.offsets.hessian(m, axes),
                [self.frame.squares[i] for i in axes],
                lambda: self._symbol(f"A{next(self._amplitudes)}"),
            )
            for m, level in enumerate(self.frame.levels)
            for axes in (level[:1], level[1:])
            if axes
        ]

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
        """The p for which level m, counted from 1, settles like L_(m−1)^(−p), up to logarithms."""
        theta = self.geometry.levels[m - 1].theta
        rates = [next(iter(block.rates)) for block in self.blocks if block.level == m]
        rates += [] if theta is None else [theta - 1]
        rates += [self.recurrence.slowest_correction] if m == 1 else []
        return min(rates, key=approximation)

    @cached_property
    def _constant(self) -> list[Coefficient]:
        """The limit of v − Σ ŵ_m·L_m."""
        frame, limit = self.frame, list(self.offsets.coordinates)
        if frame.fixed:
            start = frame.coordinates(
                [to_fmpq(x * self.recurrence.rate) for x in self.problem.init]
            )
            limit[-1] = start[-1]
        for mode in self._limits:
            for i, scale in mode.vector.items():
                limit[i] = c.times(scale, mode.symbol)
        return limit

    @cached_property
    def _slack_sizes(self) -> dict[int, Monomial]:
        levels = self.geometry.levels
        margins = [self.geometry.margins(m + 1) for m in range(len(levels))]
        return {n: Monomial(*(-x[n] for x in margins)) for level in levels for n in level.slack}

    def _slack_pull(self, n: int) -> Coefficient:
        if n not in self._slack_pulls:
            margin = c.linear(zip(self.frame.row(n), self._constant, strict=True))
            self._slack_pulls[n] = self.offsets.pull(n, margin)
        return self._slack_pulls[n]

    def path(self, limit: int) -> SolvedPath:
        """The path, with up to ``limit`` decaying terms in each coordinate."""
        if limit not in self._paths:
            self._paths[limit] = self._solve(limit)
        return self._paths[limit]

    @property
    def longest_path(self) -> SolvedPath:
        """The path with the most terms that has been worked out."""
        return self.path(max(self._paths, default=1))

    def _solve(self, limit: int) -> SolvedPath:
        frame, depth = self.frame, self.geometry.depth
        delta = [Series() for _ in frame.axes]
        last = Monomial(*[0] * (depth - 1), -self.slowest_rate(depth), 1)
        for m, axes in enumerate([*frame.levels, frame.free]):
            for i in axes:
                delta[i] = Series((), Monomial.log(m + 1, -1) if m + 1 < depth else last, limit)
        slack, others = strongest(self._slack_sizes.items(), 2 * limit)
        terms = {n: Series.of(self._slack_pull(n), self._slack_sizes[n]) for n in slack}
        sweep = _Sweep(self, delta, terms, others, limit)
        # A gain on the last level takes further sweeps to reach the earlier ones.
        for _ in range(max(limit + 2, 2 * limit - 3)):
            improved = sweep.improved()
            if all(x.remainder == y.remainder for x, y in zip(improved, sweep.delta, strict=True)):
                break
            sweep = _Sweep(self, improved, sweep.slack, others, limit)
        coordinates = self._coordinates(sweep.delta, limit)
        return SolvedPath(coordinates, sweep.odds, others, sweep.corrections)

    def bounded_path(self, limit: int) -> SolvedPath:
        """Σ ŵ_m·L_m + O(1), and no more."""
        frame = self.frame
        delta = [Series.order(None if i in frame.fixed else ONE) for i in range(len(frame.axes))]
        return SolvedPath(self._coordinates(delta, limit), {}, Monomial(-1), {})

    def _coordinates(self, delta: list[Series], limit: int) -> list[Series]:
        pairs = zip(delta, self._constant, strict=True)
        coordinates = [(x + y).with_limit(limit) for x, y in pairs]
        for m, (first, *_) in enumerate(self.frame.levels):
            coordinates[first] += Series.log_t(m + 1)
        return coordinates


class _Sweep:
    """The forces along one approximation of δ, and the better approximation that they give."""

    def __init__(
        self,
        solver: Solver,
        delta: list[Series],
        slack: dict[int, Series],
        others: Monomial | None,
        limit: int,
    ) -> None:
        self._solver, self._frame, self._others, self._limit = solver, solver.frame, others, limit
        self.delta, self.slack = delta, slack
        # From depth 2 on, anything of relative size 1/t lies far below every remainder.
        self._in_full = solver.geometry.depth == 1
        self._pulls = {
            n: x * self._margin(n, range(len(delta))).exp_tail(0) for n, x in slack.items()
        }
        self._common: list[tuple[Series, Series]] = []
        self._parts: dict[int, tuple[Series, Series]] = {}
        for m, level in enumerate(solver.geometry.levels):
            self._add_level(m, level.positive)
        self.odds = {n: x.scaled(solver.recurrence.per_step) for n, x in self._pulls.items()}
        self.corrections = solver.recurrence.corrections(self.odds, others, self._in_full)

    def _margin(self, n: int, axes: "range | list[int]") -> Series:
        """−x_n·δ, over these axes."""
        row = self._frame.row(n)
        return Series.combination((-row[i], self.delta[i]) for i in axes).with_limit(self._limit)

    def _add_level(self, m: int, rows: tuple[int, ...]) -> None:
        """All of S_m has margin 1 on each ŵ_k, k ≤ m, so those axes give one common factor."""
        levels = self._frame.levels
        earlier = -Series.total(self.delta[axes[0]] for axes in levels[:m])
        shift = earlier - self.delta[levels[m][0]]
        curve = shift.exp_tail(2)
        self._common.append((shift + curve, earlier + curve))
        common = shift + curve + 1
        for n in rows:
            lower = self._margin(n, [i for axes in levels[:m] for i in axes[1:]])
            margin = lower + self._margin(n, levels[m][1:])
            curve = margin.exp_tail(2)
            own = margin + curve + 1
            self._parts[n] = (lower + curve, own)
            self._pulls[n] = (common * own).scaled(self._solver.offsets.a[n], Monomial.slope(m + 1))

    def _force(self, forces: dict[int, Series], i: int) -> Series:
        square = self._frame.squares[i]
        return Series.combination((self._frame.row(n)[i] / square, x) for n, x in forces.items())

    def _outside(self, forces: dict[int, Series], i: int, growth: Series) -> Series:
        """The force of these rows and of those left out, less the lag of whole steps."""
        lag = self._solver.recurrence.lag(self.delta[i] + growth, self._in_full)
        return self._force(forces, i) + Series.order(self._others) - lag

    def improved(self) -> list[Series]:
        solver, delta = self._solver, list(self.delta)
        levels = solver.geometry.levels
        inside = set(levels[0].positive)
        forces = {n: x + x * self.corrections[n] for n, x in self._pulls.items() if n not in inside}
        for block in solver.blocks:
            m = block.level - 1
            for n in levels[m].positive:
                forces.pop(n, None)
            previous = [self.delta[i] for i in block.axes]
            forcing = self._forcing(block, forces, previous)
            last = block.level == len(levels)
            found = block.solve(forcing, self._limit) if last else block.follow(forcing, previous)
            for i, x in zip(block.axes, found, strict=True):
                delta[i] = x
        for i in self._frame.free:
            delta[i] = self._outside(forces, i, Series()).with_limit(self._limit).integral()
        return [x.truncated(self._limit).with_limit(self._limit) for x in delta]

    def _forcing(self, block: Block, forces: dict[int, Series], own: list[Series]) -> list[Series]:
        """Everything in dδ/dL_m but −Hessian·δ. The terms Σ a_n Q_m x_n = ŵ_m have cancelled."""
        m, a = block.level - 1, self._solver.offsets.a
        excess, rest = self._common[m]
        second_order = {
            n: (self._parts[n][0] + self._parts[n][1] * self.corrections[n]).scaled(a[n])
            for n in self._solver.geometry.levels[m].positive
        }
        forcing = []
        for i, row in zip(block.axes, block.hessian, strict=True):
            along = i == self._frame.levels[m][0]
            outside = self._outside(forces, i, Series.log_t(m + 1) if along else Series())
            linear = rest if along else -excess * Series.combination(zip(row, own, strict=True))
            inside = (excess + 1) * self._force(second_order, i)
            forcing.append(linear + inside + outside.scaled(c.ONE, Monomial.slope(m + 1) ** -1))
        return forcing
