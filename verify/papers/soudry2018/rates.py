"""The constants in front of the rates of Section 3, and how they are tested.

Each formula here is derived by hand from the geometry. The series ring derives the same leading
term by itself, and the trajectory measures it: three ways to one number.
"""

from fractions import Fraction

from verify.claims import Case, Evidence, agree, all_of, leading_term_is, limit
from verify.claims.settling import Path, residual_limit, tail_of, unit_step
from verify.numbers import Ball, Real, ball, balls, dot, norm


def direction_constant(case: Case) -> Ball:
    """‖ρ⊥(∞)‖/‖ŵ‖ at depth 1, and ‖ŵ_2‖/‖ŵ‖ beyond it."""
    geometry = case.geometry
    if geometry.depth > 1:
        return norm(geometry.levels[1].w_hat) / norm(geometry.w_hat)
    rho, w_hat = residual_limit(case), balls(geometry.w_hat)
    along = dot(rho, w_hat) / dot(w_hat, w_hat)
    return norm(x - along * y for x, y in zip(rho, w_hat, strict=True)) / norm(w_hat)


def margin_constant(case: Case) -> Ball:
    """‖ŵ‖^(−3)·Σ a_n·log(a_max/a_n) over the first level's support, where log(η/a_n) = x_n·w̃."""
    w_tilde = balls(Path.of(case).w_tilde)
    offsets = [dot(balls(case.data.rows[n]), w_tilde) for n in case.geometry.levels[0].positive]
    least = offsets[0]
    for offset in offsets:
        least = least.min(offset)
    total = sum(ball(unit_step(case)) * (-offset).exp() * (offset - least) for offset in offsets)
    return total / norm(case.geometry.w_hat) ** 3


def loss_constant(case: Case) -> Fraction:
    """‖ŵ‖²/(a²·η)."""
    w_hat = case.geometry.w_hat
    return Fraction(dot(w_hat, w_hat)) / (tail_of(case).rate ** 2 * case.problem.step)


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
        findings.append(agree(found, constant, statement, span="t = 10^10^50 and 10^10^100"))
    return all_of(*findings)
