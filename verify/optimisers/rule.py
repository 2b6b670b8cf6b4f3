"""The update rule: all that the workbench knows of an optimiser, and how a user's is found."""

import inspect
import itertools
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np

from verify.errors import InputError, VerifyError
from verify.numbers import abbreviated, meant, rational, rational_text
from verify.optimisers.protocols import Array, FloatOracle, Oracle, State, StepSizes
from verify.optimisers.recurrence import Law, Recurrence
from verify.user_code import describe, load_module

NO_FILE = "(no file)"
_KINDS: dict[object, type] = {int: int, "int": int, float: float, "float": float}


@dataclass(frozen=True)
class Rule:
    """An update rule. Subclass it as a frozen dataclass whose fields are its numeric settings.

    ``update`` is enough for every finite t. A ``recurrence`` in its place gives huge t and
    expansions too. Only a built-in rule has both, since an audit cannot show that the two agree.
    """

    built_in: ClassVar[bool] = False
    title: ClassVar[str] = ""
    remark: ClassVar[str] = ""
    """What a reader of a run must be told."""
    own_default: ClassVar[bool] = False
    """Whether its default step is ``suited_step``, and not that of descent."""
    _home: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls._home = sys._getframe(1).f_globals
        derived = cls.built_in
        cls.built_in = cls.__module__.startswith(f"{__package__}.") and cls.__module__ != __name__
        if cls.built_in:
            return
        names = ("recurrence", "update", "float_steps", "mean_gain")
        own = {x for x in names if getattr(cls, x) is not getattr(Rule, x)}
        if derived or "mean_gain" in own:
            raise InputError(f"{cls.__name__} must subclass Rule itself, with no mean_gain.")
        if "recurrence" in own and len(own) > 1:
            raise InputError(
                f"{cls.__name__} has both a recurrence and an update, which could differ. Keep one."
            )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = rational(getattr(self, setting.name))
            kind = _KINDS.get(setting.type, type(setting.default))
            if (kind is int and value.denominator > 1) or (kind is float and abs(value) > 1e300):
                need = "a whole number" if kind is int else "at most 1e300 in size"
                raise InputError(f"the {setting.name} of {self.name} must be {need}.")
            object.__setattr__(self, setting.name, kind(value) if kind in (int, float) else value)

    @property
    def name(self) -> str:
        """What options and JSON call it. A user's rule may have any name, so never test this."""
        return re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", type(self).__name__).lower()

    def __str__(self) -> str:
        used = ", ".join(f"{key} {value}" for key, value in self.settings().items())
        own = f"your rule {self.name}" + f" ({used})" * bool(used)
        return (self.title or self.name) if self.built_in else own

    def settings(self) -> dict[str, str | int]:
        """The settings, exactly, as they appear in JSON."""
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {k: v if isinstance(v, int) else rational_text(meant(v)) for k, v in values.items()}

    def update(self, state: State, objective: Oracle) -> Array:
        """The move w(t + 1) − w(t), as a book states it."""
        if (law := self.law) is None:
            raise InputError(f"{self} needs a method update(self, state, objective).")
        step = objective.step * law.schedule.at(state.t, objective.number)
        slope = objective.gradient(state.w + state.last * objective.number(law.lookahead))
        return state.last * objective.number(law.momentum) - slope * step

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        """w(1), w(2), …. In floats, a built-in rule gets a stack of runs, one to a row."""
        return stepping(self.update if self.built_in else partial(move_of, self), w, objective)

    @property
    def recurrence(self) -> Recurrence | Law | None:
        """The equation of its smooth path, or None if every step must be taken."""
        return None

    @cached_property
    def law(self) -> Law | None:
        """That equation in full."""
        if self.built_in:
            return cast(Law | None, self.recurrence)
        try:
            given = self.recurrence
        except VerifyError:
            raise
        except Exception as error:
            where = describe(error, self.source[0] or Path())
            raise InputError(f"the recurrence of {self} raised {where}") from error
        if given is None:
            return None
        if type(given) is not Recurrence:
            raise InputError(f"the recurrence of {self} must be a Recurrence, or a property.")
        return Law(given.momentum, given.lookahead, given.schedule)

    def mean_gain(self, examples: int) -> Fraction | None:
        """How many steps of plain descent an update is worth in the long run, if that is known."""
        if (law := self.law) is None or law.schedule or law.divisor:
            return None
        return 1 / (1 - law.momentum) / (examples if law.in_turn else 1)

    def suited_step(self, sizes: StepSizes) -> Fraction:
        """A step that suits this rule, given one that suits descent."""
        return sizes.given

    def cost(self, rows: int, examples: int) -> tuple[int, int]:
        """For one update, the rows whose pull it needs and the rows whose loss it needs."""
        return rows, 0

    @property
    def source(self) -> tuple[Path | None, str]:
        """The file that defines it at its top level, if there is one, and its name there."""
        return _found_in(self._home, type(self), self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        path, name = self.source
        if path is None:
            raise InputError(f"to search with {self}, define it at the top level of a .py file.")
        return load_rule, (f"{path}:{name}", self.settings())


def has_update(rule: Rule) -> bool:
    """Whether its steps come one at a time from ``update``, and not from a loop of its own."""
    return rule.built_in or type(rule).float_steps is Rule.float_steps


def move_of(rule: Rule, state: State, objective: Oracle) -> Array:
    """The rule's update, as an array. That of a user's is copied, since the rule may reuse it."""
    move = rule.update(state, objective)
    return move if rule.built_in else np.array(move)


def stepping(update: Callable[[State, Any], Array], w: Array, objective: Oracle) -> Iterator[Array]:
    """w(1), w(2), … from the moves. What is not a move is passed on, for the caller to refuse."""
    state = State(w, 0, w * 0)
    for t in itertools.count(1):
        move = update(state, objective)
        fits = move.shape == w.shape and move.dtype.kind in "fiuO"
        state = State(state.w + move if fits else move, t, move, state.memory)
        yield state.w


@dataclass(frozen=True)
class Yielding(Rule):
    """A rule written as a generator of w(0) and an objective, which yields w(1), w(2), …."""

    function: Callable[..., Any]

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind(None, None)
        except TypeError:
            raise InputError(f"the update rule does not yield iterates. {GENERATOR}") from None

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "own rule"))

    def __hash__(self) -> int:
        return hash(self.name)

    def settings(self) -> dict[str, str | int]:
        return {}

    def float_steps(self, w: Array, objective: FloatOracle) -> Iterator[Array]:
        if not isinstance(path := self.function(w, objective), Iterator):
            raise InputError(f"the update rule does not yield iterates. {GENERATOR}")
        return path

    @property
    def source(self) -> tuple[Path | None, str]:
        return _found_in(getattr(self.function, "__globals__", {}), self.function, self.name)


