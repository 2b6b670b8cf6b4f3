"""Plots as SVG. Labels stay text, and logarithmic axes cover the whole range of floats."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from verify.records.plots import Curve, Plot
from verify.records.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^Dv"
_DASHES = ((4, 2), (1.2, 1.6), (6, 2, 1.2, 2))
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WIDTH, _AXES_HEIGHT, _LINE = 4.7, 2.45, 0.19
"""In inches: the figure's width, the height of its axes, and the height of a line of text."""
_LARGEST = 1e305
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "axes.axisbelow": True,
    "axes.formatter.limits": (-3, 5),
}


def chart(plot: Plot, salt: str = "", to_scale: bool = False) -> str:
    """Draw a plot as an ``<svg>`` element. Charts on one page need different ``salt``.

    With ``to_scale``, a unit is as long on both axes, unless their ranges differ widely.
    """
    from matplotlib import rc_context, rcParamsDefault
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    labels = [_wrapped(curve.label, 50) for curve in plot.curves[:12]]
    columns = 2 if all(len(label) <= 22 for label in labels) else 1
    x_label, y_label = _wrapped(plot.x_label, 52), _wrapped(plot.y_label, 32)
    legend_lines = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    below = 0.4 + _LINE * (x_label.count("\n") + 1) + 1.1 * _LINE * legend_lines
    height = _AXES_HEIGHT + below + 0.22
    left = 0.82 + _LINE * y_label.count("\n")
    # The user's own matplotlibrc must not change the report, or send labels through TeX.
    settings: Any = {k: v for k, v in rcParamsDefault.items() if k != "backend"}
    with rc_context(settings | _STYLE | {"svg.hashsalt": salt}), warnings.catch_warnings():
        # The browser draws the text, so a glyph that matplotlib's font lacks does not matter.
        warnings.simplefilter("ignore")
        figure = Figure(figsize=(_WIDTH, height))
        box = (left / _WIDTH, below / height, 1 - (left + 0.2) / _WIDTH, _AXES_HEIGHT / height)
        axes = figure.add_axes(box, xlabel=x_label, ylabel=y_label)
        handles = _draw(axes, plot)[: len(labels)]
        if to_scale and 0.1 < axes.get_data_ratio() < 10:
            axes.set_aspect("equal", adjustable="datalim")
        if handles:
            figure.legend(
                handles, labels, loc="lower center", ncols=columns, frameon=False,
                borderaxespad=0, labelspacing=0.35, columnspacing=1.2, fontsize=9.5,
            )  # fmt: skip
        stream = io.StringIO()
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        FigureCanvasSVG(figure).print_svg(stream, metadata=unsigned)  # type: ignore[no-untyped-call]
    svg = stream.getvalue()
    # Group ids repeat from chart to chart, and the style sheet would apply to the whole page.
    return re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])


def _draw(axes: "Axes", plot: Plot) -> list[Any]:
    handles, drawn = [], dict.fromkeys(("line", "dashed", "points"), 0)
    xs: list[float] = []
    ys: list[float] = []
    for index, curve in enumerate(plot.curves):
        x, y = _coordinates(curve, plot)
        xs += x
        ys += y
        look = _look(curve, drawn[curve.style], _COLOURS[index % len(_COLOURS)])
        handles += axes.plot(x, y, **look)
        drawn[curve.style] += 1
    _ticks(axes.xaxis, plot.x_scale, xs)
    _ticks(axes.yaxis, plot.y_scale, ys)
    return handles


def _look(curve: Curve, alike: int, colour: str) -> dict[str, Any]:
    """Curves differ in dashes and markers as well as colour, for the sake of print."""
    if curve.style == "points" or len(curve.x) == 1:
        marker = _MARKERS[alike % len(_MARKERS)]
        return {"color": colour, "linestyle": "", "marker": marker, "markersize": 4.5, "zorder": 4}
    if curve.style == "dashed":
        dashes = _DASHES[alike % len(_DASHES)]
        return {"color": colour, "linewidth": 1.6, "dashes": dashes, "zorder": 5}
    return {"color": colour, "linewidth": 1.4 if alike else 2.2}


def _coordinates(curve: Curve, plot: Plot) -> tuple[list[float], list[float]]:
    """The points as drawn. One that an axis cannot show leaves a gap."""
    count = min(len(curve.x), len(curve.y))
    return _scaled(curve.x[:count], plot.x_scale), _scaled(curve.y[:count], plot.y_scale)


def _scaled(values: Sequence[float], scale: str) -> list[float]:
    if scale == "log":
        return [math.log10(v) if 0 < v < math.inf else math.nan for v in values]
    return [v if abs(v) < _LARGEST else math.nan for v in values]


def _ticks(axis: "Axis", scale: str, values: list[float]) -> None:
    from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

    finite = [value for value in values if not math.isnan(value)]
    if scale != "log" or not finite:
        if finite and 0 < max(finite) - min(finite) < 1e-6 * abs(finite[0]):
            # Do not magnify the last digits of a constant.
            room = abs(finite[0]) / 20
            axis.set_data_interval(finite[0] - room, finite[0] + room)
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        return
    low, high = min(finite), max(finite)
    if high - low >= 2:
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 3, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda power, _: _power_of_ten(round(power))))
        return
    # Under two decades, round values say more than powers of ten do.
    decade = math.floor(low)
    if high - low > 0.7:
        steps = [m * 10.0**k for k in range(4) for m in (1, 2, 5)]
    else:
        ends = 10 ** (low - decade), 10 ** (high - decade)
        steps = list(MaxNLocator(4).tick_values(*ends)) if high - low > 1e-5 else [ends[0]]
    axis.set_major_locator(FixedLocator([decade + math.log10(s) for s in steps if s > 0]))
    axis.set_major_formatter(FuncFormatter(lambda power, _: f"{10 ** min(power, 308):.6g}"))


def _power_of_ten(power: int) -> str:
    return {0: "1", 1: "10"}.get(power, "10" + str(power).translate(_SUPERSCRIPT))


def _wrapped(label: str, width: int) -> str:
    return textwrap.fill(printable(label), width, max_lines=3, placeholder="…")
