"""Greedy coordinate descent."""

from fractions import Fraction

import numpy as np
from flint import arb

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.rule import Rule


class Coordinate(Rule):
    """w_j ← w_j − η·∂𝓛/∂w_j, for the first j whose derivative is largest in size."""

    def update(self, state: State, objective: Oracle) -> Array:
        slope = objective.gradient(state.w)
        if not isinstance(slope[0], arb):
            chosen = np.arange(slope.shape[-1]) == np.abs(slope).argmax(-1, keepdims=True)
            return slope * chosen * -objective.step
        # Where balls leave the choice open, each rival may move or stay.
        top = max(g.abs_lower() for g in slope)
        rivals = [int(not abs(g) < top) for g in slope]
        shares = [x if sum(rivals) == 1 else arb(x).union(arb(0)) for x in rivals]
        return slope * np.array(shares, dtype=object) * -objective.step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.for_one_column()
