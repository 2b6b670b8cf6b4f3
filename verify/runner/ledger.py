"""Adding up one claim's trials into its result. Only undecided cases make its memory grow."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec.structs import replace

from verify.claims import Assumption, Case, Claim, Evidence, Plot
from verify.claims.claim import Check, Proof
from verify.model import Dataset, Problem
from verify.numbers import abbreviated, rational_text
from verify.problems import problem_of, record_of, size_of
from verify.records.checks import CheckResult, Formal, Origin, Scope
from verify.records.results import TAKES_NO_DATA, AssumptionRecord, ClaimResult, NamedRows
from verify.records.text import listed
from verify.records.verdicts import Verdict
from verify.runner import discovery, gate
from verify.runner.trials import Crash, Trial, obstacle

SEARCHED_SCOPES = 3
"""How many generated cases of each verdict a check's result shows. All undecided ones are shown."""
_MOST_LISTED_ENTRIES = 600

Limit: TypeAlias = Callable[[gate.Ruling, Collection[str]], gate.Ruling]
"""Makes a finding no stronger than the lemmas that it trusts."""


@dataclass
class _Column:
    """One check's findings so far."""

    check: Check | Proof
    counts: Counter[str] = field(default_factory=Counter)
    scopes: list[Scope] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    trusts: dict[str, None] = field(default_factory=dict)
    formal: Formal | None = None

    def add(self, found: Evidence | Crash, problem: Problem | None, origin: Origin) -> Scope:
        scope = _scope(found, problem, origin)
        self.counts[str(scope.verdict or "error")] += 1
        sort = ("search", scope.verdict, scope.basis)
        alike = sum((s.origin, s.verdict, s.basis) == sort for s in self.scopes)
        if origin != "search" or alike < SEARCHED_SCOPES or scope.verdict is Verdict.INCONCLUSIVE:
            self.scopes.append(scope)
        if isinstance(found, Evidence):
            self.tally.update(found.tally)
            self.trusts |= dict.fromkeys(found.trusts)
        return scope

    def result(self, limited: Limit) -> CheckResult:
        verdict, basis, summary = limited(gate.of_check(self.check.kind, self.scopes), self.trusts)
        return CheckResult(
            name=self.check.name,
            verdict=verdict,
            kind=self.check.kind,
            summary=summary,
            basis=basis,
            description=self.check.description,
            counts={name: count for name, count in self.counts.items() if count},
            scopes=self.scopes,
            tally=dict(self.tally),
            trusts=list(self.trusts),
            note=self.check.note if isinstance(self.check, Check) else None,
            formal=self.formal,
        )


