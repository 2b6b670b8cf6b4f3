"""Stochastic gradient descent."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.optimisers.protocols import Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.rule import Rule


@dataclass(frozen=True)
class Sgd(Rule):
    """w ← w − η∇ℓ_n, for one example n drawn uniformly with replacement."""

    seed: int = 0

    def update(self, state: State, objective: Oracle) -> Array:
        # numpy promises to keep the raw stream of a bit generator, and nothing made from it.
        draw = int(np.random.PCG64(self.seed).advance(state.t).random_raw())
        return objective.gradient(state.w, draw % objective.examples) * -objective.step

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        bits, examples = np.random.PCG64(self.seed), objective.examples
        while True:
            for draw in np.asarray(bits.random_raw(1024)).tolist():
                w = w - objective.step * objective.gradient(w, draw % examples)
                yield w

    def mean_gain(self, examples: int) -> Fraction:
        return Fraction(1, examples)

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.for_one_example()

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        return rows // examples, 0
