r"""A discrete Gronwall inequality.

Let $\phi, h, z \ge 0$, $\sum_{t \ge 1} h(t) \le C$ and
$\phi(t+1)^2 \le \phi(t)^2 + h(t) \phi(t) + z(t)$. Then for every $t$

$$\phi(t+1)^2 \le (\phi(1)^2 + C) e^C + e^C \sum_{u=1}^t z(u).$$
"""

import sympy as sp

from verify.claims import Claim
from verify.proofs import argument, follows, substituted

claim = Claim(
    "discrete-gronwall",
    source="Appendix C.2; Appendix C.6",
    mark="partial",
    uses=["ineq-linear-by-square", "ineq-exp-tangent"],
)

phi_1, phi, phi_next, h, z, C = sp.symbols("phi_1 phi phi_next h z C", nonnegative=True)


def bounded_from(initial):
    """With H and Z the sums of h and z so far, φ² ≤ exp(H)·(initial + H + Z) is invariant."""
    H, Z, start = sp.symbols("H Z start", nonnegative=True)

    def invariant(phi, H, Z):
        return phi**2 <= sp.exp(H) * (start + H + Z)

    def bound(start, Z):
        return (start + C) * sp.exp(C) + sp.exp(C) * Z

    linear = phi_next**2 <= (1 + h) * phi**2 + h + z
    steps = [
        follows(
            substituted(invariant(phi_1, 0, 0), {start: initial}), "the invariant holds at t = 1"
        ),
        follows(linear, "φ ≤ 1 + φ²", given=[phi_next**2 <= phi**2 + h * phi + z]),
        follows(
            invariant(phi_next, H + h, Z + z),
            "the invariant survives a step",
            given=[invariant(phi, H, Z), linear, sp.exp(h) >= 1 + h],
        ),
        follows(phi**2 <= bound(start, Z), "H ≤ C", given=[invariant(phi, H, Z), H <= C]),
    ]
    constant = follows(
        phi_1**2 <= bound(initial, 0),
        "the bound holds for a constant φ, with z = 0",
        hints=[{phi_1: 10, C: sp.Rational(1, 10)}],
    )
    summary = "φ² ≤ exp(Σh)·(φ(1)² + Σh + Σz) by induction, which gives the bound for every t"
    trusts = ["ineq-exp-tangent", "induction on t"]
    return argument(summary, steps, trusts=trusts, instance=constant)


@claim.check
def the_bound_follows_by_induction():
    return bounded_from(phi_1**2)


@claim.control
def a_slightly_smaller_constant_is_rejected():
    return bounded_from(phi_1**2 * sp.Rational("0.999999"))


@claim.slip(
    "note",
    "The Gronwall constant needs the square of the first term",
    r"""Appendix C.6 has the constant $(\phi(1) + C) e^C$. We re-derived the lemma's statement from
    its use, and in that form the constant must be $(\phi(1)^2 + C) e^C$: take $\phi = 10$, $z = 0$
    and $C = 1/10$. Only finiteness is used, so no result is affected.""",
)
def the_constant_without_the_square_is_rejected():
    return bounded_from(phi_1)
