"""Gradient descent."""

from verify.optimisers.protocols import Array, Oracle, State
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


class Gd(Rule):
    """w ← w − η∇𝓛."""

    title, recurrence = "gradient descent", Law()

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient(state.w) * -objective.step
