"""One run of an optimiser: everything that determines w(t)."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from verify.errors import InputError
from verify.losses.loss import EXPONENTIAL, LOGISTIC, Loss, as_loss
from verify.model import steps
from verify.model.dataset import Dataset
from verify.numbers import Ball, Vector, abbreviated, rational, rational_text, vector

LONG_HORIZON = ("gd", "flow", "heavy-ball", "cyclic-sgd")
"""The optimisers that the engine follows to any horizon, at full precision."""
STEPPED = ("sgd", "normalized", "adam", "adagrad", "coordinate", "sign")
"""The optimisers that take every step, in floats."""


@dataclass(frozen=True)
class Optimizer:
    """An update rule and its settings. Each rule ignores the settings that it does not use."""

    name: str = "gd"
    momentum: Fraction = Fraction(9, 10)
    epsilon: Fraction = Fraction(1, 10**8)
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "momentum", rational(self.momentum))
        object.__setattr__(self, "epsilon", rational(self.epsilon))
        if self.name not in LONG_HORIZON + STEPPED:
            known = ", ".join(LONG_HORIZON + STEPPED)
            raise InputError(f'"{abbreviated(self.name)}" is not an optimiser. Use one of {known}.')
        if not 0 <= self.momentum < 1:
            raise InputError("the momentum must be at least 0 and below 1.")
        if self.epsilon < 0 or self.seed < 0:
            raise InputError("epsilon and the seed must not be negative.")

    def __str__(self) -> str:
        match self.name:
            case "gd":
                return "gradient descent"
            case "flow":
                return "gradient flow"
            case "heavy-ball":
                return f"heavy ball with momentum {rational_text(self.momentum)}"
            case _:
                return self.name


@dataclass(frozen=True, init=False)
class Problem:
    """Data, loss, step and start, all exact. The loss is a sum over the rows.

    The step defaults to a simple fraction inside the paper's bound, and the start to 0.

    >>> print(Problem("1,0;1,1", loss="exp", step="1/4"))
    1,0;1,1, exp loss, step 1/4, from 0
    """

    data: Dataset
    loss: Loss
    step: Fraction
    init: Vector
    optimizer: Optimizer

    def __init__(
        self,
        data: Dataset | str | Iterable[Iterable[object]],
        loss: Loss | str = "logistic",
        step: object = None,
        init: str | Iterable[object] | None = None,
        optimizer: Optimizer | str = "gd",
    ) -> None:
        data = data if isinstance(data, Dataset) else Dataset.from_rows(data)
        loss = as_loss(loss)
        if data.group_size > 1 and loss not in (LOGISTIC, EXPONENTIAL):
            raise InputError("multiclass data needs the logistic (softmax) or the exp loss.")
        start = (Fraction(0),) if init is None else vector(init)
        if start == (Fraction(0),):
            start *= data.dimension
        if len(start) != data.dimension:
            raise InputError(
                f"the start has {len(start)} coordinates, but the data has {data.dimension}."
            )
        eta = steps.default_step(data, loss, start) if step is None else rational(step)
        if eta <= 0:
            raise InputError(f"the step must be positive, not {abbreviated(rational_text(eta))}.")
        rule = Optimizer(optimizer) if isinstance(optimizer, str) else optimizer
        self.__dict__.update(data=data, loss=loss, step=eta, init=start, optimizer=rule)

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with another data, loss, step, init or optimizer."""
        return Problem(**(self.__getstate__() | changes))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def effective_step(self) -> Fraction | None:
        """The step of plain descent, under a tail exp(−u), whose limit w̃ is that of a·w here.

        The loss's tail is c·exp(−a·u). None if it is not, or if no such descent is known.
        """
        rule, tail = self.optimizer, self.loss.tail
        gains = {"gd": Fraction(1), "flow": Fraction(1), "heavy-ball": 1 / (1 - rule.momentum)}
        gains |= dict.fromkeys(
            ("sgd", "cyclic-sgd"), Fraction(self.data.group_size, self.data.size)
        )
        if tail is None or rule.name not in gains:
            return None
        return tail.rate * tail.scale * gains[rule.name] * self.step

    @cached_property
    def step_bound(self) -> Ball | None:
        """The bound that the theorems put on the step, or None if the loss has none."""
        return steps.step_bound(self.data, self.loss, self.init)

    @cached_property
    def step_inside_bound(self) -> bool:
        """Whether the step is proved to lie strictly below that bound."""
        bound = self.step_bound
        return bound is not None and steps.inside_bound(
            self.data, self.loss, self.init, self.step, bound
        )

    def __str__(self) -> str:
        start = f"({','.join(map(rational_text, self.init))})" if any(self.init) else "0"
        rule = "" if self.optimizer.name == "gd" else f", {self.optimizer}"
        step = abbreviated(rational_text(self.step))
        return f"{self.data}, {self.loss} loss, step {step}, from {abbreviated(start, 60)}{rule}"
