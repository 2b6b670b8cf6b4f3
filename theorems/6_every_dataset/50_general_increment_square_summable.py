r"""The squared increments are summable, on every dataset.

With $r = w - q$,

$$\|\Delta r\|^2 \le 2 \eta^2 \|\nabla \mathcal{L}\|^2 + 2 \|q(t+1) - q(t)\|^2 = \kappa_0(t).$$

The first part is summable by the descent lemma. So is the second: once $L_{M-1} \ge 1$,
$\|q(t+1) - q(t)\| \le C/t$, with
$C = \sum_m \|\hat w_m\| + \sum_{k < m} (m - k) \|\check w_{k,m}\|$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Claim
from verify.numbers import dot, norm, total
from verify.papers.soudry2018.increments import majorants, steering
from verify.papers.soudry2018.increments.findings import below, increments_are_differences, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import iterates
from verify.papers.soudry2018.increments.symbolic import summable

AGAINST = Problem("1,0; 1,1; 2,-10", init="0,5")
"""The slack row pulls against ŵ₂, so the two steps make an obtuse angle and each 2 is needed."""

claim = Claim(
    "general-increment-square-summable",
    source="Appendix C.2",
    mark="re-derived",
    uses=["ansatz", "descent-lemma", "series-power-log"],
    examples=[
        "depth-2",
        "generic",
        "skew-depth-3",
        "mixed-depth-3",
        "depth-4",
        steering.FAR_AHEAD,
        steering.FAR_BEHIND,
        steering.LONG_CORRECTION,
        AGAINST,
    ],
)
claim.formal("AppendixC.Statements.general_increment_square_summable")


def stride(case):
    path = path_of(case)
    levels = total(map(norm, path.w_hat.values()))
    return levels + total((m - k) * norm(w) for (k, m), w in path.w_check.items())


def each_step_is_short(case, gain=0):
    bound = majorants.power_of_t(-1 - gain, stride(case))

    def test(state):
        step, increment = state.moment.step, state.increment
        yield below("the step of q", norm(step), bound.at(state.clock), attained=True)
        kappa = 2 * dot(state.descent, state.descent) + 2 * dot(step, step)
        yield below("the step of r", dot(increment, increment), kappa)

    statement = "‖Δr‖² ≤ κ₀ and ‖q(t + 1) − q(t)‖ ≤ C/t"
    return judge(iterates(case), test, statement, parts=["the step of q", "the step of r"])


@claim.check
def each_squared_increment_has_its_bound(case):
    return each_step_is_short(case)


@claim.step
def the_squared_step_of_the_path_is_summable(case):
    return summable(majorants.power_of_t(-2, stride(case) ** 2), "(C/t)²")


@claim.step
def the_increment_is_the_difference_of_two_iterates(case):
    return increments_are_differences(case)


@claim.control
def a_slightly_faster_decay_is_rejected(case):
    return each_step_is_short(case, gain=Fraction(1, 10**6))
