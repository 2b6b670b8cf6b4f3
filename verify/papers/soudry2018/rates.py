"""Testing a limit that the geometry predicts: a rate's constant, a direction or a point.

Each constant is derived by hand from the geometry. The series ring derives the same leading
term by itself, and the trajectory measures it: three ways to one number.
"""

from collections.abc import Sequence
from functools import reduce

from verify import claims
from verify.claims import LATE_SPAN, Case, Evidence
from verify.geometry import linear
from verify.geometry.results import enclosed
from verify.linalg import distance, times
from verify.model import Horizon
from verify.numbers import Ball, Real, Vector, ball, dot, norm, product, total


def loss_constant(case: Case) -> Real:
    """‖ŵ‖²/(a²·η): a fraction, or on large data a ball."""
    w_hat = case.geometry.w_hat_balls() if case.data.is_large else case.geometry.w_hat
    per_unit = 1 / (case.path.rate**2 * case.problem.step)
    return product(dot(w_hat, w_hat), per_unit)


def direction_constant(case: Case) -> Ball:
    """‖ρ⊥(∞)‖/‖ŵ‖ at depth 1, and ‖ŵ_2‖/‖ŵ‖ beyond it."""
    geometry = case.geometry
    if geometry.depth > 1:
        return norm(geometry.levels[1].w_hat) / norm(geometry.w_hat)
    rho, w_hat = case.shared(claims.residual_limit), geometry.w_hat_balls()
    along = dot(rho, w_hat) / dot(w_hat, w_hat)
    return norm(x - along * y for x, y in zip(rho, w_hat, strict=True)) / norm(w_hat)


def margin_constant(case: Case) -> Ball:
    """κ = ‖ŵ‖⁻³·Σ a_n·log(a_max/a_n), over the first level's supports."""
    a = [ball(case.constants.a[n]) for n in case.geometry.levels[0].positive]
    largest = reduce(lambda x, y: x.max(y), a)
    return total(x * (largest / x).log() for x in a) * case.geometry.margin() ** 3


def has_constant(case: Case, quantity: str, exponents: tuple[int, ...], constant: Real) -> Evidence:
    """Whether the quantity over t^e₀·(log t)^e₁⋯ tends to the constant.

    The expansion is asked wherever the geometry alone fixes a constant that is not zero. The
    trajectory is asked directly wherever no log log t is involved, since only then has the ratio
    stopped moving by 10^(10^100).
    """
    findings = []
    measured = quantity.startswith(("direction", "angle")) and case.geometry.depth == 1
    if not (ball(constant).contains(0) or (measured and not case.geometry.supports_span_data)):
        findings.append(claims.leading_term_is(case, quantity, exponents, constant))
    if len(exponents) <= 2:
        powers = zip(("t", "log(t)"), exponents, strict=False)
        ratio = quantity + "".join(
            f"*{clock}" + (f"^{-power}" if power != -1 else "") for clock, power in powers if power
        )
        found = claims.limit(lambda t: case.value(ratio, t))
        statement = f"{ratio} tends to the predicted constant"
        findings.append(claims.agree(found, constant, statement, span=LATE_SPAN))
    return claims.all_of(*findings)


def grows_along(case: Case, direction: Sequence[Real], name: str) -> Evidence:
    """Whether a·w(t)/log t tends to ``direction``, where a is the rate of the loss's tail."""
    tail = case.problem.loss.tail
    rate = 1 if tail is None else tail.rate

    def gap(t: Horizon) -> Ball:
        scale = ball(rate) / t.log()
        target = enclosed(direction)
        return distance([x * scale for x in case.w(t)], target) / norm(target).max(1)

    return claims.agree(claims.limit(gap), 0, f"w(t)/log t tends to {name}", span=LATE_SPAN)


def rests_at(case: Case, basis: Sequence[Vector], point: Sequence[Real], name: str) -> Evidence:
    """Whether the part of w(t) in the span of ``basis`` tends to ``point``."""
    onto = linear.projector(linear.as_matrix(basis, case.data.dimension))

    def gap(t: Horizon) -> Ball:
        return distance(times(onto, case.w(t)), point) / norm(point).max(1)

    return claims.agree(claims.limit(gap), 0, f"w(t) tends to {name}", span=LATE_SPAN)
