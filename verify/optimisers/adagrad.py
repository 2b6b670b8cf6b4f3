"""AdaGrad."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.numbers import abbreviated, rational_text
from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


@dataclass(frozen=True)
class Adagrad(Rule):
    """w ← w − η∇𝓛/(√G + ε), where G sums the squares of all gradients so far."""

    epsilon: Fraction

    def __str__(self) -> str:
        return f"adagrad with epsilon {abbreviated(rational_text(self.epsilon))}"

    @property
    def recurrence(self) -> Law:
        return Law(divisor="root", epsilon=self.epsilon)

    def update(self, state: State, objective: Oracle) -> Array:
        slope, epsilon = objective.in_units(state, self.epsilon, "G")
        total = state.memory["G"] = state.memory.get("G", 0) + slope * slope
        # With ε = 0, a coordinate stays put until it has had a gradient.
        floor = epsilon if self.epsilon else total == 0
        return slope / (np.sqrt(total) + floor) * -objective.step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("1")
