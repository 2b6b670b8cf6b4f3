"""The offset of the ray that descent follows on data that is not separable."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np
from flint import arb, arb_mat, ctx, fmpq_mat

from verify.errors import Inapplicable
from verify.geometry import linear
from verify.geometry.convex import Potential, refined, resolved
from verify.geometry.results import NotSeparable
from verify.linalg import column
from verify.losses import EXPONENTIAL, LOGISTIC, Loss
from verify.losses.loss import Floats
from verify.numbers import Ball, balls, norm
from verify.progress import tell

_MANY_ENTRIES = 5_000
"""From here on, a Hessian in balls costs far more than a few further gradients."""
_LARGEST_FLOAT_SHIFT = 300


def ray_offset(split: NotSeparable, loss: Loss = LOGISTIC, digits: int = 30) -> tuple[Ball, ...]:
    """Enclose the minimiser of the core's loss on the core's span, where w(t) tends to it.

    >>> from verify.geometry import solve
    >>> from verify.model import Dataset
    >>> ray_offset(solve(Dataset.from_rows("1,0; 0,1; 0,1; 0,-1")))[1].str(6, radius=False)
    '0.693147'
    """
    if loss not in (LOGISTIC, EXPONENTIAL):
        raise Inapplicable("the ray's offset is computed for the logistic and exp losses only.")
    if not split.core_basis:
        return (arb(0),) * split.data.dimension
    core = _Core(split, softmax=loss == LOGISTIC)

    def attempt() -> tuple[Ball, ...] | None:
        tell("enclosing the ray's offset")
        if (box := core.minimiser()) is None:
            return None
        offset = tuple((arb_mat(core.basis) * box).entries())
        return offset if all(resolved(x, digits) for x in offset) else None

    return refined(attempt, digits, "the ray's offset")


class _Core:
    """The core's loss as a function of z, where w = basis·z."""

    def __init__(self, split: NotSeparable, softmax: bool) -> None:
        data, rank = split.data, len(split.core_basis)
        self.basis: fmpq_mat = (
            linear.as_matrix(split.core_basis, data.dimension).rref()[0].transpose()
        )
        rows = data.integers if len(split.core) == data.size else data.integers.take(split.core)
        # At full rank the reduced basis is the identity.
        self._rows = rows if rank == data.dimension else rows.times(self.basis)
        self._softmax = softmax
        self._mass = [data.mass[n] for n in split.core] if data.is_weighted else []
        self._shifts = [data.row_shifts[n] for n in split.core]
        runs = groupby(split.core, lambda n: n // data.group_size)
        self._groups = _ranges([len(list(run)) for _, run in runs])
        self._z = arb_mat(rank, 1)
        self._chord: arb_mat | None = None
        if len(self._rows.entries) > _MANY_ENTRIES:
            self._start_in_floats()
        spread = max(1, len(self._groups) // (4 * rank))
        self._sample = [
            group
            for k, group in enumerate(self._groups)
            if k % spread == 0 or any(split.gordan[split.core[n]] for n in group)
        ]

    def minimiser(self) -> arb_mat | None:
        """A box around the minimiser, or None if the precision is too low."""
        whole = self._potential(self._groups)
        if self._chord is not None:
            gradient = self._chord_steps(whole, self._chord)
            # Any rows that span the core bound the curvature from below.
            if (box := self._potential(self._sample).box_around(self._z, gradient)) is not None:
                return box
        self._z, proved = whole.minimiser(self._z)
        return self._z if proved else None

    def _potential(self, groups: Sequence[range]) -> Potential:
        """The loss of these groups of rows."""
        chosen = [n for group in groups for n in group]
        rows = self._rows if groups is self._groups else self._rows.take(chosen)
        return Potential(
            arb_mat(rows.matrix()),
            column([self._shifts[n] for n in chosen]),
            arb_mat(rows.width, 1),
            _ranges(list(map(len, groups))) if self._softmax else None,
            balls(self._mass[n] for n in chosen) if self._mass else (),
        )

    def _chord_steps(self, whole: Potential, chord: arb_mat) -> arb_mat:
        """Step with the float Hessian while that gains digits, and return the last gradient."""
        self._z = self._z.mid()
        gradient = whole.gradient(self._z)
        for _ in range(ctx.prec // 10):
            z = (self._z - chord * gradient.mid()).mid()
            trial = whole.gradient(z)
            if not norm(trial.entries()) < norm(gradient.entries()) / 1000:
                break
            self._z, gradient = z, trial
            if all(x.contains(0) for x in gradient.entries()):
                break
        return gradient

    def _start_in_floats(self) -> None:
        """Propose z and the inverse Hessian by damped Newton steps. A failure only costs time."""
        points = self._rows.floats()
        starts = np.array([group.start for group in self._groups])
        sizes = np.diff(starts, append=len(points))

        if any(abs(x) > _LARGEST_FLOAT_SHIFT for x in self._shifts):
            return
        mass, shifts = (
            np.array(self._mass or np.ones(len(points)), float),
            np.array(self._shifts, float),
        )

        def loss_and_pulls(z: Floats) -> tuple[float, Floats]:
            logs = -points @ z - shifts
            if not self._softmax:
                return mass @ np.exp(logs), mass * np.exp(logs)
            totals = np.logaddexp(0.0, np.logaddexp.reduceat(logs, starts))
            return mass[starts] @ totals, mass * np.exp(logs - np.repeat(totals, sizes))

        z = np.zeros(self._rows.width)
        with np.errstate(all="ignore"):
            for _ in range(100):
                value, pulls = loss_and_pulls(z)
                weighted = points * pulls[:, None]
                means = (
                    np.add.reduceat(weighted, starts) * self._softmax / mass[starts, None] ** 0.5
                )
                try:
                    inverse = np.linalg.inv(points.T @ weighted - means.T @ means)
                except np.linalg.LinAlgError:
                    return
                step = inverse @ (pulls @ points)
                if not 1e-12 < np.abs(points @ step).max() < np.inf:
                    break
                while loss_and_pulls(z + step)[0] > value * (1 + 1e-14):
                    step /= 2
                z += step
        if np.isfinite(inverse).all() and np.isfinite(z).all():
            n, j = np.unravel_index(np.abs(points).argmax(), points.shape)
            scale = arb(abs(self._rows.row(int(n))[j])) / self._rows.denominators[n]
            self._z = (column(z.tolist()) / scale).mid()
            self._chord = (arb_mat(inverse.tolist()) / scale**2).mid()


def _ranges(sizes: Sequence[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
