"""Sign descent."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb

from verify.optimisers.protocols import Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.rule import Rule


class Sign(Rule):
    """w ← w − η·sign(∇𝓛)."""

    def update(self, state: State, objective: Oracle) -> Array:
        signs = [g.sgn() if isinstance(g, arb) else np.sign(g) for g in objective.gradient(state.w)]
        return np.array(signs, dtype=object) * -objective.step

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        while True:
            w = w - objective.step * objective.log_gradient(w)[0]
            yield w

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.per_entry("0.01")
