r"""AdaGrad finds the SVM of its own limiting metric.

Let $D(t)$ be the diagonal matrix that divides AdaGrad's gradient: $\epsilon$ plus the root of each
coordinate's summed squared gradients. It converges to some $D$, and $w(t) / \log t$ tends to the
$w$ that minimises $w^\top D w$ subject to $x_n \cdot w \ge 1$. Since $D$ depends on the path, so
does the limit: on $(1, 2), (1, 6)$ it moves with the step.

The abstract of Qian and Qian says that the direction solves a quadratic programme which depends on
the start and the step. Only that was read, and the form of the programme is derived here. The
checks measure $D$ on the run, enclose that SVM, and compare it with later iterates.
"""

from verify import Horizon, Problem
from verify.claims import Case, Claim, at_most
from verify.datasets.strategies import problems
from verify.geometry import direction_gap
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.metrics import heads_for, svm_in
from verify.papers.later.runs import PLAIN_DATA, WELL_SPACED, on, under

TILTED = Problem("1,2; 1,6", step="1/2", optimizer="adagrad")

claim = Claim(
    "adagrad-weighted-svm",
    source="Derived here, after Qian and Qian, arXiv 1906.03559 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["main-theorem"],
    assumes=PLAIN_DATA,
    examples=[
        TILTED,
        Problem("1,0; 1,1", "exp", "1/2", optimizer="adagrad"),
        Problem("3,1,0; 0,2,3; 1,-1,2", step="1/5", init="1,0,-1", optimizer="adagrad"),
    ],
    search=problems(data=WELL_SPACED, optimizer="adagrad"),
)


def adagrad(case):
    """The limit is compared to nine digits, so twelve are enough."""
    return under(case, "adagrad").variant(digits=12)


@claim.check
@on(adagrad)
def the_limit_is_the_svm_in_that_metric(run):
    return heads_for(run, run.metric_levels.w_hats[0], "the SVM in the limiting metric")


@claim.step
def the_limit_moves_with_the_step():
    t = Horizon(1, 10**10)
    short, long = (Case(TILTED.replace(step=step), 12).w(t) for step in ("1/10", 2))
    text = "on (1, 2), (1, 6) the directions at steps 1/10 and 2 are over 1/100 apart"
    return at_most(ball(1) / 100, direction_gap(short, long), text, span=f"t = {t}")


@claim.control
@on(adagrad)
def the_euclidean_svm_is_rejected(run):
    return heads_for(run, run.geometry.w_hat, "the Euclidean SVM")


@claim.control
@on(adagrad)
def a_metric_changed_by_one_part_in_ten_thousand_is_rejected(run):
    first, *rest = run.metric_levels.metric
    return heads_for(run, svm_in(run, [first * ball(10001) / 10000, *rest]), "a nearby SVM")
