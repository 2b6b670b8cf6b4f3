"""Sign descent."""

from fractions import Fraction

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.rule import Rule


class Sign(Rule):
    """w ← w − η·sign(∇𝓛)."""

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient_signs(state.w) * -objective.step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("0.01")
