"""Does the true iterate settle on the predicted path, as fast as the geometry says it must?

Let u be the part of w(t) − q(t) in the directions of level m. In the clock L_m, the level's own
rows pull u back at a rate λ, the least eigenvalue of Σ a_n x_n x_nᵀ there. Everything else that
acts on u is a force that q does not account for: slack rows, second-order terms, and the other
levels' distance from their own prediction. If φ is the total size of those forces, then

    d‖u‖/dL_m ≤ −λ·c·‖u‖ + φ,      c = (1 − exp(−Z))/Z,  Z = max |x_n·u|.

Integrating this from an earlier horizon gives the tolerance at a later one. Nothing is fitted, and
a wrong ŵ_m, w̃ or w̌ leaves a u that does not shrink with it. It is an estimate, not a bound, since
φ is known only at the horizons. Between them it is taken to be log-linear, which overstates a sum
of decaying exponentials; a force that can vanish abruptly is held at its earlier size. The result
is doubled for what that misses.

Under another rule L_m is level m of its clock. A divisor scales every pull alike, as a move along ŵ
would. So w is first moved along ŵ to where its pulls are those that the divisor makes of them, and
that move is tested apart.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from verify.claims.case import Case, once
from verify.claims.evidence import Evidence, all_of, contradicted, inconclusive, supported
from verify.claims.margins import margins_of_iterate
from verify.geometry import linear, span
from verify.geometry.results import enclosed
from verify.linalg import column, rounding
from verify.model import Horizon
from verify.model.risk import softmax_size, weights
from verify.numbers import Ball, ball, dot, norm, precision, rounded_up, significant, total
from verify.prediction.path import PredictedPath
from verify.quantities.clock import FlowTime, extra_digits, known_lead, value_of

SIZES = (8, 12, 16, 20, 40, 70, 100)
HORIZONS = tuple(map(FlowTime().horizon, SIZES))
"""The early ones resolve w̌/log t within 30 digits, and the late ones let slow modes die."""

TESTED_LEVELS = 4
"""The fifth clock moves by less than 1/2 over the horizons, so no deeper level can settle."""

SPAN = f"t = {HORIZONS[0]} to {HORIZONS[-1]}"


def settles(case: Case, path: PredictedPath | None = None) -> Evidence:
    """Whether the iterates settle on a path, by default the paper's, and rest off its span."""
    if path is None:
        return _on_the_papers_path(case)
    times = tuple(map(path.clock.horizon, SIZES))
    with precision(2 * case.digits + 40 + extra_digits(case.problem, times[-1])):
        case.w(times[-1])  # If the engine refuses, it does so before any exact work.
        quick = case.data.is_large and case.data.fits_floats and case.geometry.depth == 1
        setting = (_LargeSetting if quick else _Setting)(case, path)
        states = [setting.state(t) for t in times]
        tested = range(1, min(case.geometry.depth, TESTED_LEVELS + 1 - path.clock.first[0].k) + 1)
        levels = {m: _level_settles(setting, states, m) for m in tested}
        findings = [found for found in levels.values() if found is not None]
        if levels[1] is None:
            findings.append(inconclusive(f"the first level has not settled by t = {times[-1]}"))
        if path.clock.normalised:
            findings.append(_keeps_its_pace(setting, states))
        if not case.geometry.supports_span_data:
            findings.append(_rests_off_span(setting, states))
    found = all_of(*findings)
    untested = [str(m) for m in range(2, case.geometry.depth + 1) if levels.get(m) is None]
    rest = f"; no horizon is late enough to test level {', '.join(untested)}" if untested else ""
    summary = (
        "; ".join(f.summary for f in findings) + rest if found.verdict.holds else found.summary
    )
    return replace(found, summary=summary, span=f"t = {times[0]} to {times[-1]}")


_on_the_papers_path = once(lambda case: settles(case, case.path))


