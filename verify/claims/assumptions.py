"""The paper's hypotheses, by name. Each is decided exactly on a case."""

from collections.abc import Callable
from dataclasses import dataclass

from verify.claims.case import Case
from verify.geometry import Geometry
from verify.losses import EXPONENTIAL, LOGISTIC


@dataclass(frozen=True)
class Assumption:
    """A hypothesis of a claim. Where it is false the claim is ``inapplicable``."""

    name: str
    text: str
    holds: Callable[[Case], bool]


def _smooth_decreasing(case: Case) -> bool:
    loss = case.problem.loss
    return loss.decreasing and loss.keeps_slope and case.problem.step_bound is not None


def _unit_tail(case: Case) -> bool:
    tail = case.problem.loss.tail
    return tail is not None and tail.rate == tail.scale == 1


separable = Assumption(
    "separable",
    "Some w gives every row a positive margin.",
    lambda case: isinstance(case.solution, Geometry),
)
two_classes = Assumption(
    "two-classes",
    "The loss is a sum of one term for each row, not a softmax over several.",
    lambda case: case.data.group_size == 1,
)
gradient_descent = Assumption(
    "gradient-descent",
    "The optimiser is gradient descent with a fixed step, on a plain sum of losses.",
    lambda case: case.problem.is_plain_descent,
)
unweighted = Assumption(
    "unweighted",
    "The loss is a plain sum over the examples, with no weights, shifts or mean.",
    lambda case: not case.data.is_weighted,
)
no_schedule = Assumption(
    "no-schedule", "No schedule changes the step.", lambda case: not case.problem.schedule
)
no_weight_decay = Assumption(
    "no-weight-decay", "There is no weight decay.", lambda case: not case.problem.weight_decay
)
smooth_decreasing_loss = Assumption(
    "smooth-decreasing-loss",
    "The loss is positive, smooth and decreasing to 0, and its slope does not vanish at −∞. "
    "The exponential loss counts, under a step bound of its own.",
    _smooth_decreasing,
)
standard_loss = Assumption(
    "logistic-or-exp",
    "The loss is the logistic or the exponential one.",
    lambda case: case.problem.loss in (LOGISTIC, EXPONENTIAL),
)
exponential_tail = Assumption(
    "exponential-tail",
    "The loss's negative slope has a tight exponential tail, $c e^{-a u}$. Formulas take "
    "$a = c = 1$, and tail-normalisation gives the rest.",
    lambda case: case.problem.loss.tail is not None,
)
unit_tail = Assumption(
    "unit-tail",
    "The tail's constants are a = c = 1. Rescaling w and the step reduces other tails to this.",
    _unit_tail,
)
small_step = Assumption(
    "step-bound",
    "The step is below 2/(β·σ_max²), or 2/(a²·max‖x‖²·𝓛(w(0))) for a loss c·exp(−a·u).",
    lambda case: case.problem.step_inside_bound,
)
depth_one = Assumption(
    "depth-one",
    "Some dual solution is positive on every support vector, as for almost every dataset.",
    lambda case: case.geometry.depth == 1,
)
unique_dual = Assumption(
    "unique-dual",
    "The dual solution is unique at every level.",
    lambda case: case.geometry.dual_unique,
)
support_spans_data = Assumption(
    "support-spans-data",
    "The support vectors span the same space as all the rows.",
    lambda case: case.geometry.supports_span_data,
)

STANDING = (
    separable,
    two_classes,
    gradient_descent,
    smooth_decreasing_loss,
    exponential_tail,
    small_step,
)
"""The hypotheses of the paper's main theorem."""
