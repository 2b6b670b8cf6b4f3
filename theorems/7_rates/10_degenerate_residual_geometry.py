r"""The unbounded part of the residual leaves the first level alone.

The part $\sum_{m \ge 2} \hat w_m L_m(t)$ of the residual is orthogonal to $\hat w$ and to every row
of $S_1$. Its inner product with each row of $\bar S_1$ tends to $+\infty$. That is why the margin
and the loss keep their generic rates on degenerate data.
"""

from verify.claims import Claim, all_of, exactly, separable
from verify.numbers import dot
from verify.papers.soudry2018.geometric.levels import deep

claim = Claim(
    "degenerate-residual-geometry",
    source="Appendix D",
    mark="visible",
    uses=["recursion-structure"],
    assumes=[separable, deep],
    examples=["mixed-depth-3", "depth-2", "depth-6", "rotated-depth-3", "psi"],
)
claim.formal("AppendixC.Statements.degenerate_residual_geometry")


def coefficients(case, x):
    """Those of L_2, L_3, … in the inner product with x. Each clock outgrows all later ones."""
    return [dot(level.w_hat, x) for level in case.geometry.levels[1:]]


def tends_to_infinity(case, rows, name):
    leading = [next(filter(None, coefficients(case, case.data.rows[n])), 0) for n in rows]
    return exactly(min(leading) > 0, f"the leading coefficient is positive on each row of {name}")


@claim.check
def it_misses_the_supports_and_lifts_the_other_tight_rows(case):
    first = case.geometry.levels[0]
    vectors = [first.w_hat, *(case.data.rows[n] for n in first.positive)]
    orthogonal = not any(c for x in vectors for c in coefficients(case, x))
    return all_of(
        exactly(orthogonal, "each later ŵ_m is orthogonal to ŵ and to S_1"),
        tends_to_infinity(case, first.zero, "S̄_1"),
    )


@claim.control
def the_same_for_slack_rows_is_rejected(case):
    first = case.geometry.levels[0]
    return tends_to_infinity(case, first.zero + first.slack, "S̄_1 and S⁺_1")