GENERATOR = "Write it as a generator: def rule(w, objective), yielding w after every step."


def _found_in(names: dict[str, Any], value: object, otherwise: str) -> tuple[Path | None, str]:
    """A running script does not count: loading it would run it again."""
    name = next((key for key, found in names.items() if found is value), None)
    if name is None or "__file__" not in names or names["__name__"] == "__main__":
        return None, otherwise
    return Path(names["__file__"]).resolve(), name


def as_rule(given: object) -> Rule:
    """A rule, from itself, its class or a generator function."""
    if isinstance(given, type) and issubclass(given, Rule):
        return _with_settings(given, {})
    if not isinstance(given, Rule):
        return Yielding(cast(Callable[..., Any], given))
    if vars(given).keys() - {"law", *(setting.name for setting in fields(given))}:
        raise InputError(f"make {given} a @dataclass(frozen=True), with its settings as fields.")
    return given


def load_rule(place: str, settings: dict[str, Any] | None = None) -> Rule:
    """The rule ``"FILE.py:NAME"``, with any of its ``settings`` changed. This runs the file."""
    file, _, name = place.rpartition(":")
    if file.endswith(NO_FILE):
        raise InputError(f"the rule {name} was not defined at the top level of a file of its own.")
    if not file.endswith(".py"):
        raise InputError(f'"{abbreviated(place)}" names no rule. Write it like rules.py:MyRule.')
    found = vars(load_module(Path(file))).get(name)
    if found is None:
        raise InputError(f'{file} has no rule "{abbreviated(name)}" at its top level.')
    is_class = isinstance(found, type) and issubclass(found, Rule)
    return _with_settings(found if is_class else as_rule(found), settings or {})


def _with_settings(rule: "Rule | type[Rule]", settings: dict[str, Any]) -> Rule:
    known = [] if isinstance(rule, Yielding) else [setting.name for setting in fields(rule)]
    for name in sorted(settings.keys() - set(known)):
        listed = f"Its settings are {', '.join(known)}." if known else "It has none."
        raise InputError(f'the rule has no setting "{abbreviated(name)}". {listed}')
    try:
        return as_rule(rule(**settings) if isinstance(rule, type) else replace(rule, **settings))
    except TypeError as error:
        raise InputError(f"the rule needs more settings: {error}.") from None
