"""The pictures that the main claims share: the true iterates beside the prediction."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from verify.claims import Case, Plot, horizons, plot_along, residual, residual_limit
from verify.claims.sampling import OfTime
from verify.geometry.results import enclosed
from verify.linalg import column
from verify.model import Horizon
from verify.numbers import Ball, Real, ball, norm, precision
from verify.papers.soudry2018.increments.findings import Point


def _spread(case: Case, start: int | str, end: str) -> list[Horizon]:
    """A point may cost a pass over the data, so large data gets fewer."""
    return horizons(start, end, 12 if case.data.is_large else 60)


def plot_beside(
    case: Case,
    title: str,
    label: str,
    measured: OfTime,
    predicted: OfTime | Real,
    caption: str,
    times: Sequence[Horizon] = (),
) -> Plot:
    """A measured function of t and its prediction, against log log log t."""
    times, rule = times or _spread(case, 20, "10^10^100"), str(case.problem.rule)
    caption += f" From t = {times[0]} to {times[-1]}."
    curves = {rule: measured, "prediction": predicted}
    clock = "log log log t"
    return plot_along(
        title,
        label,
        curves,
        caption.strip(),
        times=times,
        clock=clock,
        points=[rule],
        dashed=["prediction"],
    )


def plot_against(
    case: Case, expression: str, predicted: Real | str, title: str, caption: str
) -> Plot:
    """An expression along the true iterates, beside a predicted constant or expression."""

    def along(text: str) -> OfTime:
        return lambda t: case.value(text, t)

    beside = along(predicted) if isinstance(predicted, str) else predicted
    label = expression.replace("_", " ").replace("*", " · ").replace("^2", "²")
    return plot_beside(case, title, label, along(expression), beside, caption)


def plot_residual(case: Case, levels: int, title: str, caption: str) -> Plot:
    """‖a·w − Σ ŵ_m·L_m‖ over the first ``levels`` levels, beside the same of the paper's path."""
    path, offset = case.path, column(case.shared(residual_limit))
    times = _spread(case, 20 if case.geometry.depth < 5 else "10^10^8", "10^10^100")

    def predicted(t: Horizon) -> Ball:
        return norm(offset + path.growth(t, start=levels) * ball(path.rate))

    return plot_beside(
        case, title, "length", lambda t: norm(residual(case, t, levels)), predicted, caption, times
    )


def plot_remainder(case: Case, direction: Sequence[Real], title: str, caption: str) -> Plot:
    """The first few coordinates of a·w(t) − direction·log t, against log log t."""
    rate = tail.rate if (tail := case.problem.loss.tail) else 1

    @cache
    def remainder(t: Horizon) -> list[Ball]:
        pairs = zip(case.w(t)[:6], enclosed(direction), strict=False)
        return [ball(rate) * x - y * t.log() for x, y in pairs]

    def coordinate(j: int) -> OfTime:
        return lambda t: remainder(t)[j]

    curves = {f"w[{j}]": coordinate(j) for j in range(min(6, len(direction)))}
    label, times = "coordinate, less its multiple of log t", _spread(case, 3, "10^10^10")
    return plot_along(title, label, curves, caption, times=times, clock="log log t")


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
