"""The exact maximum margins for the L1 and L∞ norms, which other optimisers tend to."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from verify.errors import Inapplicable, InputError, InternalFault
from verify.geometry import linear, simplex
from verify.geometry.nnls import hard_margin
from verify.geometry.recursion import solve_exactly
from verify.geometry.results import NotSeparable
from verify.model import Dataset
from verify.numbers import Vector, abbreviated

Norm = Literal["l1", "linf"]


@dataclass(frozen=True)
class NormMargin:
    """A maximiser of min_n x_n·w over ‖w‖ ≤ 1, with the proof that it is one."""

    norm: Norm
    direction: Vector
    """A maximiser. Its norm is exactly 1."""
    margin: Fraction
    dual: Vector
    """Weights u ≥ 0 of sum 1, where Σ u_n x_n has dual norm ``margin``, so no w does better."""
    unique: bool
    """Whether there is no other maximiser."""


def max_margin(data: Dataset, norm: Norm) -> NormMargin:
    """Maximise the margin under the norm ``l1`` or ``linf``, exactly.

    >>> best = max_margin(Dataset.from_rows("1,3"), "l1")
    >>> print(*best.direction, best.margin, best.unique)
    0 1 3 True
    """
    if norm not in ("l1", "linf"):
        raise InputError(f'"{abbreviated(str(norm))}" is not a norm here. Use l1 or linf.')
    if hard_margin(data.integers).w_hat is None:
        raise Inapplicable("the data is not separable, so no direction has a positive margin.")
    width, zero, one = data.dimension, Fraction(0), Fraction(1)
    # Minimise ‖w‖ subject to margins of at least 1, in unknowns that are not negative.
    if norm == "l1":  # z = (w⁺, w⁻)
        cost = (one,) * 2 * width
        rows = [(*x, *(-entry for entry in x)) for x in data.rows]
    else:  # z = (w + s, s), with w + s ≤ 2s
        cost = (zero,) * width + (one,)
        rows = [(*x, -sum(x, zero)) for x in data.rows]
        rows += [(*minus, 2 * one) for minus in linear.as_vectors(-linear.identity(width))]
    vertex = simplex.minimise(cost, rows, [one] * data.size + [zero] * (len(rows) - data.size))
    z, weights = vertex.z, vertex.multipliers[: data.size]
    w = [z[j] - z[width + j if norm == "l1" else width] for j in range(width)]
    length = sum(weights, zero)
    # The optimum is alone exactly when every move breaks a tight constraint or raises the cost.
    # The limits of ``solve`` are for a user's data, and most of these rows are unit vectors.
    cone = solve_exactly(Dataset((*vertex.tight, tuple(-entry for entry in cost))))
    best = NormMargin(
        norm,
        direction=tuple(entry / length for entry in w),
        margin=1 / length,
        dual=tuple(weight / length for weight in weights),
        unique=isinstance(cone, NotSeparable) and len(cone.core_basis) == len(cost),
    )
    audit(data, best)
    return best


def audit(data: Dataset, best: NormMargin) -> None:
    """Raise unless Hölder's inequality closes the gap between the direction and the dual."""
    margins = linear.Margins(data.integers, linear.as_row(best.direction))
    sizes = [abs(entry) for entry in best.direction]
    pulls = [abs(entry) for entry in linear.as_vector(linear.as_row(best.dual) * data.matrix)]
    lengths = (sum(sizes), max(pulls)) if best.norm == "l1" else (max(sizes), sum(pulls))
    if not (
        lengths == (1, best.margin)
        and margins.least(range(data.size)) == best.margin
        and min(best.dual) >= 0
        and sum(best.dual) == 1
    ):
        raise InternalFault(f"the {best.norm} margin failed its own check.")
