r"""With steps of one over root t, the margin's rate needs no logarithm.

Take $w(t + 1) = w(t) - \eta \nabla \mathcal{L} / (\mathcal{L} \sqrt{t + 1})$, with any $\eta$. With
$\gamma = 1 / \|\hat w\|$ and the constant $\kappa$ of `rate-margin`, $\sqrt t$ times the margin gap
tends to $\kappa / (2 \eta \gamma^2)$, on every dataset.

The abstract of Nacson et al. gives the bound $O(\log t / \sqrt t)$ for aggressive steps, and this
is consistent with it. Only the abstract was read, so their step rule may differ from this one. The
constant is derived here, by formal substitution, and says nothing of early $t$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Claim, holds
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.normalised import gap_has_constant, margin_constant
from verify.papers.later.runs import (
    PLAIN_DATA,
    WELL_SPACED,
    no_schedule,
    on,
    under,
)

HALF = Fraction(1, 2)

claim = Claim(
    "normalised-sqrt-rate",
    source="Derived here, after Nacson et al., arXiv 1803.01905 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["rate-margin"],
    assumes=[assumption for assumption in PLAIN_DATA if assumption is not no_schedule],
    examples=[
        Problem("1,1; 1,-2", "exp", 3, optimizer="normalized"),
        Problem("1,0; 1,1", "exp", 1, optimizer="ngd", schedule=-HALF),
        Problem("1,1; 1,1; 1,1; 1,-1", init="0,2", optimizer="normalized"),
    ],
    search=problems(data=WELL_SPACED, optimizer="ngd", schedule=-HALF),
)


def decaying(case):
    if case.problem.rule.built_in and case.problem.rule.name == "normalized":
        return case
    return under(case, "ngd", schedule=-HALF)


def constant(run):
    return margin_constant(run) / (2 * ball(run.problem.step) * run.geometry.margin() ** 2)


@claim.check
@on(decaying)
def the_gap_has_its_constant(run):
    return gap_has_constant(run, HALF, constant(run))


@claim.step
@on(decaying)
def the_expansion_has_that_order(run):
    return holds(run, "margin_gap = O(1/sqrt(t))")


@claim.control
def a_constant_larger_by_one_part_in_a_million_is_rejected(case):
    return gap_has_constant(case, HALF, constant(case) * ball(1 + Fraction(1, 10**6)))


@claim.control
def the_logarithm_is_attained(case):
    return holds(case, "margin_gap = Omega(log(t)/sqrt(t))")
