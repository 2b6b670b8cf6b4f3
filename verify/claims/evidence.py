"""What a check returns: a verdict, the reason for it, and how far it reaches."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from verify.claims.approach import Approach
from verify.errors import InputError
from verify.model import Horizon
from verify.numbers import Order, Real, against, compare
from verify.records.verdicts import Basis, Verdict, weakest, weakest_basis

_ROOM = 200
"""Findings that hold are joined into one sentence only while it stays this short."""


class Reach(TypedDict, total=False):
    """The optional fields of ``Evidence``."""

    span: str
    digits: int | None
    dynamics: str
    tally: Mapping[str, int]
    trusts: tuple[str, ...]


@dataclass(frozen=True)
class Evidence:
    """One finding. Build it with ``supported``, ``refuted`` and their like."""

    verdict: Verdict
    summary: str
    """What was found, as one plain sentence with its figures."""
    span: str = ""
    """The range of t that was covered, such as "t = 1e6 to 10^10^100"."""
    digits: int | None = None
    """The precision of the trajectory, where it is not the case's own."""
    dynamics: str = ""
    """What was run, where it is not the case's own optimiser."""
    tally: Mapping[str, int] = field(default_factory=dict)
    """How often each branch of a case analysis was reached."""
    trusts: tuple[str, ...] = ()
    """Lemmas that the argument takes on trust. One that is a claim's id limits the verdict."""
    basis: Basis | None = None
    """What the verdict rests on. The tool that reached it says so; a claim file cannot."""
    left_open: bool = False
    """Whether an ``inapplicable`` finding was meant to decide a part, and so cannot be skipped."""
    approach: Approach | None = field(default=None, compare=False)
    """How close an inequality that held came to failing."""
    at: Horizon | None = None
    """A step at which a statement about every t fails."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "trusts", lemma_names(self.trusts))
        object.__setattr__(self, "verdict", Verdict(self.verdict))
        decided = self.verdict.holds or self.verdict.fails
        object.__setattr__(self, "basis", (self.basis or Basis.ASSERTED) if decided else None)

    def __bool__(self) -> bool:
        raise TypeError("evidence is neither true nor false; look at its verdict")

    def __str__(self) -> str:
        return f"{self.verdict}: {self.summary}"


def lemma_names(trusts: object) -> tuple[str, ...]:
    """Lemmas as text. One may stand alone, and a claim stands for its id."""
    several = trusts if isinstance(trusts, Iterable) and not isinstance(trusts, str) else [trusts]
    names = tuple(getattr(lemma, "id", lemma) for lemma in several)
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"uses and trusts list claims, their ids, or lemmas in words, not {trusts!r}."
        )
    return tuple(map(str, names))


def proved(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """Your word that an argument covers every input which meets the assumptions."""
    return Evidence(Verdict.PROVED, summary, basis=Basis.ASSERTED, **reach)


def certified(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """Your word that it holds rigorously, on this case and this range of t."""
    return Evidence(Verdict.CERTIFIED, summary, basis=Basis.ASSERTED, **reach)


def supported(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """The computation agrees with the statement. Not a proof."""
    return Evidence(Verdict.SUPPORTED, summary, basis=Basis.COMPUTED, **reach)


def inconclusive(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """The method cannot decide. Say what ran out."""
    return Evidence(Verdict.INCONCLUSIVE, summary, **reach)


def contradicted(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """The computation disagrees with the statement, without a rigorous witness."""
    return Evidence(Verdict.CONTRADICTED, summary, basis=Basis.COMPUTED, **reach)


def refuted(summary: str, **reach: Unpack[Reach]) -> Evidence:
    """Your word that this is a rigorous counterexample."""
    return Evidence(Verdict.REFUTED, summary, basis=Basis.ASSERTED, **reach)


def inapplicable(summary: str) -> Evidence:
    """The check has nothing to say about this case. Name the reason."""
    return Evidence(Verdict.INAPPLICABLE, summary)


def earned(evidence: Evidence, basis: Basis) -> Evidence:
    """Name what a finding rests on. This is for the workbench's tools, and not for claim files."""
    return replace(evidence, basis=basis)


def exactly(holds: bool, statement: str) -> Evidence:
    """The evidence of a fact about this case that exact arithmetic decided."""
    if holds not in (True, False):
        raise InputError(f"exactly needs True or False, not a {type(holds).__name__}.")
    if holds:
        return earned(certified(f"{statement}, exactly"), Basis.EXACT)
    return earned(refuted(f"it is false that {statement}"), Basis.EXACT)


def at_most(
    left: Real, right: Real, statement: str, *, rigorous: bool = False, **reach: Unpack[Reach]
) -> Evidence:
    """Decide ``left ≤ right`` three ways.

    Balls from a trajectory carry an estimate of its error, not a bound. Pass ``rigorous`` only if
    both sides are proved enclosures.

    >>> print(at_most(1, 2, "one is at most two", rigorous=True).verdict)
    certified
    """
    figures = against(left, right)
    basis = Basis.EXACT if rigorous else Basis.COMPUTED
    if compare(left, right) is Order.ABOVE:
        failed = refuted if rigorous else contradicted
        return earned(failed(f"it is false that {statement}: {figures}", **reach), basis)
    if compare(left, right) is Order.BELOW or left == right:
        held = certified if rigorous else supported
        return earned(held(f"{statement}: {figures}", **reach), basis)
    return inconclusive(f"too close to tell whether {statement}: {figures}", **reach)


def needed(found: Evidence) -> Evidence:
    """A finding as a part of something larger, where a part left open is undecided."""
    return inconclusive(found.summary) if found.left_open else found


def all_of(*parts: Evidence) -> Evidence:
    """The evidence for several findings together: as weak as the weakest that applies."""
    if not parts:
        return inapplicable("there is nothing to check")
    parts = tuple(map(needed, parts))
    verdict = weakest(part.verdict for part in parts)
    told = [p for p in parts if p.verdict is verdict or (verdict.holds and p.verdict.holds)]
    summaries = list(dict.fromkeys(part.summary for part in told))
    shown = 3
    while verdict.holds and len("; ".join(summaries[:shown])) > _ROOM:
        shown -= 1
    shown = max(shown, 1)
    more = f" (and {len(summaries) - shown} more)" if len(summaries) > shown else ""
    tally: Counter[str] = Counter()
    for part in parts:
        tally.update(part.tally)
    return Evidence(
        verdict,
        "; ".join(summaries[:shown]) + more,
        span="; ".join(dict.fromkeys(part.span for part in told if part.span)),
        digits=min((part.digits for part in told if part.digits), default=None),
        dynamics=", ".join(dict.fromkeys(part.dynamics for part in told if part.dynamics)),
        tally=dict(tally),
        trusts=tuple(dict.fromkeys(name for part in parts for name in part.trusts)),
        basis=weakest_basis(part.basis for part in told),
    )
