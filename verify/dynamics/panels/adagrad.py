"""Panels for AdaGrad, whose metric M = √G + ε is part of the state.

The equation is M·(the move) = η·(the force). M stays on the left: dividing by it would leak stiff
forces into soft directions. The gain in G is solved for beside w, as further columns, in units of
M² at the left end. It is taken from the moves, since the force may cancel to nothing.

G converges. From where it has, the path is that of plain descent on rescaled rows.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat
from scipy.linalg import eigh

from verify.dynamics.arrays import Balls, Floats, Indices, array, entries, floats, matrix
from verify.dynamics.panels.basis import SCALE_DIGITS
from verify.dynamics.panels.budget import Budget
from verify.dynamics.panels.clock import LN10
from verify.dynamics.panels.frame import Frame, State
from verify.dynamics.panels.linear import Linearised
from verify.dynamics.panels.newton import Equations, Rejected
from verify.dynamics.panels.polish import Residual
from verify.dynamics.panels.system import System
from verify.errors import Inconclusive
from verify.model import Problem
from verify.numbers import Ball, ball, balls, norm, precision

_SENSITIVITY = 10
"""The relative change of G's gain for a unit of w, in the units in which errors are counted."""
_WORTH_A_SEQUEL = 300
"""Before this s, a few more panels cost less than an exact basis of rescaled rows."""
_EARLY = 8
"""The span of s up to which the moves of a first guess matter to G."""


def metric(system: System, squares: Balls) -> Balls:
    """√G + ε in the coordinates that move."""
    result: Balls = np.sqrt(np.abs(squares[system.active])) + ball(system.law.epsilon)
    return result


class MetricError:
    """The relative error of the metric along a path, and what it does to w.

    An error in w changes only the part of G that is still to come.
    """

    def __init__(self, system: System, digits: int) -> None:
        self._system, self._digits = system, digits
        self._starts: list[tuple[Balls | None, Ball, int]] = [(None, arb(0), digits)]
        """For each piece: the metric and its error at the start, and the digits of w along it."""

    def begin(self, state: State, error: Ball, digits: int) -> None:
        """Go on to the next piece, from a state with this error in w."""
        relative = self._relative(len(self._starts) - 1, state.squares, error)
        with precision(self._digits + 20):
            self._starts.append((metric(self._system, state.squares), relative, digits))

    def _relative(self, index: int, squares: Balls, error: Ball) -> Ball:
        before, earlier, digits = self._starts[index]
        if before is None:
            return error
        with precision(self._digits + 20):
            change: Ball = max(
                x.upper() for x in np.abs(1 - before / metric(self._system, squares))
            )
            return earlier + error * (_SENSITIVITY * change + arb(10) ** (digits - self._digits))

    def total(self, index: int, whole: Balls, error: Ball) -> Ball:
        """The error of w at a point of this piece, if it is ``error`` for an exact metric."""
        w, squares = np.split(whole, [self._system.dimension])
        with precision(20):
            size = _size(self._system, w, squares)
        # At the start there is no metric.
        return error + self._relative(index, squares, error) * (size if size.is_finite() else 0)


def _size(system: System, w: Balls, squares: Balls) -> Ball:
    """How far a relative error in the metric moves w, for each unit."""
    sizes = metric(system, squares)
    roots = np.sqrt(sizes / min(x.mid() for x in sizes))
    return (norm(roots) + norm(roots * w[system.active])).upper()


def idle_digits(system: System, state: State) -> int:
    """By about how many digits the rest of G is below G, to judge by the latest move."""
    with precision(20):
        s = system.clock.s(state.moment)
        rest = (norm(state.velocity) / (s * system.clock.step())) ** 2 / s.exp()
        return max(0, math.floor(-float((rest + (-s).exp()).log().upper()) / LN10) - 2)


def _root(moves: Any, before: Any, epsilon: Any) -> Any:
    """√G after an update that moves w by η·``moves``, from G ``before`` it. Floats or balls."""
    square = moves * moves
    rest, pushed = 1 - square, square * epsilon
    return (pushed + np.sqrt(np.abs(before * rest + pushed * epsilon))) / rest


