"""The constants in front of the rates of Section 3, and how they are tested.

Each formula here is derived by hand from the geometry. The series ring derives the same leading
term by itself, and the trajectory measures it: three ways to one number.
"""

from verify.claims import (
    LATE_SPAN,
    Case,
    Evidence,
    agree,
    all_of,
    leading_term_is,
    limit,
    residual_limit,
)
from verify.numbers import Ball, Real, ball, balls, dot, norm


def direction_constant(case: Case) -> Ball:
    """‖ρ⊥(∞)‖/‖ŵ‖ at depth 1, and ‖ŵ_2‖/‖ŵ‖ beyond it."""
    geometry = case.geometry
    if geometry.depth > 1:
        return norm(geometry.levels[1].w_hat) / norm(geometry.w_hat)
    rho, w_hat = residual_limit(case), balls(geometry.w_hat)
    along = dot(rho, w_hat) / dot(w_hat, w_hat)
    return norm(x - along * y for x, y in zip(rho, w_hat, strict=True)) / norm(w_hat)


def has_constant(case: Case, quantity: str, exponents: tuple[int, ...], constant: Real) -> Evidence:
    """Whether the quantity over t^e₀·(log t)^e₁⋯ tends to the constant.

    The expansion is asked wherever the geometry alone fixes a constant that is not zero. The
    trajectory is asked directly wherever no log log t is involved, since only then has the ratio
    stopped moving by 10^(10^100).
    """
    findings = []
    measured = quantity.startswith(("direction", "angle")) and case.geometry.depth == 1
    if not (ball(constant).contains(0) or (measured and not case.geometry.supports_span_data)):
        findings.append(leading_term_is(case, quantity, exponents, constant))
    if len(exponents) <= 2:
        powers = zip(("t", "log(t)"), exponents, strict=False)
        ratio = quantity + "".join(
            f"*{clock}" + (f"^{-power}" if power != -1 else "") for clock, power in powers if power
        )
        found = limit(lambda t: case.value(ratio, t))
        statement = f"{ratio} tends to the predicted constant"
        findings.append(agree(found, constant, statement, span=LATE_SPAN))
    return all_of(*findings)
