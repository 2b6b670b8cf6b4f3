"""Looking up the claims that a check takes on trust, and checking those that a run left out."""

from collections.abc import Callable, Iterable
from functools import cached_property

from verify.claims import Claim, Definition
from verify.records.results import CheckResult, ClaimResult
from verify.records.verdicts import Basis, Verdict
from verify.runner import discovery
from verify.runner.gate import Ruling
from verify.runner.ledger import Ledger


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

    def result(
        self, ledger: Ledger, command: str = "", above: tuple[Claim, ...] = ()
    ) -> ClaimResult:
        """The claim's result. ``above`` are the claims that are waiting for it."""
        claim = ledger.claim

        def trusted(check: CheckResult) -> dict[str, Ruling]:
            found = {}
            for name in check.trusts:
                if lemma := self._meant(name, claim):
                    found[name] = self._ruling(lemma, (*above, claim))
            # An outline needs what the claim uses, even where it forgets to say that it trusts it.
            outline = check.verdict is Verdict.PROVED and check.basis is not Basis.KERNEL
            for name in claim.uses if outline else ():
                lemma = self._meant(name, claim)
                if lemma is not None and self._broken(lemma):
                    found[name] = self._ruling(lemma, (*above, claim))
            return found

        return ledger.result(trusted, command)

    @cached_property
    def _built_in(self) -> list[Claim]:
        return discovery.built_in_claims()

    def _meant(self, name: str, by: Claim) -> Claim | None:
        """The claim that ``by`` means by this name, if any. The paper's mean only the paper's."""
        nearest: list[Definition] = []
        if not discovery.is_built_in(by):
            beside = discovery.declared_in(by.path) if discovery.was_loaded(by) else []
            nearest = [by, *beside, *self._known]
        found = next((entry for entry in (*nearest, *self._built_in) if entry.id == name), None)
        return found if isinstance(found, Claim) else None

    def _broken(self, claim: Claim) -> bool:
        return claim in self._ledgers and self._ledgers[claim].fails

    def _ruling(self, lemma: Claim, above: tuple[Claim, ...]) -> Ruling:
        if lemma in above:
            return Ruling(Verdict.INCONCLUSIVE, None, "the argument goes round in a circle")
        here = lemma in self._ledgers and (not self._on_data or self._broken(lemma))
        found = self.result(self._ledgers[lemma] if here else self._in_general(lemma), "", above)
        return Ruling(found.verdict, found.basis, found.summary)
