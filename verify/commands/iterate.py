"""Where the optimiser is after t steps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flint import arb

from verify.dynamics import Iterate, Trajectory
from verify.errors import InputError
from verify.model import Horizon, Problem
from verify.numbers import (
    ball,
    fixed,
    norm,
    precision,
    rational,
    rational_text,
    rounded_up,
    significant,
)


@dataclass(frozen=True)
class Iterates:
    """The iterates that were asked for, in that order. Index it, or loop over it."""

    problem: Problem
    iterates: tuple[Iterate, ...]
    digits: int
    rigorous: bool
    """Whether each ``error`` is a proved bound. If not, it is an estimate."""
    notices: tuple[str, ...] = ()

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
            if relative:
                radius = ball(size) / arb(10) ** (places + 1)
                texts = [significant(arb(ball(x), radius), places) for x in found.w]
            else:
                texts = [fixed(x, places) for x in found.w]
        with precision(20 + max(map(len, texts))):
            rounding = norm(
                ball(x) - ball(rational(t)) for x, t in zip(found.w, texts, strict=True)
            )
            return texts, rounded_up(rounding + ball(found.error), 2)

    def to_json(self) -> dict[str, Any]:
        problem, entries = self.problem, []
        for found in self.iterates:
            w, error = self._printed(found)
            entries.append({"t": str(found.t), "w": w, "error": error, "rigorous": self.rigorous})
        answer = {
            "schema": 1,
            "loss": problem.loss.name,
            "step": rational_text(problem.step),
            "step_inside_bound": problem.step_inside_bound,
            "init": [rational_text(x) for x in problem.init],
            "optimizer": problem.optimizer.name,
            "digits": self.digits,
            "rigorous": self.rigorous,
            "notices": list(self.notices),
            "iterates": entries,
        }
        if problem.optimizer.name == "heavy-ball":
            answer["momentum"] = rational_text(problem.optimizer.momentum)
        return answer

    def __str__(self) -> str:
        lines = [str(self.problem), *(f"Note: {notice}" for notice in self.notices)]
        for found in self.iterates:
            w, error = self._printed(found)
            kind = "proved error" if self.rigorous else "estimated error"
            lines += ["", f"t = {found.t}, {kind} at most {error}"]
            lines += [f"  w[{index}] = {text}" for index, text in enumerate(w)]
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        return f"```text\n{self}\n```"


def _places(problem: Problem, digits: int) -> int:
    """Enough decimal places that rounding every coordinate keeps the error below 10^−digits."""
    rounding = math.ceil(math.log10(1.25 * math.sqrt(problem.data.dimension)))
    return digits + rounding + (problem.loss.tail is None)


def _notices(problem: Problem) -> tuple[str, ...]:
    notices = []
    if problem.optimizer.name != "flow" and not problem.step_inside_bound:
        bound = problem.step_bound
        notices.append(
            "this loss has no proved bound on the step, so the run is outside the theorem."
            if bound is None
            else f"the step is outside the bound (it must be below {significant(bound, 6)}), "
            "so the run is outside the theorem."
        )
    if problem.optimizer.name == "cyclic-sgd":
        notices.append("t counts updates, each on one example, taken in the order of the data.")
    if problem.loss.tail is None:
        notices.append("the loss has no exponential tail, so digits are counted relative to ‖w‖.")
    return tuple(notices)


def iterate(
    problem: Problem,
    at: Horizon | int | str | Iterable[Horizon | int | str],
    digits: int = 30,
    rigorous: bool = False,
) -> Iterates:
    """Compute the true iterate at each horizon in ``at``, to within 10^−digits.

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
    if digits < 1:
        raise InputError("ask for at least one digit.")
    places = _places(problem, digits)
    if rigorous:
        from verify.certificates import enclose

        enclosures = (enclose(problem, t, places) for t in horizons)
        found = tuple(Iterate(e.t, e.w, e.error) for e in enclosures)
    else:
        found = tuple(map(Trajectory(problem, places).at, horizons))
    return Iterates(problem, found, digits, rigorous, _notices(problem))
