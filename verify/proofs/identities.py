"""Identities, decided by an exact normal form and refuted at a rational point."""

from collections.abc import Iterable

import sympy as sp

from verify.claims import Evidence, all_of, inconclusive, proved, refuted
from verify.numbers import significant
from verify.proofs.terms import Term, counterexample, exact, normal_form, value_at, where
from verify.proofs.vectors import in_the_plane


def identity(left: Term, right: Term, statement: str) -> Evidence:
    """Decide whether two terms are equal wherever both are defined.

    >>> x = sp.Symbol("x", real=True)
    >>> print(identity(1 / (1 + sp.exp(x)), 1 - 1 / (1 + sp.exp(-x)), "the sigmoid is odd"))
    proved: the sigmoid is odd
    """
    left, right = exact(left), exact(right)
    if normal_form(left - right) == 0:
        return proved(statement)
    left, right = in_the_plane(left), in_the_plane(right)
    point = counterexample(sp.Eq(left, right, evaluate=False))
    if point is None:
        return inconclusive(f"no normal form shows that {statement}, and no point refutes it")
    one, other = (significant(value_at(side, point), 10) for side in (left, right))
    return refuted(f"it is false that {statement}: {one} against {other}{where(point)}")


def identities(left: Iterable[Term], right: Iterable[Term], statement: str) -> Evidence:
    """Decide an identity of vectors, coordinate by coordinate."""
    return all_of(*(identity(a, b, statement) for a, b in zip(left, right, strict=True)))
