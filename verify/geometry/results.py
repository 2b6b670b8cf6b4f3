"""What the exact solver returns: the levels of separable data, or the split of other data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from flint import fmpq_mat

from verify.geometry import linear
from verify.geometry.rank import spanning_rows
from verify.geometry.span import Span, projection
from verify.linalg import times
from verify.model import Dataset
from verify.numbers import Ball, Real, Vector, ball, balls, norm, rational


@dataclass(frozen=True)
class Level:
    """One max-margin problem of the recursion in Appendix C. Rows keep their original indices.

    Its rows are the ``zero`` rows of the level before, projected off all earlier supports.
    """

    w_hat: Vector
    positive: tuple[int, ...]
    """S_m: the rows that are positive in some dual solution."""
    zero: tuple[int, ...]
    """S̄_m: the rows with margin 1 that are zero in every dual solution."""
    slack: tuple[int, ...]
    """S⁺_m: the rows with margin above 1."""
    alpha: Vector
    """One dual solution that is positive on all of ``positive``, in that order."""
    theta: Fraction | None
    """The least margin of a slack row, if there is one."""
    basis: tuple[Vector, ...]
    """The projections of the rows ``basis_rows``. They are a basis of the range of Q_m."""
    basis_rows: tuple[int, ...]

    @property
    def rank(self) -> int:
        """The dimension of the range of Q_m."""
        return len(self.basis_rows)

    @property
    def dual_unique(self) -> bool:
        """Whether there is one dual solution, which is so when the projected S_m is independent."""
        return self.rank == len(self.positive)

    def w_hat_balls(self) -> tuple[Ball, ...]:
        """ŵ_m at the current precision. On large data this is far quicker than ``w_hat``."""
        return balls(self.w_hat)

    def alpha_balls(self) -> tuple[Ball, ...]:
        """``alpha`` at the current precision."""
        return balls(self.alpha)

    def theta_ball(self) -> Ball | None:
        """θ at the current precision."""
        return None if self.theta is None else ball(self.theta)

    def deferred_w_hat(self) -> Sequence[Fraction]:
        """``w_hat``, for one who may never read it. ``enclosed`` takes it to balls at once."""
        return self.w_hat


@dataclass(frozen=True)
class DeferredWHat(Sequence[Fraction]):
    """Reads as a multiple of a level's exact ŵ, which is worked out only if an entry is read."""

    level: Level
    size: int
    factor: Fraction = Fraction(1)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        found = self.level.w_hat[index]
        if isinstance(index, slice):
            return tuple(self.factor * x for x in found)
        return self.factor * found


def enclosed(vector: Sequence[Real]) -> tuple[Ball, ...]:
    """A vector in balls at the current precision, with no exact work on one that is deferred."""
    if not isinstance(vector, DeferredWHat):
        return balls(vector)
    factor = ball(vector.factor)
    return tuple(x * factor for x in vector.level.w_hat_balls())


@dataclass(frozen=True)
class _Hierarchy:
    data: Dataset
    levels: tuple[Level, ...]

    @cached_property
    def data_rank(self) -> int:
        """The dimension of the span of all rows."""
        if sum(level.rank for level in self.levels) == self.data.dimension:
            return self.data.dimension
        return len(self._spanning_rows) if self.data.is_large else self.data.integers.rank

    @cached_property
    def _spanning_rows(self) -> list[int]:
        if sum(level.rank for level in self.levels) == self.data.size:
            return list(range(self.data.size))
        return spanning_rows(self.data)

    def projector(self, m: int) -> fmpq_mat:
        """Q_m, the projector on the new directions of level m, counted from 1."""
        return linear.projector(linear.as_matrix(self._level(m).basis, self.data.dimension))

    def margins(self, m: int) -> Vector:
        """ŵ_m·x_n for every row, with m counted from 1."""
        margins = linear.Margins(self.data.integers, linear.as_row(self._level(m).w_hat))
        return tuple(rational(margins[n]) for n in range(self.data.size))

    def off_data(self, w: Vector) -> Vector:
        """The part of w that is orthogonal to every row. Descent never changes it."""
        if not any(w) or self.data_rank == self.data.dimension:
            return (Fraction(0),) * len(w)
        basis, point = self.data.take(self._spanning_rows).matrix(), linear.as_row(w)
        return linear.as_vector(point - linear.coordinates(basis, point) * basis)

    def off_data_balls(self, w: Vector) -> tuple[Ball, ...]:
        """``off_data`` at the current precision. On large data this is far quicker."""
        if not (self.data.is_large and any(w) and 0 < self.data_rank < self.data.dimension):
            return balls(self.off_data(w))
        used = np.count_nonzero(self.data.floats, axis=0)
        if self.data.fits_floats and self.data_rank == np.count_nonzero(used):
            return balls(0 if moves else x for x, moves in zip(w, used, strict=True))
        on = projection(self.data, self._spanning_rows, self._data_span, w)
        return tuple(ball(x) - y for x, y in zip(w, on, strict=True))

    @cached_property
    def _data_span(self) -> Span | None:
        return Span.of(self.data, self._spanning_rows)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _level(self, m: int) -> Level:
        if not 1 <= m <= len(self.levels):
            raise IndexError(f"there is no level {m}: the levels are 1 to {len(self.levels)}.")
        return self.levels[m - 1]


