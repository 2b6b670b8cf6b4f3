"""Checking claims on their examples and on a seeded sample, or on the user's data alone.

The work is grouped by problem, so that all the claims which look at a problem share its run. It is
ordered so that claims finish one after another, and an interrupted run has some to show.
"""

import datetime
import os
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from verify.claims import Case, Claim, Definition, Plot
from verify.formal.kernel import Kernel
from verify.formal.kernel import Progress as Progress
from verify.model import Problem
from verify.papers import PAPER
from verify.problems import as_problem
from verify.records.checks import Origin
from verify.records.results import ClaimResult, DefinitionRecord, Results
from verify.runner import discovery, proving, trials
from verify.runner.fingerprint import versions
from verify.runner.ledger import Ledger
from verify.runner.lemmas import Lemmas
from verify.runner.pool import Pool

SEARCH_EXAMPLES = 30

_Outcome: TypeAlias = trials.Trial | Plot | trials.Crash | None


@dataclass(frozen=True)
class _Task:
    """Something to do for one claim on one problem."""

    path: Path
    claim_id: str
    action: Literal["checks", "control", "plot"]
    origin: Origin
    index: int = 0


_Step: TypeAlias = tuple[Problem | None, _Task]


class _Unfinished(Exception):
    """A claim rests on a lemma that the run had not finished."""


