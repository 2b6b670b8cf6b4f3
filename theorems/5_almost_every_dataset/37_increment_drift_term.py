r"""The first term of the increment is small.

The term (I) $= (\hat w \cdot r)(1/t - \log(1 + 1/t))$ is at most
$\max(\hat w \cdot P_1 r, 0) / (2 t^2)$, which is $O(t^{-2})$ while $P_1 r$ is bounded. It is always
$o(1/t)$, because $\hat w \cdot r = o(t)$. Explicitly, if $E$ is the descent lemma's bound on the
sum of the squared steps,

$$\hat w \cdot r(t) \le \hat w \cdot (w(0) - \tilde w) + \|\hat w\| \sqrt{E t}.$$
"""

from fractions import Fraction

from verify.claims import STANDING, Claim, depth_one
from verify.numbers import ball, balls, dot, norm
from verify.papers.soudry2018.increments import steering
from verify.papers.soudry2018.increments.findings import below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import descent_energy, iterates

claim = Claim(
    "increment-drift-term",
    source="Appendix A.5",
    mark="partial",
    uses=["increment-split", "ineq-log-increment", "descent-lemma"],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.JUST_AHEAD,
        steering.FAR_AHEAD,
        steering.FAR_START,
        "generic",
        "off-span",
        "non-unique",
    ],
)
claim.formal("AppendixA.Statements.increment_drift_term")

BEHIND, AHEAD = "ŵ·r ≤ 0", "ŵ·r > 0"


def drift_is_bounded(case, share=1):
    def test(state):
        ahead, t = dot(state.path.w_hat[1], state.r), state.clock.logs[0]
        bound = ball(share) * ahead.max(0) / (2 * t**2)
        yield below(AHEAD if ahead > 0 else BEHIND, state.drift_term, bound, attained=True)

    return judge(iterates(case), test, "(I) ≤ max(ŵ·r, 0)/(2t²)", branches=[BEHIND, AHEAD])


@claim.check
def the_term_has_its_bound(case):
    return drift_is_bounded(case)


@claim.check
def the_residual_grows_at_most_like_the_root_of_t(case):
    path, start = path_of(case), case.problem.init
    w_hat, energy = path.w_hat[1], descent_energy(path, balls(start))
    head = ball(path.tail.rate * dot(case.geometry.w_hat, start)) - dot(w_hat, path.w_tilde)

    def test(state):
        bound = head + norm(w_hat) * (energy * state.clock.logs[0]).sqrt()
        yield below("growth", dot(w_hat, state.r), bound)

    return judge(iterates(case), test, "ŵ·r ≤ ŵ·(w(0) − w̃) + ‖ŵ‖·√(E·t)")


@claim.control
def a_slightly_smaller_constant_is_rejected(case):
    return drift_is_bounded(case, share=Fraction(999, 1000))
