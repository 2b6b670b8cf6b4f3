"""A claim's verdict with its basis and its scope. Every page, export and summary prints this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verify.records.checks import CheckResult, Scope
from verify.records.text import counted, listed
from verify.records.verdicts import Basis, Verdict


@dataclass(frozen=True)
class Standing:
    """How far one run established one claim.

    >>> print(Standing(Verdict.CERTIFIED, Basis.CHECKER, {"certified": 7, "supported": 30}))
    certified by the checker on 7 of 37 problems, supported on the other 30
    """

    verdict: Verdict | None
    basis: Basis | None
    outcomes: Mapping[str, int]
    """The problems that it applied to, by the verdict that each would give alone."""
    on_data: bool = False
    """Whether the one problem was the user's."""
    without: Sequence[str] = ()
    """The assumptions that were dropped. The verdict is then that of a variant."""

    @property
    def word(self) -> str:
        """The verdict, or "error"."""
        return str(self.verdict or "error")

    @property
    def label(self) -> str:
        """What a badge says."""
        return f"variant {self.word}" if self.without else self.word

    @property
    def scope(self) -> str:
        """Where the verdict was reached. It is empty if there is no such place."""
        verdict, counts = self.verdict, Counter(self.outcomes)
        tried = counts.total()
        if verdict is None or verdict is Verdict.INAPPLICABLE:
            return ""
        if verdict is Verdict.PROVED:
            also = f", and tried on {counted(tried, 'problem')}" * bool(tried)
            return f"for every input that meets its assumptions{also}"
        if self.on_data:
            return "on this data"
        own = counts.pop(verdict, 0)
        if verdict is Verdict.INCONCLUSIVE or (verdict.fails and not own):
            return f"on {own:,} of {counted(tried, 'problem')}" * bool(own)
        if own and own == tried:
            return f"on {counted(own, 'problem')}"
        where = f"on {own:,} of {tried:,} problems" if own else "on the cases built into its checks"
        # What held elsewhere is no part of a failure.
        rest = [(v, n) for v in Verdict if (n := counts[v]) and (verdict.holds or v.fails)]
        if not own:
            others = [f"{v} on {counted(n, 'problem')}" for v, n in rest]
        else:
            whole = "the other " * (len(rest) == 1 and rest[0][1] == tried - own)
            others = [f"{v} on {whole}{n:,}" for v, n in rest]
        return ", ".join(filter(None, (where, listed(others))))

    @property
    def brief(self) -> str:
        """The scope's first clause, for a place with no room for what was found elsewhere."""
        return self.scope.partition(", ")[0]

    @property
    def premise(self) -> str:
        """The assumptions that a variant lacks, and the basis."""
        without = f"(without {listed(self.without)})" * bool(self.without)
        return " ".join(filter(None, (without, self.basis and self.basis.words)))

    @property
    def grounds(self) -> str:
        """All that follows the label."""
        return " ".join(filter(None, (self.premise, self.scope)))

    def __str__(self) -> str:
        return f"{self.label} {self.grounds}".rstrip()


def outcomes_of(
    verdict: Verdict | None, checks: Sequence[CheckResult], cases: int, stored: Mapping[str, int]
) -> Counter[str]:
    """A claim's problems by verdict. None counts for more than the claim's checks bear out."""
    found = Counter(stored or _guaranteed(verdict, checks, cases))
    # A lemma that a check trusts may have capped it after its cases were counted.
    if verdict is Verdict.INCONCLUSIVE:
        needed = (c for c in _deciding(verdict, checks) if c.kind != "certificate")
        if any(verdict not in check.counts for check in needed):
            return +Counter({str(verdict): found.total()})
    if verdict is Verdict.CONTRADICTED:
        found[verdict] += found.pop(Verdict.REFUTED, 0)
    if verdict is not Verdict.PROVED:
        counts = [c.counts.get("certified", 0) for c in _deciding(verdict, checks)]
        borne = (max if stored else min)(counts or [0]) * (verdict is Verdict.CERTIFIED)
        spare = max(0, found["certified"] - borne)
        found.update(certified=-spare, supported=spare)
    return +found


def _deciding(verdict: Verdict | None, checks: Sequence[CheckResult]) -> list[CheckResult]:
    """The checks on problems that reached a claim's verdict. A step cannot certify the whole."""
    whole = (c for c in checks if c.kind != "step" or verdict is not Verdict.CERTIFIED)
    return [check for check in whole if check.verdict is verdict and check.on_cases]


def witnesses(verdict: Verdict | None, checks: Sequence[CheckResult]) -> list[Scope]:
    """The listed cases on which a claim reached its verdict."""
    chosen = _deciding(verdict, checks)
    widest = max(chosen, key=lambda check: check.counts.get(verdict or "", 0), default=None)
    if widest is None:
        return []
    alike = (scope for check in chosen if check.kind == widest.kind for scope in check.scopes)
    weaker = {_case(s) for s in alike if s.verdict is Verdict.SUPPORTED}
    reached = [scope for scope in widest.scopes if scope.verdict is verdict]
    return [s for s in reached if verdict is not Verdict.CERTIFIED or _case(s) not in weaker]


def _guaranteed(verdict: Verdict | None, checks: Sequence[CheckResult], cases: int) -> Counter[str]:
    """The outcomes of a file that stored only each check's own counts."""
    found: Counter[str] = Counter()
    if verdict and verdict.fails:
        found[verdict] = max([0, *(c.counts.get(verdict, 1) for c in _deciding(verdict, checks))])
    on_cases = [check for check in checks if check.on_cases]
    needed = [check for check in on_cases if check.kind != "certificate"] or on_cases
    listed_open = {_case(s) for c in needed for s in c.scopes if s.verdict is Verdict.INCONCLUSIVE}
    left_open = max([len(listed_open), *(c.counts.get("inconclusive", 0) for c in needed)])
    found["inconclusive"] = min(left_open, cases - found.total())
    found["certified"] = cases - found.total()
    return found


def _case(scope: Scope) -> str:
    return str((scope.dataset, scope.loss, scope.step, scope.init, scope.problem))
