"""A guess at the support vectors of large data, in floats. Nothing rests on it.

This is the dual active-set method of Goldfarb and Idnani (1983). It keeps the shortest w with
margin 1 on some independent rows whose duals are positive, and takes in one violated row at a time.
"""

import contextlib
from dataclasses import dataclass

import numpy as np

from verify.losses.loss import Floats
from verify.progress import tell

_POOL, _TAKEN = 64, 16
"""A pass over all rows picks so many of the most violated, and so many of those may enter."""
_NOISE = 2.0**-48
"""Beside the lengths involved, anything smaller may be rounding."""


@dataclass(frozen=True)
class Proposal:
    """Rows that seem to be the supports, or else to cancel with positive weights."""

    rows: list[int]
    separable: bool


def propose(points: Floats) -> Proposal:
    """Guess the supports of these rows.

    >>> propose(np.array([[1.0, 1.0], [3.0, 0.0], [1.0, -1.0]]))
    Proposal(rows=[0, 2], separable=True)
    """
    if points.shape[1] > 2 * len(points):
        points = np.ascontiguousarray(np.transpose(np.linalg.qr(points.T, mode="r")))
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    if not lengths.all():
        return Proposal([int(lengths.argmin())], False)
    active = _ActiveSet(points)
    with np.errstate(all="ignore"):
        for _ in range(10 * min(points.shape) + 100):
            tell(f"looking for the support vectors: {len(active.rows):,} so far")
            depths = (1 - points @ active.w) / lengths
            depths[active.rows] = 0
            pool = np.argpartition(-depths, min(_POOL, len(depths) - 1))[:_POOL]
            noise = _NOISE * np.linalg.norm(active.w)
            if not depths[pool].max() > noise:
                break
            nearby, waiting = points[pool], depths[pool] > noise
            for _ in range(_TAKEN):
                depths = (1 - nearby @ active.w) / lengths[pool] * waiting
                if not depths[worst := depths.argmax()] > noise:
                    break
                waiting[worst] = False
                if not active.take_in(int(pool[worst])):
                    return Proposal(sorted(active.rows), False)
    return Proposal(sorted(active.rows), True)


def cancelling(points: Floats) -> list[int] | None:
    """Guess the rows of a Gordan vector. None if there seems to be none.

    A change of coordinates keeps every such vector, so the columns are made orthonormal first.
    """
    from scipy.optimize import nnls

    points = points[:, np.count_nonzero(points, axis=0) > 0]
    if not (lengths := np.linalg.norm(points, axis=1, keepdims=True)).all():
        return [int(lengths.argmin())]
    left, sizes, _ = np.linalg.svd(points / lengths / np.abs(points / lengths).max(axis=0), False)
    white = left[:, sizes > 100 * _NOISE * sizes[0]]
    white /= np.linalg.norm(white, axis=1, keepdims=True)
    goal, batch = np.append(np.zeros(white.shape[1]), 1.0), 4 * white.shape[1] + 100
    working = np.argsort(white @ white.mean(axis=0))[:batch]
    with contextlib.suppress(RuntimeError, ValueError):
        for _ in range(100):
            u, distance = nnls(np.vstack([white[working].T, np.ones(len(working))]), goal)
            if distance < 100 * _NOISE:
                return sorted(working[u > 0].tolist())
            pulls = white @ (u @ white[working]) - distance**2
            pulls[working] = 0
            if not len(violated := np.flatnonzero(pulls < 0)):
                break
            working = np.append(working[u > 0], violated[np.argsort(pulls[violated])[:batch]])
    return None


class _ActiveSet:
    """The rows with margin 1, as the columns of Q·R."""

    def __init__(self, points: Floats) -> None:
        size, width = min(points.shape), points.shape[1]
        self.rows: list[int] = []
        self.w, self._points, self._duals = np.zeros(width), points, np.zeros(0)
        self._q, self._r = np.zeros((width, size), order="F"), np.zeros((size, size), order="F")

    def take_in(self, n: int) -> bool:
        """Raise a row's margin to 1. If that cannot be done, keep the rows that it cancels."""
        from scipy.linalg.lapack import dtrtrs

        x, dual = self._points[n], 0.0
        while True:
            k = len(self.rows)
            q = self._q[:, :k]
            along = x @ q
            off = x - q @ along
            if off @ off < x @ x / 10_000:  # The difference lost digits.
                along += (again := off @ q)
                off -= q @ again
            square = off @ off if k < len(self._r) and off @ off > _NOISE**2 * (x @ x) else 0.0
            costs = dtrtrs(self._r[:, :k], along)[0] if k else along
            limits = np.where(costs > 0, self._duals / costs, np.inf)
            whole = (1 - x @ self.w) / square if square else np.inf
            if not (step := min(whole, limits.min(initial=np.inf))) < np.inf:
                self.rows = [n, *(m for m, cost in zip(self.rows, costs, strict=True) if cost < 0)]
                return False
            self.w += step * off if square else 0
            self._duals, dual = np.maximum(self._duals - step * costs, 0), dual + step
            if step == whole:
                self._r[:k, k], self._r[k, k] = along, np.sqrt(square)
                self._q[:, k], self._duals = off / self._r[k, k], np.append(self._duals, dual)
                self.rows.append(n)
                return True
            self._drop(int(limits.argmin()))

    def _drop(self, place: int) -> None:
        from scipy.linalg import qr_delete

        k = len(self.rows) - 1
        if place < k:
            q, r = self._q[:, : k + 1], self._r[: k + 1, : k + 1]
            q, r = qr_delete(q, r, place, which="col", overwrite_qr=True, check_finite=False)
            self._q[:, :k], self._r[:k, :k] = q[:, :k], r[:k]
        self._r[k, : k + 1], self._duals = 0, np.delete(self._duals, place)
        del self.rows[place]
