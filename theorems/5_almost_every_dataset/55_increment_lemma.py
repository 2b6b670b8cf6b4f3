r"""The increment lemma.

There are $C_1$ and $t_1$ such that for $t > t_1$,

$$(r(t+1) - r(t)) \cdot r(t) \le C_1 t^{-\nu}, \quad
\nu = \min(\theta, 1 + 1.5 \mu_+, 1 + 0.5 \mu_-, 2) > 1.$$

While $\|P_1 r\| < 1$, the three terms' bounds add up to

$$C_1 = \frac{\|\hat w\|}{2} + 2 \eta \sum_{n \notin S} e^{-\tilde w \cdot x_n}
+ \sum_{n \in S} \alpha_n (1 + (\alpha_n / \eta)^{\mu_+}).$$

Otherwise the strict form of the lemma makes the left side negative. The checks count $t$ as large
once the conditions of the lemmas that are used hold.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import STANDING, Claim, depth_one
from verify.numbers import ball, norm, total
from verify.papers.soudry2018 import plots
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.cases import Restoring
from verify.papers.soudry2018.increments.findings import EARLY, below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable

CROWDED = Problem("1,1,0; 1,-10,0; 1.1,60,1e-6", init="0,0,1e6")
"""The slack row has z near 1 for ever, and its weight K is most of C₁."""

claim = Claim(
    "increment-lemma",
    source="Appendices A.2 and A.5",
    mark="partial",
    uses=[
        "increment-split",
        "increment-drift-term",
        "increment-non-support-term",
        "increment-support-cases",
        "increment-lemma-strict",
    ],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.SLOW_SLACK,
        steering.FAR_START,
        steering.ABOVE,
        steering.SLOWLY_ABOVE,
        steering.SLOWLY_BELOW,
        steering.FAST_TAIL,
        steering.SLOWLY_ABOVE.replace(step="1e-12"),
        CROWDED,
        "4",
        "generic",
        "off-span",
        "non-unique",
        "iris",
    ],
)
claim.formal("AppendixA.Statements.increment_lemma", "AppendixA.Statements.depth_one_run_exists")

NEAR, FAR = "‖P₁r‖ < 1", "‖P₁r‖ ≥ 1"


def bound(case):
    path = path_of(case)
    theta, eta = case.geometry.levels[0].theta, ball(path.eta)
    nu = min(theta or 2, 1 + 3 * path.mu_plus / 2, 1 + path.mu_minus / 2, 2)
    offsets = path.rows * path.w_tilde
    slack = 2 * eta * total((-offsets[row.index, 0]).exp() for row in path.slack)
    supports = total(a * (1 + (a / eta) ** ball(path.mu_plus)) for a in path.a.values())
    return majorants.power_of_t(-nu, norm(path.w_hat[1]) / 2 + slack + supports)


def stays_below(states, majorant):
    strict = Restoring(states[0].path)

    def test(state):
        if state.on_supports < 1:
            supports = cases.supports(state)
            branch, late = NEAR, cases.slack_is_late(state) and all(s.is_late for s in supports)
        else:
            branch, late = FAR, state.on_supports >= 1 and strict.is_late(state, ball(1))
        yield below(branch, state.growth, majorant.at(state.clock)) if late else EARLY

    return judge(states, test, "Δr·r ≤ C₁·t^(−ν)", branches=[NEAR, FAR])


@claim.check
def the_iterates_obey_the_bound(case):
    return stays_below(iterates(case), bound(case))


@claim.step
def so_do_constructed_states(case):
    return stays_below(constructed(case), bound(case))


@claim.step
def the_bound_is_summable(case):
    return summable(bound(case), "C₁·t^(−ν)")


@claim.control
def a_slightly_larger_exponent_is_rejected(case):
    return stays_below(iterates(case), bound(case).times(power=Fraction(-1, 100)))


@claim.plot()
def the_three_terms(case):
    majorant = bound(case)
    return plots.sizes(
        iterates(case),
        "The three terms of the increment",
        "t × size of the term",
        terms={
            "(I) drift": lambda state: state.drift_term * state.clock.logs[0],
            "(II) other rows": lambda state: state.slack_term * state.clock.logs[0],
            "(III) support vectors": lambda state: state.support_term * state.clock.logs[0],
        },
        bounds={"C₁·t^(−ν)": lambda state: majorant.at(state.clock) * state.clock.logs[0]},
        caption=r"The terms of $\Delta r \cdot r$ along gradient descent. Each is multiplied by "
        "$t$, and drawn without its sign: a negative term may be larger than the bound.",
    )
