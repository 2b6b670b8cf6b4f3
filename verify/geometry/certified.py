"""The SVM of large data, proved without exact rationals wherever it has depth 1.

Suppose that some rows are independent, that the shortest w with margin 1 on them has positive
duals, and that every other row is a copy of one of them or has a margin above 1. Then w is ŵ, those
rows and their copies are S_1, and there is no second level. Each condition is a strict inequality,
so enclosures can prove it. An exact tie they can never prove, and it goes to the exact solver.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import numpy as np
from flint import arb, ctx

from verify.errors import Inconclusive, InternalFault
from verify.geometry import linear
from verify.geometry.nnls import MOST_EXACT_ROWS
from verify.geometry.recursion import solve_exactly
from verify.geometry.results import DeferredWHat, Level
from verify.geometry.span import ExactRows, Span, lengths
from verify.linalg import column, rounding
from verify.model import Dataset
from verify.model.floats import FloatRows
from verify.numbers import Ball, Vector, balls, dot, precision
from verify.progress import tell

_DIGITS = (30, 120, 500)
"""The precisions at which a sign that floats leave open is tried."""
_MOST_REPAIRS = 30


class CertifiedLevel(Level):
    """The only level of large data. Its rationals are worked out, and audited, when first read."""

    def __init__(self, span: Span) -> None:
        """Sort the rows as far as floats can. Only ``certify`` completes the proof."""
        self.span, data = span, span.data
        self._known: tuple[int, Sequence[Ball], Sequence[Ball]] = 0, (), ()
        with np.errstate(all="ignore"):
            duals, doubts, w, error = span.level_in_floats()
            # The 1.01 covers the rounding of these bounds, and of the sums that they enter.
            blur = 1.01 * lengths(data.floats) * (error + rounding(len(w) + 4) * lengths(w))
            margins = data.floats @ w
            low, high = margins - blur, margins + blur
        near = np.flatnonzero(~(low > 1)).tolist()
        self.copies = _copies(data, span.rows, near)
        """For each row of ``basis_rows``, all the rows that are equal to it."""
        positive = sorted(n for group in self.copies for n in group)
        slack = np.setdiff1d(np.arange(data.size), positive, assume_unique=True)
        self._duals_proved = bool((duals > doubts).all())
        self._doubtful = sorted(set(near).difference(positive))
        self._nearest = slack[~(low[slack] > high[slack].min(initial=np.inf))].tolist()
        vars(self).update(
            positive=tuple(positive),
            zero=(),
            slack=tuple(slack.tolist()),
            basis_rows=tuple(span.rows),
        )

    def repaired(self) -> list[int] | None:
        """The basis itself if every sign is proved, a better one if one is wrong, or else None."""
        rows = list(self.basis_rows)
        if self._duals_proved and not self._doubtful:
            return rows
        doubtful = ExactRows(self.span.data, self._doubtful)
        for digits in _DIGITS:
            tell(f"deciding near ties of the SVM, to {digits} digits")
            with precision(digits):
                duals, w = self.basis_duals(), self.w_hat_balls()
                margins = dict(zip(self._doubtful, doubtful.margins(column(w)), strict=True))
                if all(x > 0 for x in duals) and all(x > 1 for x in margins.values()):
                    return rows
                if any(x < 0 for x in duals):
                    del rows[min(range(len(rows)), key=lambda k: duals[k].upper())]
                    return rows
                if violated := [n for n, x in margins.items() if x < 1]:
                    worst = min(violated, key=lambda n: margins[n].mid())
                    return self._with_row(worst, 1 - margins[worst])
        return None

    def _with_row(self, n: int, lack: Ball) -> list[int]:
        """The basis with a violated row, less the first whose dual that row would use up."""
        x = balls(self.span.data.rows[n])
        costs, along = self.span.project(x)
        off = [a - b for a, b in zip(x, along, strict=True)]
        terms = zip(self.basis_rows, self.basis_duals(), costs, strict=True)
        limits = [((dual / cost).mid(), m) for m, dual, cost in terms if cost > 0]
        step, leaving = min(limits, default=(arb(0), None))
        return sorted({*self.basis_rows, n} - {None if step * dot(off, off) > lack else leaving})

    def _solution(self) -> tuple[Sequence[Ball], Sequence[Ball]]:
        if self._known[0] < ctx.prec:
            self._known = ctx.prec, *self.span.solve([1] * self.rank)
        return self._known[1:]

    def basis_duals(self) -> tuple[Ball, ...]:
        """The dual of each row of ``basis_rows`` with its copies, at the current precision."""
        return tuple(+x for x in self._solution()[0])

    def w_hat_balls(self) -> tuple[Ball, ...]:
        return tuple(+x for x in self._solution()[1])

    def alpha_balls(self) -> tuple[Ball, ...]:
        return self._shared(self.basis_duals())

    def theta_ball(self) -> Ball | None:
        if not self.slack:
            return None
        nearest = ExactRows(self.span.data, self._nearest)
        return reduce(arb.min, nearest.margins(column(self.w_hat_balls())))

    def deferred_w_hat(self) -> Sequence[Fraction]:
        return DeferredWHat(self, self.span.data.dimension)

    def _shared(self, duals: Sequence[Any]) -> tuple[Any, ...]:
        pairs = zip(self.copies, duals, strict=True)
        shares = {n: dual / len(group) for group, dual in pairs for n in group}
        return tuple(shares[n] for n in self.positive)

    @cached_property
    def _exact(self) -> Level:
        if self.rank > MOST_EXACT_ROWS:
            raise Inconclusive(
                f"exact rationals are worked out for up to {MOST_EXACT_ROWS} support vectors, and "
                f"there are {self.rank:,}. `verify analyze --save FILE.npz` gives the vectors."
            )
        levels = solve_exactly(self.span.data, list(self.basis_rows)).levels
        if [(x.positive, x.slack) for x in levels] != [(self.positive, self.slack)]:
            raise InternalFault("the exact SVM has other supports than the certified one.")
        return levels[0]

    @cached_property
    def w_hat(self) -> Vector:
        """ŵ, exactly."""
        return self._exact.w_hat

    @cached_property
    def alpha(self) -> Vector:
        """The dual that gives equal rows equal shares, exactly."""
        found = dict(zip(self.positive, self._exact.alpha, strict=True))
        return self._shared([sum(found[n] for n in group) for group in self.copies])

    @cached_property
    def theta(self) -> Fraction | None:
        """θ, exactly."""
        return self._exact.theta

    @cached_property
    def basis(self) -> tuple[Vector, ...]:
        """The rows ``basis_rows``."""
        return linear.as_vectors(self.span.data.take(self.basis_rows).matrix())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CertifiedLevel) and self.span.data == other.span.data

    def __hash__(self) -> int:
        return hash(self.positive)

    def __reduce__(self) -> tuple[Any, ...]:
        return certify, (self.span.data, self.basis_rows)

    def __repr__(self) -> str:
        return f"<a level with {len(self.positive)} support vectors, of rank {self.rank}>"


def certify(data: Dataset, proposal: Sequence[int]) -> CertifiedLevel | None:
    """The level, proved from a guess at its basis that may be a little wrong. None if that fails.

    >>> data = Dataset.from_rows("1,1; 3,0; 1,-1; 1,1")
    >>> certify(data, [0, 1]).positive, certify(Dataset.from_rows("1,0; 1,1"), [0])
    ((0, 2, 3), None)
    """
    rows: list[int] | None = sorted(proposal)
    for _ in range(_MOST_REPAIRS):
        if not rows or (span := Span.of(data, rows)) is None:
            break
        level = CertifiedLevel(span)
        if (rows := level.repaired()) == span.rows:
            return level
    return None


def _copies(data: Dataset, basis: Sequence[int], others: Sequence[int]) -> list[list[int]]:
    """Each row of the basis, with those of the others that are exactly equal to it."""
    stored = isinstance(data.rows, FloatRows)  # Then equal floats stand for equal numbers.
    groups = {(data.floats[n] + 0.0).tobytes(): [n] for n in basis}
    for n in sorted(set(others).difference(basis)):
        group = groups.get((data.floats[n] + 0.0).tobytes())
        if group and (stored or data.rows[n] == data.rows[group[0]]):
            group.append(n)
    return list(groups.values())
