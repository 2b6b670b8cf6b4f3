"""One trajectory, sampled from step 0 to as far as 10^(10^100), beside the predicted path."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from flint import arb_mat

from verify.claims import Case
from verify.claims.confirm import is_rough
from verify.claims.margins import margins_of_iterate
from verify.dynamics.floats.field import obstacle
from verify.dynamics.panels.budget import expected_seconds
from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry
from verify.linalg import column
from verify.model import Horizon, Problem
from verify.model.limits import past_exact_limit, past_sampling_limit
from verify.model.risk import loss_at_margins
from verify.numbers import Ball, balls, precision
from verify.progress import tell
from verify.quantities import BUILT_IN, parse_expression
from verify.quantities.clock import is_adaptive, late
from verify.quantities.point import Point

DIGITS = 160
"""The precision of all work on samples: at t = 10^(10^100), log t alone takes 101 digits."""

_ENTRIES_PER_STRIDE = 50_000
"""Each sample costs a pass over the data, so data with more entries gets fewer samples."""
_WIDEST_STRIDE = 8
_MOST_SECONDS = 45
"""What the run may be expected to cost in balls."""
_LAST_WITH_A_CORE = Horizon(1, 9)
"""Rows that cannot be separated keep pulling, and soon after this they cost floats their digits."""
_ROUGH_DIGITS = 15
_OF_MARGINS = ("min_margin", "margin_gap")


def sample_horizons(stride: int = 1) -> list[Horizon]:
    """The early steps, then steps even in log t, then ever sparser ones up to 10^(10^100)."""
    exponents = [k / 8 for k in range(11, 128)]
    exponents += [round(16 * 1.125**k) for k in range(94)]
    exponents += [10.0**k for k in range(7, 20)] + [10.0**k for k in range(20, 101, 4)]
    later = [Horizon.near(x) for x in exponents[::-stride]][::-1]
    early = range(21) if stride < _WIDEST_STRIDE else (0, 1, 2, 3, 5, 8, 13, 20)
    return [*map(Horizon, early), *later]


def _require_affordable(problem: Problem) -> None:
    data = problem.data
    if limit := past_sampling_limit(data):
        raise Inconclusive(f"the path is sampled in up to {limit}")
    slow = past_exact_limit(data) and expected_seconds(data) > _MOST_SECONDS
    if slow and (reason := obstacle(problem)):
        raise Inconclusive(
            f"on data of this size the path is sampled only in floats, and {reason}. "
            "`verify iterate` gives single steps"
        )


class SampledPath:
    """The iterates of a case at fixed horizons. Use it at a precision of ``DIGITS``."""

    def __init__(self, case: Case) -> None:
        if not case.problem.law:
            raise Inapplicable(f"{case.problem.rule} has no smooth path to follow")
        _require_affordable(case.problem)
        self.case = case
        self.horizons: list[Horizon] = []
        self.cut_short = ""
        """Why the engine stopped before the last horizon, if it did."""
        self.w = cache(lambda t: case.w(t) if t.mantissa else balls(case.problem.init))
        self._values: dict[tuple[str, Horizon], Ball] = {}
        self._on_span = cache(self._project)
        entries = case.data.size * case.data.dimension
        last = late(case.problem)[1]
        if self.is_rough and not isinstance(case.solution, Geometry):
            last = _LAST_WITH_A_CORE
        if is_adaptive(case.problem):
            with suppress(Inconclusive):
                self.w(
                    last
                )  # It sets the run's digits, which would else be raised again and again.
        samples = sample_horizons(min(_WIDEST_STRIDE, 1 + entries // _ENTRIES_PER_STRIDE))
        for t in [*(t for t in samples if t < last), last]:
            tell(f"sampling the path at t = {t}")
            try:
                self.w(t)
            except Inconclusive as error:
                if t < Horizon(1000):
                    raise
                self.cut_short = f"the path is followed only to t = {self.horizons[-1]}: {error}"
                break
            self.horizons.append(t)

    @property
    def is_rough(self) -> bool:
        """Whether the iterates have only the few digits that floats reach."""
        return is_rough(self.case.trajectory)

    def quantity(self, name: str) -> Callable[[Horizon], Ball]:
        """A quantity of ``verify expand`` on the true iterate, as a function of t."""

        def value(t: Horizon) -> Ball:
            if (name, t) not in self._values:
                self._measure(name, t)
            return self._values[name, t]

        return value

    def _measure(self, name: str, t: Horizon) -> None:
        """One pass over large data gives all that needs its margins, which are too many to keep."""
        case, names = self.case, [name]
        point = Point(case.problem, self.w(t), t, lambda: case.geometry, BUILT_IN)
        if case.data.is_large and name in ("loss", *_OF_MARGINS):
            point.margin = margins_of_iterate(case, point.w)
            self._values["loss", t] = loss_at_margins(case.problem, point.margin)
            names = list(_OF_MARGINS if isinstance(case.solution, Geometry) else ())
        self._values |= {(x, t): point.of(parse_expression(x)) for x in names}

    def observed(self, t: Horizon, removed: int) -> list[Ball]:
        """An iterate on the span of the support vectors, less its first ``removed`` levels."""
        rest = column(self._on_span(t)) + self.case.path.growth(t, start=removed, stop=1)
        return self.known_part((rest - self.case.path.growth(t, start=1, stop=removed)).entries())

    def _project(self, t: Horizon) -> tuple[Ball, ...]:
        """The same less level 1, which comes off first so that the projection needs few digits."""
        rest = column(self.w(t)) - self.case.path.growth(t, stop=1)
        with precision(_ROUGH_DIGITS if self.is_rough else DIGITS):
            return self.case.geometry.on_support_span(rest.entries())

    def predicted(self, t: Horizon, removed: int) -> list[Ball]:
        """The same of the paper's path, without its corrections."""
        path = self.case.path
        return self.known_part((self._limit + path.growth(t, start=removed)).entries())

    def known_part(self, w: list[Ball]) -> list[Ball]:
        """A vector, less its part along ŵ if the run decides the constant there."""
        return list(balls(self.case.path.across(w))) if self._free_lead else w

    @cached_property
    def _free_lead(self) -> bool:
        return self.case.path.has_free_lead

    @cached_property
    def _limit(self) -> arb_mat:
        return column(self.case.path.on_span)
