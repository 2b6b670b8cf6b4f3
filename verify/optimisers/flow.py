"""Gradient flow."""

from verify.optimisers.protocols import Array, Oracle, Recurrence, State
from verify.optimisers.rule import Rule


class Flow(Rule):
    """dw/dt = −η∇𝓛."""

    recurrence = Recurrence(continuous=True)

    def __str__(self) -> str:
        return "gradient flow"

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient(state.w) * -objective.step
