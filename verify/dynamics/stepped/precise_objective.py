"""A problem's loss and gradient in tracked numbers, with the members of the float objective."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb_mat, fmpq_mat, nmod, nmod_mat

from verify.dynamics.arrays import array
from verify.dynamics.stepped.tracked import (
    PRIME,
    Tracked,
    TrackedArray,
    exp_residue,
    hashed,
    residue_of,
    shadow_of,
    tracked,
)
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem, risk
from verify.numbers import Ball, to_fmpq
from verify.optimisers.protocols import LOG_ZERO, Array, FloatOracle

_PULL, _LOSS = 20, 21


class _Block:
    """Some rows, as exact matrices and as their residues."""

    def __init__(self, problem: Problem, part: slice) -> None:
        data = problem.data
        rows, mass = data.rows[part], data.mass[part]
        self.rows = arb_mat(fmpq_mat([list(map(to_fmpq, row)) for row in rows]))
        self.residues = nmod_mat([list(map(residue_of, row)) for row in rows], PRIME)
        self.shifts = list(map(tracked, data.row_shifts[part])) if data.shifts else []
        forces = [[-c * x for x in row] for c, row in zip(mass, rows, strict=True)]
        self._forces = fmpq_mat([list(map(to_fmpq, row)) for row in forces])
        self.force_residues = nmod_mat([list(map(residue_of, row)) for row in forces], PRIME)
        self.forces = lru_cache(maxsize=16)(self._merged)

    def _merged(self, leaders: tuple[int, ...]) -> arb_mat:
        """Each row's −c·x, moved to the first row with the same pull.

        What cancels there does so exactly, and leaves the far lighter rows to decide the sign.
        """
        forces = fmpq_mat(self._forces)
        for n, leader in enumerate(leaders):
            for j in range(forces.ncols() if leader != n else 0):
                forces[leader, j] += forces[n, j]
                forces[n, j] = 0
        return arb_mat(forces)

    def margins(self, w: Array, shifted: bool) -> tuple[list[Ball], list[Ball], list[nmod]]:
        """The values, shadows and residues of x·w, or of x·w + ι."""
        point = list(map(tracked, w))
        pairs = (self.rows * arb_mat([[x.value, x.shadow] for x in point])).entries()
        residues = (self.residues * nmod_mat([[x.residue] for x in point], PRIME)).entries()
        values, shadows = pairs[::2], pairs[1::2]
        for n, shift in enumerate(self.shifts if shifted else ()):
            values[n] += shift.value
            shadows[n] += shift.shadow
            residues[n] += shift.residue
        return values, shadows, residues


class PreciseObjective(FloatOracle):
    """What an update rule sees, at the precision that is current when this is made."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.group = problem, risk.softmax_size(problem)
        self.step, self.examples = tracked(problem.step), problem.data.examples
        self._blocks: dict[int | None, _Block] = {}
        self._mass = list(map(tracked, problem.data.mass[:: self.group]))
        self.exposed: list[Array] = []
        """The rows, once a rule has asked for them. Copies under a schedule share this list."""

    @property
    def rows(self) -> Array:
        """The data."""
        if not self.exposed:
            self.exposed.append(np.array([array(map(tracked, x)) for x in self.problem.data.rows]))
        return self.exposed[0]

    def vector(self, entries: Iterable[Tracked]) -> Array:
        """An array of them. A built-in rule can do without the slower kind."""
        return array(entries) if self.problem.rule.built_in else array(entries).view(TrackedArray)

    def number(self, value: Fraction | int) -> Tracked:
        """A setting."""
        return tracked(value)

    def _block(self, example: int | None) -> _Block:
        if example not in self._blocks:
            size = self.problem.data.group_size
            part = slice(None) if example is None else slice(example * size, (example + 1) * size)
            self._blocks[example] = _Block(self.problem, part)
        return self._blocks[example]

    def margins(self, w: Array) -> Array:
        """x_n·w for every row."""
        return self.vector(map(Tracked.of, *self._block(None).margins(w, shifted=False)))

    def gradient(self, w: Array, example: int | None = None) -> Array:
        """∇𝓛(w), or the gradient of one example's loss."""
        block = self._block(example)
        values, shadows, residues = block.margins(w, shifted=True)
        residues = self._pull_residues(residues)
        first: dict[Any, int] = {}
        keys = zip(map(int, residues), map(float, values), strict=True)
        leaders = tuple([first.setdefault(key, n) for n, key in enumerate(keys)])
        pulls, nudged = self._each(risk.weights, values, shadows)
        sums = arb_mat([pulls, list(map(shadow_of, nudged, residues))]) * block.forces(leaders)
        total = nmod_mat([residues], PRIME) * block.force_residues
        return self.vector(map(Tracked.of, *sums.tolist(), total.entries()))

    def _each(
        self, function: Callable[..., list[Ball]], *margins: Sequence[Ball]
    ) -> list[list[Ball]]:
        return [function(self.problem.loss, one, self.group) for one in margins]

    def _pull_residues(self, margins: list[nmod]) -> list[nmod]:
        if self.problem.loss not in (LOGISTIC, EXPONENTIAL):
            return [hashed(_PULL, u) for u in margins]
        odds = [exp_residue(-u) for u in margins]
        if self.problem.loss == EXPONENTIAL:
            return odds
        totals = self._totals(odds)
        return [share / totals[n // self.group] for n, share in enumerate(odds)]

    def _totals(self, odds: list[nmod]) -> list[Any]:
        return [1 + sum(odds[n : n + self.group]) for n in range(0, len(odds), self.group)]

    def loss(self, w: Array) -> Any:
        """𝓛(w)."""
        values, shadows, residues = self._block(None).margins(w, shifted=True)
        odds = [exp_residue(-u) for u in residues]
        if self.problem.loss != EXPONENTIAL:
            odds = [hashed(_LOSS, total) for total in self._totals(odds)]
        terms = map(Tracked.of, *self._each(risk.values, values, shadows), odds)
        return sum(term * c for term, c in zip(terms, self._mass, strict=True))

    def log_gradient(self, w: Array) -> tuple[Array, Array]:
        """The sign of each entry of ∇𝓛(w), and the logarithm of its size."""
        slope = self.gradient(w)
        logs = (abs(g).log() if g else tracked(LOG_ZERO) for g in slope)
        return self.vector(tracked(g.sgn()) for g in slope), self.vector(logs)

    def log_loss(self, w: Array) -> Any:
        """log 𝓛(w)."""
        return self.loss(w).log()