@dataclass(frozen=True)
class Geometry(_Hierarchy):
    """The exact levels of separable data: w(t) = Σ ŵ_m·L_m(t) + O(1)."""

    @property
    def depth(self) -> int:
        """M, the number of levels. It is 1 for almost every dataset."""
        return len(self.levels)

    @property
    def w_hat(self) -> Vector:
        """The shortest w with margin at least 1 on every row."""
        return self.levels[0].w_hat

    def w_hat_balls(self) -> tuple[Ball, ...]:
        """ŵ at the current precision. On large data this is far quicker than ``w_hat``."""
        return self.levels[0].w_hat_balls()

    def on_support_span(self, w: Iterable[Real]) -> tuple[Ball, ...]:
        """P_M·w, at the current precision."""
        if not self.data.is_large:
            return tuple(times(self.support_projector, w))
        return projection(self.data, self._basis_rows, self._support_span, w)

    @property
    def _basis_rows(self) -> list[int]:
        return [n for level in self.levels for n in level.basis_rows]

    @cached_property
    def _support_span(self) -> Span | None:
        return getattr(self.levels[0], "span", None) or Span.of(self.data, self._basis_rows)

    @property
    def dual_unique(self) -> bool:
        """Whether every level has just one dual solution."""
        return all(level.dual_unique for level in self.levels)

    @cached_property
    def support_projector(self) -> fmpq_mat:
        """P_M, the projector on the span of all the S_m."""
        first, *rest = map(self.projector, range(1, self.depth + 1))
        return sum(rest, first)

    @property
    def support_rank(self) -> int:
        """The dimension of the span of all the S_m."""
        return sum(level.rank for level in self.levels)

    @property
    def supports_span_data(self) -> bool:
        """Whether the S_m span every row, so that the path leaves no mark on the residual."""
        return self.support_rank == self.data_rank

    def margin(self) -> Ball:
        """γ = 1/‖ŵ‖, at the current precision."""
        return 1 / norm(self.w_hat_balls())


@dataclass(frozen=True)
class NotSeparable(_Hierarchy):
    """Data that no w separates, split into a core and the largest separable part.

    ``levels`` are those of the separable part, projected off the span of the core. Descent
    follows the ray ``direction``·log t + offset (Ji and Telgarsky); see ``ray_offset``.
    """

    gordan: Vector
    """Weights u ≥ 0 with Σ u_n = 1 and Σ u_n x_n = 0. The rows that have one span the core."""
    core: tuple[int, ...]
    """The rows that are positive in some such certificate. Their margins stay bounded."""
    core_basis: tuple[Vector, ...]
    """Rows of the core that are a basis of its span."""

    @property
    def kind(self) -> Literal["strict", "weak"]:
        """``strict`` if the core is everything, so that a convex loss has a minimiser."""
        return "weak" if self.levels else "strict"

    @property
    def separable_part(self) -> tuple[int, ...]:
        """The rows outside the core. Their margins tend to infinity."""
        return tuple(sorted(set(range(self.data.size)).difference(self.core)))

    @property
    def direction(self) -> Vector:
        """The shortest w with margin 0 on the core and at least 1 elsewhere; 0 if ``strict``."""
        return self.levels[0].w_hat if self.levels else (Fraction(0),) * self.data.dimension
