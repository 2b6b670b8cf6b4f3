"""Descent that is normalised by the gradient's length."""

from fractions import Fraction

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


class UnitGradient(Rule):
    """w ← w − η∇𝓛/‖∇𝓛‖."""

    recurrence, own_default = Law(divisor="length"), True

    def update(self, state: State, objective: Oracle) -> Array:
        slope = objective.gradient_direction(state.w)
        return slope * (-objective.step / (slope * slope).sum(-1, keepdims=True) ** 0.5)

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("0.1")
