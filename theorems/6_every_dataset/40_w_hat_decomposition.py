r"""Each level's SVM is the pull of its supports, less what the corrections absorb.

For every level $m$, with $H_k = \sum_{n \in S_k} a_n x_n x_n^\top$,

$$\hat w_m = \sum_{n \in S_m} a_n x_n - \sum_{k < m} H_k \check w_{k,m}.$$
"""

from fractions import Fraction

from verify.claims import Claim, all_of, separable
from verify.papers.soudry2018.geometric.equations import Corrections, working_precision

claim = Claim(
    "w-hat-decomposition",
    source="Appendix C.1",
    mark="re-derived",
    uses=["w-tilde-equations", "w-check-equations"],
    assumes=[separable],
    examples=["skew-depth-3", "generic", "mixed-depth-3", "psi", "depth-6", "iris"],
)
claim.formal("AppendixC.Statements.w_hat_decomposition")


def decomposes(case, scale):
    system, findings = Corrections(case), []
    with working_precision(case):
        for m, level in enumerate(case.geometry.levels, 1):
            absorbed = system.row(level.w_hat)
            for k in range(1, m):
                w_check = system.row(case.constants.w_check[k, m])
                absorbed += system.h(k, system.row([scale]) * w_check)
            pull = system.weights(m) * system.support(m)
            findings.append(system.same(pull, absorbed, f"the identity holds at level {m}"))
    return all_of(*findings)


@claim.check
def the_identity_holds_at_every_level(case):
    return decomposes(case, Fraction(1))


@claim.control(on=["skew-depth-3", "mixed-depth-3"])
def corrections_longer_by_one_part_in_1e20_are_rejected(case):
    return decomposes(case, 1 + Fraction(1, 10**20))
