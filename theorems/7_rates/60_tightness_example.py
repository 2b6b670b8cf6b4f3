r"""One point attains the rates.

Take the single row $(1, 0)$ and gradient flow on the exponential loss, with $\eta = 1$. From any
start,

$$w_1(t) = \log(t + e^{w_1(0)}), \quad w_2(t) = w_2(0), \quad
\mathcal{L}(w(t)) = 1 / (t + e^{w_1(0)}).$$

If $w_2(0) > 0$, the direction error is $\sim w_2(0) / \log t$, one minus the cosine is
$\sim w_2(0)^2 / (2 \log^2 t)$, and $\mathcal{L} \sim 1/t$. So the generic rates of the direction,
the angle and the loss cannot be improved. The margin gap equals one minus the cosine here.
"""

import sympy as sp

from verify import Problem
from verify.claims import Claim
from verify.papers.soudry2018.flows import L1, ClosedForm, Rate, t
from verify.proofs import disproof, identity

a = sp.Symbol("w₁(0)", real=True)
b = sp.Symbol("w₂(0)", real=True)
height = sp.Symbol("w₂(0)", positive=True)


def path(w2, shift=0):
    return ClosedForm("1,0", [sp.log(t + sp.exp(a)) + shift, w2], start=[a, w2])


example = path(height)
DIRECTION = Rate("direction error", L1, height)
ANGLE = Rate("1 − cos", L1, height**2 / 2, power=2)
MARGIN = Rate("margin gap", L1, height**2 / 2, power=2)
DESCENT = Problem("1,0", loss="exp", step=1, init="0,1")

claim = Claim(
    "tightness-example",
    source="Section 3; Appendix D",
    mark="re-derived",
    assumes=[example.assumption],
    examples=[DESCENT, Problem("1,0", loss="exp", step="1/10", init="-2,3")],
    search=False,
    on_request=True,
)


@claim.check
def the_closed_form_is_the_flow_and_attains_the_rates():
    return example.proof(
        [DIRECTION, ANGLE, MARGIN],
        path(b).solves_the_flow(),
        identity(path(b).loss, 1 / (t + sp.exp(a)), "the loss is 1/(t + exp(w₁(0)))"),
        identity(example.limit(t * example.loss), 1, "t times the loss tends to 1"),
    )


@claim.step
def the_engines_flow_is_the_closed_form(case):
    return example.matches(case.variant(optimizer="flow"))


@claim.step
def gradient_descent_has_the_same_rates(case):
    return example.shows(case.variant(optimizer="gd"), [DIRECTION, ANGLE, MARGIN])


@claim.control
def a_path_that_drifts_by_a_millionth_is_rejected():
    return path(b, shift=t / (1 + t) / 10**6).solves_the_flow()


@claim.control
def a_slightly_smaller_constant_is_rejected():
    return example.proof([Rate("direction error", L1, height * sp.Rational(999, 1000))])


@claim.control
def gradient_descent_does_not_pass_for_the_flow(case):
    return example.matches(case)


@claim.slip(
    "note",
    "One point does not attain the margin's rate",
    r"""The paper says that one simple example shows all the rates to be tight. We infer the single
    row $(1, 0)$ from its condition $w_2(0) > 0$. There the margin gap is of order $1 / \log^2 t$,
    not $1 / \log t$. The rate is tight all the same: see the rows $(1, 0)$, $(0, 2)$.""",
)
def the_margin_gap_is_not_of_order_one_over_log_t():
    vanishing = example.proof([Rate("margin gap", L1, sp.S.Zero)])
    return disproof("log t times the margin gap tends to 0 on this example", [vanishing])


@claim.plot()
def direction_error(case):
    return example.plot(case, DIRECTION)