class Run:
    """One sitting of checks, with the sample and the cases that its claims share."""

    def __init__(
        self,
        problem: Problem | None = None,
        examples: int = SEARCH_EXAMPLES,
        seed: int = 0,
        plots: bool = True,
        named: bool = True,
    ) -> None:
        """Without ``named``, only claims that have a proof, or no search, run on their examples.

        Such a run, like one on ``problem``, is about particular data, and leaves Coq alone.
        """
        self.named = named
        self.problem, self.examples, self.seed, self.plots = problem, examples, seed, plots
        self.kernel = Kernel(PAPER.folder / "formal") if problem is None and named else None
        self._samples: dict[object, list[Problem]] = {}
        self._cases: dict[Problem, Case] = {}
        self._general: dict[Claim, Ledger] = {}
        self._finished: dict[Claim, Ledger] = {}

    def check(
        self,
        claims: Sequence[Claim],
        pool: Pool | None = None,
        progress: Progress | None = None,
        neighbours: Sequence[Claim] = (),
    ) -> list[ClaimResult]:
        """Check the claims, which may trust ``neighbours``. A ``pool`` changes no result."""
        ledgers = self.ledgers(claims, pool, progress)
        lemmas = Lemmas(ledgers, self.in_general, neighbours, on_data=self.problem is not None)
        among = [*claims, *neighbours]
        return [lemmas.result(ledger, self._command(ledger.claim, among)) for ledger in ledgers]

    def finished(self, claims: Sequence[Claim]) -> list[ClaimResult]:
        """After an interrupt, the results that are whole and rest on none that is not."""

        def known(claim: Claim) -> Ledger:
            if claim not in self._general:
                raise _Unfinished
            return self._general[claim]

        ledgers = [self._finished[claim] for claim in claims if claim in self._finished]
        if self.problem is not None and "solution" not in vars(self.case(self.problem)):
            return []  # Nothing is known of the data yet, and solving it may take minutes.
        lemmas, found = Lemmas(ledgers, known, claims, on_data=self.problem is not None), []
        for ledger in ledgers:
            with suppress(_Unfinished):
                found.append(lemmas.result(ledger, self._command(ledger.claim, claims)))
        return found

    def in_general(self, claim: Claim) -> Ledger:
        """The findings on a claim that another trusts, whatever data this run is about."""
        if claim not in self._general:
            run = Run(None, self.examples, self.seed, plots=False)
            run._samples, run._cases, run.kernel = self._samples, self._cases, self.kernel
            (self._general[claim],) = run.ledgers([claim])
        return self._general[claim]

    def ledgers(
        self, claims: Sequence[Claim], pool: Pool | None = None, progress: Progress | None = None
    ) -> list[Ledger]:
        """Run the claims' proofs, checks, controls and plots."""
        ledgers = {claim: Ledger(claim) for claim in claims}
        if self.kernel is not None:
            proving.prove(self.kernel, list(ledgers.values()), pool.width if pool else 1, progress)
        plans = {claim: list(self._plan(claim)) for claim in claims}
        shared = _Shared(plans, pool, self.problem)
        waiting = {claim: shared.in_order(plans[claim]) for claim in shared.claims}
        done, total = 0, sum(map(len, plans.values()))

        def finish(claim: Claim) -> None:
            nonlocal done
            for problem, task in waiting.pop(claim):
                if shared.has(problem, task):
                    outcome = shared.outcome(problem, task)
                else:
                    outcome = _do(task, claim, None if problem is None else self.case(problem))
                _enter(ledgers[claim], outcome, problem)
                done += 1
                if progress is not None:
                    progress(done, total, "cases")
            self._finished[claim] = ledgers[claim]

        try:
            for claim in shared.claims:
                finish(claim)
        except KeyboardInterrupt:
            for claim in [claim for claim, steps in waiting.items() if shared.is_ready(steps)]:
                finish(claim)
            raise
        return list(ledgers.values())

    def build(self, claims: Sequence[Claim], jobs: int) -> None:
        """Have Coq compile these claims' proofs now, ``jobs`` files at a time."""
        if self.kernel is not None:
            proving.prove(self.kernel, [Ledger(claim) for claim in claims], jobs, None)

    def case(self, problem: Problem) -> Case:
        """The case that every claim of this run sees for this problem."""
        return self._cases.setdefault(problem, Case(problem))

    def _plan(self, claim: Claim) -> Iterator[_Step]:
        task = partial(_Task, claim.path, claim.id)
        first = claim.examples[0] if claim.examples else "generic"
        on_data = bool(trials.checks_for(claim, "example"))
        if self.problem is not None:
            if not on_data:
                return
            yield self.problem, task("checks", "data")
            if trials.obstacle(claim, self.case(self.problem)) is not None:
                return
        else:
            yield None, task("checks", "none")
            argued = any(check.kind == "check" for check in trials.checks_for(claim, "none"))
            wanted = self.named or claim.search is False or argued
            named = dict.fromkeys(map(as_problem, claim.examples if on_data and wanted else ()))
            yield from ((problem, task("checks", "example")) for problem in named)
            searched = self._sample(claim) if trials.checks_for(claim, "search") else []
            yield from ((p, task("checks", "search")) for p in searched if p not in named)
        for index, check in enumerate(claim.checks):
            if check.kind == "control" and not check.takes_case:
                yield None, task("control", "none", index)
            elif check.kind == "control":
                for example in check.on or [first]:
                    yield as_problem(example), task("control", "example", index)
        for index, (_, on) in enumerate(claim.plots if self.plots else ()):
            problem = self.problem or as_problem(on or first)
            yield problem, task("plot", "example", index)

    def _sample(self, claim: Claim) -> list[Problem]:
        search = claim.search
        if search is False or not self.examples:
            return []
        if search not in self._samples:
            from verify.runner import drawing

            home = discovery.home_of(claim)
            count = -(-self.examples // (home.thinning if home else 1))
            self._samples[search] = (
                drawing.from_every_family(self.examples, self.seed)
                if search is True
                else drawing.sample(search.map(as_problem), count, self.seed)
            )
        return self._samples[search]

    def _command(self, claim: Claim, among: Sequence[Claim]) -> str:
        if not discovery.was_loaded(claim):
            return ""  # It was made in a notebook, say, and no file can name it.
        words = ["verify", "check", *targets_for(claim, among)]
        if self.problem is None:
            words += ["--seed", str(self.seed)] if self.seed else []
            words += ["--examples", str(self.examples)] if self.examples != SEARCH_EXAMPLES else []
        return shlex.join(words)


class _Shared:
    """The tasks, in a group for each problem. Where a pool pays, it is given the groups at once.

    The user's own problem stays here: every claim needs it, so none would finish before all had.
    """

    def __init__(
        self, plans: dict[Claim, list[_Step]], pool: Pool | None, own: Problem | None
    ) -> None:
        groups: dict[Problem | str, list[_Task]] = defaultdict(list)
        for problem, task in (step for plan in plans.values() for step in plan):
            groups[problem or task.claim_id].append(task)
        self._groups = groups
        self._futures: dict[Problem | str, Future[list[_Outcome]]] = {}
        self.claims = list(plans)
        """In the order in which they should finish."""
        in_files = all(map(discovery.was_loaded, plans)) and all(
            key.rule.source[0] for key in groups if isinstance(key, Problem)
        )
        if pool is None or pool.width == 1 or len(groups) < 12 or not in_files:
            return
        needs = {
            claim: dict.fromkeys(p or claim.id for p, _ in plan if p is None or p != own)
            for claim, plan in plans.items()
        }
        if own is None:
            self.claims.sort(key=lambda claim: sum(len(groups[key]) for key in needs[claim]))
        for key in dict.fromkeys(key for claim in self.claims for key in needs[claim]):
            problem = key if isinstance(key, Problem) else None
            self._futures[key] = pool.submit(_do_all, problem, groups[key])

    def in_order(self, plan: list[_Step]) -> list[_Step]:
        """A claim's steps, with those of one group together, whatever else is in the run."""
        places = {problem: place for place, problem in enumerate(dict(plan))}
        return sorted(plan, key=lambda step: places[step[0]])

    def has(self, problem: Problem | None, task: _Task) -> bool:
        """Whether the pool has this task."""
        return (problem or task.claim_id) in self._futures

    def outcome(self, problem: Problem | None, task: _Task) -> _Outcome:
        """Wait for one of the pool's tasks."""
        key = problem or task.claim_id
        return self._futures[key].result()[self._groups[key].index(task)]

    def is_ready(self, steps: list[_Step]) -> bool:
        """Whether the pool has done all of these."""
        futures = (self._futures.get(problem or task.claim_id) for problem, task in steps)
        return all(f is not None and f.done() and f.exception() is None for f in futures)


def _enter(ledger: Ledger, outcome: _Outcome, problem: Problem | None) -> None:
    if isinstance(outcome, trials.Trial):
        ledger.add(outcome, problem)
    elif isinstance(outcome, trials.Crash):
        ledger.crash = ledger.crash or outcome
    elif outcome is not None:
        ledger.plots.append(outcome)


def target_of(claim: Claim) -> str:
    """What to type on the command line to name this claim."""
    return claim.id if discovery.is_built_in(claim) else os.path.relpath(claim.path)


def targets_for(claim: Claim, among: Sequence[Claim]) -> list[str]:
    """What to name, to check a claim again. A user's may use or trust those of other files."""
    if discovery.is_built_in(claim):
        return [claim.id]
    by_file = {**{other.path: other for other in among}, claim.path: claim}.values()
    users = (c for c in by_file if not discovery.is_built_in(c) and discovery.was_loaded(c))
    return [*map(target_of, users)] or [target_of(claim)]


def results_of(claims: list[ClaimResult], glossary: Sequence[Definition], seed: int) -> Results:
    """Put results together with the glossary, and with the versions that produced them."""
    checked = {claim.id for claim in claims if claim.mark != "user"}
    return Results(
        claims=claims,
        glossary=[
            DefinitionRecord(d.id, d.title, d.statement, d.source, discovery.mark_of(d), [*d.uses])
            for d in glossary
        ],
        left_out=[claim.id for claim in discovery.built_in_claims() if claim.id not in checked],
        seed=seed,
        paper=PAPER.record(),
        versions=versions(),
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
    )


def _do_all(problem: Problem | None, tasks: list[_Task]) -> list[_Outcome]:
    case = None if problem is None else Case(problem)
    return [_do(task, discovery.find(task.path, task.claim_id), case) for task in tasks]


def _do(task: _Task, claim: Claim, case: Case | None) -> _Outcome:
    match task.action:
        case "checks":
            return trials.run_trial(claim, case, task.origin)
        case "control":
            return trials.run_checks(claim, [claim.checks[task.index]], case, task.origin)
        case "plot":
            return trials.draw(claim, claim.plots[task.index][0], case)
