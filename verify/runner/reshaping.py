"""Changes to the data of a problem that keep it separable, but for dropping a coordinate."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import sqrt

from verify.claims import Case
from verify.model import Problem
from verify.numbers import Vector, dot, rational

ZERO = Fraction(0)


@lru_cache(maxsize=4)
def case_of(problem: Problem) -> Case:
    """One case for all that is asked of a problem in a row, so that it is solved only once."""
    return Case(problem)


def with_rows(problem: Problem, rows: Iterable[Vector], init: Vector | None = None) -> Problem:
    """The same run on other rows. The start gets a 0 for each new coordinate."""
    found, start = tuple(rows), init or problem.init
    width = max(map(len, found), default=0)
    *padded, start = ((*row, *(ZERO,) * (width - len(row))) for row in (*found, start))
    return problem.replace(data=problem.data.with_rows(padded), init=start)


def with_size(problem: Problem, size: int) -> Problem:
    """Drop the last rows, or add sums of earlier ones, which are slack."""
    rows, count = problem.data.rows, problem.data.size
    pairs = ((rows[n % count], rows[n // count % count]) for n in range(count, size))
    more = (tuple(x + y / 4 for x, y in zip(*pair, strict=True)) for pair in pairs)
    return with_rows(problem, [*rows[:size], *more])


def with_dimension(problem: Problem, dimension: int) -> Problem:
    """Drop the last coordinates, or put zeros first, so that the last one still moves."""
    zeros = (ZERO,) * (dimension - problem.data.dimension)
    *rows, start = ((*zeros, *row[:dimension]) for row in (*problem.data.rows, problem.init))
    return with_rows(problem, rows, start)


def deepened(problem: Problem, times: int) -> Problem:
    """Add ``times`` − 1 levels, each by a row that leaves a support vector along a new axis."""
    rows = list(problem.data.rows)
    last = rows[case_of(problem).geometry.levels[-1].positive[0]]
    rows += [(*last, *(Fraction(1),) * k) for k in range(1, times)]
    return with_rows(problem, rows)


def stretched(problem: Problem, factor: Fraction) -> Problem:
    """Stretch the rows along ŵ, and bring R back to about what it was. That moves γ/R."""
    data, w_hat = problem.data, case_of(problem).geometry.w_hat
    shares = [(factor - 1) * dot(row, w_hat) / dot(w_hat, w_hat) for row in data.rows]
    rows = [
        tuple(x + share * y for x, y in zip(row, w_hat, strict=True))
        for row, share in zip(data.rows, shares, strict=True)
    ]
    ratio = data.longest_squared / max(dot(row, row) for row in rows)
    back = rational(f"{0.994 * sqrt(ratio):.3g}")
    return with_rows(problem, (tuple(x * back for x in row) for row in rows))


def with_unit_rows(problem: Problem) -> Problem:
    """Each row becomes a rational one of length exactly 1, in nearly its direction."""
    return with_rows(problem, map(_unit, problem.data.rows))


def _unit(row: Vector) -> Vector:
    """Round the stereographic projection from the farthest pole, and map it back."""
    top: Fraction = max(row, key=lambda x: abs(x))
    axis, sign = row.index(top), 1 if top > 0 else -1
    scaled = [float(x / (abs(top) or Fraction(1))) for x in row]
    length = sqrt(sum(x * x for x in scaled))
    flat = [Fraction(x / (length + 1)).limit_denominator(20) for x in scaled]
    flat[axis] = ZERO
    square = dot(flat, flat)
    flat[axis] = sign * (1 - square) / 2
    return tuple(2 * x / (1 + square) for x in flat)
