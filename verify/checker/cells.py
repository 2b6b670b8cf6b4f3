"""A bound on the defect of a smooth curve over many steps (docs/checker.md, section 4).

Time is cut into cells. On a cell σ = log log t = c + h·x with −1 ≤ x ≤ 1, and the defect of the
curve is a power series in x, whose tail Cauchy's estimate bounds from the disc |x| ≤ DISC.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import Any

from flint import arb, arb_mat, arb_poly, arb_series, ctx, fmpq_mat

from verify.checker.basics import Imprecise, column, norm, require, total
from verify.checker.descent import Descent
from verify.checker.geometry import select

DISC = 4
GROWTH_DIGITS = 8
"""A cell is halved if a term may be this many digits larger on the disc than on the cell."""


class TooWide(Exception):
    """The cell must be halved."""


@dataclass(frozen=True)
class Curve:
    """p = drift·s + Π(y), with s = log t, polynomials Π, and y = (log s − middle)/half."""

    drift: arb_mat
    polynomials: list[arb_poly]
    middle: arb
    half: arb

    def at(self, s: arb) -> arb_mat:
        y = (s.log() - self.middle) / self.half
        return self.drift * s + column([polynomial(y) for polynomial in self.polynomials])


@dataclass(frozen=True)
class Pull:
    """One row on one cell. Its margin is u, and its pull is t·(−ℓ′(u))."""

    margin: tuple[arb, arb]
    """Bounds on u over the cell."""
    exponent: tuple[arb, arb]
    """Bounds on s − u over the cell."""
    error: arb
    """A bound over the cell on the distance between the pull and the polynomial ``series``."""
    series: arb_series | None = None


def _cauchy(on_disc: arb, length: int) -> arb:
    """Bound on the cell all terms from x^length on, of a function with this bound on the disc."""
    divisor: int = DISC ** (length - 1) * (DISC - 1)
    return on_disc / divisor


def series_length(digits: int, terms: int) -> int:
    """The most coefficients of a series that are kept. It must be at least ``terms``."""
    return max(terms, (digits + GROWTH_DIGITS) * 5 // 3)


@lru_cache(maxsize=4)
def _to_chebyshev(length: int) -> arb_mat:
    """Row k holds the Chebyshev coefficients of x^k, exactly."""
    matrix = arb_mat(length, length)
    for k in range(length):
        for j in range(k % 2, k + 1, 2):
            matrix[k, j] = arb((comb(k, (k - j) // 2), (j > 0) - k))
    return matrix


def _matrix(lines: list[Any], width: int) -> arb_mat:
    """The coefficients of each line, padded with zeros."""
    entries = []
    for line in lines:
        entries += (line.coeffs() + [0] * width)[:width]
    return arb_mat(len(lines), width, entries)


class Cell:
    """The steps t → t + 1 with low ≤ log log t < high."""

    def __init__(self, descent: Descent, curve: Curve, low: arb, high: arb, digits: int) -> None:
        self.descent = descent
        centre, h = (low + high) / 2, (high - low) / 2
        self.h, self.s_low, self.s_mid, self.s_high = h, low.exp(), centre.exp(), high.exp()
        require(
            h > 0 and self.s_low > 1,
            "a panel cannot be bounded, however finely it is cut",
            Imprecise,
        )
        if h > 2:
            raise TooWide
        self.negligible = arb(10) ** -digits / (self.s_high * len(descent.lengths))

        terms = max(1, *(polynomial.length() for polynomial in curve.polynomials))
        ctx.cap = self.length = series_length(digits, terms)
        self.s = arb_series([centre, h]).exp()
        shift = arb_poly([(centre - curve.middle) / curve.half, h / curve.half])
        self.drift = curve.drift
        self.polynomial = _matrix([p(shift) for p in curve.polynomials], terms)
        by_power = self.polynomial.transpose().tolist()
        self.majorant = arb_poly([0, *map(norm, by_power[1:])])
        self.variation = self.majorant(arb(1))
        if self.majorant(arb(DISC)) > 10**GROWTH_DIGITS * (1 + self.variation):
            raise TooWide

        # Rows come before the velocity because they are what usually finds a cell too wide.
        late = (-self.s_low).exp() * 1000 <= self.negligible
        self.s_least = self.s_mid * (-h * DISC).exp() * (h * DISC).cos()
        if not (late or (h * DISC <= 1 and self.s_least >= 1)):
            raise TooWide
        self.pulls = self._pulls(column(by_power[0]))
        self.velocity, on_disc, left_out = self._derivative() if late else self._difference()
        self.velocity_error = left_out + _cauchy(on_disc, self.length)
        self.live = [n for n, pull in enumerate(self.pulls) if pull.series is not None]
        self.forces = _matrix([self.pulls[n].series for n in self.live], self.length)

    def _pulls(self, constant: arb_mat) -> list[Pull]:
        descent, pulls = self.descent, []
        speeds, offsets = (descent.rows * self.drift).entries(), (descent.rows * constant).entries()
        for n, (speed, offset) in enumerate(zip(speeds, offsets, strict=True)):
            length = descent.lengths[n]
            top = ((1 - speed) * self.s_low).max((1 - speed) * self.s_high)
            top = (top - offset + length * self.variation).upper()
            if descent.eta * length * top.exp() <= self.negligible:
                infinity = arb("inf")
                pulls.append(Pull((self.s_low - top, infinity), (-infinity, top), top.exp()))
            else:
                row = arb_mat(select(descent.problem.rows, [n]))
                margin = speed * self.s + arb_series((row * self.polynomial).entries())
                pulls.append(self._pull(margin, speed, descent.eta * length))
        return pulls

    def _spread(self, series: arb_series, speed: arb) -> list[arb]:
        """How far speed·s + polynomial strays from its value at x = 0: on the cell, on the disc."""
        kept, spreads = arb_poly([0, *map(abs, series.coeffs()[1:])]), []
        for radius in (arb(1), arb(DISC)):
            reach = self.h * radius
            rest = self.s_mid * reach.exp() * reach**self.length / arb.fac_ui(self.length)
            spreads.append(kept(radius) + abs(speed) * rest)
        return spreads

    def _pull(self, u: arb_series, speed: arb, scale: arb) -> Pull:
        e = self.s - u
        (u_cell, u_disc), (e_cell, e_disc) = self._spread(u, speed), self._spread(e, 1 - speed)
        exponent = (e[0] - e_cell).lower(), (e[0] + e_cell).upper()
        margin = (u[0] - u_cell).lower().max(self.s_low - exponent[1]), u[0] + u_cell
        on_cell, on_disc = exponent[1].exp(), (e[0] + e_disc).upper().exp()
        if scale * on_cell <= self.negligible:
            return Pull(margin, exponent, on_cell)
        correction = on_cell * (-margin[0].lower()).exp() if self.descent.logistic else arb(0)
        exponential = scale * correction <= self.negligible
        if not exponential:
            if not (2 * u_disc <= 3 or u_disc + 1 <= abs(u[0])):  # a pole may be on the disc
                raise TooWide
            on_cell = on_cell.min(self.s_high.exp())
            on_disc = 2 * on_disc.min((self.s_mid * (self.h * DISC).exp()).exp())
        if not scale * on_disc <= 10**GROWTH_DIGITS * (scale * on_cell + 1 / self.s_high):
            raise TooWide
        wanted = (scale * on_disc / self.negligible).log() / arb(DISC).log()
        length = int(float(wanted.max(1))) + 1 if wanted + 1 < self.length else self.length
        e, u = arb_series(e.coeffs(), prec=length), arb_series(u.coeffs(), prec=length)
        if exponential:
            return Pull(margin, exponent, correction + _cauchy(on_disc, length), e.exp())
        # Two forms of e^s/(1 + e^u). The one with the small exponential keeps the balls narrow.
        series = e.exp() / (1 + (-u).exp()) if u[0] > 0 else self.s.exp() / (1 + u.exp())
        return Pull(margin, exponent, _cauchy(on_disc, length), series)

    def _difference(self) -> tuple[arb_mat, arb, arb]:
        """Taylor's polynomial for t·(p(t+1) − p(t)), a bound on it over the disc, and its error."""
        with ctx.extraprec(int(float(self.s_high) * 1.5)):
            t, gain = self.s.exp(), (1 + (-self.s).exp()).log()
            move = (1 + gain / self.s).log() * (1 / self.h)
        # One step moves x by at most speed/t on the cell, and by fastest/t on the disc.
        speed, fastest = 1 / (self.h * self.s_low), 4 / (self.h * self.s_least)
        stride = speed * (-self.s_low).exp()
        order, remainder = 0, self.majorant.derivative() * speed
        while remainder.length() and not remainder(1 + stride) <= self.negligible:
            order += 1
            remainder = remainder.derivative() * (stride / (order + 1))

        velocity, t_gain, t_move = [], t * gain, t * move
        for v, line in zip(self.drift.entries(), self.polynomial.tolist(), strict=True):
            taylor, quotient = [arb_poly(line)], arb_series([])
            for j in range(1, order + 1):
                taylor.append(taylor[-1].derivative() * (arb(1) / j))
            for term in reversed(taylor[1:]):
                quotient = quotient * move + arb_series(term)
            velocity.append(v * t_gain + quotient * t_move)
        slope = self.majorant.derivative()(DISC + fastest * (-self.s_least).exp())
        on_disc = 2 * norm(self.drift.entries()) + fastest * slope
        return _matrix(velocity, self.length), on_disc, remainder(1 + stride)

    def _derivative(self) -> tuple[arb_mat, arb, arb]:
        """The series of dp/ds, a bound over the disc on its varying part, and its error."""
        h, slope, inverse_t = self.h, self.majorant.derivative(), (-self.s_low).exp()
        rate = arb_series([0, -h]).exp() / (h * self.s_mid)
        lines = [arb_series(arb_poly(p).derivative()) for p in self.polynomial.tolist()]
        velocity = [v + rate * line for v, line in zip(self.drift.entries(), lines, strict=True)]
        on_disc = slope(arb(DISC)) * (h * DISC).exp() / (h * self.s_mid)
        reach = 1 + inverse_t / h
        bend = 2 * slope(reach) / h + slope.derivative()(reach) / (h * h)
        error = (norm(self.drift.entries()) + bend) * inverse_t / 2
        return _matrix(velocity, self.length), on_disc, error

    def defect(self, velocity: arb_mat, rows: fmpq_mat, lengths: list[arb]) -> arb:
        """Bound t·‖Qδ(t)‖ on the cell, given Q·velocity, the Qx_n and their lengths."""
        pulls, eta = zip(self.pulls, lengths, strict=True), self.descent.eta
        series = velocity - eta * arb_mat(select(rows, self.live)).transpose() * self.forces
        chebyshev = series * _to_chebyshev(self.length)
        kept = norm(total(map(abs, line)) for line in chebyshev.tolist())
        return kept + self.velocity_error + eta * total(x * pull.error for pull, x in pulls)
