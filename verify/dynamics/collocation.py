"""One attempt at a panel: solve it in floats, judge it, polish it and estimate its error."""

import math
from dataclasses import dataclass

import numpy as np
from flint import arb

from verify.dynamics.arc import Arc
from verify.dynamics.arrays import Floats, Indices, entries, floats, matrix
from verify.dynamics.budget import Budget
from verify.dynamics.chebyshev import chebyshev_values, grid
from verify.dynamics.clock import LN10, Moment
from verify.dynamics.frame import Frame
from verify.dynamics.newton import Equations, Rejected
from verify.dynamics.polish import Residual, polish
from verify.errors import Inconclusive
from verify.model import EXPONENTIAL, LOGISTIC
from verify.numbers import precision

MAX_UNKNOWNS = 7000
"""The most values of P in one panel. Their Jacobian takes 400 MB."""
TAIL = 3
"""How many of the last Chebyshev coefficients must be below the tolerance."""
_ROUNDING = 2e-15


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
    equations = _solve_in_floats(frame, length, degree, budget)
    if equations is None:
        return Solved(Arc(frame, end, length), Spectrum(0, math.inf), 0.01, 0)
    _require_stability(equations)
    reaches = _log_reaches(equations)
    _require_no_hidden_rows(equations, reaches)
    influence = np.fmax.reduce(equations.logs + reaches, axis=0, initial=-np.inf)
    magnitudes = equations.magnitudes()
    log_units = frame.log_scales[equations.moving] - frame.log_tolerance
    height = float((np.log(np.abs(equations.values).max(axis=0)) + log_units).max())
    # What one unit of relative rounding in each row's weight would cost, in tolerances.
    costs = np.where(influence > -np.inf, influence + np.log(magnitudes), -np.inf)
    ceiling = max(height + math.log(degree), float(np.logaddexp.reduce(costs)))
    _screen(equations, log_units, ceiling + math.log(10 * _ROUNDING))

    exact, light, light_error = _split_rows(equations, influence, costs)
    digits, pure = _working_digits(equations, exact, ceiling)
    with precision(frame.digits_over(float(equations.spans[-1, 0]))):
        true_length = frame.length_to(end)
    frame.basis.refine(digits)
    # The recurrence differs from its limit by about P″·h for a tick of length h in x.
    log_tick = math.log(2 * degree**2 / (length * frame.float_s)) - frame.float_s
    discrete = not frame.system.clock.continuous and max(
        log_tick + height, ceiling - frame.float_s
    ) > -8 + math.log(1 - frame.system.momentum)
    with precision(digits):
        residual = Residual(equations, true_length, exact, light, pure)
        residual.use_recurrence(discrete)
        left, passes = polish(equations, residual)
        budget.spend_on_panel(degree, len(equations.moving), len(exact), passes, digits)
        coefficients = (grid(degree).to_coefficients * residual.values).mid()
        unit = arb(-frame.log_tolerance).exp()
        logs = np.log(np.abs(floats(entries(coefficients * unit))))
    logs = np.minimum(logs + frame.log_scales[equations.moving], height + 1).max(axis=1)
    spectrum, tail = Spectrum.of(logs, -5), float(logs[-TAIL:].max())
    if not tail < 0:
        raise Unresolved(spectrum)
    arc = Arc(frame, end, length, coefficients, matrix(frame.basis.directions[equations.moving]))
    # A jump of a at the left end, which collocation smooths over, shows as a tail of a/degree.
    error = math.sqrt(len(equations.moving)) * (2 * degree * math.exp(tail) + left + 0.1)
    return Solved(arc, spectrum, error + light_error, _log_growth(equations))


def _pushed(equations: Equations, logs: Floats, margin: float) -> Indices:
    """The directions in which the rows could move w by exp(−margin) of the tolerance."""
    frame = equations.frame
    pushes = (logs + equations.log_kappa).max(axis=0)[:, None] + frame.basis.logs
    reach = np.fmax.reduce(pushes, axis=0) + frame.log_scales + math.log(frame.system.size)
    moving = reach > frame.log_tolerance - frame.basis.log_spread - margin
    moving[[k for k, _ in frame.slopes]] = True
    moving[: frame.frozen] = False
    return np.flatnonzero(moving)


