r"""Adam separates the data, but not in the direction of the SVM.

Adam reaches training error $0$ without converging to the Euclidean max-margin direction.

The paper only observes this, and these are finite runs in floats. They have $\epsilon = 0$, on data
whose $L_\infty$ and Euclidean max-margin directions differ. The offset matters: once the gradient
is far below a positive $\epsilon$, Adam is heavy ball with step $\eta / \epsilon$, and turns back
towards $\hat w$.
"""

from verify import Horizon, Optimizer, Problem
from verify.claims import (
    Assumption,
    Claim,
    Curve,
    Plot,
    at_most,
    contradicted,
    inconclusive,
    supported,
)
from verify.dynamics import float_run
from verify.geometry import angle, least_margin, target
from verify.numbers import rounded_up, significant
from verify.papers.soudry2018.other_rules import ANY_OPTIMIZER, finite_run, run_with

STEPS = 50_000

norms_disagree = Assumption(
    "norms-disagree",
    "The SVM's direction does not also maximise the L∞ margin.",
    lambda case: bool(target(case.data, "linf").share(case.geometry.w_hat) < 1),
)

claim = Claim(
    "adam-different-bias",
    source="Section 4.3",
    mark="empirical",
    uses=["main-theorem"],
    assumes=[*ANY_OPTIMIZER, norms_disagree],
    examples=["1,3", "iris"],
    search=False,
    on_request=True,
)


def times(steps):
    return sorted({round(steps ** (k / 40)) for k in range(41)})


def path(case, name, epsilon=0, steps=STEPS):
    problem = run_with(case, name, epsilon=epsilon).problem
    return [
        one.balls() for one in float_run(problem.replace(step=problem.suited_step), times(steps))
    ]


def adam_path(case):
    return path(case, "adam")


def heading(start, end):
    return [b - a for a, b in zip(start, end, strict=True)]


def descent_at(case, margin):
    """The first of a ladder of descent's iterates that has this margin."""
    descent, decades = run_with(case, "gd"), 0.0
    while least_margin(case.data, w := descent.w(Horizon.near(decades))) < margin:
        decades = 1.1 * decades + 0.1
    return w


def headings(case, ends):
    """The angle to ŵ of the move between two iterates, and of descent's over the same margins.

    It is None until the margins are positive and well apart.
    """
    margins = [least_margin(case.data, w) for w in ends]
    if not 0 < margins[0] < margins[1] - 1:
        return None
    moves = ends, [descent_at(case, margin) for margin in margins]
    return [angle(heading(*move), case.geometry.w_hat) for move in moves]


def keeps_away(case, iterates, name, steps=STEPS):
    """Compare late headings, since an early offset keeps descent's own angle large for long."""
    reach = finite_run(case.problem, steps, name)
    if (found := headings(case, (iterates[-4], iterates[-1]))) is None:
        return inconclusive(f"{name} has not yet separated the data and moved on", **reach)
    away, near = found
    if 10**6 * away < 1:
        return contradicted(f"{name} moves along ŵ", **reach)
    figures = (
        f"{name} has training error 0, and its late steps head {significant(away, 3)}° from ŵ; "
        f"over the same margins, descent's head at most {rounded_up(near)}° from it"
    )
    if away > 2 * near:
        return supported(figures, **reach)
    return inconclusive(f"{figures}, which is too alike to tell them apart", **reach)


@claim.check
def adam_keeps_away_from_the_svm(case):
    return keeps_away(case, case.shared(adam_path), "adam with ε = 0")


@claim.step
def with_an_offset_adam_turns_back():
    problem = Problem("1,3", step="1/100", optimizer=Optimizer("adam", epsilon="1e-2"))
    late = heading(*(one.balls() for one in float_run(problem, [10_000, 20_000])))
    text = "on the row (1, 3), twice the angle of its late steps to ŵ is below that of (1, 1)"
    reach = finite_run(problem, 20_000, "adam with ε = 1/100")
    return at_most(2 * angle(late, [1, 3]), angle([1, 1], [1, 3]), text, **reach)


@claim.control
def normalising_the_whole_gradient_has_the_same_effect(case):
    return keeps_away(case, path(case, "normalized", steps=2000), "normalized descent", 2000)


@claim.plot(on="iris")
def the_heading_of_the_late_steps(case):
    iterates = case.shared(adam_path)
    moves = ((ends[1], headings(case, ends)) for ends in zip(iterates, iterates[3:], strict=False))
    points = [(least_margin(case.data, w), found) for w, found in moves if found]
    curves = [
        Curve(name, [margin for margin, _ in points], [found[k] for _, found in points])
        for k, name in enumerate(("adam, ε = 0", "gradient descent"))
    ]
    caption = (
        r"The angle between $\hat w$ and Adam's move since about $0.44 t$, in a finite float run, "
        "and that of descent's move over the same margins. The check compares where they end."
    )
    plot = Plot("Where the steps head", "least margin", "angle in degrees", curves, caption, "log")
    return plot.on(f"{case.data}, {case.problem.loss_name} loss, from {case.problem.start_text}")
