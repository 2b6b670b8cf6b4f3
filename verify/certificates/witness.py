"""Writing down what the solver and the engine propose. Nothing here is trusted."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.checker.reading import MAX_DIMENSION, Reader
from verify.dynamics import Panel, Steps
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.geometry import Geometry
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Horizon, Problem
from verify.model.limits import past_exact_limit
from verify.numbers import Ball, rational, rational_text

Json = dict[str, Any]

MAX_SCALE = 100
"""The rows' size, as a power of ten, costs as many digits in the path."""
FIRST_STEPS = Horizon(100)
"""So many steps are taken one by one, which the checker can do on larger data."""
_ROOM_FOR_STEPS = 10


def require_supported(problem: Problem, until: Horizon | None = None) -> None:
    """Refuse a problem whose recurrence the checker does not know, or that is too large for it.

    Give ``until`` if only the path up to there is to be checked.
    """
    if problem.extras:
        raise Inapplicable(
            f"proved bounds are for plain gradient descent, not for {problem.extras}."
        )
    if not problem.is_plain_descent:
        raise Inapplicable(
            f"proved bounds are for gradient descent, not for {problem.rule}. "
            f"Leave out {'--optimizer' if problem.rule.built_in else '--rule'}."
        )
    if problem.loss not in (LOGISTIC, EXPONENTIAL):
        raise Inconclusive(
            f"proved bounds cover the logistic and exp losses, not the {problem.loss} loss."
        )
    if problem.data.group_size > 1 and problem.loss == LOGISTIC:
        raise Inconclusive(
            "proved bounds do not cover the softmax loss of three or more classes. "
            "They do cover --loss exp on the same data."
        )
    require_size(problem, until)


def require_size(problem: Problem, until: Horizon | None = None) -> None:
    """Refuse data on which the checker would not finish."""
    data, early = problem.data, until is not None and until <= FIRST_STEPS
    limit = past_exact_limit(data, _ROOM_FOR_STEPS if early else 1)
    if not limit and data.dimension > MAX_DIMENSION:
        limit = f"{MAX_DIMENSION:,} dimensions, and the data has {data.dimension:,}"
    if limit:
        raise Inconclusive(
            f"proved bounds reach {limit}. At this size `verify iterate` without --rigorous, and "
            "`verify check --data`, give results with estimated errors."
        )


def least_digits(problem: Problem) -> int:
    """Enough places to hold every margin well inside the checker's tube."""
    square = problem.data.longest_squared
    if square and not Fraction(1, 100**MAX_SCALE) <= square <= 100**MAX_SCALE:
        raise Inconclusive(
            f"proved bounds need the longest row to have a length between 1e-{MAX_SCALE} and "
            f"1e{MAX_SCALE}. Multiply the rows by some c, the step by 1/c² and the start by 1/c, "
            "which divides every iterate by c."
        )
    return 8 + math.ceil(math.log10(math.ceil(square) + 1) / 2)


def exact(values: Iterable[Fraction]) -> list[str]:
    return [rational_text(value) for value in values]


def decimals(values: Iterable[Ball], places: int) -> list[str]:
    """Round the midpoints to a number of places. Small numbers are written without their zeros."""
    scale, texts = fmpq(10) ** places, []
    for value in values:
        small = value.abs_upper() < scale**-1 / 2
        digits = "0" if small else str(round(value.mid().fmpq() * scale))
        kept = digits.rstrip("0")
        texts.append(f"{kept}e{len(digits) - len(kept) - places}" if kept else "0")
    return texts


def write_problem(problem: Problem) -> Json:
    """The problem in the checker's format. The checker cannot know if it is the one that was asked.

    So it is read back here, with the checker's reader, which may raise ``Unreadable``.
    """
    written: Json = {
        "rows": [exact(row) for row in problem.data.rows],
        "loss": problem.loss.name,
        "step": rational_text(problem.step),
        "init": exact(problem.init),
    }
    read = Reader().problem(written)
    found = [list(map(rational, line)) for line in (*read.rows.tolist(), read.init, [read.step])]
    asked = [list(line) for line in (*problem.data.rows, problem.init, [problem.step])]
    if found != asked or read.logistic != (problem.loss == LOGISTIC):
        raise InternalFault("the problem that was written for the checker is not the one asked.")
    return written


def write_levels(geometry: Geometry) -> list[Json]:
    return [
        {
            "w_hat": exact(level.w_hat),
            "positive": list(level.positive),
            "zero": list(level.zero),
            "slack": list(level.slack),
            "duals": exact(level.alpha),
        }
        for level in geometry.levels
    ]


def write_path(pieces: Sequence[Steps | Panel], until: Horizon, digits: int) -> list[Json]:
    """The engine's path, cut off at ``until`` and rounded to a few more places than ``digits``."""
    path = []
    for piece in pieces:
        if piece.start >= until:
            break
        entry: Json = {
            "kind": "steps",
            "from": piece.start.stored,
            "to": min(piece.end, until).stored,
        }
        if isinstance(piece, Panel):
            lines = [decimals(line, digits + 4) for line in piece.coefficients]
            used = [k for line in lines for k, text in enumerate(line) if text != "0"]
            entry |= {
                "kind": "panel",
                "reach": piece.end.stored,
                "drift": decimals(piece.drift, digits + 4 + piece.end.extra_digits),
                "coefficients": [line[: max(used, default=0) + 1] for line in lines],
            }
        path.append(entry)
    return path
