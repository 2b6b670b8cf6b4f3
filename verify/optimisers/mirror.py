"""Mirror descent."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from verify.numbers import rational_text
from verify.optimisers.protocols import Array, Oracle, State, signs
from verify.optimisers.rule import Rule

MAX_NORM = 100


@dataclass(frozen=True)
class Mirror(Rule):
    """∇ψ(w) ← ∇ψ(w) − η∇𝓛, for the potential ψ = ‖w‖ₚᵖ/p, where p is the norm."""

    norm: Fraction

    def __str__(self) -> str:
        return f"mirror descent with p = {rational_text(self.norm)}"

    def update(self, state: State, objective: Oracle) -> Array:
        if not (kept := state.memory):
            kept["powers"] = objective.number(self.norm - 1), objective.number(1 / (self.norm - 1))
        there, back = kept["powers"]
        # z = ∇ψ(w) is kept, since w may underflow where z does not. Weight decay outdates it.
        current = kept.get("move") is state.last
        z = kept["z"] if current else _power(state.w, there, exactly=True)
        kept["z"] = z - objective.gradient(state.w) * objective.step
        kept["move"] = _power(kept["z"], back, exactly=not current and state.t > 0) - state.w
        return kept["move"]


def _power(x: Array, exponent: Any, exactly: bool) -> Array:
    """sign(x)·|x|^exponent. If it is wanted ``exactly``, floats must not underflow."""
    with np.errstate(under="raise" if exactly else "ignore"):
        return signs(x) * np.abs(x) ** exponent
