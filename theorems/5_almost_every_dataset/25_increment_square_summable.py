r"""The squared increments of the residual are summable.

One step changes $r$ by $\Delta r = -\eta \nabla \mathcal{L} - \hat w \log(1 + 1/t)$. The cross term
in its square is negative, since $\hat w \cdot \nabla \mathcal{L} < 0$. So

$$\|\Delta r\|^2 \le \eta^2 \|\nabla \mathcal{L}(w(t))\|^2 + \|\hat w\|^2 / t^2.$$

By the descent lemma $\sum_t \|\Delta r\|^2$ is finite, and $\|r(t+1)\| - \|r(t)\| \to 0$.
"""

from fractions import Fraction

from verify.claims import STANDING, Claim, depth_one
from verify.numbers import ball, dot, total
from verify.papers.soudry2018.increments import steering
from verify.papers.soudry2018.increments.cases import later_increments
from verify.papers.soudry2018.increments.findings import below, increments_are_differences, judge
from verify.papers.soudry2018.increments.states import consecutive, iterates

claim = Claim(
    "increment-square-summable",
    source="Appendix A.2",
    mark="re-derived",
    uses=["residual-definition", "descent-lemma", "ineq-log"],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.FAR_AHEAD,
        steering.FAR_BEHIND,
        steering.FAR_START,
        "generic",
        "off-span",
        "non-unique",
    ],
)
claim.formal("AppendixA.Statements.increment_square_summable")


def square(vector):
    return dot(vector, vector)


def each_step_is_short(case, share=1):
    def test(state):
        predicted = square(state.path.w_hat[1]) * state.clock.monomial(-2)
        bound = square(state.descent) + ball(share) * predicted
        yield below("one step", square(state.increment), bound, attained=True)

    return judge(iterates(case), test, "‖Δr‖² ≤ η²·‖∇𝓛‖² + ‖ŵ‖²/t²")


@claim.check
def each_squared_increment_has_its_bound(case):
    return each_step_is_short(case)


@claim.step
def the_increment_is_the_difference_of_two_iterates(case):
    return increments_are_differences(case)


@claim.step
def partial_sums_stay_below_the_bound_on_the_whole_sum(case):
    run = consecutive(case)

    def test(state):
        later = total(square(other.increment) for other in run if other.t >= state.t)
        yield below("a partial sum", later, later_increments(state))

    return judge(run, test, "Σ‖Δr‖² from t on is at most η·𝓛/(1 − Bη/2) + ‖ŵ‖²·(1/t + 1/t²)")


@claim.control
def a_slightly_smaller_constant_is_rejected(case):
    return each_step_is_short(case, share=Fraction(999, 1000))