@dataclass(frozen=True)
class _State:
    """The iterate at one horizon, in the units of the path."""

    t: Horizon
    logs: list[Ball]
    """L_0, L_1, …, as far as they are real."""
    scales: list[Ball]
    """Each exp(L_(m+1)), which is L_m but for the constants of a clock."""
    w: arb_mat
    pulls: list[Ball]
    """Each row's weight in dw/dt."""
    error: Ball
    """A ball around 0, as wide as the doubt in w − w̃. Inside w it would not cancel."""
    slip: Ball
    """The share by which the rule's steps may differ from those of its clock."""
    moved: Ball
    """How many times ŵ was added to w, under a divisor."""

    def speed(self, m: int, k: int = 0) -> Ball:
        """dL_m/dL_k. A clock that has not started yet stands still."""
        return 1 / math.prod(self.scales[k:m], start=arb(1)) if m < len(self.logs) else arb(0)


class _Setting:
    """A case and a path, as matrices of balls."""

    def __init__(self, case: Case, path: PredictedPath) -> None:
        self.case, self.path, self.levels = case, path, case.geometry.levels
        self.w_tilde = column(path.w_tilde).mid()
        # From the path's own w̃: the true a_n would explain a wrong one away.
        data, margins = case.data, self.margins(self.w_tilde)
        self.a = [
            ball(path.step) * ball(mass) * (-u - ball(path.rate * shift)).exp()
            for u, mass, shift in zip(margins, data.mass, data.row_shifts, strict=True)
        ]

    def state(self, t: Horizon) -> _State:
        clock, rate = self.path.clock, ball(self.path.rate)
        logs = [clock.at(1, t).exp(), clock.at(1, t)]
        scales = [logs[0], clock.first[0].at(t)]
        while scales[-1] > 0:
            scales.append(clock.terms(len(logs))[0].at(t))
            logs.append(clock.at(len(logs), t))
        iterate = self.case.w(t)
        doubt = norm(
            [*(rate * x.rad() for x in iterate), *(ball(x).rad() for x in self.path.w_tilde)]
        )
        w, moved, w_hat = column(iterate).mid(), arb(0), self.levels[0].w_hat_balls()
        if clock.normalised:
            moved = (total(self._pulls(w)) * logs[0] / ball(dot(w_hat, w_hat))).log().mid()
            w += column(w_hat) * moved
            doubt *= 1 + norm(w_hat) * ball(self.case.data.longest_squared).sqrt()
        slip = total(abs(ball(value_of(x.factors))) for x in clock.first[1:]) / scales[1]
        # A step's gain, its length and the level's own speed each change by under 1/t of itself.
        slip += 3 / t.log(0) if clock.power else 0
        error = 2 * doubt * arb(0, 1)
        return _State(t, logs, scales, w * rate, self._pulls(w), error, slip, moved)

    def _pulls(self, w: arb_mat) -> list[Ball]:
        problem, data, tail = self.case.problem, self.case.data, self.case.problem.loss.tail
        scale = ball(self.path.step) / ball(tail.scale if tail else 1)
        margins = [u + ball(x) for u, x in zip(self.margins(w), data.row_shifts, strict=True)]
        pulls = weights(problem.loss, margins, softmax_size(problem))
        return [scale * ball(mass) * x for mass, x in zip(data.mass, pulls, strict=True)]

    @cached_property
    def _rows(self) -> arb_mat:
        return arb_mat(self.case.data.matrix)

    @cached_property
    def _projectors(self) -> list[fmpq_mat]:
        """The one off the supports' span, as level 0, and then those of the levels."""
        own = [self.case.geometry.projector(m + 1) for m in range(len(self.levels))]
        return [linear.complement(sum(own[1:], own[0])), *own]

    def margins(self, vector: arb_mat) -> list[Ball]:
        return list((self._rows * vector).entries())

    def part(self, vector: arb_mat, m: int) -> arb_mat:
        """What lies in the directions of level m; for m = 0, off the supports' span."""
        return arb_mat(self._projectors[m]) * vector

    def lengths(self, m: int) -> list[Ball]:
        """The length of that part of each row. The product is exact, so that zeros are."""
        return [norm(row) for row in (self.case.data.matrix * self._projectors[m]).tolist()]

    def offset(self, state: _State, m: int) -> arb_mat:
        """w − Σ ŵ_k·L_k − w̃ in the directions of level m."""
        whole = state.w - self.w_tilde
        for w_hat, clock in zip(self.path.w_hats[:m], state.logs[1:], strict=False):
            whole -= column(enclosed(w_hat)) * clock
        return self.part(whole, m)

    def correction(self, state: _State, m: int) -> arb_mat:
        """The w̌ terms in the directions of level m."""
        terms = (column(w) * state.speed(j, k) for (k, j), w in self.path.w_check.items() if k == m)
        return sum(terms, arb_mat(self.case.data.dimension, 1))

    def slowest_rate(self, m: int) -> Ball:
        """A lower estimate of λ, from Σ λ_i^(−8), which is the trace of a matrix power."""
        level = self.levels[m - 1]
        basis = arb_mat([[ball(x) for x in vector] for vector in level.basis])
        rows = self.case.data.rows
        weighted = [[self.a[n].mid().sqrt() * ball(x) for x in rows[n]] for n in level.positive]
        seen = arb_mat(weighted) * basis.transpose()
        inverse = (seen.transpose() * seen).solve(basis * basis.transpose(), algorithm="approx")
        return (1 / (inverse.mid() ** 8).trace().root(8)).mid()

    def force(self, state: _State, m: int, lengths: list[Ball]) -> tuple[Ball, Ball]:
        """φ, and the part of it that can vanish abruptly, since it runs on a faster clock."""
        weights = [pull / state.speed(m) for pull in state.pulls]
        own = self.correction(state, m)
        shifts = self.margins(own)
        moved = self.margins(sum((self.offset(state, k) for k in range(1, m)), own))
        for n in self.levels[m - 1].positive:
            # Less the restoring force, which is the weight without the shift that u leaves out.
            weights[n] = self.a[n] * shifts[n] - weights[n] * moved[n].expm1()
        for j in range(m + 1, len(self.levels) + 1):
            shifts = self.margins(self.correction(state, j))
            for n in self.levels[j - 1].positive:
                weights[n] -= self.a[n] * state.speed(j, m) * (1 - shifts[n])
        sizes = [abs(x) * y for x, y in zip(weights, lengths, strict=True)]
        drift = norm(own.entries()) * len(self.levels) / state.logs[m]
        abrupt = sum((sizes[n] for level in self.levels[: m - 1] for n in level.slack), arb(0))
        if m > 1:
            left = [self.offset(state, k) - self.correction(state, k) for k in range(1, m)]
            unsettled = self.margins(sum(left[1:], left[0]))
            for n in self.levels[m - 1].positive:
                abrupt += state.pulls[n] / state.speed(m) * abs(unsettled[n].expm1()) * lengths[n]
        drift += state.slip * norm(self.levels[m - 1].w_hat_balls())
        # The tail's own factor shows only under a clock that is slower than log t.
        offsets = self.margins(state.w - self.w_tilde) if self.path.clock.first[0].k > 1 else []
        for n in self.levels[m - 1].positive if offsets else ():
            drift += (
                abs(state.pulls[n] - self.a[n] * (-offsets[n]).exp()) / state.speed(m) * lengths[n]
            )
        return (drift + sum(sizes)).abs_upper(), abrupt.abs_upper()


