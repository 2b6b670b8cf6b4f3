"""Stochastic gradient descent."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.rule import Rule

_BLOCK = 1024


@lru_cache(maxsize=4)
def _draws(seed: int, block: int) -> tuple[int, ...]:
    # numpy promises to keep the raw stream of a bit generator, and nothing made from it.
    bits = np.random.PCG64(seed).advance(block * _BLOCK)
    return tuple(np.asarray(bits.random_raw(_BLOCK)).tolist())


@dataclass(frozen=True)
class Sgd(Rule):
    """w ← w − η∇ℓ_n, for one example n drawn uniformly with replacement."""

    seed: int = 0

    def update(self, state: State, objective: Oracle) -> Array:
        block, place = divmod(state.t, _BLOCK)
        example = _draws(self.seed, block)[place] % objective.examples
        return objective.gradient(state.w, example) * -objective.step

    def mean_gain(self, examples: int) -> Fraction:
        return Fraction(1, examples)

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.for_one_example()

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        return rows // examples, 0
