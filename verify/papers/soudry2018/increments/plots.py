"""Pictures of the terms of the increment."""

from collections.abc import Callable, Mapping, Sequence

from verify.claims import Plot, plot_along
from verify.claims.sampling import OfTime
from verify.model import Horizon
from verify.numbers import Ball, precision
from verify.papers.soudry2018.increments.findings import Point


def sizes(
    points: Sequence[Point],
    title: str,
    y_label: str,
    terms: Mapping[str, Callable[[Point], Ball]],
    bounds: Mapping[str, Callable[[Point], Ball]],
    caption: str,
) -> Plot:
    """The size of each term and bound at these states or moments, on logarithmic axes."""
    at = {point.t: point for point in points if point.t.log10 > 0}

    def size(value: Callable[[Point], Ball]) -> OfTime:
        def sized(t: Horizon) -> Ball:
            with precision(at[t].digits):
                return abs(value(at[t]))

        return sized

    curves = {label: size(value) for label, value in {**terms, **bounds}.items()}
    return plot_along(
        title, y_label, curves, caption, times=at, points=terms, dashed=bounds, log=True
    )
