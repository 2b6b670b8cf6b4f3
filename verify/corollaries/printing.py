"""Estimates as text and as LaTeX."""

from collections.abc import Mapping

import sympy as sp

from verify.corollaries.constants import Constant, text_of
from verify.corollaries.estimate import Estimate
from verify.series.monomial import ONE, quotient_text
from verify.series.printing import joined, monomial_latex


def text(found: Estimate) -> str:
    """The terms in the language of expressions, then the rest.

    >>> from verify.corollaries.facts import Facts
    >>> print(text(Facts(deep=False).quantity("loss")))
    1/(eta*gamma^2*t) + o(1/t)
    """
    terms = []
    for monomial, coefficient in found.terms:
        negative, size = _signed(coefficient)
        above, below = (
            [f"({text_of(x)})" if x.is_Add else text_of(x) for x in _factors(side)] + own
            for side, own in zip(sp.fraction(size), monomial.factors(), strict=True)
        )
        terms.append((negative, quotient_text(above, below)))
    if rest := found.rest:
        terms.append((False, f"{'O' if rest.reached else 'o'}({rest.monomial})"))
    return joined(terms)


def latex(found: Estimate, names: Mapping[Constant, str]) -> str:
    """The same as LaTeX, with these ``names`` for the symbols."""
    terms = []
    for monomial, coefficient in found.terms:
        negative, size = _signed(coefficient)
        factor = sp.latex(size, symbol_names=names)
        parts = [rf"\left({factor}\right)" if size.is_Add else factor] * (size != 1)
        parts += [monomial_latex(monomial)] * (monomial != ONE)
        terms.append((negative, r" \, ".join(parts) or "1"))
    if rest := found.rest:
        bound = rf"{'O' if rest.reached else 'o'}\left({monomial_latex(rest.monomial)}\right)"
        terms.append((False, bound))
    return joined(terms)


def _signed(coefficient: Constant) -> tuple[bool, Constant]:
    negative = bool(coefficient.as_coeff_Mul()[0] < 0)
    return negative, -coefficient if negative else coefficient


def _factors(product: Constant) -> list[Constant]:
    return [x for x in product.as_ordered_factors() if x != 1]