class _LargeSetting(_Setting):
    """For large data of depth 1: no projector is formed, and no work outruns the iterates' digits.

    Whatever differs from the plain setting can only widen a tolerance.
    """

    @cached_property
    def _digits(self) -> int:
        return self.case.trajectory.digits + 1

    def margins(self, vector: arb_mat) -> list[Ball]:
        blur = arb(0, 1) / 10**self._digits  # It lets floats take the product.
        widened = [x if x.is_zero() else x + blur for x in vector.entries()]
        # A far slack row's margin is known only in its leading digits. Its pull is overstated.
        return [u.lower() if u.rad() > 0.1 else u for u in margins_of_iterate(self.case, widened)]

    def part(self, vector: arb_mat, m: int) -> arb_mat:
        if m == 0:
            along = column(self.case.geometry.w_hat_balls())
            vector -= (
                along * ((along.transpose() * vector)[0, 0] / norm(along.entries()) ** 2).mid()
            )
        with precision(self._digits + 10):
            on_span = column(self.case.geometry.on_support_span(vector.entries()))
        return on_span if m else vector - on_span

    def lengths(self, m: int) -> list[Ball]:
        return list(map(arb, span.lengths(self.case.data.floats).tolist()))

    def slowest_rate(self, m: int) -> Ball:
        level = self.levels[0]
        top = max(self.a[n].mid() for n in level.positive)
        roots = np.sqrt([float(self.a[n] / top) for n in level.positive])
        weighted = self.case.data.floats[list(level.positive)] * roots[:, None]
        values = np.linalg.svd(weighted, compute_uv=False)
        least = values[level.rank - 1] - rounding(sum(weighted.shape)) * values[0]
        return (top * max(0.0, float(least)) ** 2).mid()


