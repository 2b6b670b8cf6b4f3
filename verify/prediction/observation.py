"""The predicted path against one true iterate: its constants, and which levels have settled."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Protocol

from flint import arb, arb_mat, ctx, fmpq_mat

from verify.linalg import times
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, balls, dot, total
from verify.prediction.solver import Solver
from verify.quantities.clock import FlowTime
from verify.series.formula import Formula, enclosure, evaluated
from verify.series.monomial import ONE, as_coefficient
from verify.series.series import Series

_MOST_ROUNDS = 40
_FAR_OUT = 10**12
_SETTLING = 10
"""A level counts as settled once its slowest transient has fallen by this many powers of e."""


class Reader(Protocol):
    """What a test asks about an iterate. Everything is at the current precision."""

    def measure(self, w: Sequence[Ball], t: Horizon) -> dict[Formula, Ball]: ...
    def settling_time(self, m: int) -> Ball: ...
    def unsettled_level(self, w: Sequence[Ball], t: Horizon) -> int | None: ...
    def without_transients(self, w: Sequence[Ball], t: Horizon, unsettled: int) -> list[Ball]: ...


def time_to_settle(rate: Ball, delay: Ball) -> Ball:
    """When a transient that decays at this rate is negligible, from ``delay`` away in margin."""
    return (_SETTLING + delay + abs(rate.log())) / rate


def may_lag(problem: Problem, clock: FlowTime, t: Horizon, settled: Ball) -> bool:
    """Whether an overshoot can excuse a first level that is far from its limit at t."""
    plain = clock.is_plain and not problem.gain
    if not plain or problem.step_doubt or problem.loss_doubt:
        return True
    return bool(t.log() < _FAR_OUT * settled)


class Observer:
    """Reads iterates in the frame of a solver."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._frame = solver, solver.frame
        self._rate = ball(solver.recurrence.rate)
        self._axes = arb_mat(fmpq_mat(solver.frame.axes))

    def _coordinates(self, w: Sequence[Ball]) -> list[Ball]:
        products = times(self._axes, w)
        return [x * self._rate / d for x, d in zip(products, self._frame.squares, strict=True)]

    def measure(self, w: Sequence[Ball], t: Horizon) -> dict[Formula, Ball]:
        """The constants that put the path through w at t.

        Each radius is an estimate: the error of w, the last term that the path has, and what the
        levels that have not settled may do to its decaying terms. A constant that this horizon does
        not determine gets a ball that is wide, or not finite.
        """
        known = self._solver.longest_path.measured
        key = (t, ctx.prec, *((x.mid().man_exp(), x.rad().man_exp()) for x in w))
        if len(known.get(key, ())) < len(self._solver.modes):
            known[key] = self._measure(w, t)
        return dict(known.get(key, {}))

    def _measure(self, w: Sequence[Ball], t: Horizon) -> dict[Formula, Ball]:
        path, modes = self._solver.longest_path.coordinates, self._solver.modes
        observed = self._coordinates(w)
        axes = sorted({i for mode in modes for i in mode.vector})
        sizes = {i: [term.monomial.at(t) for term in path[i].terms] for i in axes}
        readers = {}
        for mode in modes:
            dual = {i: enclosure(x) * self._frame.squares[i] for i, x in mode.vector.items()}
            scale = dot(list(dual.values()), list(map(enclosure, mode.vector.values())))
            readers[mode.symbol] = {i: x / (scale * mode.monomial.at(t)) for i, x in dual.items()}
        values = dict.fromkeys(readers, arb(0))
        for symbol in (mode.symbol for mode in modes if mode.monomial == ONE):
            values[symbol] = total(x * observed[i] for i, x in readers[symbol].items()).mid()
        radii = {}
        for _ in range(_MOST_ROUNDS):
            numbers = iter(evaluated([x for i in axes for _, x in path[i].terms], values))
            terms = {i: [next(numbers) * size for size in sizes[i]] for i in axes}
            misses = {i: observed[i] - sum(terms[i], arb(0)) for i in axes}
            doubts = {i: misses[i].rad() + _last_term(path[i], terms[i], t) for i in axes}
            done = True
            for symbol, reader in readers.items():
                change = sum((x * misses[i].mid() for i, x in reader.items()), arb(0))
                doubt = sum((abs(x) * doubts[i] for i, x in reader.items()), arb(0))
                values[symbol] = (values[symbol] + change).mid()
                radii[symbol] = (doubt + abs(change)).abs_upper()
                done = done and not abs(change) > doubt
            if done:
                break
        else:
            return dict.fromkeys(values, arb("nan"))
        if self.unsettled_level(w, t) is not None:
            # A row whose margin is s away from where the path has it pulls up to exp(s) times as
            # hard, and the decaying terms come from those pulls.
            excess = 2 * self._unexplained_shift(w, t, values).expm1()
            for symbol, reader in readers.items():
                decaying = (abs(x) * _decaying(path[i], terms[i], t) for i, x in reader.items())
                radii[symbol] += excess * sum(decaying, arb(0))
        return {symbol: x + arb(0, 1) * radii[symbol].abs_upper() for symbol, x in values.items()}

    def _unexplained_shift(
        self, w: Sequence[Ball], t: Horizon, symbols: dict[Formula, Ball]
    ) -> Ball:
        """How far any margin is from the path's. The path says nothing far from its limit."""
        moving = [i for level in self._frame.levels for i in level]
        rows = range(self._solver.problem.data.size)
        shift = self._margin_shift(rows, moving, self._deviations(w, t))
        if not shift < 0.5:
            return shift
        observed, path, misses = self._coordinates(w), self._solver.longest_path.coordinates, {}
        for i in moving:
            terms = path[i].term_values(t, symbols)
            misses[i] = observed[i] - sum(terms, arb(0, 1) * _last_term(path[i], terms, t))
        left = self._margin_shift(rows, moving, misses)
        return left if left < shift else shift

    @cached_property
    def _delay(self) -> Ball:
        """How far, in margin, the start and the limit lie from the origin."""
        solver = self._solver
        rows = arb_mat(solver.problem.data.matrix)
        points = (
            map(enclosure, solver.offsets.w_tilde),
            (x * self._rate for x in balls(solver.problem.init)),
        )
        margins = [times(rows, point) for point in points]
        return sum((reduce(arb.max, map(abs, x)) for x in margins), arb(0))

    def _clock(self, m: int, t: Horizon) -> Ball:
        """The monomial of level m's clock: L_m, for plain descent."""
        _, k, power = self._solver.clock.terms(m)[0]
        return t.log(k) if power == 1 else t.log(k) ** ball(power)

    def settling_time(self, m: int) -> Ball:
        """The ``_clock`` from which level m, counted from 1, should be near its limit."""
        rate = enclosure(as_coefficient(self._solver.slowest_rate(m)))
        return time_to_settle(rate, self._delay)

    def unsettled_level(self, w: Sequence[Ball], t: Horizon) -> int | None:
        """The first level that may still be far from its limit at t."""
        deviations = self._deviations(w, t)
        for m, level in enumerate(self._solver.geometry.levels, start=1):
            time = self.settling_time(m)
            if not self._clock(m, t) > time:
                return m
            # An overshoot, or an earlier level, can leave a level far from where the start and w̃
            # suggest. Only the first level, far out and under the theorem, is beyond that excuse.
            excused = m > 1 or may_lag(self._solver.problem, self._solver.clock, t, time)
            shift = self._margin_shift(level.positive, self._frame.levels[m - 1], deviations)
            # Below the threshold of a divisor, a run may still be caught on a cycle of any size.
            caught = m == 1 and self._solver.clock.power == 1 and shift > self._clock(m, t).rsqrt()
            if excused and (caught or not shift < 0.5):
                return m
        return None

    def _deviations(self, w: Sequence[Ball], t: Horizon) -> dict[int, Ball]:
        """v less its growth and its limit, on the axes of the levels. An undefined L_m is 0."""
        observed, limit, clock = self._coordinates(w), self._solver.centre, self._solver.clock
        deviations: dict[int, Ball] = {}
        for m, axes in enumerate(self._frame.levels, start=1):
            deviations |= {i: observed[i] - enclosure(limit[i]) for i in axes}
            deviations[axes[0]] -= growth if (growth := clock.growth(m, t)).is_finite() else 0
        # Under a divisor no pull depends on where w is along ŵ.
        return deviations | ({0: arb(0)} if clock.normalised else {})

    def _margin_shift(
        self, rows: Sequence[int], axes: list[int], deviations: dict[int, Ball]
    ) -> Ball:
        shifts = (total(deviations[i] * self._frame.row(n)[i] for i in axes) for n in rows)
        return reduce(arb.max, map(abs, shifts))

    def without_transients(self, w: Sequence[Ball], t: Horizon, unsettled: int) -> list[Ball]:
        """w with the levels from ``unsettled`` on moved to their limits.

        They also leave a trace of order 1/L_m on an earlier level m. That goes too, but a deviation
        that is too large to be such a trace stays.
        """
        deviations, moves = self._deviations(w, t), [arb(0)] * len(self._frame.axes)
        for m, (level, axes) in enumerate(
            zip(self._solver.geometry.levels, self._frame.levels, strict=True), start=1
        ):
            if (
                m >= unsettled
                or self._margin_shift(level.positive, axes, deviations) < self._clock(m, t).rsqrt()
            ):
                for i in axes:
                    moves[i] = deviations[i].mid() / self._rate
        return [x - y for x, y in zip(w, (arb_mat([moves]) * self._axes).entries(), strict=True)]


def _decaying(series: Series, values: list[Ball], t: Horizon) -> Ball:
    """The sizes at t of the terms that tend to 0, and of the remainder, added up."""
    sizes = (
        abs(x) for x, (monomial, _) in zip(values, series.terms, strict=True) if monomial < ONE
    )
    return sum(sizes, arb(0) if series.remainder is None else series.remainder.size_at(t))


def _last_term(series: Series, values: list[Ball], t: Horizon) -> Ball:
    """An estimate of the remainder at t."""
    if series.terms and series.terms[-1].monomial < ONE:
        return abs(values[-1])
    return arb(0) if series.remainder is None else series.remainder.size_at(t)
