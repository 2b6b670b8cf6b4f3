r"""The equations for the corrections.

With $H_k = \sum_{n \in S_k} a_n x_n x_n^\top$, the vectors $\check w_{k,m}$ in the range of $Q_k$
solve, jointly for each $m \ge 2$,

$$\sum_{k < m} H_k \check w_{k,m} = \sum_{n \in S_m} a_n P_{m-1} x_n,$$

where $P_{m-1} = Q_1 + \cdots + Q_{m-1}$. They are the coefficients of $1 / (L_k \cdots L_{m-1})$ in
$w(t)$, in the directions of level $k$, and they do not depend on the step. At depth $1$ there are
none, and the path needs none.
"""

from fractions import Fraction

from verify.claims import (
    Claim,
    all_of,
    horizons,
    inapplicable,
    residual,
    settles,
    solves_the_recurrence,
)
from verify.numbers import dot, norm
from verify.papers.soudry2018.geometric.equations import balanced, column, weighted_rows
from verify.papers.soudry2018.plots import plot_beside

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


def corrections_solve_their_equations(case, path):
    def level(m):
        earlier = [case.geometry.projector(k) for k in range(1, m)]
        left = [
            x * dot(x, column(path.w_check[k, m])) * a
            for k in range(1, m)
            for a, x in weighted_rows(case, path, k)
        ]
        right = [sum(earlier[1:], earlier[0]) * x * a for a, x in weighted_rows(case, path, m)]
        return balanced(left, right, m)

    none = inapplicable("there are no corrections at depth 1")
    return all_of(none, *map(level, range(2, case.geometry.depth + 1)))


@claim.step
def the_corrections_solve_the_equations(case):
    return corrections_solve_their_equations(case, case.path)


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.check
def the_iterates_show_the_corrections(case):
    return settles(case)


@claim.control
def the_equations_reject_a_longer_correction(case):
    return corrections_solve_their_equations(case, case.path.scaled((1, 3), Fraction(1001, 1000)))


@claim.control
def the_recurrence_rejects_a_longer_correction(case):
    return solves_the_recurrence(case, case.path.scaled((1, 3), Fraction(1001, 1000)))


@claim.control(on="skew-depth-2")
def the_iterates_reject_a_longer_correction(case):
    return settles(case, case.path.scaled((1, 2), 1 + Fraction(1, 10**6)))


@claim.control
def the_iterates_reject_a_missing_deep_correction(case):
    return settles(case, case.path.scaled((1, 3), 0))


@claim.plot(on="skew-depth-2")
def the_first_correction(case):
    def measured(t):
        offset = column(residual(case, t)) - column(case.path.w_tilde)
        return norm(case.geometry.projector(1) * offset) * t.log()

    predicted, times = norm(case.path.w_check.get((1, 2), [0])), horizons(20, "10^10^20")
    caption = r"$\|Q_1 (w - \hat w \log t - \tilde w)\| \log t$ tends to $\|\check w_{1,2}\|$."
    return plot_beside(case, "The first correction", "length", measured, predicted, caption, times)