class AdagradFrame(Frame):
    """The start of a panel. Its time counts the largest gain η/M of any coordinate."""

    def __init__(
        self,
        system: System,
        state: State,
        digits: int,
        last: Frame | None,
        budget: Budget,
        spare: int = 0,
    ) -> None:
        with precision(digits + spare + 30):
            self.metric = metric(system, state.squares)
            self.least = min(x.mid() for x in self.metric)
            if not max(x.mid() for x in self.metric) < self.least * arb(10) ** SCALE_DIGITS:
                raise Inconclusive(
                    f"AdaGrad's steps differ between coordinates by more than the limit of "
                    f"1e{SCALE_DIGITS}. Give a larger epsilon, or start nearer to the origin."
                )
            self.sums = state.squares[system.active] / (self.metric * self.metric)
        super().__init__(system, state, digits, last, budget, spare)
        with precision(20):
            sums = floats(np.log(np.abs(self.sums) + arb(100) ** -(digits + spare)))
            self.log_sum_scales: Floats = spare * LN10 - sums / 2
            """How much finer than the tolerance G is resolved, to keep its root right."""
            size = _size(system, state.w, state.squares) + norm(balls(system.problem.init))
            self._settles = 2 * float((size / system.clock.step()).log()) + 5
        # The squared moves that remain add up to the loss that remains, which falls as size²/t.
        self._settles += 2 * self.basis.log_spread + self.log_sum_scales.max() - self.log_tolerance
        self._settles = max(self._settles, _WORTH_A_SEQUEL)

    def _log_time(self) -> Ball:
        return super()._log_time() - ball(self.least).log()

    def _choose_drift(self) -> None:
        """The metric tilts the path, so the other directions keep the speed that they have."""
        super()._choose_drift()
        held, pivots = dict(self.slopes), self.basis.floats[self.basis.pivots]
        if any(held.values()):
            speeds = pivots @ floats(self.basis.directions @ self.state.velocity / self.s)
            rough = [Fraction(f"{speed:.3e}") for speed in speeds]
            # A stiff row that is on its way to its slope is left to find it.
            chosen = [
                held[k] if k in held and abs(x - held[k]) < 0.1 else x for k, x in enumerate(rough)
            ]
            self.slopes = tuple(enumerate(chosen))[self.frozen :]

    def longest(self) -> float:
        return min(super().longest(), math.log((1.05 * self._settles + 5) / self.float_s))

    def sequel(self) -> tuple[System, State, Balls] | None:
        if self.float_s < self._settles:
            return None
        system, state, problem = self.system, self.state, self.system.problem
        with precision(self.digits + self.spare + 2):
            scales = [Fraction(1)] * system.dimension
            for j, size in zip(system.active, self.metric, strict=True):
                scales[j] = _exact((self.least / size).sqrt())
            step = _exact(ball(problem.step) / self.least)
        data = problem.data
        factors = [0 if j in system.idle else x for j, x in enumerate(scales)]
        rows = data.with_rows(tuple(map(Fraction.__mul__, row, factors)) for row in data.rows)
        plain = System(Problem(rows, problem.loss, step), held=system.held())
        plain.checked = False
        with precision(self.full_digits):
            back = array(map(ball, scales))
            return plain, State(state.moment, state.w / back, state.velocity / back, None), back


def _exact(value: Ball) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


class _Massive(Linearised):
    """The Jacobian with G eliminated. Each coordinate has an operator of its own."""

    axes: Floats
    """The coordinates, in the basis."""
    operators: Floats
    mass: Floats

    def _inertia(self) -> Floats:
        result: Floats = np.einsum("jkk->jk", self.mass) / self._kappa
        return result

    def _moved(self, step: Floats) -> Floats:
        result: Floats = (self.operators @ (step @ self.axes).T[:, :, None])[:, :, 0].T
        return result @ self.axes.T

    def _fill(self, dense: Floats, scales: Floats) -> None:
        pairs = self.axes[:, None, :] * self.axes
        dense[...] = np.tensordot(pairs, self.operators, 1).transpose(0, 3, 1, 2)
        dense *= scales.T[:, :, None, None] * scales.T

    def _modes(self, block: Floats, node: int, among: Any) -> Floats:
        vectors: Floats = eigh(block, self.mass[node][among])[1]
        return vectors

    def _separate(self, modes: Floats) -> Floats:
        result: Floats = np.tensordot((modes.T @ self.axes) ** 2, self.operators, 1)
        return result