class Ledger:
    """Collects a claim's trials, and hands them to the gate."""

    def __init__(self, claim: Claim, dropped: Collection[str] = ()) -> None:
        self.claim = claim
        self.dropped = [a.name for a in claim.assumes if a.name in dropped]
        self.counterexample: Problem | None = None
        self.plots: list[Plot] = []
        self.crash: Crash | None = None
        self.not_rechecked: list[str] = []
        self._outcomes: Counter[str] = Counter()
        self._named: dict[NamedRows, None] = {}
        self._excluded_by: dict[Problem, str | None] = {}
        self._fails_as_written = self._went_outside = False
        self._skipped: Counter[str] = Counter()
        self._columns = {check.name: _Column(check) for check in claim.checks}

    @property
    def cases(self) -> int:
        """How many applicable problems have run."""
        return self._outcomes.total()

    def restore(self, result: ClaimResult) -> None:
        """Go on from an earlier result of the same claim."""
        self._outcomes, self._skipped = Counter(result.outcomes), Counter(result.skipped)
        self._named = dict.fromkeys(result.named)
        self._fails_as_written = result.excluded_by == ""
        self._went_outside = bool(result.cases) and not result.stayed_inside
        self.counterexample = problem_of(result.counterexample) if result.counterexample else None
        self.crash = Crash(result.summary, result.status) if result.verdict is None else None
        for found in (*result.checks, *result.controls):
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
        # It stands for the problem that it was shrunk from.
        failures = sum(self._outcomes.pop(verdict, 0) for verdict in Verdict if verdict.fails)
        self._outcomes[str(trial.evidence.verdict)] += failures

    def add(self, trial: Trial, problem: Problem | None) -> None:
        """Count one trial, of checks or of controls."""
        if trial.unmet:
            self._skipped[trial.unmet] += 1
        if problem is not None and problem.data.name and trial.origin == "example":
            data = problem.data
            rows = data.rows_text() if _is_short(data) else ""
            self._named[NamedRows(str(data), data.size, data.dimension, rows, data.group_size)] = (
                None
            )
        tested = []
        for name, found in trial.findings.items():
            column = self._columns[name]
            scope = column.add(found, problem, trial.origin)
            if isinstance(found, Crash):
                self.crash = self.crash or found
            elif column.check.kind != "control" and found.verdict is not Verdict.INAPPLICABLE:
                tested.append((column.check.kind, scope))
        if tested and problem is not None:
            self._outcomes[str(gate.of_problem(tested))] += 1
            fails = trial.evidence.verdict.fails
            if self.dropped and (fails or not self._went_outside):
                inside = self._excluding(problem) == ""
                self._went_outside |= not inside
                self._fails_as_written |= fails and inside
            if fails and (
                self.counterexample is None or size_of(problem) < size_of(self.counterexample)
            ):
                self.counterexample = problem

    def add_proof(self, proof: Proof, found: Evidence | Crash, formal: Formal | None) -> None:
        """Enter what Coq said of one of the claim's proofs."""
        self._columns[proof.name] = _Column(proof, formal=formal)
        self.add(Trial("none", findings={proof.name: found}), None)

    @property
    def fails(self) -> bool:
        """Whether some check has found against the claim."""
        columns = (column for column in self._columns.values() if column.check.kind != "control")
        return any(s.verdict and s.verdict.fails for column in columns for s in column.scopes)

    def result(self, limited: Limit, command: str) -> ClaimResult:
        """The claim's result so far."""
        claim = self.claim
        results = [column.result(limited) for column in self._columns.values() if column.scopes]
        checks = [result for result in results if result.kind != "control"]
        controls = [result for result in results if result.kind == "control"]
        (verdict, basis, summary), status = gate.of_claim(checks, controls, bool(self.dropped))
        on_data = takes_data(claim)
        reached = any(check.on_cases for check in checks)
        if self.crash is not None:
            verdict, basis, status, summary = None, None, self.crash.status, self.crash.message
        elif verdict is Verdict.INAPPLICABLE and self._skipped and not reached:
            names = list(self._skipped)
            summary = f"needs the assumption {names[0]}, which is false here"
            if len(names) > 1:
                summary = f"on each problem, one of the assumptions {listed(names)} is false"
        elif self.not_rechecked and not checks:
            summary = "its only evidence is in Coq, which was not found"
        elif not (checks or on_data) and (claim.checks or claim.proofs):
            summary = TAKES_NO_DATA
        broken = None if verdict is Verdict.INCONCLUSIVE else self.counterexample
        unmet = [a for a in discovery.setting_of(claim) if a.name in self._skipped]
        result = ClaimResult(
            id=claim.id,
            verdict=verdict,
            status=status,
            summary=summary,
            cases=self.cases,
            title=claim.title,
            statement=claim.statement,
            source=claim.source,
            mark=discovery.mark_of(claim),
            section=_section(claim),
            uses=list(claim.uses),
            assumes=[AssumptionRecord(a.name, a.text) for a in (*unmet, *claim.assumes) if on_data],
            dropped=self.dropped,
            skipped=dict(self._skipped),
            checks=checks,
            controls=controls,
            counterexample=record_of(broken) if broken else None,
            plots=self.plots,
            command=command,
            basis=basis,
            formal=next((c.formal for c in checks if c.formal and c.kind == "check"), None),
            not_rechecked=self.not_rechecked,
            collection=claim.collection.record() if claim.collection else None,
            outcomes=dict(+self._outcomes),
            named=list(self._named),
            excluded_by=self._excuse(broken) if broken and self.dropped else None,
            stayed_inside=bool(self.dropped and self.cases and not self._went_outside),
        )
        return result if summary else replace(result, summary=result.standing.scope)

    def _excuse(self, counterexample: Problem) -> str | None:
        """Shrinking may leave the assumptions, and that does not excuse the first failure."""
        if counterexample not in self._excluded_by:
            self._excluded_by[counterexample] = self._excluding(counterexample)
        return "" if self._fails_as_written else self._excluded_by[counterexample]

    def _excluding(self, problem: Problem) -> str | None:
        """The assumption by which the claim as written leaves this problem out."""
        kept = [a.name for a in self.claim.assumes if a.name not in self.dropped]
        found = obstacle(self.claim, Case(problem), kept)
        return "" if found is None else found.name if isinstance(found, Assumption) else None


def takes_data(claim: Claim) -> bool:
    """Whether some check of the claim looks at a problem."""
    return any(check.takes_case for check in claim.checks if check.kind != "control")


def _is_short(data: Dataset) -> bool:
    return data.size * data.dimension <= _MOST_LISTED_ENTRIES


def _needs_rows(data: Dataset, origin: Origin) -> bool:
    """Whether only the scope can give this data. The user's own is not copied into results."""
    if origin == "data" or not _is_short(data) or (data.name and origin == "example"):
        return False
    return str(data).partition(" ")[0] != data.rows_text()


def _section(claim: Claim) -> str:
    """The title of the claim's collection, or the part of the paper that its folder stands for."""
    if claim.collection is not None:
        return claim.collection.title
    number, _, words = claim.path.parent.name.partition("_")
    numbered = number.isdigit() and discovery.is_built_in(claim)
    return words.replace("_", " ").capitalize() if numbered else ""


def _scope(found: Evidence | Crash, problem: Problem | None, origin: Origin) -> Scope:
    if isinstance(found, Crash):
        scope = Scope(None, found.message, origin)
    else:
        scope = Scope(found.verdict, found.summary, origin, dynamics=found.dynamics)
        scope = replace(scope, span=found.span, digits=found.digits, basis=found.basis)
    if problem is None:
        return scope
    decay = abbreviated(rational_text(problem.weight_decay))
    dynamics = f"{problem.rule}" + f", weight decay {decay}" * bool(problem.weight_decay)
    dynamics += "" if problem.law else ", a finite run"
    troubled = scope.verdict is None or scope.verdict.rank >= Verdict.INCONCLUSIVE.rank
    kept = (troubled and origin == "search") or _needs_rows(problem.data, origin)
    return replace(
        scope,
        dataset=str(problem.data),
        loss=problem.loss_name,
        step=problem.step_text,
        init=problem.start_text,
        dynamics=scope.dynamics or (dynamics if scope.span else ""),
        problem=record_of(problem) if kept else None,
    )
