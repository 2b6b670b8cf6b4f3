"""Polyak's momentum."""

from dataclasses import dataclass
from fractions import Fraction

from verify.numbers import rational_text
from verify.optimisers.protocols import Array, Oracle, State
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


@dataclass(frozen=True)
class HeavyBall(Rule):
    """w ← w − η∇𝓛 + β·(the last move)."""

    momentum: Fraction

    @property
    def recurrence(self) -> Law:
        return Law(self.momentum)

    def __str__(self) -> str:
        return f"heavy ball with momentum {rational_text(self.momentum)}"

    def update(self, state: State, objective: Oracle) -> Array:
        kept = state.last * objective.number(self.momentum)
        return kept - objective.gradient(state.w) * objective.step
