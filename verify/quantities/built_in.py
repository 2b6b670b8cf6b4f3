"""The names that every statement knows, each straight from its definition.

To add one, list it here with a formula in those above it. One that has a ``value`` instead, to
avoid a cancellation, also needs a series in ``prediction/algebra.py`` or in its subclasses.
"""

from functools import lru_cache, reduce

from flint import arb

from verify.errors import Inapplicable
from verify.geometry import Geometry
from verify.geometry.directions import direction_gap
from verify.language.expression import Expression
from verify.linalg import distance, largest_eigenvalue, top_singular_squared
from verify.model import Dataset, Problem
from verify.model.risk import gradient, sharpness, total_loss
from verify.numbers import Ball, ball, norm, precision
from verify.quantities.clock import FlowTime, is_adaptive, late
from verify.quantities.large import sharpness_in_floats
from verify.quantities.point import CONSTANT_DIGITS, BuiltIn, Point

_MOST_PRODUCTS = 2_000_000
"""A Hessian that takes more is formed in floats, with a proved bound."""


def _clock(problem: Problem, geometry: Geometry) -> FlowTime:
    """A rule that has no clock of its own keeps log t."""
    try:
        return FlowTime.of(problem, geometry.levels[0].deferred_w_hat())
    except Inapplicable:
        return FlowTime()


def _residual(p: Point) -> Ball:
    tail = p.problem.loss.tail
    length = _clock(p.problem, p.geometry).growth(1, p.t) / ball(tail.rate if tail else 1)
    return distance(p.w, (x * length for x in p.w_hat))


def _sharpness(p: Point) -> Ball:
    if p.problem.data.size * p.problem.data.dimension**2 > _MOST_PRODUCTS:
        return sharpness_in_floats(p.problem, p.margin)
    return sharpness(p.problem, p.w, CONSTANT_DIGITS)


@lru_cache(maxsize=8)
def sigma_max(data: Dataset) -> Ball:
    """The largest singular value. On large data it has about ten digits."""
    with precision(CONSTANT_DIGITS + 10):
        if data.is_large and data.fits_floats:
            return top_singular_squared(data.floats).sqrt()
        return largest_eigenvalue(data.integers.gram, CONSTANT_DIGITS).sqrt()


def reading_of(problem: Problem, geometry: Geometry, expression: Expression) -> str:
    """How to read what is said of an expression under this rule, if not as under descent."""
    if is_adaptive(problem) and expression.uses_iterate:
        return (
            "the limit direction of adagrad depends on the path, so each coefficient rests on the "
            f"metric √G + ε as measured at t = {late(problem)[1]}. The gaps and residual are taken "
            "against the Euclidean SVM"
        )
    name = _clock(problem, geometry).name(1)
    used = any(part.operator == "residual" for part in expression.parts())
    return f"under this rule residual is ‖w − ŵ·{name}‖" if used and name != "log t" else ""


_ALL = (
    BuiltIn("loss", "", "loss", r"\mathcal{L}(w)", lambda p: total_loss(p.problem, p.w)),
    BuiltIn(
        "grad_norm", "", "‖∇𝓛‖", r"\|\nabla \mathcal{L}\|", lambda p: norm(gradient(p.problem, p.w))
    ),
    BuiltIn("norm", "", "‖w‖", r"\|w\|", lambda p: norm(p.w)),
    BuiltIn("residual", "", "‖w − ŵ log t‖", r"\|w - \hat w \log t\|", _residual),
    BuiltIn(
        "direction_gap",
        "",
        "direction error",
        r"\| w / \|w\| - \hat w / \|\hat w\| \|",
        lambda p: direction_gap(p.w, p.w_hat),
    ),
    BuiltIn(
        "angle_gap",
        "",
        "1 − cos",
        r"1 - \cos(w, \hat w)",
        # Written as 1 − cos, the error of w would swamp it.
        lambda p: p["direction_gap"] * p["direction_gap"] / 2,
    ),
    BuiltIn(
        "margin_gap",
        "",
        "margin gap",
        r"\gamma - \min_n x_n \cdot w / \|w\|",
        lambda p: p["gamma"] - p["min_margin"] / p["norm"],
    ),
    BuiltIn("gamma", "", "the largest margin", r"\gamma", lambda p: 1 / norm(p.w_hat)),
    BuiltIn("eta", "", "the step", r"\eta", lambda p: ball(p.problem.step)),
    BuiltIn("t", "", "t", "t", lambda p: p.t.log(0)),
    BuiltIn(
        "min_margin", "", "least margin", r"\min_n x_n \cdot w", lambda p: reduce(arb.min, p.margin)
    ),
    BuiltIn(
        "sharpness",
        "",
        "sharpness",
        r"\lambda_{\max}(\nabla^2 \mathcal{L})",
        _sharpness,
    ),
    BuiltIn("N", "", "the rows", "N", lambda p: arb(p.problem.data.size)),
    BuiltIn("d", "", "the dimension", "d", lambda p: arb(p.problem.data.dimension)),
    BuiltIn("depth", "", "the depth", "M", lambda p: arb(p.geometry.depth)),
    BuiltIn(
        "R",
        "",
        "the longest row",
        "R",
        lambda p: ball(p.problem.data.longest_squared).sqrt(),
    ),
    BuiltIn("sigma_max", "", "σ_max", r"\sigma_{\max}", lambda p: sigma_max(p.problem.data)),
)
BUILT_IN = {quantity.name: quantity for quantity in _ALL}
