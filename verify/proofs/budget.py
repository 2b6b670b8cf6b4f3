"""A limit on the work of each tool. Work is counted, so a verdict does not depend on the machine.

The unit is z3's own. Sympy cannot be stopped part way, so its work is estimated from the shape of
a term, and paid for in advance.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import sympy as sp

from verify.errors import Inconclusive

BUDGET = 10_000_000
"""A few seconds. A tool has this much to seek a proof, and as much again to seek a refutation."""

BALL_OPERATION = 25
SYMPY_OPERATION = 500
MAX_DEGREE = 100
"""To tell the sign of a polynomial, sympy may isolate its roots, and does not say when."""

_left: ContextVar[float] = ContextVar("work left", default=math.inf)


class OutOfBudget(Inconclusive):
    """The next piece of work costs more than is left."""


@contextmanager
def allowance() -> Iterator[None]:
    """Give the block a budget of its own."""
    token = _left.set(BUDGET)
    try:
        yield
    finally:
        _left.reset(token)


def spend(units: float) -> None:
    """Pay for work, or raise ``OutOfBudget``."""
    if units > _left.get():
        raise OutOfBudget("the budget of work ran out")
    _left.set(_left.get() - units)


def parts(term: sp.Basic, price: int = BALL_OPERATION) -> Iterator[sp.Basic]:
    """Every subterm, each at a price."""
    for part in sp.preorder_traversal(term):
        spend(price)
        yield part


def require_modest_degree(term: sp.Expr) -> int:
    """Bound the degree of a term in its symbols, or raise if a subterm's may pass the limit."""
    degrees = [require_modest_degree(part) for part in term.args]
    if term.is_Pow and term.exp.is_Rational:
        degree = degrees[0] * abs(term.exp.p) // term.exp.q
    else:
        degree = sum(degrees) if term.is_Mul else max(degrees, default=int(term.is_Symbol))
    if degree > MAX_DEGREE:
        raise OutOfBudget(f"a degree above {MAX_DEGREE} is past the budget of work")
    return int(degree)


def expand(term: sp.Expr) -> sp.Expr:
    """Multiply a term out."""
    _shape(term)
    return sp.expand(term)


def pay_for_polynomial(term: sp.Expr) -> None:
    """Pay for writing a term as a dense polynomial, and for factoring that."""
    monomials, degree = _shape(term)
    spend(BALL_OPERATION * monomials * degree**2)


def derivative(term: sp.Expr, name: sp.Symbol) -> sp.Expr:
    """Differentiate a term. The product rule copies a product once for each of its factors."""
    for part in parts(term, SYMPY_OPERATION):
        spend(SYMPY_OPERATION * len(part.args) ** (1 + part.is_Mul))
    return term.diff(name)


def _shape(term: sp.Expr) -> tuple[int, int]:
    """Pay for multiplying a term out, and bound the number of monomials and the degree."""
    if not term.args:
        return 1, int(not term.is_Rational)
    counts, degrees = zip(*map(_shape, term.args), strict=True)
    count, degree = 1, 1
    if term.is_Add:
        count, degree = sum(counts), max(degrees)
    elif term.is_Mul:
        count, degree = math.prod(counts), sum(degrees)
    elif term.is_Pow or isinstance(term, sp.exp):
        exponents = [part.as_coeff_Mul()[0] for part in sp.Add.make_args(term.args[-1])]
        degree = max(1, degrees[0]) * sum(max(abs(x.p), x.q) for x in exponents)
        if term.is_Pow and counts[0] > 1:
            power = int(abs(term.exp.as_coeff_Add()[0]))
            spend(power)
            count = math.comb(counts[0] + power - 1, power)
    spend(SYMPY_OPERATION * count)
    return count, degree
