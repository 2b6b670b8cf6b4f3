"""Whether the iterates bear out what the expansions say: their provisos, terms and verdicts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from flint import arb

from verify.claims import opinion
from verify.claims.case import Case
from verify.claims.confirm import Confirmation, Outcome, confirm
from verify.claims.deciding import Answer, Question, decide
from verify.claims.evidence import Evidence, contradicted, inconclusive, supported
from verify.claims.leading import has_set_in
from verify.claims.opinion import Doubt, Size
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.language.expression import UNIT, Expression, Statement
from verify.model import Horizon
from verify.numbers import Ball, Vector, ball, balls, precision, significant
from verify.prediction.expansion import Expansion, Proviso
from verify.prediction.lowering import linear_in_w
from verify.prediction.prediction import Prediction
from verify.quantities import BUILT_IN
from verify.quantities.clock import extra_digits, late
from verify.quantities.point import Point
from verify.series.formula import enclosure
from verify.series.monomial import ONE, Monomial, largest

Value = TypeVar("Value")

_MOST_EXTRA_DIGITS = 3000


class Uncleared(Inconclusive):
    """The trajectory cannot show that a proviso of an expansion holds."""


def witnessed(case: Case, work: Callable[["Witness"], Value]) -> Value:
    """Do some work with a case's expansions; or if a proviso stays open, with cautious ones."""
    try:
        return work(Witness(case, case.prediction))
    except Uncleared:
        with suppress(Inconclusive):
            return work(Witness(case, case.prediction.cautious))
        raise


