r"""Greedy coordinate descent maximises the L1 margin.

With small steps, on a loss with an exponential tail, the margin of $w / \|w\|_1$ tends to its
maximum $\gamma_1$.

The paper cites this, for AdaBoost. The explicit form is our extension. On the exponential loss from
$0$, let $B$ be the largest entry of the $N$ rows, and $e$ the largest partial derivative of
$\log \mathcal{L}$ in size. Move its coordinate by $\nu e / B^2$. Since $e \ge \gamma_1$,
Hoeffding's lemma gives $\min_n x_n \cdot w \ge (1 - \nu / 2) \gamma_1 \|w\|_1 - \log N$ at every
step. The check is a finite run in floats, with $\nu = 1/5$.
"""

import numpy as np

from verify import Problem
from verify.claims import (
    Claim,
    Curve,
    Plot,
    all_of,
    at_most,
    inconclusive,
    separable,
    supported,
    two_classes,
)
from verify.dynamics import float_run
from verify.geometry import direction_gap, least_margin, target
from verify.numbers import ball, significant
from verify.papers.soudry2018.other_rules import finite_run

STEPS = 10_000
TIMES = sorted({round(STEPS ** (k / 30)) for k in range(31)})

claim = Claim(
    "coordinate-descent-l1",
    source="Section 2",
    mark="cited",
    assumes=[separable, two_classes],
    examples=["1,3", "3,1,0; 0,2,3; 1,-1,2", "1,0; 1,0; 1,0; 1,0; 0,1", "iris"],
    search=False,
    on_request=True,
)


def boosting(w, objective):
    while True:
        signs, logs = objective.log_gradient(w)
        j = logs.argmax()
        w[j] -= objective.step * signs[j] * np.exp(logs[j] - objective.log_loss(w))
        yield w


def boosted(case):
    problem = Problem(
        case.data, "exp", step=1 / (5 * case.data.largest_entry**2), optimizer=boosting
    )
    return [one.balls() for one in float_run(problem, TIMES)]


def margin_nears_its_maximum(case, name):
    best, reach = target(case.data, name), finite_run(case.problem, STEPS, "boosting")
    path = case.shared(boosted)
    gaps = (9 * best.margin() * best.length(w) / 10 - least_margin(case.data, w) for w in path)
    worst = max(gaps, key=lambda gap: gap.lower())
    bound = at_most(worst, ball(case.data.size).log(), "the margin keeps to its bound", **reach)
    share = best.share(path[-1])
    figure = f"the run ends with {significant(share, 3)} of the maximum margin"
    # Early on, log N swamps the bound, and keeping to it says nothing.
    if 10 * share > 8:
        return all_of(bound, supported(figure, **reach))
    return all_of(bound, inconclusive(f"{figure}; it needs more steps", **reach))


@claim.check
def the_l1_margin_nears_its_maximum(case):
    return margin_nears_its_maximum(case, "l1")


@claim.step
def with_a_fixed_step_one_row_gives_its_largest_coordinate():
    problem = Problem("1,3", optimizer="coordinate")
    gap = direction_gap(float_run(problem, [1000])[0].balls(), target(problem.data, "l1").direction)
    text = "on the row (1, 3), the direction is (0, 1) to nine places"
    return at_most(gap, ball(10) ** -9, text, **finite_run(problem, 1000))


@claim.control(on="3,4")
def the_euclidean_margin_nears_its_maximum(case):
    return margin_nears_its_maximum(case, "l2")


@claim.plot(on="iris")
def the_share_of_each_margin(case):
    curves = []
    for label, name in (("L1", "l1"), ("L2", "l2"), ("L∞", "linf")):
        shares = map(target(case.data, name).share, case.shared(boosted))
        curves.append(Curve(label, TIMES, [max(0.0, float(share)) for share in shares]))
    caption = "The margin under each norm over its maximum, where positive, in a finite float run."
    plot = Plot("Boosting", "t", "share of the maximum margin", curves, caption, "log")
    return plot.on(f"{case.data}, exp loss, from 0")
