"""The collocation equations of one panel in floats, solved by Newton's method.

On a panel w = w_a + v·(s − s_a) + P(x), and the optimiser's own recurrence is imposed at each node.
Each node's equation is divided by the clock's rate and multiplied by κ, where κ² = ds/dx. That
keeps both its sides inside the range of floats up to s = 1e300.
"""

import math

import numpy as np
from flint import arb_mat

from verify.dynamics.arrays import Floats, Indices, floats, matrix
from verify.dynamics.panels.chebyshev import float_grid
from verify.dynamics.panels.frame import Frame
from verify.dynamics.panels.linear import Linearised, Singular
from verify.dynamics.panels.weights import Weights, jacobians, weigh
from verify.numbers import ball


class Rejected(Exception):
    """This panel cannot be used. A shorter one, by about ``factor``, may do."""

    def __init__(self, factor: float = 0.25) -> None:
        self.factor = factor


class IllConditioned(Rejected):
    """Floats are too coarse to correct this panel."""


class Equations:
    """The equations for the values of P along the ``moving`` directions of the basis."""

    def __init__(self, frame: Frame, length: float, degree: int) -> None:
        system = frame.system
        self.frame, self.length, self.grid = frame, length, float_grid(degree)
        self.spans: Floats = frame.float_s * np.expm1(length * self.grid.positions)[:, None]
        self._s = frame.float_s + self.spans[:, 0]
        self.log_kappa: Floats = (np.log(self._s) + math.log(length / 2))[:, None] / 2
        self.kappa: Floats = np.exp(self.log_kappa)
        clock, gain = system.clock, float(system.clock.slope)
        self.per_tick: Floats = np.exp(clock.log_rate(self._s) - self.log_kappa[:, 0])
        self._rate = float(system.rate)
        bends = 0
        if system.law.schedule:
            bends = (clock.bend(self._s) - clock.bend(frame.float_s))[:, None]
        self.log_times: Floats = float(frame.log_time) + gain * self.spans + bends
        speeds = (gain - frame.growth) / self._rate
        self.drifted_margins = frame.float_margins + self.spans * speeds
        self._exponents = frame.float_exponents + self.spans * frame.growth + bends
        self._log_factors = np.where(frame.live, np.log(system.counts) + self.log_kappa, -np.inf)

    def guess(self) -> Floats:
        """A first guess at P, in every direction: the tangent at the left end."""
        frame = self.frame
        values = np.outer(self.length * self.grid.positions, frame.tangent)
        if frame.system.loss.tail is not None:
            return values
        # No drift keeps the weights in range here, so extrapolate those of the stiff pivots.
        loss, rows = frame.system.loss, frame.basis.floats[frame.basis.pivots]
        start = frame.float_margins[frame.basis.pivots]
        rises = loss.log_weight_slope(start) * (rows @ frame.tangent) / frame.float_s
        wanted, margins = loss.log_weight(start) + rises * self.spans, start + values @ rows.T
        for _ in range(20):
            # Newton's method in log u, with steps that stay well inside its range.
            misses = (wanted - loss.log_weight(margins)) / loss.log_weight_slope(margins) / margins
            margins = margins * np.exp(np.clip(misses, -1, 3))
        positive = np.asarray(frame.weights.shares)[0, frame.basis.pivots] == 1
        falling = (start > 1) & positive & np.isfinite(margins).all(axis=0)
        for k in frame.stiff[falling[frame.stiff]]:
            values[:, k] = (margins[:, k] - start[k] - values[:, :k] @ rows[k, :k]) / rows[k, k]
        return values

    def starting_logs(self) -> Floats:
        """The log weights at the left end, scaled like those of the first node."""
        return np.where(self.frame.live, self.frame.log_weights + self.log_kappa[0], -np.inf)

    def weigh(self, shifts: Floats) -> tuple[Weights, Floats]:
        """The weights once P shifts the margins, and their logarithms as the equations use them."""
        exponents = self._exponents - self._rate * shifts
        weights = weigh(self.frame.system, self.drifted_margins + shifts, exponents, self.log_times)
        return weights, weights.logs + self._log_factors

    def log_worth(self, tilted: bool) -> Floats:
        """What ``logs`` would be if −ℓ′ were 1, or if ``tilted`` exp(−a·u), for the tail's a."""
        tail = self.frame.system.loss.tail
        if not (tilted and tail):
            return self.log_times + self._log_factors
        log_scale = float(ball(tail.scale).log())
        return self._exponents - self._rate * self.shifts - log_scale + self._log_factors

    def restrict(self, moving: Indices) -> None:
        """Solve only along these directions."""
        frame, system = self.frame, self.frame.system
        self.moving, self.rows = moving, np.ascontiguousarray(frame.basis.floats[:, moving])
        self.log_units: Floats = frame.log_scales[moving] - frame.log_tolerance
        """The logarithm of how many tolerances make one unit of each direction."""
        # The operator is at least of size 1/κ, so all the rows below this are lost in its rounding.
        self._floor = np.exp(-2 * system.log_norms - self.log_kappa) * (1e-17 / system.size)
        self.skew: Floats = np.exp(frame.log_skew[moving])
        speeds = floats(frame.drift.coordinates[moving])
        self._set_recurrence(speeds)
        self._drift = self._pace[:, None] * self.kappa * speeds
        operator, kappa = self.operator, self.kappa
        if system.law.decay:
            log_decay = float(ball(system.law.decay).log())
            self.decay: Floats = np.exp(self.log_times + log_decay + self.log_kappa)
            self._place = floats(frame.basis.directions[moving] @ frame.state.w)
            self._place = self._place + self.spans * speeds
            operator, kappa = operator + np.diagflat(self.decay), 1 / (1 / kappa + self.decay)
        if self._probe is not None:
            # In terms of the point where the gradient is taken, each node keeps its own block.
            self._unprobe = np.linalg.inv(self._probe)
            operator = operator @ self._unprobe
        self.linear = Linearised(operator, kappa, np.exp(frame.log_scales[moving]) * self.skew)

    def _set_recurrence(self, speeds: Floats) -> None:
        """The left side as ``operator``·P + ``_pace``·κ·v, and where the gradient is taken."""
        clock, law, s = self.frame.system.clock, self.frame.system.law, self.frame.float_s
        beta, ahead = float(law.momentum), float(law.lookahead)
        self._probe: Floats | None = None
        log_ticks = clock.log_ticks(s)
        brief = log_tick(self) < -40 and log_ticks > 40
        if clock.continuous or brief or log_ticks > 700:
            operator = self.grid.derivative * (1 - beta)
            self._pace = np.full(len(self._s), 1 - beta)
        else:
            operator, self._pace = self._difference(1)
            if law.remembers:
                back, pace = self._difference(-1)
                operator, self._pace = operator + beta * back, self._pace + beta * pace
            if ahead:
                share = ahead * self.per_tick[:, None]
                self._probe = np.eye(len(back)) - back * share / self.kappa
                self._lead = -pace[:, None] * share * self.kappa * speeds
        self.operator: Floats = operator / self.kappa

    def _difference(self, ticks: int) -> tuple[Floats, Floats]:
        """κ²·(P(t + ticks) − P(t)) as a matrix, and s(t + ticks) − s(t), both over ds/dt."""
        in_s, pace = self.frame.system.clock.advance(self._s, ticks)
        share = in_s / self._s
        in_sigma = np.log1p(share)
        differences = self.grid.differences(in_sigma * (2 / self.length))
        return differences * (pace * np.where(share == 0, 1, in_sigma / share))[:, None], pace

    def _move_to(self, values: Floats, change: float) -> None:
        """Evaluate the weights and the Jacobian at these values of P."""
        self.values, seen = values, values[:, : len(self.moving)]
        seen = seen if self._probe is None else self._probe @ seen + self._lead
        self.shifts: Floats = seen @ self.rows.T
        self.weights, self.logs = self.weigh(self.shifts)
        self.sizes = np.exp(self.logs)
        system = self.frame.system
        blocks = jacobians(system, self.weights, self.sizes, self.rows, self.per_tick, self._floor)
        if not np.isfinite(blocks).all():
            raise Rejected
        self._linearise(blocks, change)

    def _linearise(self, blocks: Floats, change: float) -> None:
        self.linear.move_to(blocks, change)

    def _motion(self) -> Floats:
        result: Floats = self._drift + self.operator @ self.values[:, : len(self.moving)]
        return result

    def _residual(self) -> Floats:
        system = self.frame.system
        forces = self.sizes if system.built_in else self.sizes * self.weights.shares
        residual: Floats = forces @ self.rows - self._motion()
        return residual - self.decay * (self._place + self.values) if system.law.decay else residual

    def _other_change(self, step: Floats) -> float:
        """By what share a step changes the Jacobian, apart from the weights."""
        return 0.0

    def solve(self, values: Floats, accuracy: float) -> None:
        """Iterate until a step moves no margin that matters by ``accuracy``."""
        # Below this level a row's curvature is too small to bend the path.
        level = -2 * self.frame.rows.log_norms - self.log_kappa - 3
        self._move_to(values, math.inf)
        previous = math.inf
        for _ in range(30):
            step = self.correction(self._residual(), accuracy)
            rises = -self.weights.slopes * (step[:, : len(self.moving)] @ self.rows.T)
            gaps = np.maximum(level - self.logs, 0)
            change = float(np.max(np.abs(rises) * np.exp(-np.maximum(gaps - np.abs(rises), 0))))
            change += self._other_change(step)
            if not math.isfinite(change):
                break
            if change > 1:
                # A weight is exponential in its margin, so a rise of m overshoots from log(1 + m).
                allowed = (gaps + np.log1p(rises)) / rises
                step *= np.min(allowed, where=rises > 1, initial=1)
            self._move_to(self.values + step, change)
            if change < accuracy or previous / 4 < change < 1e-4:
                return
            previous = change
        raise Rejected

    def correction(self, residual: Floats, accuracy: float = 1e-14) -> Floats:
        """The change of P that cancels ``residual`` to first order."""
        try:
            step = self.linear.solve(residual / self.skew, accuracy) * self.skew
        except Singular:
            raise Rejected from None
        return step if self._probe is None else self._unprobe @ step

    def mass(self) -> Floats:
        """What multiplies the move, at each node."""
        return np.eye(len(self.moving))

    def per_mass(self, blocks: Floats) -> Floats:
        """The blocks, divided by that."""
        return blocks

    def is_convex(self) -> bool:
        """Whether the force is, along this panel, that of a convex function."""
        return not (self.weights.slopes < 0).any()

    def levers(self, compliances: Floats) -> Floats:
        """What a unit of weight on each row does, if a force along each direction does this."""
        return compliances @ np.abs(self.rows.T)

    def directions(self) -> arb_mat:
        """What each column of ``values`` stands for."""
        return matrix(self.frame.basis.directions[self.moving])

    def magnitudes(self) -> Floats:
        """For each row, the size of the terms that were added up to give its log weight."""
        frame = self.frame
        moved = np.abs(self.values).max(axis=0)[: len(self.moving)] @ np.abs(self.rows.T)
        tails = np.abs(frame.float_exponents) + np.abs(frame.growth) * self.spans[-1]
        plain = np.abs(self.weights.slopes * self.weights.margins) + np.abs(self.log_times)
        terms = np.where(self.weights.far, tails + self._rate * moved, plain + moved).max(axis=0)
        result: Floats = 100 + np.fmin(terms, 1e306) + np.abs(self.log_kappa).max()
        return result


def log_tick(equations: Equations) -> float:
    """The logarithm of the share by which one tick can change a polynomial on the panel."""
    s, degree = equations.frame.float_s, equations.grid.degree
    log_rate = float(equations.frame.system.clock.log_rate(s))
    return math.log(2 * degree**2 / equations.length) - math.log(s) + log_rate
