"""One trajectory, sampled from step 0 to as far as 10^(10^100), beside the predicted path."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from flint import arb_mat

from verify.claims import Case
from verify.errors import Inapplicable, Inconclusive
from verify.linalg import column
from verify.model import Horizon
from verify.numbers import Ball, balls
from verify.quantities import BUILT_IN, parse_expression
from verify.quantities.clock import is_adaptive, late
from verify.quantities.point import Point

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

    def __init__(self, case: Case) -> None:
        if not case.problem.law:
            raise Inapplicable(f"{case.problem.rule} has no smooth path to follow")
        self.case = case
        self.horizons: list[Horizon] = []
        self.cut_short = ""
        """Why the engine stopped before the last horizon, if it did."""
        self.w = cache(case.w)
        self._quantities: dict[tuple[str, Horizon], Ball] = {}
        entries = case.data.size * case.data.dimension
        last = late(case.problem)[1]
        if is_adaptive(case.problem):
            with suppress(Inconclusive):
                self.w(
                    last
                )  # It sets the run's digits, which would else be raised again and again.
        samples = sample_horizons(min(8, 1 + entries // _ENTRIES_PER_STRIDE))
        for t in [*(t for t in samples if t < last), last]:
            try:
                self.w(t)
            except Inconclusive as error:
                if t < Horizon(1000):
                    raise
                self.cut_short = f"the path is followed only to t = {self.horizons[-1]}: {error}"
                break
            self.horizons.append(t)

    def quantity(self, name: str) -> Callable[[Horizon], Ball]:
        """A quantity of ``verify expand`` on the true iterate, as a function of t."""
        expression, case = parse_expression(name), self.case

        def value(t: Horizon) -> Ball:
            if (name, t) not in self._quantities:
                values = Point(case.problem, self.w(t), t, lambda: case.geometry, BUILT_IN)
                self._quantities[name, t] = values.of(expression)
            return self._quantities[name, t]

        return value

    def observed(self, t: Horizon, removed: int) -> list[Ball]:
        """An iterate on the span of the support vectors, less its first ``removed`` levels."""
        on_span = self._projector * column(self.w(t))
        return self.known_part((on_span - self.case.path.growth(t, stop=removed)).entries())

    def predicted(self, t: Horizon, removed: int) -> list[Ball]:
        """The same of the paper's path, without its corrections."""
        path = self.case.path
        return self.known_part((column(path.on_span) + path.growth(t, start=removed)).entries())

    def known_part(self, w: list[Ball]) -> list[Ball]:
        """A vector, less its part along ŵ if the run decides the constant there."""
        return list(balls(self.case.path.across(w))) if self._free_lead else w

    @cached_property
    def _free_lead(self) -> bool:
        return self.case.path.has_free_lead

    @cached_property
    def _projector(self) -> arb_mat:
        return arb_mat(self.case.geometry.support_projector)
