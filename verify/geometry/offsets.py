"""The constants of Appendix C: the offset w̃, the corrections w̌ and the resonance κ."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from flint import arb, arb_mat, fmpq_mat

from verify.geometry import linear
from verify.geometry.certified import CertifiedLevel
from verify.geometry.convex import refined, resolved
from verify.geometry.results import Geometry
from verify.geometry.weights import Selection
from verify.numbers import Ball, Real, ball, dot, rational, to_fmpq, total


@dataclass(frozen=True)
class Constants:
    """For a loss with tail constants a = c = 1. Every ball is proved to hold the true value.

    A value is a ``Fraction`` where it is proved rational, as it always is if the duals are unique
    and the data is not large.
    """

    a: dict[int, Real]
    """η·mass·exp(−x_n·w̃ − shift) for each row n of each S_m: the dual that descent selects."""
    w_tilde_levels: tuple[tuple[Ball, ...], ...]
    """Each w̃_m, in the range of Q_m."""
    w_tilde: tuple[Ball, ...]
    """The limit of w(t) − Σ ŵ_m·L_m(t) on the span of the supports."""
    w_check: dict[tuple[int, int], tuple[Real, ...]]
    """w̌_{k,m} for 1 ≤ k < m ≤ M, the coefficient of 1/(L_k ⋯ L_{m−1})."""
    kappa: Real | None
    """From depth 2 on, the supports put −κ·ŵ_M·L_M/L_{M−1} into w(t)."""


def constants(
    geometry: Geometry, step: Real = 1, digits: int = 30, *, rate: Fraction = Fraction(1)
) -> Constants:
    """Enclose the constants to ``digits`` places and significant digits. Only w̃ needs the step.

    The data's shifts are multiplied by ``rate``, the a of a tail exp(−a·u).

    >>> from verify.geometry import solve
    >>> from verify.model import Dataset
    >>> found = constants(solve(Dataset.from_rows("1,0; 1,1; 1,-1")))
    >>> found.a[0], found.w_tilde[0].str(10, radius=False)
    (Fraction(1, 3), '1.098612289')
    """
    if isinstance(level := geometry.levels[0], CertifiedLevel):
        return refined(lambda: _of_one_level(level, step, digits, rate), digits, "the offset w̃")
    selection = Selection(geometry, rate)

    def attempt() -> Constants | None:
        if (selected := selection.attempt()) is None:
            return None
        a, parts = selected
        parts[0] += arb_mat(linear.as_row(geometry.w_hat)).transpose() * ball(step).log()
        w_tilde = _with_exact_zeros(geometry, selection, a, step, sum(parts[1:], parts[0]))
        w_check, kappa = _corrections(geometry, a)
        reals = [*a.values(), *w_tilde, kappa, *(x for w in w_check.values() for x in w)]
        levels = tuple(tuple(part.entries()) for part in parts)
        if (
            all(resolved(x, digits) for x in reals if isinstance(x, arb))
            and all(x.rad() < arb(10) ** -(digits + 3) for part in levels for x in part)
            and all(weight > 0 for weight in a.values())
        ):
            return Constants(a, levels, w_tilde, w_check, kappa)
        return None

    return refined(attempt, digits, "the offset w̃")


def _of_one_level(
    level: CertifiedLevel, step: Real, digits: int, rate: Fraction
) -> Constants | None:
    """Copies share their dual in proportion to b_n, and that fixes their margin under w̃."""
    data, a, margins = level.span.data, dict[int, Real](), []
    for group, dual in zip(level.copies, level.basis_duals(), strict=True):
        b = {n: ball(data.mass[n]) * ball(-rate * data.row_shifts[n]).exp() for n in group}
        share = dual / total(b.values())
        a |= {n: share * x for n, x in b.items()}
        margins.append((ball(step) / share).log())
    if not all(x > 0 and resolved(ball(x), digits) for x in a.values()):
        return None
    w_tilde = level.span.solve(margins)[1]
    found = Constants(dict(sorted(a.items())), (w_tilde,), w_tilde, {}, None)
    return found if all(resolved(x, digits) for x in w_tilde) else None


def _with_exact_zeros(
    geometry: Geometry, selection: Selection, a: dict[int, Real], step: Real, found: arb_mat
) -> tuple[Ball, ...]:
    """With rational a_n, w̃ is a rational combination of logarithms, and its zeros are decidable."""
    w_tilde = found.entries()
    if isinstance(step, arb):
        return tuple(w_tilde)
    spanning = [n for level in geometry.levels for n in level.basis_rows]
    ratios = {n: weight / step for n in spanning if isinstance(weight := a[n], Fraction)}
    if len(ratios) < len(spanning) or not any(x.contains(0) and x.rad() > 0 for x in w_tilde):
        return tuple(w_tilde)
    rows = geometry.data.integers.take(spanning).matrix()
    exact = rows.transpose() * (rows * rows.transpose()).solve(selection.margins(ratios))
    return tuple(x if any(row) else arb(0) for x, row in zip(w_tilde, exact.tolist(), strict=True))


def _corrections(
    geometry: Geometry, a: dict[int, Real]
) -> tuple[dict[tuple[int, int], tuple[Real, ...]], Real | None]:
    """Back-substitute in Σ_k H_k·w̌_{k,m} = Σ_{S_m} a_n P_{m−1}x_n, from k = m − 1 down to 1."""
    if geometry.depth == 1:
        return {}, None
    data = geometry.data
    bases, rows, weighted, pulls = [], [], [], []
    for level in geometry.levels:
        points = data.integers.take(level.positive).matrix()
        exact = all(isinstance(a[n], Fraction) for n in level.positive)
        number, matrix = cast(Any, (to_fmpq, fmpq_mat) if exact else (ball, arb_mat))
        pairs = zip(level.positive, points.tolist(), strict=True)
        bases.append(linear.as_matrix(level.basis, data.dimension))
        rows.append(points)
        weighted.append(matrix([[number(a[n]) * x for x in row] for n, row in pairs]).transpose())
        pulls.append(weighted[-1] * fmpq_mat(len(level.positive), 1, [1] * len(level.positive)))
    blocks = [b * w * (x * b.transpose()) for b, w, x in zip(bases, weighted, rows, strict=True)]
    w_check = {}
    for m in range(1, geometry.depth):
        owed = pulls[m]
        for k in reversed(range(m)):
            check = bases[k].transpose() * _solve(blocks[k], bases[k] * owed)
            owed = owed - weighted[k] * (rows[k] * check)
            w_check[k + 1, m + 1] = _reals(check)
    top = geometry.levels[-1].w_hat
    # The last column's first step is w̌_{M−1,M}.
    first = bases[-2].transpose() * _solve(blocks[-2], bases[-2] * pulls[-1])
    (kappa,) = _reals(pulls[-1].transpose() * first / to_fmpq(dot(top, top)))
    return dict(sorted(w_check.items())), kappa


def _solve(matrix: Any, right: Any) -> Any:
    if isinstance(matrix, fmpq_mat) and isinstance(right, fmpq_mat):
        return matrix.solve(right)
    return arb_mat(matrix).solve(arb_mat(right), nonstop=True)


def _reals(matrix: Any) -> tuple[Real, ...]:
    return tuple(x if isinstance(x, arb) else rational(x) for x in matrix.entries())
