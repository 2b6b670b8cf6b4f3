"""From the names of theorems to the record that Coq checked them, or to the reason why not."""

import graphlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeAlias

import msgspec

from verify.errors import VerifyError
from verify.formal import audit, compared
from verify.formal.cache import Cache, default_folder, digest
from verify.formal.compiler import Compiler, Rejected, place, workspace
from verify.formal.sources import USERS, Source, Sources, closure_of, fault
from verify.interrupts import threads
from verify.records.checks import Formal, FormalTheorem

WRITTEN_FOR = "Coq 8.16"

Progress: TypeAlias = Callable[[int, int | None, str], None]
_Question: TypeAlias = tuple[Source, tuple[str, ...]]
"""A file, and the full names of the theorems in it that are audited together."""
_Job: TypeAlias = Source | _Question


@dataclass(frozen=True)
class Request:
    """Theorems that should hold. ``folder`` has the user's files, and is None for our claims."""

    theorems: tuple[str, ...]
    folder: Path | None = None
    negations: bool = False


class Kernel:
    """One sitting of Coq. It reads each source once, and builds only what is asked about."""

    def __init__(self, ours: Path) -> None:
        self.sources = Sources(ours)
        self._cache = Cache(default_folder())
        self._made: dict[_Job, bytes | VerifyError] = {}

    @cached_property
    def compiler(self) -> Compiler | None:
        """None if Coq is not installed."""
        return Compiler.find()

    def check(
        self, requests: Sequence[Request], jobs: int = 1, progress: Progress | None = None
    ) -> list[Formal | VerifyError | None]:
        """For each request its record, or its error, or None if Coq is missing."""
        located: dict[Request, list[tuple[Source, str]] | VerifyError | None] = {}
        for request in requests:
            try:
                located[request] = self._locate(request) if self.compiler else None
            except VerifyError as error:
                located[request] = error
        wanted = [named for named in located.values() if isinstance(named, list)]
        self.make([_question(*one, named) for named in wanted for one in named], jobs, progress)
        outcomes: list[Formal | VerifyError | None] = []
        for request in requests:
            named = located[request]
            try:
                outcomes.append(self._record(request, named) if isinstance(named, list) else named)
            except VerifyError as error:
                outcomes.append(error)
        return outcomes

    def make(self, wanted: Iterable[_Job], jobs: int = 1, progress: Progress | None = None) -> None:
        """Do these jobs and those that they wait for, ``jobs`` at a time. Failures are kept."""
        graph: dict[_Job, Sequence[Source]] = {}
        for job in wanted:
            graph |= {source: source.needs for source in _source_of(job).closure}
            graph.setdefault(job, [_source_of(job)])
        order = graphlib.TopologicalSorter(graph)
        order.prepare()
        running: dict[Future[bytes | VerifyError], _Job] = {}
        with threads(jobs) as executor:
            while order.is_active():
                running |= {executor.submit(self._attempt, job): job for job in order.get_ready()}
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    job = running.pop(future)
                    self._made[job] = future.result()
                    order.done(job)
                if progress is not None:
                    progress(len(graph.keys() & self._made), len(graph), "proof files, with Coq")

    def compiled(self, sources: Iterable[Source]) -> dict[Path, bytes]:
        """The compiled forms of files that were made, and of all that they require."""
        return {place(file.module, ".vo"): self._result(file) for file in closure_of(sources)}

    def _locate(self, request: Request) -> list[tuple[Source, str]]:
        named = [self.sources.locate(name, request.folder) for name in request.theorems]
        for source in dict(named):
            compared.require_compared(source, self.sources.ours)
        return named

    def _record(self, request: Request, named: list[tuple[Source, str]]) -> Formal:
        assert self.compiler is not None
        ours, theorems, axioms = request.folder is None, [], set()
        for source, name in named:
            shown = name.removeprefix(f"{USERS}.")
            self._result(source)
            try:
                found = self._audit(_question(source, name, named))
            except VerifyError:
                found = None
            if found is None or found.objections:
                # The fault may lie with another theorem of the batch.
                try:
                    found = self._audit((source, (name,)))
                except VerifyError as error:
                    raise fault(ours, f"{shown} is no theorem of {source.path}: {error}") from None
            if found.objections:
                raise fault(
                    ours or source.ours,
                    f"{shown} rests on more than the axioms of Coq's real numbers: "
                    f"{'; '.join(found.objections)}.",
                )
            if found.shapes[name] not in ("proposition", "negation"):
                raise fault(ours, f"{shown} is not a proof of a proposition. Name a theorem.")
            if request.negations and found.shapes[name] != "negation":
                raise fault(ours, f"{shown} cannot be a control: it must state ~ (the variant).")
            theorems.append(FormalTheorem(shown, found.statements[name]))
            axioms |= set(found.axioms)
        return Formal(self.compiler.prover, theorems, sorted(axioms))

    def _audit(self, question: _Question) -> audit.Audit:
        self._made[question] = self._attempt(question)
        answers = msgspec.json.decode(self._result(question), type=dict[str, str])
        return audit.read(question[1], answers)

    def _result(self, job: _Job) -> bytes:
        if isinstance(made := self._made[job], VerifyError):
            raise made
        return made

    def _attempt(self, job: _Job) -> bytes | VerifyError:
        if job in self._made:
            return self._made[job]
        assert self.compiler is not None
        source = _source_of(job)
        try:
            try:
                return self._cached(job)
            except Rejected as error:
                if "inconsistent assumptions" not in str(error):
                    raise
            # An installed library has changed under files that were compiled against it.
            for file in source.closure:
                self._made[file] = self._cached(file, afresh=True)
            return self._cached(job)
        except VerifyError as error:
            return error
        except Rejected as error:
            if job is not source:
                return fault(source.ours, str(error))
            where = f"{source.path}, line {error.line}" if error.line else source.path
            message = f"{self.compiler.prover} rejects {where}: {error}"
            if source.ours and not self.compiler.prover.startswith(f"{WRITTEN_FOR}."):
                message += f" It was written for {WRITTEN_FOR}. VERIFY_COQC=none goes without Coq."
            return fault(source.ours, message)

    def _cached(self, job: _Job, afresh: bool = False) -> bytes:
        assert self.compiler is not None
        if isinstance(job, Source):
            file, content, beneath = place(job.module, ".v"), job.content, job.needs
        else:
            file, content, beneath = Path("audit.v"), audit.script(*job).encode(), job[:1]
        files = {**self.compiled(beneath), file: content}
        parts = (part for path in sorted(files) for part in (path.as_posix(), files[path]))
        # Only Coq can tell that an installed library has changed under a user's compiled file.
        afresh = afresh or not (isinstance(job, Source) or job[0].ours)
        run = partial(_compile if isinstance(job, Source) else _ask, self.compiler, files, file)
        return self._cache.get(digest(self.compiler.identity, *parts), run, afresh)


def _source_of(job: _Job) -> Source:
    return job if isinstance(job, Source) else job[0]


def _question(source: Source, name: str, named: list[tuple[Source, str]]) -> _Question:
    """A theorem of ours is audited with all of its file, so that one audit serves every claim."""
    if source.ours and name in (declared := source.theorems()):
        return source, tuple(declared)
    return source, tuple(other for file, other in named if file is source)


def _compile(compiler: Compiler, files: dict[Path, bytes], file: Path) -> bytes:
    with workspace(files) as folder:
        compiler.compile(folder, file)
        if not (made := folder / file.with_suffix(".vo")).is_file():
            raise Rejected("it wrote no compiled file.")
        return made.read_bytes()


def _ask(compiler: Compiler, files: dict[Path, bytes], file: Path) -> bytes:
    with workspace(files) as folder:
        compiler.compile(folder, file)
        answers = {path.stem: path.read_text("utf-8", "replace") for path in folder.glob("*.out")}
        return msgspec.json.encode(answers)
