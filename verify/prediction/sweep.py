"""One pass of the solver: the forces along an approximation of δ, and the better one they give."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from verify.losses import EXPONENTIAL
from verify.prediction.modes import Block
from verify.series import coefficients as c
from verify.series.monomial import ONE, Monomial, largest
from verify.series.series import Series, binomials

if TYPE_CHECKING:
    from verify.prediction.solver import Solver


class Sweep:
    """``others`` bounds the pulls of the slack rows that are left out.

    Under a divisor that is all those of the first level, and ``fading`` bounds them alone.
    """

    def __init__(
        self,
        solver: "Solver",
        delta: list[Series],
        slack: dict[int, Series],
        others: Monomial | None,
        fading: Monomial | None,
        limit: int,
    ) -> None:
        self._solver, self._frame, self._equation = solver, solver.frame, solver.recurrence
        self.delta, self.others, self._fading, self._limit = delta, others, fading, limit
        self.pulls = {
            n: x * self._margin(n, range(len(delta))).exp_tail(0) for n, x in slack.items()
        }
        """Of the rows that pull hardest."""
        self._common: list[tuple[Series, Series]] = []
        self._parts: dict[int, tuple[Series, Series]] = {}
        for m, level in enumerate(solver.geometry.levels):
            self._add_level(m, level.positive)
        self._ripple = self._equation.ripple(limit, solver.in_full)
        moves = cache(lambda: list(map(self._equation.look_ahead, solver.grown(delta))))
        self.corrections = self._equation.corrections(
            self.pulls,
            others,
            self._ripple,
            lambda n: Series.combination(zip(self._frame.row(n), moves(), strict=True)),
            solver.in_full,
        )

    @cached_property
    def unlooked(self) -> dict[int, Series]:
        """What each force lacks of the one at v itself, since the gradient is taken ahead of v."""
        law, in_full = self._solver.problem.law, self._solver.in_full
        if not (law and law.lookahead):
            return {}
        here = self._equation.corrections(self.pulls, self.others, self._ripple, None, in_full)
        return {n: x * (here[n] - self.corrections[n]) for n, x in self.pulls.items()}

    def _margin(self, n: int, axes: range | list[int]) -> Series:
        """−x_n·δ, over these axes."""
        row = self._frame.row(n)
        return Series.combination((-row[i], self.delta[i]) for i in axes).with_limit(self._limit)

    def _add_level(self, m: int, rows: tuple[int, ...]) -> None:
        """All of S_m has margin 1 on each ŵ_k, k ≤ m, so those axes give one common factor."""
        levels, (slope, speed) = self._frame.levels, self._solver.speeds[m]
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
            self.pulls[n] = (common * own).scaled(c.times(speed, self._solver.offsets.a[n]), slope)

    def _force(self, forces: dict[int, Series], i: int) -> Series:
        square = self._frame.squares[i]
        return Series.combination((self._frame.row(n)[i] / square, x) for n, x in forces.items())

    def _outside(self, forces: dict[int, Series], i: int, m: int | None = None) -> Series:
        """The force of these rows and of those left out, less the lag of whole steps.

        Along the ŵ of level ``m``, the lag includes what the move has beyond that level's speed.
        """
        solver = self._solver
        if m is None:
            lag = self._equation.lag(self.delta[i], solver.in_full)
        elif m == 0 and solver.clock.normalised:
            lag = self.stride - Series((solver.speeds[0],))
        else:
            lag = self._equation.lag(self.delta[i] + solver.growths[m], solver.in_full)
            lag += Series(solver.growths[m].derivative().terms[1:])
        return self._force(forces, i) + Series.order(self.others) - lag

    @cached_property
    def stride(self) -> Series:
        """The move along ŵ under a divisor, which the rule fixes whatever the pulls are."""
        solver, squares, limit = self._solver, self._frame.squares, self._limit
        speed, law = solver.speeds[0], solver.problem.law
        whole = (self._equation.ripple(limit) + 1).scaled(speed.coefficient, speed.monomial)
        if law and law.divisor == "length":
            moves = list(map(self._equation.advance, solver.grown(self.delta)[1:]))
            pairs = zip(squares[1:], moves, strict=True)
            across = Series.combination((d / squares[0], x * x) for d, x in pairs)
            share = (-across / (whole * whole)).with_limit(limit)
            return whole + whole * share.compose(binomials(c.HALF), start=1)
        # Σ (ŵ·x_n)·|ℓ′_n| differs from the loss by slack rows, and by the square of the odds.
        tail = speed.monomial / self._equation.exponential(1)
        rest = largest((self._fading, None if solver.problem.loss == EXPONENTIAL else tail))
        if rest is not None and rest.fast:
            rest = Monomial(-2 * limit - 1)
        return whole + Series.order(rest)

    def travelled(self) -> Series:
        """The sum of the ``stride``, less the clock and a constant."""
        growth, stride = self._solver.growths[0], self.stride
        extra = (stride - growth.derivative()).with_limit(self._limit)
        if extra.size is None:
            return extra
        found = Series((), ONE, self._limit)
        for _ in range(2 * self._limit):
            before, found = found, (extra - self._equation.lag(found + growth)).integral()
            if found.remainder == before.remainder:
                break
        return found

    def improved(self) -> list[Series]:
        """A δ with a smaller remainder, if one can be had."""
        solver, delta = self._solver, list(self.delta)
        levels = solver.geometry.levels
        inside = set(levels[0].positive)
        forces = {n: x + x * self.corrections[n] for n, x in self.pulls.items() if n not in inside}
        for block in solver.blocks:
            m = block.level - 1
            for n in levels[m].positive:
                forces.pop(n, None)
            previous = [self.delta[i] for i in block.axes]
            forcing = self._forcing(block, forces, previous)
            if solver.clock.normalised and block.axes[0] == 0:
                found = block.follow(forcing, [Series()])
            elif block.level == len(levels) and solver.has_modes:
                found = block.solve(forcing, self._limit)
            else:
                found = block.follow(forcing, previous)
            for i, x in zip(block.axes, found, strict=True):
                delta[i] = x
        for i in self._frame.free:
            delta[i] = self._outside(forces, i).with_limit(self._limit).integral()
        return [x.truncated(self._limit).with_limit(self._limit) for x in delta]

    def _forcing(self, block: Block, forces: dict[int, Series], own: list[Series]) -> list[Series]:
        """Everything in dδ/ds but −A·δ. The terms Σ a_n Q_m x_n = ŵ_m have cancelled."""
        m, a = block.level - 1, self._solver.offsets.a
        (excess, rest), pace = self._common[m], self._solver.pace(m)
        second_order = {
            n: (self._parts[n][0] + self._parts[n][1] * self.corrections[n]).scaled(a[n])
            for n in self._solver.geometry.levels[m].positive
        }
        forcing = []
        for i, row in zip(block.axes, block.hessian, strict=True):
            inside = (excess + 1) * self._force(second_order, i)
            if i == self._frame.levels[m][0]:
                inside, outside = (inside + rest).scaled(pace), self._outside(forces, i, m)
            else:
                linear = excess * Series.combination(zip(row, own, strict=True))
                inside, outside = inside.scaled(pace) - linear, self._outside(forces, i)
            forcing.append(inside + block.per_tick(outside))
        return forcing
