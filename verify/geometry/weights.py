"""The dual solution that descent selects, a_n = η·b_n·exp(−x_n·w̃), and the w̃_m that go with it.

Here b_n is the row's mass times exp(−shift), which is 1 in the paper. Of several duals, descent
selects the one of greatest entropy relative to b.

All of this is at η = 1. Another step leaves the a_n alone, and adds ŵ·log η to w̃.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from flint import arb_mat, ctx, fmpq_mat

from verify.geometry import linear
from verify.geometry.convex import Potential
from verify.geometry.logarithms import exponents
from verify.geometry.results import Geometry, Level
from verify.linalg import column
from verify.model import Dataset
from verify.numbers import Ball, Real, ball, dot, to_fmpq


class Selection:
    """Solves the levels in order. It keeps its Newton iterates from one precision to the next."""

    def __init__(self, geometry: Geometry, rate: Fraction) -> None:
        self._geometry, self._mass = geometry, geometry.data.mass
        self.shifts = [rate * x for x in geometry.data.row_shifts]
        """In the units where the loss's tail is exp(−u)."""
        self._starts: dict[int, arb_mat] = {}

    def _handicaps(self, rows: Iterable[int]) -> arb_mat:
        """−log b_n, which acts as a part of the margin."""
        return column([ball(self.shifts[n]) - ball(self._mass[n]).log() for n in rows])

    def attempt(self) -> tuple[dict[int, Real], list[arb_mat]] | None:
        """The a_n by row and each w̃_m as a column, or None if the precision is too low."""
        data = self._geometry.data
        a: dict[int, Real] = {}
        parts, total = [], arb_mat(data.dimension, 1)
        for m, level in enumerate(self._geometry.levels):
            weights = among_copies(data, level) or self._of_greatest_entropy(m, total, a)
            if weights is None:
                return None
            a |= weights
            basis = linear.as_matrix(level.basis, data.dimension)
            wanted = column([-ball(a[n]).log() for n in level.basis_rows])
            wanted -= self._handicaps(level.basis_rows)
            wanted -= arb_mat(data.integers.take(level.basis_rows).matrix()) * total
            inner = arb_mat(basis * basis.transpose()).solve(wanted, nonstop=True)
            parts.append(arb_mat(basis).transpose() * inner)
            total += parts[-1]
        return a, parts

    def _of_greatest_entropy(
        self, m: int, earlier: arb_mat, known: dict[int, Real]
    ) -> dict[int, Real] | None:
        """Solve Σ a_n Q_m x_n = ŵ_m, with the basis rows' margins under w̃_m as unknowns."""
        data, level = self._geometry.data, self._geometry.levels[m]
        rows = data.integers.take(level.positive).matrix()
        shape = linear.coordinates(linear.as_matrix(level.basis, data.dimension), rows)
        target = linear.as_row(level.alpha) * shape
        offsets = arb_mat(rows) * earlier + self._handicaps(level.positive)
        potential = Potential(arb_mat(shape), offsets, arb_mat(target).transpose())
        if m not in self._starts:
            # Cancel what can be cancelled of the offsets, then move along ŵ_m to get Σ a_n right.
            fit = -arb_mat((shape.transpose() * shape).solve(shape.transpose())) * offsets.mid()
            lift = (sum(potential.pulls(fit.mid())) / ball(dot(level.w_hat, level.w_hat))).log()
            if not lift.is_finite():
                return None
            self._starts[m] = fit + column([lift] * level.rank)
        self._starts[m], proved = potential.minimiser(self._starts[m])
        if not proved:
            return None
        weights = dict(zip(level.positive, potential.pulls(self._starts[m]), strict=True))
        guesses = {n: _simple_rational(weight) for n, weight in weights.items()}
        exact: dict[int, Real] = {n: guess for n, guess in guesses.items() if guess is not None}
        if len(exact) == len(weights):
            is_dual = (
                fmpq_mat([[to_fmpq(x) for x in guesses.values() if x is not None]]) * shape
                == target
            )
            if is_dual and self._has_offset(known | exact, m):
                return exact
        return dict(weights)

    def _has_offset(self, a: dict[int, Real], m: int) -> bool:
        """Whether some w has b_n·exp(−x_n·w) = a_n on every support so far, decided exactly."""
        values = {n: weight for n, weight in a.items() if isinstance(weight, Fraction)}
        if len(values) < len(a):
            return False
        rows = self._geometry.data.integers.take(a).matrix().tolist()
        joined = [x + logs for x, logs in zip(rows, self.margins(values).tolist(), strict=True)]
        rank = sum(level.rank for level in self._geometry.levels[: m + 1])
        return bool(fmpq_mat(joined).rank() == rank)

    def margins(self, a: dict[int, Fraction]) -> fmpq_mat:
        """Each log(b_n/a_n), over 1 and logarithms, which are independent over the rationals."""
        logs = exponents([self._mass[n] / weight for n, weight in a.items()]).tolist()
        return fmpq_mat([[-to_fmpq(self.shifts[n]), *x] for n, x in zip(a, logs, strict=True)])


def among_copies(data: Dataset, level: Level) -> dict[int, Real] | None:
    """Where repeated rows are the only dependence, the copies share their dual by mass."""
    if level.dual_unique:
        return dict(zip(level.positive, level.alpha, strict=True))
    rows = [data.rows[n] for n in level.positive]
    kinds = [(row, data.row_shifts[n]) for n, row in zip(level.positive, rows, strict=True)]
    if len(set(kinds)) > level.rank:
        return None
    duals: dict[object, Fraction] = defaultdict(Fraction)
    masses: dict[object, Fraction] = defaultdict(Fraction)
    for n, kind, alpha in zip(level.positive, kinds, level.alpha, strict=True):
        duals[kind] += alpha
        masses[kind] += data.mass[n]
    pairs = zip(level.positive, kinds, strict=True)
    return {n: duals[kind] * data.mass[n] / masses[kind] for n, kind in pairs}


def _simple_rational(value: Ball) -> Fraction | None:
    """A short positive rational in the ball, if there is one. It is only a guess."""
    if not value > 0:
        return None
    mantissa, exponent = map(int, value.mid().man_exp())
    if abs(exponent) > 4 * ctx.prec:
        return None
    guess = (mantissa * Fraction(2) ** exponent).limit_denominator(1 << ctx.prec // 3)
    return guess if value.overlaps(ball(guess)) else None
