"""Adding up one claim's trials into its result. Memory stays flat however many there are."""

import inspect
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec.structs import replace

from verify.claims import Claim, Evidence, Plot
from verify.claims.claim import Check
from verify.errors import InputError
from verify.model import Problem
from verify.numbers import abbreviated, rational_text
from verify.records.results import AssumptionRecord, CheckResult, ClaimResult, Origin, Scope
from verify.records.verdicts import Verdict, weakest
from verify.runner.problems import problem_of, record_of, size_of
from verify.runner.trials import Crash, Trial

SEARCHED_SCOPES = 3
"""How many generated cases of each verdict a check's result shows; the rest are only counted."""


@dataclass
class _Column:
    """One check's findings so far."""

    check: Check
    counts: Counter[str] = field(default_factory=Counter)
    scopes: list[Scope] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    trusts: dict[str, None] = field(default_factory=dict)

    def add(self, found: Evidence | Crash, problem: Problem | None, origin: Origin) -> None:
        scope = _scope(found, problem, origin)
        self.counts[str(scope.verdict or "error")] += 1
        alike = sum(s.origin == "search" and s.verdict is scope.verdict for s in self.scopes)
        if origin != "search" or alike < SEARCHED_SCOPES:
            self.scopes.append(scope)
        if isinstance(found, Evidence):
            self.tally.update(found.tally)
            self.trusts |= dict.fromkeys(found.trusts)

    def verdict(self) -> Verdict | None:
        """The weakest verdict over the cases, with two exceptions.

        A control must be rejected on every case. A generated case or a certificate that could not
        be decided counts only if nothing else is left.
        """
        if self.counts["error"]:
            return None
        verdicts = [scope.verdict for scope in self.scopes if scope.verdict is not None]
        if self.check.kind == "control":
            return min(verdicts, key=lambda verdict: verdict.rank)
        decisive = weakest(
            scope.verdict
            for scope in self.scopes
            if scope.verdict is not None and not self._excused(scope)
        )
        return weakest(verdicts) if decisive is Verdict.INAPPLICABLE else decisive

    def _excused(self, scope: Scope) -> bool:
        optional = scope.origin == "search" or self.check.kind == "certificate"
        return optional and scope.verdict is Verdict.INCONCLUSIVE

    def result(self) -> CheckResult:
        verdict = self.verdict()
        telling = next(scope for scope in self.scopes if scope.verdict is verdict)
        return CheckResult(
            name=self.check.name,
            verdict=verdict,
            kind=self.check.kind,
            summary=(f"on {telling.dataset}: " if telling.dataset else "") + telling.summary,
            description=inspect.getdoc(self.check.function) or "",
            counts={name: count for name, count in self.counts.items() if count},
            scopes=self.scopes,
            tally=dict(self.tally),
            trusts=list(self.trusts),
            note=self.check.note,
        )


