r"""The proof for gradient flow on the exponential loss.

Along the flow,

$$\frac{1}{2} \frac{d}{dt} \|r\|^2 = \frac{1}{t} \sum_{n \in S} \alpha_n (e^{-z_n} - 1) z_n
+ \eta \sum_{n \notin S} t^{-\hat w \cdot x_n} e^{-\tilde w \cdot x_n} e^{-z_n} z_n.$$

The first sum is not positive. For $t \ge 1$ the second is at most $K t^{-\theta}$, with
$K = \eta \sum_{n \notin S} e^{-\tilde w \cdot x_n}$. So for $t \ge t_1 \ge 1$,

$$\|r(t)\|^2 \le \|r(t_1)\|^2 + \frac{2 K t_1^{1 - \theta}}{\theta - 1}.$$

The checks run that flow with the problem's data, step and start, whatever its own loss.
"""

from fractions import Fraction

from verify import Horizon, Problem
from verify.claims import Claim, depth_one, separable, two_classes
from verify.numbers import ball, dot, norm
from verify.papers.soudry2018.increments import majorants, steering
from verify.papers.soudry2018.increments.findings import below, equal, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import iterates_at

PUSHED = Problem("1,0; 1.1,0.01", step=1, init="0,100")
"""The slack row keeps z near 1, where its term is greatest, and no support pulls that back."""

claim = Claim(
    "gradient-flow-case",
    source="Appendix A.1",
    mark="re-derived",
    uses=["residual-definition", "ineq-restoring", "ineq-x-exp", "non-support-margin"],
    assumes=[separable, two_classes, depth_one],
    examples=[steering.SLOW_SLACK, steering.FAR_START, "generic", "non-unique", PUSHED],
)
claim.formal("AppendixA.Statements.gradient_flow_case")


def early_iterates(flow):
    """No other claim shares this run, so it is kept short."""
    return iterates_at(flow, (m for m in path_of(flow).moments if m.t <= Horizon(1, 1000)))


def flow_iterates(case):
    return case.variant(loss="exp", optimizer="flow").shared(early_iterates)


def grows_little(case, gain=0):
    states, theta = flow_iterates(case), case.geometry.levels[0].theta
    integral = majorants.slack_weights(states[0].path)
    if theta is not None:
        integral = integral.times(2 / (theta - 1), power=1 - gain)

    def test(state):
        if (before := state.previous) is not None:
            allowed = before.size * before.size + integral.at(before.clock)
            yield below("one horizon to the next", state.size * state.size, allowed)

    return judge(states, test, "‖r(t)‖² ≤ ‖r(t₁)‖² + 2K·t₁^(1−θ)/(θ − 1)")


@claim.check
def the_residual_grows_by_at_most_the_integral(case):
    return grows_little(case)


@claim.step
def the_derivative_is_the_two_sums_and_each_has_its_bound(case):
    states = flow_iterates(case)
    slack = majorants.slack_weights(states[0].path)

    def test(state):
        derivative = dot(state.descent - state.moment.slope, state.r)
        scale = (norm(state.descent) + norm(state.moment.slope)) * state.size
        yield equal("the identity", derivative, state.support_term + state.slack_term, scale)
        yield below("the first sum", state.support_term, ball(0))
        if state.slack:
            yield below("the second sum", state.slack_term, slack.at(state.clock))

    statement = "ṙ·r is a sum that is ≤ 0 plus one that is ≤ K·t^(−θ)"
    return judge(states, test, statement, parts=["the identity", "the first sum"])


@claim.control
def a_slightly_larger_theta_is_rejected(case):
    return grows_little(case, gain=Fraction(1, 30))
