r"""The cases for a support vector's term.

Fix $C_0 > 0$ and $\varepsilon_2 > 0$. For large $t$, the term
$(\alpha_n / t)(\gamma_n e^{-z_n} - 1) z_n$ of (III) is at most:

- $C_0 \alpha_n (\alpha_n / \eta)^{\mu_+} t^{-1 - 1.5 \mu_+}$, if $0 \le z_n \le C_0 t^{-\mu_+/2}$;
- $0$, if $z_n$ is above that;
- $C_0 \alpha_n t^{-1 - 0.5 \mu_-}$, if $-C_0 t^{-\mu_-/2} \le z_n < 0$;
- $0$, if $z_n$ is below that. The proof splits this case on whether $e^{-z_n}$ exceeds a constant;
- $-C'/t$ with $C' = \alpha_n \varepsilon_2 (1 - e^{-\varepsilon_2/2})$, if
  $|z_n| \ge \varepsilon_2$.

The checks take $C_0 = 1$, $\varepsilon_2 = 1/10$ and the constant $2$, and $\mu = 1$ where the loss
allows any. They count $t$ as large once the tail's bounds keep $|\gamma_n - 1|$ below $1/4$, and
$|\log \gamma_n|$ below $|z_n|/2$ in each case that is not small.
"""

from fractions import Fraction

import sympy as sp

from verify.claims import STANDING, Claim, all_of, depth_one
from verify.numbers import ball
from verify.papers.soudry2018 import plots
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.findings import EARLY, UNRESOLVED, below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable
from verify.proofs import follows

claim = Claim(
    "increment-support-cases",
    source="Appendix A.5",
    mark="partial",
    uses=["increment-split", "tail-factor-bounds", "ineq-exp-quadratic", "ineq-exp-tangent"],
    assumes=[*STANDING, depth_one],
    examples=[
        steering.FAR_START,
        steering.JUST_AHEAD,
        steering.JUST_BEHIND,
        steering.ABOVE,
        steering.SLOWLY_BELOW,
        "generic",
        "non-unique",
    ],
    search=steering.SLOW_DEPTH_ONE,
)
claim.formal("AppendixA.Statements.increment_support_cases")

AWAY = ("z ≥ ε₂", "z ≤ −ε₂")


def small_cases(path, row):
    alpha, mu = path.a[row.index], path.mu_plus
    excess = (alpha / ball(path.eta)) ** ball(mu)
    return {
        cases.Branch.SMALL_POSITIVE: majorants.power_of_t(-1 - 3 * mu / 2, alpha * excess),
        cases.Branch.SMALL_NEGATIVE: majorants.power_of_t(-1 - path.mu_minus / 2, alpha),
    }


def table(states, small_share=1):
    def test(state):
        epsilon = ball(Fraction(1, 10))
        for support in cases.supports(state):
            term, branch = support.term.value, support.branch()
            small = small_cases(state.path, support.row).get(branch)
            bound = small_share * small.at(state.clock) if small else ball(0)
            found = below(branch, term, bound) if branch else UNRESOLVED
            yield found if support.is_late else EARLY
            if abs(support.z) >= epsilon:
                force = -state.path.a[support.row.index] * epsilon * (-epsilon / 2).expm1()
                found = below(AWAY[bool(support.z < 0)], term, -force / state.clock.logs[0])
                yield found if support.is_restoring(epsilon) else EARLY

    branches = [*cases.Branch, *AWAY]
    return judge(states, test, "each support term has its case's bound", branches=branches)


def bounded_case(case, **split):
    def test(state):
        return cases.factor_in_bounded_case(state, state.path.mu_minus, **split)

    statement = "1 − γ ≤ (2α/(ηt))^μ₋ in the first half of the fourth case"
    return judge(iterates(case), test, statement, otherwise="no iterate falls in this case")


@claim.check
def each_term_has_the_bound_of_its_case(case):
    return table(iterates(case))


@claim.step
def so_has_each_term_at_constructed_states(case):
    return table(constructed(case))


@claim.step
def the_split_of_the_fourth_case_bounds_the_tail_factor(case):
    return bounded_case(case)


@claim.step
def each_case_gives_its_bound_for_every_z():
    """Here h is the threshold, δ bounds |γ − 1|, and s = exp(−ε₂/2). E stands for exp(−z)."""
    z = sp.Symbol("z", real=True)
    e, gamma, h, delta, s, epsilon = sp.symbols("E gamma h delta s epsilon", positive=True)
    term, near = (gamma * e - 1) * z, [gamma <= 1 + delta, gamma >= 1 - delta]
    away = [s < 1, delta <= 1 - s, *near]
    rows = {
        "0 ≤ z ≤ h": (delta * h, [z >= 0, z <= h, *near]),
        "z > h": (0, [z > h, delta <= h / 2, *near]),
        "−h ≤ z < 0": (h, [z >= -h, z < 0]),
        "z < −h with E < 2": (0, [z < -h, h <= 1, delta <= h / 4, *near]),
        "z < 0 with E ≥ 2": (0, [z < 0, e >= 2, 4 * gamma >= 3]),
        "z ≥ ε₂": (-epsilon * (1 - s), [z >= epsilon, e <= s**2, *away]),
        "z ≤ −ε₂": (-epsilon * (1 - s), [z <= -epsilon, e * s**2 >= 1, *away]),
    }
    tangents = [e >= 1 - z, e * (1 + z) <= 1]
    return all_of(
        *(
            follows(term <= bound, f"the bound holds for {name}", given=[*given, *tangents])
            for name, (bound, given) in rows.items()
        )
    )


@claim.step
def the_bounds_are_summable(case):
    return summable(majorants.support_cases(path_of(case)), "the sum of the bounds")


@claim.control(on=steering.JUST_BEHIND)
def the_small_cases_cannot_be_bounded_by_zero(case):
    """True of the exponential loss. With the logistic loss a term is positive near z = 0."""
    return table(iterates(case), small_share=0)


@claim.control
def the_printed_split_on_exp_z_is_rejected(case):
    """For z < 0 the condition exp(z) < 2 always holds, and so bounds nothing."""
    return bounded_case(case, split_on=lambda z: z.exp())


@claim.plot()
def the_residuals_against_the_threshold(case):
    def extreme(choose):
        return lambda state: choose((term.z for term in state.supports), key=lambda z: z.mid())

    threshold = majorants.small_width(path_of(case).mu)
    return plots.sizes(
        iterates(case),
        "Which case applies",
        "size of z",
        terms={"the greatest z": extreme(max), "the least z": extreme(min)},
        bounds={"C₀·t^(−μ/2)": lambda state: threshold.at(state.clock)},
        caption=r"A support vector's $z_n$ is small below the dashed line. A mode that decays more "
        r"slowly than $t^{-\mu/2}$ keeps it above the line for ever.",
    )