class Ledger:
    """Collects a claim's trials, and decides its verdict."""

    def __init__(self, claim: Claim, dropped: Collection[str] = ()) -> None:
        self.claim = claim
        self.dropped = [a.name for a in claim.assumes if a.name in dropped]
        self.cases = 0
        self.counterexample: Problem | None = None
        self.plots: list[Plot] = []
        self.crash: Crash | None = None
        self._skipped: Counter[str] = Counter()
        self._columns = {check.name: _Column(check) for check in claim.checks}

    def restore(self, result: ClaimResult) -> None:
        """Go on from an earlier result of the same claim."""
        self.cases, self._skipped = result.cases, Counter(result.skipped)
        self.counterexample = problem_of(result.counterexample) if result.counterexample else None
        self.crash = Crash(result.summary, result.status) if result.verdict is None else None
        for found in (*result.checks, *result.controls):
            if found.name not in self._columns:
                raise InputError(f"{result.id} no longer has the check {found.name}; start afresh.")
            self._columns[found.name] = _Column(
                self._columns[found.name].check,
                Counter(found.counts),
                list(found.scopes),
                Counter(found.tally),
                dict.fromkeys(found.trusts),
            )

    def lead_with(self, trial: Trial, problem: Problem) -> None:
        """Make a shrunk failure the counterexample, and the case that summaries speak of."""
        self.counterexample = problem
        for name, found in trial.findings.items():
            if isinstance(found, Evidence) and found.verdict.fails:
                column = self._columns[name]
                kept = [s for s in column.scopes if not (s.verdict and s.verdict.fails)]
                column.scopes = [_scope(found, problem, trial.origin), *kept]

    def add(self, trial: Trial, problem: Problem | None) -> None:
        """Count one trial, of checks or of controls."""
        if trial.unmet:
            self._skipped[trial.unmet] += 1
        tested = False
        for name, found in trial.findings.items():
            column = self._columns[name]
            column.add(found, problem, trial.origin)
            if isinstance(found, Crash):
                self.crash = self.crash or found
            elif column.check.kind != "control":
                tested |= found.verdict is not Verdict.INAPPLICABLE
        if tested and problem is not None:
            self.cases += 1
            if trial.evidence.verdict.fails and (
                self.counterexample is None or size_of(problem) < size_of(self.counterexample)
            ):
                self.counterexample = problem

    def result(self, command: str = "") -> ClaimResult:
        """The claim's result so far."""
        claim = self.claim
        results = [column.result() for column in self._columns.values() if column.scopes]
        checks = [result for result in results if result.kind != "control"]
        controls = [result for result in results if result.kind == "control"]
        verdict, summary = self._decide(checks)
        status = 4 if verdict is None else verdict.exit_status
        slack = next((c for c in controls if c.verdict and not c.verdict.fails), None)
        if self.crash is not None:
            verdict, status, summary = None, self.crash.status, self.crash.message
        elif slack is not None and verdict is not None and verdict.holds:
            verdict, status = Verdict.INCONCLUSIVE, 1
            summary = f"the control {slack.name} was not rejected ({slack.summary})"
        on_data = any(check.takes_case for check in claim.checks if check.kind != "control")
        return ClaimResult(
            id=claim.id,
            verdict=verdict,
            status=status,
            summary=summary,
            cases=self.cases,
            title=claim.title,
            statement=claim.statement,
            source=claim.source,
            mark=claim.mark,
            section=_section(claim),
            uses=list(claim.uses),
            assumes=[AssumptionRecord(a.name, a.text) for a in claim.assumes if on_data],
            dropped=self.dropped,
            skipped=dict(self._skipped),
            checks=checks,
            controls=controls,
            counterexample=record_of(self.counterexample) if self.counterexample else None,
            plots=self.plots,
            command=command,
        )

    def _decide(self, checks: list[CheckResult]) -> tuple[Verdict | None, str]:
        """The strongest evidence for the whole statement, provided that no check disagrees."""
        found = [(check.verdict, check) for check in checks if check.verdict is not None]
        if failed := [pair for pair in found if pair[0].fails]:
            verdict, check = max(failed, key=lambda pair: pair[0].rank)
            return verdict, check.summary
        for strong in (Verdict.PROVED, Verdict.CERTIFIED):
            for verdict, check in found:
                if verdict is strong and check.kind != "step":
                    return verdict, self._extent(check)
        for verdict, check in found:
            if verdict is Verdict.INCONCLUSIVE and (check.kind != "certificate" or len(found) == 1):
                return verdict, check.summary
        if holding := [check for verdict, check in found if verdict.holds]:
            return Verdict.SUPPORTED, self._extent(min(holding, key=lambda c: c.kind != "check"))
        if self._skipped:
            return Verdict.INAPPLICABLE, f"needs the assumption {', '.join(self._skipped)}"
        reason = checks[0].summary if checks else "no check looked at any problem of this run"
        return Verdict.INAPPLICABLE, reason

    def _extent(self, check: CheckResult) -> str:
        """How many problems the deciding check covered, or its own words if it ran just once."""
        undecided = check.counts.get(Verdict.INCONCLUSIVE, 0)
        decided = sum(check.counts.values()) - check.counts.get(Verdict.INAPPLICABLE, 0) - undecided
        if decided == 1 and not undecided:
            return check.summary
        rest = f", and inconclusive on {undecided} more" if undecided else ""
        if check.kind == "certificate" and self.cases > decided + undecided:
            rest += (
                f", and checked without a certificate on {self.cases - decided - undecided} more"
            )
        return f"on {decided} problem{'s' * (decided != 1)}{rest}"


def _section(claim: Claim) -> str:
    """The part of the paper that a built-in claim's folder stands for."""
    number, _, words = claim.path.parent.name.partition("_")
    return words.replace("_", " ").capitalize() if number.isdigit() else ""


def _scope(found: Evidence | Crash, problem: Problem | None, origin: Origin) -> Scope:
    if isinstance(found, Crash):
        scope = Scope(None, found.message, origin)
    else:
        scope = Scope(found.verdict, found.summary, origin, dynamics=found.dynamics)
        scope = replace(scope, span=found.span, digits=found.digits)
    if problem is None:
        return scope
    start = ",".join(map(rational_text, problem.init)) if any(problem.init) else "0"
    troubled = scope.verdict is None or scope.verdict.rank >= Verdict.INCONCLUSIVE.rank
    return replace(
        scope,
        dataset=str(problem.data),
        loss=problem.loss.name,
        step=abbreviated(rational_text(problem.step)),
        init=abbreviated(start, 60),
        dynamics=scope.dynamics or (str(problem.optimizer) if scope.span else ""),
        problem=record_of(problem) if troubled and origin == "search" else None,
    )
