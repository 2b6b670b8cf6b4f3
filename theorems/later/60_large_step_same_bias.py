r"""On the logistic loss, any constant step has the same bias.

For every $\eta > 0$, descent on the logistic loss has the paper's decomposition at every level. On
the span of the support vectors the offset is $\tilde w + \hat w_1 \log \eta$, where $\tilde w$ is
that of step $1$. The loss need not fall at every step.

The abstract of Wu, Braverman and Lee says that any constant step drives this loss to $0$, that the
iterates grow along the max-margin direction, and that the exponential loss can diverge. Only that
was read. The offset and the degenerate levels are derived here, by applying the paper's theorem
once the loss is small. Data whose step is inside the paper's bound runs at ten times that bound.
"""

from fractions import Fraction

from verify import Horizon, Problem
from verify.claims import (
    Assumption,
    Claim,
    never_falls,
    separable,
    settles,
    solves_the_recurrence,
    two_classes,
)
from verify.datasets.strategies import problems
from verify.numbers import significant
from verify.papers.later import LATER
from verify.papers.later.runs import PLAIN, WELL_SPACED, on, under

BOUNCING = Problem("1,2; 1,-1", step=10)

logistic_loss = Assumption(
    "logistic-loss", "The loss is logistic.", lambda case: case.problem.loss.name == "logistic"
)

claim = Claim(
    "large-step-same-bias",
    source="Derived here, after Wu, Braverman and Lee, arXiv 2305.11788 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["iterated-log-decomposition", "residual-converges"],
    assumes=[separable, two_classes, logistic_loss, *PLAIN],
    examples=[BOUNCING, BOUNCING.replace(step=100), Problem("1,0; 1,1", step=50, init="-3,1")],
    search=problems(data=WELL_SPACED).map(lambda problem: problem.replace(loss="logistic")),
)


def too_long(case):
    if not case.problem.step_inside_bound:
        return under(case, "gd")
    return under(case, "gd", step=significant(10 * case.problem.step_bound, 2))


@claim.check
@on(too_long)
def the_iterates_settle_on_the_papers_path(run):
    return settles(run)


@claim.step
@on(too_long)
def that_path_solves_the_recurrence(run):
    return solves_the_recurrence(run)


@claim.control
def the_offset_of_a_step_longer_by_one_part_in_1e12_is_rejected(case):
    return settles(case, case.variant(step=case.problem.step * (1 + Fraction(1, 10**12))).path)


@claim.control(on=Problem("1,3; 1,-5", step=10))
def the_loss_falls_at_every_step(case):
    times = [Horizon(t) for t in range(10)]
    return never_falls(lambda t: -case.value("loss", t), times, "minus the loss")
