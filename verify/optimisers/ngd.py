"""Descent that is normalised by the loss."""

from fractions import Fraction

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


class Ngd(Rule):
    """w ← w − η∇𝓛/𝓛."""

    recurrence, own_default = Law(divisor="loss"), True

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient_of_log(state.w) * -objective.step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        # The covariance of the rows is at most max ‖x‖², so this is half the least threshold.
        return sizes.per_squared_row("1")

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        return rows, rows
