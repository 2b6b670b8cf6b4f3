"""Descent that is normalised by the loss, with steps of 1/√(t+1)."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from verify.optimisers.protocols import Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule
from verify.optimisers.schedule import Schedule


class Normalized(Rule):
    """w ← w − η∇𝓛/(𝓛·√(t+1))."""

    recurrence = Law(schedule=Schedule.of_power(Fraction(-1, 2)), divisor="loss")

    def update(self, state: State, objective: Oracle) -> Array:
        scale = objective.loss(state.w) * (objective.number(1) + state.t) ** 0.5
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
