"""A problem in the form that the engine works on, and the tolerances of one run."""

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from verify.dynamics.arrays import Balls, Floats, array, entries
from verify.dynamics.panels.clock import LN10, Clock
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.model.risk import softmax_size, weights
from verify.numbers import Ball

if TYPE_CHECKING:
    from verify.losses.formulas.custom import FormulaLoss

_FLOAT_DIGITS = 18


class System:
    """The rows as integers over one denominator each, and the facts of the update rule.

    Equal rows are merged into one row with a count, unless the order of the rows matters.
    """

    def __init__(self, problem: Problem, period: int = 1) -> None:
        self.problem, self.loss, self.clock = problem, problem.loss, Clock(problem, period)
        self.dimension = problem.data.dimension
        self.group = softmax_size(problem)
        self.cyclic = self.clock.updates > 1
        """Whether a tick is several updates, each of which sees the result of the last."""
        self._one_by_one, self.momentum = self.clock.law.in_turn, self.clock.law.momentum
        self.rate = self.loss.tail.rate if self.loss.tail else Fraction(1)

        whole = problem.data.integers
        scaled = [(tuple(whole.row(n)), bottom) for n, bottom in enumerate(whole.denominators)]
        ordered = self._one_by_one or self.group > 1
        tally = [(row, 1) for row in scaled] if ordered else list(Counter(scaled).items())
        if not any(whole.entries):
            # With no row to give a direction, any will do: a count of zero removes its pull.
            tally = [(((1,) * self.dimension, 1), 0)] * len(tally)
        self.batch = problem.data.group_size if self._one_by_one else len(tally)
        """The rows in one update."""
        tally *= period
        self.numerators = [list(top) for (top, _), _ in tally]
        self.denominators = [bottom for (_, bottom), _ in tally]
        self.counts = np.array([count for _, count in tally], dtype=np.float64)
        self.size = len(tally)
        self.integers = fmpz_mat(self.numerators)
        self.bits = max(map(abs, whole.entries)).bit_length()
        self._exact = arb_mat(self.integers)
        self._bottoms = array(map(arb, self.denominators))

        self.units, self.log_norms = unit_rows(self.numerators)
        self.log_norms -= np.array([math.log(bottom) for bottom in self.denominators])
        self.log_reach = max(0.0, float(self.log_norms.max()))
        """The logarithm of the most that a unit change of w moves a margin, or 0."""
        self.built_in = self.loss in (LOGISTIC, EXPONENTIAL)
        """Whether the loss is one whose formula the engine knows, and whose floats it trusts."""
        self.formula = None if self.built_in else cast("FormulaLoss", self.loss)
        """Any other loss."""

    def margins(self, w: Balls) -> Balls:
        """X·w at the current precision."""
        product = self._exact * arb_mat(self.dimension, 1, w.tolist())
        result: Balls = array(product.entries()) / self._bottoms
        return result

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
        if self.momentum or not self.loss.convex:
            return False
        if beta is None:
            return not self._one_by_one and problem.step_inside_bound
        rows = self.units * (np.exp(self.log_norms - self.log_reach) * self.counts**0.5)[:, None]
        if not self._one_by_one:
            rows = rows[: self.batch]
        product = problem.step * (Fraction(1, 2) if self.group > 1 else beta)
        log_gain = math.log(product.numerator) - math.log(product.denominator) + 2 * self.log_reach
        norm = max(float(np.linalg.norm(rows, 2)), 1e-300)
        return log_gain + 2 * math.log(norm) < math.log(2) - 1e-10

    @cached_property
    def rank(self) -> int:
        """The dimension of the span of the rows."""
        return int(self.integers.rank())

    @property
    def reach_digits(self) -> int:
        """The digits that are lost on the way from w to a margin."""
        return math.ceil(self.log_reach / LN10)


def unit_rows(rows: list[list[int]]) -> tuple[Floats, Floats]:
    """Integer rows of any size as unit vectors and the logarithms of their lengths."""
    tops = [max(map(abs, row)) or 1 for row in rows]
    scaled = np.array([[x / top for x in row] for row, top in zip(rows, tops, strict=True)])
    lengths = np.linalg.norm(scaled, axis=1)
    with np.errstate(divide="ignore"):
        logs = np.log(lengths) + np.array([math.log(top) for top in tops])
    return scaled / np.maximum(lengths, 1)[:, None], logs
