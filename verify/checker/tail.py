"""The paper's path q(t), and the sum of its defects from T on (docs/checker.md, sections 6, 8)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.checker.basics import (
    Imprecise,
    PoorOffset,
    Time,
    column,
    norm,
    outer_sum,
    require,
    total,
)
from verify.checker.descent import Descent
from verify.checker.geometry import Level, check_levels, select
from verify.checker.monomials import Logs, Monomial, times

Terms: TypeAlias = list[tuple[Monomial, arb_mat]]
"""A sum of monomials with vector coefficients."""


class Tail:
    """q(t) = Σ ŵ_m L_m + offset + Σ w̌_(k,m)/(L_k ⋯ L_(m−1)), with balls around its constants."""

    def __init__(
        self, descent: Descent, levels: Sequence[Level], guess: list[fmpq], time: Time, digits: int
    ) -> None:
        rows = descent.problem.rows
        self.descent, self.levels, self.logs = descent, levels, Logs(time, max(1, len(levels)))
        bases = [arb_mat(basis) for basis in check_levels(rows, levels)]
        self.w_hat = [column(level.w_hat) for level in levels]
        # Row n has exp(−x_n·Σ ŵ_m L_m) = decays[n], and its exponents are its exact margins.
        margins = rows * fmpq_mat([level.w_hat for level in levels]).transpose()
        self.decays: list[Monomial] = [tuple(line) for line in margins.tolist()]

        supports = [arb_mat(select(rows, level.positive)) for level in levels]
        self.offset = column(guess)
        for support, basis, w_hat in zip(supports, bases, self.w_hat, strict=True):
            self.offset += self._correction(support, basis, w_hat, digits)
        self.factors = [(-u).exp() for u in (descent.rows * self.offset).entries()]
        self.corrections = self._w_check(supports, bases)

        # y_n(t) = x_n·(the w̌ terms), and swells[n] bounds max(1, exp(−y_n)) for every t ≥ T.
        products = [(descent.rows * vector).entries() for _, _, vector in self.corrections]
        self.y = [[line[n] for line in products] for n in range(rows.nrows())]
        sizes = [self.logs.at_start(self.logs.ratio(k, m)) for k, m, _ in self.corrections]
        self.swells = [
            total((-c).max(0) * size for c, size in zip(y, sizes, strict=True)).exp()
            for y in self.y
        ]
        by_t = (-1,) + (0,) * (len(levels) - 1)
        self.peaks = [self.logs.largest(times(decay, by_t)) for decay in self.decays]

    def _correction(self, support: arb_mat, basis: arb_mat, w_hat: arb_mat, digits: int) -> arb_mat:
        """Enclose the shift within V_m that makes the offset solve the equation of w̃_m."""
        coordinates, margins = support * basis.transpose(), support * self.offset

        def weights(shift: arb_mat) -> list[arb]:
            shifted = margins + coordinates * shift
            return [self.descent.eta * (-u).exp() for u in shifted.entries()]

        def newton(box: arb_mat) -> arb_mat:
            return outer_sum(weights(box), coordinates).solve(excess, nonstop=True)

        origin = arb_mat(basis.nrows(), 1)
        excess = coordinates.transpose() * column(weights(origin)) - basis * w_hat
        radius = (2 * norm(newton(origin).entries()) + arb(10) ** -digits).upper()
        shift = newton(column([arb(0, 1) * radius] * basis.nrows()))
        inside = radius.is_finite() and all(abs(y) <= radius for y in shift.entries())
        require(inside, "the offset is not close enough to w̃", PoorOffset)
        return basis.transpose() * shift

    def _w_check(
        self, supports: list[arb_mat], bases: list[arb_mat]
    ) -> list[tuple[int, int, arb_mat]]:
        """Each (k, m, w̌_(k,m)), by back-substitution."""
        eta, found = self.descent.eta, []
        weights = [[eta * self.factors[n] for n in level.positive] for level in self.levels]
        for m in range(2, len(self.levels) + 1):
            rest = supports[m - 1].transpose() * column(weights[m - 1])
            for k in range(m - 1, 0, -1):
                basis, hessian = bases[k - 1], outer_sum(weights[k - 1], supports[k - 1])
                inside = (basis * hessian * basis.transpose()).solve(basis * rest, nonstop=True)
                found.append((k, m, basis.transpose() * inside))
                rest -= hessian * found[-1][2]
        return found

    def _derivative(self, terms: Terms) -> Terms:
        ratio = self.logs.ratio
        return [
            (times(monomial, ratio(0, j + 1)), vector * -e)
            for monomial, vector in terms
            for j, e in enumerate(monomial)
            if e != 0
        ]

    def _sum(self, terms: Terms) -> arb:
        """Bound Σ_(t≥T) of the norm of each monomial's total term."""
        merged: dict[Monomial, arb_mat] = {}
        for monomial, vector in terms:
            merged[monomial] = merged[monomial] + vector if monomial in merged else vector
        return total(norm(v.entries()) * self.logs.sum(monomial) for monomial, v in merged.items())

    def defect(self) -> arb:
        """Bound Σ_(t≥T) ‖q(t+1) − F(q(t))‖."""
        descent, ratio = self.descent, self.logs.ratio
        slowing = self._derivative([(ratio(k, m), vector) for k, m, vector in self.corrections])
        leading = [(ratio(0, m), w_hat) for m, w_hat in enumerate(self.w_hat, start=1)]
        discrete = self._sum(self._derivative(leading + slowing)) / 2

        linear = list(slowing)
        sizes: dict[Monomial, arb] = defaultdict(arb)
        for m, level in enumerate(self.levels, start=1):
            for n in level.positive:
                a, x = descent.eta * self.factors[n], select(descent.problem.rows, [n]).transpose()
                # x_n is orthogonal to w̌_(k,·) for k > m, and the terms with k = m have cancelled.
                pairs = zip(self.corrections, self.y[n], strict=True)
                y = [(k, ratio(k, last), c) for (k, last, _), c in pairs if k <= m]
                linear += [(times(ratio(0, m), f), arb_mat(x) * (a * c)) for k, f, c in y if k < m]
                size = a * descent.lengths[n] * self.swells[n] / 2
                for _, f, c in y:
                    for _, g, d in y:
                        sizes[times(ratio(0, m), f, g)] += size * abs(c * d)
            for n in level.slack:
                size = descent.eta * descent.lengths[n] * self.factors[n] * self.swells[n]
                sizes[self.decays[n]] += size
        if descent.logistic:
            for n, decay in enumerate(self.decays):
                size = self.factors[n] * self.swells[n]
                sizes[times(decay, decay)] += descent.eta * descent.lengths[n] * size * size
        rest = total(size * self.logs.sum(monomial) for monomial, size in sizes.items())
        return discrete + self._sum(linear) + rest

    def radius(self, point: arb_mat, error: arb) -> arb:
        """Bound ‖w(t) − Σ ŵ_m L_m − offset‖ for every t ≥ T, given ‖w(T) − point‖ ≤ error."""
        descent, logs = self.descent, self.logs
        if not descent.always_stable:
            margins = (descent.rows * point).entries()
            at_w = total((error * descent.longest - u).exp() for u in margins)
            rows = zip(self.factors, self.swells, self.peaks, strict=True)
            at_q = total(a * b * c for a, b, c in rows) * logs.at_start(logs.ratio(0, 1))
            stiffness = descent.eta * descent.longest * descent.longest * at_w.max(at_q)
            require(stiffness <= 2, "at the start the loss is too large for the step to be stable")
        gap, excursion = point - self.offset, arb(0)
        for w_hat, log in zip(self.w_hat, logs.values, strict=True):
            gap -= w_hat * log
        for k, m, vector in self.corrections:
            term = vector * logs.at_start(logs.ratio(k, m))
            gap, excursion = gap - term, excursion + norm(term.entries())
        radius = error + norm(gap.entries()) + self.defect() + excursion
        require(radius.is_finite(), "the bound is not finite", Imprecise)
        return radius.upper()
