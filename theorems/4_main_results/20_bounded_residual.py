r"""For almost every dataset the residual is bounded.

If some dual solution is positive on every support vector, then $w(t) - \hat w \log t$ is bounded.
That is the case for almost every dataset. The converse is our extension: at any greater depth the
residual grows like $\log \log t$.
"""

from verify.claims import (
    STANDING,
    Claim,
    depth_one,
    holds,
    proved_bounded,
    settles,
    solves_the_recurrence,
)
from verify.papers.soudry2018.plots import plot_residual

claim = Claim(
    "bounded-residual",
    source="Section 2; Appendix A",
    mark="visible",
    uses=[
        "kkt-genericity",
        "residual-definition",
        "squared-norm-identity",
        "increment-square-summable",
        "increment-lemma",
        "series-power-log",
    ],
    assumes=[*STANDING, depth_one],
    examples=["generic", "off-span", "non-unique", "near-slack", "iris"],
)
claim.formal(
    "Statements.bounded_residual",
    "Statements.bounded_residual_generic",
    "Statements.bounded_residual_converse",
    "Statements.tail_normalisation",
    trusts=["zero sets of non-zero polynomials are null"],
)
claim.formal_control("Controls.control_bounded_residual", "The residual is always bounded.")


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.step
def the_iterates_settle_on_that_path(case):
    return settles(case)


@claim.check
def the_residual_is_of_order_one(case):
    return holds(case, "residual = O(1)")


@claim.certificate
def the_bound_holds_for_every_late_t(case):
    return proved_bounded(case)


@claim.control(on=["depth-2", "depth-3"])
def the_residual_is_always_bounded(case):
    return proved_bounded(case)


@claim.control
def a_vanishing_residual_is_rejected(case):
    return holds(case, "residual = o(1)")


@claim.plot(on="near-slack")
def the_residual_levels_off(case):
    caption = r"The length of $w(t) - \hat w \log t$. Near a tie it grows for long, and then stops."
    return plot_residual(case, 1, "The residual levels off", caption)
