r"""The equations for the corrections have exactly one solution.

$Q_k H_k Q_k$ is positive definite on the range of $Q_k$, and $Q_j H_k = 0$ for $j > k$. So the
system for the $\check w_{k,m}$ is block triangular, and has one solution. With
$B_m = \sum_{n \in S_m} a_n P_{m-1} x_n$, for $k = m - 1$ down to $1$,

$$\check w_{k,m} = (Q_k H_k Q_k)^\dagger \Big( B_m - \sum_{k < j < m} H_j \check w_{j,m} \Big).$$
"""

from verify.claims import Claim, all_of, exactly, separable
from verify.papers.soudry2018.geometric.equations import Corrections, working_precision
from verify.papers.soudry2018.geometric.levels import deep, is_zero

claim = Claim(
    "w-check-exists-unique",
    source="Appendix C.5",
    mark="partial",
    uses=["recursion-structure", "w-tilde-exists-unique"],
    assumes=[separable, deep],
    examples=["skew-depth-3", "skew-depth-2", "mixed-depth-3", "psi", "depth-6"],
)
claim.formal("AppendixC.Statements.w_check_exists_unique")


def matches_the_joint_solution(case, candidate):
    system, findings = Corrections(case), []
    with working_precision(case):
        for m in range(2, system.depth + 1):
            for k, w_check in system.solved(m, range(1, m)).items():
                statement = f"w̌({k},{m}) is that of the whole system solved at once"
                findings.append(system.same(candidate(system, k, m), w_check, statement))
    return all_of(*findings)


@claim.step
def the_system_is_triangular_with_definite_blocks(case):
    system = Corrections(case)
    bases, levels = system.projectors.bases, range(1, system.depth + 1)
    # H_k is a positive combination of the x_n x_nᵀ, so these facts are about the rows alone.
    seen = {
        (j, k): system.support(k) * bases[j - 1].transpose() for j in levels for k in levels[:j]
    }
    definite = all(seen[k, k].rank() == bases[k - 1].nrows() for k in levels)
    positive = all(weight > 0 for weight in case.constants.a.values())
    return all_of(
        exactly(definite and positive, "each Q_kH_kQ_k is positive definite on its range"),
        exactly(all(is_zero(x) for (j, k), x in seen.items() if j > k), "Q_jH_k = 0 for j > k"),
    )


@claim.check
def back_substitution_solves_the_system(case):
    return matches_the_joint_solution(
        case, lambda system, k, m: system.row(case.constants.w_check[k, m])
    )


@claim.slip(
    "note",
    "The equations for the corrections are triangular, not separate",
    r"""Appendix C.5 finds each $\check w_{k,m}$ by itself, by projecting with $Q_k$. In the
    equations as we re-derived them, that projection also holds $Q_k H_j \check w_{j,m}$ for each
    $j > k$, which matters from depth $3$ on. On `skew-depth-3`, solving separately gives
    $\check w_{1,3} = (1/9, -1/18, 0, 0)$ in place of $(0, -2/9, 0, 0)$. Back-substitution repairs
    it, and existence, uniqueness and the theorem stand.""",
)
def each_correction_can_be_found_by_itself(case):
    return matches_the_joint_solution(case, lambda system, k, m: system.solved(m, [k])[k])
