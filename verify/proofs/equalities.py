"""Identities, decided by an exact normal form and refuted at a rational point."""

from collections.abc import Iterable

import sympy as sp

from verify.claims import Evidence, all_of, inconclusive
from verify.errors import InputError
from verify.numbers import against
from verify.proofs.inner_products import in_the_plane
from verify.proofs.questions import Question, attempt, several, tool
from verify.proofs.terms import Point, Term, normal_form, value_at, where


@tool
def identity(left: Term, right: Term, statement: str, *, hints: Iterable[Point] = ()) -> Evidence:
    """Decide whether two terms are equal wherever both are defined, which must be somewhere.

    >>> x = sp.Symbol("x", real=True)
    >>> print(identity(1 / (1 + sp.exp(x)), 1 - 1 / (1 + sp.exp(-x)), "the sigmoid is odd"))
    proved: the sigmoid is odd
    """
    question = Question(statement, [left, right], hints=hints)
    left, right = question.terms
    remainder = attempt(lambda: normal_form(left - right))
    if remainder == 0:
        return question.proved(question.proviso())
    point = question.counterexample(sp.Eq(left, right, evaluate=False))
    if point is None:
        form = "normal form within the budget" if remainder is None else "normal form"
        return inconclusive(f"no {form} shows that {statement}, and no point refutes it")
    one, other = (value_at(in_the_plane(side), point) for side in (left, right))
    return question.refuted(f": {against(one, other)}{where(point)}")


def identities(left: Iterable[Term], right: Iterable[Term], statement: str) -> Evidence:
    """Decide an identity of vectors, coordinate by coordinate."""
    left, right = several(left, "the left side"), several(right, "the right side")
    if not 0 < len(left) == len(right):
        raise InputError(f"the vectors must have one length, which is not 0, in: {statement}.")
    return all_of(*(identity(a, b, statement) for a, b in zip(left, right, strict=True)))
