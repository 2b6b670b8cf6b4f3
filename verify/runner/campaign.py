"""A fuzzing campaign: many generated problems, results in a fixed order, and nothing lost."""

import contextlib
import itertools
import math
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from verify.claims import Case, Claim, inconclusive
from verify.errors import InputError
from verify.model import Problem
from verify.problems import record_of
from verify.records.checks import Origin
from verify.records.coverage import Coverage, CoverageRow, Settings
from verify.records.results import ClaimResult
from verify.records.verdicts import Verdict, weakest
from verify.runner import batches, discovery, trials
from verify.runner.batches import Drawn, Source
from verify.runner.checking import Progress, Run
from verify.runner.cluster import ClusterLost
from verify.runner.ledger import Ledger
from verify.runner.lemmas import Lemmas
from verify.runner.pool import CutOff, Pool, WorkerDied
from verify.runner.saving import save_counterexample
from verify.runner.shrinking import Shrinker

Value = TypeVar("Value")

CHECKPOINT_SECONDS = 5


@dataclass(frozen=True)
class Budget:
    """When to stop: after so many problems in all, or so many seconds of this sitting."""

    examples: int | None
    seconds: float | None
    case_seconds: float
    shrink_seconds: float


class _Interrupted(BaseException):
    """Ctrl-C, or a lost cluster. It is raised only between whole steps, where the books balance."""


