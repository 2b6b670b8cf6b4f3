"""The max-margin directions of the norms ℓp, and how far a vector of weights is from each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb

from verify.errors import Inapplicable, InputError
from verify.geometry.lp import lp_solution, p_norm
from verify.geometry.norms import max_margin
from verify.geometry.results import Geometry, enclosed
from verify.geometry.solving import solve
from verify.model import Dataset
from verify.model.risk import least_margin
from verify.numbers import Ball, abbreviated, balls, norm, rational, rational_text
from verify.optimisers.mirror import MAX_NORM
from verify.progress import tell

NORMS = ("l2", "l1", "linf")
"""The norms whose maximisers are rational."""
MOST_COLUMNS, MOST_ENTRIES = 400, 200_000


@dataclass(frozen=True)
class Target:
    """A maximiser of the margin under one norm. Its methods use the current precision."""

    data: Dataset
    norm: str
    direction: Sequence[Fraction]
    """The maximiser, scaled so that its least margin is 1."""
    unique: bool
    radius: Ball | None = None
    """A proved bound on the error of each coordinate, or None if they are exact."""

    @property
    def title(self) -> str:
        """The norm as a reader knows it."""
        return "L" + self.norm[1:].replace("inf", "∞")

    def enclosure(self) -> tuple[Ball, ...]:
        """The maximiser in balls."""
        return tuple(x + arb(0, self.radius or 0) for x in enclosed(self.direction))

    def length(self, w: Sequence[Any]) -> Ball:
        """‖w‖ in this norm."""
        if self.norm == "l2":
            return norm(w)
        if self.norm not in NORMS:
            return p_norm(balls(w), Fraction(self.norm[1:]))
        return reduce(arb.__add__ if self.norm == "l1" else arb.max, map(abs, balls(w)))

    def margin(self) -> Ball:
        """The largest margin of a vector of length 1."""
        return 1 / self.length(self.enclosure())

    def angle(self, w: Sequence[Any]) -> Ball:
        """The angle between w and the maximiser, in degrees."""
        return angle(w, self.enclosure())

    def share(self, w: Sequence[Any], least: Ball | None = None) -> Ball:
        """w's margin per unit length, over the maximum. Pass its ``least`` margin if known."""
        least = least_margin(self.data, w) if least is None else least
        return least / (self.length(w) * self.margin())


def target(data: Dataset, name: str) -> Target:
    """The maximiser under the norm ``l2``, ``l1``, ``linf``, or one such as ``l3`` or ``l3/2``.

    >>> print(*target(Dataset.from_rows("1,3"), "linf").direction)
    1/4 1/4
    """
    if name in ("l1", "linf"):
        best = max_margin(data, "l1" if name == "l1" else "linf")
        return Target(data, name, tuple(x / best.margin for x in best.direction), best.unique)
    p, solution = _exponent(name), solve(data)
    if not isinstance(solution, Geometry):
        raise Inapplicable(
            "the data is not separable, so it has no max-margin direction. "
            "`verify analyze` gives the ray that descent follows."
        )
    if p == 2:
        return Target(data, "l2", solution.levels[0].deferred_w_hat(), unique=True)
    point, radius = lp_solution(data, p, solution.w_hat)
    return Target(data, f"l{rational_text(p)}", point, True, radius)


def _exponent(name: str) -> Fraction:
    with suppress(InputError):
        if str(name).startswith("l") and 1 < (p := rational(name[1:])) <= MAX_NORM:
            return p
    raise InputError(
        f'"{abbreviated(str(name))}" is not a norm here. Use l1, linf, or l and a number above 1 '
        f"and at most {MAX_NORM}, such as l2."
    )


def targets(data: Dataset, p: Fraction = Fraction(2)) -> dict[str, Target]:
    """The maximisers for L2, for L1 and L∞ unless they are ``left_out``, and for this ``p``."""
    if (why := left_out(data)) and p != 2:
        raise InputError(f"the L{rational_text(p)} direction is out of reach: {why}.")
    found = {}
    for name in dict.fromkeys(["l2"] if why else [*NORMS, f"l{rational_text(p)}"]):
        tell(f"finding the {name} max-margin direction")
        found[name] = target(data, name)
    return found


def left_out(data: Dataset) -> str:
    """Why the data is too large for the maximisers other than L2's, or nothing."""
    if data.dimension <= MOST_COLUMNS and data.size * data.dimension <= MOST_ENTRIES:
        return ""
    return f"such programmes are limited to {MOST_COLUMNS} columns and {MOST_ENTRIES:,} entries"


def direction_gap(left: Sequence[Any], right: Sequence[Any]) -> Ball:
    """The distance between the unit vectors of two directions."""
    a, b = norm(left), norm(right)
    return norm(x / a - y / b for x, y in zip(balls(left), balls(right), strict=True))


def angle(left: Sequence[Any], right: Sequence[Any]) -> Ball:
    """The angle between two vectors in degrees, accurate near 0 and 180 too."""
    near, far = direction_gap(left, right), direction_gap(left, [-x for x in right])
    turn = (near / far).atan() if far > 1 else arb.pi() / 2 - (far / near).atan()
    return 360 * turn / arb.pi()
