"""One attempt at a panel: solve it in floats, judge it, polish it and estimate its error."""

import math
from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats, Indices, entries, floats
from verify.dynamics.panels import gaps, response
from verify.dynamics.panels.adagrad import AdagradEquations, AdagradFrame, AdagradResidual
from verify.dynamics.panels.arc import Arc
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.chebyshev import chebyshev_values, grid
from verify.dynamics.panels.clock import LN10, Moment
from verify.dynamics.panels.frame import Frame, size_digits
from verify.dynamics.panels.newton import Equations, Rejected, log_tick
from verify.dynamics.panels.normalised import (
    NormalisedEquations,
    NormalisedFrame,
    NormalisedResidual,
)
from verify.dynamics.panels.plan import ROUNDING, plan_residual
from verify.dynamics.panels.polish import Residual, polish, propose
from verify.dynamics.panels.system import System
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


def kinds(system: System) -> tuple[type[Frame], type[Equations], type[Residual]]:
    """The classes that make a panel of this system."""
    if system.accumulates:
        return AdagradFrame, AdagradEquations, AdagradResidual
    if system.law.normalised:
        return NormalisedFrame, NormalisedEquations, NormalisedResidual
    return Frame, Equations, Residual


def solve_panel(frame: Frame, end: Moment, length: float, degree: int, budget: Budget) -> Solved:
    """Continue the path to ``end``, which lies ``length`` further in σ, or raise ``Rejected``."""
    solution = _solve_in_floats(frame, length, degree, budget)
    if solution is None:
        return Solved(
            Arc(frame, end, length), Spectrum(0, math.inf), 4 if frame.system.law.decay else 0.01, 0
        )
    equations, near = solution
    response.require_stability(equations)
    reaches = response.log_reaches(equations)
    _require_no_hidden_rows(equations, reaches)
    influence = np.fmax.reduce(equations.logs + reaches, axis=0, initial=-np.inf)
    # What one unit of relative rounding in each row's weight would cost, in tolerances.
    costs = np.where(influence > -np.inf, influence + np.log(equations.magnitudes()), -np.inf)
    height = float((np.log(np.abs(equations.values).max(axis=0)) + equations.log_units).max())
    ceiling = max(height + math.log(degree), float(np.logaddexp.reduce(costs)))
    if frame.system.law.decay:
        # The decay pulls on all of w, which is rounded like a margin.
        size = size_digits(frame.state.w) * LN10 + float(equations.log_units.max())
        ceiling = max(ceiling, size + math.log(100))
    noise = ceiling + math.log(10 * ROUNDING)
    rough = np.log(np.abs(equations.grid.to_coefficients @ equations.values))
    _screen((rough + equations.log_units).max(axis=1), noise, 1.5)

    plan = plan_residual(equations, near, influence, costs, ceiling)
    gaps.require_no_hidden_features(equations, reaches, plan.digits + 2)
    gaps.require_known_curvature(equations, reaches)
    with precision(frame.digits_over(float(equations.spans[-1, 0]))):
        true_length = frame.length_to(end)
    # A coarse direction moves far, and its rounding must not reach the others.
    frame.basis.refine(plan.digits + math.ceil(frame.log_skew.max() / LN10))
    with precision(plan.digits):
        residual = kinds(frame.system)[2](equations, true_length, plan)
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
    arc = Arc(frame, end, length, coefficients, equations.directions())
    # A jump of a at the left end, which collocation smooths over, shows as a tail of a/degree.
    error = math.sqrt(len(equations.moving)) * (2 * degree * math.exp(tail) + left + 0.1)
    return Solved(arc, spectrum, error + plan.error, response.log_growth(equations))


def _is_discrete(equations: Equations, height: float, ceiling: float) -> bool:
    """Whether the recurrence differs noticeably from its limit: by P″·h, for ticks of length h."""
    system, s = equations.frame.system, equations.frame.float_s
    # The drift's own share is always exact under normalised descent.
    gap = max(log_tick(equations) + height, -math.inf if system.law.normalised else ceiling - s)
    gap += math.log((1 + system.law.lookahead) / (1 - system.momentum))
    return gap > -8 and not system.clock.continuous


def _series(equations: Equations, residual: Residual, height: float) -> tuple[arb_mat, Floats]:
    """The Chebyshev coefficients, and the logarithm of each degree's size in tolerances."""
    frame = equations.frame
    coefficients = (grid(equations.grid.degree).to_coefficients * residual.values).mid()
    logs = np.log(np.abs(floats(entries(coefficients * arb(-frame.log_tolerance).exp()))))
    logs = (logs + (equations.log_units + frame.log_tolerance)).max(axis=1)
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
    moving |= bool(
        frame.system.law.decay or (frame.system.coupled and moving[frame.frozen :].any())
    )
    moving[: frame.frozen] = False
    return np.flatnonzero(moving)


def _solve_in_floats(
    frame: Frame, length: float, degree: int, budget: Budget
) -> tuple[Equations, NDArray[np.bool_]] | None:
    """Solve on a coarse grid first, where Newton's steps are cheap. None means nothing moves.

    The rows that must be weighed in balls are returned too.
    """
    kind = kinds(frame.system)[1]
    coarse, fine = kind(frame, length, min(max(8, degree // 4), 14)), kind(frame, length, degree)
    guess = coarse.guess()
    if isinstance(frame, NormalisedFrame):
        _refine(coarse, fine, guess, np.arange(frame.basis.rank), budget)
        return fine, np.arange(frame.system.size) == frame.anchor
    weights, logs = coarse.weigh(guess @ frame.basis.floats.T)
    logs[0] = np.fmax(logs[0], coarse.starting_logs())
    near = np.zeros(frame.system.size, dtype=bool)
    if custom := not frame.system.built_in:
        lowest = np.minimum(frame.weights.margins[0], weights.margins.min(axis=0))
        # This is only a guess at the margins, so it takes in the rows that come close.
        near = gaps.near_rows(frame, 0.9 * lowest - 2)
    moving = _pushed(coarse, logs, near, 15)
    if not len(moving):
        weights, logs = fine.weigh(np.zeros(1))
        # With no P the margins are monotone, so they are least at one end.
        near = gaps.near_rows(frame, weights.margins[-1]) if custom else near
        if len(_pushed(fine, logs, near, 7)):
            raise Rejected
        return None
    _refine(coarse, fine, guess, moving, budget)
    near = gaps.near_rows(frame, gaps.crossed(fine)[0].min(axis=0)) if custom else near
    if np.setdiff1d(_pushed(fine, fine.logs, near, 7), moving).size:
        raise Rejected(0.5)
    logs = fine.logs - fine.log_kappa - (fine.log_times - float(frame.log_time))
    if custom and not frame.stays_frozen(logs, slack=15):
        raise Rejected(0.5)
    return fine, near


def _refine(
    coarse: Equations, fine: Equations, guess: Floats, moving: Indices, budget: Budget
) -> None:
    budget.spend_on_floats(fine.grid.degree, len(moving))
    coarse.restrict(moving)
    coarse.solve(guess[:, moving], 1e-3)
    fine.restrict(moving)
    series = chebyshev_values(2 * fine.grid.positions - 1, coarse.grid.degree)
    fine.solve(series @ (coarse.grid.to_coefficients @ coarse.values), 1e-7)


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
