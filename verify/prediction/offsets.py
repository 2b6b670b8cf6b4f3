"""The constants a_n, w̃ and w̌ as formulas that satisfy their defining equations identically.

The geometry gives balls, and balls never cancel exactly. So each constant is rebuilt here from
its equations, and the formula stands in for the ball only if the two agree. A constant that was
altered on purpose fails that test, and is used as given.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.geometry import Constants, Geometry, linear
from verify.model.integers import IntegerRows
from verify.numbers import Real, to_fmpq
from verify.prediction.frame import Frame
from verify.series import coefficients as c
from verify.series import matrices
from verify.series.formula import Coefficient, enclosure
from verify.series.identity import as_rational

_MOST_BITS = 1500
"""In one row of a Hessian that is kept exact."""


class Offsets:
    """For a loss with tail constants a = c = 1, at this step."""

    def __init__(
        self, geometry: Geometry, frame: Frame, given: Constants, step: Coefficient, rate: Fraction
    ) -> None:
        self._geometry, self._frame, self._given = geometry, frame, given
        self._step, self._rate = step, rate
        self.a: dict[int, Coefficient] = {}
        for level, axes in zip(geometry.levels, frame.levels, strict=True):
            self.a |= self._duals(level.positive, axes)
        supports = IntegerRows.of([frame.rows[n] for n in self.a])
        spanning = linear.independent(supports)
        rows, names = supports.take(spanning).matrix(), list(self.a)
        self._dual_basis = (rows * rows.transpose()).solve(rows).transpose()
        self._logs = [c.minus(c.log(self.a[names[k]]), self._log_b(names[k])) for k in spanning]
        self._log_step = c.log(self._step)

    def _log_b(self, n: int) -> Coefficient:
        """The logarithm of b_n, the factor that a row's mass and shift put on its pull."""
        data = self._geometry.data
        return c.minus(c.log(to_fmpq(data.mass[n])), to_fmpq(self._rate * data.row_shifts[n]))

    def _duals(self, rows: Sequence[int], axes: list[int]) -> dict[int, Coefficient]:
        """Write the a_n of spanning rows in terms of the others, by Σ a_n Q_m x_n = ŵ_m."""
        if not any(isinstance(self._given.a[n], arb) for n in rows):
            return {n: c.coefficient(self._given.a[n]) for n in rows}
        frame, data = self._frame, self._geometry.data
        copies: dict[tuple[str, ...], list[int]] = {}
        for n in rows:
            key = (*frame.row(n), data.mass[n], data.row_shifts[n])
            copies.setdefault(tuple(map(str, key)), []).append(n)
        kinds = list(copies.values())
        equations = [
            [frame.row(kind[0])[i] * len(kind) for kind in kinds]
            + [frame.squares[i] * int(i == axes[0])]
            for i in axes
        ]
        reduced = fmpq_mat(equations).rref()[0].tolist()
        pivots = [next(j for j, x in enumerate(row) if x) for row in reduced]
        values = [c.coefficient(self._given.a[kind[0]]) for kind in kinds]
        for j, row in zip(pivots, reduced, strict=True):
            others = [(-row[k], x) for k, x in enumerate(values) if k not in pivots]
            values[j] = c.linear([(row[-1], c.ONE), *others])
        exact = [x for x, kind in zip(values, kinds, strict=True) for _ in kind]
        order = [n for kind in kinds for n in kind]
        return dict(zip(order, _checked(exact, [self._given.a[n] for n in order]), strict=True))

    def _solved_along(self, vector: fmpq_mat) -> Coefficient:
        """A vector's inner product with the w̃ for which η·b_n·exp(−x_n·w̃) = a_n on the basis."""
        weights = (vector * self._dual_basis).entries()
        logs = ((-x, y) for x, y in zip(weights, self._logs, strict=True))
        return c.linear([(sum(weights, c.ZERO), self._log_step), *logs])

    @cached_property
    def _solved_vector(self) -> list[Coefficient]:
        units = linear.identity(self._geometry.data.dimension).tolist()
        return [self._solved_along(fmpq_mat([unit])) for unit in units]

    @cached_property
    def w_tilde(self) -> list[Coefficient]:
        """w̃ as a vector."""
        return _checked(self._solved_vector, self._given.w_tilde)

    @cached_property
    def coordinates(self) -> list[Coefficient]:
        """w̃ in the frame."""
        frame = self._frame
        if self.w_tilde != self._solved_vector:
            return frame.coordinates(self.w_tilde)
        pairs = zip(frame.axes, frame.squares, strict=True)
        return [self._solved_along(fmpq_mat([axis]) / square) for axis, square in pairs]

    def pull(self, n: int, margin: Coefficient) -> Coefficient:
        """η·b_n·exp(−margin), using η·b_n·exp(−x_n·w̃) = a_n where n is a support row."""
        margin = c.minus(margin, log_b := self._log_b(n))
        if n in self.a:
            own = c.minus(self._solved_along(linear.as_row(self._frame.rows[n])), log_b)
            if ((-enclosure(own)).exp() * enclosure(self._step)).overlaps(enclosure(self.a[n])):
                return c.times(self.a[n], c.exp(c.minus(own, margin)))
        return c.times(self._step, c.exp(c.times(-c.ONE, margin)))

    def hessian(self, m: int, axes: Sequence[int]) -> matrices.Matrix:
        """How Σ a_n x_n x_nᵀ over level m, counted from 0, acts on coordinates along ``axes``.

        A large matrix of long or irrational numbers is given as bare balls.
        """
        frame, rows = self._frame, self._geometry.levels[m].positive
        weights = [self.a[n] for n in rows]
        points = [[frame.row(n)[i] for i in axes] for n in rows]
        scaled = [[frame.row(n)[i] / frame.squares[i] for n in rows] for i in axes]
        longest = max(x.height_bits() for row in scaled for x in row)
        if len(axes) > matrices.LARGEST_FORMULA and (
            longest * len(axes) > _MOST_BITS or any(type(x) is not fmpq for x in weights)
        ):
            weighted = [
                [enclosure(a) * x for x in row] for a, row in zip(weights, points, strict=True)
            ]
            product = arb_mat(fmpq_mat(scaled)) * arb_mat(weighted)
            return [list(map(c.coefficient, row)) for row in product.tolist()]

        def entry(row: list[fmpq], j: int) -> Coefficient:
            x = c.linear((y * z[j], a) for y, z, a in zip(row, points, weights, strict=True))
            exact = as_rational(x)
            return x if exact is None else exact

        return [[entry(row, j) for j in range(len(axes))] for row in scaled]

    @cached_property
    def w_check(self) -> dict[tuple[int, int], list[Coefficient]]:
        """Each w̌_{k,m} as a vector."""
        given = self._given.w_check
        if all(isinstance(x, Fraction | int) for vector in given.values() for x in vector):
            return {key: list(map(c.coefficient, vector)) for key, vector in given.items()}
        solved = self._solve_corrections()
        return {key: _checked(solved[key], vector) for key, vector in given.items()}

    def _solve_corrections(self) -> dict[tuple[int, int], list[Coefficient]]:
        frame, levels = self._frame, self._geometry.levels
        inverses = [
            matrices.inverse(self.hessian(k, axes)) for k, axes in enumerate(frame.levels[:-1])
        ]
        solved = {}
        for m in range(1, len(levels)):
            forces = {n: self.a[n] for n in levels[m].positive}
            for k in reversed(range(m)):
                axes = frame.levels[k]
                owed = [
                    c.linear((frame.row(n)[i] / frame.squares[i], x) for n, x in forces.items())
                    for i in axes
                ]
                check = dict(zip(axes, matrices.apply(inverses[k], owed), strict=True))
                for n in levels[k].positive:
                    margin = c.linear((-frame.row(n)[i], x) for i, x in check.items())
                    forces[n] = c.times(self.a[n], margin)
                solved[k + 1, m + 1] = frame.vector(
                    [check.get(i, c.ZERO) for i in range(len(frame.axes))]
                )
        return solved


def _checked(formulas: Sequence[Coefficient], given: Sequence[Real]) -> list[Coefficient]:
    """Each formula where it agrees with the given ball, and else the given value."""
    return [
        x if isinstance(y, arb) and enclosure(x).overlaps(y) else c.coefficient(y)
        for x, y in zip(formulas, given, strict=True)
    ]
