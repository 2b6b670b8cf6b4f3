"""What each claim rests on, and the weakest verdict among those."""

from collections.abc import Iterable

from verify.claims.collection import qualified
from verify.records.results import ClaimResult, DefinitionRecord, Results
from verify.records.verdicts import Basis, Verdict
from verify.report.words import ASSERTED, DEFINITION, ERROR, UNCHECKED

# From the strongest to the weakest. What was not run is weaker than anything that holds.
_ORDER = (
    Verdict.INAPPLICABLE,
    Verdict.PROVED,
    Verdict.CERTIFIED,
    Verdict.SUPPORTED,
    ASSERTED,
    UNCHECKED,
    Verdict.INCONCLUSIVE,
    ERROR,
    Verdict.CONTRADICTED,
    Verdict.REFUTED,
)


class Dependencies:
    """The graph of ``uses`` and ``trusts`` over a run's claims, its glossary and those left out."""

    def __init__(self, results: Results) -> None:
        # A user's claim that borrows one of the paper's ids is not what the paper's claims use.
        borrowed = {c.id: f"{c.id} (the paper's)" for c in results.claims if c.mark == "user"}
        entries: list[DefinitionRecord | ClaimResult] = [*results.glossary, *results.claims]

        def meant(name: str, by_user: bool) -> str:
            bare = qualified(name)
            return bare if by_user and bare == name else borrowed.get(bare, bare)

        self.uses = {e.id: [meant(name, e.mark == "user") for name in e.uses] for e in entries}
        ids = {*(claim.id for claim in results.claims), *(results.left_out or ())}
        for claim in results.claims:
            lemmas = (name for check in claim.checks for name in check.trusts)
            trusted = [
                meant(name, claim.mark == "user") for name in lemmas if qualified(name) in ids
            ]
            self.uses[claim.id] = list(dict.fromkeys(self.uses[claim.id] + trusted))
        self._standing = {entry.id: DEFINITION for entry in results.glossary}
        self._standing |= {claim.id: str(claim.verdict or ERROR) for claim in results.claims}
        self._beneath: dict[str, list[str]] = {}
        self.claims = {claim.id: claim for claim in results.claims}
        headline = results.paper.headline if results.paper else None
        self.main = headline if headline in self.claims.keys() - borrowed.keys() else None
        """The paper's main theorem, if this run checked it."""

    def standing(self, name: str) -> str:
        """A claim's own verdict, or else "error", "definition" or "not run"."""
        return self._standing.get(name, UNCHECKED)

    def users(self, name: str) -> list[str]:
        """The entries that use this one directly."""
        return [user for user, used in self.uses.items() if name in used]

    def beneath(self, name: str) -> list[str]:
        """Every claim that this one rests on, directly or not, the nearest first."""
        if name not in self._beneath:
            reached = list(dict.fromkeys(self.uses.get(name, ())))
            for entry in reached:
                reached += [u for u in dict.fromkeys(self.uses.get(entry, ())) if u not in reached]
            self._beneath[name] = [
                entry for entry in reached if entry != name and self.standing(entry) != DEFINITION
            ]
        return self._beneath[name]

    def weakest_beneath(self, name: str) -> str | None:
        """The weakest standing among the claims beneath, or None if there are none.

        Claims that do not apply count only if nothing else is there.
        """
        return max(map(self._as_written, self.beneath(name)), key=_ORDER.index, default=None)

    def _as_written(self, name: str) -> str:
        """What others may rest on: not a variant's verdict, and of an assertion only its word."""
        claim = self.claims.get(name)
        if claim is not None and claim.dropped:
            return UNCHECKED
        return ASSERTED if claim and claim.basis is Basis.ASSERTED else self.standing(name)

    def rests_on_weaker(self, name: str) -> bool:
        """Whether some claim beneath has a weaker standing than this one's own."""
        own = self.standing(name)
        return _ORDER.index(self.weakest_beneath(name) or own) > _ORDER.index(own)

    def idle_beneath(self, name: str) -> int:
        """How many of the claims beneath did not apply, and so say nothing."""
        return sum(self._as_written(entry) == Verdict.INAPPLICABLE for entry in self.beneath(name))

    def weakest_links(self, name: str) -> list[str]:
        """The claims beneath that have the weakest standing."""
        weakest = self.weakest_beneath(name)
        return [entry for entry in self.beneath(name) if self._as_written(entry) == weakest]

    def skeleton(self, claims: Iterable[str]) -> list[tuple[str, str]]:
        """Arrows (used, user) between claims, without cycles or what a longer path implies."""
        arrows = []
        for name in claims:
            implied = {deep for near in self.beneath(name) for deep in self.beneath(near)}
            near = (used for used in self.beneath(name) if used not in implied)
            arrows += [(used, name) for used in near if name not in self.beneath(used)]
        return arrows

    def proof_of(self, name: str) -> list[tuple[str, str]]:
        """The skeleton of a claim and of all beneath it."""
        return self.skeleton([name, *self.beneath(name)])

    def in_two(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """The whole skeleton: the main theorem's proof, and the rest."""
        first = self.proof_of(self.main) if self.main else []
        return first, [arrow for arrow in self.skeleton(self.claims) if arrow not in first]
