"""Nesterov's momentum."""

from dataclasses import dataclass
from fractions import Fraction

from verify.numbers import rational_text
from verify.optimisers.protocols import Array, Oracle, State
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


@dataclass(frozen=True)
class Nesterov(Rule):
    """w ← y − η∇𝓛(y), for y = w + β·(the last move)."""

    momentum: Fraction

    @property
    def recurrence(self) -> Law:
        return Law(self.momentum, self.momentum)

    def __str__(self) -> str:
        return f"Nesterov with momentum {rational_text(self.momentum)}"

    def update(self, state: State, objective: Oracle) -> Array:
        kept = state.last * objective.number(self.momentum)
        return kept - objective.gradient(state.w + kept) * objective.step
