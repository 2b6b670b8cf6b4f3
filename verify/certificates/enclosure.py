"""The true iterate with a proved error bound."""

import math
from dataclasses import dataclass
from typing import Any

from flint import arb

from verify.certificates import witness
from verify.checker import Rejected, Unreadable, path, reading
from verify.checker.basics import Imprecise
from verify.dynamics import Trajectory
from verify.errors import Inconclusive
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, precision, to_mpf

ATTEMPTS = 4
"""How many precisions are tried before the answer is inconclusive."""


@dataclass(frozen=True)
class Enclosure:
    """The iterate at step ``t`` is proved to lie within Euclidean distance ``error`` of ``w``."""

    t: Horizon
    w: tuple[Any, ...]
    error: Any

    def balls(self) -> tuple[Ball, ...]:
        """Each coordinate, widened by the error."""
        return tuple(arb(ball(x), ball(self.error)) for x in self.w)


def lost_digits(horizon: Horizon) -> int:
    """The digits that usually separate the engine's tolerance from the proved error."""
    return 1 + min(horizon.extra_digits, 4)


def shortfall(error: Ball, target: Ball) -> int:
    """How many more digits would bring the error safely below the target."""
    with precision(30):
        return 2 + math.ceil(float((error / target).log() / arb(10).log()))


def enclose(problem: Problem, horizon: Horizon | int | str, digits: int = 30) -> Enclosure:
    """Enclose the discrete iterate w(horizon) to within 10^-digits, in ball arithmetic.

    The data need not be separable, and the step may be outside the paper's bound.

    >>> found = enclose(Problem("1,0;1,1", step=1), 1)
    >>> [float(x) for x in found.w], found.error < 1e-30
    ([1.0, 0.5], True)
    """
    horizon = Horizon.parse(horizon)
    witness.require_supported(problem)
    places = max(digits, witness.least_digits(problem)) + lost_digits(horizon)
    with precision(30):
        # Half, so that rounding the point for print still leaves the error below 10^-digits.
        target = arb(10) ** -digits / 2
    for _ in range(ATTEMPTS):
        tried = places
        pieces = witness.write_path(Trajectory(problem, places).pieces(horizon), horizon, places)
        try:
            read = reading.Reader()
            point, error = path.enclose(
                read.problem(witness.write_problem(problem)),
                [read.piece(piece, problem.data.dimension) for piece in pieces],
                reading.time(str(horizon), "t"),
                places,
            )
        except Imprecise as failure:
            reason, places = str(failure), places + max(10, places // 2)
            continue
        except (Rejected, Unreadable) as failure:
            reason = str(failure)
            break
        if error < target:
            return Enclosure(horizon, tuple(map(to_mpf, point.entries())), to_mpf(error))
        reason = f"the proved error is {error.str(2, radius=False)}"
        places += min(shortfall(error, target), 2 * places)
    advice = "" if problem.step_inside_bound else " A step inside the bound would help."
    raise Inconclusive(
        f"no enclosure of w({horizon}) to {digits} digits was proved, working to {tried}: "
        f"{reason}.{advice}"
    )
