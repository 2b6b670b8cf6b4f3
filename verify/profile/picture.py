"""The points and the separator, for data with two features."""

import math
from collections.abc import Sequence
from typing import Literal

from verify.claims import Case
from verify.geometry import Geometry
from verify.model import Dataset, Horizon
from verify.numbers import Ball, ball
from verify.records.plots import Curve, Plot

MOST_POINTS = 1500

_Point = tuple[float, float]
_Box = tuple[_Point, _Point]


def has_picture(data: Dataset) -> bool:
    """Whether the data lies in a plane: two coordinates, or two features and an intercept."""
    if data.group_size > 1 or data.dimension != 3 or not data.labels:
        return data.group_size == 1 and data.dimension == 2
    return all(row[2] == _sign(data, n) for n, row in enumerate(data.rows))


def picture(case: Case, iterates: dict[Horizon, Sequence[Ball]]) -> Plot:
    """The classes, the SVM with its margin, and the boundary of some ``iterates``."""
    data, solution = case.data, case.solution
    on_margin = solution.levels[0].positive + solution.levels[0].zero if solution.levels else ()
    supports = set(on_margin if isinstance(solution, Geometry) else ())
    stride = math.ceil(data.size / MOST_POINTS)
    shown = sorted({*range(0, data.size, stride), *sorted(supports)[:MOST_POINTS]})
    points = {n: _point(data, n) for n in shown}
    groups = {"rows y·x": shown}
    if data.labels:
        groups = {
            f"class {c}": [n for n in shown if data.labels[n] == k]
            for k, c in enumerate(data.classes)
        }
    curves = [_curve(name, [points[n] for n in rows], "points") for name, rows in groups.items()]
    caption = f"One row in {stride} is drawn. " if stride > 1 else ""
    if isinstance(solution, Geometry):
        box = _box([*points.values(), *([(0.0, 0.0)] if data.dimension == 2 else [])])
        svm = [float(ball(x)) for x in solution.w_hat]
        curves.append(_curve("SVM", _line(svm, 0, box), "line"))
        for level in (1, -1) if data.labels else (1,):
            curves.append(_curve(f"ŵ·x = {level}".replace("-", "−"), _line(svm, level, box)))
        for t, w in iterates.items():
            curves.append(_curve(f"t = {t}", _line([float(x) for x in w], 0, box), "line"))
        caption += "The support vectors lie on the dashed margin."
        caption += " The other lines are the boundaries of the iterates." * bool(iterates)
    names = (*data.columns, "", "")
    x_label, y_label = names[0] or "x[0]", names[1] or "x[1]"
    title = "The points and the separator" if supports else "The points"
    return Plot(title, x_label, y_label, [curve for curve in curves if curve.x], caption)


def _sign(data: Dataset, n: int) -> int:
    return 2 * data.labels[n] - 1 if data.labels else 1


def _point(data: Dataset, n: int) -> _Point:
    x, y = (float(ball(entry * _sign(data, n))) for entry in data.rows[n][:2])
    return x, y


def _curve(
    label: str, points: list[_Point], style: Literal["line", "dashed", "points"] = "dashed"
) -> Curve:
    return Curve(label, [x for x, _ in points], [y for _, y in points], style)


def _box(points: list[_Point]) -> _Box:
    """The ranges of both coordinates, with some room around them."""
    (left, right), (low, high) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
    wide, tall = (right - left) or (high - low) or 1, (high - low) or (right - left) or 1
    return (left - wide / 5, right + wide / 5), (low - tall / 5, high + tall / 5)


def _line(w: Sequence[float], level: float, box: _Box) -> list[_Point]:
    """The ends of the part of w·(x, y, 1) = level that lies in the box."""
    a, b, bias = (*w, 0.0)[:3]
    (left, right), (low, high) = box
    ends = [(x, (level - bias - a * x) / b) for x in (left, right) if b]
    ends += [((level - bias - b * y) / a, y) for y in (low, high) if a]
    inside = sorted((x, y) for x, y in ends if left <= x <= right and low <= y <= high)
    return inside[:1] + inside[-1:]
