"""Where the optimiser is after t steps."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from verify.answers import Answer
from verify.commands.values import Values
from verify.dynamics import Iterate, Trajectory
from verify.dynamics.stepped.choice import USUAL_DIGITS, Stepped, SteppedRun, takes_steps
from verify.dynamics.stepped.precise import TooCostly
from verify.errors import Inconclusive, InputError, VerifyError
from verify.interrupts import heeded
from verify.linalg import distance
from verify.model import Horizon, Problem
from verify.numbers import ball, fixed, precision, rational, rounded_up, significant, trusted_places
from verify.optimisers.cyclic_sgd import CyclicSgd
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule, as_rule
from verify.optimisers.sgd import Sgd
from verify.problems import json_of
from verify.quantities import Quantity

_MOST_LISTED, _FIRST_LISTED = 100, 8


@dataclass(frozen=True)
class Iterates(Answer):
    """The iterates that were asked for, in that order. Index it, or loop over it."""

    problem: Problem
    iterates: tuple[Iterate, ...]
    digits: int
    rigorous: bool
    """Whether each ``error`` is a proved bound. If not, it is an estimate."""
    notices: tuple[str, ...] = ()
    in_floats: bool = False
    """Whether every step was taken in floats, so that ``error`` decides the digits."""
    _values: Values | None = field(default=None, repr=False, compare=False)
    engine: str = "balls"
    """``floats`` if any iterate comes from floats, in panels or in steps."""

    @property
    def values(self) -> dict[str, NDArray[np.object_]]:
        """Each quantity that was asked for, as an array of mpmath numbers over the horizons."""
        return self._values.arrays(radii=False) if self._values else {}

    @property
    def value_errors(self) -> dict[str, NDArray[np.object_]]:
        """How far each of those may be off, given the ``error`` of its iterate."""
        return self._values.arrays(radii=True) if self._values else {}

    def _printed_values(self, index: int) -> dict[str, Any]:
        return self._values.printed(index, self.digits) if self._values else {}

    def __getitem__(self, index: int) -> Iterate:
        return self.iterates[index]

    def __len__(self) -> int:
        return len(self.iterates)

    def _printed(self, found: Iterate) -> tuple[list[str], str]:
        """The coordinates as text, and their distance from the true iterate, rounding included."""
        places = _places(self.problem, self.digits)
        with precision(places + 20):
            size = max(abs(x) for x in found.w)
            relative = self.problem.loss.tail is None and size >= 10
            if self.in_floats:
                texts = [fixed(x, _float_places(found, places)) for x in found.w]
            elif relative:
                radius = ball(size) / arb(10) ** (places + 1)
                texts = [significant(arb(ball(x), radius), places) for x in found.w]
            else:
                # Floats that stand in for more digits may fall short of these too.
                if self.engine == "floats":
                    places = trusted_places(ball(found.error), places) or 0
                texts = [fixed(x, places) for x in found.w]
        with precision(20 + max(map(len, texts))):
            rounding = distance(found.w, map(rational, texts))
            return texts, rounded_up(rounding + ball(found.error), 2)

    def _json(self) -> dict[str, Any]:
        entries = []
        for index, found in enumerate(self.iterates):
            w, error = self._printed(found)
            entry = {"t": found.t.stored, "w": w, "error": error, "rigorous": self.rigorous}
            entries.append(entry | {"values": self._printed_values(index)})
        return json_of(self.problem) | {
            "float_run": self.in_floats,
            "engine": self.engine,
            "digits": self.digits,
            "rigorous": self.rigorous,
            "notices": list(self.notices),
            "iterates": entries,
        }

    def __str__(self) -> str:
        lines = [str(self.problem), *(f"Note: {notice}" for notice in self.notices)]
        for place, found in enumerate(self.iterates):
            w, error = self._printed(found)
            kind = "proved error" if self.rigorous else "estimated error"
            lines += ["", f"t = {found.t}, {kind} at most {error}"]
            listed = w[:_FIRST_LISTED] if len(w) > _MOST_LISTED else w
            lines += [f"  w[{index}] = {text}" for index, text in enumerate(listed)]
            if listed is not w:
                lines.append(f"  and {len(w) - len(listed):,} more. --json gives them all.")
            for text, value in self._printed_values(place).items():
                entries = value if isinstance(value, list) else [value]
                shown = ", ".join(entry or "no value" for entry in entries)
                lines.append(f"  {text} = {f'({shown})' if entries is value else shown}")
        return "\n".join(lines)


def _places(problem: Problem, digits: int) -> int:
    """Enough decimal places that rounding every coordinate keeps the error below 10^−digits."""
    rounding = math.ceil(math.log10(1.25 * math.sqrt(problem.data.dimension)))
    return digits + rounding + (problem.loss.tail is None)


def _float_places(found: Iterate, most: int) -> int:
    """The decimal places that a float run's error leaves right, and at least two."""
    right = trusted_places(ball(found.error), most) if found.error else 15
    return min(most, max(2, right or 0))