class Campaign:
    """Runs claims on generated problems. A claim that fails is shrunk and then left alone."""

    def __init__(
        self, claims: Sequence[Claim], settings: Settings, budget: Budget, out: Path
    ) -> None:
        self.settings, self.budget, self.out = settings, budget, out
        self.ledgers = {claim.id: Ledger(claim, settings.dropped) for claim in claims}
        self.once = Run(examples=0, plots=False, named=False)
        """For what needs no search: proofs, controls, and trusted claims that were left out."""
        self._counts: Counter[tuple[str, int, str]] = Counter()
        self._saved: list[str] = []
        self._earlier_seconds = 0.0
        self._started = time.monotonic()
        self._complete, self._cause = False, ""
        self._stop = threading.Event()
        searched = [c for c in claims if c.search is not False and trials.checks_for(c, "search")]
        own = [claim for claim in searched if claim.search is not True]
        share = max(10, batches.DRAWS // (10 if own != searched else len(own) or 1))
        self._source = {
            c.id: Source(c.path, c.id, share) if c in own else Source() for c in searched
        }

    def restore(self, results: Sequence[ClaimResult], coverage: Coverage | None) -> None:
        """Go on from earlier results: a stopped campaign's, or those that need no search."""
        for result in results:
            self.ledgers[result.id].restore(result)
        if coverage is not None:
            self._counts.update({(r.family, r.depth, r.verdict): r.count for r in coverage.rows})
            self._saved, self._earlier_seconds = list(coverage.saved), coverage.seconds

    def lemmas(self) -> Lemmas:
        """The claims that others may trust, as they stand now."""
        return Lemmas(self.ledgers.values(), self.once.in_general)

    def qualified(self, result: ClaimResult) -> ClaimResult:
        """A claim that has met no problem yet is not known to be inapplicable."""
        is_met = result.skipped or any(check.on_cases for check in result.checks)
        if is_met or result.id not in self._source or result.verdict is not Verdict.INAPPLICABLE:
            return result
        summary = "the campaign stopped before it had an answer on any problem"
        return replace(result, verdict=Verdict.INCONCLUSIVE, summary=summary)

    def coverage(self) -> Coverage:
        """What has been covered so far."""
        return Coverage(
            problems=self._counts.total(),
            seconds=round(self._earlier_seconds + time.monotonic() - self._started, 1),
            complete=self._complete,
            rows=[CoverageRow(*key, count) for key, count in sorted(self._counts.items())],
            settings=self.settings,
            saved=list(self._saved),
            notice=self._cause,
        )

    def run(self, pool: Pool, checkpoint: Callable[[], None], progress: Progress | None) -> None:
        """Spend the budget, calling ``checkpoint`` every few seconds.

        Ctrl-C only stops it. So does a lost cluster, which the coverage then names.
        """
        self._started = last_saved = time.monotonic()
        with _stopping_on_signals(self._stop), contextlib.suppress(_Interrupted):
            checkpoint()
            for drawn, found in self._outcomes(pool):
                broken = self._record(drawn, found)
                if broken or time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                    checkpoint()
                    last_saved = time.monotonic()
                for claim_id in broken:
                    self._shrink(pool, self.ledgers[claim_id], drawn)
                if progress is not None:
                    note = f"problems, {len(self._source) - len(self._open())} claims broken"
                    progress(self._counts.total(), self.budget.examples, note)
                if not self._open():
                    break
            self._complete = True

    def _open(self, source: Source | None = None) -> list[Claim]:
        """The unbroken claims, or those of them that draw from one source."""
        return [
            self.ledgers[claim_id].claim
            for claim_id, own in self._source.items()
            if self.ledgers[claim_id].counterexample is None
            and (source is None or source.claim_id == own.claim_id)
        ]

    def _problems(self, pool: Pool) -> Iterator[Drawn]:
        """Every distinct problem of the campaign, in order, until the strategies run dry."""
        sources = list(dict.fromkeys(self._source.values()))
        seen: set[int] = set()
        upcoming = self._batch(pool, sources, 0)
        for number in itertools.count(1):
            drawn, known = self._result(pool, upcoming), len(seen)
            upcoming = self._batch(pool, sources, number)
            for one in drawn:
                # The text, because Python gives -1 and -2 the same hash.
                if (key := hash(f"{one.source.claim_id} {record_of(one.problem)}")) not in seen:
                    seen.add(key)
                    yield one
            if len(seen) == known:
                return

    def _outcomes(self, pool: Pool) -> Iterator[tuple[Drawn, dict[str, trials.Trial]]]:
        """Keep the workers busy, and give their answers in the order of the problems."""
        if not self._open():
            return
        problems = itertools.islice(
            self._problems(pool), self._counts.total(), self.budget.examples
        )
        pending: deque[tuple[Drawn, list[Claim], Future[list[trials.Trial]]]] = deque()
        while not self._overdue or not self._counts:
            for drawn in itertools.islice(problems, 16 * pool.width - len(pending)):
                claims = self._open(drawn.source)
                pending.append((drawn, claims, self._submit(pool, claims, drawn.problem)))
            if not pending:
                return
            drawn, claims, future = pending.popleft()
            found = self._trials(pool, claims, future)
            yield drawn, {claim.id: found[claim.id] for claim in self._open(drawn.source)}

    @property
    def _overdue(self) -> bool:
        return time.monotonic() - self._started >= (self.budget.seconds or math.inf)

    @contextlib.contextmanager
    def _stopping_if_lost(self) -> Iterator[None]:
        try:
            yield
        except ClusterLost as lost:
            self._cause = f"{lost} The problems that it had not answered are not counted."
            raise _Interrupted from None

    def _batch(self, pool: Pool, sources: list[Source], number: int) -> "Future[list[Drawn]]":
        with self._stopping_if_lost():
            return pool.submit(batches.batch, sources, self.settings, number)

    def _submit(
        self, pool: Pool, claims: Sequence[Claim], problem: Problem, origin: Origin = "search"
    ) -> "Future[list[trials.Trial]]":
        names = [(claim.path, claim.id) for claim in claims]
        limit, dropped = self.budget.case_seconds, self.settings.dropped
        with self._stopping_if_lost():
            return pool.submit(_run_case, names, problem, origin, dropped, seconds=limit)

    def _trials(
        self, pool: Pool, claims: Sequence[Claim], future: "Future[list[trials.Trial]]"
    ) -> dict[str, trials.Trial]:
        try:
            return dict(zip((c.id for c in claims), self._result(pool, future), strict=True))
        except (CutOff, WorkerDied) as error:
            why = str(error)
            lost = inconclusive(why) if isinstance(error, CutOff) else trials.Crash(why, 4)
            checks = {claim.id: trials.checks_for(claim, "search") for claim in claims}
            return {
                name: trials.Trial("search", findings={check.name: lost for check in own})
                for name, own in checks.items()
            }

    def _result(self, pool: Pool, future: "Future[Value]") -> Value:
        with self._stopping_if_lost():
            while not self._stop.is_set():
                if pool.has_answered(future, self._overdue):
                    return future.result()
        raise _Interrupted

    def _record(self, drawn: Drawn, found: dict[str, trials.Trial]) -> list[str]:
        """Count one problem, save it at once if it breaks claims, and return their ids."""
        broken = []
        for claim_id, trial in found.items():
            self.ledgers[claim_id].add(trial, drawn.problem)
            if trial.evidence.verdict.fails:
                self._save(self.ledgers[claim_id], drawn.problem, trial)
                broken.append(claim_id)
        crashed = any(trial.crash for trial in found.values())
        lemmas = self.lemmas()
        limited = (lemmas.limited(self.ledgers[k].claim, t.evidence) for k, t in found.items())
        verdict = "error" if crashed else weakest(finding.verdict for finding in limited)
        self._counts[drawn.family, drawn.depth, str(verdict)] += 1
        return broken

    def _save(self, ledger: Ledger, problem: Problem, trial: trials.Trial) -> None:
        found = self.lemmas().limited(ledger.claim, trial.evidence)
        if not found.verdict.fails:
            return
        path = save_counterexample(
            self.out, ledger.claim, problem, found.verdict, found.summary, ledger.dropped
        )
        if path.name not in self._saved:
            self._saved.append(path.name)

    def _shrink(self, pool: Pool, ledger: Ledger, drawn: Drawn) -> None:
        claim, seen = ledger.claim, {}

        def trial(problem: Problem, origin: Origin) -> trials.Trial:
            future = self._submit(pool, [claim], problem, origin)
            return self._trials(pool, [claim], future)[claim.id]

        def fails(problem: Problem) -> bool:
            seen[problem] = trial(problem, "search")
            return seen[problem].evidence.verdict.fails

        shrinker = Shrinker(drawn.problem, fails, self.budget.shrink_seconds, stop=self._stop)
        # A claim's own strategy, like --where, is part of the question: edits must not leave it.
        free = drawn.source.path is None and self.settings.where == "all"
        try:
            batches.shrink(drawn, self.settings, shrinker, edit=free)
            # A named case also gets the claim's certificates, which can make the failure rigorous.
            best = shrinker.best
            strict = trial(best, "example")
            if strict.evidence.verdict.fails:
                seen[best] = strict
        finally:
            if shrinker.best in seen:
                ledger.lead_with(seen[shrinker.best], shrinker.best)
                self._save(ledger, shrinker.best, seen[shrinker.best])


def validate(claims: Sequence[Claim], dropped: Collection[str]) -> None:
    """Raise unless workers can load these claims, and some claim makes each dropped assumption."""
    for claim in claims:
        if not discovery.was_loaded(claim):
            raise InputError(f"to fuzz {claim.id}, put it in a .py file and pass the file's path.")
    made = sorted({assumption.name for claim in claims for assumption in claim.assumes})
    for name in dropped:
        if name not in made:
            raise InputError(f'these claims do not assume "{name}". They assume {", ".join(made)}.')


@contextlib.contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _run_case(
    names: Sequence[tuple[Path, str]], problem: Problem, origin: Origin, dropped: Collection[str]
) -> list[trials.Trial]:
    case = Case(problem)
    return [trials.run_trial(discovery.find(*name), case, origin, dropped) for name in names]
