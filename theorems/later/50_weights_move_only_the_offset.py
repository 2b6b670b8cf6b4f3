r"""Weights and shifts move only the offset.

Take the loss $\sum_n c_n \ell(x_n \cdot w + \iota_n)$, and put $b_n = c_n e^{-\iota_n}$. Descent
has the levels $\hat w_m$ of the unweighted data, so the same limit direction. The offset solves
$\eta b_n \exp(-x_n \cdot \tilde w) = a_n$, where $a$ is the dual solution that minimises
$\sum_n a_n \log (a_n / b_n)$ on each level.

The abstract of Kini et al. says that only multiplicative adjustments of the logits change the
limit. Only that was read, and the offset is derived here, by formal substitution. Data with no
weights, shifts or mean runs with the weights $2, 3, 1, 2, 3, 1, \dots$
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Case, Claim, settles, solves_the_recurrence
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.limits import margins_end_at, points_along
from verify.papers.later.runs import ANY_OPTIMIZER, SMALL, no_schedule, no_weight_decay, on, under

claim = Claim(
    "weights-move-only-the-offset",
    source="Derived here, after Kini et al., NeurIPS 2021 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["iterated-log-decomposition", "residual-converges"],
    assumes=[*ANY_OPTIMIZER, no_schedule, no_weight_decay],
    examples=[
        Problem("1,1; 1,-2; 3,1", weights="1,7,1/2", shifts="1,0,-1"),
        Problem("1,0; 1,1", loss="exp", weights="1/10,3", mean=True),
        Problem("1,0; 1,1; 1,-1", weights="1,2,5"),
    ],
    search=problems(data=SMALL, weighted=True),
)


def weighted(case):
    if case.data.is_weighted:
        return under(case, "gd")
    weights = [1 + (n + 1) % 3 for n in range(case.data.examples)]
    return under(case, "gd", weights=weights, step=case.problem.step / 3)


def margins_follow(run, factor=1):
    data, a = run.data, run.constants.a
    logs = {n: ball(run.problem.step * data.mass[n]).log() - ball(data.row_shifts[n]) for n in a}
    ends = {n: logs[n] - (ball(factor) * ball(a[n])).log() for n in a}
    text = "the support vectors' margins are log(η·t·b_n/a_n) + o(1)"
    return margins_end_at(run, lambda t: t.log(), ends, text)


@claim.check
@on(weighted)
def the_direction_is_that_of_the_unweighted_svm(run):
    bare = Case(Problem(run.data.rows))
    rows = " of the rows as the temperatures scale them" * bool(run.data.temperatures)
    return points_along(run.w, bare.geometry.w_hat, f"the unweighted SVM{rows}")


@claim.check
@on(weighted)
def the_offset_has_its_formula(run):
    return margins_follow(run)


@claim.step
@on(weighted)
def the_predicted_path_solves_the_recurrence(run):
    return solves_the_recurrence(run)


@claim.step
@on(weighted)
def every_level_settles_on_it(run):
    return settles(run)


@claim.control
def weights_changed_by_one_part_in_a_million_are_rejected(case):
    return margins_follow(case, 1 + Fraction(1, 10**6))
