"""Deciding a statement about t → ∞ on one case: from the expansion, confirmed on the trajectory."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.asymptotics import (
    Expansion,
    Expression,
    Monomial,
    Statement,
    parse_expression,
    parse_statement,
)
from verify.asymptotics.expression import Relation
from verify.asymptotics.formula import enclosure
from verify.asymptotics.monomial import ONE
from verify.claims.case import Case
from verify.claims.confirm import Confirmation, Outcome, confirm
from verify.claims.evidence import (
    Evidence,
    certified,
    contradicted,
    inapplicable,
    inconclusive,
    refuted,
    supported,
)
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.numbers import Ball, Real, Vector, ball, precision, rational, rounded_up, significant
from verify.records.verdicts import Verdict


@dataclass(frozen=True)
class _Question:
    """The leading term of an expression, unless it is smaller than ``floor``."""

    expression: Expression
    floor: Monomial | None = None
    as_bound: bool = False
    upper: bool = False
    """Whether only an upper bound rests on the term, so that ``as_bound`` will do if need be."""


@dataclass(frozen=True)
class _Answer:
    """What the expansions say, and which of them that rests on."""

    true: bool
    questions: tuple[_Question, ...]


_Expand = Callable[[_Question], Expansion]


def holds(case: Case, statement: str | Statement, rigorous: bool = False) -> Evidence:
    """Decide a statement such as ``"angle_gap = O(1/log(t)^2)"`` for this case.

    It is ``supported`` or ``contradicted`` only if the trajectory agrees with the expansion that
    decides it. If the two disagree, one of them is wrong, and that raises ``InternalFault``.
    With ``rigorous``, it is ``certified`` or ``refuted`` wherever a certificate settles it.

    >>> from verify.model import Problem
    >>> print(holds(Case(Problem("1,0;1,1")), "residual = O(1)").verdict)
    contradicted
    """
    parsed = parse_statement(statement)
    witness = _Witness(case)
    try:
        answer = _decide(parsed, witness.expand, witness.leading_coefficient)
        sides = () if answer.true else (parsed.left, parsed.right)
        evidence = witness.evidence(answer, str(parsed), sides)
    except Inapplicable as error:
        return inapplicable(str(error))
    except Inconclusive as error:
        return inconclusive(str(error))
    if rigorous:
        with suppress(Inapplicable, Inconclusive):
            return _by_certificate(case, parsed, answer.true, evidence)
    return evidence


def _by_certificate(case: Case, statement: Statement, true: bool, formal: Evidence) -> Evidence:
    """Decide it again from nothing but a proof that w − Σ ŵ_m·L_m stays bounded."""

    def bound(question: _Question) -> Expansion:
        return case.prediction.bound(question.expression, question.floor)

    answer = _decide(statement, bound, lambda question: enclosure(bound(question).terms[0].formula))
    if answer.true != true:
        raise InternalFault(f"the expansion and its own first terms differ on {statement}")
    certificate = case.certificate
    basis = (
        f"a certificate keeps w(t) within {rounded_up(certificate.bound)} of Σ ŵ_m·L_m(t) plus a "
        f"constant for every t ≥ {certificate.start}"
    )
    if formal.verdict is Verdict.INCONCLUSIVE:
        told = str(statement) if true else f"it is false that {statement}"
        told += f": {bound(answer.questions[0])}"
    else:
        told = formal.summary
    return (certified if true else refuted)(
        f"{told}; {basis}", span=f"every t ≥ {certificate.start}"
    )


def leading_term_is(
    case: Case, expression: str | Expression, exponents: Sequence[object], coefficient: Real
) -> Evidence:
    """Decide whether expression = (coefficient + o(1))·t^e₀·(log t)^e₁⋯, so that 0 means little-o.

    A ball stands for any number in it. If the true coefficient depends on the path, its value is
    measured on the trajectory.

    >>> from verify.model import Problem
    >>> case = Case(Problem("1,0;0,2", step=1))
    >>> print(leading_term_is(case, "loss", [-1], Fraction(5, 4)).verdict)
    supported
    """
    parsed, monomial = parse_expression(expression), Monomial(*map(rational, exponents))
    witness, question = _Witness(case), _Question(parsed, monomial)
    try:
        expansion = witness.expand(question)
        with precision(case.prediction.working_digits):
            claimed = ball(coefficient)
            if _exceeds(expansion, monomial, strictly=True):
                true = False
            elif not expansion.terms:
                # A coefficient that cancels, proved or not, is tested like any other ball.
                true = claimed.overlaps(dict(expansion.cancelled).get(monomial, ball(0)))
            else:
                exact = expansion.terms[0].coefficient
                if isinstance(exact, Fraction) and isinstance(coefficient, Fraction | int):
                    true = exact == coefficient
                else:
                    question = _Question(parsed, monomial, exact is None and claimed.contains(0))
                    true = claimed.overlaps(witness.leading_coefficient(question))
        claim = f"{parsed} = ({significant(coefficient, 10)} + o(1))*({monomial})"
        return witness.evidence(_Answer(true, (question,)), claim, () if true else (parsed,))
    except Inapplicable as error:
        return inapplicable(str(error))
    except Inconclusive as error:
        return inconclusive(str(error))


def _decide(
    statement: Statement, expand: _Expand, coefficient: Callable[[_Question], Ball]
) -> _Answer:
    """Raises ``Inconclusive`` if the expansions do not go far enough."""
    left, relation, right = statement.left, statement.relation, statement.right
    if relation is Relation.LIMIT:
        gap = _Question(left - right, ONE)
        return _Answer(not _exceeds(expand(gap), ONE, strictly=False), (gap,))
    if relation is Relation.AT_MOST:
        gap = _Question(right - left)
        return _Answer(_order(expand(gap)) is None or _is_positive(coefficient(gap), gap), (gap,))
    if relation is Relation.OMEGA:
        return _bounded(right, left, expand, strictly=False)
    if relation is Relation.THETA:
        above = _bounded(left, right, expand, strictly=False)
        if not above.true:
            return above
        below = _bounded(right, left, expand, strictly=False)
        return _Answer(
            below.true, (_Question(left), _Question(right)) if below.true else below.questions
        )
    if relation is Relation.EQUIVALENT:
        answer = _bounded(left - right, right, expand, strictly=True)
        return _Answer(answer.true, (*answer.questions, _Question(left, answer.questions[0].floor)))
    return _bounded(left, right, expand, strictly=relation is Relation.LITTLE_O)


def _bounded(small: Expression, large: Expression, expand: _Expand, strictly: bool) -> _Answer:
    """Whether small = O(large), or ``strictly``, o(large)."""
    if not small.uses_iterate and large.uses_iterate:
        # A quantity far smaller than the formula need not have its leading term found.
        scale = _order(expand(_Question(small)))
        if scale is None:
            return _Answer(True, (_Question(small),))
        bound = _Question(large, scale)
        return _Answer(_exceeds(expand(bound), scale, strictly), (bound,))
    scale = _order(expand(_Question(large)))
    if scale is None:
        return _Answer(
            _order(expand(_Question(small))) is None, (_Question(small), _Question(large))
        )
    true = not _exceeds(expand(_Question(small, scale)), scale, strictly=not strictly)
    unknown = true and any(
        term.coefficient is None for term in expand(_Question(small, scale)).terms
    )
    return _Answer(true, (_Question(small, scale, as_bound=unknown, upper=true), _Question(large)))


def _order(expansion: Expansion) -> Monomial | None:
    """The monomial of the leading term, or None for exactly zero."""
    if expansion.cancelled or (not expansion.terms and expansion.remainder is not None):
        raise Inconclusive(f"no leading term was found: {expansion.in_words()}")
    return expansion.terms[0].monomial if expansion.terms else None


def _exceeds(expansion: Expansion, scale: Monomial, strictly: bool) -> bool:
    """Whether the quantity has at least the order of ``scale``, or ``strictly``, a higher one."""

    def reaches(monomial: Monomial | None) -> bool:
        if monomial is not None and (monomial / scale).in_doubt:
            raise Inconclusive(f"the exponents of {monomial} and {scale} cannot be told apart")
        return monomial is not None and (monomial > scale if strictly else monomial >= scale)

    if expansion.terms and reaches(expansion.terms[0].monomial):
        return True
    if reaches(expansion.remainder) or any(reaches(m) for m, _ in expansion.cancelled):
        raise Inconclusive(
            f"the expansion does not reach the order of {scale}: {expansion.in_words()}"
        )
    return False


def _is_positive(coefficient: Ball, question: _Question) -> bool:
    if coefficient.contains(0):
        raise Inconclusive(
            f"the sign of {question.expression} depends on the path, and was not resolved"
        )
    return bool(coefficient > 0)


class _Witness:
    """The expansions of one case, and their confirmations."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._confirmed: dict[_Question, Confirmation] = {}

    def expand(self, question: _Question) -> Expansion:
        return self._case.prediction.expand(question.expression, 1, question.floor)

    def _compared(self, question: _Question) -> Confirmation:
        case = self._case
        if question not in self._confirmed:
            self._confirmed[question] = confirm(
                case.prediction,
                case.trajectory,
                question.expression,
                1,
                down_to=question.floor,
                as_bound=question.as_bound,
                sharper=lambda digits: case.variant(digits=digits).trajectory,
            )
        found = self._confirmed[question]
        if found.outcome is Outcome.DISAGREES:
            raise InternalFault(f"the trajectory disagrees with {found.expansion}: {found.reason}")
        return found

    def confirmed(self, question: _Question) -> Confirmation:
        """Raises unless the trajectory agrees."""
        found = self._compared(question)
        if found.outcome is Outcome.UNDECIDED:
            found = self._through_levels(question) or self._as_upper_bound(question) or found
        if found.outcome is Outcome.UNDECIDED:
            raise Inconclusive(f"the trajectory cannot confirm {found.expansion}: {found.reason}")
        return found

    def _through_levels(self, question: _Question) -> Confirmation | None:
        """Test the growth of the levels instead, if the leading term follows from that alone.

        A huge constant can hide the leading term of a quantity at every horizon within reach.
        """
        try:
            bound = self._case.prediction.bound(question.expression, question.floor)
        except Inconclusive:
            return None
        if not bound.terms or bound.cancelled:
            return None
        # The deepest logarithm in the term, or in its remainder, names the last level involved.
        scales = (bound.terms[0].monomial, bound.remainder or ONE)
        needed = max(1, *(len(monomial.exponents) - 1 for monomial in scales))
        levels = self._case.geometry.levels[:needed]
        for level in levels:
            found = self._compared(_Question(_along(level.w_hat)))
            if found.outcome is not Outcome.AGREES:
                return None
        reason = (
            "although that term does not yet lead at any horizon within reach, it follows from "
            f"the growth of w along each ŵ_m up to m = {len(levels)}, and there {found.reason}"
        )
        return replace(found, expansion=self.expand(question), reason=reason)

    def _as_upper_bound(self, question: _Question) -> Confirmation | None:
        """Test only that the iterates grow no faster than the expansion and its remainder."""
        if not question.upper:
            return None
        found = self._compared(replace(question, as_bound=True))
        if found.outcome is not Outcome.AGREES:
            return None
        reason = f"as an upper bound only, since later terms still hide that one, {found.reason}"
        return replace(found, reason=reason)

    def leading_coefficient(self, question: _Question) -> Ball:
        term = self.expand(question).terms[0]
        if term.coefficient is None:
            return self.confirmed(question).coefficients[0]
        return enclosure(term.formula)

    def evidence(
        self, answer: _Answer, statement: str, explained: Sequence[Expression]
    ) -> Evidence:
        """Confirm what the answer rests on. Add the leading terms of ``explained``."""
        tested = [x for x in dict.fromkeys(answer.questions) if x.expression.uses_iterate]
        try:
            found = list(map(self.confirmed, tested))
        except Inconclusive as error:
            fate = "holds" if answer.true else "fails"
            return inconclusive(f"by the expansion alone, {statement} {fate}, but {error}")
        told = {x.expansion.expression: x for x in found}
        for side in explained:
            if side.uses_iterate and not (side in told and told[side].expansion.terms):
                with suppress(Inconclusive):
                    told[side] = self.confirmed(_Question(side))
        if found:
            facts = "; ".join(map(_in_words, told.values()))
        else:
            facts = "; ".join(str(self.expand(_Question(x.expression))) for x in answer.questions)
        return (supported if answer.true else contradicted)(
            f"{statement}: {facts}" if answer.true else f"it is false that {statement}: {facts}",
            span=found[0].span if found else "",
            digits=max((x.digits for x in found if x.digits != self._case.digits), default=None),
        )


def _along(direction: Vector) -> Expression:
    """The inner product of w with a vector."""
    parts = [
        Expression("*", (Expression("number", value=x), Expression("w", value=Fraction(i))))
        for i, x in enumerate(direction)
        if x
    ]
    while len(parts) > 1:
        parts = [*parts[2:], Expression("+", (parts[0], parts[1]))]
    return replace(parts[0], text="w along a level")


def _in_words(found: Confirmation) -> str:
    expansion, measured = found.expansion, ""
    if found.measured_at is not None:
        measured = f" with the coefficient measured as {significant(found.coefficients[0], 6)}"
    return f"{expansion.in_words()}{measured}, and {found.reason}"
