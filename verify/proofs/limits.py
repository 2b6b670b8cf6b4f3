"""Orders of vanishing at 0 and limits at infinity, from derivatives and leading monomials.

Neither calls sympy's ``series`` or ``limit``, which are sometimes wrong at infinity.
"""

import itertools
from collections.abc import Sequence

import sympy as sp

from verify.claims import Evidence, inconclusive
from verify.errors import Inconclusive, InputError
from verify.proofs import budget
from verify.proofs.questions import Question, require_free, several, tool
from verify.proofs.terms import Term, defined_where, sign_at, truth_at, written

TAYLOR = "Taylor's theorem"
GROWTH = "exp(y) outgrows every power of y"


@tool
def vanishes_to_order(
    f: Term, variables: Sequence[sp.Symbol], order: int, statement: str
) -> Evidence:
    """Decide whether f = O(‖variables‖^order) at the origin, where f must be analytic.

    >>> x = sp.Symbol("x", real=True)
    >>> print(vanishes_to_order(sp.log(1 + x) - x, [x], 3, "log(1 + x) = x + O(x³)"))
    refuted: it is false that log(1 + x) = x + O(x³): the remainder has the term −x²/2
    """
    variables = several(variables, "variables")
    for name in variables:
        require_free(name, sp.Reals, "the neighbourhood of 0")
    if not 0 < len(variables) == len(set(variables)):
        raise InputError(f"list at least one variable, and each once, for: {statement}.")
    if type(order) is not int or order < 1:
        raise InputError(f"the order of vanishing must be a positive int, not {order!r}.")
    origin = dict.fromkeys(variables, sp.S.Zero)
    question = Question(statement, [f], hints=[origin])
    (f,) = question.terms
    smooth = all(truth_at(condition, origin) for condition in defined_where(f, smooth=True))
    if f.free_symbols - set(variables) or not smooth:
        return inconclusive(f"the remainder is not known to be analytic at 0 in: {statement}")
    found: dict[tuple[sp.Symbol, ...], Term] = {}
    for degree in range(order):
        for chosen in itertools.combinations_with_replacement(variables, degree):
            budget.spend(degree)
            found[chosen] = budget.derivative(found[chosen[:-1]], chosen[-1]) if chosen else f
            sign = sign_at(found[chosen], origin)
            if sign is None:
                return inconclusive(f"a derivative is too close to 0 to tell whether {statement}")
            if sign:
                repeats = sp.prod(sp.factorial(chosen.count(v)) for v in variables)
                term = found[chosen].subs(origin) / repeats * sp.prod(chosen)
                return question.refuted(f": the remainder has the term {written(term)}")
    return question.proved(trusts=[TAYLOR])


def exact_limit(f: Term, y: sp.Symbol) -> Term:
    """The finite limit as y → ∞ of a term built from y and exp(y) by arithmetic and log.

    Raises ``Inconclusive`` if leading monomials do not settle it.

    >>> y = sp.Symbol("y", positive=True)
    >>> exact_limit(sp.log(1 + 4 * sp.exp(y)) - y, y)
    log(4)
    """
    require_free(y, sp.Interval.open(0, sp.oo), "the way to ∞")
    with budget.allowance():
        question = Question(f"{written(f)} has a limit", [f], hints=[{y: sp.Integer(1000)}])
        found = leading_limit(question.terms[0], y)
    if not (meant := question.proved()).verdict.holds:
        raise Inconclusive(meant.summary)
    return found


def leading_limit(f: Term, y: sp.Symbol) -> Term:
    """The work of ``limit``, on an admitted term. It also shows that f is defined for large y."""
    growth = sp.Dummy(positive=True)
    settling: dict[sp.Symbol, Term] = {}

    def leading(term: Term) -> tuple[tuple[int, int], Term]:
        """(i, j) and c such that term / (exp(y)^i · y^j) → c."""
        fraction = sp.together(term).as_numer_denom()
        for part in fraction:
            budget.pay_for_polynomial(part)
        top, bottom = (sp.Poly(part, growth, y) for part in fraction)
        (i, j), (k, m) = top.monoms()[0], bottom.monoms()[0]
        divisor = bottom.LC().subs(settling)
        if _sign(divisor) is None:
            raise Inconclusive(
                f"the leading coefficient of a denominator of {written(f)} may vanish"
            )
        return (i - k, j - m), top.LC().subs(settling) / divisor

    def rational(term: Term) -> Term:
        """The term as a rational function of exp(y), y and quantities with known limits."""
        if term == y or not term.has(y):
            return term
        if term.is_Add or term.is_Mul:
            return term.func(*map(rational, term.args))
        if term.is_Pow and term.exp.is_Integer:
            base = rational(term.base)
            # Each divisor is cleared by itself, before it can cancel.
            if term.exp < 0 and _sign(leading(base)[1]) is None:
                raise Inconclusive(f"the divisor {written(term.base)} may vanish")
            return base**term.exp
        if isinstance(term, sp.exp) and (term.args[0] / y).is_Integer:
            return growth ** (term.args[0] / y)
        if isinstance(term, sp.log):
            (i, j), coefficient = leading(rational(term.args[0]))
            if j == 0 and _sign(coefficient) == 1:
                rest = sp.Dummy(real=True)
                settling[rest] = sp.log(coefficient)
                return i * y + rest
        raise Inconclusive(f"the growth of {written(term)} is beyond this method")

    order, coefficient = leading(rational(f))
    if order > (0, 0):
        raise Inconclusive(f"{written(f)} is not known to stay bounded")
    return coefficient if order == (0, 0) else sp.S.Zero


def _sign(coefficient: Term) -> int | None:
    """1 or −1 if that is the sign for all values of the symbols, and otherwise None."""
    if not coefficient.free_symbols:
        return sign_at(coefficient, {}) or None
    return 1 if coefficient.is_positive else -1 if coefficient.is_negative else None
