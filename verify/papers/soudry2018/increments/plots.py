"""Pictures of the terms of the increment."""

import math
from collections.abc import Callable, Mapping, Sequence

from verify.claims import Curve, Plot
from verify.errors import Inconclusive
from verify.numbers import Ball, precision
from verify.papers.soudry2018.increments.states import State

Quantity = Callable[[State], Ball]


def sizes(
    states: Sequence[State],
    title: str,
    y_label: str,
    terms: Mapping[str, Quantity],
    bounds: Mapping[str, Quantity],
    caption: str,
) -> Plot:
    """The size of each term and bound, on logarithmic axes.

    A point is left out where its ball fixes no two digits, or where a float cannot hold it.
    """
    curves = [Curve(label, *_points(states, term), "points") for label, term in terms.items()]
    curves += [Curve(label, *_points(states, bound), "dashed") for label, bound in bounds.items()]
    curves = [curve for curve in curves if curve.x]
    if not curves:
        raise Inconclusive("no horizon resolves these terms")
    return Plot(title, "log10 t", y_label, curves, caption, x_scale="log", y_scale="log")


def _points(states: Sequence[State], quantity: Quantity) -> tuple[list[float], list[float]]:
    xs, ys = [], []
    for state in states:
        with precision(state.digits):
            value = abs(quantity(state))
        if state.t.log10 > 0 and 100 * value.rad() < value and 1e-60 < float(value) < math.inf:
            xs.append(state.t.log10)
            ys.append(float(value))
    return xs, ys