def _integral(length: Ball, left: Ball, right: Ball) -> Ball:
    """The integral of the log-linear function with these values at the ends of an interval."""
    low, high = left.min(right), left.max(right)
    if not low > 0:
        return length * high
    return length * high / (high / low).log().max(arb(1))


def _level_settles(setting: _Setting, states: list[_State], m: int) -> Evidence | None:
    """Test level m at each horizon by which its error must have shrunk; None if there is none."""
    lengths, rate = setting.lengths(m), setting.slowest_rate(m)
    sizes, forces, abrupt, reaches = [], [], [], []
    for state in states:
        u = setting.offset(state, m) - setting.correction(state, m)
        moved = setting.margins(u)
        sizes.append(norm(u.entries()) + state.error)
        force, part = setting.force(state, m, lengths)
        forces.append(force)
        abrupt.append(part)
        reaches.append(max(moved[n].abs_upper() for n in setting.levels[m - 1].positive))
    # Each pair is an estimate of ‖u‖ carried forward from one horizon, and its total contraction.
    carried: list[tuple[Ball, Ball]] = []
    misses, sharpest = [], None
    for k in range(1, len(states)):
        length = states[k].logs[m] - states[k - 1].logs[m]
        reach = max(reaches[k - 1], reaches[k])
        # 1/(1 + Z) is at most c, and is finite at Z = 0.
        decay = (-(rate * length / (1 + reach)).lower()).exp().upper()
        added = _integral(length, decay * max(forces[k - 1], forces[k]), forces[k])
        added += abrupt[k - 1] * length.min((1 + reach) / rate)
        carried.append((sizes[k - 1].abs_upper(), arb(1)))
        carried = [((size * decay + added).abs_upper(), shrunk * decay) for size, shrunk in carried]
        usable = [2 * size for size, shrunk in carried if shrunk < 0.25]
        if not usable:
            continue
        tolerance = min(usable)
        if sizes[k] > tolerance:
            misses.append(
                f"level {m} is {significant(sizes[k], 3)} from the path at t = {states[k].t}, "
                f"where the next terms explain {rounded_up(tolerance + sizes[k].rad(), 2)}"
            )
        elif tolerance * max(lengths[n].abs_upper() for n in setting.levels[m - 1].positive) < 1:
            sharpest = tolerance + 2 * sizes[k].rad(), states[k].t
    if len(misses) > 1:
        return contradicted(misses[-1])
    if misses:
        return inconclusive(f"{misses[0]}; no other horizon repeats this")
    if sharpest is None:
        return None
    within, t = sharpest
    return supported(f"level {m} is within {rounded_up(within, 2)} of the path at t = {t}")


