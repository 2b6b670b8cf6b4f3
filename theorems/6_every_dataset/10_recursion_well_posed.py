r"""The recursion is well posed.

For every separable dataset and every level $m$:

1. One dual solution is positive on all of $S_m$.
2. The rows of $\bar S_m$, projected by $\bar P_m$, are separable, so the next level has a solution.
   In particular none of them lies in the span of $S_1 \cup \cdots \cup S_m$.
3. $Q_m \ne 0$, so the depth $M$ is at most the rank of the data.

Our copy of the paper takes the first two for granted.
"""

from verify import Dataset
from verify.claims import Claim, all_of, exactly, separable
from verify.geometry import Geometry, solve
from verify.papers.soudry2018.geometric.levels import (
    Projectors,
    as_row,
    as_vectors,
    margins_of,
    projectors,
    rows_of,
)

claim = Claim(
    "recursion-well-posed",
    source="Appendix C",
    mark="extension",
    uses=["margin-recursion", "kkt-conditions"],
    assumes=[separable],
    examples=["non-unique", "mixed-depth-3", "depth-6", "rotated-depth-3", "psi", "iris"],
)
claim.formal(
    "Statements.recursion_well_posed",
    "Statements.recursion_well_posed_rank",
    "Statements.recursion_well_posed_exists",
    "Statements.recursion_well_posed_unique",
)
claim.formal_control(
    "Controls.control_recursion_well_posed",
    "Every dual of a level is positive on all its supports.",
)


def can_go_on(data, operators, m, rest):
    left = as_vectors(operators.p_bar(m, rows_of(data, rest)))
    feasible = not left or isinstance(solve(Dataset(left)), Geometry)
    return exactly(feasible, "the rows that are left, projected, are separable or none")


@claim.check
def every_level_has_a_positive_dual_and_a_successor(case):
    data, operators, findings = case.data, case.shared(projectors), []
    for m, level in enumerate(case.geometry.levels, 1):
        points = operators.p_bar(m - 1, rows_of(data, level.positive))
        is_dual = as_row(level.alpha) * points == as_row(level.w_hat)
        is_dual &= set(margins_of(points, level.w_hat)) == {1}
        findings += [
            exactly(is_dual and min(level.alpha) > 0, "one dual is positive on all of each S_m"),
            can_go_on(data, operators, m, level.zero),
        ]
    ranks = [basis.nrows() for basis in operators.bases]
    bounded = min(ranks) > 0 and sum(ranks) <= case.geometry.data_rank
    return all_of(*findings, exactly(bounded, "each level takes new dimensions of the data's span"))


def after_the_dual(case, support):
    rest = [n for n in case.geometry.levels[0].positive if n not in support]
    return can_go_on(case.data, Projectors(case.data, [support]), 1, rest)


@claim.control
def the_dual_at_one_end_of_the_segment_is_rejected(case):
    return after_the_dual(case, [1, 2])


@claim.slip(
    "note",
    "A zero in one dual solution is not enough",
    r"""A support vector passes to the next level only if it is zero in *every* dual solution. On
    the rows $(1,0)$, $(1,1)$, $(1,-1)$ the dual $(1,0,0)$ has zeros, yet the depth is $1$. Taking
    that dual would leave $(0,1)$ and $(0,-1)$, which nothing separates. Appendix C does define
    $S_m$ by “some dual solution”; our copy does not show that each level is then feasible, and it
    is.""",
)
def any_one_dual_will_do(case):
    return after_the_dual(case, [0])
