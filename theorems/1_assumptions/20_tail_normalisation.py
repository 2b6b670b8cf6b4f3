r"""Any exponential tail reduces to a = c = 1.

Let $-\ell'(u) \sim c e^{-a u}$. Then $v = a w$ follows gradient descent with the step $a c \eta$ on
the loss $(a / c) \ell(v / a)$, whose tail constants are both $1$. So in general

$$w(t) = (\hat w / a) \log t + \rho(t), \quad a c \eta \exp(-a x_n \cdot \tilde w) = \alpha_n, \quad
t \mathcal{L}(w(t)) \to \|\hat w\|^2 / (a^2 \eta).$$

The middle equation holds on the support vectors, with $\tilde w = \lim \rho$, if the dual solution
is unique and positive on them.

A case whose loss already has $a = c = 1$ is checked on $3 \ell(2u)$.
"""

import re
from fractions import Fraction

import sympy as sp

from verify import Problem
from verify.claims import Claim, agree, all_of, inconclusive, leading_term_is, settles
from verify.numbers import ball, dot
from verify.papers.soudry2018.plots import plot_against
from verify.proofs import argument, identity

claim = Claim(
    "tail-normalisation",
    source="Section 2",
    mark="re-derived",
    uses=["exponential-tail", "gd-update"],
    examples=[
        Problem("1,1;1,-2;3,1", loss="3*log(1+exp(-2*u))", step="1/20"),
        Problem("1,0;1,1", loss="log(1+exp(-u/3))+2/(1+exp(u/3))", init="-1,2"),
        "off-span",
    ],
    search=False,
    on_request=True,
)
claim.formal("Statements.tail_normalisation", "Statements.tail_normalisation_formulas")


def rescaled(case, k, height, step):
    """The run from k·w(0) on the loss height·ℓ(v/k)."""
    inner = re.sub(r"\bu\b", f"(u/({k}))", case.problem.loss.formula)
    start = [k * x for x in case.problem.init]
    return case.variant(loss=f"({height})*({inner})", step=step, init=start)


def scaled(case):
    tail = case.problem.loss.tail
    if tail.rate == tail.scale == 1:
        return rescaled(case, Fraction(1, 2), 3, case.problem.step / 12)
    return case


def matches_the_unit_run(case, share=1):
    problem, a, c = case.problem, case.problem.loss.tail.rate, case.problem.loss.tail.scale
    unit = rescaled(case, a, a / c, share * a * c * problem.step)
    return all_of(
        *(
            agree(ball(a) * w, v, "a·w is the normalised run", span="t = 10, 1e6 and 1e100")
            for t in (10, "1e6", "1e100")
            for w, v in zip(case.w(t), unit.w(t), strict=True)
        )
    )


def loss_limit(case, power=2):
    w_hat, a = case.geometry.w_hat, case.problem.loss.tail.rate
    return dot(w_hat, w_hat) / (a**power * case.problem.step)


@claim.step
def the_update_and_the_tail_rescale():
    a, c, eta = sp.symbols("a c eta", positive=True)
    u, v, x, gamma = sp.symbols("u v x gamma", real=True)
    # Only ℓ′ at one margin enters a step, so the tangent there stands for any loss.
    slope = -c * sp.exp(-a * u) * gamma
    unit_slope = sp.diff(a / c * slope * (v / a - u), v)
    steps = [
        identity(
            a * eta * slope * x, a * c * eta * unit_slope * x, "each row moves a·w as it moves v"
        ),
        identity(-unit_slope.subs(u, v / a), sp.exp(-v) * gamma, "the new tail is exp(−v)·γ"),
    ]
    return argument("a·w and v obey one recurrence", steps, trusts=["the chain rule"])


@claim.check
def the_general_formulas_hold(case):
    if not isinstance(case.problem.loss.tail.scale, Fraction):
        return inconclusive("c is irrational, so the normalised run has no exact step")
    case = scaled(case)
    constant = leading_term_is(case, "loss", [-1], loss_limit(case))
    return all_of(matches_the_unit_run(case), settles(case), constant)


@claim.control
def a_step_off_by_one_part_in_1e12_is_rejected(case):
    return matches_the_unit_run(case, 1 + Fraction(1, 10**12))


@claim.control
def one_factor_of_a_is_not_enough_in_the_loss(case):
    return leading_term_is(case, "loss", [-1], loss_limit(case, power=1))


@claim.plot()
def the_loss_settles_on_its_constant(case):
    case = scaled(case)
    title = "The loss under a scaled tail"
    return plot_against(case, "t*loss", ball(loss_limit(case)), title, "")
