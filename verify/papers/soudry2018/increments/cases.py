"""The case analyses of a support row's term, in Appendices A.5 and C.3, and when t is large.

Every condition for large t is evaluated at the state in hand. Each holds from some t on, because
every margin tends to infinity and ψ and φ tend to 1.
"""

import enum
from collections.abc import Callable, Iterator
from fractions import Fraction

from verify.numbers import Ball, ball, dot, precision
from verify.papers.soudry2018.increments import majorants
from verify.papers.soudry2018.increments.clock import expm1
from verify.papers.soudry2018.increments.findings import Finding, below
from verify.papers.soudry2018.increments.majorants import LEAST_FACTOR
from verify.papers.soudry2018.increments.path import LemmaPath
from verify.papers.soudry2018.increments.states import State, Term

SPLIT = 2
"""The constant that exp(−z) is compared with when z is negative and not small."""


class Branch(enum.StrEnum):
    """The cases, as the tally names them."""

    SMALL_POSITIVE = "z ≥ 0, small"
    POSITIVE = "z > 0, not small"
    SMALL_NEGATIVE = "z < 0, small"
    NEGATIVE = f"z < 0, not small, exp(−z) < {SPLIT}"
    FAR_NEGATIVE = f"z < 0, exp(−z) ≥ {SPLIT}"


class Support:
    """A support row at one state: where it lies among the cases, and whether t is large for it."""

    def __init__(self, state: State, term: Term) -> None:
        path = state.path
        self.state, self.term, self.row, self.z = state, term, term.row, term.z
        self.upper = majorants.small_width(path.mu_plus).at(state.clock)
        """The greatest z that is small."""
        self.lower = majorants.small_width(path.mu_minus).at(state.clock)
        """The greatest −z that is small."""
        self.level = term.weight / ball(path.eta)
        """exp(−x·q)."""
        decay = self.level * (-term.z).exp()
        self.above, self.under = decay ** ball(path.mu_plus), decay ** ball(path.mu_minus)
        self.wobble = self.above.max(self.under)
        """The tail assumption's bound on |γ − 1|."""

    @property
    def is_in_tail(self) -> bool:
        """Whether the tail's two bounds on γ have begun to hold, and keep it within 1/4 of 1."""
        excess = expm1(self.term.log_factor)
        # Far out a bound and γ agree beyond any precision, so only a visible breach counts.
        breached = excess > self.above or -excess > self.under
        return bool(self.wobble <= ball(1 - LEAST_FACTOR)) and not breached

    @property
    def is_late(self) -> bool:
        """Whether also |log γ| ≤ |z|/2 is guaranteed wherever z is not small.

        For z > 0, log γ ≤ exp(−μ₊·x·q). For z < 0 with exp(−z) < 2, −log γ ≤ δ/(1 − δ), where δ is
        ``shortfall``. Beyond that, γ ≥ 3/4 is enough.
        """
        path = self.state.path
        return self.is_in_tail and bool(
            self.level ** ball(path.mu_plus) <= self.upper / 2
            and self.shortfall(path.mu_minus) <= self.lower / 4
        )

    def shortfall(self, mu: Fraction) -> Ball:
        """δ = (2·exp(−x·q))^μ. With μ = μ₋ it bounds 1 − γ while exp(−z) < 2."""
        return (SPLIT * self.level) ** ball(mu)

    def branch(self, split_on: Callable[[Ball], Ball] = lambda z: (-z).exp()) -> Branch | None:
        """The case that z falls in, or None if its ball meets a boundary."""
        z = self.z
        tests = {
            Branch.SMALL_POSITIVE: z >= 0 and z <= self.upper,
            Branch.POSITIVE: z > self.upper,
            Branch.SMALL_NEGATIVE: z < 0 and z >= -self.lower,
            Branch.NEGATIVE: z < -self.lower and split_on(z) < SPLIT,
            Branch.FAR_NEGATIVE: z < -self.lower and split_on(z) >= SPLIT,
        }
        return next((branch for branch, holds in tests.items() if holds), None)

    def is_restoring(self, epsilon: Ball) -> bool:
        """Whether |log γ| ≤ ε/2 is guaranteed, so that ``restoring_force`` applies at |z| ≥ ε."""
        return self.is_in_tail and bool(self.wobble <= -(-epsilon / 2).expm1())


def supports(state: State) -> list[Support]:
    """Every support row at this state."""
    return [Support(state, term) for term in state.supports]


def restoring_force(alpha: Ball, epsilon: Ball) -> Ball:
    """C′ = α·ε·(1 − exp(−ε/2)): at depth 1, a support term with |z| ≥ ε is at most −C′/t."""
    return -alpha * epsilon * (-epsilon / 2).expm1()


def factor_in_bounded_case(
    state: State, mu: Fraction, split_on: Callable[[Ball], Ball] = lambda z: (-z).exp()
) -> Iterator[Finding]:
    """The step that the case exp(−z) < 2 rests on: 1 − γ ≤ (2·exp(−x·q))^μ."""
    for support in supports(state):
        if support.is_late and support.branch(split_on) is Branch.NEGATIVE:
            lacking = -expm1(support.term.log_factor)
            yield below(Branch.NEGATIVE, lacking, support.shortfall(mu))


def slack_is_late(state: State) -> bool:
    """Whether γ ≤ 2 on every slack row."""
    cap = ball(2).log()
    return all(term.log_factor <= cap for term in state.slack)


class Restoring:
    """While ‖P₁r‖ ≥ ε₁ and t is large, Δr·r ≤ −C₂/t."""

    def __init__(self, path: LemmaPath) -> None:
        self._spread = path.spread
        self._least_alpha = min(alpha.lower() for alpha in path.a.values())
        self._others = majorants.slack_weights(path).times(2) + majorants.support_cases(path)

    def constant(self, epsilon: Ball) -> Ball:
        """C₂ for ε₁ = ``epsilon``: half the restoring force of a row with |z| ≥ ε₂."""
        return restoring_force(self._least_alpha, epsilon / self._spread) / 2

    def is_late(self, state: State, epsilon: Ball) -> bool:
        """Whether every case applies, and the bounds of all other terms add up to at most C₂/t."""
        with precision(state.digits):
            others = (drift_bound(state) + self._others.at(state.clock)) * state.clock.logs[0]
            if not (others <= self.constant(epsilon) and slack_is_late(state)):
                return False
            least = epsilon / self._spread
            return all(row.is_late and row.is_restoring(least) for row in supports(state))


def drift_bound(state: State) -> Ball:
    """max(ŵ·r, 0)/(2t²), the bound on term (I)."""
    return ball(dot(state.path.w_hat[1], state.r)).max(ball(0)) * state.clock.monomial(-2) / 2


def later_increments(state: State) -> Ball:
    """At depth 1, a bound on the sum of ‖Δr(u)‖² over u ≥ t, since Σ 1/u² ≤ 1/t² + 1/t."""
    w_hat, clock = state.path.w_hat[1], state.clock
    return state.energy + ball(dot(w_hat, w_hat)) * (clock.monomial(-2) + clock.monomial(-1))
