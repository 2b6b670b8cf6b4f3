r"""The rows off the support add a summable term.

Once $\gamma_n \le 2$ on each of those rows, which is so for all large $t$, the term (II) of the
increment is at most

$$2 \eta t^{-\theta} \sum_{n \notin S} e^{-\tilde w \cdot x_n}.$$
"""

from fractions import Fraction

from verify.claims import STANDING, Claim, depth_one, inapplicable
from verify.numbers import ball, total
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.findings import EARLY, below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import iterates
from verify.papers.soudry2018.increments.symbolic import summable

claim = Claim(
    "increment-non-support-term",
    source="Appendix A.5",
    mark="re-derived",
    uses=["increment-split", "ineq-x-exp", "tail-factor-bounds"],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.SLOW_SLACK,
        steering.HEAVY_SLACK,
        "generic",
        "off-span",
        "near-slack",
        "iris",
    ],
)
claim.formal("AppendixA.Statements.increment_non_support_term")

NO_SLACK = inapplicable("every row is a support vector, so (II) is an empty sum")


def bound(case):
    path = path_of(case)
    offsets = path.rows * path.w_tilde
    weights = total((-offsets[row.index, 0]).exp() for row in path.slack)
    return majorants.power_of_t(-case.geometry.levels[0].theta, 2 * ball(path.eta) * weights)


def stays_below(case, majorant):
    def test(state):
        found = below("(II)", state.slack_term, majorant.at(state.clock))
        yield found if cases.slack_is_late(state) else EARLY

    return judge(iterates(case), test, "(II) ≤ 2η·t^(−θ)·Σ exp(−w̃·x)")


@claim.check
def the_term_has_its_bound(case):
    return stays_below(case, bound(case)) if path_of(case).slack else NO_SLACK


@claim.step
def the_bound_is_summable(case):
    return summable(bound(case), "the bound") if path_of(case).slack else NO_SLACK


@claim.control
def a_slightly_larger_theta_is_rejected(case):
    return stays_below(case, bound(case).times(power=Fraction(-1, 1000)))
