r"""The weight of a support vector on the predicted path.

For $n \in S_m$, $\eta e^{-x_n \cdot q} = a_n g_m \psi \varphi$, where

$$\log \psi = -\sum_{k < m} \sum_{l > k} \frac{x_n \cdot \check w_{k,l}}{L_k \cdots L_{l-1}}, \quad
\log \varphi = -\sum_{l > m} \frac{x_n \cdot \check w_{m,l}}{L_m \cdots L_{l-1}}.$$

At level 1, $\psi = 1$. Otherwise $|\log \psi| \le C / L_{m-1}$ once $L_{M-1} \ge 1$, where $C$ is
the sum of the numerators' sizes. So $\psi \to 1$, but it can do so from above.
"""

from verify.claims import Claim, exponential_tail, separable
from verify.numbers import ball
from verify.papers.soudry2018.increments.findings import below, equal, judge
from verify.papers.soudry2018.increments.path import path_of

claim = Claim(
    "support-weight-factorisation",
    source="Appendix C.3",
    mark="re-derived",
    uses=["ansatz", "recursion-structure", "w-tilde-equations"],
    assumes=[separable, exponential_tail],
    examples=["skew-depth-3", "psi", "generic", "mixed-depth-3", "depth-4", "depth-5"],
)
claim.formal(
    "AppendixC.Statements.support_weight_factorisation",
    "AppendixC.Statements.support_weight_factorisation_from_above",
)


def factorises(case, psi=True):
    path = path_of(case)

    def test(moment):
        for row in path.supports:
            exponent = moment.log_phi(row) + (moment.log_psi(row) if psi else 0)
            weight = moment.weights[row.index]
            product = moment.leading_weight(row) * exponent.exp()
            yield equal(f"level {row.level}", weight / product, ball(1), ball(1))

    return judge(path.moments, test, "η·exp(−x·q) = a·g_m·ψ·φ")


def psi_is_near_one(case, upper_share=1):
    path = path_of(case)

    def test(moment):
        for row in (row for row in path.supports if row.level > 1):
            log_psi, reach = moment.log_psi(row), row.lower_reach / moment.clock.logs[row.level - 1]
            if log_psi > 0:
                yield below("ψ > 1", log_psi, upper_share * reach, attained=True)
            else:
                yield below("ψ ≤ 1", abs(log_psi), reach, attained=True)

    statement = "|log ψ| ≤ C/L_(m−1)" if upper_share else "log ψ ≤ 0"
    flat = "there is one level, where ψ = 1" if path.depth == 1 else ""
    return judge(path.moments, test, statement, branches=["ψ ≤ 1", "ψ > 1"], otherwise=flat)


@claim.check
def the_weight_is_the_product(case):
    return factorises(case)


@claim.check
def psi_tends_to_one(case):
    return psi_is_near_one(case)


@claim.step
def phi_tends_to_one(case):
    path = path_of(case)

    def test(moment):
        for row in (row for row in path.supports if row.level < path.depth):
            reach = row.upper_reach / moment.clock.logs[row.level]
            yield below(f"level {row.level}", abs(moment.log_phi(row)), reach, attained=True)

    flat = "there is one level, where φ = 1" if path.depth == 1 else ""
    return judge(path.moments, test, "|log φ| ≤ C/L_m", otherwise=flat)


@claim.control
def the_product_without_psi_is_rejected(case):
    return factorises(case, psi=False)


@claim.slip(
    "note",
    "The factor ψ can exceed 1",
    r"""Appendix C.3 uses $\psi_m \le 1$. Our copy has lost the definition of $\psi_m$, so this note
    is about the factor as we rebuilt it, and is not an error of the authors. On the dataset `psi`,
    the row $(1, -2, 1, -3)$ has $\psi = \exp(2.5 / \log t) > 1$ for every $t > 1$. What holds is
    $|\log \psi| \le C / L_{m-1}$. The extra terms that this allows are summable, so the theorem
    stands.""",
    on="psi",
)
def psi_at_most_one_is_rejected(case):
    return psi_is_near_one(case, upper_share=0)
