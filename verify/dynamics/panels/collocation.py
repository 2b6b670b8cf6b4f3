"""One attempt at a panel: solve it in floats, judge it, polish it and estimate its error."""

import math
from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats, Indices, entries, floats, matrix
from verify.dynamics.panels import gaps
from verify.dynamics.panels.arc import Arc
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.chebyshev import chebyshev_values, grid
from verify.dynamics.panels.clock import Moment
from verify.dynamics.panels.frame import Frame
from verify.dynamics.panels.newton import Equations, Rejected
from verify.dynamics.panels.plan import ROUNDING, plan_residual
from verify.dynamics.panels.polish import Residual, polish, propose
from verify.numbers import precision

TAIL = 3
"""How many of the last Chebyshev coefficients are too near the end to show the rate of fall."""


@dataclass(frozen=True)
class Spectrum:
    """How the Chebyshev coefficients of a panel fall, in logarithms of the tolerance."""

    height: float
    rate: float
    """The fall for each degree."""

    @classmethod
    def of(cls, logs: Floats, floor: float) -> "Spectrum":
        """Read it from the coefficients that stand above ``floor``."""
        envelope = np.maximum.accumulate(logs[::-1])[::-1]
        height = max(float(envelope[2]), floor)
        last = min(int((envelope > floor).sum()), len(logs) - TAIL)
        if last <= 2:
            return cls(height, math.inf)
        return cls(height, (height - max(float(envelope[last]), floor - 3)) / (last - 2))


class Unresolved(Rejected):
    """The polynomial's degree is too low for the panel's length."""

    def __init__(self, spectrum: Spectrum) -> None:
        super().__init__()
        self.spectrum = spectrum


@dataclass(frozen=True)
class Solved:
    """An accepted panel."""

    arc: Arc
    spectrum: Spectrum
    error: float
    """What it adds to the error, as a multiple of the tolerance."""
    log_growth: float
    """The logarithm of how much it can magnify an error."""


def solve_panel(frame: Frame, end: Moment, length: float, degree: int, budget: Budget) -> Solved:
    """Continue the path to ``end``, which lies ``length`` further in σ, or raise ``Rejected``."""
    solution = _solve_in_floats(frame, length, degree, budget)
    if solution is None:
        return Solved(Arc(frame, end, length), Spectrum(0, math.inf), 0.01, 0)
    equations, near = solution
    _require_stability(equations)
    reaches = _log_reaches(equations)
    _require_no_hidden_rows(equations, reaches)
    influence = np.fmax.reduce(equations.logs + reaches, axis=0, initial=-np.inf)
    # What one unit of relative rounding in each row's weight would cost, in tolerances.
    costs = np.where(influence > -np.inf, influence + np.log(equations.magnitudes()), -np.inf)
    height = float((np.log(np.abs(equations.values).max(axis=0)) + equations.log_units).max())
    ceiling = max(height + math.log(degree), float(np.logaddexp.reduce(costs)))
    noise = ceiling + math.log(10 * ROUNDING)
    rough = np.log(np.abs(equations.grid.to_coefficients @ equations.values))
    _screen((rough + equations.log_units).max(axis=1), noise, 1.5)

    plan = plan_residual(equations, near, influence, costs, ceiling)
    gaps.require_no_hidden_features(equations, reaches, plan.digits + 2)
    gaps.require_known_curvature(equations, reaches)
    with precision(frame.digits_over(float(equations.spans[-1, 0]))):
        true_length = frame.length_to(end)
    frame.basis.refine(plan.digits)
    with precision(plan.digits):
        residual = Residual(equations, true_length, plan)
        residual.use_recurrence(_is_discrete(equations, height, ceiling))
        proposal = propose(equations, residual, noise)
        if proposal is not None:
            _, logs = _series(equations, residual, height)
            # Coefficients that have stopped falling show the proposal's own error, not the panel's.
            _screen(logs, max(proposal.max() - 20, _plateau(logs)), 1.02)
        left, passes = polish(equations, residual, proposal)
        coefficients, logs = _series(equations, residual, height)
    budget.spend_on_panel(degree, len(equations.moving), len(plan.exact), passes, plan.digits)
    plateau = _plateau(logs)
    spectrum = Spectrum.of(logs, max(plateau, -5))
    # The last coefficients may be small by chance, so earlier ones count too, at the usual fall.
    fall = min(spectrum.rate, 3) if plateau == -math.inf else 0
    tail = float((logs[-TAIL - 2 :] - fall * np.array([3, 2, 1, 0, 0])).max())
    if not tail < math.log(max(1, left + plan.error)):
        # A plateau comes from a jump or a corner, which only a much shorter panel can resolve.
        raise Unresolved(spectrum) if plateau == -math.inf else Rejected(0.2)
    arc = Arc(frame, end, length, coefficients, matrix(frame.basis.directions[equations.moving]))
    # A jump of a at the left end, which collocation smooths over, shows as a tail of a/degree.
    error = math.sqrt(len(equations.moving)) * (2 * degree * math.exp(tail) + left + 0.1)
    return Solved(arc, spectrum, error + plan.error, _log_growth(equations))


