"""Descent that is normalised by the loss."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from verify.optimisers.protocols import Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.rule import Rule


class Normalized(Rule):
    """w ← w − η∇𝓛/(𝓛·√(t+1))."""

    def update(self, state: State, objective: Oracle) -> Array:
        scale = objective.loss(state.w) * objective.number(state.t + 1) ** 0.5
        return objective.gradient(state.w) * (-objective.step / scale)

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        for count in itertools.count(1):
            signs, logs = objective.log_gradient(w)
            slope = signs * np.exp(logs - objective.log_loss(w)[..., None])
            w = w - objective.step / math.sqrt(count) * slope
            yield w

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_squared_row("10")

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        return rows, rows
