"""The paper's predicted path q(t), and what it says about each row.

Everything is in the coordinates where the loss's tail has a = c = 1: w is multiplied by a, the step
by a·c, and each μ is divided by a.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from flint import arb_mat

from verify.claims import PredictedPath
from verify.claims.case import Case, once
from verify.linalg import column
from verify.losses.loss import Tail
from verify.model import Horizon
from verify.numbers import Ball, Vector, ball, dot, precision, total
from verify.papers.soudry2018.increments.clock import Clock, exp_remainder

Column: TypeAlias = arb_mat

LAST = Horizon(1, 10**100)
HORIZONS = (
    *(Horizon(t) for t in (1, 3, 10, 30, 100, 300)),
    *(Horizon(1, k) for k in (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 200, 400)),
    *(Horizon(1, 10**k) for k in (3, 4, 5, 6, 7, 8, 10, 15, 25, 50)),
    LAST,
)
"""Where the lemmas are evaluated. Each new scale of t, log t and log log t gets a few."""

FREE_MU = Fraction(1)
"""The μ to use where the loss allows any."""


@dataclass(frozen=True)
class Row:
    """A row of S_m or of S⁺_m, with the constants that bound its weight once L_(M−1) ≥ 1."""

    index: int
    level: int
    corrections: dict[tuple[int, int], Ball]
    """x·w̌_(k,l)."""
    ceiling: Ball
    """A such that η·exp(−x·q) ≤ A·Π L_(k−1)^(−ŵ_k·x). On S at depth 1 it is α."""

    @cached_property
    def lower_reach(self) -> Ball:
        """C such that |log ψ| ≤ C/L_(m−1), for a row of S_m."""
        return total(abs(c) for (k, _), c in self.corrections.items() if k < self.level)

    @cached_property
    def upper_reach(self) -> Ball:
        """C such that |log φ| ≤ C/L_m, where φ is the last factor of the row's weight."""
        return total(abs(c) for (k, _), c in self.corrections.items() if k == self.level)


class LemmaPath:
    """A predicted path as columns of balls, with the constants that the lemmas' bounds use."""

    def __init__(self, predicted: PredictedPath) -> None:
        self.predicted = predicted
        self.problem, self.geometry = predicted.problem, predicted.geometry
        self.tail, self.eta = self.problem.loss.tail or Tail(), predicted.step
        self.digits = predicted.digits
        """The digits that survive a subtraction of log t."""
        with precision(self.digits + LAST.extra_digits):
            kept = column(x * predicted.rate for x in self.geometry.off_data(self.problem.init))
            self.rows = arb_mat(self.geometry.data.matrix)
            self.w_hat = dict(enumerate(map(column, predicted.w_hats), 1))
            self.w_tilde_levels = dict(
                enumerate(map(column, predicted.constants.w_tilde_levels), 1)
            )
            self.w_tilde = column(predicted.w_tilde) + kept
            """With the start's part off the data, so that r has none."""
            self.w_check = {pair: column(w) for pair, w in predicted.w_check.items()}
            self.a = {n: ball(weight) for n, weight in predicted.constants.a.items()}

    @property
    def depth(self) -> int:
        """M."""
        return self.geometry.depth

    @property
    def mu_plus(self) -> Fraction:
        """μ₊ of the tail's upper bound."""
        return self.tail.mu_plus / self.tail.rate if self.tail.mu_plus else FREE_MU

    @property
    def mu_minus(self) -> Fraction:
        """μ₋ of the tail's lower bound."""
        return self.tail.mu_minus / self.tail.rate if self.tail.mu_minus else FREE_MU

    @property
    def mu(self) -> Fraction:
        """The smaller of μ₊ and μ₋."""
        return min(self.mu_plus, self.mu_minus)

    @cached_property
    def supports(self) -> list[Row]:
        """The rows of every S_m."""
        return self._described(level.positive for level in self.geometry.levels)

    @cached_property
    def slack(self) -> list[Row]:
        """The rows of every S⁺_m."""
        return self._described(level.slack for level in self.geometry.levels)

    @cached_property
    def margins(self) -> list[Vector]:
        """ŵ_m·x_n, by level and then by row."""
        return [self.geometry.margins(m) for m in self.w_hat]

    @cached_property
    def projector(self) -> arb_mat:
        """P_M, the projector on the span of the supports."""
        with precision(self.digits + LAST.extra_digits):
            return arb_mat(self.geometry.support_projector)

    @cached_property
    def spread(self) -> Ball:
        """C such that ‖P_M r‖ ≤ C·max |z_n| over the supports, for every r."""
        spanning = [n for level in self.geometry.levels for n in level.basis_rows]
        basis = self.geometry.data.integers.take(spanning).matrix()
        inverse = (basis * basis.transpose()).inv()
        # P_M r = Σ z_i·y_i in the basis y dual to these rows, and ‖y_i‖² is a diagonal entry here.
        with precision(self.digits):
            return total(ball(inverse[i, i]).sqrt() for i in range(len(spanning)))

    @cached_property
    def moments(self) -> list["Moment"]:
        """The path at each of ``HORIZONS`` that has L_(M−1) ≥ 1, which every bound here needs."""
        return [Moment(self, t) for t in HORIZONS if self.is_late(t)]

    def is_late(self, t: Horizon) -> bool:
        """Whether t and its logarithms up to L_(M−1) are all at least 1."""
        with precision(self.digits):
            return t >= Horizon(1) and all(t.log(m) >= 1 for m in range(1, self.depth))

    def combination(self, terms: Iterable[tuple[Ball, Column]]) -> Column:
        """Σ factor·vector."""
        return sum((vector * factor for factor, vector in terms), arb_mat(self.rows.ncols(), 1))

    def pull(self, weights: dict[int, Ball]) -> Column:
        """Σ weight_n·x_n over the rows given."""
        spread = arb_mat([[weights.get(n, 0) for n in range(self.rows.nrows())]])
        return (spread * self.rows).transpose()

    def _described(self, groups: Iterable[tuple[int, ...]]) -> list[Row]:
        found = []
        with precision(self.digits):
            offsets = self.rows * self.w_tilde
            products = {pair: self.rows * w for pair, w in self.w_check.items()}
            for level, indices in enumerate(groups, 1):
                for n in indices:
                    corrections = {pair: product[n, 0] for pair, product in products.items()}
                    reach = total(map(abs, corrections.values()))
                    ceiling = ball(self.eta) * (reach - offsets[n, 0]).exp()
                    found.append(Row(n, level, corrections, ceiling))
        return found


