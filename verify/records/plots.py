"""Plots as numbers, so that a report can be drawn again from its JSON alone."""

import math
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr, replace


class Curve(Struct, frozen=True):
    """One labelled series of points. Floats are enough, since a plot certifies nothing."""

    label: str
    x: list[float]
    y: list[float]
    style: Literal["line", "dashed", "points"] = "line"

    def __post_init__(self) -> None:
        """Take any real numbers, and leave out the points that JSON cannot hold."""
        pairs = [(float(x), float(y)) for x, y in zip(self.x, self.y, strict=True)]
        finite = [pair for pair in pairs if all(map(math.isfinite, pair))]
        force_setattr(self, "x", [x for x, _ in finite])
        force_setattr(self, "y", [y for _, y in finite])


class Plot(Struct, frozen=True):
    """Curves on one pair of axes. Labels are plain text; the caption may hold ``$maths$``."""

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    caption: str = ""
    x_scale: Literal["linear", "log"] = "linear"
    y_scale: Literal["linear", "log"] = "linear"
    problem: str = ""
    """What was run. A claim's plot that leaves this out gets the problem of its case."""

    def on(self, problem: str) -> "Plot":
        """The same plot, which names what was run."""
        return replace(self, problem=problem)
