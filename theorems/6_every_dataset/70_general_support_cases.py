r"""The cases for a support vector's term, at every level.

For $n \in S_m$, let $\Gamma = a_n g_m \varphi (\gamma_n \psi e^{-z_n} - 1) z_n$. For large $t$ it
is at most $(3/2) a_n g_m$ times:

- $C_0 t^{-\mu_+/2}$, if $0 \le z_n \le C_0 t^{-\mu_+/2}$;
- $C_0 t^{-\mu_-/2}$, if $-C_0 t^{-\mu_-/2} \le z_n < 0$;
- $2C / L_{m-1}$, if $m \ge 2$ and $|z_n|$ is below that, with the $C$ of
  `support-weight-factorisation`, for which $|\log \psi| \le C / L_{m-1}$;
- $0$ otherwise.

All are summable. The checks take $C_0 = 1$. They count $t$ as large as in Appendix A.5, and once
$\varphi \le 3/2$ and $C / L_{m-1} \le 1/4$.

One bound can replace the table, which is our extension. With $\mu = \min(\mu_+, \mu_-)$,

$$\eta e^{-x_n \cdot q} (\gamma_n e^{-z_n} - 1) z_n \le C' t^{-1 - 2 \mu}.$$
"""

from fractions import Fraction

from verify.claims import Claim
from verify.numbers import ball
from verify.papers.soudry2018.increments import cases, majorants, steering
from verify.papers.soudry2018.increments.clock import expm1
from verify.papers.soudry2018.increments.findings import EARLY, UNRESOLVED, below, judge
from verify.papers.soudry2018.increments.path import path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable

SLOW_TAIL = steering.FAR_START.replace(loss="2*log(1 + exp(-u/2)) - 2/(1 + exp(u/2))")
"""Here −ℓ′ = 1/(1 + exp(u/2))², so 1 − γ is about 2·exp(−u/2), and μ₋ is below 1/2."""

claim = Claim(
    "general-support-cases",
    source="Appendix C.3",
    mark="partial",
    uses=["support-weight-factorisation", "ineq-perturbed-restoring", "tail-factor-bounds"],
    examples=[
        "psi",
        "depth-2",
        "mixed-depth-3",
        steering.FAR_START,
        steering.JUST_AHEAD,
        steering.JUST_BEHIND,
        SLOW_TAIL,
        steering.LONG_CORRECTION,
    ],
    search=steering.SLOW_ANY_DEPTH,
)
claim.formal(
    "AppendixC.Statements.general_support_cases",
    "AppendixC.Statements.general_support_cases_exponents",
)


WITHIN_PSI = "|z| ≤ C/L_(m−1), m ≥ 2"


def bounds(path, row):
    """The bound of each case that has one: (3/2)·a·g_m times the case's greatest |z|."""
    weight, slope = 3 * path.a[row.index] / 2, [-1] * (row.level - 1)
    found = {
        cases.Branch.SMALL_POSITIVE: ((-1 - path.mu_plus / 2, *slope), weight),
        cases.Branch.SMALL_NEGATIVE: ((-1 - path.mu_minus / 2, *slope), weight),
    }
    if row.level > 1:
        found[WITHIN_PSI] = ((*slope, -2), weight * 2 * row.lower_reach)
    return {name: majorants.Majorant([term]) for name, term in found.items()}


def table(states, allow_psi=True):
    """Γ ≤ 0 once |z| is above 2·|log γ| and 2·|log ψ|. Without ``allow_psi``, ψ is forgotten."""

    def test(state):
        moment = state.moment
        for support in cases.supports(state):
            row, z, branch = support.row, support.z, support.branch()
            phi, own = moment.log_phi(row).exp(), bounds(state.path, row)
            near = 2 * row.lower_reach / state.clock.logs[row.level - 1]
            if not (support.is_late and 2 * phi <= 3 and 2 * near <= 1):
                yield EARLY
            elif branch is None or (branch not in own and abs(z).overlaps(near)):
                yield UNRESOLVED
            else:
                name = WITHIN_PSI if allow_psi and branch not in own and abs(z) < near else branch
                excess = expm1(support.term.log_factor + moment.log_psi(row) - z)
                bound = own[name].at(state.clock) if name in own else ball(0)
                yield below(name, moment.leading_weight(row) * phi * excess * z, bound)

    return judge(states, test, "each Γ has its case's bound", branches=[*cases.Branch, WITHIN_PSI])


def one_bound(case, states, gain=0):
    path = path_of(case)
    bounds = [majorants.restoring_excess(path, row).times(power=-gain) for row in path.supports]

    def test(state):
        for support, bound in zip(cases.supports(state), bounds, strict=True):
            value = support.term.value
            branch = "a positive term" if value > 0 else "any other term"
            yield below(branch, value, bound.at(state.clock)) if support.is_in_tail else EARLY

    return judge(states, test, "each support term is at most C′·t^(−1−2μ)")


def bounded_case(case, mu):
    def test(state):
        return cases.factor_in_bounded_case(state, mu)

    statement = f"1 − γ ≤ (2·exp(−x·q))^({mu}) for z < 0 that is not small, with exp(−z) < 2"
    return judge(iterates(case), test, statement, otherwise="no iterate falls in this case")


@claim.check
def each_term_has_the_bound_of_its_case(case):
    return table(iterates(case))


@claim.step
def so_has_each_term_at_constructed_states(case):
    return table(constructed(case))


@claim.step
def the_tail_factor_is_near_one_in_the_bounded_negative_case(case):
    return bounded_case(case, path_of(case).mu_minus)


@claim.step
def the_bounds_are_summable(case):
    path = path_of(case)
    each = [bound for row in path.supports for bound in bounds(path, row).values()]
    return summable(sum(each[1:], each[0]), "the sum of the bounds")


@claim.check
def one_bound_replaces_the_table(case):
    return one_bound(case, iterates(case))


@claim.step
def it_does_so_at_constructed_states(case):
    return one_bound(case, constructed(case))


@claim.control(on=steering.JUST_BEHIND)
def a_slightly_larger_exponent_is_rejected(case):
    return one_bound(case, constructed(case), gain=Fraction(1, 100))


@claim.control(on="psi")
def the_case_for_psi_cannot_be_left_out(case):
    """It could be, for z > 0, if ψ never exceeded 1."""
    return table(constructed(case), allow_psi=False)


@claim.control(on=SLOW_TAIL)
def the_printed_tail_factor_without_mu_is_rejected(case):
    """It is right for the logistic loss, where μ₋ = 1."""
    return bounded_case(case, Fraction(1))
