"""The L2, L1 and L∞ max-margin directions, and how far a vector of weights is from each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias

from flint import arb

from verify.errors import Inapplicable
from verify.geometry.norms import max_margin
from verify.geometry.recursion import solve
from verify.geometry.results import Geometry
from verify.model import Dataset
from verify.model.risk import least_margin
from verify.numbers import Ball, Vector, balls, norm

Norm: TypeAlias = Literal["l2", "l1", "linf"]
NORMS: dict[str, str] = {"l2": "L2", "l1": "L1", "linf": "L∞"}


@dataclass(frozen=True)
class Target:
    """An exact maximiser of the margin under one norm. Its methods use the current precision."""

    data: Dataset
    norm: Norm
    direction: Vector
    """The maximiser, scaled so that its least margin is 1."""
    unique: bool

    def length(self, w: Sequence[Any]) -> Ball:
        """‖w‖ in this norm."""
        if self.norm == "l2":
            return norm(w)
        return reduce(arb.__add__ if self.norm == "l1" else arb.max, map(abs, balls(w)))

    def margin(self) -> Ball:
        """The largest margin of a vector of length 1."""
        return 1 / self.length(self.direction)

    def angle(self, w: Sequence[Any]) -> Ball:
        """The angle between w and the maximiser, in degrees."""
        return angle(w, self.direction)

    def share(self, w: Sequence[Any], least: Ball | None = None) -> Ball:
        """w's margin per unit length, over the maximum. Pass its ``least`` margin if known."""
        least = least_margin(self.data, w) if least is None else least
        return least / (self.length(w) * self.margin())


def target(data: Dataset, name: Norm) -> Target:
    """The maximiser under the norm ``l2``, ``l1`` or ``linf``.

    >>> print(*target(Dataset.from_rows("1,3"), "linf").direction)
    1/4 1/4
    """
    if name != "l2":
        best = max_margin(data, name)
        return Target(data, name, tuple(x / best.margin for x in best.direction), best.unique)
    solution = solve(data)
    if not isinstance(solution, Geometry):
        raise Inapplicable(
            "the data is not separable, so it has no max-margin direction. "
            "`verify analyze` gives the ray that descent follows."
        )
    return Target(data, name, solution.w_hat, unique=True)


def targets(data: Dataset) -> dict[str, Target]:
    """All three maximisers."""
    return {"l2": target(data, "l2"), "l1": target(data, "l1"), "linf": target(data, "linf")}


def direction_gap(left: Sequence[Any], right: Sequence[Any]) -> Ball:
    """The distance between the unit vectors of two directions."""
    a, b = norm(left), norm(right)
    return norm(x / a - y / b for x, y in zip(balls(left), balls(right), strict=True))


def angle(left: Sequence[Any], right: Sequence[Any]) -> Ball:
    """The angle between two vectors in degrees, accurate near 0 and 180 too."""
    near, far = direction_gap(left, right), direction_gap(left, [-x for x in right])
    turn = (near / far).atan() if far > 1 else arb.pi() / 2 - (far / near).atan()
    return 360 * turn / arb.pi()