def _solve_in_floats(frame: Frame, length: float, degree: int, budget: Budget) -> Equations | None:
    """Solve on a coarse grid first, where Newton's steps are cheap. None means nothing moves."""
    coarse = Equations(frame, length, max(8, degree // 4))
    guess = coarse.guess()
    _, logs = coarse.weigh(guess @ frame.basis.floats.T)
    logs[0] = np.fmax(logs[0], coarse.starting_logs())
    moving = _pushed(coarse, logs, 15)
    fine = Equations(frame, length, degree)
    if not len(moving):
        _, logs = fine.weigh(np.zeros(1))
        if len(_pushed(fine, logs, 7)):
            raise Rejected
        return None
    if len(moving) * degree > MAX_UNKNOWNS:
        raise Inconclusive(
            f"w moves in {len(moving)} dimensions. At this precision the limit of the "
            f"long-horizon method is {MAX_UNKNOWNS // degree}. Ask for fewer digits."
        )
    budget.spend_on_floats(degree, len(moving))
    coarse.restrict(moving)
    coarse.solve(guess[:, moving], 1e-3)
    fine.restrict(moving)
    series = chebyshev_values(2 * fine.grid.positions - 1, coarse.grid.degree)
    fine.solve(series @ (coarse.grid.to_coefficients @ coarse.values), 1e-7)
    if np.setdiff1d(_pushed(fine, fine.logs, 7), moving).size:
        raise Rejected(0.5)
    return fine


def _require_stability(equations: Equations) -> None:
    """Real steps follow a smooth solution only where they do not overshoot it more each time."""
    system = equations.frame.system
    if system.clock.continuous:
        return
    gains = equations.blocks * (equations.per_tick / float(1 + system.momentum))[:, None, None]
    suspect = gains[np.einsum("jkl,jkl->j", gains, gains) > 1]
    if len(suspect):
        roots = np.linalg.eigvals(suspect)
        if (np.abs(1 - roots[np.abs(roots) > 1]) > 1).any():
            raise Rejected


def _scaled_blocks(equations: Equations) -> tuple[Floats, Floats, Floats]:
    """The Jacobian's blocks and the identity, both scaled to a diagonal near 1, and the scaling."""
    scales = equations.scales()
    outer = scales[:, :, None] * scales[:, None, :]
    identity = np.eye(scales.shape[1]) * outer / equations.kappa[:, :, None]
    return equations.blocks * outer, identity, outer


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


def _screen(equations: Equations, log_units: Floats, noise: float) -> None:
    """Reject a panel whose float solution already shows that its tail is too heavy."""
    coefficients = equations.grid.to_coefficients @ equations.values
    logs = (np.log(np.abs(coefficients)) + log_units).max(axis=1)
    spectrum = Spectrum.of(logs, max(noise, 0))
    hopeless = spectrum.height - noise > 20 and spectrum.height > 1.5 * spectrum.rate * len(logs)
    if hopeless or logs[-TAIL:].max() > max(noise, 0):
        raise Unresolved(spectrum)


def _split_rows(
    equations: Equations, influence: Floats, costs: Floats
) -> tuple[Indices, Floats, float]:
    """The rows that need balls, the float force of the others, and the error of that force."""
    frame, system = equations.frame, equations.frame.system
    # Other losses do not promise accurate floats, and very small floats would underflow.
    trusted = system.loss in (LOGISTIC, EXPONENTIAL) and frame.digits < 100 and not system.cyclic
    errors = costs + math.log(1000 * _ROUNDING) if trusted else influence + 1
    order = np.argsort(errors)
    running = np.logaddexp.accumulate(errors[order])
    exact = np.ones(system.size, dtype=bool)
    exact[order[running < -1]] = False
    if system.cyclic:
        exact |= ~frame.live & (system.log_norms > -np.inf)
    exact[order[-1]] = True
    together = system.batch if system.cyclic else system.group
    exact = np.repeat(exact.reshape(-1, together).any(axis=1), together)
    rest = ~exact if trusted else np.zeros_like(exact)
    light = equations.sizes[:, rest] @ equations.rows[rest]
    return np.flatnonzero(exact), light, float(np.exp(errors[~exact]).sum())


def _working_digits(equations: Equations, exact: Indices, ceiling: float) -> tuple[int, bool]:
    """The precision for the residual, and whether its weights are pure exponentials there."""
    frame, system = equations.frame, equations.frame.system
    digits = _whole_limbs(max(ceiling, 0) / LN10 + 6)
    margins = equations.weights.margins[:, exact]
    pure = margins.min() > system.tail_start(digits)
    if system.cyclic:
        log_push = np.log(equations.sizes * equations.per_tick[:, None]).max()
        settled = frame.live[exact].all() and log_push + 2 * system.log_reach < -digits * LN10 - 20
        pure = pure and settled
    if not pure:
        size = np.abs(margins).max() + abs(float(frame.log_time)) + equations.spans[-1, 0]
        digits = _whole_limbs((max(ceiling, 0) + math.log1p(size / 100)) / LN10 + 6)
    return digits, bool(pure)


def _whole_limbs(digits: float) -> int:
    """Round up to a precision that fills machine words, so that grids are shared."""
    limbs = max(2, math.ceil((digits * math.log2(10) + 8) / 64))
    return int((64 * limbs - 5) / math.log2(10))
