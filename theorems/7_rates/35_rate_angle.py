r"""The angle converges like one over log squared t.

One minus the cosine of the angle between $w$ and $\hat w$ is $O((\log \log t / \log t)^2)$ for
every dataset, and $O(1 / \log^2 t)$ at depth $1$.

It is half the square of the gap between the directions, so its constant (our extension) is half the
square of that rate's.

On a given dataset, a certificate proves the order with an explicit bound.
"""

from verify.claims import Claim, holds, proved_rate
from verify.numbers import ball
from verify.papers.soudry2018.plots import plot_against
from verify.papers.soudry2018.rates import direction_constant, has_constant

claim = Claim(
    "rate-angle",
    source="Section 3; Appendix D",
    mark="partial",
    uses=["direction-expansion"],
    examples=["generic", "depth-2", "depth-3", "off-span", "iris"],
)
claim.formal("Statements.rate_angle", "Statements.tail_normalisation")
claim.formal_control("Controls.control_rate_angle", "The gap is O(1/log² t) at every depth.")


def predicted(case):
    root = direction_constant(case)
    return root * root / 2


def constant_is(case, constant):
    exponents = (0, -2) if case.geometry.depth == 1 else (0, -2, 2)
    return has_constant(case, "angle_gap", exponents, constant)


@claim.check
def the_gap_has_its_order(case):
    growth = "1" if case.geometry.depth == 1 else "log(log(t))^2"
    return holds(case, f"angle_gap = O({growth}/log(t)^2)")


@claim.step
def the_gap_has_its_constant(case):
    return constant_is(case, predicted(case))


@claim.certificate
def the_rate_holds_for_every_late_t(case):
    return proved_rate(case, "angle")


@claim.control(on="depth-2")
def one_factor_of_log_log_t_is_not_enough(case):
    return holds(case, "angle_gap = O(log(log(t))/log(t)^2)")


@claim.control(on=["generic", "depth-2"])
def a_constant_smaller_by_one_percent_is_rejected(case):
    return constant_is(case, predicted(case) * ball(99) / 100)


@claim.plot()
def the_rate_settles_on_its_constant(case):
    scaled = "angle_gap*log(t)^2" + ("" if case.geometry.depth == 1 else "/log(log(t))^2")
    return plot_against(case, scaled, predicted(case), "The angle's rate", "")
