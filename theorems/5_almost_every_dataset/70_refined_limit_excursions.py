r"""The residual enters every ball around zero, and hardly leaves it.

Let the support vectors span the data, and give $\tilde w$ the part of $w(0)$ that is orthogonal to
it, so that $r = P_1 r$. Fix $\varepsilon_1$, and let $T(s) = \sum_{u \ge s} \|\Delta r(u)\|^2$,
which tends to $0$. For large $s$, as long as $\|r\| \ge \varepsilon_1$,

$$\|r(t)\|^2 \le \|r(s)\|^2 - 2 C_2 \log(t/s) + T(s),$$

so $\|r\|$ must fall below $\varepsilon_1$. An excursion then starts from at most
$\varepsilon_1 + \sqrt{T(s)}$, and its square gains at most $T(s)$. Hence
$\limsup \|r\| \le \varepsilon_1$, for every $\varepsilon_1$.

The checks try $\varepsilon_1 = 1$, $10^{-3}$ and $10^{-6}$, with the descent lemma's bound for $T$.
"""

from fractions import Fraction

from verify import Horizon
from verify.claims import STANDING, Claim, depth_one, support_spans_data
from verify.numbers import ball
from verify.papers.soudry2018 import plots
from verify.papers.soudry2018.increments import steering
from verify.papers.soudry2018.increments.cases import Restoring, later_increments
from verify.papers.soudry2018.increments.findings import EARLY, below, judge
from verify.papers.soudry2018.increments.path import LemmaPath, Moment, path_of
from verify.papers.soudry2018.increments.states import iterates, iterates_at

claim = Claim(
    "refined-limit-excursions",
    source="Appendix A.3",
    mark="partial",
    uses=["increment-lemma-strict", "increment-square-summable", "squared-norm-identity"],
    assumes=[*STANDING, depth_one, support_spans_data],
    examples=[
        steering.FAR_START,
        steering.FAR_AHEAD,
        "generic",
        "non-unique",
        "near-support",
        "slow-mode",
    ],
    search=steering.SLOW_DEPTH_ONE,
)
claim.formal("AppendixA.Statements.refined_limit_excursions")

FALLING, ENTERING, STAYING = "falls towards the ball", "enters the ball", "stays near the ball"


def falls_and_stays(states):
    strict = Restoring(states[0].path)

    def test(state):
        before = state.previous
        for epsilon in (ball(10) ** -k for k in (0, 3, 6) if before is not None):
            if not (strict.is_late(before, epsilon) and strict.is_late(state, epsilon)):
                yield EARLY
                continue
            gain = later_increments(before)
            fall = 2 * strict.constant(epsilon) * (state.clock.logs[1] - before.clock.logs[1])
            outside, excursion = before.size * before.size - fall, (epsilon + gain.sqrt()) ** 2
            branch = FALLING if state.size >= epsilon else ENTERING
            branch = STAYING if before.size < epsilon else branch
            yield below(branch, state.size * state.size, outside.max(excursion) + gain)

    statement = "‖r‖² falls by 2C₂·log(t/s) until it is near ε₁², and stays there"
    return judge(states, test, statement, branches=[FALLING, ENTERING, STAYING])


@claim.check
def the_residual_falls_into_each_ball_and_stays(case):
    """Between distant horizons ‖r‖ falls by much more than it must, so single steps are added."""
    states = list(iterates(case))
    for t in (10**12, 10**20):
        if states[-1].t > Horizon(t):
            states.insert(
                0, iterates_at(case, (Moment(path_of(case), Horizon(t + k)) for k in (0, 1)))[-1]
            )
    return falls_and_stays(sorted(states, key=lambda state: state.t))


@claim.control(on="generic")
def a_slightly_shifted_offset_is_rejected(case):
    shifted = LemmaPath(case.path.moved(case.geometry.w_hat, Fraction(1, 10**5)))
    return falls_and_stays(iterates_at(case, shifted.moments))


@claim.control(on="off-span")
def the_rank_condition_is_needed(case):
    return falls_and_stays(iterates(case))


@claim.plot()
def the_residual_and_the_room_for_an_excursion(case):
    return plots.sizes(
        iterates(case),
        "The residual, and how far an excursion can go",
        "length",
        terms={"‖r(t)‖": lambda state: state.size},
        bounds={"√T(t)": lambda state: later_increments(state).sqrt()},
        caption=r"All the steps from $t$ on can add at most $T(t)$ to $\|r\|^2$.",
    )