def _rests_off_span(setting: _Setting, states: list[_State]) -> Evidence:
    """Off the supports' span only slack rows move w, and each fades in its own level's clock."""
    lengths, late = setting.lengths(0), states[-2:]
    moved = norm(setting.part(late[1].w - late[0].w, 0).entries())
    moved += late[0].error + late[1].error
    explained = arb(0)
    for m, level in enumerate(setting.levels, 1):
        m = min(m, len(late[0].logs) - 1)
        for n in level.slack:
            before, after = ((s.pulls[n] * lengths[n] / s.speed(m)).abs_upper() for s in late)
            explained += 2 * _integral(late[1].logs[m] - late[0].logs[m], max(before, after), after)
    figures = f"between t = {late[0].t} and {late[1].t}"
    if moved > explained:
        return contradicted(
            f"off the supports' span w moves by {significant(moved, 3)} {figures}, "
            f"where slack rows explain {rounded_up(explained + moved.rad(), 2)}"
        )
    return supported(f"off the supports' span w moves by at most {rounded_up(moved, 2)} {figures}")


def _keeps_its_pace(setting: _Setting, states: list[_State]) -> Evidence:
    """Under a divisor, w less its clock comes to rest along ŵ; at the predicted place, if any."""
    case, clock, (early, late) = setting.case, setting.path.clock, states[-2:]
    first, *rest = setting.levels
    w_hat = first.w_hat_balls()
    square: Ball = dot(w_hat, w_hat)

    def lead(state: _State) -> Ball:
        along: Ball = dot(w_hat, state.w.entries()) / square
        return along - state.moved - state.logs[1] + state.error / square.sqrt()

    known = known_lead(case.problem, case.geometry)
    moved = abs(lead(late) - (lead(early) if known is None else ball(known)))
    # Half a step, what the moves along later levels take from a step, and the slack rows.
    explained = early.logs[1] / early.t.log(0) if case.problem.gain else arb(0)
    explained += total(ball(dot(x.w_hat, x.w_hat)) for x in rest) / square / early.logs[1]
    explained += total(early.pulls[n] for n in first.slack) / early.speed(1) / square
    explained = 2 * (explained + total(early.pulls))
    what = f"along ŵ, w less {clock.name(1)} times ŵ"
    if moved > explained:
        return contradicted(
            f"{what} is {significant(moved, 3)} from its limit at t = {late.t}, "
            f"where the next terms explain {rounded_up(explained + moved.rad(), 2)}"
        )
    if not moved < 0.25:
        return inconclusive(f"{what} has not come to rest by t = {late.t}")
    return supported(f"{what} is within {rounded_up(moved, 2)} of its limit at t = {early.t}")


def residual(case: Case, t: Horizon, levels: int = 1) -> list[Ball]:
    """a·w(t) − Σ ŵ_m·L_m over the first ``levels`` levels, from the trajectory."""
    with precision(case.digits + 20 + extra_digits(case.problem, t)):
        rest = column(case.w(t)) - case.path.growth(t, stop=levels)
        return list((rest * ball(case.path.rate)).entries())


def residual_limit(case: Case) -> list[Ball]:
    """The predicted limit of a·w − Σ ŵ_m·L_m: w̃ on the supports' span, and a part off it.

    That part is the start's where the supports span the data. Elsewhere the path decides it, as it
    does the part along ŵ under a divisor. Those are measured at t = 10^(10^45), or at 1e45 if w
    grows like a power, before the horizons that test a rate.
    """
    path, t = case.path, case.path.clock.horizon(45)
    with precision(case.digits + 20 + extra_digits(case.problem, t)):
        off = _off_the_span(case, t)
        if path.has_free_lead:
            along = linear.projector(linear.as_row(case.geometry.w_hat))
            off += arb_mat(along) * (column(case.w(t)) - path.growth(t))
        return list(((off + column(path.on_span)) * ball(path.rate)).entries())


def _off_the_span(case: Case, t: Horizon) -> arb_mat:
    geometry = case.geometry
    if geometry.supports_span_data:
        return column(geometry.off_data_balls(case.problem.init))
    if not case.data.is_large:
        return arb_mat(linear.complement(geometry.support_projector)) * column(case.w(t))
    # The iterate's error is a Euclidean one, which a projection does not lengthen.
    middle = [x.mid() for x in (column(case.w(t)) - case.path.growth(t)).entries()]
    error = arb(0, 2) * max(x.rad() for x in case.w(t))
    return column(
        x - y + error for x, y in zip(middle, geometry.on_support_span(middle), strict=True)
    )
