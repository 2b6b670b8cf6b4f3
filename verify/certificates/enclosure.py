"""The true iterate with a proved error bound."""

import math

from flint import arb

from verify.certificates import witness
from verify.checker import Rejected, Unreadable, path, reading
from verify.checker.basics import Imprecise
from verify.dynamics import Iterate, Trajectory
from verify.errors import Inconclusive
from verify.geometry import Geometry, NotSeparable, solve
from verify.model import Horizon, Problem
from verify.numbers import Ball, dot, precision, to_mpf
from verify.progress import tell

ATTEMPTS = 4
"""How many precisions are tried before the answer is inconclusive."""

FURTHEST_UNSEPARATED = Horizon(1, 3000)
"""Rows that cannot be separated keep pulling, so the checker's work on them grows like log t."""


class Enclosure(Iterate):
    """The iterate at step ``t`` is proved to lie within Euclidean distance ``error`` of ``w``."""


def lost_digits(geometry: Geometry | NotSeparable, horizon: Horizon) -> int:
    """A guess at the digits between the engine's tolerance and the proved error.

    An error in w becomes a defect through the stiffest direction, whose rate is about R²‖ŵ‖².
    """
    if isinstance(geometry, NotSeparable):
        return math.ceil(min(max(1, horizon.log10), 12))
    stiffness = geometry.data.longest_squared * dot(geometry.w_hat, geometry.w_hat)
    conditioning = math.floor(max(2, min(math.log10(math.ceil(stiffness)), horizon.log10, 80))) - 2
    return 1 + (horizon.extra_digits > 2) + (horizon.extra_digits > 4) + conditioning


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
    witness.require_supported(problem, horizon)
    geometry = solve(problem.data)
    if horizon > FURTHEST_UNSEPARATED and isinstance(geometry, NotSeparable):
        raise Inconclusive(
            f"on data that is not separable, proved enclosures reach t = {FURTHEST_UNSEPARATED}. "
            "Ask for an earlier step, or leave out --rigorous."
        )
    places = max(digits, witness.least_digits(problem)) + lost_digits(geometry, horizon)
    with precision(30):
        # Half, so that rounding the point for print still leaves the error below 10^-digits.
        target = arb(10) ** -digits / 2
    for _ in range(ATTEMPTS):
        tried = places
        tell(f"enclosing w({horizon}), working to {places} digits")
        pieces = witness.write_path(Trajectory(problem, places).pieces(horizon), horizon, places)
        try:
            read = reading.Reader()
            point, error = path.enclose(
                read.problem(witness.write_problem(problem)),
                [read.piece(piece, problem.data.dimension) for piece in pieces],
                reading.time(horizon.stored, "t"),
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
