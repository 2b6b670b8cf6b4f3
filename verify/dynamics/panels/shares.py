"""The force of normalised descent, as a mean of the rows seen from the heaviest one.

Arrays over rows hold each row less that anchor, and the anchor itself in its own place.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats
from verify.dynamics.panels.system import System
from verify.dynamics.panels.weights import log_pulls, log_totals
from verify.losses import LOGISTIC

_CANCELLED = math.log(1e8)


def inner(left: Any, right: Any) -> Any:
    """The inner products along the last axis, which is kept."""
    return (left * right).sum(axis=-1, keepdims=True)


def unit_excess(lead: Any, free: Any, mean: Any, heading: Any) -> tuple[Any, Any, Any]:
    """f/‖f‖ less the drift's direction, for f = lead + mean; ‖f‖; and f's direction.

    It works on floats and on balls. ``heading`` is the velocity less the drift, over the speed.
    With it, ‖f‖ is taken as f along the velocity. The solution is the same, but an error δ across
    the path no longer shows as δ² along it.
    """
    drift = lead * free
    size = np.sqrt(inner(drift, drift))
    ahead = drift / size if size[0] > 0 else drift
    rest = lead * ~free + mean
    if heading is None:
        length = np.sqrt(inner(drift + rest, drift + rest))
        direction = (drift + rest) / length
        return direction - ahead, length, direction
    speed = np.sqrt(inner(ahead + heading, ahead + heading))
    turn = (heading - ahead * (inner(2 * ahead + heading, heading) / (speed + 1))) / speed
    loss = size * inner(turn, turn) / 2 - inner(rest, ahead + turn)
    return (rest + ahead * loss) / (size - loss), size - loss, ahead + turn


def log_shares(system: System, exponents: Floats, level: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's share, from its margin ``level`` − exponent; its part of 1 − Σ; its pull."""
    logs, margins = exponents + np.log(system.counts[: system.batch]), level - exponents
    surplus = pulls = np.zeros_like(logs)
    if system.loss == LOGISTIC:
        totals, plain = log_totals(system, margins), log_pulls(system, margins)
        logs, pulls = np.where(level > 0, logs - totals, logs - exponents + plain), np.exp(plain)
        if system.law.divisor == "loss":
            # A group's loss over its total pull, less 1.
            series = totals / 2 + totals**2 / 12
            surplus = np.where(totals < 1e-4, series, totals / -np.expm1(-totals) - 1)
    logs = logs - np.logaddexp.reduce(logs + np.log1p(surplus), axis=1, keepdims=True)
    return logs, np.exp(logs) * surplus, pulls


@dataclass(frozen=True)
class Forces:
    """One tick at each node, in floats and for a step of 1."""

    logs: Floats
    """The weights of the rows, update after update."""
    margins: Floats
    excess: Floats
    blocks: Floats
    direction: Floats
    shares: Floats
    deficits: Floats
    """These three are those of the last update."""


def forces(
    system: System,
    anchor: int,
    rows: Floats,
    arguments: Floats,
    growth: Floats | float = 0,
    free: NDArray[np.bool_] | None = None,
    heading: Floats | None = None,
) -> Forces:
    """From each row's ``arguments`` −x·w. With no directions ``free``, only the weights count."""
    step = float(system.clock.step())
    wanted, free = free is not None, np.zeros(rows.shape[1], bool) if free is None else free
    lead, differences = rows[anchor], rows * (np.arange(len(rows)) != anchor)[:, None]
    all_logs, all_margins, total = [], [], np.zeros((len(arguments), len(lead)))
    blocks = np.zeros((*total.shape, len(lead) * wanted))
    for _ in range(system.clock.period):
        level, exponents = -arguments[:, [anchor]], arguments.copy()
        exponents[:, anchor] = 0
        logs, deficits, pulls = log_shares(system, exponents, level)
        shares, deficit = np.exp(logs), deficits.sum(axis=1, keepdims=True)
        mean = shares @ differences
        if system.law.divisor == "loss":
            excess = np.where(free, -deficit, shares.sum(axis=1, keepdims=True)) * lead + mean
            length, direction = np.ones_like(level), 0 * mean
        else:
            excess, length, direction = unit_excess(lead, free, mean, heading)
        if wanted:
            block = _covariance(system, lead, differences, shares, deficit, pulls)
            block -= ((lead + mean) / length)[:, :, None] * (direction[:, None, :] @ block)
            block /= length[:, :, None]
            blocks += block - block @ blocks * step if system.cyclic else block
        all_logs.append(logs - np.log(length))
        all_margins.append(level - exponents)
        total += excess
        arguments = arguments + growth / system.clock.period - step * excess @ rows.T
    return Forces(
        np.hstack(all_logs), np.hstack(all_margins), total, blocks, direction, shares, deficits
    )


def hessians(system: System, margins: Floats) -> Floats:
    """Minus the derivative of a step of 1 by w, at each line of margins. NaN if it is not known."""
    anchor, rows = int(margins[0].argmin()), system.floats()
    others = np.arange(system.size) != anchor
    rows, arguments = rows - np.outer(others, rows[anchor]), margins[:, [anchor]] * others - margins
    found = forces(system, anchor, rows, arguments, free=np.zeros(system.dimension, bool))
    # Where the gradient cancels to next to nothing, floats do not know its direction.
    known = found.logs.max() + system.log_norms.max() < _CANCELLED or system.law.divisor == "loss"
    return found.blocks if known else found.blocks * np.nan


def _covariance(
    system: System, lead: Floats, rows: Floats, shares: Floats, deficit: Floats, pulls: Floats
) -> Floats:
    """Minus the derivative of the mean. The anchor enters only through the logistic loss."""
    mean, live = shares @ rows, shares.any(axis=0)
    curvatures = shares if system.group > 1 else shares * (1 - pulls)
    block: Floats = rows[live].T @ (curvatures[:, live, None] * rows[live])
    block -= mean[:, :, None] * mean[:, None, :]
    if not pulls.any():
        return block
    across = deficit * (mean + (1 - deficit) * lead / 2)
    if system.group > 1:
        shape = len(shares), -1, system.group, len(lead)
        left, right = ((x[:, :, None] * (rows + lead)).reshape(shape) for x in (shares, pulls))
        block -= left.sum(axis=2).transpose(0, 2, 1) @ right.sum(axis=2)
    else:
        across -= (shares * pulls) @ (rows + lead / 2)
    crossed = lead[:, None] * across[:, None, :]
    return block + crossed + crossed.transpose(0, 2, 1)
