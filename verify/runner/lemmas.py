"""Looking up the claims that a check takes on trust, and checking those that a run left out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from verify.claims import STANDING, Claim, Definition, Evidence
from verify.claims.collection import qualified
from verify.papers import PAPER
from verify.records.results import ClaimResult
from verify.records.text import listed
from verify.records.verdicts import Basis, Verdict
from verify.runner import discovery, gate
from verify.runner.gate import Ruling
from verify.runner.ledger import Ledger, Limit, takes_data

_T = TypeVar("_T")
_UNTESTED = Ruling(None, None, "")


class _Unruled(Exception):
    """Holds a lemma whose ruling is needed first."""


class Lemmas:
    """Gives the results of a run's ledgers, each limited by what it trusts.

    ``in_general`` checks a claim on its own examples. It is asked about a trusted claim that the
    run left out, or looked at only on the user's data.
    """

    def __init__(
        self,
        ledgers: Iterable[Ledger],
        in_general: Callable[[Claim], Ledger],
        neighbours: Iterable[Claim] = (),
        on_data: bool = False,
    ) -> None:
        self._ledgers = {ledger.claim: ledger for ledger in ledgers}
        self._in_general, self._on_data = in_general, on_data
        self._known = [*self._ledgers, *neighbours]
        self._rulings: dict[Claim, Ruling] = {}

    def result(self, ledger: Ledger, command: str = "") -> ClaimResult:
        """The claim's result."""
        among = self._among(ledger.claim)
        return among._settled(ledger.claim, lambda limit: ledger.result(limit, command))

    def limited(self, claim: Claim, found: Evidence) -> Evidence:
        """One of a claim's findings, as strong as what it trusts allows."""
        ruling = Ruling(found.verdict, found.basis, found.summary)
        among = self._among(claim)
        verdict, basis, summary = among._settled(claim, lambda limit: limit(ruling, found.trusts))
        return replace(found, verdict=verdict or found.verdict, basis=basis, summary=summary)

    def _among(self, claim: Claim) -> "Lemmas":
        """A claim that keeps its assumptions relies on its lemmas as written, not on variants."""
        own = self._ledgers.get(claim)
        varied = any(ledger.dropped for ledger in self._ledgers.values())
        return self._as_written if varied and not (own and own.dropped) else self

    @cached_property
    def _as_written(self) -> "Lemmas":
        kept = (ledger for ledger in self._ledgers.values() if not ledger.dropped)
        return Lemmas(kept, self._in_general, self._known, self._on_data)

    def _settled(self, claim: Claim, work: Callable[[Limit], _T]) -> _T:
        """Rule on each lemma that the work asks for, once and without recursion, and try again."""
        chain = [claim]
        while True:
            try:
                if len(chain) == 1:
                    return work(partial(self._limited, chain))
                own = self._ledgers.get(chain[-1])
                ledger = own if own and (own.fails or not self._on_data) else None
                ledger = ledger or self._in_general(chain[-1])
                found = ledger.result(partial(self._limited, chain), "")
                self._rulings[chain.pop()] = Ruling(found.verdict, found.basis, found.summary)
            except _Unruled as missing:
                chain += missing.args

    def _limited(self, chain: list[Claim], found: Ruling, trusts: Collection[str]) -> Ruling:
        claim, lemmas = chain[-1], {}
        for name in trusts:
            lemma = self._meant(name, claim)
            if isinstance(lemma, Claim):
                outside = self._outside(lemma, claim)
                title = self._titled(name, lemma) + f" without {listed(outside)}" * bool(outside)
                lemmas[title] = _UNTESTED if outside else self._ruling(lemma, chain)
            elif lemma is None and " " not in name and not discovery.is_built_in(claim):
                # It reads like an id: of a claim in a file that was not named, or misspelt.
                lemmas[name] = Ruling(Verdict.PROVED, Basis.ASSERTED, "")
        # An outline needs what its claim uses, even where it forgets to say that it trusts it.
        outline = found.verdict is Verdict.PROVED and found.basis is not Basis.KERNEL
        for name in claim.uses if outline else ():
            used = self._meant(name, claim)
            if isinstance(used, Claim) and (
                used in self._ledgers or not discovery.is_built_in(used)
            ):
                verdict = (ruling := self._ruling(used, chain)).verdict
                if verdict is None or not (verdict.holds or verdict is Verdict.INAPPLICABLE):
                    lemmas[self._titled(name, used)] = ruling
        return gate.relying(found, lemmas)

    def _outside(self, lemma: Claim, by: Claim) -> list[str]:
        """What a lemma assumes and a variant that trusts it does not.

        The two need not have the same names, since what was dropped may have implied others.
        """
        own, theirs = self._ledgers.get(by), self._ledgers.get(lemma)
        # A lemma that takes no data has the default assumptions in name only.
        bound = takes_data(lemma) or lemma.assumes != STANDING
        if not (own and own.dropped and bound):
            return []
        given = {a.name for a in by.assumes} - {*own.dropped} | {
            *(theirs.dropped if theirs else ())
        }
        return [a.name for a in lemma.assumes if a.name not in given]

    def _titled(self, name: str, lemma: Claim) -> str:
        own = self._ledgers.get(lemma)
        return f"{name} without {listed(own.dropped)}" if own and own.dropped else name

    @cached_property
    def _built_in(self) -> list[Definition]:
        return discovery.declared_in(PAPER.folder)

    def _meant(self, name: str, by: Claim) -> Definition | None:
        """The entry that ``by`` means by this name, if any. The paper's mean only the paper's."""
        nearest: list[Definition] = []
        if not discovery.is_built_in(by) and name == qualified(name):
            beside = discovery.declared_in(by.path) if discovery.was_loaded(by) else []
            nearest = [by, *beside, *self._known]
        return next((e for e in (*nearest, *self._built_in) if e.id == qualified(name)), None)

    def _ruling(self, lemma: Claim, above: list[Claim]) -> Ruling:
        if lemma in above:
            return Ruling(Verdict.INCONCLUSIVE, None, "the argument goes round in a circle")
        if lemma not in self._rulings:
            raise _Unruled(lemma)
        return self._rulings[lemma]
