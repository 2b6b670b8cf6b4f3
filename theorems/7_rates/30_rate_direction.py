r"""The direction converges like one over log t.

$\| w / \|w\| - \hat w / \|\hat w\| \|$ is $O(\log \log t / \log t)$ for every dataset, and
$O(1 / \log t)$ at depth $1$.

The constants are our extension. At depth $1$, $\log t$ times the gap tends to
$\|\rho_\perp(\infty)\| / \|\hat w\|$, where $\rho_\perp$ is the residual's part across $\hat w$.
At any greater depth, $\log t / \log \log t$ times the gap tends to $\|\hat w_2\| / \|\hat w\|$.

On a given dataset, a certificate proves the order with an explicit bound.
"""

from verify.claims import Claim, holds, proved_rate
from verify.numbers import ball
from verify.papers.soudry2018.plots import plot_against
from verify.papers.soudry2018.rates import direction_constant, has_constant

claim = Claim(
    "rate-direction",
    source="Section 3; Appendix D",
    mark="partial",
    uses=["direction-expansion", "bounded-residual"],
    examples=["generic", "depth-2", "depth-3", "off-span", "iris"],
)
claim.formal("Statements.rate_direction", "Statements.tail_normalisation")
claim.formal_control("Controls.control_rate_direction", "The gap is O(1/log t) at every depth.")


def constant_is(case, constant):
    exponents = (0, -1) if case.geometry.depth == 1 else (0, -1, 1)
    return has_constant(case, "direction_gap", exponents, constant)


@claim.check
def the_gap_has_its_order(case):
    growth = "1" if case.geometry.depth == 1 else "log(log(t))"
    return holds(case, f"direction_gap = O({growth}/log(t))")


@claim.step
def the_gap_has_its_constant(case):
    return constant_is(case, direction_constant(case))


@claim.certificate
def the_rate_holds_for_every_late_t(case):
    return proved_rate(case, "direction")


@claim.control(on="depth-2")
def the_generic_order_fails_on_degenerate_data(case):
    return holds(case, "direction_gap = O(1/log(t))")


@claim.control(on=["generic", "off-span", "depth-2"])
def a_constant_larger_by_one_percent_is_rejected(case):
    return constant_is(case, direction_constant(case) * ball(101) / 100)


@claim.plot(on="depth-2")
def the_rate_settles_on_its_constant(case):
    scaled = "direction_gap*log(t)" + ("" if case.geometry.depth == 1 else "/log(log(t))")
    return plot_against(case, scaled, direction_constant(case), "The direction's rate", "")
