r"""Gradient descent converges in direction to the hard-margin SVM.

For every separable dataset and any start, $w(t) = \hat w \log t + \rho(t)$ with
$\|\rho(t)\| = O(\log \log t)$. So $w(t) / \|w(t)\| \to \hat w / \|\hat w\|$, whatever the start,
the step, and the loss away from its tail.
"""

from fractions import Fraction

from verify.claims import Claim, holds, proved_rate, settles, solves_the_recurrence
from verify.papers.soudry2018.plots import plot_residual

claim = Claim(
    "main-theorem",
    source="Section 2",
    mark="partial",
    uses=["iterated-log-decomposition"],
    examples=["depth-2", "generic", "depth-3", "off-span", "non-unique", "near-slack", "iris"],
)
claim.formal(
    "Statements.main_theorem", "Statements.tail_normalisation_formulas", "Examples.example_logistic"
)
claim.formal_control("Controls.control_main_theorem", "The residual is O(log log log t).")


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.step
def the_iterates_settle_on_that_path(case):
    return settles(case)


@claim.check
def the_residual_grows_no_faster_than_log_log_t(case):
    return holds(case, "residual = O(log(log(t)))")


@claim.certificate
def the_bound_holds_for_every_late_t(case):
    return proved_rate(case, "residual")


@claim.control
def an_svm_longer_by_one_part_in_1e20_is_rejected(case):
    return settles(case, case.path.scaled(1, 1 + Fraction(1, 10**20)))


@claim.control
def one_more_logarithm_is_rejected(case):
    return holds(case, "residual = O(log(log(t))/log(log(log(t))))")


@claim.plot()
def the_residual(case):
    caption = r"The length of $w(t) - \hat w \log t$. Its growth, if any, is that of $\log \log t$."
    return plot_residual(case, 1, "The residual", caption)
