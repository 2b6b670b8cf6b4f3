"""The paper's bound on the step, decided exactly, and the default step inside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import add

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from verify.errors import InputError
from verify.linalg import largest_eigenvalue, top_singular_squared
from verify.losses import EXPONENTIAL
from verify.losses.loss import Loss
from verify.model.dataset import Dataset
from verify.numbers import MAX_DIGITS, Ball, Vector, ball, dot, precision, to_fmpq, total


def smoothness(data: Dataset, loss: Loss) -> Fraction | None:
    """β such that β·σ_max² is a Lipschitz constant of ∇𝓛. A softmax over several rows has 1/2."""
    return Fraction(1, 2) if data.group_size > 1 and loss != EXPONENTIAL else loss.smoothness


def _top_curvature(data: Dataset) -> Ball:
    """σ_max(√mass·X)². Exact sums over rows with many denominators would grow very long."""
    if data.is_large and data.fits_floats:
        scale = np.sqrt([[float(c)] for c in data.mass]) if data.is_weighted else None
        return top_singular_squared(data.floats if scale is None else data.floats * scale)
    if data.is_weighted:
        roots = [ball(c).sqrt() for c in data.mass]
        pairs = zip(roots, data.rows, strict=True)
        rows = arb_mat([[root * ball(x) for x in row] for root, row in pairs])
        wide = data.size < data.dimension
        return largest_eigenvalue(rows * rows.transpose() if wide else rows.transpose() * rows)
    if data.integers.shared or data.size < data.dimension:
        return largest_eigenvalue(data.integers.gram)
    rows = arb_mat(data.matrix)
    return largest_eigenvalue(rows.transpose() * rows)


def _gram(data: Dataset) -> fmpq_mat:
    """An exact matrix with the nonzero eigenvalues of Σ mass·x·xᵀ."""
    if not data.is_weighted:
        return data.integers.gram
    pairs = zip(data.mass, data.rows, strict=True)
    heavy = fmpq_mat([[to_fmpq(c * x) for x in row] for c, row in pairs]).transpose()
    return data.matrix * heavy if data.size < data.dimension else heavy * data.matrix


def shifted_margins(data: Dataset, w: Vector) -> Vector:
    """What the loss sees of each row at a rational w, exactly."""
    if not any(w):
        return data.row_shifts
    margins = data.integers.times(fmpq_mat([[to_fmpq(entry)] for entry in w]))
    return tuple(map(add, map(Fraction, margins.entries, margins.denominators), data.row_shifts))


def step_bound(data: Dataset, loss: Loss, init: Vector) -> Ball | None:
    """Enclose the bound that a step must stay below, or return None if the loss has none.

    It is 2/(β·σ_max²). The loss c·exp(−a·u) has no β, and gets 2/(a²·max‖x‖²·𝓛(w(0))) instead.
    """
    beta = smoothness(data, loss)
    if loss.is_exponential and loss.tail:
        rate = loss.tail.rate
        rows = Counter(zip(shifted_margins(data, init), data.mass, strict=True))
        with precision(60 + max(abs(int(rate * u)).bit_length() for u, _ in rows) // 3):
            start = total(ball(count * c) * loss.value(ball(u)) for (u, c), count in rows.items())
            curvature = ball(rate**2 * data.longest_squared) * start
    elif beta is None:
        return None
    else:
        with precision(60):
            curvature = ball(beta) * _top_curvature(data)
    with precision(60):
        return arb("inf") if curvature.is_zero() else 2 / curvature


def inside_bound(data: Dataset, loss: Loss, init: Vector, step: Fraction, bound: Ball) -> bool:
    """Whether the step is proved to be strictly below ``bound``, which ``step_bound`` gave."""
    with precision(60):
        if not ball(step).overlaps(bound):
            return bool(ball(step) < bound)
    beta = smoothness(data, loss)
    if beta is None:
        # The bound is rational only if every margin is 0 (Lindemann–Weierstrass).
        tail, level = loss.tail, not any(shifted_margins(data, init))
        if not (level and tail and isinstance(tail.scale, Fraction)):
            return False
        return step * tail.rate * tail.scale * sum(data.mass) * data.longest_squared < 2
    # Every root of the characteristic polynomial is real, so all lie below a point exactly when
    # the polynomial and all its derivatives are positive there.
    polynomial, point = _gram(data).charpoly(), to_fmpq(2 / (step * beta))
    while polynomial.degree() > 0 and polynomial(point) > 0:
        polynomial = polynomial.derivative()
    return bool(polynomial.degree() == 0)


def simple_step_below(limit: Ball) -> Fraction:
    """The largest of 1, 2 or 5 times a power of ten that is surely no more than ``limit``."""
    if not limit.is_finite():
        return Fraction(1)
    with precision(60):
        power = float((limit.log() / arb(10).log()).mid()) // 1
        if abs(power) > MAX_DIGITS:
            raise InputError(
                f"the step bound is about 10^{power:.6g}, too extreme for a default step. "
                "Give --step, or start nearer to the origin."
            )
        choices = (digit * Fraction(10) ** int(power - k) for k in (0, 1) for digit in (5, 2, 1))
        return next(step for step in choices if ball(step) <= limit)


def default_step(data: Dataset, loss: Loss, init: Vector) -> Fraction:
    """A simple fraction up to half of the bound, where descent is quickest and does not ring.

    A loss with no β, but for exp(−u), gets the step of a loss with β = 1 if no bound forbids it. A
    start that already has a small exponential loss gets no longer a step than the origin would.
    """
    bound = step_bound(data, loss, init)
    with precision(60):
        if bound is None:
            bound = 2 / _top_curvature(data)
        elif loss == EXPONENTIAL and any(init):
            bound = bound.min(ball(step_bound(data, loss, ())))
        elif loss != EXPONENTIAL and loss.is_exponential:
            plain = simple_step_below(arb("1.0000002") / _top_curvature(data))
            if ball(plain) < bound:
                return plain
        # The nudge keeps a round half, such as 1/2, from being lost to the ball's radius.
        return simple_step_below(bound * arb("0.5000001"))


@dataclass(frozen=True)
class Sizes:
    """Steps for other rules, on a problem where ``given`` suits descent.

    Rules that ignore the gradient's size get a step in the units of w. Those that see one example
    or one coordinate at a time get descent's default step for the heaviest.
    """

    data: Dataset
    loss: Loss
    given: Fraction

    def per_entry(self, size: str) -> Fraction:
        """About ``size`` over the largest entry."""
        return self._about(size, self.data.largest_entry)

    def per_squared_row(self, size: str) -> Fraction:
        """About ``size`` over max ‖x‖²."""
        return self._about(size, self.data.longest_squared)

    def for_one_example(self) -> Fraction:
        """Descent's step for the example with the longest first row."""
        rows, size = self.data.rows, self.data.group_size
        first = max(range(0, len(rows), size), key=lambda n: dot(rows[n], rows[n]))
        return self._for(rows[first : first + size])

    def for_one_column(self) -> Fraction:
        """Descent's step for the longest column."""
        column = max(zip(*self.data.rows, strict=True), key=lambda c: dot(c, c))
        return self._for(tuple((x,) for x in column))

    def _about(self, size: str, unit: Fraction) -> Fraction:
        with precision(30):
            return simple_step_below(arb(size) * arb("1.01") / ball(unit))

    def _for(self, rows: Sequence[Vector]) -> Fraction:
        part = Dataset(tuple(rows), group_size=self.data.group_size)
        part = part.weighted([max(self.data.mass)] * part.examples)
        whole, own = (default_step(x, self.loss, ()) for x in (self.data, part))
        # A start far from 0 shortens the exponential loss's step, which the part knows nothing of.
        return own if self.given >= whole else self.given
