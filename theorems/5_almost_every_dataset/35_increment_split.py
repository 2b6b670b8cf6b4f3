r"""The increment splits into a drift, the other rows, and the support vectors.

Let $r = w(t) - \hat w \log t - \tilde w$, $z_n = x_n \cdot r$ and
$\gamma_n = -\ell'(w \cdot x_n) e^{w \cdot x_n}$. For every dimension, number of rows, loss and
$t \ge 1$, the product $(r(t+1) - r(t)) \cdot r(t)$ is exactly the sum of

$$(\hat w \cdot r) (1/t - \log(1 + 1/t)),$$

$$\eta \sum_{n \notin S} \gamma_n t^{-\hat w \cdot x_n} e^{-\tilde w \cdot x_n} e^{-z_n} z_n,$$

$$\frac{1}{t} \sum_{n \in S} \alpha_n (\gamma_n e^{-z_n} - 1) z_n.$$

Here $\alpha_n = \eta e^{-\tilde w \cdot x_n}$ is a dual solution, as it is at depth 1.
"""

import sympy as sp

from verify.claims import Claim
from verify.proofs import argument, identity, inner, vectors

claim = Claim(
    "increment-split",
    source="Appendix A.5",
    mark="re-derived",
    uses=["gd-update", "residual-definition", "kkt-conditions"],
)
claim.formal_step("AppendixA.Statements.increment_split")

t, eta = sp.symbols("t eta", positive=True)
gamma = sp.Symbol("gamma", real=True)


def splits_with(drift):
    w_hat, w_tilde, r, x, force, dual = vectors("w_hat w_tilde r x force dual")
    w, z = w_hat * sp.log(t) + w_tilde + r, inner(x, r)
    alpha = eta * sp.exp(-inner(w_tilde, x))
    pull = eta * gamma * sp.exp(-inner(w, x)) * x
    slack_term = alpha * gamma * t ** -inner(w_hat, x) * sp.exp(-z) * z
    support_term = alpha * (gamma * sp.exp(-z) - 1) * z / t

    # Over the rows so far: force = −η∇𝓛, dual = Σ α_n·x_n, and terms = the last two sums.
    terms = sp.Symbol("terms", real=True)

    def defect(force, dual, terms):
        return inner(force, r) - inner(dual, r) / t - terms

    before = defect(force, dual, terms)
    with_slack = defect(force + pull, dual, terms + slack_term)
    with_support = defect(force + pull, dual + alpha * x, terms + support_term)
    increment = inner(w + force - w_hat * sp.log(t + 1) - w_tilde - r, r)
    steps = [
        identity(defect(0, 0, 0), 0, "the defect is 0 with no rows"),
        identity(with_slack, before, "a row outside S leaves it unchanged"),
        identity(with_support.subs(inner(w_hat, x), 1), before, "so does a row with ŵ·x = 1"),
        identity(
            increment - inner(w_hat, r) * drift - terms,
            defect(force, w_hat, terms),
            "once Σ α_n·x_n = ŵ, the defect is the difference of the two sides",
        ),
    ]

    # The one row (1) with the exponential loss and η = 1 has w(1) = 1, w(2) = 1 + 1/e and w̃ = 0.
    first_step = identity(
        1 / sp.E - sp.log(2),
        drift.subs(t, 1) + 1 / sp.E - 1,
        "the split is exact on the row (1) at t = 1",
    )
    summary = "the split is exact in every dimension, by induction on the rows"
    return argument(summary, steps, trusts=["induction on the rows"], instance=first_step)


@claim.check
def each_row_contributes_its_own_term():
    return splits_with(1 / t - sp.log(1 + 1 / t))


@claim.control
def the_drifts_leading_term_alone_is_rejected():
    return splits_with(1 / (2 * t**2))
