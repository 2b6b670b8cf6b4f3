"""Descent that is normalised by the loss, with steps of 1/√(t+1)."""

from fractions import Fraction

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule
from verify.optimisers.schedule import Schedule


class Normalized(Rule):
    """w ← w − η∇𝓛/(𝓛·√(t+1))."""

    recurrence = Law(schedule=Schedule.of_power(Fraction(-1, 2)), divisor="loss")

    def update(self, state: State, objective: Oracle) -> Array:
        step = objective.step / (objective.number(1) + state.t) ** 0.5
        return objective.gradient_of_log(state.w) * -step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_squared_row("10")

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        return rows, rows
