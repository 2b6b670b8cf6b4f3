r"""The normalised margin eventually increases.

Take descent with a constant step on the logistic or the exponential loss, from any start for which
the loss tends to $0$. Then $m(t) = \min_n x_n \cdot w / \|w\|$ is eventually strictly increasing,
or eventually equal to $\gamma$. Its increments satisfy
$t \log^2 t \, (m(t + 1) - m(t)) \to \kappa$, the constant of `rate-margin`.

Nothing here is cited. The proof is in `docs/later.md`. A model wrote it and no machine has checked
it, so the verdict rests only on the tests below. It gives no time of onset, and that can be huge:
on $(1, 0), (1, 1/100), (2, -1)$ the margin still falls at $t = 10^{1000}$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import (
    Assumption,
    Claim,
    gradient_descent,
    horizons,
    never_falls,
    separable,
    two_classes,
)
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.increments import gain_has_constant, gains
from verify.papers.later.normalised import margin_constant
from verify.papers.later.runs import PLAIN, WELL_SPACED, standard_loss

LATE_TURN = "1,0; 1,1/100; 2,-1"

loss_vanishes = Assumption(
    "loss-tends-to-zero",
    "The step is inside the paper's bound, or the loss is logistic, for which any step will do.",
    lambda case: case.problem.step_inside_bound or case.problem.loss.name == "logistic",
)

claim = Claim(
    "margin-eventually-increases",
    source="Proved on paper here",
    mark="extension",
    collection=LATER,
    uses=["residual-converges", "rate-margin"],
    assumes=[separable, two_classes, *PLAIN, gradient_descent, standard_loss, loss_vanishes],
    examples=["generic", LATE_TURN, "off-span", Problem("1,1; 1,-1", "exp", init="0,1")],
    search=problems(data=WELL_SPACED),
)


@claim.check
def a_late_step_raises_the_margin(case):
    return gains(case)


@claim.step
def the_increments_have_their_constant(case):
    return gain_has_constant(case, margin_constant(case))


@claim.control
def a_constant_larger_by_one_part_in_a_million_is_rejected(case):
    return gain_has_constant(case, margin_constant(case) * ball(1 + Fraction(1, 10**6)))


@claim.control(on=LATE_TURN)
def the_margin_never_falls_after_1e100(case):
    times = horizons("1e100", "1e1000", 4)
    return never_falls(lambda t: -case.value("margin_gap", t), times, "the normalised margin")
