"""The strict form of the increment lemma at depth 1, with its constant and its condition on t."""

from verify.numbers import Ball, ball, dot, precision
from verify.papers.soudry2018.increments import majorants
from verify.papers.soudry2018.increments.cases import restoring_force, slack_is_late, supports
from verify.papers.soudry2018.increments.path import LemmaPath
from verify.papers.soudry2018.increments.states import State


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