@once
def path_of(case: Case) -> LemmaPath:
    """The path that all claims on this case share. It is descent's if the rule predicts none."""
    known = case.problem.effective_step is not None
    return LemmaPath((case if known else case.variant(optimizer="gd")).path)


def row_length(path: LemmaPath, row: Row) -> Ball:
    """‖x‖."""
    x = path.geometry.data.rows[row.index]
    return ball(dot(x, x)).sqrt()


class Moment:
    """The predicted path at one step t."""

    def __init__(self, path: LemmaPath, t: Horizon) -> None:
        self.path, self.t, self.digits = path, t, path.digits + t.extra_digits
        with precision(self.digits):
            clock = self.clock = Clock(t, path.depth)
            self.q = path.w_tilde + self._along(clock.logs, clock.fade)
            self.slope = self._along(clock.slopes, clock.fade_slope)
            """q̇(t)."""
            self.lag = self._along(clock.lags, clock.fade_lag)
            """q(t + 1) − q(t) − q̇(t)."""
            self.step = self.slope + self.lag
            """q(t + 1) − q(t)."""
            eta = ball(path.eta)
            self.weights = [eta * (-margin).exp() for margin in (path.rows * self.q).entries()]
            """η·exp(−x_n·q), by row."""

    def log_psi(self, row: Row) -> Ball:
        """log ψ: what the corrections of lower levels add to the log weight of a row of S_m."""
        return self._corrected(row, range(1, row.level))

    def log_phi(self, row: Row) -> Ball:
        """log φ: what the corrections of its own level add."""
        return self._corrected(row, range(row.level, row.level + 1))

    def leading_weight(self, row: Row) -> Ball:
        """a_n·g_m, for a row of S_m."""
        return self.path.a[row.index] * self.clock.slopes[row.level]

    @property
    def is_near_leading_weights(self) -> bool:
        """Whether ψ·φ ≤ e on every support, which the bound on D needs."""
        return all(self.log_psi(row) + self.log_phi(row) <= 1 for row in self.path.supports)

    def correction_slope(self, m: int) -> Column:
        """ḣ_m."""
        pairs = ((k, m) for k in range(1, m))
        return self.path.combination(
            (self.clock.fade_slope(*pair), self.path.w_check[pair]) for pair in pairs
        )

    def plain_defect(self) -> Column:
        """D by its definition. The subtraction costs about twice ``t.extra_digits``."""
        pulls = {row.index: self.weights[row.index] for row in self.path.supports}
        return self.path.pull(pulls) - self.slope

    @cached_property
    def defect(self) -> Column:
        """D, regrouped without the terms in each g_m, which cancel by the equations for w̌."""
        left = {}
        with precision(self.digits):
            for row in self.path.supports:
                log_psi = self.log_psi(row)
                beyond = exp_remainder(-log_psi - self.log_phi(row)) + log_psi
                left[row.index] = self.leading_weight(row) * beyond
            slopes = ((ball(1), self.correction_slope(m)) for m in self.path.w_hat)
            return self.path.pull(left) - self.path.combination(slopes)

    def _along(self, main: list[Ball], fade: Callable[[int, int], Ball]) -> Column:
        levels = [(main[m], w) for m, w in self.path.w_hat.items()]
        corrections = [(fade(*pair), w) for pair, w in self.path.w_check.items()]
        return self.path.combination(levels + corrections)

    def _corrected(self, row: Row, levels: range) -> Ball:
        pairs = row.corrections.items()
        return -total(c * self.clock.fade(*pair) for pair, c in pairs if pair[0] in levels)
