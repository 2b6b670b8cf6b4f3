r"""The residual converges.

If the dual solution $\alpha$ is unique and positive on the support vectors, and they span the data,
then $w(t) - \hat w \log t \to \tilde w$, where $\eta \exp(-x_n \cdot \tilde w) = \alpha_n$ for each
support vector $x_n$. The part of $\tilde w$ that is orthogonal to all the data is that of $w(0)$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import (
    STANDING,
    Claim,
    agree,
    all_of,
    depth_one,
    limit,
    residual,
    residual_limit,
    settles,
    solves_the_recurrence,
    support_spans_data,
    unique_dual,
)
from verify.numbers import ball, norm
from verify.papers.soudry2018.geometric.enclosed import support_margins
from verify.papers.soudry2018.plots import plot_residual

claim = Claim(
    "refined-limit",
    source="Section 2; Appendix A.3",
    mark="re-derived",
    uses=["bounded-residual", "increment-lemma-strict", "refined-limit-excursions"],
    assumes=[*STANDING, depth_one, unique_dual, support_spans_data],
    examples=["generic", "two-scales", "slow-mode", "near-support", Problem("3,4", init="1,-2")],
)
claim.formal("Statements.refined_limit", "Statements.tail_normalisation")
claim.formal_control(
    "Controls.control_refined_limit", "Any positive dual gives the limit, unique or not."
)


def shifted(case):
    return case.path.moved(case.geometry.w_hat, Fraction(1, 10**12))


@claim.step
def the_offset_gives_the_exact_duals(case):
    level, step = case.geometry.levels[0], ball(case.path.step)
    margins = support_margins(case, case.path.w_tilde)
    ratios = (step * (-u).exp() / a for u, a in zip(margins, level.alpha_balls(), strict=True))
    return all_of(*(agree(ratio, 1, "η·exp(−x·w̃)/α is 1") for ratio in ratios))


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.check
def the_iterates_approach_the_offset(case):
    target = residual_limit(case)
    gap = limit(lambda t: norm(a - b for a, b in zip(residual(case, t), target, strict=True)))
    return all_of(settles(case), agree(gap, 0, "the residual ends at w̃ in every coordinate"))


@claim.control
def the_recurrence_rejects_a_shifted_offset(case):
    return solves_the_recurrence(case, shifted(case))


@claim.control
def the_iterates_reject_a_shifted_offset(case):
    return settles(case, shifted(case))


@claim.plot()
def the_residual_converges(case):
    caption = r"The length of $w(t) - \hat w \log t$, beside that of $\tilde w$."
    return plot_residual(case, 1, "The residual converges", caption)
