"""A problem in the form that the engine works on, and the tolerances of one run."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from operator import add
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, array, entries
from verify.dynamics.panels.clock import LN10, Clock
from verify.dynamics.panels.rows import Rows
from verify.errors import Inconclusive
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Horizon, Problem
from verify.model.integers import IntegerRows
from verify.model.risk import softmax_size, weights
from verify.model.symmetry import cancelling_columns, idle_columns
from verify.numbers import Ball, ball, total

if TYPE_CHECKING:
    from verify.losses.formulas.custom import FormulaLoss

_FLOAT_DIGITS = 18
_Row: TypeAlias = tuple[tuple[int, ...], int, Fraction | int]


class System(Rows):
    """The rows with their counts and shifts, and the facts of the update rule.

    Equal rows are merged into one row with a count, unless the order of the rows matters.
    """

    def __init__(
        self, problem: Problem, period: int = 1, held: Sequence[Fraction | int] = ()
    ) -> None:
        """``held`` is added to each row's margin, for coordinates that were taken out."""
        self.problem, self.loss, self.clock = problem, problem.loss, Clock(problem, period)
        self.law = law = self.clock.law
        self.dimension = problem.data.dimension
        self.group = softmax_size(problem)
        self.cyclic = self.clock.updates > 1
        """Whether a tick is several updates, each of which sees the result of the last."""
        self.momentum = law.momentum
        self.rate = self.loss.tail.rate if self.loss.tail else Fraction(1)
        self.silent = cancelling_columns(problem) if law.divisor == "root" else set()
        """Where the first gradient is exactly 0. With ε = 0, its rounding would be a full step."""
        self.idle = idle_columns(problem) if self.silent else set()
        self.active = np.setdiff1d(range(self.dimension), list(self.idle))
        self.accumulates = law.divisor == "root" and len(self.active) > 0
        """Whether each coordinate's summed squared gradients are part of the state."""
        self.speed_varies = law.divisor == "length" and self.cyclic
        """Whether the speed depends on the shape of a cycle, whose error s then multiplies."""
        self.coupled = bool(law.divisor or law.decay)
        """Whether a direction can move although no row pulls along it."""

        tally = self._tally(held)
        self.batch = problem.data.group_size if law.in_turn else len(tally)
        """The rows in one update."""
        tally *= period
        super().__init__([list(top) for (top, _, _), _ in tally], [row[1] for row, _ in tally])
        self._shifts = [shift for (_, _, shift), _ in tally]
        self._mass = [count for _, count in tally]
        self.counts = np.array(self._mass, dtype=np.float64)
        self.shifted, self.counted = any(self._shifts), set(self._mass) != {1}
        self.bits = max(map(abs, problem.data.integers.entries)).bit_length()
        self._exact = arb_mat(self.integers)
        self._bottoms = array(map(arb, self.denominators))
        self.built_in = self.loss in (LOGISTIC, EXPONENTIAL)
        """Whether the loss is one whose formula the engine knows, and whose floats it trusts."""
        self.formula = None if self.built_in else cast("FormulaLoss", self.loss)
        """Any other loss."""

    def _tally(self, held: Sequence[Fraction | int]) -> list[tuple[_Row, Fraction | int]]:
        """Each row's numerators, denominator and shift, and the factor of its loss."""
        data, law, start = self.problem.data, self.law, self.problem.init
        whole, plain = data.integers, not data.is_weighted
        tops = [tuple(whole.row(n)) for n in range(data.size)]
        if self.idle:
            tops = [tuple(x * (j not in self.idle) for j, x in enumerate(top)) for top in tops]
            held = self.held()
        shifts: Sequence[Fraction | int] = data.row_shifts if data.shifts else [0] * data.size
        shifts = list(map(add, shifts, held)) or shifts
        rows: list[_Row] = list(zip(tops, whole.denominators, shifts, strict=True))
        mass: Sequence[Fraction | int] = [1] * data.size if plain else data.mass
        if law.divisor == "length":
            # A row of zeros adds nothing to the gradient, however heavy it is.
            mass = [count * any(row[0]) for row, count in zip(rows, mass, strict=True)]
        tally = list(zip(rows, mass, strict=True))
        if not law.in_turn and self.group == 1:
            merged: dict[_Row, Fraction | int] = {}
            for row, count in tally:
                merged[row] = merged.get(row, 0) + count
            tally = list(merged.items())
        # A row with a count of zero has no pull, and only gives a direction in which w can move.
        if not any(any(row[0]) for row in rows):
            if law.normalised:
                raise Inconclusive(f"every row is 0, so {self.problem.rule} has no direction.")
            tally = [(((1,) * self.dimension, 1, 0), 0)] * len(tally)
        spare = [tuple(IntegerRows.of([start]).entries)] if law.decay and any(start) else []
        if self.accumulates:
            spare = [tuple(int(i == j) for i in range(self.dimension)) for j in self.active]
        spare += spare[:1] * (-len(spare) % self.group)
        return tally + [((top, 1, 0), 0) for top in spare]

    def held(self) -> list[Fraction | int]:
        """What the idle coordinates add to each margin."""
        rows, start = self.problem.data.rows, self.problem.init
        moved = [j for j in self.idle if start[j]]
        return [sum(row[j] * start[j] for j in moved) for row in rows]

    def spare_digits(self, horizon: Horizon) -> int:
        """The digits that are lost where an early error is multiplied by s. They come in tiers."""
        if not (self.accumulates or self.speed_varies):
            return 0
        lost = horizon.extra_digits if self.accumulates else horizon.log10 + 8
        size = 3
        if self.accumulates:
            # Columns of unlike size make both w and the metric's range large.
            columns = np.abs(self.units[self.counts > 0][:, self.active]).max(axis=0).clip(1e-9)
            size = max(size, math.ceil(math.log10(columns.max() / columns.min())))
        return size + next((tier for tier in (3, 24, 110) if lost <= tier), 210)

    def mass(self) -> Balls:
        """``counts`` at the current precision."""
        return array(map(ball, self._mass))

    def shifts(self) -> Balls:
        """What is added to each margin, at the current precision."""
        return array(map(ball, self._shifts))

    def margins(self, w: Balls) -> Balls:
        """X·w and the shifts, at the current precision."""
        product = self._exact * arb_mat(self.dimension, 1, w.tolist())
        result: Balls = array(product.entries()) / self._bottoms
        return result + self.shifts() if self.shifted else result

    def rows(self) -> tuple[Balls, Ball]:
        """X as a matrix times a number. The matrix holds short integers, if it can, for speed."""
        if len(set(self.denominators)) == 1:
            return entries(self._exact), 1 / self._bottoms[0]
        return entries(self._exact) / self._bottoms[:, None], arb(1)

    def pulls(self, margins: list[Ball]) -> list[Ball]:
        """The weights −∂𝓛/∂u. This is the engine's innermost loop, so it makes no needless call."""
        if self.loss == LOGISTIC and self.group == 1:
            one = arb(1)
            return [one / (odds + one) for odds in map(arb.exp, margins)]
        return weights(self.loss, margins, self.group)

    def pulls_and_losses(self, opposites: list[Ball]) -> tuple[list[Ball], list[Ball]]:
        """The weights, and the loss of each row or softmax, from −margins and a standard loss."""
        odds = list(map(arb.exp, opposites))
        if self.loss != LOGISTIC:
            return odds, odds
        one, size = arb(1), self.group
        if size == 1:
            return [x / (x + one) for x in odds], list(map(arb.log1p, odds))
        totals = [total(odds[first : first + size]) for first in range(0, len(odds), size)]
        pulls = [x / (totals[n // size] + one) for n, x in enumerate(odds)]
        return pulls, list(map(arb.log1p, totals))

    def tail_start(self, digits: int = _FLOAT_DIGITS) -> float:
        """A margin past which a row's weight is its pure exponential to ``digits`` digits."""
        if self.formula is not None:
            return self.formula.tail_start(digits)
        # The logistic loss has |log γ(u)| < exp(−u).
        return 2.0 ** math.ceil(math.log2(digits * LN10)) if self.loss == LOGISTIC else -math.inf

    @cached_property
    def contracts(self) -> bool:
        """Whether no update can move two points apart. If not, the engine measures the growth."""
        problem, beta = self.problem, self.loss.smoothness
        law = self.law
        shrinks = law.schedule.is_power and law.schedule.power <= 0
        if law.remembers or self.coupled or not (shrinks and self.loss.convex):
            return False
        if beta is None:
            return not law.in_turn and problem.step_inside_bound
        rows = self.units * (np.exp(self.log_norms - self.log_reach) * self.counts**0.5)[:, None]
        if not law.in_turn:
            rows = rows[: self.batch]
        product = problem.step * (Fraction(1, 2) if self.group > 1 else beta)
        log_gain = math.log(product.numerator) - math.log(product.denominator) + 2 * self.log_reach
        norm = max(float(np.linalg.norm(rows, 2)), 1e-300)
        return log_gain + 2 * math.log(norm) < math.log(2) - 1e-10

    @property
    def reach_digits(self) -> int:
        """The digits that are lost on the way from w to a margin."""
        return math.ceil(self.log_reach / LN10)
