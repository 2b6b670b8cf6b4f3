"""Gradient descent."""

from verify.optimisers.protocols import Array, Oracle, Recurrence, State
from verify.optimisers.rule import Rule


class Gd(Rule):
    """w ← w − η∇𝓛."""

    recurrence = Recurrence()

    def __str__(self) -> str:
        return "gradient descent"

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient(state.w) * -objective.step
