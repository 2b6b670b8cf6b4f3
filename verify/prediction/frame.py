"""Orthogonal rational coordinates that follow the levels, so that each scale has its own axes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import count

from flint import fmpq, fmpq_mat, fmpz_mat

from verify.geometry import Geometry, linear
from verify.losses import LOGISTIC
from verify.model import Problem
from verify.model.integers import IntegerRows
from verify.numbers import Vector, dot, to_fmpq
from verify.series import coefficients as c
from verify.series.formula import Coefficient


class Frame:
    """Axes for each level, ŵ_m first; then those that only slack rows move; then the fixed part.

    With ``symmetric``, axes that a symmetry of the data and the start keeps at zero are left out.
    """

    def __init__(self, problem: Problem, geometry: Geometry, symmetric: bool) -> None:
        self.rows = _symmetrised(problem) if symmetric else problem.data.rows
        self._known: dict[int, list[fmpq]] = {}
        supports = [[self.rows[n] for n in level.positive] for level in geometry.levels]
        slack = [] if geometry.supports_span_data else [n for x in geometry.levels for n in x.slack]
        groups = _orthogonal(
            [[x.w_hat, *rows] for x, rows in zip(geometry.levels, supports, strict=True)]
        )
        for axes, level in zip(groups, geometry.levels, strict=True):
            axes[0] = list(map(to_fmpq, level.w_hat))
        # The ŵ_m have long entries, which the other axes need not inherit.
        others = [[self.rows[n] for n in slack], [geometry.off_data(problem.init)]]
        groups += _orthogonal([*supports, *others])[-2:] if slack or any(others[1][0]) else [[], []]
        numbers = count()
        *self.levels, self.free, self.fixed = ([next(numbers) for _ in axes] for axes in groups)
        self.axes: list[list[fmpq]] = [axis for axes in groups for axis in axes]
        self.squares: list[fmpq] = [dot(axis, axis) for axis in self.axes]
        """The squared length of each axis."""

    @cached_property
    def _columns(self) -> fmpq_mat:
        return fmpq_mat(self.axes).transpose()

    def row(self, n: int) -> list[fmpq]:
        """The inner products of row n with the axes."""
        if n not in self._known:
            self._known[n] = (linear.as_row(self.rows[n]) * self._columns).entries()
        return self._known[n]

    def coordinates(self, vector: Sequence[Coefficient]) -> list[Coefficient]:
        """The coordinates of a vector's projection on the axes."""
        return [
            c.linear((x / square, y) for x, y in zip(axis, vector, strict=True))
            for axis, square in zip(self.axes, self.squares, strict=True)
        ]

    def vector(self, coordinates: Sequence[Coefficient]) -> list[Coefficient]:
        """The vector with these coordinates."""
        return [
            c.linear(zip(entries, coordinates, strict=True)) for entries in self._columns.tolist()
        ]


def _orthogonal(groups: list[list[Vector]]) -> list[list[list[fmpq]]]:
    """Gram–Schmidt, by fraction-free elimination. The largest entry of each axis is 1."""
    owners = [k for k, group in enumerate(groups) for _ in group]
    whole = [IntegerRows.of([vector]).entries for group in groups for vector in group]
    chosen = linear.independent(
        IntegerRows([x for row in whole for x in row], [1] * len(whole), len(whole[0]))
    )
    rows = fmpz_mat([whole[index] for index in chosen])
    joined = zip((rows * rows.transpose()).tolist(), rows.tolist(), strict=True)
    upper = fmpz_mat([gram + row for gram, row in joined]).fflu()[3]
    axes: list[list[list[fmpq]]] = [[] for _ in groups]
    for index, row in zip(chosen, upper.tolist(), strict=True):
        top = max(row[len(chosen) :], key=abs)
        axes[owners[index]].append([fmpq(x, top) for x in row[len(chosen) :]])
    return axes


def _symmetrised(problem: Problem) -> Sequence[Vector]:
    """Replace rows whose margins stay equal for ever by their mean. The iterates do not change.

    Rows of one mass and shift are split into classes until the sum of every class, and the start,
    give equal margins within each class. The span of those vectors then holds every iterate.
    """
    data = problem.data
    if (law := problem.law) and law.in_turn:
        return data.rows
    group = data.group_size if problem.loss == LOGISTIC else 1
    colours, before = _numbered(zip(data.mass, data.row_shifts, strict=True)), 0
    while before < len(classes := _classes(colours)):
        before = len(classes)
        shared = [members for members in classes if len(members) > 1]
        if all(data.rows[n] == data.rows[members[0]] for members in shared for n in members):
            return data.rows
        sums = [_sum(data.integers, members).entries() for members in classes]
        span, rank = fmpq_mat([*sums, list(map(to_fmpq, problem.init))]).rref()
        margins = data.integers.times(fmpq_mat(span.tolist()[:rank]).transpose()).matrix().tolist()
        own = _numbered((k, *map(str, row)) for k, row in zip(colours, margins, strict=True))
        colours = _numbered(
            (own[n], *sorted(own[n - n % group : n - n % group + group])) for n in range(data.size)
        )
    means = [linear.as_vector(_sum(data.integers, members) / len(members)) for members in classes]
    return [means[colour] for colour in colours]


def _sum(rows: IntegerRows, members: list[int]) -> fmpq_mat:
    return fmpq_mat([[1] * len(members)]) * rows.take(members).matrix()


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _classes(colours: list[int]) -> list[list[int]]:
    members = defaultdict(list)
    for n, colour in enumerate(colours):
        members[colour].append(n)
    return list(members.values())
