"""A collection of your own: two statements after the abstract of a later paper, in our words."""

from verify.claims import STANDING, Claim, Collection, holds

paper = Collection(
    "ji-telgarsky",
    "Characterizing the Implicit Bias via a Primal-Dual Analysis",
    "Z. Ji and M. Telgarsky, ALT 2021",
    headline="margin-rate",
)

risk = Claim(
    "risk-rate",
    r"""The risk falls like one over t.

    With a constant step, $\mathcal{L}(w(t)) = \Theta(1 / t)$. This form is ours.
    """,
    collection=paper,
    uses=["paper:rate-loss"],
    assumes=STANDING,
    examples=["generic", "depth-2"],
    search=False,
)

margin = Claim(
    "margin-rate",
    r"""The margin converges like one over log t.

    With a constant step the margin gap is $O(1 / \log t)$, on degenerate data too.
    """,
    collection=paper,
    uses=[risk],
    assumes=STANDING,
    examples=["two-scales", "depth-2"],
    search=False,
)


@risk.check
def the_risk_has_this_order(case):
    return holds(case, "loss = Theta(1/t)")


@risk.control
def a_faster_risk_is_rejected(case):
    return holds(case, "loss = o(1/t)")


@margin.check
def the_gap_has_this_order(case):
    return holds(case, "margin_gap = O(1/log(t))")


@margin.control
def a_faster_margin_is_rejected(case):
    return holds(case, "margin_gap = o(1/log(t))")
