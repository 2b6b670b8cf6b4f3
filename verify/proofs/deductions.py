"""Proofs whose conclusion is derived from their steps, with no outline left to the reader.

Each step establishes a comparison, which later steps may use. z3 must then derive the conclusion
from those comparisons. So a step that is needed cannot be dropped, and none can be false.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy as sp

from verify.claims import Evidence
from verify.proofs.arguments import argument
from verify.proofs.signs import nonnegative, within
from verify.proofs.smt import follows
from verify.proofs.terms import Point, Statement, Term, compared, substituted, written


@dataclass(frozen=True)
class Induction:
    """A fact about quantities that change with an index, which holds at every index.

    ``first`` gives their values at the first index, and ``following`` those at the next one.
    """

    text: str
    fact: Statement
    first: Mapping[sp.Symbol, Term]
    following: Mapping[sp.Symbol, Term]

    def checks(self, known: Sequence[Statement], hints: Sequence[Point]) -> Iterator[Evidence]:
        """The base and the step."""
        base, step = (substituted(self.fact, values) for values in (self.first, self.following))
        yield follows(base, f"{self.text}, to begin with", given=known, hints=hints)
        yield follows(step, f"{self.text}, by induction", given=[*known, self.fact], hints=hints)


@dataclass(frozen=True)
class Bound:
    """That a function of one variable is not negative on an interval, used at the point ``at``."""

    text: str
    slack: Term
    domain: sp.Interval
    cuts: Sequence[Term]
    at: Term

    @property
    def fact(self) -> Statement:
        """The inequality at the point, with each logarithm of positive factors split up."""
        (x,) = self.slack.free_symbols
        return compared(sp.expand_log(self.slack.xreplace({x: self.at})), ">=", 0)

    def checks(self, known: Sequence[Statement], hints: Sequence[Point]) -> Iterator[Evidence]:
        """The sign, and that the point is in the interval."""
        yield nonnegative(self.slack, self.domain, self.text, cuts=self.cuts)
        for side in within(self.at, self.domain):
            yield follows(
                side, f"{self.text} applies at {written(self.at)}", given=known, hints=hints
            )


Step = Induction | Bound


class Deduction:
    """Steps that have been run in order, under hypotheses that hold at every index.

    The ``hints`` offer a point at which the hypotheses and all the steps' facts hold.
    """

    def __init__(
        self, steps: Sequence[Step], given: Sequence[Statement], hints: Sequence[Point] = ()
    ) -> None:
        self._known, self._hints = list(given), hints
        self._checks: list[Evidence] = []
        for step in steps:
            checks = list(step.checks(self._known, hints))
            self._checks += checks
            if not all(check.verdict.holds for check in checks):
                break
            self._known.append(step.fact)

    def shows(self, conclusion: Statement, text: str, trusts: Sequence[str] = ()) -> Evidence:
        """``proved`` if every step held and the conclusion follows, and otherwise inconclusive."""
        derived = follows(conclusion, text, given=self._known, hints=self._hints)
        summary = derived.summary if derived.verdict.holds else text
        return argument(summary, [*self._checks, derived], trusts=trusts)
