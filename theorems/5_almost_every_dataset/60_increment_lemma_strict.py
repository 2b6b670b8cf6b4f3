r"""The increment lemma, away from the limit.

For each $\varepsilon_1 > 0$ there are $C_2 > 0$ and $t_2$ such that $t > t_2$ and
$\|P_1 r(t)\| \ge \varepsilon_1$ imply

$$(r(t+1) - r(t)) \cdot r(t) \le -C_2 / t.$$

Some support vector then has $|z_n| \ge \varepsilon_2$, and its term is at most $-C'/t$. The checks
take $C_2 = C'/2$ for the least $\alpha_n$, and count $t$ as large once the bounds of all the other
terms add up to no more than $C_2 / t$. They try $\varepsilon_1 / \|\hat w\| = 1$, $10^{-2}$,
$10^{-4}$ and $10^{-8}$.
"""

from verify.claims import STANDING, Claim, depth_one
from verify.numbers import norm
from verify.papers.soudry2018.increments import steering
from verify.papers.soudry2018.increments.cases import Restoring
from verify.papers.soudry2018.increments.findings import EARLY, below, judge
from verify.papers.soudry2018.increments.states import constructed, iterates

claim = Claim(
    "increment-lemma-strict",
    source="Appendices A.2 and A.5",
    mark="partial",
    uses=[
        "increment-split",
        "increment-drift-term",
        "increment-non-support-term",
        "increment-support-cases",
        "support-projection-bound",
    ],
    assumes=[*STANDING, depth_one],
    examples=[steering.FAR_START, steering.JUST_AHEAD, "generic", "off-span", "near-support"],
    search=steering.SLOW_DEPTH_ONE,
)
claim.formal("AppendixA.Statements.increment_lemma_strict")

LEVELS = {f"ε₁ = 1e-{k}·‖ŵ‖" if k else "ε₁ = ‖ŵ‖": k for k in (0, 2, 4, 8)}


def pulled_back(states, distance=lambda state: state.on_supports):
    strict, unit = Restoring(states[0].path), norm(states[0].path.w_hat[1])

    def test(state):
        for name, k in LEVELS.items():
            if distance(state) >= (epsilon := unit / 10**k):
                reach = epsilon / state.path.spread  # This is ε₂.
                c_2 = (
                    -min(a.lower() for a in state.path.a.values())
                    * reach
                    * (-reach / 2).expm1()
                    / 2
                )
                found = below(name, state.growth, -c_2 / state.clock.logs[0])
                yield found if strict.is_late(state, epsilon) else EARLY

    settled = ""
    if not states[0].constructed and strict.is_late(states[-1], unit):
        settled = "at each horizon that is large for some ε₁, ‖P₁r‖ is already below that ε₁"
    statement = "Δr·r ≤ −C₂/t while ‖P₁r‖ ≥ ε₁"
    return judge(states, test, statement, branches=LEVELS, otherwise=settled)


@claim.check
def the_iterates_are_pulled_back(case):
    return pulled_back(iterates(case))


@claim.step
def so_are_constructed_states(case):
    """These test the lemma on data where the true residual settles before t is large."""
    return pulled_back(constructed(case))


@claim.control(on="off-span")
def the_projection_cannot_be_left_out(case):
    """Nothing pulls back the part of r that is orthogonal to the support vectors."""
    return pulled_back(iterates(case), distance=lambda state: state.size)
