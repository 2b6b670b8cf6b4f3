"""The recursion of Appendix C, and the split of data that is not separable.

Both need the largest support of a set of non-negative weights, and neither needs a linear
program. Project the other candidates off the span of the present support, and solve the SVM on
them. A Gordan vector there shows how to enlarge the support. A separator shows that it cannot be
enlarged, and is itself the next ŵ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from flint import fmpq, fmpq_mat

from verify.geometry import linear
from verify.geometry.audit import audit
from verify.geometry.nnls import Optimum, Weights, combination, hard_margin
from verify.geometry.results import Geometry, Level, NotSeparable
from verify.model import Dataset
from verify.model.integers import IntegerRows
from verify.numbers import rational
from verify.progress import tell


@dataclass(frozen=True)
class _Stage:
    """Projected rows, their original indices, and their SVM."""

    rows: IntegerRows
    names: Sequence[int]
    optimum: Optimum


@dataclass(frozen=True)
class _Support:
    """Weights whose rows span the largest support, with the rest of it and what lies outside."""

    weights: Weights
    basis: list[int]
    spanned: list[int]
    rest: _Stage | None


def solve_exactly(data: Dataset, guess: list[int] | None = None) -> Geometry | NotSeparable:
    """Solve in rationals, from a guess at the supports. The certificates are checked again."""
    rows = data.integers
    first = _Stage(rows, range(data.size), hard_margin(rows, guess))
    result: Geometry | NotSeparable
    if first.optimum.w_hat is not None:
        result = Geometry(data, _levels(first))
    else:
        core = _largest_support(first, range(data.size))
        total, gordan = sum(core.weights.values()), [Fraction(0)] * data.size
        for n, weight in core.weights.items():
            gordan[n] = rational(weight / total)
        result = NotSeparable(
            data,
            _levels(core.rest),
            gordan=tuple(gordan),
            core=tuple(sorted([*core.weights, *core.spanned])),
            core_basis=tuple(data.rows[n] for n in core.basis),
        )
    audit(result)
    return result


def _levels(stage: _Stage | None) -> tuple[Level, ...]:
    levels = []
    while stage is not None and (margins := stage.optimum.margins) is not None:
        _, tight, slack = margins.split()
        support = _largest_support(stage, tight)
        rows, names = stage.rows, stage.names
        spanned = {n: fmpq(1) for n in support.spanned}
        alpha = sorted(_shift(rows, support.weights, support.basis, spanned).items())
        levels.append(
            Level(
                w_hat=linear.as_vector(cast(fmpq_mat, stage.optimum.w_hat)),
                positive=tuple(names[n] for n, _ in alpha),
                zero=tuple(support.rest.names) if support.rest else (),
                slack=tuple(names[n] for n in slack),
                alpha=tuple(rational(weight) for _, weight in alpha),
                theta=margins.least(slack),
                basis=linear.as_vectors(rows.take(support.basis).matrix()),
                basis_rows=tuple(names[n] for n in support.basis),
            )
        )
        stage = support.rest
    return tuple(levels)


def _largest_support(stage: _Stage, candidates: Sequence[int]) -> _Support:
    """Move weight on to more candidates, keeping Σ u_n x_n. Every round raises the rank."""
    rows, weights = stage.rows, stage.optimum.weights
    while True:
        support = sorted(weights)
        tell(f"looking for ties with {len(support):,} rows, in exact rationals")
        basis = [support[k] for k in linear.independent(rows.take(support))]
        others = [n for n in candidates if n not in weights]
        if not others or len(basis) == rows.width:
            return _Support(weights, basis, others, None)
        projected = linear.project_off(rows.take(basis).matrix(), rows.take(others))
        sticks_out = [any(projected.row(k)) for k in range(len(others))]
        spanned = [n for n, out in zip(others, sticks_out, strict=True) if not out]
        kept = [k for k, out in enumerate(sticks_out) if out]
        if not kept:
            return _Support(weights, basis, spanned, None)
        outside = projected.take(kept)
        optimum = hard_margin(outside)
        if optimum.w_hat is not None:
            rest = _Stage(outside, [stage.names[others[k]] for k in kept], optimum)
            return _Support(weights, basis, spanned, rest)
        entering = {others[kept[k]]: weight for k, weight in optimum.weights.items()}
        weights = _shift(rows, weights, basis, entering)


def _shift(rows: IntegerRows, weights: Weights, basis: list[int], entering: Weights) -> Weights:
    """Add a little of ``entering``, whose sum is in the span of ``basis``, at the basis's cost."""
    if not entering:
        return weights
    target = combination(rows, entering)
    costs = cast(fmpq_mat, linear.weights_for(rows.take(basis), target)).entries()
    strain = max((cost / weights[n] for n, cost in zip(basis, costs, strict=True)), default=fmpq(0))
    # A power of two keeps the numbers short, and this one leaves over half of every weight.
    size = fmpq(2) ** (strain.q.bit_length() - strain.p.bit_length() - 2) if strain > 0 else fmpq(1)
    paid = {n: weights[n] - size * cost for n, cost in zip(basis, costs, strict=True)}
    return weights | paid | {n: size * weight for n, weight in entering.items()}
