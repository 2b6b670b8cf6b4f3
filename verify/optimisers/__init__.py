"""Update rules, one to a file. To add one, write a ``Rule`` and list it in ``RULES``."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property

from verify.errors import InputError
from verify.numbers import abbreviated, rational
from verify.optimisers.adagrad import Adagrad
from verify.optimisers.adam import BETA2, Adam
from verify.optimisers.coordinate import Coordinate
from verify.optimisers.cyclic_sgd import CyclicSgd
from verify.optimisers.flow import Flow
from verify.optimisers.gd import Gd
from verify.optimisers.heavy_ball import HeavyBall
from verify.optimisers.mirror import MAX_NORM, Mirror
from verify.optimisers.nesterov import Nesterov
from verify.optimisers.ngd import Ngd
from verify.optimisers.normalized import Normalized
from verify.optimisers.rule import Rule
from verify.optimisers.sgd import Sgd
from verify.optimisers.sign import Sign
from verify.optimisers.unit_gradient import UnitGradient

RULES: dict[str, type[Rule]] = {
    "gd": Gd,
    "flow": Flow,
    "heavy-ball": HeavyBall,
    "nesterov": Nesterov,
    "cyclic-sgd": CyclicSgd,
    "sgd": Sgd,
    "ngd": Ngd,
    "unit-gradient": UnitGradient,
    "normalized": Normalized,
    "adam": Adam,
    "adagrad": Adagrad,
    "coordinate": Coordinate,
    "sign": Sign,
    "mirror": Mirror,
}


@dataclass(frozen=True)
class Optimizer:
    """A built-in rule by name, and settings. Each rule ignores those that it does not use."""

    name: str = "gd"
    momentum: Fraction = Fraction(9, 10)
    epsilon: Fraction = Fraction(1, 10**8)
    seed: int = 0
    beta2: Fraction = BETA2
    norm: Fraction = Fraction(2)

    def __post_init__(self) -> None:
        for name in ("momentum", "epsilon", "beta2", "norm"):
            object.__setattr__(self, name, rational(getattr(self, name)))
        if self.name not in RULES:
            known = ", ".join(RULES)
            raise InputError(f'"{abbreviated(self.name)}" is not an optimiser. Use one of {known}.')
        if not 0 <= self.momentum < 1:
            raise InputError("the momentum must be at least 0 and below 1.")
        if not 0 <= self.beta2 < 1:
            raise InputError("beta2 must be at least 0 and below 1.")
        if not 1 < self.norm <= MAX_NORM:
            raise InputError(f"the norm must be above 1 and at most {MAX_NORM}.")
        if self.epsilon < 0 or self.seed < 0:
            raise InputError("epsilon and the seed must not be negative.")

    @cached_property
    def rule(self) -> Rule:
        """The rule, with the settings that it uses."""
        kind = RULES[self.name]
        return kind(**{setting.name: getattr(self, setting.name) for setting in fields(kind)})

    def __reduce__(self) -> tuple[object, ...]:
        return Optimizer, tuple(getattr(self, setting.name) for setting in fields(self))

    def __str__(self) -> str:
        return str(self.rule)


def far_reaching() -> list[str]:
    """The names of the rules that are followed to huge t."""
    return [name for name in RULES if Optimizer(name).rule.recurrence]
