"""Deciding a statement about t → ∞ on one case: from the expansion, confirmed on the trajectory."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from verify.claims.always import at_every_step
from verify.claims.attained import ATTAINED, attained
from verify.claims.case import Case
from verify.claims.deciding import Answer, Question, decide, exceeds
from verify.claims.evidence import Evidence, certified, earned, inapplicable, inconclusive, refuted
from verify.claims.witness import Witness, witnessed
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.language.expression import UNIT, Expression, Relation, Statement
from verify.numbers import Real, against, ball, precision, rational, rounded_up, significant
from verify.quantities import Quantity, parse_expression, parse_statement
from verify.quantities.built_in import reading_of
from verify.quantities.clock import is_adaptive
from verify.records.verdicts import Basis, Verdict
from verify.series.monomial import Monomial


def holds(
    case: Case,
    statement: str | Statement,
    rigorous: bool = False,
    *,
    quantities: Iterable[Quantity] = (),
) -> Evidence:
    """Decide a statement such as ``"angle_gap = O(1/log(t)^2)"`` for this case.

    It is ``supported`` or ``contradicted`` only if the trajectory agrees with the expansion that
    decides it, and the values of its two sides show the same. If they disagree where they should
    not, that raises ``InternalFault``. With ``rigorous``, it is ``certified`` or ``refuted``
    wherever a certificate settles it. It may name your own ``quantities``.

    >>> from verify.model import Problem
    >>> print(holds(Case(Problem("1,0;1,1")), "residual = O(1)").verdict)
    contradicted
    """
    parsed = parse_statement(statement, quantities)
    if parsed.start is not None:
        return at_every_step(case, parsed, rigorous, lambda late: _for_large_t(case, late))
    evidence = _for_large_t(case, parsed, rigorous)
    if parsed.relation is Relation.AT_MOST and evidence.verdict is Verdict.INCONCLUSIVE:
        with suppress(Inconclusive, Inapplicable):
            gap = Witness(case, case.prediction).expand(Question(parsed.right - parsed.left))
            if (found := attained(case, parsed, gap)) is not None:
                return found
    return evidence


def _for_large_t(case: Case, parsed: Statement, rigorous: bool = False) -> Evidence:
    if not (whole := parsed.left - parsed.right).uses_iterate:
        case = _expandable(case, whole)

    def formally(witness: Witness) -> Evidence:
        answer = decide(parsed, witness.expand, witness.leading_coefficient)
        sides = () if answer.true or answer.identical else (parsed.left, parsed.right)
        return _with_tightness(witness.evidence(answer, str(parsed), sides, parsed), answer)

    evidence = _judged(case, formally)
    # The clock of a divisor needs the exact ŵ, which on large data is not worth a refusal.
    idle = evidence.verdict is Verdict.INCONCLUSIVE and case.data.is_large
    if not (idle or evidence.verdict is Verdict.INAPPLICABLE) and (
        meaning := reading_of(case.problem, case.geometry, whole)
    ):
        evidence = replace(evidence, summary=f"{evidence.summary}; {meaning}")
    if rigorous and evidence.verdict is not Verdict.INAPPLICABLE:
        with suppress(Inapplicable, Inconclusive):
            return _by_certificate(case, parsed, evidence)
    return evidence


def _expandable(case: Case, expression: Expression) -> Case:
    """For an expression with no iterate in it, plain descent stands in for a run with no series."""
    with suppress(Inapplicable, Inconclusive):
        if not is_adaptive(case.problem) and case.prediction:
            return case
    loss = case.problem.loss if expression.uses("alpha") else "logistic"
    return case.variant(optimizer="gd", loss=loss, schedule=0, weight_decay=0)


def _with_tightness(found: Evidence, answer: Answer) -> Evidence:
    if not answer.identical or found.verdict is Verdict.INCONCLUSIVE:
        return found
    told = (
        f"{found.summary}; the two sides are identical{', so the bound is attained' * answer.true}"
    )
    return replace(found, summary=told, approach=ATTAINED if answer.true else None)


def _judged(case: Case, work: Callable[[Witness], Evidence]) -> Evidence:
    try:
        return witnessed(case, work)
    except Inapplicable as error:
        return replace(inapplicable(str(error)), left_open=True)
    except Inconclusive as error:
        return inconclusive(str(error))


def _by_certificate(case: Case, statement: Statement, formal: Evidence) -> Evidence:
    """Decide it again from nothing but a proof that w − Σ ŵ_m·L_m stays bounded."""
    witness = Witness(case, case.prediction)
    answer, told = witness.from_levels(statement), formal.summary
    if formal.verdict is Verdict.INCONCLUSIVE:
        witness.opinion_from_levels(statement, answer.true)
        told = str(statement) if answer.true else f"it is false that {statement}"
        told += f": {witness.bound(answer.questions[0])}"
    elif answer.true != formal.verdict.holds:
        raise InternalFault(f"the expansion and its own first terms differ on {statement}")
    certificate = case.certificate
    told += (
        f"; a certificate keeps w(t) within {rounded_up(certificate.bound)} of Σ ŵ_m·L_m(t) plus a "
        f"constant for every t ≥ {certificate.start}"
    )
    found = (certified if answer.true else refuted)(told, span=f"every t ≥ {certificate.start}")
    return earned(replace(found, approach=formal.approach), Basis.CHECKER_AND_SERIES)


def leading_term_is(
    case: Case,
    expression: str | Quantity | Expression,
    exponents: Sequence[object],
    coefficient: Real,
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
    claim = f"{parsed} = ({significant(coefficient, 10)} + o(1))*({monomial})"

    def formally(witness: Witness) -> Evidence:
        question = Question(parsed, monomial)
        expansion = witness.expand(question)
        with precision(case.prediction.working_digits):
            claimed = ball(coefficient)
            actual: Real | None = None
            if exceeds(expansion, monomial, strictly=True):
                true = False
            elif not expansion.terms:
                # A coefficient that cancels, proved or not, is tested like any other ball.
                true = claimed.overlaps(dict(expansion.cancelled).get(monomial, ball(0)))
            else:
                exact = expansion.terms[0].coefficient
                if isinstance(exact, Fraction) and isinstance(coefficient, Fraction | int):
                    true, actual = exact == coefficient, exact
                else:
                    question = Question(parsed, monomial, exact is None and claimed.contains(0))
                    actual = witness.leading_coefficient(question)
                    true = claimed.overlaps(actual)
        # The second opinion is on the order, and on the size of whatever term leads.
        path_decides = bool(expansion.cancelled) or question.as_bound
        relation = Relation.BIG_O if path_decides else Relation.LITTLE_O
        order = Statement(parsed, relation, _product(monomial), claim)
        found = witness.evidence(Answer(true, (question,)), claim, () if true else (parsed,), order)
        fine = abs(claimed) / 10**9  # The ten digits that are printed cannot show less.
        if found.verdict.fails and actual is not None and abs(claimed - ball(actual)) < fine:
            told = f"{found.summary}; its coefficient is off: {against(coefficient, actual)}"
            return replace(found, summary=told)
        return found

    return _judged(case, formally)


def _product(monomial: Monomial) -> Expression:
    product, clock = UNIT, Expression("t")
    for exponent in monomial.exponents:
        power = Expression("^", (clock, Expression("number", value=rational(exponent))))
        product, clock = Expression("*", (product, power)), Expression("log", (clock,))
    return replace(product, text=str(monomial))
