r"""The squared residual changes by a cross term and a square.

With $\Delta r = r(t+1) - r(t)$, in every dimension,

$$\|r(t+1)\|^2 = \|r(t)\|^2 + 2 \Delta r \cdot r(t) + \|\Delta r\|^2.$$
"""

from verify.claims import Claim
from verify.proofs import identity, inner, vectors

claim = Claim("squared-norm-identity", source="Appendix A.2; Appendix C.2", mark="re-derived")

r, r_next = vectors("r(t) r(t+1)")
delta = r_next - r


def expands_with(cross, name):
    expansion = inner(r, r) + 2 * inner(delta, cross) + inner(delta, delta)
    statement = f"‖r(t+1)‖² = ‖r(t)‖² + 2Δr·{name} + ‖Δr‖² in every dimension"
    return identity(inner(r_next, r_next), expansion, statement)


@claim.check
def bilinearity_gives_the_identity():
    return expands_with(r, "r(t)")


@claim.control
def the_cross_term_at_the_next_step_is_rejected():
    return expands_with(r_next, "r(t+1)")
