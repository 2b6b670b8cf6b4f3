"""What an update rule is given."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A numpy vector of floats, of balls or of mpmath numbers."""

LOG_ZERO = -1e300
"""Stands for log 0, so that differences of logarithms stay defined."""


@dataclass(frozen=True)
class State:
    """Where a run stands before update number ``t``, counted from 0."""

    w: Array
    t: int
    last: Array
    """The move before this one, which is 0 at the start."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Whatever else the rule keeps from step to step. It starts empty."""


class Oracle(Protocol):
    """A problem in one kind of number.

    The methods that have a body suit numbers that never underflow. Floats have their own.
    """

    step: Any
    examples: int

    def number(self, value: Fraction | int) -> Any: ...
    def gradient(self, w: Array, example: int | None = None) -> Array: ...
    def loss(self, w: Array) -> Any: ...

    def gradient_signs(self, w: Array) -> Array:
        """The sign of each entry of ∇𝓛(w)."""
        return signs(self.gradient(w))

    def gradient_direction(self, w: Array) -> Array:
        """∇𝓛(w), times any positive number."""
        return self.gradient(w)

    def gradient_of_log(self, w: Array) -> Array:
        """∇𝓛(w)/𝓛(w)."""
        return self.gradient(w) / self.loss(w)

    def in_units(
        self, state: State, epsilon: Fraction, squares: str, *sums: str
    ) -> tuple[Array, Any]:
        """∇𝓛 and ε, each coordinate in any unit. The memory is converted to the same units.

        There ``squares`` names a sum of squared gradients, and ``sums`` name sums of gradients.
        """
        return self.gradient(state.w), self.number(epsilon)


def signs(values: Array) -> Array:
    """The sign of each entry. That of a ball around 0 is a ball."""
    if values.dtype != object:
        return np.sign(values)
    return np.array([x.sgn() if hasattr(x, "sgn") else np.sign(x) for x in values], dtype=object)


class FloatOracle(Oracle, Protocol):
    """In floats, with logarithms that never underflow."""

    def log_gradient(self, w: Array) -> tuple[Array, Array]: ...
    def log_loss(self, w: Array) -> Array: ...


class StepSizes(Protocol):
    """Simple steps in the units of one problem."""

    @property
    def given(self) -> Fraction: ...
    def per_entry(self, size: str) -> Fraction: ...
    def per_squared_row(self, size: str) -> Fraction: ...
    def for_one_example(self) -> Fraction: ...
    def for_one_column(self) -> Fraction: ...
