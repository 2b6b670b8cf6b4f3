r"""The KKT conditions characterise the SVM.

A vector is $\hat w$ exactly when it has a margin of at least $1$ on every row and equals
$\sum_n \alpha_n x_n$ for some $\alpha \ge 0$ with $\alpha_n (\hat w \cdot x_n - 1) = 0$. Such an
$\alpha$ is a *dual solution*, scaled for the objective $\frac12 \|w\|^2$. Each one has
$\sum_n \alpha_n = \|\hat w\|^2$.
"""

from fractions import Fraction

import sympy as sp

from verify import Dataset
from verify.claims import Claim, all_of, exactly, separable
from verify.geometry import solve
from verify.numbers import dot
from verify.papers.soudry2018.geometric.enclosed import meets_the_kkt_conditions, past_exact_limit
from verify.papers.soudry2018.geometric.levels import margins_of, rows_of
from verify.proofs import argument, follows, identity, inner, vectors

claim = Claim(
    "kkt-conditions",
    source="Section 2",
    mark="partial",
    uses=["max-margin"],
    assumes=[separable],
    examples=["generic", "non-unique", "depth-2", "near-support", "iris"],
)
claim.formal("Statements.kkt_conditions", "Statements.kkt_conditions_solution")
claim.formal_control(
    "Controls.control_kkt_conditions", "The conditions need no complementary slackness."
)


def satisfies_them(data, level, scale=1):
    w, alpha = level.w_hat, [scale * weight for weight in level.alpha]
    columns = zip(*(data.rows[n] for n in level.positive), strict=True)
    return all_of(
        exactly(min(margins_of(data.matrix, w)) >= 1, "every margin is at least 1"),
        exactly(
            min(alpha) >= 0 and set(margins_of(rows_of(data, level.positive), w)) == {1},
            "only rows of margin 1 have weight",
        ),
        exactly(tuple(dot(alpha, column) for column in columns) == w, "Σ α_n x_n = ŵ"),
        exactly(sum(alpha) == dot(w, w), "Σ α_n = ‖ŵ‖²"),
    )


@claim.step
def the_conditions_are_sufficient():
    w, w_hat = vectors("w w_hat")
    alpha, so_far = sp.symbols("alpha so_far", nonnegative=True)
    margin, own = sp.symbols("margin own", real=True)
    split = inner(w_hat, w_hat) + inner(w - w_hat, w - w_hat) + 2 * inner(w_hat, w - w_hat)
    steps = [
        identity(inner(w, w), split, "‖w‖² = ‖ŵ‖² + ‖w − ŵ‖² + 2ŵ·(w − ŵ)"),
        follows(
            so_far + alpha * (margin - own) >= 0,
            "each row adds α_n·(x_n·w − x_n·ŵ) ≥ 0 to ŵ·(w − ŵ)",
            given=[margin >= 1, sp.Eq(alpha * (own - 1), 0)],
        ),
    ]
    summary = "under the conditions, every feasible w has ‖w‖² ≥ ‖ŵ‖² + ‖w − ŵ‖²"
    return argument(summary, steps, trusts=["induction on the rows"])


@claim.check
def the_svm_has_a_dual_solution(case):
    in_balls = meets_the_kkt_conditions(case)
    if past_exact_limit(case.data) or in_balls.verdict.fails:
        return in_balls
    return satisfies_them(case.data, case.geometry.levels[0])


@claim.control
def duals_scaled_for_the_objective_without_the_half_are_rejected(case):
    return satisfies_them(case.data, case.geometry.levels[0], scale=2)


@claim.control(on=Dataset.from_rows([[1, 0], [1 - Fraction(1, 10**40), 1]]))
def the_svm_of_data_1e_minus_40_away_is_rejected(case):
    return satisfies_them(case.data, solve(Dataset.from_rows("1,0; 1,1")).levels[0])
