"""Existence and uniqueness for the equations of w̃ and w̌, apart from the solver's route to them."""

import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb_mat, fmpq_mat

from verify.claims import Case, Evidence, PredictedPath, agree, certified, exactly, refuted
from verify.claims.evidence import earned
from verify.geometry import Geometry, linear, solve
from verify.geometry.convex import Potential, refined, resolved
from verify.linalg import column as column
from verify.model import Dataset
from verify.numbers import Ball, Vector, ball, balls, dot, norm, precision, rounded_up, to_fmpq
from verify.papers.soudry2018.geometric import levels as rebuilt
from verify.records.verdicts import Basis


def one_solution(points: fmpq_mat, w_hat: Vector) -> Evidence:
    """Whether Σ b_n·exp(−x_n·v)·x_n = ŵ has one solution in the span, for some random b > 0."""
    found = solve(Dataset(linear.as_vectors(points)))
    if not isinstance(found, Geometry) or found.w_hat != w_hat:
        return earned(refuted("ŵ is not the SVM of these rows"), Basis.EXACT)
    pulls = rebuilt.margins_of(points, found.levels[1].w_hat) if found.depth > 1 else []
    if pulls and min(pulls) >= 0 < max(pulls):
        why = "there is no solution: along the next level's direction ŵ is 0, while no row is"
        return earned(refuted(f"{why} negative and one is positive"), Basis.EXACT)
    shape = linear.coordinates(basis := rebuilt.spanning(points), points)
    target = linear.coordinates(basis, linear.as_row(w_hat)).transpose()
    rng = random.Random(points.nrows())
    weights = [Fraction(rng.randint(1, 99), rng.randint(1, 99)) for _ in range(points.nrows())]
    z = arb_mat(basis.nrows(), 1)
    if shape.nrows() == shape.ncols():
        # Independent rows decouple, and Newton's method need not travel.
        z = column(
            [ball(to_fmpq(b) / x).log() for b, x in zip(weights, target.entries(), strict=True)]
        )

    def attempt() -> Evidence | None:
        nonlocal z
        offsets = column([-ball(b).log() for b in weights])
        z, enclosed = Potential(arb_mat(shape), offsets, arb_mat(target)).minimiser(z)
        if not (enclosed and all(resolved(x, 30) for x in z.entries())):
            return None
        radius = rounded_up(max(x.rad() for x in z.entries()), 1)
        return earned(
            certified(f"for random weights, a solution lies in a box of radius {radius}"),
            Basis.EXACT,
        )

    return refined(attempt, 30, "the solution")


class Corrections:
    """H_k and the right sides of the equations for w̌, exactly if every a_n is rational."""

    def __init__(self, case: Case) -> None:
        self._case, self.projectors = case, case.shared(rebuilt.projectors)
        self._a = case.constants.a
        self._exact = all(isinstance(weight, Fraction) for weight in self._a.values())
        self.depth = case.geometry.depth

    def row(self, values: Sequence[Any]) -> Any:
        """A vector as a matrix of one row, in this system's kind of number."""
        if self._exact:
            return fmpq_mat([[to_fmpq(x) for x in values]])
        return arb_mat([[ball(x) for x in values]])

    def support(self, m: int) -> fmpq_mat:
        """The rows of S_m."""
        return rebuilt.rows_of(self._case.data, self._case.geometry.levels[m - 1].positive)

    def weights(self, m: int) -> Any:
        """The a_n of S_m, as one row."""
        return self.row([self._a[n] for n in self._case.geometry.levels[m - 1].positive])

    def h(self, k: int, rows: Any) -> Any:
        """Each row multiplied by H_k = Σ a_n x_n x_nᵀ."""
        points, weights = self.support(k), self.weights(k).entries()
        seen = (rows * points.transpose()).tolist()
        scaled = [[x * a for x, a in zip(row, weights, strict=True)] for row in seen]
        return (fmpq_mat if self._exact else arb_mat)(scaled) * points

    def right_side(self, m: int) -> Any:
        """Σ a_n P_{m−1} x_n over S_m."""
        return self.weights(m) * self.projectors.p(m - 1, self.support(m))

    def solved(self, m: int, levels: Sequence[int]) -> dict[int, Any]:
        """Solve for these w̌_{k,m} in one linear system, projected on their own levels."""
        bases = [self.projectors.bases[k - 1] for k in levels]
        stacked = fmpq_mat([row for basis in bases for row in basis.tolist()]).transpose()
        blocks = (self.h(k, basis) * stacked for k, basis in zip(levels, bases, strict=True))
        system: Any = (fmpq_mat if self._exact else arb_mat)(
            [row for b in blocks for row in b.tolist()]
        )
        options = {} if self._exact else {"nonstop": True}
        right = (self.right_side(m) * stacked).transpose()
        unknowns = iter(system.transpose().solve(right, **options).entries())
        kind = type(system)
        return {
            k: kind([[next(unknowns) for _ in range(basis.nrows())]]) * basis
            for k, basis in zip(levels, bases, strict=True)
        }

    def same(self, left: Any, right: Any, statement: str) -> Evidence:
        """Compare two rows: exactly, or as balls relative to their size."""
        if self._exact:
            return exactly(rebuilt.is_zero(left - right), statement)
        scale = (norm(left.entries()) + norm(right.entries())).max(1)
        return agree(norm((left - right).entries()) / scale, 0, statement)


def working_precision(case: Case) -> Any:
    """Enough for the condition number of H_k, which grows with the length of the data's numbers."""
    longest = max(map(abs, case.data.integers.entries + case.data.integers.denominators))
    return precision(2 * case.digits + 40 + 2 * longest.bit_length())


def weighted_rows(case: Case, path: PredictedPath, m: int) -> list[tuple[Ball, arb_mat]]:
    """Each row of S_m as a column, with its weight a_n = η·exp(−x_n·w̃) on this path."""
    rows = [column(case.data.rows[n]) for n in case.geometry.levels[m - 1].positive]
    return [(ball(path.step) * (-dot(x, balls(path.w_tilde))).exp(), x) for x in rows]


def balanced(left: list[arb_mat], right: list[arb_mat], m: int) -> Evidence:
    """Whether the two sums of level m are equal, relative to the lengths of their terms."""
    gap = sum(left[1:], left[0]) - sum(right[1:], right[0])
    return agree(norm(gap) / sum(map(norm, left + right)), 0, f"level {m} has imbalance 0")
