r"""Temperatures move the SVM.

Take the loss $\sum_n \ell(\Delta_n x_n \cdot w)$, with temperatures $\Delta_n > 0$. Then
$w(t) / \log t$ tends to the shortest $w$ with $x_n \cdot w \ge 1 / \Delta_n$: a cost-sensitive SVM.

The abstract of Kini et al. says that multiplicative adjustments of the logits lead to such an SVM.
Only that was read. Here it is the paper's main theorem on the rows $\Delta_n x_n$. Data with no
temperatures runs with $1/2, 1/3, 1, 1/2, 1/3, 1, \dots$
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Claim, exactly, settles
from verify.datasets.strategies import problems
from verify.numbers import dot
from verify.papers.later import LATER
from verify.papers.later.limits import points_along
from verify.papers.later.runs import ANY_OPTIMIZER, SMALL, no_schedule, no_weight_decay, on, under

claim = Claim(
    "temperatures-move-the-svm",
    source="Derived here, after Kini et al., NeurIPS 2021 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["main-theorem"],
    assumes=[*ANY_OPTIMIZER, no_schedule, no_weight_decay],
    examples=[
        Problem("1,1; 1,-2; 3,1", temperatures="1,1/3,1/10"),
        Problem("1,0; 2,2", loss="exp", temperatures="1,1/2"),
        "depth-2",
    ],
    search=problems(data=SMALL),
)


def tempered(case):
    if case.data.temperatures:
        return under(case, "gd")
    temperatures = [Fraction(1, 1 + (n + 1) % 3) for n in range(case.data.examples)]
    return under(case, "gd", temperatures=temperatures)


def untempered(data):
    """Each row as it was given, with its temperature."""
    deltas = [data.temperatures[n // data.group_size] for n in range(data.size)]
    return [([x / delta for x in row], delta) for row, delta in zip(data.rows, deltas, strict=True)]


@claim.check
@on(tempered)
def the_iterates_head_for_that_svm(run):
    return points_along(run.w, run.geometry.w_hat, "the cost-sensitive SVM")


@claim.step
@on(tempered)
def it_meets_the_optimality_conditions_of_the_given_rows(run):
    rows, level = untempered(run.data), run.geometry.levels[0]
    duals = {n: alpha * rows[n][1] for n, alpha in zip(level.positive, level.alpha, strict=True)}
    excess = [dot(x, level.w_hat) - 1 / delta for x, delta in rows]
    combined = tuple(sum(duals[n] * rows[n][0][j] for n in duals) for j in range(len(level.w_hat)))
    optimal = combined == level.w_hat and all(duals[n] > 0 == excess[n] for n in duals)
    return exactly(min(excess) >= 0 and optimal, "ŵ is the shortest w with x_n·w ≥ 1/Δ_n")


@claim.step
@on(tempered)
def every_level_settles_on_the_path_of_the_scaled_rows(run):
    return settles(run)


@claim.control
def the_svm_of_the_given_rows_is_rejected(case):
    plain = case.variant(data=[x for x, _ in untempered(case.data)])
    return points_along(case.w, plain.geometry.w_hat, "the ordinary SVM")
