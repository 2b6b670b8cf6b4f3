r"""The margin converges like one over log t.

For every dataset, $0 \le 1 / \|\hat w\| - \min_n x_n \cdot w / \|w\| = O(1 / \log t)$.

The constant is our extension: $\log t$ times the gap tends to

$$\|\hat w\|^{-3} \sum_{n \in S_1} a_n \log(a_{\max} / a_n),$$

which is $0$ exactly when the weights $a_n$ of the first level are all equal.

On a given dataset, a certificate proves the order with an explicit bound.
"""

from fractions import Fraction

from verify.claims import Claim, holds, proved_rate
from verify.numbers import ball
from verify.papers.soudry2018.plots import plot_against
from verify.papers.soudry2018.rates import has_constant, margin_constant

claim = Claim(
    "rate-margin",
    source="Section 3; Appendix D",
    mark="partial",
    uses=["iterated-log-decomposition", "degenerate-residual-geometry", "direction-expansion"],
    examples=["two-scales", "generic", "depth-2", "mixed-depth-3", "off-span", "iris"],
)
claim.formal(
    "Statements.rate_margin", "Statements.rate_margin_constant", "Statements.tail_normalisation"
)
claim.formal_control("Controls.control_rate_margin", "The gap is always o(1/log t).")


@claim.check
def the_gap_has_its_order(case):
    return holds(case, "margin_gap = O(1/log(t))")


@claim.step
def the_gap_has_its_constant(case):
    return has_constant(case, "margin_gap", (0, -1), margin_constant(case))


@claim.certificate
def the_rate_holds_for_every_late_t(case):
    return proved_rate(case, "margin")


@claim.control
def a_slightly_faster_rate_is_rejected(case):
    return holds(case, "margin_gap = o(1/log(t))")


@claim.control(on=["two-scales", "mixed-depth-3"])
def a_constant_larger_by_one_part_in_1e9_is_rejected(case):
    nearly = margin_constant(case) * ball(1 + Fraction(1, 10**9))
    return has_constant(case, "margin_gap", (0, -1), nearly)


@claim.plot()
def the_rate_settles_on_its_constant(case):
    return plot_against(case, "margin_gap*log(t)", margin_constant(case), "The margin's rate", "")
