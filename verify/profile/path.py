"""One trajectory, sampled from step 0 to 10^(10^100), beside the path that the paper predicts."""

from collections.abc import Callable
from functools import cached_property

from flint import arb, arb_mat

from verify.claims import Case
from verify.errors import Inapplicable, Inconclusive
from verify.geometry import linear
from verify.language.expression import parse_expression
from verify.model import Horizon
from verify.numbers import Ball, ball, balls
from verify.quantities.values import Values

DIGITS = 160
"""The precision of all work on samples: at t = 10^(10^100), log t alone takes 101 digits."""

_ENTRIES_PER_STRIDE = 50_000
"""Each sample costs a pass over the data, so data with more entries gets fewer samples."""


def sample_horizons(stride: int = 1) -> list[Horizon]:
    """Every early step, then steps even in log t, then ever sparser ones up to 10^(10^100)."""
    exponents = [k / 8 for k in range(11, 128)]
    exponents += [round(16 * 1.125**k) for k in range(94)]
    exponents += [10.0**k for k in range(7, 20)] + [10.0**k for k in range(20, 101, 4)]
    later = [Horizon.near(x) for x in exponents[::-stride]][::-1]
    return [*map(Horizon, range(21)), *later]


class SampledPath:
    """The iterates of a case at fixed horizons. Use it at a precision of ``DIGITS``."""

    def __init__(self, case: Case, w_tilde: tuple[Ball, ...] | None) -> None:
        self.case, self._w_tilde = case, w_tilde
        self.horizons: list[Horizon] = []
        self.cut_short = ""
        """Why the engine stopped before the last horizon, if it did."""
        self._iterates: dict[Horizon, tuple[Ball, ...]] = {}
        self._quantities: dict[tuple[str, Horizon], Ball] = {}
        entries = case.data.size * case.data.dimension
        for t in sample_horizons(min(8, 1 + entries // _ENTRIES_PER_STRIDE)):
            try:
                self.w(t)
            except Inconclusive as error:
                if t < Horizon(1000):
                    raise
                self.cut_short = f"the path is followed only to t = {self.horizons[-1]}: {error}"
                break
            self.horizons.append(t)

    def w(self, t: Horizon) -> tuple[Ball, ...]:
        """The true iterate, at any horizon."""
        if t not in self._iterates:
            self._iterates[t] = self.case.w(t)
        return self._iterates[t]

    def quantity(self, name: str) -> Callable[[Horizon], Ball]:
        """A quantity of ``verify expand`` on the true iterate, as a function of t."""
        expression, case = parse_expression(name), self.case

        def value(t: Horizon) -> Ball:
            if (name, t) not in self._quantities:
                values = Values(case.problem, case.geometry, self.w(t), t)
                self._quantities[name, t] = values.of(expression)
            return self._quantities[name, t]

        return value

    @cached_property
    def law(self) -> "Law":
        """The paper's prediction. Raises ``Inapplicable`` for a loss or rule that it is not for."""
        if self._w_tilde is None:
            raise Inapplicable("there is no predicted path for this problem")
        return Law(self.case, self._w_tilde)


class Law:
    """w(t) ≈ Σ ŵ_m·L_m(t) + w̃ on the span of the support vectors, for any tail constants."""

    def __init__(self, case: Case, w_tilde: tuple[Ball, ...]) -> None:
        geometry, tail = case.geometry, case.problem.loss.tail
        rate = ball(tail.rate if tail else 1)
        self.w_hats = [_column(level.w_hat) / rate for level in geometry.levels]
        self.w_tilde = _column(w_tilde)
        self.rate = rate
        basis = linear.as_matrix(geometry.support_basis, case.data.dimension)
        self._projector = arb_mat(linear.projector(basis))

    def defined_at(self, t: Horizon) -> bool:
        """Whether every logarithm of the prediction is positive."""
        return bool(t.log(len(self.w_hats)) > 0)

    def predicted(self, t: Horizon, removed: int) -> list[Ball]:
        """The prediction without its first ``removed`` levels."""
        return list((self.w_tilde + self._levels(t, removed, len(self.w_hats))).entries())

    def observed(self, w: tuple[Ball, ...], t: Horizon, removed: int) -> list[Ball]:
        """An iterate on the span of the support vectors, without the same levels."""
        return list((self._projector * _column(w) - self._levels(t, 0, removed)).entries())

    def _levels(self, t: Horizon, first: int, last: int) -> arb_mat:
        terms = (self.w_hats[m] * t.log(m + 1) for m in range(first, last))
        return sum(terms, self.w_tilde * arb(0))


def _column(values: tuple[object, ...]) -> arb_mat:
    return arb_mat(len(values), 1, balls(values))
