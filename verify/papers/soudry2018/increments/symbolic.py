"""The half of each lemma that no trajectory can show: what is summable, in the series ring."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from verify.claims import Case, Evidence, certified, refuted, supported
from verify.claims.evidence import earned
from verify.errors import Inconclusive
from verify.numbers import Real, balls, dot, rounded_up
from verify.papers.soudry2018.increments.majorants import Majorant, correction_scale
from verify.records.verdicts import Basis
from verify.series.formula import enclosure
from verify.series.monomial import Monomial
from verify.series.series import Series


def summable(majorant: Majorant, name: str) -> Evidence:
    """Whether the sum of a bound over t converges."""
    series = Series.total(Series.of(1, Monomial(*exponents)) for exponents in majorant.terms)
    if series.size is None:
        return earned(certified(f"{name} is 0"), Basis.EXACT)
    if series.summable():
        return earned(certified(f"{name} is O({series.size}), which is summable"), Basis.EXACT)
    return earned(refuted(f"{name} is of order {series.size}, which is not summable"), Basis.EXACT)


def fade(k: int, m: int) -> Series:
    """1/(L_k ⋯ L_(m−1))."""
    return Series.of(1, Monomial.slope(m) / Monomial.slope(k))


def slope(m: int) -> Series:
    """g_m."""
    return Series.of(1, Monomial.slope(m))


def defect_order(case: Case, w_check: Mapping[tuple[int, int], Sequence[Real]]) -> Evidence:
    """Whether D is O(g_M/L_(M−1)), or 0 at depth 1, on the path that has these corrections.

    D is expanded from its definition. With unique duals every coefficient is rational.
    """
    geometry, a, depth = case.geometry, case.constants.a, case.geometry.depth
    parts: list[tuple[Sequence[Real], Series]] = [
        *((level.w_hat, -slope(m)) for m, level in enumerate(geometry.levels, 1)),
        *((w, -fade(*pair).derivative()) for pair, w in w_check.items()),
    ]
    for m, level in enumerate(geometry.levels, 1):
        for n in level.positive:
            x = case.data.rows[n]
            shift = Series.combination((_product(x, w), fade(*pair)) for pair, w in w_check.items())
            # At most depth − 1 terms of the exponential lie between its 1 and its square.
            parts.append((x, (-shift).with_limit(depth + 1).exp() * slope(m) * a[n]))
    allowed = Monomial(*correction_scale(depth)) if depth > 1 else Monomial(-2)
    doubts = []
    for i in range(case.data.dimension):
        coordinate = Series.combination((vector[i], series) for vector, series in parts)
        if coordinate.remainder is not None and coordinate.remainder > allowed:
            raise Inconclusive(f"D is known only to within O({coordinate.remainder})")
        for monomial, coefficient in coordinate.above(allowed).terms:
            if not (size := enclosure(coefficient)).contains(0):
                return earned(
                    refuted(f"coordinate {i} of D has a term in {monomial}, which is not summable"),
                    Basis.EXACT,
                )
            doubts.append(size.abs_upper())
    found = f"D is O({allowed})" if depth > 1 else "D is 0"
    if doubts:
        return supported(f"{found}: each larger term cancels to within {rounded_up(max(doubts))}")
    return earned(certified(f"{found}: each larger term cancels exactly"), Basis.EXACT)


def _product(x: Sequence[Real], w: Sequence[Real]) -> Real:
    """x·w, exactly where w is rational. A ball is never multiplied by an entry that is 0."""
    pairs = [(entry, value) for entry, value in zip(x, w, strict=True) if entry]
    left, right = [entry for entry, _ in pairs], [value for _, value in pairs]
    exact = all(isinstance(value, Fraction | int) for value in right)
    found: Real = dot(left, right) if exact else dot(balls(left), balls(right))
    return found
