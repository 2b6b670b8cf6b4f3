"""A proved enclosure of w(T), from a path that is only a guess (docs/checker.md, section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, arb_poly, fmpq, fmpz_poly

from verify.checker.basics import Imprecise, Meter, Rejected, Time, column, norm, require, working
from verify.checker.cells import Cell, Curve, TooWide, series_length
from verify.checker.descent import Descent, Problem
from verify.checker.growth import advance

GUARD_DIGITS = 30
MAX_CELLS = 4000
"""The most cells that one panel may be cut into, counting those that are halved again."""


@dataclass(frozen=True)
class Steps:
    """The checker takes these steps itself."""

    start: Time
    end: Time


@dataclass(frozen=True)
class Panel:
    """A curve that is used from ``start`` to ``end``. Its Chebyshev variable is 1 at ``reach``."""

    start: Time
    end: Time
    reach: Time
    drift: list[fmpq]
    coefficients: list[list[fmpq]]


def enclose(
    problem: Problem, pieces: Sequence[Steps | Panel], time: Time, digits: int
) -> tuple[arb_mat, arb]:
    """Return an exact point and a bound on its distance from w(time).

    ``digits`` only sets how hard the checker works. The bound is true whatever it is.
    """
    meter, now, size = Meter(), Time.of("0"), problem.rows.nrows() * (problem.rows.ncols() + 30)
    for index, piece in enumerate(pieces):
        require(piece.start == now, f"piece {index} does not start where the path has got to")
        require(piece.start < piece.end, f"piece {index} does not move forward")
        now = piece.end
    require(now == time, "the path does not end at the witness's time")
    for piece in pieces:
        if isinstance(piece, Steps):
            count = min(piece.end.integer() - piece.start.integer(), 10**20)
            meter.spend(count * (2 * size + 300), digits + GUARD_DIGITS)
        else:
            meter.spend(20 * _cell_work(problem, piece, digits), _precision(piece.end, digits))

    with working(_precision(time, digits)):
        descent = Descent(problem)
        point, error = _rounded(column(problem.init), arb(0))
    for piece in pieces:
        with working(_precision(piece.end, digits)):
            if isinstance(piece, Steps):
                point, error = _take_steps(descent, piece, point, error)
            else:
                point, error = _follow(descent, piece, point, error, digits, meter)
    require(error.is_finite(), "the enclosure is not finite", Imprecise)
    return point, error


def _precision(time: Time, digits: int) -> int:
    return digits + GUARD_DIGITS + time.log_digits()


def _cell_work(problem: Problem, panel: Panel, digits: int) -> int:
    terms, (count, width) = len(panel.coefficients[0]), (problem.rows.nrows(), problem.rows.ncols())
    length = series_length(digits, terms)
    return int(length * length * (terms + 3 * width) + count * (width + 100))


def _rounded(point: arb_mat, error: arb) -> tuple[arb_mat, arb]:
    return point.mid(), (error + norm(x.rad() for x in point.entries())).upper()


def _take_steps(descent: Descent, piece: Steps, point: arb_mat, error: arb) -> tuple[arb_mat, arb]:
    push = descent.eta * descent.rows.transpose()
    for _ in range(piece.end.integer() - piece.start.integer()):
        margins = (descent.rows * point).entries()
        if not descent.always_stable:
            descent.require_in_tube(error)
            curvatures = [descent.curvature(u, u) for u in margins]
            error *= (descent.stiffness(curvatures, 2) - 1).max(1)
        point, error = _rounded(point + push * column(list(map(descent.weight, margins))), error)
    return point, error


def _follow(
    descent: Descent, panel: Panel, point: arb_mat, error: arb, digits: int, meter: Meter
) -> tuple[arb_mat, arb]:
    require(Time.of("3") <= panel.start < panel.reach, "a panel has no proper range")
    first, last, reach = panel.start.log(), panel.end.log(), panel.reach.log()
    basis = [arb_poly(fmpz_poly.chebyshev_t(k)) for k in range(len(panel.coefficients[0]))]
    polynomials = [
        sum((t * arb(c) for t, c in zip(basis, line, strict=True)), arb_poly([-first * v]))
        for v, line in zip(panel.drift, panel.coefficients, strict=True)
    ]
    middle, half = (reach.log() + first.log()) / 2, (reach.log() - first.log()) / 2
    curve = Curve(column(panel.drift), polynomials, middle, half)
    error += norm((curve.at(first) - point).entries())
    descent.require_in_tube(error)

    waiting = [(first.log(), last.log())]
    for _ in range(MAX_CELLS):
        low, high = waiting.pop()
        meter.spend(_cell_work(descent.problem, panel, digits), _precision(panel.end, digits))
        try:
            error = advance(Cell(descent, curve, low, high, digits), error)
        except TooWide:
            waiting += [((low + high) / 2, high), (low, (low + high) / 2)]
        if not waiting:
            return _rounded(curve.at(last), error)
    raise Rejected("a panel turns too sharply to be bounded, or the step is unstable on it")
