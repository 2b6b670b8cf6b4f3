"""Exact checks of the KKT, partition and Gordan certificates (docs/checker.md, section 1)."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from verify.checker.basics import require


@dataclass(frozen=True)
class Level:
    """One max-margin problem: its solution, its three sets of rows, and duals on ``positive``."""

    w_hat: list[fmpq]
    positive: list[int]
    zero: list[int]
    slack: list[int]
    duals: list[fmpq]


def select(rows: fmpq_mat, indices: Sequence[int]) -> fmpq_mat:
    width = rows.ncols()
    return fmpq_mat(len(indices), width, [rows[n, i] for n in indices for i in range(width)])


def independent(rows: fmpq_mat) -> list[int]:
    """The rows that are not combinations of earlier ones."""
    echelon, rank = rows.transpose().rref()
    return [next(n for n, entry in enumerate(line) if entry) for line in echelon.tolist()[:rank]]


def project_off(rows: fmpq_mat, basis: fmpq_mat) -> fmpq_mat:
    """Remove from each row its part in the span of the independent rows of ``basis``."""
    return rows - rows * basis.transpose() * (basis * basis.transpose()).solve(basis)


def check_gordan(rows: fmpq_mat, weights: Sequence[fmpq]) -> None:
    """Prove that no w has a positive margin on every row."""
    require(len(weights) == rows.nrows(), "the Gordan vector needs one weight for each row")
    require(all(u >= 0 for u in weights), "a Gordan weight is negative")
    require(any(weights), "the Gordan weights are all zero")
    combination = fmpq_mat([list(weights)]) * rows
    require(not any(combination.entries()), "the Gordan weights do not add the rows up to zero")


def check_levels(rows: fmpq_mat, levels: Sequence[Level]) -> list[fmpq_mat]:
    """Prove that these are the paper's ŵ_m and sets, and return a basis of each space V_m."""
    remaining = list(range(rows.nrows()))
    bases: list[fmpq_mat] = []
    for m, level in enumerate(levels, start=1):
        listed = sorted(level.positive + level.zero + level.slack)
        require(listed == remaining, f"level {m} does not divide up the rows that are left")
        require(
            len(level.duals) == len(level.positive) > 0 and all(a > 0 for a in level.duals),
            f"level {m} needs a positive dual for each support row",
        )
        support = select(rows, level.positive)
        for basis in bases:
            support = project_off(support, basis)
        require(
            (fmpq_mat([level.duals]) * support).entries() == level.w_hat,
            f"the duals of level {m} do not combine its support rows into its ŵ",
        )
        margins = (rows * fmpq_mat([level.w_hat]).transpose()).entries()
        for n in level.positive + level.zero:
            require(margins[n] == 1, f"row {n} does not have margin 1 at level {m}")
        for n in level.slack:
            require(margins[n] > 1, f"row {n} does not have a margin above 1 at level {m}")
        bases.append(select(support, independent(support)))
        remaining = sorted(level.zero)
    require(not remaining, "rows are left after the last level")
    return bases
