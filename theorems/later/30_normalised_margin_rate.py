r"""Normalised descent closes the margin gap like one over t.

Take $w(t + 1) = w(t) - \eta \nabla \mathcal{L} / \mathcal{L}$, with
$\eta < 2 / \max_n \|x_n\|^2$. With $\gamma = 1 / \|\hat w\|$ and the constant $\kappa$ of
`rate-margin`, $t$ times the margin gap tends to $\kappa / (\eta \gamma^2)$, on every dataset. The
direction gap is $O(1 / t)$ at depth $1$. At a greater depth it is
$(1 + o(1)) \|\hat w_2\| \log t / (\eta \gamma t)$, so that rate needs depth $1$.

The abstract of Ji and Telgarsky gives $O(1 / t)$ for the margin and the direction, with aggressive
steps. Only that was read, so their step rule and their hypotheses may differ from these. The
constants and the degenerate case are derived here, by formal substitution.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Claim, holds, leading_term_is
from verify.datasets.strategies import problems
from verify.numbers import ball, norm
from verify.papers.later import LATER
from verify.papers.later.normalised import (
    by_the_loss,
    gap_has_constant,
    margin_constant,
    short_step,
)
from verify.papers.later.runs import PLAIN_DATA, SMALL, on

DEEP = Problem("1,0; 1,1", "exp", "1/2", optimizer="ngd")

claim = Claim(
    "normalised-margin-rate",
    source="Derived here, after Ji and Telgarsky, ALT 2021 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["rate-margin", "rate-direction"],
    assumes=[*PLAIN_DATA, short_step],
    examples=[
        Problem("1,1; 1,-2", "exp", "1/10", optimizer="ngd"),
        Problem("1,1; 1,1; 1,1; 1,-1", init="0,2", optimizer="ngd"),
        DEEP,
    ],
    search=problems(data=SMALL, optimizer="ngd"),
)


def constant(run):
    return margin_constant(run) / (ball(run.problem.step) * run.geometry.margin() ** 2)


@claim.check
@on(by_the_loss)
def the_gap_has_its_constant(run):
    return gap_has_constant(run, Fraction(1), constant(run))


@claim.check
@on(by_the_loss)
def the_direction_has_the_rate_of_its_depth(run):
    if run.geometry.depth == 1:
        return holds(run, "direction_gap = O(1/t)")
    size = norm(run.geometry.levels[1].w_hat) / (ball(run.problem.step) * run.geometry.margin())
    return leading_term_is(run, "direction_gap", (-1, 1), size)


@claim.step
@on(by_the_loss)
def the_expansion_has_that_order(run):
    return holds(run, "margin_gap = O(1/t)")


@claim.control
def a_constant_larger_by_one_part_in_a_million_is_rejected(case):
    return gap_has_constant(case, Fraction(1), constant(case) * ball(1 + Fraction(1, 10**6)))


@claim.control(on=DEEP)
def the_direction_has_that_rate_at_depth_two(case):
    return holds(case, "direction_gap = O(1/t)")
