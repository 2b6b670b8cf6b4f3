"""AdaGrad."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.optimisers.protocols import LOG_ZERO, Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


@dataclass(frozen=True)
class Adagrad(Rule):
    """w ← w − η∇𝓛/(√G + ε), where G sums the squares of all gradients so far."""

    epsilon: Fraction

    @property
    def recurrence(self) -> Law:
        return Law(divisor="root", epsilon=self.epsilon)

    def update(self, state: State, objective: Oracle) -> Array:
        slope = objective.gradient(state.w)
        total = state.memory["G"] = state.memory.get("G", 0) + slope * slope
        return slope / (np.sqrt(total) + objective.number(self.epsilon)) * -objective.step

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        log_epsilon, log_sum = objective.log_of(self.epsilon, "epsilon"), np.full_like(w, LOG_ZERO)
        while True:
            signs, logs = objective.log_gradient(w)
            log_sum = np.logaddexp(log_sum, 2 * logs)
            w = w - objective.step * signs * np.exp(logs - np.logaddexp(log_sum / 2, log_epsilon))
            yield w

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("1")
