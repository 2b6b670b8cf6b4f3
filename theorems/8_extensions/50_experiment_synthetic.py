r"""On synthetic data the norm grows like log t and the loss falls like 1/t.

The direction and the margin converge only logarithmically.

The paper shows this in a figure, to illustrate rates that it proves. Its points are lost in our
copy, so ours are our own: four support vectors in the plane, and twelve slack points. The plots
add heavy ball, as the figure does.
"""

from verify import Dataset, Problem
from verify.claims import Claim, all_of, holds
from verify.dynamics import total_loss
from verify.geometry import target
from verify.numbers import norm
from verify.papers.soudry2018.other_rules import plot_angles, plot_paths, run_with

POINTS = Dataset.from_rows(
    "0.5,1.5; 1.5,0.5; 0.8,1.2; 1.8,0.2; 2,1; 1,2.5; 3,0.5; 2.5,2.5; 0.2,3; 3.5,1.5; 1.5,3.5; 4,-1;"
    "-0.5,3.5; 2,2; 3,3; 4,0.5",
    name="synthetic points",
)

claim = Claim(
    "experiment-synthetic",
    source="Section 3",
    mark="empirical",
    uses=["rate-direction", "rate-margin", "rate-loss"],
    examples=[Problem(POINTS), "depth-2"],
    search=False,
    on_request=True,
)


@claim.check
def the_norm_grows_like_log_t(case):
    return holds(case, "norm = Theta(log(t))")


@claim.check
def the_loss_falls_like_one_over_t(case):
    return holds(case, "loss = Theta(1/t)")


@claim.check
def the_direction_and_the_margin_converge_logarithmically(case):
    growth = "1" if case.geometry.depth == 1 else "log(log(t))"
    return all_of(
        holds(case, f"direction_gap = O({growth}/log(t))"), holds(case, "margin_gap = O(1/log(t))")
    )


@claim.control
def the_margin_converges_like_a_power_of_t(case):
    return holds(case, "margin_gap = O(1/t^(1/100))")


def paths(case):
    return {"gradient descent": case.w, "heavy ball": run_with(case, "heavy-ball").w}


@claim.plot()
def the_norm(case):
    caption = r"A straight line of slope $1$ is growth like $\log t$."
    return plot_paths("The norm", "‖w‖", lambda _, w: norm(w), paths(case), caption)


@claim.plot()
def the_loss(case):
    def scaled(t, w):
        return t.log(0) * total_loss(case.problem, w)

    caption = "The loss times $t$ levels off."
    return plot_paths("The loss", "t × loss", scaled, paths(case), caption)


@claim.plot()
def the_angle(case):
    caption = r"The angle to $\hat w$ is still visible at $t = 10^{100}$."
    return plot_angles("The angle", case.geometry.w_hat, paths(case), caption)


@claim.plot()
def the_margin(case):
    best, caption = target(case.data, "l2"), "The share of the maximum margin that is missing."
    return plot_paths(
        "The margin", "margin gap / γ", lambda _, w: 1 - best.share(w), paths(case), caption
    )
