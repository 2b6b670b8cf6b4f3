"""Plots as numbers, so that a report can be drawn again from its JSON alone."""

from typing import Literal

from msgspec import Struct


class Curve(Struct, frozen=True):
    """One labelled series of points. Floats are enough, since a plot certifies nothing."""

    label: str
    x: list[float]
    y: list[float]
    style: Literal["line", "dashed", "points"] = "line"


class Plot(Struct, frozen=True):
    """Curves on one pair of axes. Labels are plain text; the caption may hold ``$maths$``."""

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    caption: str = ""
    x_scale: Literal["linear", "log"] = "linear"
    y_scale: Literal["linear", "log"] = "linear"
