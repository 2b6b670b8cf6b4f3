"""Plots of any function of t. Only digits that its ball fixes are drawn or stored."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, TypeAlias

from verify.claims.sampling import OfTime, evaluated, horizons
from verify.errors import Inconclusive, InputError
from verify.model import Horizon
from verify.numbers import Real, ball, significant
from verify.records.plots import Curve, Plot

Style: TypeAlias = Literal["line", "dashed", "points"]

DECADES = "log₁₀ t"
_LOGS = {"t": 0, "log t": 1, "log log t": 2, "log log log t": 3}
_STORED_DIGITS = 7


def plot_along(
    title: str,
    label: str,
    curves: Mapping[str, OfTime | Real],
    caption: str = "",
    *,
    times: Iterable[Horizon | int | str] | None = None,
    clock: str = DECADES,
    dashed: Collection[str] = (),
    points: Collection[str] = (),
    log: bool = False,
) -> Plot:
    """Functions of t, or constants, at ``times``: by default, from 10 to 1e100.

    The ``clock`` is "log₁₀ t", "t", "log t", "log log t" or "log log log t". ``dashed`` and
    ``points`` name the curves to draw so, and ``log`` makes the other axis logarithmic.
    """
    if clock not in (*_LOGS, DECADES):
        raise InputError(f"a plot's clock is one of {', '.join((*_LOGS, DECADES))}.")
    shown = horizons(10, "1e100", 40) if times is None else list(map(Horizon.parse, times))
    drawn = []
    for name, y in curves.items():
        style: Style = "dashed" if name in dashed else "points" if name in points else "line"
        drawn.append(curve_along(name, y, shown, clock, style, log))
    if not (drawn := [curve for curve in drawn if curve.x]):
        raise Inconclusive("no horizon fixes the values to draw")
    wide: Literal["log", "linear"] = "log" if clock in ("t", DECADES) else "linear"
    return Plot(title, clock, label, drawn, caption, wide, "log" if log else "linear")


def curve_along(
    label: str,
    y: OfTime | Real,
    times: Iterable[Horizon],
    clock: str = DECADES,
    style: Style = "line",
    log: bool = True,
) -> Curve:
    """One curve. A point needs three digits, or on a linear axis six decimal places."""
    xs, ys = [], []
    for t in times:
        x = t.log10 if clock == DECADES else float(t.log(_LOGS[clock]))
        value = evaluated(y, t) if callable(y) else ball(y)
        sharp = 1000 * value.rad() < abs(value) or (not log and 10**6 * value.rad() < 1)
        if value.is_zero() or (sharp and (not log or 1e-300 < abs(float(value)) < math.inf)):
            xs.append(float(f"{x:.{_STORED_DIGITS}g}"))
            ys.append(float(significant(value, _STORED_DIGITS)))
    return Curve(label, xs, ys, style)