def _within_reach(problem: Problem, found: Iterable[Iterate], places: int) -> tuple[int, str]:
    """The digits that all these iterates have, and a notice that says so."""
    worst = ball(max(one.error for one in found))
    digits = max(0, (trusted_places(worst, places) or 0) - _places(problem, 0))
    return digits, (
        f"{USUAL_DIGITS} digits are out of reach on data of this size, so {digits} are given. "
        "--digits asks for more, which may take minutes or be refused."
    )


def _stepped_notices(problem: Problem, run: Stepped, asked: bool) -> list[str]:
    rule, notices = problem.rule, []
    if run.refusal:
        notices.append(f"every step was taken, since the engine for huge t refused: {run.refusal}")
    if run.in_floats:
        notices.append(
            "this is a float run, outside the theorem. It takes every step, and its estimated "
            "error decides how many digits are printed."
        )
    elif problem.obstacle:
        notices.append(f"{problem.obstacle}, so this run is finite and outside the theorem.")
    if run.shortfall:
        hopeful = isinstance(run.shortfall, TooCostly) and not asked
        hint = " Giving --digits raises the limit on work." * hopeful
        notices.append(f"fewer digits are given: {run.shortfall}{hint}")
    if rule.built_in:
        used = "".join(f", {key} {value}" for key, value in rule.settings().items())
        notices.append(f"{rule.name}{used}: {rule.__doc__}")
    elif not rule.law:
        notices.append(
            "the error leaves out the rounding of your rule's own constants and state."
            if run.in_floats
            else "a float in your rule counts as the decimal or simple fraction that it stands for."
        )
    if run.lost and run.in_floats:
        notices.append(
            "the error reaches the digits shown: a tie or a sensitive stretch lets rounding "
            "choose the path. The coordinates may be wrong by the error, or by more."
        )
    return notices


def _scope(problem: Problem) -> list[str]:
    """How a problem with a law stands to the paper's theorem."""
    law = problem.law or Law()
    beyond = {
        "a normalised step": law.normalised,
        "an adaptive step": law.divisor == "root",
        "a schedule": law.schedule,
        "weight decay": law.decay,
        "a look-ahead": law.lookahead,
        "weights": problem.data.weights,
        "shifts": problem.data.shifts,
    }
    notices = []
    if names := [name for name, present in beyond.items() if present]:
        notices.append(f"the paper's theorem does not cover {' or '.join(names)}.")
    # The paper's bound is on a constant step that multiplies the gradient.
    if not (law.divisor or law.schedule) and (doubt := problem.step_doubt):
        notices.append(f"{doubt}, so the run is outside the theorem.")
    return notices


def _remarks(problem: Problem, in_floats: bool) -> list[str]:
    notices = [problem.rule.remark] if problem.rule.remark else []
    if problem.data.mean and isinstance(problem.rule, Sgd | CyclicSgd):
        notices.append(
            "each update sees one example's term of the mean, which is its loss over "
            f"{problem.data.examples}. For the whole loss of an example, leave out --mean."
        )
    if problem.loss.tail is None and not in_floats:
        notices.append("the loss has no exponential tail, so digits are counted relative to ‖w‖.")
    return notices


