r"""The loss tends to zero.

On separable data, from any start, $\mathcal{L}(w(t)) \to 0$, $\|w(t)\| \to \infty$, and every
margin $w(t) \cdot x_n \to \infty$. The loss's tail plays no part.

For a convex loss the trajectory is held to an explicit bound, which tends to $0$ with
$u = \hat w \log t$. Here $\eta_{\max}$ is the step bound:

$$\mathcal{L}(w(t)) \le \mathcal{L}(u) + \frac{1}{2 \eta t} \left( \|w(0) - u\|^2
+ \frac{\eta \mathcal{L}(w(0))}{1 - \eta / \eta_{\max}} \right).$$

A sum of positive, decreasing terms can only vanish if every margin diverges, and so the norm does.
"""

from verify import Horizon, Problem
from verify.claims import (
    STANDING,
    Case,
    Claim,
    all_of,
    at_most,
    exponential_tail,
    holds,
    inapplicable,
)
from verify.numbers import ball, balls, norm, precision
from verify.papers.soudry2018.geometric.enclosed import margins_of_iterate
from verify.papers.soudry2018.plots import plot_against

claim = Claim(
    "loss-to-zero",
    source="Section 2",
    mark="visible",
    uses=["descent-lemma", "no-critical-point"],
    assumes=[assumption for assumption in STANDING if assumption is not exponential_tail],
    examples=["generic", "depth-2", "depth-3", "off-span", "iris"],
)
claim.formal("Statements.loss_to_zero", "Statements.loss_to_zero_convex")
claim.formal_control(
    "Controls.control_loss_to_zero",
    "The loss tends to zero even if the separator leaves some rows on its boundary.",
)

BOUNCING = Problem(
    "0.001,1; 0.001,-1",
    loss="log(1+370*exp(-u))+log(1+27*exp(-u))",
    step="2.975",
    init="4605,1",
)
"""The loss curves most near the margin log 100, and the step is within 0.4% of its bound."""


def loss_is_under_its_bound(case, t, logs_removed=0):
    problem, t = case.problem, Horizon.parse(t)
    if not problem.loss.convex:
        return inapplicable("the explicit bound needs a convex loss")

    def loss(w):
        return sum(map(problem.loss.value, margins_of_iterate(case, w)))

    with precision(40 + t.extra_digits):
        step, start = ball(problem.step), balls(problem.init)
        u = [x * t.log() for x in case.geometry.w_hat_balls()]
        distance = norm(a - b for a, b in zip(start, u, strict=True))
        spent = step * loss(start) / (1 - step / problem.step_bound)
        bound = loss(u) + (distance * distance + spent) / (2 * step * t.log(0))
        found = loss(case.w(t)) * t.log() ** logs_removed
    return at_most(found, bound, f"the loss is at most its bound at t = {t}", span=f"t = {t}")


@claim.check
def the_loss_stays_under_a_bound_that_vanishes(case):
    return all_of(*(loss_is_under_its_bound(case, t) for t in ("1", "1e3", "1e12", "1e1000")))


@claim.step
def so_it_does_while_the_iterates_bounce_around_u():
    """Late in a run the bound is loose by log²t. Here each of its terms is needed."""
    return loss_is_under_its_bound(Case(BOUNCING), 100)


@claim.step
def the_expansions_have_these_limits(case):
    if not exponential_tail.holds(case):
        return inapplicable("expansions need an exponential tail")
    return all_of(holds(case, "loss -> 0"), holds(case, "1/norm -> 0"))


@claim.control
def a_bound_smaller_by_log_cubed_is_rejected(case):
    return loss_is_under_its_bound(case, "1e1000", logs_removed=3)


@claim.control
def a_tiny_positive_limit_is_rejected(case):
    return holds(case, "loss -> 1/10^30")


@claim.plot()
def the_loss_falls(case):
    caption = r"The loss is $t$ to this power, and the power tends to $-1$."
    return plot_against(case, "log(loss)/log(t)", ball(-1), "The loss falls", caption)
