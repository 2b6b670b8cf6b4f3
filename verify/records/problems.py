"""A problem as files store it, and as the options that state it."""

import shlex

from msgspec import Struct

SETTINGS = {
    "momentum": "--momentum",
    "epsilon": "--epsilon",
    "seed": "--optimizer-seed",
    "beta2": "--beta2",
    "norm": "--norm",
}
"""Each setting of the built-in rules, and its option."""
_MOST_PRINTED = 25_000


class ProblemRecord(Struct, frozen=True, omit_defaults=True):
    """A problem, exactly. This is the form of a ``counterexample``."""

    rows: list[list[str]]
    loss: str
    step: str
    init: list[str]
    group_size: int = 1
    optimizer: str = "gd"
    momentum: str = "9/10"
    epsilon: str = "1/100000000"
    seed: int = 0
    rule: str = ""
    """A user's own rule, as FILE.py:NAME. ``optimizer`` then only names it."""
    settings: dict[str, str] = {}
    """The settings of that rule."""
    schedule: str = "0"
    weight_decay: str = "0"
    weights: list[str] = []
    """One for each example, or none. Temperatures are part of the rows."""
    shifts: list[str] = []
    mean: bool = False
    beta2: str = "999/1000"
    norm: str = "2"

    @property
    def is_long(self) -> bool:
        """Whether the rows are too many to print."""
        return sum(map(len, self.rows)) > _MOST_PRINTED

    def __str__(self) -> str:
        if self.is_long:
            return f"{len(self.rows):,} rows in {len(self.init):,} dimensions, given in the JSON"
        return shlex.join(self.options())

    def options(self) -> list[str]:
        """The command-line options that state this problem."""
        rows = ";".join(map(",".join, self.rows))
        groups = ["--group-size", str(self.group_size)] if self.group_size > 1 else []
        return [f"--rows={rows}", *groups, *self.run_options()]

    def run_options(self) -> list[str]:
        """The options that state everything but the rows."""
        words = ["--loss", self.loss, "--step", self.step]
        words += [f"--init={','.join(self.init)}"] if set(self.init) != {"0"} else []
        lists = {"weights": self.weights, "shifts": self.shifts}
        words += [f"--{name}={','.join(values)}" for name, values in lists.items() if values]
        words += ["--mean"] * self.mean
        factors = {"schedule": self.schedule, "weight-decay": self.weight_decay}
        words += [f"--{name}={value}" for name, value in factors.items() if value != "0"]
        if self.rule:
            changes = (f"--setting={name}={value}" for name, value in self.settings.items())
            return [*words, "--rule", self.rule, *changes]
        usual, settings = ProblemRecord([], "", "", []), []
        for name, flag in SETTINGS.items():
            value = getattr(self, name)
            settings += [flag, str(value)] if value != getattr(usual, name) else []
        named = ["--optimizer", self.optimizer] if settings or self.optimizer != "gd" else []
        return words + named + settings
