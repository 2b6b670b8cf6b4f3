r"""Slack rows add summable terms, at every level.

Let $n \in S^+_m$. Once $\gamma_n \le 2$, its term $-\eta \ell'(w \cdot x_n) z_n$ of
$\Delta r \cdot r$ is at most $2 \eta e^{-x_n \cdot q}$. Once $L_{M-1} \ge 1$,

$$e^{-x_n \cdot q} \le \frac{C}{L_0 \cdots L_{m-2} L_{m-1}^{\theta_m}}
\prod_{k > m} L_{k-1}^{-\hat w_k \cdot x_n},$$

with $\log C = -x_n \cdot \tilde w + \sum_{k < l} |x_n \cdot \check w_{k,l}|$. The last product can
grow, but $\theta_m > 1$ makes the whole summable.
"""

from verify.claims import Claim, inapplicable
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.findings import EARLY, below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import iterates
from verify.papers.soudry2018.increments.symbolic import summable

claim = Claim(
    "general-non-support-term",
    source="Appendix C.3",
    mark="partial",
    uses=["ineq-x-exp", "recursion-structure", "bertrand-series", "tail-factor-bounds"],
    examples=["mixed-depth-3", "generic", "off-span", "near-slack", steering.HEAVY_SLACK],
)
claim.formal("AppendixC.Statements.general_non_support_term")

NO_SLACK = inapplicable("no level has a slack row")


def terms_are_bounded(case, later_levels=True):
    path = path_of(case)
    exponents = [
        majorants.slack_exponents(path, row)[: None if later_levels else row.level]
        for row in path.slack
    ]

    def test(state):
        late = cases.slack_is_late(state)
        monomials = {each: state.clock.monomial(*each) for each in set(exponents)}
        for term, each in zip(state.slack, exponents, strict=True):
            level, ceiling = term.row.level, term.row.ceiling * monomials[each]
            yield below(f"a weight at level {level}", term.weight, ceiling, attained=True)
            yield below(f"a term at level {level}", term.value, 2 * term.weight) if late else EARLY

    return judge(iterates(case), test, "each slack row's term and weight have their bounds")


@claim.check
def each_term_and_weight_has_its_bound(case):
    return terms_are_bounded(case) if path_of(case).slack else NO_SLACK


@claim.step
def the_bounds_are_summable(case):
    path = path_of(case)
    return summable(majorants.slack_weights(path), "their sum") if path.slack else NO_SLACK


@claim.control
def the_factors_of_later_levels_cannot_be_left_out(case):
    return terms_are_bounded(case, later_levels=False)
