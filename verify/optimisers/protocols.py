"""What an update rule is given."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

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
    """A problem in one kind of number."""

    @property
    def step(self) -> Any: ...
    @property
    def examples(self) -> int: ...
    def number(self, value: Fraction | int) -> Any: ...
    def gradient(self, w: Array, example: int | None = None) -> Array: ...
    def loss(self, w: Array) -> Any: ...


class FloatOracle(Oracle, Protocol):
    """In floats, with logarithms that never underflow."""

    def log_gradient(self, w: Array) -> tuple[Array, Array]: ...
    def log_loss(self, w: Array) -> Array: ...
    def log_of(self, value: Fraction, what: str) -> float: ...


class StepSizes(Protocol):
    """Simple steps in the units of one problem."""

    @property
    def given(self) -> Fraction: ...
    def per_entry(self, size: str) -> Fraction: ...
    def per_squared_row(self, size: str) -> Fraction: ...
    def for_one_example(self) -> Fraction: ...
    def for_one_column(self) -> Fraction: ...
