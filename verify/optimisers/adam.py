"""Adam."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.optimisers.protocols import LOG_ZERO, Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.rule import Rule

DECAY = Fraction(999, 1000)
"""β₂. The momentum is β₁."""


@dataclass(frozen=True)
class Adam(Rule):
    """w ← w − η·m/(√v + ε), for bias-corrected running means m of ∇𝓛 and v of its square."""

    momentum: Fraction
    epsilon: Fraction

    def settings(self) -> dict[str, str | int]:
        return super().settings() | {"beta2": str(float(DECAY))}

    def update(self, state: State, objective: Oracle) -> Array:
        first, second, epsilon = map(objective.number, (self.momentum, DECAY, self.epsilon))
        slope, kept, t = objective.gradient(state.w), state.memory, state.t + 1
        kept["m"] = kept.get("m", 0) * first + slope * (1 - first)
        kept["v"] = kept.get("v", 0) * second + slope * slope * (1 - second)
        root = np.sqrt(kept["v"] / (1 - second**t))
        return kept["m"] / (1 - first**t) / (root + epsilon) * -objective.step

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        beta, log_epsilon = float(self.momentum), objective.log_of(self.epsilon, "epsilon")
        # 1 − β^t would cancel for a β close to 1.
        fresh, decay = float(1 - self.momentum), float(DECAY)
        log_beta = math.log1p(-fresh) if fresh < 1 else -math.inf
        keep, take = math.log(decay), math.log1p(-decay)
        # With ε = 0 the gradient falls exponentially, so the state is log v and m/√v.
        log_v, ratio = np.full_like(w, LOG_ZERO), np.zeros_like(w)
        for count in itertools.count(1):
            signs, logs = objective.log_gradient(w)
            before, log_v = log_v, np.logaddexp(log_v + keep, 2 * logs + take)
            root = log_v / 2
            ratio = beta * ratio * np.exp(before / 2 - root) + fresh * signs * np.exp(logs - root)
            divisor = (1 - decay**count) ** -0.5 + np.exp(log_epsilon - root)
            w = w + objective.step / math.expm1(count * log_beta) * ratio / divisor
            yield w

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("0.01")
