"""Expressions along the predicted path, as series."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

from flint import fmpq

from verify.language.expression import Expression
from verify.numbers import to_fmpq
from verify.prediction.algebra import Algebra, eventual_least
from verify.prediction.constants import NamedConstants
from verify.prediction.curvature import top_eigenvalues
from verify.prediction.solver import SolvedPath, Solver
from verify.prediction.sweep import Sweep
from verify.series import coefficients as c
from verify.series.formula import Coefficient
from verify.series.monomial import largest
from verify.series.series import Series


class Quantities(Algebra):
    """Each quantity, derived from the solver's path."""

    def __init__(
        self, solver: Solver, constants: NamedConstants, limit: int, cautious: bool = False
    ) -> None:
        super().__init__(solver.recurrence, constants, limit, cautious)
        self._solver, self._frame = solver, solver.frame
        self._known_odds: dict[int, Series] = {}

    @property
    def _lead(self) -> Series:
        return self._path.coordinates[0]

    @property
    def _least_rows(self) -> Sequence[int]:
        return self._solver.geometry.levels[0].positive

    def _of_w(
        self, weights: dict[int, fmpq], rows: dict[int, fmpq]
    ) -> Iterable[tuple[Coefficient, Series]]:
        frame = self._frame
        scales = [
            sum(k * axis[j] for j, k in weights.items()) * self._per_unit
            + sum(k * frame.row(n)[i] for n, k in rows.items()) * self._per_unit
            for i, axis in enumerate(frame.axes)
        ]
        return zip(scales, self._path.coordinates, strict=True) if any(scales) else ()

    @property
    def _path(self) -> SolvedPath:
        return self._solver.path(self._limit)

    def _square(self, coordinates: list[Series], skip: int = 0) -> Series:
        pairs = zip(self._frame.squares[skip:], coordinates[skip:], strict=True)
        return Series.combination((d, y * y) for d, y in pairs).with_limit(self._limit)

    @cached_property
    def _tangent_squared(self) -> Series:
        across = self._square(self._path.coordinates, skip=1)
        return (across * self._per_length**2).scaled(1 / self._frame.squares[0])

    @property
    def residual(self) -> Series:
        first, *rest = self._path.coordinates
        square = self._square([first - self._solver.growths[0], *rest])
        return self._length("residual", square).scaled(self._per_unit)

    @cached_property
    def _least(self) -> Series:
        rest = self._path.coordinates[1:]
        rows = {str(row): row for row in map(self._frame.row, self._least_rows)}
        margins = [Series.combination(zip(row[1:], rest, strict=True)) for row in rows.values()]
        return eventual_least(margins)

    @property
    def _sweep(self) -> Sweep:
        return cast(Sweep, self._path.sweep)

    @cached_property
    def _per_drive(self) -> Series:
        """What turns a force into mass·odds·γ."""
        return self._per_pull / (self._solver.recurrence.ripple(self._limit) + 1)

    @cached_property
    def _per_pull(self) -> Series:
        """What turns a pull into mass·odds."""
        solver = self._solver
        if not solver.clock.normalised:
            return solver.recurrence.per_drive
        ahead = self._path.coordinates[0] - solver.growths[0]
        return solver.recurrence.per_drive * (self._sweep.delta[0] + solver.centre[0] - ahead).exp()

    def _odds(self, n: int) -> Series:
        """exp(−a·(x_n·w + shift))."""
        if n not in self._known_odds:
            self._known_odds[n] = self._derive_odds(n).with_limit(self._limit)
        return self._known_odds[n]

    def _derive_odds(self, n: int) -> Series:
        """The solver's pulls have the duals as coefficients, so their sums cancel exactly."""
        if n not in self._sweep.pulls:
            return self._odds_from_margin(n)
        mass = to_fmpq(self._problem.data.mass[n])
        return (self._sweep.pulls[n] * self._per_pull).scaled(1 / mass)

    def _odds_from_margin(self, n: int) -> Series:
        margin = self.series(Expression("margin", value=Fraction(n)))
        return (
            (margin + self._problem.data.row_shifts[n]).scaled(-1 / self._per_unit).exp(self._fast)
        )

    def _pull(self, n: int, bend: bool = False) -> Series:
        """mass·|ℓ′| at row n; or with ``bend``, mass·ℓ″."""
        equation, size = self._solver.recurrence, self._solver.recurrence.group
        group = Series.total(map(self._odds, range(n - n % size, n - n % size + size)))
        found = self._odds(n) * (equation.tail_factor(group, bend) + 1)
        scale = self._problem.data.mass[n] * (equation.rate if bend else 1)
        return found.scaled(c.times(equation.scale, to_fmpq(scale)))

    @property
    def sharpness(self) -> Series:
        """The rows that the solver left out, and a softmax's terms between rows, are bounded."""
        sweep, solver = self._sweep, self._solver
        shares = {n: solver.offsets.a[n] for n in solver.geometry.levels[0].positive}
        bends = {n: self._pull(n, bend=True) for n in sweep.pulls}
        tops = top_eigenvalues(self._problem.data, bends, shares)
        size = (
            largest(x.size for x in bends.values()) if self._solver.recurrence.group > 1 else None
        )
        rest = Series.order(size and size**2) + Series.order(sweep.others) * self._per_pull
        return rest - eventual_least([-x for x in tops])

    def _move(self, i: int) -> Series:
        """The force along an axis at w itself, from the move that the recurrence makes."""
        sweep, frame = self._sweep, self._frame
        if i == 0 and self._solver.clock.normalised:
            return sweep.stride
        parts = ((frame.row(n)[i] / frame.squares[i], x) for n, x in sweep.unlooked.items())
        return self._solver.recurrence.advance(self._path.coordinates[i]) + Series.combination(
            parts
        )

    @property
    def loss(self) -> Series:
        """The recurrence along ŵ gives Σ (ŵ·x_n)·force_n, with no cancellation between levels."""
        sweep, frame, recurrence = self._sweep, self._frame, self._solver.recurrence
        surplus = Series.combination(
            (frame.row(n)[0] - 1, x + x * sweep.corrections[n] + sweep.unlooked.get(n, 0))
            for n, x in sweep.pulls.items()
            if frame.row(n)[0] != 1
        )
        total = (self._move(0).scaled(frame.squares[0]) - surplus) * self._per_drive
        total += recurrence.excess_loss(sweep.pulls, sweep.others)
        return total.scaled(c.times(recurrence.scale, self._per_unit))

    @property
    def grad_norm(self) -> Series:
        moves = list(map(self._move, range(len(self._frame.axes))))
        length = self._length("grad_norm", self._square(moves))
        if self._sweep.unlooked:
            length += Series.order(self._sweep.others)
        return (length * self._per_drive).scaled(self._solver.recurrence.scale)
