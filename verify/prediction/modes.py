"""The linear equation dy/ds + A·y = F of one level, where its clock is a multiple of s.

A is that multiple of the level's Hessian.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from verify.series import coefficients as c
from verify.series import matrices
from verify.series import monomial as monomials
from verify.series.formula import Coefficient, Formula
from verify.series.matrices import Matrix, Row
from verify.series.monomial import Exponent, Monomial
from verify.series.series import Series, Term


@dataclass(frozen=True)
class Mode:
    """A constant that the path decides. It enters the coordinates as symbol·vector·monomial."""

    symbol: Formula
    monomial: Monomial
    vector: dict[int, Coefficient]
    """By axis of the frame."""


class Block:
    """Axes of one level that its Hessian maps to themselves: ŵ_m alone, or all the others."""

    def __init__(
        self,
        level: int,
        clock: Monomial,
        axes: Sequence[int],
        hessian: Matrix,
        squares: Sequence[fmpq],
        amplitude: Callable[[], Formula],
    ) -> None:
        self.level, self.axes, self.hessian = level, axes, hessian
        self._clock, self._slope = clock, Series.of(1, clock).derivative().terms[0]
        self._squares, self._amplitude = squares, amplitude
        self._inverses: dict[Exponent, Matrix] = {}
        self.modes: dict[Exponent, list[Mode]] = {}
        """The free decays that have been needed so far, by eigenvalue."""

    @cached_property
    def rates(self) -> dict[Exponent, int]:
        """The eigenvalues of the Hessian, least first, with their multiplicities."""
        return dict(matrices.eigenvalues(self.hessian))

    def per_tick(self, rate: Series) -> Series:
        """A rate of change in t, as one in s."""
        return rate.scaled(c.over(c.ONE, self._slope.coefficient), self._slope.monomial**-1)

    def follow(self, forcing: Sequence[Series], previous: Sequence[Series]) -> list[Series]:
        """Improve y when F varies far more slowly than any mode, as on all levels but the last."""
        rest = [f - self.per_tick(y.derivative()) for f, y in zip(forcing, previous, strict=True)]
        return [Series.combination(zip(row, rest, strict=True)) for row in self._inverse(0)]

    def solve(self, forcing: Sequence[Series], limit: int) -> list[Series]:
        """The general solution when F is a sum of exp(−p·s) times polynomials in s = L_k."""
        k = self._clock.scale - 1
        remainder = monomials.largest(f.remainder for f in forcing)
        sizes = {m for f in forcing for m, _ in f.terms} | {Monomial.log(k, -p) for p in self.rates}
        ordered = sorted(sizes, key=lambda m: m.key, reverse=True)
        near = [
            m for m in ordered if m[k] != 0 and -m[k] not in self.rates and self._near_rate(-m[k])
        ]
        remainder = monomials.largest([remainder, *near[:1], *ordered[limit + 1 : limit + 2]])
        if remainder is not None and self._near_rate(-remainder[k]):
            remainder *= self._clock
        remainder = monomials.past_doubt(ordered, remainder)
        terms: list[list[Term]] = [[] for _ in forcing]
        kept = [m for m in ordered if remainder is None or m > remainder]
        for p in dict.fromkeys(-m[k] for m in kept):
            degree = max(int(monomials.approximation(m[k + 1])) for m in kept if -m[k] == p)
            powers = [Monomial(*[0] * k, -p, j) for j in range(degree + 2)]
            solution = self._polynomial(p, [[f[m] for f in forcing] for m in powers[:-1]])
            for monomial, vector in reversed(list(zip(powers, solution, strict=True))):
                if remainder is None or monomial > remainder:
                    for found, x in zip(terms, vector, strict=True):
                        found += [] if c.is_zero(x) else [Term(monomial, x)]
        return [Series(tuple(found), remainder, limit) for found in terms]

    def _near_rate(self, p: Exponent) -> bool:
        gaps = (monomials.as_coefficient(p + -rate) for rate in self.rates)
        return any(c.is_zero(gap) or c.in_doubt(gap) for gap in gaps)

    def _polynomial(self, p: Exponent, forcing: list[Row]) -> list[Row]:
        """The coefficients of P with P′ + (A − p)·P = F. At an eigenvalue, P gains a degree."""
        zero: Row = [c.ZERO] * len(self.axes)
        modes = self._modes(p) if p in self.rates else []
        damped = [zero]
        resonant: list[Row] = []
        for j in reversed(range(len(forcing))):
            along = matrices.apply(self._projector(p), forcing[j]) if modes else zero
            parts = zip(forcing[j], along, damped[0], strict=True)
            rest = [c.linear(((c.ONE, f), (-c.ONE, x), (fmpq(-j - 1), y))) for f, x, y in parts]
            needed = not all(map(c.is_zero, rest))
            damped.insert(0, matrices.apply(self._inverse(p), rest) if needed else zero)
            resonant.insert(0, [c.times(x, fmpq(1, j + 1)) for x in along])
        free = [c.inner((mode.symbol, mode.vector[i]) for mode in modes) for i in self.axes]
        return [
            [c.total(pair) for pair in zip(x, y, strict=True)]
            for x, y in zip(damped, [free, *resonant], strict=True)
        ]

    def _inner(self, left: Row, right: Row) -> Coefficient:
        return c.inner(zip(map(c.times, self._squares, left), right, strict=True))

    def _modes(self, p: Exponent) -> list[Mode]:
        """Orthogonal eigenvectors, each with an amplitude of its own."""
        if p not in self.modes:
            vectors: list[Row] = []
            for v in matrices.kernel(
                matrices.shifted(self.hessian, monomials.as_coefficient(p)), self.rates[p]
            ):
                for u in vectors:
                    share = c.over(self._inner(u, v), self._inner(u, u))
                    v = [c.minus(x, c.times(share, y)) for x, y in zip(v, u, strict=True)]
                vectors.append(v)
            monomial = Monomial.log(self._clock.scale - 1, -p)
            self.modes[p] = [
                Mode(self._amplitude(), monomial, dict(zip(self.axes, v, strict=True)))
                for v in vectors
            ]
        return self.modes[p]

    def _projector(self, p: Exponent) -> Matrix:
        vectors = [list(mode.vector.values()) for mode in self._modes(p)]
        duals = [
            [c.over(c.times(d, x), size) for d, x in zip(self._squares, v, strict=True)]
            for v, size in ((v, self._inner(v, v)) for v in vectors)
        ]
        span = range(len(self.axes))
        return [
            [c.inner((v[i], u[j]) for v, u in zip(vectors, duals, strict=True)) for j in span]
            for i in span
        ]

    def _inverse(self, p: Exponent) -> Matrix:
        """(A − p)⁻¹, off the eigenspace of p."""
        if p not in self._inverses:
            matrix = matrices.shifted(self.hessian, monomials.as_coefficient(p))
            if p != 0 and p in self.rates:
                rows = zip(matrix, self._projector(p), strict=True)
                matrix = [[c.total(pair) for pair in zip(x, y, strict=True)] for x, y in rows]
            self._inverses[p] = matrices.inverse(matrix)
        return self._inverses[p]
