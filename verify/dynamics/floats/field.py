"""The forces of a problem in floats, and a few of its rows in balls."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, Indices, array
from verify.dynamics.panels.clock import Clock
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.model.integers import IntegerRows
from verify.model.risk import softmax_size
from verify.numbers import ball
from verify.optimisers.recurrence import Law

UNIT = 2.0**-53
"""The relative error of one rounding."""
MOST_DIRECTIONS = 3000
"""The most rows and columns at once. Each basis costs the cube of the smaller number."""
_RANGE = 10**50


def obstacle(problem: Problem) -> str:
    """Why floats cannot follow this problem to huge t, or nothing if they can."""
    data, law = problem.data, problem.law
    if law is None or law != Law(schedule=law.schedule):
        return "floats reach huge t only under descent and its schedules"
    if problem.loss not in (LOGISTIC, EXPONENTIAL):
        return "floats reach huge t only with the logistic, softmax and exp losses"
    if min(data.size, data.dimension) > MOST_DIRECTIONS:
        return f"floats are limited to data with at most {MOST_DIRECTIONS:,} rows or columns"
    numbers = (problem.step, 1 / problem.step, *problem.init, *data.shifts)
    if not data.fits_floats or max(map(abs, numbers)) > _RANGE:
        return "floats are limited to numbers between 1e-50 and 1e50"
    return "" if data.floats.any() else "every row is 0"


@dataclass(frozen=True)
class Shares:
    """How the rows of each softmax share its pull. The last axis of each array runs over rows."""

    owners: Indices | None
    """The softmax of each row, counted from 0, or None if each row has its own loss."""
    saturates: bool
    """Whether the pull of a wrong row is bounded, as it is unless the loss is exp."""

    @cached_property
    def _firsts(self) -> Indices:
        return np.flatnonzero(np.diff(cast(Indices, self.owners), prepend=-1))

    def of_rows(self, rows: Indices) -> "Shares":
        """The same for these rows alone, in ascending order."""
        owners = self.owners
        return Shares(
            None if owners is None else np.unique(owners[rows], return_inverse=True)[1],
            self.saturates,
        )

    def sums(self, values: Floats) -> Floats:
        """The sum over each row's softmax."""
        if self.owners is None:
            return values
        return np.add.reduceat(values, self._firsts, axis=-1)[..., self.owners]

    def split(self, opposites: Floats) -> tuple[Floats, Floats]:
        """From −margins: the logarithm of exp(−u) over a row's pull, and the row's share p."""
        if not self.saturates or opposites.max(initial=-np.inf) < -40:
            return (np.zeros_like(opposites),) * 2
        top = opposites
        if self.owners is not None:
            top = np.maximum.reduceat(opposites, self._firsts, axis=-1)[..., self.owners]
        top = np.maximum(top, 0)
        odds = np.exp(opposites - top)
        whole = self.sums(odds) + np.exp(-top)
        return top + np.log(whole), odds / whole

    def loss_of(self, pulls: Floats, shares: Floats, moves: Floats) -> Floats:
        """How much of each pull is lost when the margins move by a little."""
        return pulls * (moves - self.sums(shares * moves))

    def hessian(self, rows: Floats, pulls: Floats, shares: Floats) -> Floats:
        """The derivative of −Σ pulls·rows."""
        if self.owners is None or not shares.any():
            scaled = rows * np.sqrt(pulls * (1 - shares))[:, None]
            return scaled.T @ scaled
        weighted = rows * pulls[:, None]
        means = np.add.reduceat(rows * shares[:, None], self._firsts)
        coupling: Floats = np.add.reduceat(weighted, self._firsts).T @ means
        return weighted.T @ rows - coupling


class Field:
    """A problem's rows and constants in floats, without the examples and columns that are 0."""

    def __init__(self, problem: Problem, clock: Clock) -> None:
        self.problem, self.clock, data = problem, clock, problem.data
        group, felt = softmax_size(problem), data.floats != 0
        self.columns = np.flatnonzero(felt.any(axis=0))
        self._kept = kept = np.flatnonzero(
            felt.reshape(-1, group * data.dimension).any(1).repeat(group)
        )
        whole = (len(kept), len(self.columns)) == data.floats.shape
        self.rows = data.floats if whole else data.floats[np.ix_(kept, self.columns)]
        self.lengths = np.sqrt(np.einsum("ij,ij->i", self.rows, self.rows))
        self.log_mass, self.shifts = np.zeros((2, len(kept)))
        if data.is_weighted:
            self.log_mass = np.log(np.array(data.mass, dtype=float)[kept])
            self.shifts = np.array(data.row_shifts, dtype=float)[kept]
        owners = np.arange(len(kept)) // group if group > 1 else None
        self.shares = Shares(owners, problem.loss == LOGISTIC)
        self.contracts = not problem.gain.grows and problem.gain.is_power
        self.contracts = self.contracts and problem.step_inside_bound
        """Whether no step can move two points apart."""
        self._exact: ExactRows | None = None

    @cached_property
    def copies(self) -> Floats:
        """How many rows may equal each, and so share its rounding."""
        mixed = np.einsum("ij,j->i", self.rows, np.cos(np.arange(self.rows.shape[1])))
        _, kinds, counts = np.unique(mixed, return_inverse=True, return_counts=True)
        return counts[kinds].astype(float)

    def exact(self, rows: Indices) -> "ExactRows":
        """These rows and perhaps more, in balls."""
        known = self._exact
        if not (known and len(known.rows) < 2 * len(rows) and np.isin(rows, known.rows).all()):
            known = self._exact = ExactRows(rows, self.take(rows))
        return known

    def take(self, rows: Indices) -> IntegerRows:
        """These rows exactly, with all the columns of the data."""
        return self.problem.data.take(self._kept[rows].tolist())

    def exact_shifts(self, rows: Indices) -> Balls | int:
        """Their shifts, at the current precision."""
        data = self.problem.data
        return array(ball(data.row_shifts[n]) for n in self._kept[rows]) if data.shifts else 0

    def widened(self, w: Floats) -> Balls:
        """A vector over the columns that move, as balls over all of them."""
        whole = np.zeros(self.problem.data.dimension)
        whole[self.columns] = w
        return array(map(arb, whole.tolist()))


class ExactRows:
    """Some rows of the data, with all its columns. Products are at the current precision."""

    def __init__(self, rows: Indices, taken: IntegerRows) -> None:
        self.rows, self.integers = rows, taken
        self._tops, self._bottoms = arb_mat(taken.numerators), array(map(arb, taken.denominators))

    def margins(self, w: Balls) -> Balls:
        """Each row times w."""
        tops = self._tops * arb_mat(len(w), 1, w.tolist())
        found: Balls = array(tops.entries()) / self._bottoms
        return found

    def combination(self, weights: Floats | Balls) -> Balls:
        """The sum of the rows with these weights."""
        scaled = array(map(arb, weights.tolist())) / self._bottoms
        return array(x.mid() for x in (arb_mat([scaled.tolist()]) * self._tops).entries())
