r"""Momentum leaves the limit direction unchanged.

Heavy ball, $w(t+1) = w(t) - \eta \nabla \mathcal{L} + \beta (w(t) - w(t-1))$, converges in
direction to $\hat w$.

The paper only observes this. The sharper form is our extension: at depth $1$, the residual on the
span of the support vectors ends where that of gradient descent with step $\eta / (1 - \beta)$ does.
"""

from fractions import Fraction

from verify import Optimizer, Problem
from verify.claims import Claim
from verify.papers.soudry2018.other_rules import (
    ANY_OPTIMIZER,
    plot_angles,
    points_along,
    run_with,
    settles_as_descent,
)

claim = Claim(
    "momentum-same-bias",
    source="Section 4.3",
    mark="empirical",
    uses=["main-theorem", "refined-limit"],
    assumes=ANY_OPTIMIZER,
    examples=[
        Problem("1,1; 1,-2; 3,1", step="1/10"),
        Problem("1,0; 2,1", optimizer=Optimizer("heavy-ball", momentum="1/2")),
        "depth-2",
        "iris",
    ],
    search=False,
    on_request=True,
)


def heavy_ball(case):
    """Each digit costs real steps while the momentum rings, and twelve are enough here."""
    return run_with(case, "heavy-ball").variant(digits=12)


def settles_with(case, factor):
    step = factor * case.problem.step / (1 - heavy_ball(case).problem.optimizer.momentum)
    return settles_as_descent(case, heavy_ball(case), step)


@claim.check
def the_direction_is_that_of_the_svm(case):
    run = heavy_ball(case)
    rule = str(run.problem.optimizer)
    return points_along(run.w, case.geometry.w_hat, "ŵ", dynamics=rule, digits=run.digits)


@claim.step
def the_residual_is_that_of_a_longer_step(case):
    return settles_with(case, 1)


@claim.control
def a_step_longer_by_one_part_in_a_million_is_rejected(case):
    return settles_with(case, 1 + Fraction(1, 10**6))


@claim.control
def a_direction_turned_by_a_thousandth_is_rejected(case):
    return points_along(heavy_ball(case).w, [1000, 1], "a turned ŵ")


@claim.plot(on="iris")
def both_turn_to_the_svm(case):
    paths = {
        "gradient descent": run_with(case, "gd").w,
        "heavy ball": heavy_ball(case).w,
    }
    caption = r"Momentum gains a constant factor in $t$, which is little on a scale of $\log t$."
    return plot_angles("With and without momentum", case.geometry.w_hat, paths, caption)
