r"""The direction, to second order.

Write $w = \hat w L + \rho$ with $L = \log t$, and let $\rho_\perp$ be the part of $\rho$ that is
orthogonal to $\hat w$. In every dimension, as $\|\rho\| / L \to 0$,

$$\frac{w}{\|w\|} = \frac{\hat w}{\|\hat w\|} + \frac{\rho_\perp}{\|\hat w\| L}
- \frac{(\hat w \cdot \rho) \rho_\perp + \frac{1}{2} \|\rho_\perp\|^2 \hat w}{\|\hat w\|^3 L^2}
+ O(\|\rho\|^3 / L^3).$$

The main theorem gives $\|\rho\| / L \to 0$ along gradient descent.
"""

import sympy as sp

from verify.claims import Claim, all_of
from verify.proofs import identity, reduction, vanishes_to_order

claim = Claim(
    "direction-expansion",
    source="Appendix D",
    mark="re-derived",
    uses=["series-inverse-sqrt", "main-theorem"],
)

# Any two vectors lie in a plane, in which ŵ can be put on the first axis.
length, L = sp.symbols("length L", positive=True)
a, b = sp.symbols("a b", real=True)
w_hat = sp.Matrix([length, 0])
rho = length * L * sp.Matrix([a, b])
across = rho - w_hat * w_hat.dot(rho) / length**2


def expands_with(second_order):
    w = w_hat * L + rho
    series = w_hat / length + across / (length * L) + second_order / (length**3 * L**2)
    remainder = (w / sp.sqrt(sp.factor(w.dot(w))) - series).applyfunc(sp.expand_mul)
    statement = "the remainder is O(‖ρ‖³/log³t)"
    size = identity(rho.dot(rho), (length * L) ** 2 * (a**2 + b**2), "‖(a, b)‖ = ‖ρ‖/(‖ŵ‖·L)")
    return reduction(
        f"{statement}, in every dimension and uniformly in the direction of ρ",
        [size],
        all_of(*(vanishes_to_order(coordinate, [a, b], 3, statement) for coordinate in remainder)),
        trusts=["two vectors lie in a plane, and both sides turn with it"],
    )


SECOND_ORDER = -w_hat.dot(rho) * across - across.dot(across) * w_hat / 2


@claim.check
def the_remainder_is_of_third_order():
    return expands_with(SECOND_ORDER)


@claim.control
def the_whole_residual_in_place_of_its_orthogonal_part_is_rejected():
    return expands_with(-w_hat.dot(rho) * across - rho.dot(rho) * w_hat / 2)


@claim.control
def the_expansion_from_the_misprinted_coefficient_is_rejected():
    """A coefficient of 3/4 for 3/8 adds (3/8)·x², where x = 2ŵ·ρ/(‖ŵ‖²L) to first order."""
    return expands_with(SECOND_ORDER + 3 * w_hat.dot(rho) ** 2 * w_hat / (2 * length**2))
