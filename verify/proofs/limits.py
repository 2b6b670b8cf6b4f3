"""Orders of vanishing at 0 and limits at infinity, from derivatives and leading monomials.

Neither calls sympy's ``series`` or ``limit``, which are sometimes wrong at infinity.
"""

import itertools
from collections.abc import Sequence

import sympy as sp

from verify.claims import Evidence, inconclusive, proved, refuted
from verify.errors import Inconclusive
from verify.proofs.signs import smooth_where
from verify.proofs.terms import Term, exact, sign_at, truth_at

TAYLOR = "Taylor's theorem"
GROWTH = "exp(y) outgrows every power of y"


def vanishes(f: Term, variables: Sequence[sp.Symbol], order: int, statement: str) -> Evidence:
    """Decide whether f = O(‖variables‖^order) at the origin, where f must be analytic.

    >>> x = sp.Symbol("x", real=True)
    >>> print(vanishes(sp.log(1 + x) - x, [x], 3, "log(1 + x) = x + O(x³)"))
    refuted: it is false that log(1 + x) = x + O(x³): the remainder has the term -x**2/2
    """
    f, origin = exact(f), dict.fromkeys(variables, sp.S.Zero)
    if f.free_symbols - set(variables) or not all(truth_at(c, origin) for c in smooth_where(f)):
        return inconclusive(f"the remainder is not known to be analytic at 0 in: {statement}")
    for degree in range(order):
        for chosen in itertools.combinations_with_replacement(variables, degree):
            derivative = f.diff(*chosen) if chosen else f
            sign = sign_at(derivative, origin)
            if sign is None:
                return inconclusive(f"a derivative is too close to 0 to tell whether {statement}")
            if sign:
                repeats = sp.prod(sp.factorial(chosen.count(v)) for v in variables)
                term = derivative.subs(origin) / repeats * sp.prod(chosen)
                return refuted(f"it is false that {statement}: the remainder has the term {term}")
    return proved(statement, trusts=(TAYLOR,))


def limit(f: Term, y: sp.Symbol) -> Term:
    """The finite limit as y → ∞ of a term built from y and exp(y) by arithmetic and log.

    Raises ``Inconclusive`` if leading monomials do not settle it.

    >>> y = sp.Symbol("y", positive=True)
    >>> limit(sp.log(1 + 4 * sp.exp(y)) - y, y)
    log(4)
    """
    growth = sp.Dummy(positive=True)
    settling: dict[sp.Symbol, Term] = {}

    def leading(term: Term) -> tuple[tuple[int, int], Term]:
        """(i, j) and c such that term / (exp(y)^i · y^j) → c."""
        top, bottom = (sp.Poly(part, growth, y) for part in sp.together(term).as_numer_denom())
        (i, j), (k, m) = top.monoms()[0], bottom.monoms()[0]
        divisor = bottom.LC().subs(settling)
        if not divisor.is_nonzero:
            raise Inconclusive(f"the leading coefficient of a denominator of {f} may vanish")
        return (i - k, j - m), top.LC().subs(settling) / divisor

    def rational(term: Term) -> Term:
        """The term as a rational function of exp(y), y and quantities with known limits."""
        if term == y or not term.has(y):
            return term
        if term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer):
            return term.func(*map(rational, term.args))
        if isinstance(term, sp.exp) and (term.args[0] / y).is_Integer:
            return growth ** (term.args[0] / y)
        if isinstance(term, sp.log):
            (i, j), coefficient = leading(rational(term.args[0]))
            if j == 0 and coefficient.is_positive:
                rest = sp.Dummy(real=True)
                settling[rest] = sp.log(coefficient)
                return i * y + rest
        raise Inconclusive(f"the growth of {term} is beyond this method")

    order, coefficient = leading(rational(exact(f)))
    if order > (0, 0):
        raise Inconclusive(f"{f} is not known to stay bounded")
    return coefficient if order == (0, 0) else sp.S.Zero
