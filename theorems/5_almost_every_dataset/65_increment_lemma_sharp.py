r"""The increment lemma with a better exponent.

With $\kappa = t \log(1 + 1/t)$, the terms (I) and (III) add up to

$$\frac{1}{t} \sum_{n \in S} \alpha_n (\gamma_n e^{-z_n} - \kappa) z_n.$$

A term of this sum is positive only for $z_n$ between $0$ and $\log(\gamma_n / \kappa)$. Once
$t \ge 2$ and $|\gamma_n - 1| \le 1/4$ it is at most $(4/3) \alpha_n (\gamma_n - \kappa)^2 / t$. So
the increment lemma needs no cases, and holds with
$\nu = \min(\theta, 1 + 2 \mu_+, 1 + 2 \mu_-, 3)$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import STANDING, Claim, depth_one
from verify.numbers import ball, total
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.findings import EARLY, below, equal, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable

claim = Claim(
    "increment-lemma-sharp",
    source="Appendix A.5",
    mark="extension",
    uses=["ineq-perturbed-restoring", "increment-split", "increment-non-support-term"],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.JUST_AHEAD,
        steering.SLOW_SLACK,
        steering.FAR_START,
        steering.FAST_TAIL,
        Problem("1", loss="exp", step="8/3", init="1"),
        "generic",
        "non-unique",
    ],
)
claim.formal("AppendixA.Statements.increment_lemma_sharp")


def term_bound(path, row):
    """|γ − κ| is at most the tail's bound on |γ − 1|, plus 1 − κ ≤ 1/(2t)."""
    gap = majorants.tail_reach(path, row) + ball(Fraction(1, 2))
    return majorants.power_of_t(-1 - 2 * min(path.mu, 1), 4 * row.ceiling * gap * gap / 3)


def bound(path):
    supports = (term_bound(path, row) for row in path.supports)
    return sum(supports, majorants.slack_weights(path).times(2)).single_power()


def merged(state):
    """Each support vector's share of (I) + (III). Here 1 − κ is −t times the lag of log t."""
    shortfall = -state.clock.logs[0] * state.clock.lags[1]
    return [(term.force + term.weight * shortfall) * term.z for term in state.supports]


def stays_below(states, gain=0):
    path = states[0].path
    whole = bound(path).times(power=-gain)
    each = [term_bound(path, row).times(power=-gain) for row in path.supports]

    def test(state):
        in_tail = all(support.is_in_tail for support in cases.supports(state))
        if not (in_tail and cases.slack_is_late(state) and state.clock.logs[0] >= 2):
            yield EARLY
            return
        yield below("Δr·r", state.growth, whole.at(state.clock))
        for term, majorant in zip(merged(state), each, strict=True):
            branch = "a positive term" if term > 0 else "any other term"
            yield below(branch, term, majorant.at(state.clock))

    return judge(states, test, "Δr·r and each merged term have the sharper bound", parts=["Δr·r"])


@claim.check
def the_iterates_obey_the_bound(case):
    return stays_below(iterates(case))


@claim.step
def so_do_constructed_states(case):
    """An iterate only passes through the z where a term is greatest. These states sit there."""
    return stays_below(constructed(case))


@claim.step
def the_two_terms_merge(case):
    def test(state):
        scale = abs(state.drift_term) + total(abs(term.value) for term in state.supports)
        both = state.drift_term + state.support_term
        yield equal("the identity", total(merged(state)), both, scale)

    return judge(iterates(case), test, "(I) + (III) = Σ α·(γ·exp(−z) − κ)·z/t")


@claim.step
def the_bound_is_summable(case):
    return summable(bound(path_of(case)), "the bound")


@claim.control
def an_exponent_slightly_above_three_is_rejected(case):
    return stays_below(constructed(case), gain=Fraction(1, 100))
