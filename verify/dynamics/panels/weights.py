"""The weights of the rows in floats, as logarithms, and the Jacobian of their force.

A weight here is the pull of a row times η·t, so that it stays near 1 while the row holds w. Arrays
have one line for each node and one column for each row.

With a user's loss, a weight can pass through 0. The logarithm is then that of a positive
size, and the weight is a signed share of it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats
from verify.dynamics.panels.system import System


@dataclass(frozen=True)
class Weights:
    """The rows' weights at some nodes."""

    logs: Floats
    slopes: Floats
    """How fast each logarithm falls as the margin grows, leaving out a softmax's denominator."""
    margins: Floats
    far: NDArray[np.bool_]
    """Where the margin is so large that the weight is its exponential tail."""
    log_pulls: Floats | None
    """The logarithm of −ℓ′ itself, where a softmax or a cyclic order needs it."""
    shares: Floats | float = 1.0
    """Each weight over exp(``logs``)."""


def weigh(system: System, margins: Floats, exponents: Floats, log_times: Floats) -> Weights:
    """Weigh rows from their margins and ``log_times`` = log(η·t).

    ``exponents`` is log(η·t·c·exp(−a·u)) for a tail with constants a and c. It is passed as well
    because it stays small while both log t and the margin are too large for floats.
    """
    if system.cyclic:
        offsets = _cyclic_offsets(system, margins)
        margins, exponents = margins + offsets, exponents - float(system.rate) * offsets
    far = margins > system.tail_start()
    slopes = np.full_like(margins, float(system.rate))
    if system.group > 1:
        plain = log_pulls(system, margins)
        logs = np.where(far, exponents - log_totals(system, margins), plain + log_times)
        return Weights(logs, slopes, margins, far, plain)
    if far.all() and not system.cyclic:
        return Weights(exponents, slopes, margins, far, None)
    shares: Floats | float = 1.0
    if system.formula is None:
        plain, own = log_pulls(system, margins), -system.loss.log_weight_slope(margins)
    else:
        plain, signed, own = system.formula.signed_weight(margins)
        shares = np.where(far, 1, signed)
    logs = np.where(far, exponents, plain + log_times)
    return Weights(logs, np.where(far, slopes, own), margins, far, plain, shares)


def log_totals(system: System, margins: Floats) -> Floats:
    """The logistic loss of each row's group."""
    groups = margins.reshape(len(margins), -1, system.group)
    totals = np.logaddexp.reduce(-groups, axis=2, initial=0.0)
    return np.repeat(totals, system.group, axis=1)


def log_pulls(system: System, margins: Floats) -> Floats:
    """The logarithm of each row's pull."""
    if system.group > 1:
        return -margins - log_totals(system, margins)
    return system.loss.log_weight(margins)


def _pulls(system: System, margins: Floats) -> Floats:
    if system.formula is None:
        return np.exp(log_pulls(system, margins))
    logs, shares, _ = system.formula.signed_weight(margins)
    return shares * np.exp(logs)


def _cyclic_offsets(system: System, margins: Floats) -> Floats:
    """How far the earlier updates of an epoch have moved each margin when its turn comes."""
    rows = system.floats()
    step = float(system.clock.step())
    offsets, moved = np.zeros_like(margins), np.zeros((len(margins), system.dimension))
    for first in range(0, system.size, system.batch):
        turn = slice(first, first + system.batch)
        offsets[:, turn] = moved @ rows[turn].T
        pulls = _pulls(system, margins[:, turn] + offsets[:, turn])
        moved += step * system.counts[turn] * pulls @ rows[turn]
    return offsets


def jacobians(
    system: System, weights: Weights, sizes: Floats, rows: Floats, per_tick: Floats, floor: Floats
) -> Floats:
    """Minus the derivative of the force Σ sizes·rows, at each node.

    ``per_tick`` is the factor that turns a node's force into the move of one tick. A row may be
    left out if its curvature is below ``floor`` at every node.
    """
    shares = np.exp(weights.log_pulls) if weights.log_pulls is not None else sizes
    curvatures = sizes * weights.slopes
    total = np.zeros((len(sizes), rows.shape[1], rows.shape[1]))
    batch = system.batch if system.cyclic else max(1, 1000 // system.group) * system.group
    if system.group == 1 and not system.cyclic:
        kept = ~(np.abs(curvatures) < floor).all(axis=0)
        curvatures, rows = curvatures[:, kept], rows[kept]
    for first in range(0, len(rows), batch):
        turn = slice(first, first + batch)
        part = rows[turn]
        pulled = curvatures[:, turn, None] * part
        if system.group > 1:
            shape = len(sizes), -1, system.group, rows.shape[1]
            means = (shares[:, turn, None] * part).reshape(shape).sum(axis=2)
            pulled -= sizes[:, turn, None] * np.repeat(means, system.group, axis=1)
        block = part.T @ pulled
        total += block - block @ (total * per_tick[:, None, None]) if system.cyclic else block
    return total
