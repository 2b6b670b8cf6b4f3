r"""Two points attain the factors log log t.

Take the rows $(1, 0)$ and $(1, 1)$, and gradient flow on the exponential loss from $0$, with
$\eta = 1$. Let $W e^W = t$. Then

$$w_1 = W + \log(1 + W) = \log t + \log(1 + 1/W), \quad w_2 = \log(1 + W).$$

The depth is 2, with $\hat w_1 = (1, 0)$, $\hat w_2 = (0, 1)$, $\tilde w = 0$ and
$\check w_{1,2} = (1, 0)$. The direction error is $\sim \log \log t / \log t$, and one minus the
cosine is half its square. So neither rate can lose its factor $\log \log t$.
"""

import sympy as sp

from verify import Problem
from verify.claims import Case, Claim
from verify.papers.soudry2018.flows import L1, L2, ClosedForm, Rate, t
from verify.proofs import identities, identity, vanishes_to_order

ROWS = "1,0;1,1"
W = sp.Symbol("W", positive=True)


def path(w2):
    return ClosedForm(
        ROWS, [W + sp.log(1 + W), w2], parameter=W, time=W * sp.exp(W), inverse=sp.LambertW(t)
    )


example = path(sp.log(1 + W))
DIRECTION = Rate("direction error", L1 / L2, sp.S.One)
ANGLE = Rate("1 − cos", L1 / L2, sp.S.Half, power=2)

claim = Claim(
    "loglog-tightness-example",
    source="Section 3",
    mark="extension",
    assumes=[example.assumption],
    examples=[Problem(ROWS, loss="exp")],
    search=False,
    on_request=True,
)


@claim.check
def the_closed_form_is_the_flow_and_attains_the_rates():
    levels = Case(example.problem).geometry.levels
    (w1, w2), x = example.w, sp.Symbol("x", real=True)
    return example.proof(
        [DIRECTION, ANGLE],
        identity(len(levels), 2, "the depth is 2"),
        identities([*levels[0].w_hat, *levels[-1].w_hat], [1, 0, 0, 1], "ŵ₁ and ŵ₂ are the axes"),
        identity(w1, sp.log(example.time) + sp.log(1 + 1 / W), "w₁ = log t + log(1 + 1/W)"),
        identities(map(example.limit, [w1 - L1, w2 - L2]), [0, 0], "w̃ = 0"),
        # Together these two give w₁ − log t ~ 1/log t, which is the term of w̌.
        vanishes_to_order(sp.log(1 + x) - x, [x], 2, "log(1 + x) = x + O(x²)"),
        identity(example.limit(L1 / W), 1, "W ~ log t"),
    )


@claim.step
def the_engines_flow_is_the_closed_form(case):
    return example.matches(case.variant(optimizer="flow", step=1))


@claim.step
def gradient_descent_has_the_same_rates(case):
    return example.shows(case.variant(optimizer="gd"), [DIRECTION, ANGLE])


@claim.control
def a_slightly_smaller_constant_is_rejected():
    return example.proof([Rate("direction error", L1 / L2, sp.Rational(999, 1000))])


@claim.control
def a_path_with_the_same_asymptotics_is_rejected():
    return path(sp.log(1 + W + W / (1 + W) / 1000)).solves_the_flow()


@claim.plot()
def direction_error(case):
    return example.plot(case, DIRECTION)
