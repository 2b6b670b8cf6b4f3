r"""On separable data the loss has no critical point.

If $w_*$ separates the data, then for every $w$

$$w_* \cdot \nabla \mathcal{L}(w) = \sum_n \ell'(w \cdot x_n) \, (w_* \cdot x_n) < 0.$$

So the gradient never vanishes, and the infimum $0$ of the loss is not attained.
"""

import sympy as sp

from verify.claims import Claim, all_of, at_most, separable, smooth_decreasing_loss, two_classes
from verify.papers.soudry2018.geometric.enclosed import margins_of_the_svm
from verify.proofs import argument, follows

claim = Claim(
    "no-critical-point",
    source="Section 2",
    mark="partial",
    uses=["separable", "smooth-decreasing-loss"],
    assumes=[separable, two_classes, smooth_decreasing_loss],
    examples=["generic", "depth-2", "iris"],
)

slope, margin, so_far = sp.symbols("slope margin so_far", real=True)


def the_sum_is_negative(separates):
    given = [slope < 0, separates]
    one_row = follows(slope * margin < 0, "one row gives a negative product", given=given)
    one_more = follows(
        so_far + slope * margin < 0,
        "a further row keeps the sum negative",
        given=[*given, so_far < 0],
    )
    summary = "every term of w*·∇𝓛 is negative, for any number of rows and any decreasing loss"
    return argument(
        summary, [one_row, one_more], trusts=["induction on the rows"], instance=one_row
    )


@claim.check
def every_term_has_the_same_sign():
    return the_sum_is_negative(margin > 0)


@claim.step
def the_loss_falls_along_the_svm(case):
    loss, margins = case.problem.loss, margins_of_the_svm(case)
    findings = []
    for scale in (-100, 0, 100):
        pull = sum(loss.weight(scale * u) * u for u in margins)
        findings.append(at_most(-pull, 0, f"ŵ·∇𝓛 < 0 at w = {scale}ŵ", rigorous=True))
    return all_of(*findings)


@claim.control
def margins_that_may_be_zero_are_rejected():
    return the_sum_is_negative(margin >= 0)