class AdagradEquations(Equations):
    """The equations in floats. The last columns of ``values`` are the gains in G."""

    frame: AdagradFrame
    linear: _Massive

    def guess(self) -> Floats:
        """Early on, go straight ahead: a drift far from the velocity would give absurd gains."""
        if self.spans[-1, 0] > _EARLY:
            return super().guess()
        return self.spans / self.frame.float_s * self.frame.tangent

    def restrict(self, moving: Indices) -> None:
        super().restrict(moving)
        frame, system = self.frame, self.frame.system
        self.linear = _Massive(self.operator, self.kappa, np.exp(frame.log_scales[moving]))
        self._axes = self.linear.axes = floats(
            frame.basis.directions[np.ix_(moving, system.active)]
        )
        self.log_units = np.append(self.log_units, frame.log_sum_scales - frame.log_tolerance)
        self._sizes, self._sums = floats(frame.metric / frame.least), floats(frame.sums)
        self._epsilon = floats(ball(system.law.epsilon) / frame.metric)
        self._most_gain = np.expm1(2 * self.spans.clip(max=_EARLY))
        log_step = float(system.clock.step().log())
        log_unit = system.clock.log_rate(self._s)[:, None] - self.log_kappa - log_step
        self._unit, self._gain = np.exp(log_unit), np.exp(log_unit - log_step)

    def solve(self, values: Floats, accuracy: float) -> None:
        spare = len(self.log_units) - values.shape[1]
        super().solve(np.pad(values, ((0, 0), (0, spare))), accuracy)

    def _linearise(self, blocks: Floats, change: float) -> None:
        count, linear = len(self.moving), self.linear
        if change > 1:
            # After so long a step of Newton's, the gains may be negative or far too large.
            self.values[:, count:] = self.values[:, count:].clip(0, self._most_gain)
        speeds = self._motion() @ self._axes
        moves = speeds * self._unit
        root = _root(moves, self._sums + self.values[:, count:], self._epsilon)
        self._metric = root + self._epsilon
        self._pulls = self._metric * speeds
        # The derivatives of the pulls by the speeds and by G, and of G's gain by the pulls.
        inverse = np.where(root > 0, 1 / root, 0)
        slack = 1 - moves * moves * self._metric * inverse
        by_speed, self._by_sum = self._metric / slack, speeds * inverse / (2 * slack)
        by_pull = 2 * self._gain * self._pulls
        if not (slack > 0).all() or not np.isfinite(by_pull * self._by_sum).all():
            raise Rejected
        try:
            own = (by_pull * self._by_sum).T[:, :, None] * np.eye(len(speeds))
            self._integrals = np.linalg.inv(self.operator - own)
        except np.linalg.LinAlgError:
            raise Rejected from None
        self._gains = self._integrals @ ((by_pull * by_speed).T[:, :, None] * self.operator)
        linear.operators = self._sizes[:, None, None] * (
            by_speed.T[:, :, None] * self.operator + self._by_sum.T[:, :, None] * self._gains
        )
        linear.mass = (self._axes * (self._sizes * by_speed)[:, None, :]) @ self._axes.T
        linear.move_to(blocks, change)

    def _residual(self) -> Floats:
        forces = self.sizes @ self.rows - (self._sizes * self._pulls) @ self._axes.T
        gains = self.operator @ self.values[:, len(self.moving) :]
        return np.hstack([forces, self._gain * self._pulls**2 - gains])

    def _other_change(self, step: Floats) -> float:
        return float((np.abs(step[:, len(self.moving) :]) / self._metric**2).max())

    def correction(self, residual: Floats, accuracy: float = 1e-14) -> Floats:
        forces, gains = np.split(residual, [len(self.moving)], axis=1)
        sums = (self._integrals @ gains.T[:, :, None])[:, :, 0].T
        forces = forces - (self._sizes * self._by_sum * sums) @ self._axes.T
        step = super().correction(forces, accuracy)
        sums = sums + (self._gains @ (step @ self._axes).T[:, :, None])[:, :, 0].T
        return np.hstack([step, sums])

    def mass(self) -> Floats:
        return self.linear.mass

    def per_mass(self, blocks: Floats) -> Floats:
        try:
            return np.asarray(np.linalg.solve(self.linear.mass, blocks), float)
        except np.linalg.LinAlgError:
            raise Rejected from None

    def directions(self) -> arb_mat:
        frame, size, count = self.frame, self.frame.system.dimension, len(self.moving)
        both = np.full((len(self.log_units), 2 * size), arb(0))
        both[:count, :size] = frame.basis.directions[self.moving]
        with precision(frame.full_digits):
            both[range(count, len(both)), size + frame.system.active] = frame.metric**2
        return matrix(both)


class AdagradResidual(Residual):
    """The same in balls."""

    _equations: AdagradEquations

    def use_recurrence(self, discrete: bool) -> None:
        super().use_recurrence(discrete)
        frame, system, moving = self._equations.frame, self._system, self._equations.moving
        axes = frame.basis.directions[np.ix_(moving, system.active)]
        self._axes, self._back = matrix(axes) * 1, matrix(axes * frame.metric / frame.least)
        self._back = self._back.transpose()
        self._epsilon, step = ball(system.law.epsilon) / frame.metric, system.clock.step()
        self._unit = (np.exp(system.clock.log_rate(self._s)) / (self._kappa * step))[:, None]
        self._gain = self._unit / step
        self._sums = np.tile(frame.sums, (len(self._s), 1))

    def _less_motion(self, force: Balls, motion: Balls) -> Balls:
        count = force.shape[1]
        speeds = entries(matrix(motion[:, :count] + self._constant) * self._axes)
        before = self._sums + entries(self.values)[:, count:]
        pulls = (_root(speeds * self._unit, before, self._epsilon) + self._epsilon) * speeds
        force = force - entries(matrix(pulls) * self._back)
        return np.hstack([force, self._gain * pulls * pulls - motion[:, count:]])
