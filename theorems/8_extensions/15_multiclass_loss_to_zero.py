r"""The softmax loss tends to zero.

On separable multiclass data, with a small step and from any start, $\mathcal{L} \to 0$, the
predictors diverge, and every margin $(w_{y_n} - w_k) \cdot x_n \to \infty$. The paper proves this
in an appendix that our copy lacks. The least margin grows like $\log t$.
"""

from fractions import Fraction

from verify.claims import (
    LATE_SPAN,
    Claim,
    agree,
    all_of,
    gradient_descent,
    holds,
    limit,
    separable,
    small_step,
)
from verify.numbers import ball
from verify.papers.soudry2018.geometric.multiclass import EXAMPLES, PROBLEMS, softmax
from verify.papers.soudry2018.plots import plot_against

claim = Claim(
    "multiclass-loss-to-zero",
    source="Section 4.1",
    mark="visible",
    uses=["descent-lemma", "multiclass-loss"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)
claim.formal(
    "Multiclass.Statements.multiclass_loss_to_zero", "Multiclass.Statements.softmax_run_exists"
)


def margins_grow_at(case, rate):
    found = limit(lambda t: case.value("min_margin", t) / t.log())
    return agree(found, rate, "the least margin over log t tends to this rate", span=LATE_SPAN)


@claim.check
def every_margin_diverges(case):
    return margins_grow_at(case, 1)


@claim.check
def the_loss_vanishes_and_the_norm_diverges(case):
    return all_of(holds(case, "loss -> 0"), holds(case, "1/norm -> 0"))


@claim.control
def margins_faster_by_one_part_in_1e20_are_rejected(case):
    return margins_grow_at(case, 1 + Fraction(1, 10**20))


@claim.control
def a_tiny_positive_loss_is_rejected(case):
    return holds(case, "loss -> 1/10^30")


@claim.plot()
def the_loss_falls(case):
    caption = r"The softmax loss is $t$ to this power, and the power tends to $-1$."
    return plot_against(case, "log(loss)/log(t)", ball(-1), "The softmax loss falls", caption)
