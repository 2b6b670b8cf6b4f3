r"""The increment lemma, on every dataset.

There are summable $\kappa_1, \kappa_2 \ge 0$ such that for large $t$,

$$(r(t+1) - r(t)) \cdot r(t) \le \kappa_1(t) \|r(t)\| + \kappa_2(t).$$

With $W_n = \eta e^{-x_n \cdot q}$, the left side is exactly

$$(D + dq/dt - \Delta q) \cdot r + \sum_{n \in \cup S_m} W_n (\gamma_n e^{-z_n} - 1) z_n
+ \sum_{n \in \cup S^+_m} W_n \gamma_n e^{-z_n} z_n.$$

The checks take for $\kappa_1$ the bounds on $D$ and on $\Delta q - dq/dt$, and for $\kappa_2$ the
bounds on the two sums. They count $t$ as large once the conditions of all four hold.
"""

from verify import Problem
from verify.claims import Claim, all_of
from verify.numbers import dot, norm
from verify.papers.soudry2018 import plots
from verify.papers.soudry2018.increments import cases, majorants
from verify.papers.soudry2018.increments.findings import EARLY, below, equal, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable

LONG_STEP = Problem("1", loss="exp", step=8, init="2")
"""κ₂ shrinks with the square of the step, so here the lag in κ₁ is most of the bound."""

claim = Claim(
    "general-increment-lemma",
    source="Appendices C.2 and C.3",
    mark="partial",
    uses=[
        "ansatz-defect-summable",
        "ansatz-derivative-bounds",
        "general-support-cases",
        "general-non-support-term",
    ],
    examples=[
        "depth-2",
        "generic",
        "off-span",
        "psi",
        "skew-depth-3",
        "mixed-depth-3",
        "depth-4",
        LONG_STEP,
    ],
)
claim.formal("AppendixC.Statements.general_increment_lemma")


def kappas(case):
    path = path_of(case)
    supports = (majorants.restoring_excess(path, row) for row in path.supports)
    kappa_2 = sum(supports, majorants.slack_weights(path).times(2))
    return majorants.defect_length(path) + majorants.lag_length(path), kappa_2


def stays_below(states, kappa_1, kappa_2):
    def test(state):
        late = state.moment.is_near_leading_weights and cases.slack_is_late(state)
        if late and all(support.is_in_tail for support in cases.supports(state)):
            bound = kappa_1.at(state.clock) * state.size + kappa_2.at(state.clock)
            yield below("Δr·r > 0" if state.growth > 0 else "any other", state.growth, bound)
        else:
            yield EARLY

    return judge(states, test, "Δr·r ≤ κ₁·‖r‖ + κ₂")


@claim.check
def the_iterates_obey_the_bound(case):
    return stays_below(iterates(case), *kappas(case))


@claim.step
def so_do_constructed_states(case):
    return stays_below(constructed(case), *kappas(case))


@claim.step
def the_three_terms_add_up_to_a_step_of_gradient_descent(case):
    def test(state):
        step = state.moment.step
        scale = (norm(state.descent) + norm(step)) * state.size
        yield equal("the identity", dot(state.descent - step, state.r), state.growth, scale)

    return judge(iterates(case), test, "the three terms add up to (−η·∇𝓛 − Δq)·r")


@claim.step
def both_kappas_are_summable(case):
    return all_of(*map(summable, kappas(case), ("κ₁", "κ₂")))


@claim.control
def the_defect_cannot_be_left_out_of_kappa_1(case):
    """At depth 1 it can, which is why Appendix A has a power of t for its bound."""
    return stays_below(iterates(case), majorants.lag_length(path_of(case)), kappas(case)[1])


@claim.plot()
def the_increment_against_its_bound(case):
    kappa_1, kappa_2 = kappas(case)

    def bound(state):
        return kappa_1.at(state.clock) * state.size + kappa_2.at(state.clock)

    return plots.sizes(
        iterates(case),
        "The increment against its bound",
        "size of the term / g_M",
        terms={
            "defect and drift": lambda state: state.drift_term / state.clock.slopes[-1],
            "support vectors": lambda state: state.support_term / state.clock.slopes[-1],
            "slack rows": lambda state: state.slack_term / state.clock.slopes[-1],
        },
        bounds={"κ₁·‖r‖ + κ₂": lambda state: bound(state) / state.clock.slopes[-1]},
        caption=r"The terms of $\Delta r \cdot r$ along gradient descent, drawn without their "
        "signs: a negative term may be larger than the bound.",
    )
