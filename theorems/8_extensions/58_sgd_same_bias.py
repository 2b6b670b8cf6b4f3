r"""Stochastic gradient descent has the same limit direction.

With a small fixed step and one example in each update, $w(t)$ converges in direction to $\hat w$.

The paper observes this, and cites a later proof. The sharper form is our extension: with $N$
examples, the iterates follow gradient descent with step $\eta / N$. The examples taken in order are
followed to $t = 10^{10^{100}}$. Those drawn at random are five finite runs in floats.
"""

from fractions import Fraction
from itertools import combinations

from verify import Problem
from verify.claims import Claim, at_most, inconclusive
from verify.dynamics import float_run
from verify.numbers import ball, norm
from verify.papers.soudry2018.other_rules import (
    ANY_OPTIMIZER,
    finite_run,
    plot_angles,
    points_along,
    run_with,
    settles_as_descent,
)

STEPS = 20_000

claim = Claim(
    "sgd-same-bias",
    source="Section 4.3",
    mark="empirical",
    uses=["main-theorem", "refined-limit"],
    assumes=ANY_OPTIMIZER,
    examples=[Problem("1,1; 1,-2; 3,1", step="1/10"), "off-span", "depth-2"],
    search=False,
    on_request=True,
)


def mean_step(case):
    return case.problem.step * case.data.group_size / case.data.size


def distance(left, right):
    return norm(a - b for a, b in zip(left, right, strict=True))


def random_runs(case):
    first = run_with(case, "sgd").problem.optimizer.seed
    problems = (run_with(case, "sgd", seed=first + k).problem for k in range(5))
    return [float_run(problem, [STEPS])[0].balls() for problem in problems]


def follow_descent(case, step):
    ends, descent = case.shared(random_runs), case.variant(step=step, optimizer="gd").w(STEPS)
    mean = [sum(column) / len(ends) for column in zip(*ends, strict=True)]
    # The mean of five normal samples misses by three times their range about once in 10,000 tries.
    allowed = ball(3) * max(distance(*pair).upper() for pair in combinations(ends, 2))
    reach = finite_run(case.problem, STEPS, "sgd with five seeds")
    if not 4 * allowed < norm(descent):
        return inconclusive("the seeds differ too much to tell in so few steps", **reach)
    text = f"the runs' mean is within three times their spread of descent with step {step}"
    return at_most(distance(mean, descent).lower(), allowed, text, **reach)


@claim.check
def in_order_the_direction_is_that_of_the_svm(case):
    return points_along(
        run_with(case, "cyclic-sgd").w, case.geometry.w_hat, "ŵ", dynamics="cyclic-sgd"
    )


@claim.step
def in_order_the_residual_is_that_of_a_shorter_step(case):
    return settles_as_descent(case, run_with(case, "cyclic-sgd"), mean_step(case))


@claim.step
def at_random_the_runs_follow_descent(case):
    return follow_descent(case, mean_step(case))


@claim.control
def in_order_a_step_longer_by_one_part_in_a_million_is_rejected(case):
    step = mean_step(case) * (1 + Fraction(1, 10**6))
    return settles_as_descent(case, run_with(case, "cyclic-sgd"), step)


@claim.control
def at_random_a_step_longer_by_half_is_rejected(case):
    return follow_descent(case, mean_step(case) * Fraction(3, 2))


@claim.plot()
def both_turn_to_the_svm(case):
    paths = {name: run_with(case, name).w for name in ("gd", "cyclic-sgd")}
    caption = "For SGD, $t$ counts updates on one example each."
    return plot_angles("One example at a time", case.geometry.w_hat, paths, caption)
