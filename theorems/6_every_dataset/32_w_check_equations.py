r"""The equations for the corrections.

With $H_k = \sum_{n \in S_k} a_n x_n x_n^\top$, the vectors $\check w_{k,m}$ in the range of $Q_k$
solve, jointly for each $m \ge 2$,

$$\sum_{k < m} H_k \check w_{k,m} = \sum_{n \in S_m} a_n P_{m-1} x_n,$$

where $P_{m-1} = Q_1 + \cdots + Q_{m-1}$. They are the coefficients of $1 / (L_k \cdots L_{m-1})$ in
$w(t)$, in the directions of level $k$, and they do not depend on the step. At depth $1$ there are
none, and the path needs none.
"""

from dataclasses import replace
from fractions import Fraction

from verify.claims import Claim
from verify.claims.settling import Path, follows
from verify.claims.witnesses import plot_correction, solves_the_recurrence
from verify.papers.soudry2018.offset_equations import corrections_solve_their_equations

claim = Claim(
    "w-check-equations",
    source="Appendix C.1",
    mark="re-derived",
    uses=["w-tilde-equations"],
    examples=["skew-depth-3", "depth-2", "skew-depth-2", "mixed-depth-3", "psi", "depth-6"],
)
claim.formal(
    "AppendixC.Statements.w_check_equations",
    "AppendixC.Statements.w_check_equations_any_step",
    "AppendixC.Statements.w_check_equations_depth_one",
    "AppendixC.Statements.path_exists",
)


def scaled(case, pair, factor):
    path = Path.of(case)
    return replace(path, w_check={**path.w_check, pair: [factor * x for x in path.w_check[pair]]})


@claim.step
def the_corrections_solve_the_equations(case):
    return corrections_solve_their_equations(case, Path.of(case))


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.check
def the_iterates_show_the_corrections(case):
    return follows(case)


@claim.control
def the_equations_reject_a_longer_correction(case):
    return corrections_solve_their_equations(case, scaled(case, (1, 3), Fraction(1001, 1000)))


@claim.control
def the_recurrence_rejects_a_longer_correction(case):
    return solves_the_recurrence(case, scaled(case, (1, 3), Fraction(1001, 1000)))


@claim.control(on="skew-depth-2")
def the_iterates_reject_a_longer_correction(case):
    return follows(case, scaled(case, (1, 2), 1 + Fraction(1, 10**6)))


@claim.control
def the_iterates_reject_a_missing_deep_correction(case):
    return follows(case, scaled(case, (1, 3), 0))


@claim.plot(on="skew-depth-2")
def the_first_correction(case):
    return plot_correction(case)
