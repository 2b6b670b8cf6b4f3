r"""Two points attain the rate of the margin.

Take the rows $(1, 0)$ and $(0, 2)$, and gradient flow on the exponential loss from $0$, with
$\eta = 1$. Then $w_1 = \log(1 + t)$ and $w_2 = \frac{1}{2} \log(1 + 4t)$. Here $\hat w = (1, 1/2)$
and $\alpha = (1, 1/4)$, and $\log t$ times the margin gap tends to

$$\frac{2 \log 4}{5 \sqrt{5}} \approx 0.2479879.$$
"""

import sympy as sp

from verify import Problem
from verify.claims import Case, Claim
from verify.papers.soudry2018.flows import L1, ClosedForm, Rate, t
from verify.proofs import compared, follows, identities

ROWS = "1,0;0,2"
example = ClosedForm(ROWS, [sp.log(1 + t), sp.log(1 + 4 * t) / 2])
MARGIN = Rate("margin gap", L1, 2 * sp.log(4) / (5 * sp.sqrt(5)))
ROUNDED = sp.Rational("0.2479879")

claim = Claim(
    "margin-tightness-example",
    source="Section 3; Appendix D",
    mark="extension",
    assumes=[example.assumption],
    examples=[Problem(ROWS, loss="exp")],
    search=False,
    on_request=True,
)


@claim.check
def the_closed_form_is_the_flow_and_attains_the_rate():
    level = Case(example.problem).geometry.levels[0]
    return example.proof(
        [MARGIN],
        identities(level.w_hat, [1, sp.Rational(1, 2)], "ŵ = (1, 1/2)"),
        identities(level.alpha, [1, sp.Rational(1, 4)], "α = (1, 1/4)"),
        follows(
            compared(abs(MARGIN.limit - ROUNDED), "<", sp.Rational("5e-8")),
            "the limit is 0.2479879",
        ),
    )


@claim.step
def the_engines_flow_is_the_closed_form(case):
    return example.matches(case.variant(optimizer="flow", step=1))


@claim.step
def gradient_descent_has_the_same_rate(case):
    return example.shows(case.variant(optimizer="gd"), [MARGIN])


@claim.control
def the_rounded_constant_is_not_the_limit():
    return example.proof([Rate("margin gap", L1, ROUNDED)])


@claim.control
def gradient_descent_also_rejects_the_rounded_constant(case):
    return example.shows(case, [Rate("margin gap", L1, ROUNDED)])


@claim.plot()
def margin_gap(case):
    return example.plot(case, MARGIN)
