"""How the path on a solved panel answers a disturbance, judged from the float Jacobian."""

import numpy as np

from verify.dynamics.arrays import Floats
from verify.dynamics.panels.newton import Equations, Rejected

_EDGE = 1e-12
"""Floats cannot tell on which side of 1 a multiplier lies, if it is this close."""


def require_stability(equations: Equations) -> None:
    """Real steps follow a smooth solution only where they do not overshoot it more each time."""
    system, law = equations.frame.system, equations.frame.system.law
    if system.clock.continuous:
        return
    gains = equations.per_mass(equations.linear.blocks) * float(1 + 2 * law.lookahead)
    if law.decay:
        gains = gains + np.eye(gains.shape[1]) * equations.decay[:, :, None]
    gains = gains * (equations.per_tick / float(1 + law.momentum))[:, None, None]
    # A cycle can also be left without any overshoot.
    least = 0 if law.normalised and system.cyclic else 1
    suspect = gains[np.einsum("jkl,jkl->j", gains, gains) > least]
    if len(suspect):
        roots = np.linalg.eigvals(suspect)
        limits = np.where(np.abs(roots) > 1, 1 - _EDGE, np.inf if least else 1 + _EDGE)
        if (np.abs(1 - roots) > limits).any():
            raise Rejected


def _scaled_blocks(equations: Equations) -> tuple[Floats, Floats, Floats]:
    """The Jacobian's blocks and the mass, both scaled to a diagonal near 1, and the scaling."""
    scales = equations.linear.scales()
    outer = scales[:, :, None] * scales[:, None, :]
    identity = equations.mass() * outer / equations.kappa[:, :, None]
    return equations.linear.blocks * outer, identity, outer


def log_growth(equations: Equations) -> float:
    """The logarithm of how far the panel can push nearby paths apart. A convex loss cannot."""
    if equations.is_convex():
        return 0.0
    blocks, identity, _ = _scaled_blocks(equations)
    if equations.frame.system.law.normalised:
        return _log_growth_of_modes(blocks, identity, equations.grid.positions)
    symmetric = (blocks + blocks.transpose(0, 2, 1)) / 2
    rate = 1e-3
    while np.linalg.eigvalsh(symmetric + rate * identity).min() < 0:
        rate *= 1.5
        if rate > 2:
            raise Rejected(0.5)
    return 2 * rate / float(1 - equations.frame.system.momentum)


def _log_growth_of_modes(blocks: Floats, identity: Floats, positions: Floats) -> float:
    """The same where the blocks are far from symmetric: the integral of the fastest growth."""
    try:
        modes = np.linalg.eigvals(np.linalg.solve(blocks + identity, identity))
    except np.linalg.LinAlgError:
        raise Rejected from None
    # The stiffest modes are lost in rounding, and the test of stability sees them.
    rates = np.where(np.abs(modes) > 1e-6, 1 - (1 / modes).real, 0).max(axis=1).clip(0)
    growth = float(2 * rates @ np.diff(positions, prepend=0))
    if not growth < 4:
        raise Rejected(0.5)
    return growth


def log_reaches(equations: Equations) -> Floats:
    """How many tolerances w moves for a unit of weight on a row near a node, as logarithms."""
    frame, skew = equations.frame, equations.skew
    blocks, identity, outer = _scaled_blocks(equations)
    try:
        inverses = np.linalg.inv(blocks + identity * (float(1 - frame.system.momentum) / 4))
    except np.linalg.LinAlgError:
        raise Rejected from None
    units = np.exp(frame.log_scales[equations.moving]) * skew
    compliances = units @ (np.abs(inverses) * outer) / skew
    logs: Floats = np.log(equations.levers(compliances)) - frame.log_tolerance
    return logs
