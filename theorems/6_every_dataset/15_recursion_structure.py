r"""The levels split the rows and the space.

The sets $S_m$ and $S_m^+$ partition the rows. $Q_m = P_m \bar P_{m-1}$, $Q_k Q_m = 0$ for
$k \ne m$, $Q_k \bar P_m = 0$ for $k \le m$, and $Q_1 + \cdots + Q_m = P_m$. Also
$\hat w_m = Q_m \hat w_m$, so the $\hat w_m$ are orthogonal.

For $n \in S_m$, $\hat w_k \cdot x_n = 1$ if $k \le m$, and $Q_k x_n = 0$ if $k > m$. For
$n \in S_m^+$, $\hat w_k \cdot x_n = 1$ if $k < m$, and $\hat w_m \cdot x_n \ge \theta_m > 1$; for
$k > m$ it can have either sign.
"""

from verify.claims import Claim, all_of, exactly, separable
from verify.papers.soudry2018.geometric.levels import (
    Projectors,
    as_row,
    is_zero,
    projectors,
    rows_of,
    supports,
)

claim = Claim(
    "recursion-structure",
    source="Appendix C.3; Appendix C.5",
    mark="partial",
    uses=["margin-recursion"],
    assumes=[separable],
    examples=["skew-depth-2", "mixed-depth-3", "depth-6", "rotated-depth-3", "psi", "iris"],
)
claim.formal(
    "AppendixC.Statements.recursion_structure",
    "AppendixC.Statements.recursion_structure_either_sign",
    "AppendixC.Statements.geometry_exists",
)


def projectors_fit_together(case, ops):
    levels, probes = range(1, case.geometry.depth + 1), ops.probes
    q, bar = ({m: apply(m, probes) for m in levels} for apply in (ops.q, ops.p_bar))
    bar[0] = probes
    facts = {
        "Q_kQ_m = 0": (is_zero(ops.q(k, q[m])) for m in levels for k in levels if k != m),
        "Q_m = P_mP̄_(m−1)": (q[m] == ops.p(m, bar[m - 1]) for m in levels),
        "Q_kP̄_m = 0": (is_zero(ops.q(k, bar[m])) for m in levels for k in levels[:m]),
        "Q_1 + … + Q_m = P_m": (probes - bar[m] == ops.p(m, probes) for m in levels),
    }
    return all_of(*(exactly(all(cases), fact) for fact, cases in facts.items()))


@claim.check
def the_projectors_are_orthogonal(case):
    return projectors_fit_together(case, case.shared(projectors))


@claim.check
def each_row_has_its_pattern_of_margins(case):
    geometry, ops = case.geometry, case.shared(projectors)
    margins = [geometry.margins(m + 1) for m in range(geometry.depth)]
    placed = sorted(n for level in geometry.levels for n in level.positive + level.slack)
    findings = [exactly(placed == list(range(case.data.size)), "the sets partition the rows")]
    for m, level in enumerate(geometry.levels, 1):
        w_hat, rows = as_row(level.w_hat), rows_of(case.data, level.positive)
        tight = [margins[k][n] for k in range(m) for n in level.positive]
        tight += [margins[k][n] for k in range(m - 1) for n in level.slack]
        slack = all(margins[m - 1][n] >= level.theta > 1 for n in level.slack)
        unseen = all(is_zero(ops.q(k, rows)) for k in range(m + 1, geometry.depth + 1))
        findings += [
            exactly(set(tight) == {1} and slack and unseen, "each row has the stated margins"),
            exactly(ops.q(m, w_hat) == w_hat, "ŵ_m = Q_mŵ_m"),
        ]
    return all_of(*findings)


@claim.control
def projectors_of_the_unprojected_supports_are_rejected(case):
    misread = Projectors(case.data, supports(case.geometry), project_first=False)
    return projectors_fit_together(case, misread)