def _is_discrete(equations: Equations, height: float, ceiling: float) -> bool:
    """Whether the recurrence differs noticeably from its limit: by P″·h, for ticks of length h."""
    system, s = equations.frame.system, equations.frame.float_s
    log_tick = math.log(2 * equations.grid.degree**2 / (equations.length * s)) - s
    gap = max(log_tick + height, ceiling - s) - math.log(1 - system.momentum)
    return gap > -8 and not system.clock.continuous


def _series(equations: Equations, residual: Residual, height: float) -> tuple[arb_mat, Floats]:
    """The Chebyshev coefficients, and the logarithm of each degree's size in tolerances."""
    frame = equations.frame
    coefficients = (grid(equations.grid.degree).to_coefficients * residual.values).mid()
    logs = np.log(np.abs(floats(entries(coefficients * arb(-frame.log_tolerance).exp()))))
    logs = (logs + frame.log_scales[equations.moving]).max(axis=1)
    return coefficients, np.where(logs < np.inf, logs, height)


def _pushed(equations: Equations, logs: Floats, near: NDArray[np.bool_], margin: float) -> Indices:
    """The directions in which the rows could move w by exp(−margin) of the tolerance.

    Nothing is presumed of the rows that are ``near``. The others have weights of a known form.
    """
    frame = equations.frame
    pushes = (logs + equations.log_kappa).max(axis=0)[:, None] + frame.basis.logs
    reach = np.fmax.reduce(pushes, axis=0) + frame.log_scales + math.log(frame.system.size)
    moving = reach > frame.log_tolerance - frame.basis.log_spread - margin
    if near.any():
        moving |= frame.basis.nonzero[near].any(axis=0)
    moving[[k for k, _ in frame.slopes]] = True
    moving[: frame.frozen] = False
    return np.flatnonzero(moving)


