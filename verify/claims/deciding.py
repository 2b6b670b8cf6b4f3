"""What the leading terms of expansions say about a statement. No trajectory is looked at."""

from collections.abc import Callable
from dataclasses import dataclass

from verify.errors import Inconclusive
from verify.language.expression import UNIT, Expression, Relation, Statement
from verify.numbers import Ball
from verify.prediction.expansion import Expansion
from verify.series.monomial import ONE, Monomial


@dataclass(frozen=True)
class Question:
    """The leading term of an expression, unless it is smaller than ``floor``."""

    expression: Expression
    floor: Monomial | None = None
    as_bound: bool = False
    upper: bool = False
    """Whether only an upper bound rests on the term, so that ``as_bound`` will do if need be."""


@dataclass(frozen=True)
class Answer:
    """What the expansions say, and which of them that rests on."""

    true: bool
    questions: tuple[Question, ...]
    identical: bool = False
    """Whether the two sides of an inequality are one function for large t."""


_Expand = Callable[[Question], Expansion]


def decide(
    statement: Statement, expand: _Expand, coefficient: Callable[[Question], Ball]
) -> Answer:
    """Raises ``Inconclusive`` if the expansions do not go far enough."""
    left, relation, right = statement.left, statement.relation, statement.right
    if relation is Relation.LIMIT:
        gap = Question(left - right, ONE)
        return Answer(not exceeds(expand(gap), ONE, strictly=False), (gap,))
    if relation is Relation.AT_MOST:
        gap = Question(right - left)
        if _order(expand(gap)) is None:
            return Answer(not statement.strict, (gap,), identical=True)
        return Answer(_is_positive(coefficient(gap), gap), (gap,))
    if relation is Relation.CONVERGES:
        return _converges(left, expand)
    if relation is Relation.OMEGA:
        return _bounded(right, left, expand, strictly=False)
    if relation is Relation.THETA:
        above = _bounded(left, right, expand, strictly=False)
        if not above.true:
            return above
        below = _bounded(right, left, expand, strictly=False)
        return Answer(
            below.true, (Question(left), Question(right)) if below.true else below.questions
        )
    if relation is Relation.EQUIVALENT:
        answer = _bounded(left - right, right, expand, strictly=True)
        return Answer(answer.true, (*answer.questions, Question(left, answer.questions[0].floor)))
    return _bounded(left, right, expand, strictly=relation is Relation.LITTLE_O)


def _converges(subject: Expression, expand: _Expand) -> Answer:
    """A bounded series converges if its remainder tends to 0."""
    answer = _bounded(subject, UNIT, expand, strictly=False)
    found = expand(answer.questions[0])
    if answer.true and found.remainder is not None and found.remainder >= ONE:
        raise Inconclusive(f"the expansion shows only that it is bounded: {found.in_words()}")
    return Answer(answer.true, answer.questions[:1])


def _bounded(small: Expression, large: Expression, expand: _Expand, strictly: bool) -> Answer:
    """Whether small = O(large), or ``strictly``, o(large)."""
    if not small.uses_iterate and large.uses_iterate:
        # A quantity far smaller than the formula need not have its leading term found.
        scale = _order(expand(Question(small)))
        if scale is None:
            return Answer(True, (Question(small),))
        bound = Question(large, scale)
        return Answer(exceeds(expand(bound), scale, strictly), (bound,))
    scale = _order(expand(Question(large)))
    if scale is None:
        return Answer(_order(expand(Question(small))) is None, (Question(small), Question(large)))
    true = not exceeds(expand(Question(small, scale)), scale, strictly=not strictly)
    unknown = true and any(
        term.coefficient is None for term in expand(Question(small, scale)).terms
    )
    return Answer(true, (Question(small, scale, as_bound=unknown, upper=true), Question(large)))


def _order(expansion: Expansion) -> Monomial | None:
    """The monomial of the leading term, or None for exactly zero."""
    if expansion.cancelled or (not expansion.terms and expansion.remainder is not None):
        raise Inconclusive(f"no leading term was found: {expansion.in_words()}")
    return expansion.terms[0].monomial if expansion.terms else None


def exceeds(expansion: Expansion, scale: Monomial, strictly: bool) -> bool:
    """Whether the quantity has at least the order of ``scale``, or ``strictly``, a higher one."""

    def reaches(monomial: Monomial | None) -> bool:
        return monomial is not None and (monomial > scale if strictly else monomial >= scale)

    if expansion.terms and reaches(expansion.terms[0].monomial):
        return True
    if reaches(expansion.remainder) or any(reaches(m) for m, _ in expansion.cancelled):
        raise Inconclusive(
            f"the expansion does not reach the order of {scale}: {expansion.in_words()}"
        )
    return False


def _is_positive(coefficient: Ball, question: Question) -> bool:
    if coefficient.contains(0):
        raise Inconclusive(
            f"the sign of {question.expression} depends on the path, and was not resolved"
        )
    return bool(coefficient > 0)
