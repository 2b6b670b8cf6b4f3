"""Adam."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.numbers import rational
from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.rule import Rule

BETA2 = Fraction(999, 1000)


@dataclass(frozen=True)
class Adam(Rule):
    """w ← w − η·m/(√v + ε), for bias-corrected running means m of ∇𝓛 and v of its square."""

    momentum: Fraction
    epsilon: Fraction
    beta2: Fraction = BETA2

    def settings(self) -> dict[str, str | int]:
        decimal = str(float(self.beta2))
        return super().settings() | ({"beta2": decimal} if rational(decimal) == self.beta2 else {})

    def update(self, state: State, objective: Oracle) -> Array:
        if not (kept := state.memory):
            shares = self.momentum, 1 - self.momentum, self.beta2, 1 - self.beta2
            kept.update(m=0, v=0, sums=(0, 0), shares=tuple(map(objective.number, shares)))
        keep_m, take_m, keep_v, take_v = kept["shares"]
        kept["m"], kept["v"] = kept["m"] * keep_m, kept["v"] * keep_v
        slope, epsilon = objective.in_units(state, self.epsilon, "v", "m")
        m = kept["m"] = kept["m"] + slope * take_m
        v = kept["v"] = kept["v"] + slope * slope * take_v
        # Each is 1 − β^t, in a form that does not cancel for a β close to 1.
        sum_m, sum_v = kept["sums"]
        sum_m, sum_v = kept["sums"] = sum_m * keep_m + take_m, sum_v * keep_v + take_v
        root = np.sqrt(v / sum_v)
        # With ε = 0, a coordinate stays put until it has had a gradient.
        floor = epsilon if self.epsilon else m == 0
        return m / (root + floor) * (-objective.step / sum_m)

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("0.01")