class _Work:
    """The iterates that were found so far, and how."""

    def __init__(self, problem: Problem, digits: int, asked: bool, rigorous: bool) -> None:
        self._problem, self._digits, self._asked, self._rigorous = problem, digits, asked, rigorous
        self._places = _places(problem, digits)
        self._steps = SteppedRun(problem, self._places, asked)
        self._path: Trajectory | None = None
        self._run: Stepped | None = None
        self.found: dict[Horizon, Iterate] = {}

    def reach(self, horizons: list[Horizon]) -> None:
        """Find the iterates at these horizons, which are in order."""
        problem = self._problem
        if self._rigorous:
            from verify.certificates import enclose

            for t in horizons:
                self.found[t] = enclose(problem, t, self._places)
        elif takes_steps(problem, horizons[-1], self._asked):
            self._adopt(self._steps.over(horizons))
        else:
            try:
                self._path = Trajectory(problem, self._places, or_fewer=not self._asked)
                for t in horizons:
                    self.found[t] = self._path.at(t)
            except Inconclusive as refusal:
                self._adopt(self._steps.instead(horizons, refusal))

    def salvage(self) -> None:
        """After an error, keep the iterates of whichever run got further."""
        stepped = self._steps.furthest
        if len(stepped.iterates) > len(self.found) and not (self._path and stepped.lost):
            self._adopt(stepped)

    def _adopt(self, run: Stepped) -> None:
        self._run, self._path, self.found = run, None, {one.t: one for one in run.iterates}

    def answer(self, horizons: list[Horizon], values: Values | None) -> Iterates:
        """The iterates at these horizons, with all that must be said of them."""
        problem, digits, run, path = self._problem, self._digits, self._run, self._path
        notices, in_floats = _scope(problem) if problem.law else [], bool(run and run.in_floats)
        notices += _stepped_notices(problem, run, self._asked) if run else []
        notices += _remarks(problem, in_floats)
        if path and path.digits < self._places and self.found:
            digits, shortfall = _within_reach(problem, self.found.values(), path.digits)
            notices.append(shortfall)
        if values is not None:
            values.evaluate(self.found, digits)
        engine = "floats" if in_floats or (path and path.used_floats) else "balls"
        found = tuple(self.found[t] for t in horizons)
        return Iterates(
            problem, found, digits, self._rigorous, tuple(notices), in_floats, values, engine
        )


def iterate(
    problem: Problem,
    at: Horizon | int | str | Iterable[Horizon | int | str],
    digits: int | None = None,
    rigorous: bool = False,
    rule: Rule | Callable[..., Any] | None = None,
    *,
    quantity: str | Quantity | Iterable[str | Quantity] = (),
    quantities: Iterable[Quantity] = (),
) -> Iterates:
    """Compute the true iterate at each horizon in ``at``, to within 10^−digits.

    The default is 30 digits. A long run of a rule that takes every step is then in floats, and
    has fewer, as has a run on large data. If you give ``digits``, the limit on work is far higher.
    Each ``quantity`` is evaluated at every iterate, and may name your own ``quantities``.
    If the run diverges or is interrupted, the error's ``iterates`` has those that were reached.

    >>> print(iterate(Problem("1,0;1,1", step="1/4"), "1e100", digits=5))  # doctest: +ELLIPSIS
    1,0;1,1, logistic loss, step 1/4, from 0
    <BLANKLINE>
    t = 1e100, estimated error at most ...
      w[0] = 228.8766...
      w[1] = 5.41...
    """
    wanted = at if isinstance(at, Iterable) and not isinstance(at, str) else [at]
    horizons = [Horizon.parse(t) for t in wanted]
    if not horizons:
        raise InputError("give at least one step count.")
    asked, digits = digits is not None, USUAL_DIGITS if digits is None else digits
    if digits < 1:
        raise InputError("ask for at least one digit.")
    problem = problem if rule is None else problem.replace(optimizer=as_rule(rule))
    named = [quantity] if isinstance(quantity, str | Quantity) else quantity
    named, own = list(named), list(quantities)
    values = Values(problem, horizons, named, own, rigorous)
    if rigorous and problem.law is None:
        raise InputError(f"{problem.obstacle}, so it cannot be rigorous.")
    work = _Work(problem, digits, asked, rigorous)
    try:
        with heeded():
            work.reach(sorted({*horizons, *values.later}))
            return work.answer(horizons, values)
    except (InputError, Inconclusive, KeyboardInterrupt) as error:
        work.salvage()
        kept = [t for t in horizons if t in work.found]
        vars(error)["iterates"] = work.answer(kept, None)
        # On large data a quantity may take minutes.
        if kept and not (isinstance(error, KeyboardInterrupt) and problem.data.is_large):
            values = Values(problem, kept, named, own, rigorous)
            if work.found.keys() >= set(values.later):
                with suppress(VerifyError):
                    vars(error)["iterates"] = work.answer(kept, values)
        raise
