"""Compare where the true iterates end up with a vector that the geometry predicts."""

from collections.abc import Sequence
from functools import reduce

from flint import arb_mat, fmpq_mat

from verify.claims import Case, Curve, Evidence, Plot, agree, horizons, limit
from verify.model import Horizon
from verify.numbers import Ball, Real, ball, norm, precision

SPAN = "t = 10^10^50 and 10^10^100"


def _distance(left: Sequence[Ball], right: Sequence[Real]) -> Ball:
    return norm(x - ball(y) for x, y in zip(left, right, strict=True))


def grows_along(case: Case, direction: Sequence[Real], name: str) -> Evidence:
    """Whether a·w(t)/log t tends to ``direction``, where a is the rate of the loss's tail."""
    tail = case.problem.loss.tail
    rate = 1 if tail is None else tail.rate

    def gap(t: Horizon) -> Ball:
        scale = ball(rate) / t.log()
        return _distance([x * scale for x in case.w(t)], direction) / norm(direction).max(1)

    return agree(limit(gap), 0, f"w(t)/log t tends to {name}", span=SPAN)


def rests_at(case: Case, basis: fmpq_mat, point: Sequence[Real], name: str) -> Evidence:
    """Whether the part of w(t) in the span of the rows of ``basis`` tends to ``point``."""
    dual = (basis * basis.transpose()).solve(basis)

    def gap(t: Horizon) -> Ball:
        part = arb_mat([list(case.w(t))]) * basis.transpose() * dual
        return _distance(part.entries(), point) / norm(point).max(1)

    return agree(limit(gap), 0, f"w(t) tends to {name}", span=SPAN)


def least_margin(case: Case, t: Horizon) -> Ball:
    """min_n x_n·w(t)."""
    margins = (arb_mat([list(case.w(t))]) * case.data.matrix.transpose()).entries()
    return reduce(Ball.min, margins)


def plot_remainder(case: Case, direction: Sequence[Real], title: str, caption: str) -> Plot:
    """The first few coordinates of a·w(t) − direction·log t, against log log t."""
    tail = case.problem.loss.tail
    clocks, values = [], []
    for t in horizons(3, "10^10^10"):
        with precision(30 + t.extra_digits):
            rate, pairs = (
                ball(1 if tail is None else tail.rate),
                zip(case.w(t), direction, strict=True),
            )
            clocks.append(t.log(2))
            values.append([rate * w - ball(x) * t.log() for w, x in pairs][:6])
    curves = [Curve(f"w[{j}]", clocks, list(ys)) for j, ys in enumerate(zip(*values, strict=True))]
    return Plot(title, "log log t", "coordinate, less its multiple of log t", curves, caption)
