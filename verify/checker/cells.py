"""How the error grows while the path follows one smooth curve (docs/checker.md, sections 4, 5).

Time is cut into cells. On a cell σ = log log t = c + h·x with −1 ≤ x ≤ 1, and the defect of the
curve is a power series in x, whose tail Cauchy's estimate bounds from the disc |x| ≤ DISC.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import comb

from flint import arb, arb_mat, arb_poly, arb_series, ctx, fmpq, fmpq_mat

from verify.checker.basics import Imprecise, column, norm, require, total
from verify.checker.descent import Descent
from verify.checker.geometry import independent, project_off, select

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
    left_out: arb
    """A bound on what ``series`` leaves out of the pull, over the cell."""
    series: arb_series | None = None
    on_disc: arb | int = 0
    """A bound on the function that ``series`` expands, over the disc."""


def series_length(digits: int, terms: int) -> int:
    """How many coefficients of each series are kept. It must be at least ``terms``."""
    return max(terms, (digits + GROWTH_DIGITS) * 5 // 3)


@lru_cache(maxsize=4)
def _to_chebyshev(length: int) -> arb_mat:
    """Row k holds the Chebyshev coefficients of x^k, exactly."""
    matrix = arb_mat(length, length)
    for k in range(length):
        for j in range(k % 2, k + 1, 2):
            matrix[k, j] = arb((comb(k, (k - j) // 2), (j > 0) - k))
    return matrix


def _matrix(lines: list[arb_series] | list[arb_poly], width: int) -> arb_mat:
    """The coefficients of each line, padded with zeros."""
    padded = (entry for line in lines for entry in (line.coeffs() + [0] * width)[:width])
    return arb_mat(len(lines), width, padded)


class Cell:
    """The steps t → t + 1 with low ≤ log log t < high."""

    def __init__(self, descent: Descent, curve: Curve, low: arb, high: arb, digits: int) -> None:
        self.descent = descent
        centre, h = (low + high) / 2, (high - low) / 2
        self.h, self.s_low, self.s_mid, self.s_high = h, low.exp(), centre.exp(), high.exp()
        require(h > 0 and self.s_low > 1, "a panel is too short or too early", Imprecise)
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
        velocity, self.velocity_on_disc, self.left_out = (
            self._derivative() if late else self._difference()
        )

        live = [n for n, pull in enumerate(self.pulls) if pull.series is not None]
        forces = _matrix([self.pulls[n].series for n in live], self.length)
        forces = arb_mat(select(descent.problem.rows, live)).transpose() * forces
        self.defect = (velocity - descent.eta * forces) * _to_chebyshev(self.length)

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
        if exponential:
            return Pull(margin, exponent, correction, e.exp(), on_disc)
        # Two forms of e^s/(1 + e^u). The one with the small exponential keeps the balls narrow.
        series = e.exp() / (1 + (-u).exp()) if u[0] > 0 else self.s.exp() / (1 + u.exp())
        return Pull(margin, exponent, arb(0), series, on_disc)

    def _difference(self) -> tuple[arb_mat, arb, arb]:
        """The series of t·(p(t+1) − p(t)), a bound on it over the disc, and no error."""
        with ctx.extraprec(int(float(self.s_high) * 1.5)):
            t, x = self.s.exp(), arb_series([0, 1])
            gain = (1 + (-self.s).exp()).log()
            after = x + (1 + gain * (1 / self.s)).log() / self.h
            changes, power = [], arb_series([1])
            for j in range(self.polynomial.ncols()):
                changes.append(power - arb_series([0] * j + [1]))
                power *= after
            change = self.polynomial * _matrix(changes, self.length)
            change += self.drift * _matrix([gain], self.length)
            velocity = _matrix([t * arb_series(line) for line in change.tolist()], self.length)
        speed = 4 / (self.h * self.s_least)
        slope = self.majorant.derivative()(DISC + speed * (-self.s_least).exp())
        return velocity, 2 * norm(self.drift.entries()) + speed * slope, arb(0)

    def _derivative(self) -> tuple[arb_mat, arb, arb]:
        """The series of dp/ds, a bound over the disc on its varying part, and its error."""
        h, slope, inverse_t = self.h, self.majorant.derivative(), (-self.s_low).exp()
        rate = arb_series([0, -h]).exp() / (h * self.s_mid)
        lines = [arb_series(arb_poly(p).derivative().coeffs()) for p in self.polynomial.tolist()]
        velocity = [v + rate * line for v, line in zip(self.drift.entries(), lines, strict=True)]
        on_disc = slope(arb(DISC)) * (h * DISC).exp() / (h * self.s_mid)
        reach = 1 + inverse_t / h
        bend = 2 * slope(reach) / h + slope.derivative()(reach) / (h * h)
        error = (norm(self.drift.entries()) + bend) * inverse_t / 2
        return _matrix(velocity, self.length), on_disc, error

    def _largest(self, defect: arb_mat, lengths: list[arb]) -> arb:
        """Bound t·‖Qδ(t)‖ on the cell, from the coefficients of Q·tδ and the ‖Qx_n‖."""
        pulls, eta = list(zip(self.pulls, lengths, strict=True)), self.descent.eta
        on_disc = self.velocity_on_disc + eta * total(x * pull.on_disc for pull, x in pulls)
        left_out = self.left_out + eta * total(x * pull.left_out for pull, x in pulls)
        kept = norm(total(map(abs, line)) for line in defect.tolist())
        return kept + on_disc / (DISC ** (self.length - 1) * (DISC - 1)) + left_out

    def advance(self, error: arb) -> arb:
        """Turn a bound on ‖w − p‖ at the cell's first step into one after its last."""
        descent = self.descent
        steps = self.s_high - self.s_low + (-self.s_low).exp()
        defect = self._largest(self.defect, descent.lengths)
        after = error + steps * defect
        curvatures = [descent.curvature(*pull.margin) for pull in self.pulls]
        if not (descent.always_stable or descent.stiffness(curvatures, 2) <= 2):
            raise TooWide
        if self.s_low > 10**4 and descent.stiffness(curvatures, 1) <= 1:
            contracted = self._contracted(error, steps, defect)
            if contracted is not None and contracted < after:
                after = contracted
        descent.require_in_tube(error + after)
        return after.upper()

    def _contracted(self, error: arb, steps: arb, defect: arb) -> arb | None:
        """The same, using that errors die out in the span of the rows that pull hardest."""
        descent, floors = self.descent, {}
        threshold = (self.s_low.log() * -2 / 3).exp()
        for n, pull in enumerate(self.pulls):
            if pull.series is not None:
                damping = 1 + (-pull.margin[0]).exp() if descent.logistic else arb(1)
                floor = pull.exponent[0].exp() / (damping * damping * descent.tube_factor)
                if descent.eta * floor * descent.lengths[n] * descent.lengths[n] > threshold:
                    floors[n] = descent.eta * floor
        if not floors:
            return None
        order = tuple(sorted(floors, key=lambda n: floors[n].mid(), reverse=True))
        inverse_gram, slow, slow_lengths = _split(descent, order)
        decay = 1 / total(entry / floors[n] for n, entry in inverse_gram.items())
        sizes = zip(self.pulls, descent.lengths, slow_lengths, strict=True)
        coupling = total(pull.exponent[1].exp() * x * qx for pull, x, qx in sizes)
        coupling *= descent.eta * descent.tube_factor
        feedback = coupling * coupling * steps / decay
        if not feedback < 1:
            return None
        slow_error = error + steps * self._largest(arb_mat(slow) * self.defect, slow_lengths)
        slow_error = (slow_error + coupling / decay * (error + steps * defect)) / (1 - feedback)
        fewest_steps = (self.s_high - self.s_low - (-self.s_low).exp()).max(0)
        fast_error = error * (-(decay * fewest_steps).lower()).exp()
        return norm([slow_error, fast_error + (defect + coupling * slow_error) / decay])


@lru_cache(maxsize=8)
def _split(descent: Descent, order: tuple[int, ...]) -> tuple[dict[int, fmpq], fmpq_mat, list[arb]]:
    """For a basis among these rows: its inverse Gram diagonal, Q off its span, and the ‖Qx_n‖."""
    rows = descent.problem.rows
    chosen = [order[i] for i in independent(select(rows, order))]
    basis, width = select(rows, chosen), rows.ncols()
    inverse = (basis * basis.transpose()).inv()
    identity = fmpq_mat([[int(i == j) for j in range(width)] for i in range(width)])
    slow = project_off(identity, basis)
    lengths = [norm(row) for row in arb_mat(rows * slow).tolist()]
    return {n: inverse[i, i] for i, n in enumerate(chosen)}, slow, lengths
