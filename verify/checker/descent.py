"""The step map F, and when it does not push two points apart (docs/checker.md, section 2)."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.checker.basics import Imprecise, norm, outer_sum, require, total

TUBE = fmpq(1, 10**6)
"""Up to time T, every margin of w(t) is proved to stay this close to the path's."""


@dataclass(frozen=True)
class Problem:
    """Gradient descent on the logistic loss, or else on the exponential loss."""

    rows: fmpq_mat
    logistic: bool
    step: fmpq
    init: list[fmpq]


class Descent:
    """A problem in balls, at the precision in force when it is made."""

    def __init__(self, problem: Problem) -> None:
        require(problem.step > 0, "the step is not positive")
        self.problem = problem
        self.logistic = problem.logistic
        self.eta = arb(problem.step)
        self.rows = arb_mat(problem.rows)
        self.lengths = [norm(row) for row in self.rows.tolist()]
        self.longest = max(length.upper() for length in self.lengths)
        self.tube_factor = arb(TUBE).exp()
        quarters = [arb(1) / 4] * len(self.lengths)
        self.always_stable = self.logistic and self.stiffness(quarters, 2) <= 2

    def weight(self, margin: arb) -> arb:
        """−ℓ′."""
        return 1 / (1 + margin.exp()) if self.logistic else (-margin).exp()

    def curvature(self, low: arb, high: arb) -> arb:
        """A bound on ℓ″ at margins within the tube around [low, high]."""
        if not self.logistic:
            return self.tube_factor * (-low.lower()).exp()
        y = (-low.lower().max(-high.upper()).max(0)).exp()
        return self.tube_factor * y / ((1 + y) * (1 + y))

    def stiffness(self, curvatures: Sequence[arb], goal: int) -> arb:
        """A bound on η‖Σ h_n x_n x_nᵀ‖, tightened until it meets the goal or is nearly exact."""
        bound = self.eta * total(h * x * x for h, x in zip(curvatures, self.lengths, strict=True))
        if bound <= goal:
            return bound
        power = self.eta * outer_sum(curvatures, self.rows)
        for squarings in range(1, 41):
            power *= power
            bound = bound.min((power.trace().upper().log() / 2**squarings).exp()).upper()
            if bound <= goal:
                break
        return bound

    def require_in_tube(self, error: arb) -> None:
        reason = "the path is not close enough to gradient descent"
        require(error * self.longest <= TUBE, reason, Imprecise)
