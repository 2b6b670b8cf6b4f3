"""Quantities at the iterates that ``iterate`` has found."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.dynamics import Iterate
from verify.errors import Inapplicable, InputError
from verify.geometry import Geometry, solve
from verify.model import Horizon, Problem
from verify.numbers import Ball, precision, significant, to_mpf
from verify.quantities import BUILT_IN, Quantity, parse_expression, working_digits
from verify.quantities.clock import extra_digits
from verify.quantities.large import require_affordable
from verify.quantities.point import LAST_SINGLE_STEP, Point, following


class Values:
    """Some expressions, by their text, and then their enclosures at each horizon."""

    def __init__(
        self,
        problem: Problem,
        horizons: list[Horizon],
        wanted: Iterable[str | Quantity],
        own: Iterable[Quantity],
        rigorous: bool,
    ) -> None:
        self._problem, self._horizons, own = problem, horizons, tuple(own)
        self._parsed = {
            x if isinstance(x, str) else x.name: parse_expression(x, own, vectors=True)
            for x in wanted
        }
        for expression in self._parsed.values():
            problem.require_meaning(expression)
            require_affordable(expression, problem.data)
        changes = any(x.uses("change") for x in self._parsed.values())
        if changes and rigorous and max(horizons) > LAST_SINGLE_STEP:
            raise InputError(f"a change is rigorous only up to t = {LAST_SINGLE_STEP}.")
        large = problem.data.is_large
        self.later = [s for t in horizons for s in following(t, large)] if changes else []
        """The further horizons that a change needs."""
        self._found: dict[str, list[tuple[Ball, ...]]] = {text: [] for text in self._parsed}

    def __bool__(self) -> bool:
        return bool(self._parsed)

    def evaluate(self, iterates: Mapping[Horizon, Iterate], digits: int) -> None:
        """Work them out. One that the problem gives no meaning is an ``InputError``."""
        problem = self._problem

        @cache
        def geometry() -> Geometry:
            if not isinstance(solved := solve(problem.data), Geometry):
                raise Inapplicable("the data is not separable, so it has no SVM")
            return solved

        for t in self._horizons if self else ():
            with precision(working_digits(problem.data, digits) + 2 * extra_digits(problem, t)):
                w = iterates[t].balls()
                point = Point(problem, w, t, geometry, BUILT_IN, lambda s: iterates[s].balls())
                for text, expression in self._parsed.items():
                    try:
                        self._found[text].append(point.entries(expression))
                    except Inapplicable as error:
                        raise InputError(f"{text} has no value here: {error}.") from None

    def printed(self, index: int, digits: int) -> dict[str, Any]:
        """At one horizon, the digits of each that are right: text, None or a list of those."""
        shown = {}
        for text, rows in self._found.items():
            entries = [significant(x, digits) if x.is_finite() else None for x in rows[index]]
            shown[text] = entries if self._parsed[text].is_vector else entries[0]
        return shown

    def arrays(self, radii: bool) -> dict[str, NDArray[np.object_]]:
        """The midpoints or the ``radii`` as mpmath numbers, with a line for each horizon."""
        found = {}
        for text, rows in self._found.items():
            lines = np.array([[to_mpf(x.rad() if radii else x) for x in row] for row in rows])
            found[text] = lines if self._parsed[text].is_vector else lines[:, 0]
        return found
