"""Prove a geometry from its certificates and the original rows, without the solver.

At each level a positive dual and the margins prove that ŵ_m is optimal and that every row of
``positive`` belongs there. The next ŵ is 0 on those rows and at least 1 on ``zero``, so no dual
can give weight to a row of ``zero``. The core of non-separable data is proved in the same way.
"""

from collections.abc import Sequence
from fractions import Fraction

from verify.errors import InternalFault
from verify.geometry import linear
from verify.geometry.results import Geometry, Level, NotSeparable
from verify.model.integers import IntegerRows


def audit(result: Geometry | NotSeparable) -> None:
    """Raise ``InternalFault`` unless the certificates prove everything that the result states."""
    rows = result.data.integers
    active: Sequence[int] = range(len(rows))
    spanning: list[int] = []
    if isinstance(result, NotSeparable):
        spanning, active = _audit_core(result), result.separable_part
    for level in result.levels:
        _audit_level(rows, level, active, spanning)
        spanning, active = [*spanning, *level.basis_rows], level.zero
    _require(not active, "some rows belong to no level")


def _audit_core(result: NotSeparable) -> list[int]:
    rows = result.data.integers
    support = [n for n, weight in enumerate(result.gordan) if weight]
    weights = [result.gordan[n] for n in support]
    _require(sum(weights) == 1 and min(weights) > 0, "the Gordan weights are not a distribution")
    _require(not any(_sum(rows, support, weights).entries), "the Gordan sum is not 0")
    spanning = [support[k] for k in linear.independent(rows.take(support))]
    _require(
        result.core_basis == tuple(result.data.rows[n] for n in spanning)
        and _in_span(rows, spanning, result.core),
        "the Gordan vector does not span the core",
    )
    return spanning


def _audit_level(
    rows: IntegerRows, level: Level, active: Sequence[int], earlier: list[int]
) -> None:
    own = rows if len(active) == len(rows) else rows.take(active)
    margins = linear.Margins(own, linear.as_row(level.w_hat))
    below, tight, above = margins.split()
    _require(
        not below
        and [active[k] for k in tight] == sorted(level.positive + level.zero)
        and tuple(active[k] for k in above) == level.slack
        and margins.least(above) == level.theta,
        "the margins do not fit the three sets",
    )
    _require(
        len(level.alpha) == len(level.positive) and min(level.alpha, default=0) > 0,
        "the dual is not positive",
    )
    before = rows.take(earlier).matrix()
    total = linear.project_off(before, _sum(rows, level.positive, level.alpha))
    _require(total.matrix() == linear.as_row(level.w_hat), "the dual does not sum to ŵ")
    basis = linear.project_off(before, rows.take(level.basis_rows))
    _require(
        set(level.basis_rows) <= set(level.positive)
        and basis.matrix() == linear.as_matrix(level.basis, rows.width)
        and basis.rank == level.rank
        and (level.dual_unique or _in_span(rows, [*earlier, *level.basis_rows], level.positive)),
        "the basis is not one of the support",
    )


def _sum(rows: IntegerRows, indices: Sequence[int], weights: Sequence[Fraction]) -> IntegerRows:
    return IntegerRows.of_matrix(linear.as_row(weights) * rows.take(indices).matrix())


def _in_span(rows: IntegerRows, basis: list[int], indices: Sequence[int]) -> bool:
    if len(basis) == rows.width:
        return True
    return not any(linear.project_off(rows.take(basis).matrix(), rows.take(indices)).entries)


def _require(holds: bool, failure: str) -> None:
    if not holds:
        raise InternalFault(f"the exact SVM failed its own check: {failure}.")
