"""Proved enclosures of the minimiser of Σ ℓ(o_n + c_n·z) + g·z, a strictly convex function.

Newton's method finds the point, and a lower bound on the curvature around it proves that the
minimiser is near. The weights a_n of a non-unique dual and the offset of a ray are both found so.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from flint import arb, arb_mat, ctx

from verify.errors import Inconclusive
from verify.linalg import column
from verify.numbers import Ball, norm, precision

T = TypeVar("T")

_MOST_EXTRA_DIGITS = 25_000
_MOST_STEPS = 300


def refined(attempt: Callable[[], T | None], digits: int, subject: str) -> T:
    """Run ``attempt`` at ever higher precision until it returns something."""
    extra = 25
    while extra < 2 * _MOST_EXTRA_DIGITS:
        with precision(digits + extra):
            if (answer := attempt()) is not None:
                return answer
        extra = 2 * extra + digits
    raise Inconclusive(f"{subject} needs more than {_MOST_EXTRA_DIGITS} working digits.")


def resolved(value: Ball, digits: int) -> bool:
    """Whether a ball fixes ``digits`` places and significant digits, or is next to nothing."""
    unit = arb(10) ** -(digits + 3)
    if value.contains(0):
        return bool(value.rad() < unit * unit)
    return bool(value.rad() < unit * value.abs_lower().min(1))


@dataclass(frozen=True)
class Potential:
    """With u = offsets + rows·z, the function Σ e^(−u_n) + linear·z.

    If there are ``groups`` of rows, the sum is Σ_groups log(1 + Σ e^(−u_n)) instead. Each
    term is multiplied by the ``mass`` of its rows, if that is given.
    """

    rows: arb_mat
    offsets: arb_mat
    linear: arb_mat
    groups: Sequence[range] | None = None
    mass: Sequence[Ball] = ()

    def pulls(self, z: arb_mat) -> list[Ball]:
        """Minus the derivative of the sum in each u_n."""
        return self._massed(self._shares(z))

    def _massed(self, shares: list[Ball]) -> list[Ball]:
        return [x * y for x, y in zip(shares, self.mass, strict=True)] if self.mass else shares

    def _shares(self, z: arb_mat) -> list[Ball]:
        weights = [(-u).exp() for u in (self.offsets + self.rows * z).entries()]
        if self.groups is None:
            return weights
        totals = [1 + sum(weights[group.start : group.stop]) for group in self.groups]
        return [weights[n] / s for group, s in zip(self.groups, totals, strict=True) for n in group]

    def gradient(self, z: arb_mat) -> arb_mat:
        """The gradient in z."""
        return self.linear - (column(self.pulls(z)).transpose() * self.rows).transpose()

    def hessian(self, z: arb_mat) -> arb_mat:
        """The Hessian, or an enclosure of every Hessian in a box."""
        rows, pulls = self.rows.tolist(), self._shares(z)
        if self.groups is not None:
            for group in self.groups:
                terms = ([pulls[n] * x for x in rows[n]] for n in group)
                mean = [sum(entries) for entries in zip(*terms, strict=True)]
                for n in group:
                    rows[n] = [x - m for x, m in zip(rows[n], mean, strict=True)]
        weighted = [[p * x for x in row] for p, row in zip(self._massed(pulls), rows, strict=True)]
        return self.rows.transpose() * arb_mat(weighted)

    def minimiser(self, start: arb_mat) -> tuple[arb_mat, bool]:
        """Return (box, True) with the minimiser in the box, or else (best point, False)."""
        z = start.mid()
        small = arb(2) ** -(ctx.prec // 2)
        for _ in range(_MOST_STEPS):
            gradient, hessian = self.gradient(z), self.hessian(z).mid()
            for i in range(hessian.nrows()):
                # Far from the minimiser a few rows outweigh the rest, and H is singular as stored.
                hessian[i, i] *= 1 + small * small * 2**20
            step = -hessian.solve(gradient.mid(), nonstop=True, algorithm="approx").mid()
            reach = max(abs(u).upper() for u in (self.rows * step).entries())
            if not reach.is_finite() or not (gradient.transpose() * step)[0, 0] < 0:
                break
            z = (z + step * (1 if reach < 0.25 else self._step_length(z, step, reach))).mid()
            if reach < small:
                break
        box = self.box_around(z, self.gradient(z))
        return (z, False) if box is None else (box, True)

    def _step_length(self, z: arb_mat, step: arb_mat, reach: Ball) -> Ball:
        """Nearly minimise along the step. Slopes decide, since values would cancel."""

        def falling(length: Ball) -> bool:
            return bool((self.gradient((z + step * length).mid()).transpose() * step)[0, 0] < 0)

        # No weight changes by more than a factor e^(1/4) at first, so that much is safe.
        low = (1 / (4 * reach)).mid()
        while falling(2 * low):
            low *= 2
        width = low
        for _ in range(6):
            width /= 2
            if falling(low + width):
                low += width
        return low

    def box_around(self, z: arb_mat, gradient: arb_mat) -> arb_mat | None:
        """Enclose the minimiser of this function plus any convex one, given their gradient at z.

        If the Hessian is at least μ·I within R of z, and ‖gradient‖/μ < R, then the slope along
        every ray from z is positive beyond ‖gradient‖/μ.
        """
        size = z.nrows()
        reach = arb(2) ** -(ctx.prec // 2)
        hessian = self.hessian(z + column([arb(0, reach)] * size))
        # The Hessian is positive semi-definite, so 1/μ is at most the norm of its inverse.
        inverse = hessian.solve(arb_mat(size, size, 1), nonstop=True)
        radius = (norm(inverse.entries()) * norm(gradient.entries())).upper()
        finite = all(x.is_finite() for x in inverse.entries() + gradient.entries())
        return z + column([arb(0, radius)] * size) if finite and radius < reach else None