def _solve_in_floats(
    frame: Frame, length: float, degree: int, budget: Budget
) -> tuple[Equations, NDArray[np.bool_]] | None:
    """Solve on a coarse grid first, where Newton's steps are cheap. None means nothing moves.

    The rows that must be weighed in balls are returned too.
    """
    coarse = Equations(frame, length, min(max(8, degree // 4), 14))
    guess = coarse.guess()
    weights, logs = coarse.weigh(guess @ frame.basis.floats.T)
    logs[0] = np.fmax(logs[0], coarse.starting_logs())
    near = np.zeros(frame.system.size, dtype=bool)
    if custom := not frame.system.built_in:
        lowest = np.minimum(frame.weights.margins[0], weights.margins.min(axis=0))
        # This is only a guess at the margins, so it takes in the rows that come close.
        near = gaps.near_rows(frame, 0.9 * lowest - 2)
    moving = _pushed(coarse, logs, near, 15)
    fine = Equations(frame, length, degree)
    if not len(moving):
        weights, logs = fine.weigh(np.zeros(1))
        # With no P the margins are monotone, so they are least at one end.
        near = gaps.near_rows(frame, weights.margins[-1]) if custom else near
        if len(_pushed(fine, logs, near, 7)):
            raise Rejected
        return None
    budget.spend_on_floats(degree, len(moving))
    coarse.restrict(moving)
    coarse.solve(guess[:, moving], 1e-3)
    fine.restrict(moving)
    series = chebyshev_values(2 * fine.grid.positions - 1, coarse.grid.degree)
    fine.solve(series @ (coarse.grid.to_coefficients @ coarse.values), 1e-7)
    near = gaps.near_rows(frame, gaps.crossed(fine)[0].min(axis=0)) if custom else near
    if np.setdiff1d(_pushed(fine, fine.logs, near, 7), moving).size:
        raise Rejected(0.5)
    if custom and not frame.stays_frozen(fine.logs - fine.log_kappa - fine.spans, slack=15):
        raise Rejected(0.5)
    return fine, near


def _require_stability(equations: Equations) -> None:
    """Real steps follow a smooth solution only where they do not overshoot it more each time."""
    system = equations.frame.system
    if system.clock.continuous:
        return
    gains = (
        equations.linear.blocks * (equations.per_tick / float(1 + system.momentum))[:, None, None]
    )
    suspect = gains[np.einsum("jkl,jkl->j", gains, gains) > 1]
    if len(suspect):
        roots = np.linalg.eigvals(suspect)
        if (np.abs(1 - roots[np.abs(roots) > 1]) > 1).any():
            raise Rejected


def _scaled_blocks(equations: Equations) -> tuple[Floats, Floats, Floats]:
    """The Jacobian's blocks and the identity, both scaled to a diagonal near 1, and the scaling."""
    scales = equations.linear.scales()
    outer = scales[:, :, None] * scales[:, None, :]
    identity = np.eye(scales.shape[1]) * outer / equations.kappa[:, :, None]
    return equations.linear.blocks * outer, identity, outer


def _log_growth(equations: Equations) -> float:
    """Only a loss that is not convex can push nearby paths apart."""
    if not (equations.weights.slopes < 0).any():
        return 0.0
    blocks, identity, _ = _scaled_blocks(equations)
    symmetric = (blocks + blocks.transpose(0, 2, 1)) / 2
    rate = 1e-3
    while np.linalg.eigvalsh(symmetric + rate * identity).min() < 0:
        rate *= 1.5
        if rate > 2:
            raise Rejected(0.5)
    return 2 * rate / float(1 - equations.frame.system.momentum)


def _log_reaches(equations: Equations) -> Floats:
    """How many tolerances w moves for a unit of weight on a row near a node, as logarithms."""
    frame = equations.frame
    blocks, identity, outer = _scaled_blocks(equations)
    try:
        inverses = np.linalg.inv(blocks + identity * (float(1 - frame.system.momentum) / 4))
    except np.linalg.LinAlgError:
        raise Rejected from None
    compliances = np.exp(frame.log_scales[equations.moving]) @ (np.abs(inverses) * outer)
    logs: Floats = np.log(compliances @ np.abs(equations.rows.T)) - frame.log_tolerance
    return logs


def _require_no_hidden_rows(equations: Equations, reaches: Floats) -> None:
    """A weight that matters must not die before the first node, nor peak between two nodes."""
    start = equations.starting_logs()
    if ((start > equations.logs[0] + 2) & (start + reaches[0] > -5)).any():
        raise Rejected(0.1)
    influences = equations.logs + reaches
    before, middle, after = equations.logs[:-2], equations.logs[1:-1], equations.logs[2:]
    peaks = (middle >= before) & (middle >= after) & (influences[1:-1] < 0)
    bumps = (2 * middle - before - after) / 4
    if (peaks & (bumps > 2) & (influences[1:-1] + bumps > 0)).any():
        raise Rejected(0.5)


def _plateau(logs: Floats) -> float:
    """A level just above that at which the coefficients stop falling, or −∞ if they do not."""
    level = float(logs[-max(len(logs) // 4, 2 * TAIL) :].max())
    return level + 1 if level < logs[-TAIL:].max() + 2.5 else -math.inf


def _screen(logs: Floats, noise: float, optimism: float) -> None:
    """Reject a panel early if the coefficients that stand above the noise fall too slowly."""
    spectrum = Spectrum.of(logs, max(noise, 0))
    slow = spectrum.height > optimism * spectrum.rate * (len(logs) - TAIL)
    if (slow and spectrum.height - noise > 20) or logs[-2:].max() > max(noise, 0):
        raise Unresolved(spectrum)
