r"""The predicted path solves the supports' flow, up to a summable defect.

Let $D = \eta \sum_m \sum_{n \in S_m} e^{-x_n \cdot q} x_n - dq/dt$. Then $D = 0$ if $M = 1$, and
otherwise

$$\|D\| \le \sum_{m=2}^{M} c_m \frac{g_m}{L_{m-1}},$$

which is summable. This holds once $L_{M-1} \ge 1$ and $\psi \varphi \le e$ on every support vector.
The constants $c_m$ collect $dh_m/dt$, the first-order part of $\psi$, and the second-order part of
$\psi \varphi$. The terms in $g_m$ itself cancel, by the equations for $\check w$.
"""

from fractions import Fraction

from verify import Inapplicable
from verify.claims import Claim, exponential_tail, separable
from verify.numbers import norm, precision
from verify.papers.soudry2018 import plots
from verify.papers.soudry2018.increments import majorants, symbolic
from verify.papers.soudry2018.increments.findings import EARLY, below, judge, same
from verify.papers.soudry2018.increments.path import LAST, LemmaPath, path_of

SHARP = [
    "1,0; 1,10",
    "1,5,0,0; 1,-1,0,0; 1,-55,2,-6; 1,90,10,7",
    "1,10,0; 1,-10,0; 1,31,20; 1,-66,20",
]
"""Here c_m cannot spare, in turn, dh_m/dt and the second-order and first-order parts of ψ."""

claim = Claim(
    "ansatz-defect-summable",
    source="Appendix C.3",
    mark="re-derived",
    uses=[
        "w-hat-decomposition",
        "support-weight-factorisation",
        "ineq-exp-quadratic",
        "ineq-exp-tangent",
        "ansatz-derivative-bounds",
        "bertrand-series",
    ],
    assumes=[separable, exponential_tail],
    examples=[
        "skew-depth-2",
        "generic",
        "skew-depth-3",
        "psi",
        "mixed-depth-3",
        "depth-4",
        *SHARP,
    ],
)
claim.formal("AppendixC.Statements.ansatz_defect_summable")

NEARLY = Fraction(999, 1000)


def precise_path(case):
    """D can be as small as 1/log²t of the terms that it is the difference of."""
    more = 2 * LAST.extra_digits if case.geometry.depth > 1 else 0
    return path_of(case.variant(digits=case.digits + more))


def with_last_correction_shrunk(path):
    with precision(path.digits):
        return LemmaPath(path.predicted.scaled((path.depth - 1, path.depth), NEARLY))


def is_regrouped(path):
    def test(moment):
        yield same("the identity", moment.plain_defect(), moment.defect, norm(moment.slope))

    return judge(path.moments, test, "D has no terms in g_m" if path.depth > 1 else "D = 0")


def defect_is_small(path):
    bound = majorants.defect_length(path)

    def test(moment):
        found = below("the bound", norm(moment.plain_defect()), bound.at(moment.clock))
        yield found if moment.is_near_leading_weights else EARLY

    if path.depth == 1:
        return is_regrouped(path)
    return judge(path.moments, test, "‖D‖ ≤ Σ c_m·g_m/L_(m−1)")


@claim.check
def the_defect_has_its_bound(case):
    return defect_is_small(precise_path(case))


@claim.step
def the_defect_equals_its_regrouped_form(case):
    return is_regrouped(precise_path(case))


@claim.step
def every_term_that_is_not_summable_cancels(case):
    return symbolic.defect_order(case, case.constants.w_check)


@claim.control
def a_slightly_shorter_correction_is_rejected(case):
    return defect_is_small(with_last_correction_shrunk(precise_path(case)))


@claim.control(on="skew-depth-3")
def the_ring_rejects_it_at_depth_three(case):
    w_check = case.constants.w_check
    shrunk = {(2, 3): [NEARLY * entry for entry in w_check[2, 3]]}
    return symbolic.defect_order(case, w_check | shrunk)


@claim.plot()
def the_defect_against_the_last_clock(case):
    path = precise_path(case)
    if path.depth == 1 or not path.moments:
        raise Inapplicable("there is no defect to draw")

    def defect(moment):
        return norm(moment.plain_defect()) / moment.clock.slopes[-1]

    bound = majorants.defect_length(path)
    shrunk = {moment.t: moment for moment in with_last_correction_shrunk(path).moments}
    return plots.sizes(
        path.moments,
        "The defect of the path",
        "‖D‖/g_M",
        terms={
            "the paper's path": defect,
            "the last correction × 0.999": lambda moment: defect(shrunk[moment.t]),
        },
        bounds={"the bound": lambda moment: bound.at(moment.clock) / moment.clock.slopes[-1]},
        caption=r"$\sum_t g_M$ diverges, so a summable defect must fall on this scale.",
    )