class Witness:
    """The expansions of one case, and their confirmations."""

    def __init__(self, case: Case, prediction: Prediction) -> None:
        self._case, self._prediction = case, prediction
        self._confirmed: dict[Question, Confirmation] = {}
        self._expanded: dict[Question, Expansion] = {}

    def expand(self, question: Question) -> Expansion:
        """The leading term. It is handed out only once its provisos are cleared."""
        key = Question(question.expression, question.floor)
        if key not in self._expanded:
            found = self._prediction.expand(question.expression, 1, question.floor)
            for proviso in found.provisos:
                self._clear(proviso, question.expression)
            self._expanded[key] = found
        return self._expanded[key]

    def _clear(self, proviso: Proviso, user: Expression) -> None:
        found = self._compared(Question(proviso.subject))
        if found.outcome is not Outcome.AGREES or not found.coefficients:
            raise Uncleared(f"the trajectory cannot show that {proviso}: {found.reason}")
        if proviso.positive and not found.coefficients[0] > 0:
            raise Inapplicable(
                f"{user} has no value here: {proviso.subject} is negative for large t"
            )

    def bound(self, question: Question) -> Expansion:
        """The leading term, as far as it follows from w = Σ ŵ_m·L_m + O(1) alone."""
        return self._prediction.bound(question.expression, question.floor)

    def from_levels(self, statement: Statement) -> Answer:
        """Decide a statement from w = Σ ŵ_m·L_m + O(1) alone."""
        return decide(statement, self.bound, lambda q: enclosure(self.bound(q).terms[0].formula))

    def _compared(self, question: Question) -> Confirmation:
        case = self._case
        if question not in self._confirmed:
            self._confirmed[question] = confirm(
                self._prediction,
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

    def confirmed(self, question: Question) -> Confirmation:
        """Raises unless the trajectory agrees."""
        found = self._compared(question)
        if found.outcome is Outcome.UNDECIDED:
            found = self._through_levels(question) or self._as_upper_bound(question) or found
        if found.outcome is Outcome.UNDECIDED:
            raise Inconclusive(f"the trajectory cannot confirm {found.expansion}: {found.reason}")
        return found

    def _through_levels(self, question: Question) -> Confirmation | None:
        """Test the growth of the levels instead, if the leading term follows from that alone.

        A huge constant can hide the leading term of a quantity at every horizon within reach.
        """
        try:
            bound = self.bound(question)
        except Inconclusive:
            return None
        if not bound.terms or bound.cancelled:
            return None
        # The deepest logarithm in the term, or in its remainder, names the last level involved.
        scales = (bound.terms[0].monomial, bound.remainder or ONE)
        deepest, clock = max(len(x.exponents) - 1 for x in scales), self._prediction.clock
        levels = self._case.geometry.levels
        levels = levels[: max(1, deepest + 1 - clock.first[0].k)]
        for level in levels:
            found = self._compared(Question(_along(level.w_hat)))
            if found.outcome is not Outcome.AGREES:
                return None
        reason = (
            "although that term does not yet lead at any horizon within reach, it follows from "
            f"the growth of w along each ŵ_m up to m = {len(levels)}, and there {found.reason}"
        )
        return replace(found, expansion=self.expand(question), reason=reason)

    def _as_upper_bound(self, question: Question) -> Confirmation | None:
        """Test only that the iterates grow no faster than the expansion and its remainder."""
        if not question.upper:
            return None
        found = self._compared(replace(question, as_bound=True))
        if found.outcome is not Outcome.AGREES:
            return None
        reason = f"as an upper bound only, since later terms still hide that one, {found.reason}"
        return replace(found, reason=reason)

    def leading_coefficient(self, question: Question) -> Ball:
        term = self.expand(question).terms[0]
        if term.coefficient is None:
            return self.confirmed(question).coefficients[0]
        return enclosure(term.formula)

    def second_opinion(self, statement: Statement, answer: Answer) -> str:
        """Raise unless the values of the two sides show the answer. Return any caveat."""
        digits = max([self._case.digits, *(found.digits for found in self._confirmed.values())])
        run = self._case.variant(digits=digits)
        try:
            self._ask(statement, answer, self.expand, run.w)
        except Doubt:
            if self._prediction.in_balls:
                raise
            # The offset is bounded only if the run does follow the first level.
            first = Question(_along(self._case.geometry.w_hat))
            if self._compared(first).outcome is Outcome.AGREES:
                with suppress(Inconclusive):
                    return self.opinion_from_levels(statement, answer.true)
            raise
        return ""

    def opinion_from_levels(self, statement: Statement, true: bool) -> str:
        """An answer that holds for any bounded offset can be tested where the offset is 0."""
        answer = self.from_levels(statement)
        if answer.true != true:
            raise InternalFault(f"the expansion and its own first terms differ on {statement}")
        self._ask(statement, answer, self.bound, self._on_the_levels)
        return "the offset hides that within reach, so the two sides were compared without it"

    def _on_the_levels(self, t: Horizon) -> list[Ball]:
        geometry, rate = self._case.geometry, ball(self._prediction.solver.recurrence.rate)
        w = balls(geometry.off_data(self._case.problem.init))
        for m, level in enumerate(geometry.levels, start=1):
            length = self._prediction.clock.growth(m, t) / rate
            w = tuple(x + ball(y) * length if y else x for x, y in zip(w, level.w_hat, strict=True))
        return list(w)

    def _ask(
        self,
        statement: Statement,
        answer: Answer,
        expand: Callable[[Question], Expansion],
        iterate: Callable[[Horizon], Sequence[Ball]],
    ) -> None:
        case, whole = self._case, statement.left - statement.right

        @cache
        def values(t: Horizon) -> Point | None:
            try:
                w = iterate(t) if whole.uses_iterate else ()
                return Point(case.problem, w, t, lambda: case.geometry, BUILT_IN, iterate)
            except Inconclusive:
                return None

        def value(expression: Expression, t: Horizon) -> Ball:
            found = values(t)
            return arb("nan") if found is None else found.of(expression)

        def size(expression: Expression) -> Size:
            asked = [x for x in answer.questions if x.expression == expression]
            if expression == UNIT:
                return Size(lambda t: arb(1), arb(1))
            question = max(asked, key=lambda x: len(expand(x).terms), default=Question(expression))
            return self._size(expand(question), self._confirmed.get(question))

        numbers = (leaf.value for leaf in whole.leaves())
        bits = sum(x.numerator.bit_length() + x.denominator.bit_length() for x in numbers)
        digits = self._prediction.working_digits + min(bits // 3, _MOST_EXTRA_DIGITS)
        last = late(case.problem)[1] if whole.uses_iterate else opinion.USUAL[0]
        attempts = opinion.within(last, whole.uses("change"))
        for horizons in attempts:
            values.cache_clear()
            with precision(digits + 2 * extra_digits(case.problem, horizons[0])):
                try:
                    opinion.second_opinion(statement, answer.true, size, value, horizons)
                    return
                except Doubt as doubt:
                    if horizons is not attempts[-1]:
                        continue
                    if doubt.lasting_at and self._should_lead(statement, doubt.lasting_at):
                        raise InternalFault(f"the expansion is wrong: {doubt}") from None
                    raise

    @staticmethod
    def _size(expansion: Expansion, measured: Confirmation | None) -> Size:
        if not expansion.terms:
            rest = largest([expansion.remainder, *(m for m, _ in expansion.cancelled)])
            return Size(None if rest is None else partial(_order_at, rest))
        term = expansion.terms[0]
        x = arb(0) if term.coefficient is None else enclosure(term.formula)
        if term.coefficient is None and measured and measured.outcome is Outcome.AGREES:
            x = measured.coefficients[0]
        return Size(partial(_order_at, term.monomial), None if x.contains(0) else x)

    def _should_lead(self, statement: Statement, t: Horizon) -> bool:
        """For a quantity of the iterate that is for ``confirm``, which knows what has settled."""
        sides = opinion.compared(statement)
        return all(not x.uses_iterate and has_set_in(self._prediction, x, t) for x in sides)

    def evidence(
        self, answer: Answer, statement: str, explained: Sequence[Expression], asked: Statement
    ) -> Evidence:
        """Confirm what the answer rests on. Add the leading terms of ``explained``.

        The second opinion is on ``asked``, which the answer's questions must decide.
        """
        tested = [x for x in dict.fromkeys(answer.questions) if x.expression.uses_iterate]
        try:
            found = list(map(self.confirmed, tested))
            caveat = self.second_opinion(
                asked, decide(asked, self.expand, self.leading_coefficient)
            )
        except Uncleared:
            raise
        except Inconclusive as error:
            if any(term.coefficient is None for x in tested for term in self.expand(x).terms):
                return inconclusive(f"{statement} turns on a constant of the path, and {error}")
            fate = "holds" if answer.true else "fails"
            return inconclusive(f"by the expansion alone, {statement} {fate}, but {error}")
        told = {x.expansion.expression: x for x in found}
        for side in explained:
            if side.uses_iterate and not (side in told and told[side].expansion.terms):
                with suppress(Inconclusive):
                    told[side] = self.confirmed(Question(side))
        if found:
            facts = "; ".join(map(_in_words, told.values()))
        else:
            facts = "; ".join(str(self.expand(Question(x.expression))) for x in answer.questions)
        facts += f"; {caveat}" if caveat else ""
        return (supported if answer.true else contradicted)(
            f"{statement}: {facts}" if answer.true else f"it is false that {statement}: {facts}",
            span=found[0].span if found else "",
            digits=max((x.digits for x in found if x.digits != self._case.digits), default=None),
        )


def _order_at(monomial: Monomial, t: Horizon) -> Ball:
    """Its value; or, while one of its logarithms is still negative, its size."""
    value = monomial.at(t)
    return value if value.is_finite() else monomial.size_at(t)


def _along(direction: Vector) -> Expression:
    """The inner product of w with a vector."""
    return replace(linear_in_w(direction), text="w along a level")


def _in_words(found: Confirmation) -> str:
    expansion, measured = found.expansion, ""
    if found.measured_at is not None and not found.coefficients[0].contains(0):
        measured = f" with the coefficient measured as {significant(found.coefficients[0], 6)}"
    return f"{expansion.in_words()}{measured}, and {found.reason}"
