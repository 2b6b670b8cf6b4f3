"""Stochastic descent that takes the examples in turn."""

from fractions import Fraction

from verify.optimisers.protocols import Array, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule


class CyclicSgd(Rule):
    """w ← w − η∇ℓ_n, for n = t mod N."""

    recurrence = Law(in_turn=True)
    remark = "t counts updates, each on one example, taken in the order of the data."

    def update(self, state: State, objective: Oracle) -> Array:
        return objective.gradient(state.w, state.t % objective.examples) * -objective.step

    def suited_step(self, sizes: StepSizes) -> Fraction:
        return sizes.for_one_example()
