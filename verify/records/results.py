"""The record of a run, ``results.json``. Reports are built from it and from nothing else.

Rationals are strings. Statements and notes are Markdown with ``$maths$``; all else is plain text.
A new field needs a default, so that older files still open.
"""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from verify.answers import folded
from verify.records.coverage import Coverage
from verify.records.datasets import DatasetRecord
from verify.records.plots import Plot
from verify.records.problems import ProblemRecord
from verify.records.text import LONGEST_TEXT, markdown_table, markdown_text
from verify.records.verdicts import Basis, Verdict, in_words

SCHEMA = 1

Origin = Literal["example", "search", "data", "none"]
"""Where a case came from: named by the claim, generated, given by the user, or no data at all."""

Kind = Literal["check", "step", "certificate", "control"]

Mark = Literal["visible", "partial", "re-derived", "extension", "cited", "empirical", "user"]
"""How a statement relates to the paper's text."""

NOT_RECHECKED = (
    "The Coq proofs were not rechecked, as Coq was not found, so no verdict here rests on them. "
    "If VERIFY_COQC is set, it must name coqc. To install it: sudo apt-get install coq"
)


class Scope(Struct, frozen=True, omit_defaults=True):
    """What one check found on one case, and how far that reaches."""

    verdict: Verdict | None
    """None if the check crashed; then ``summary`` holds the error."""
    summary: str
    origin: Origin
    dataset: str = ""
    loss: str = ""
    step: str = ""
    init: str = ""
    dynamics: str = ""
    """Such as "gradient descent" or "gradient flow"; empty if no trajectory was involved."""
    span: str = ""
    """The range of t, in words."""
    digits: int | None = None
    problem: ProblemRecord | None = None
    """A generated problem that failed, crashed or was not decided, so that it can be run again."""
    basis: Basis | None = None


class Note(Struct, frozen=True):
    """A slip in the paper's text (an erratum), or a remark on a hypothesis (a note)."""

    kind: Literal["erratum", "note"]
    title: str
    text: str
    source: str = ""
    """Where it is in the paper, if that is not the place of its claim."""


class FormalTheorem(Struct, frozen=True):
    """A Coq theorem, with its statement as Coq prints it."""

    name: str
    statement: str


class Formal(Struct, frozen=True):
    """Theorems that Coq checked on the machine that made this record."""

    prover: str
    theorems: list[FormalTheorem]
    axioms: list[str]
    """The theorems use no others. For ours, these are the axioms of their files as a whole."""


def _require_formal(basis: Basis | None, formal: Formal | None) -> None:
    if basis is Basis.KERNEL and not (formal and formal.theorems):
        raise ValueError('the basis "kernel" needs the theorems that Coq checked')


class CheckResult(Struct, frozen=True):
    """One check or control over all its cases. A working control is refuted or contradicted."""

    name: str
    verdict: Verdict | None
    kind: Kind
    summary: str
    description: str = ""
    counts: dict[str, int] = {}
    """Cases by verdict, with crashes under "error"."""
    scopes: list[Scope] = []
    """Every named or undecided case, and the first few generated cases of each other verdict."""
    tally: dict[str, int] = {}
    """How often each branch of a case analysis was reached."""
    trusts: list[str] = []
    note: Note | None = None
    basis: Basis | None = None
    """None if nothing was decided, and in files that are older than this key."""
    formal: Formal | None = None

    def __post_init__(self) -> None:
        _require_formal(self.basis, self.formal)

    def __bool__(self) -> bool:
        return self.verdict is not None and self.verdict.holds


class CollectionRecord(Struct, frozen=True):
    """A paper whose claims were checked, and the words in which a report speaks of it."""

    id: str
    title: str
    citation: str
    headline: str = ""
    gist: str = ""
    results: dict[str, str] = {}
    caveat: str = ""


class AssumptionRecord(Struct, frozen=True):
    """An assumption's name and its meaning."""

    name: str
    text: str


class ClaimResult(Struct, frozen=True, kw_only=True):
    """A claim, and all that was found out about it."""

    id: str
    verdict: Verdict | None
    """None if a check crashed: a crash is an error, never a verdict."""
    status: int
    """The exit status that this claim alone would give."""
    summary: str
    cases: int
    """How many applicable problems ran."""
    title: str
    statement: str
    source: str
    mark: Mark
    section: str = ""
    uses: list[str] = []
    assumes: list[AssumptionRecord] = []
    dropped: list[str] = []
    """Assumptions that this run left out on purpose."""
    skipped: dict[str, int] = {}
    """Cases that did not apply, by the assumption that failed."""
    checks: list[CheckResult] = []
    controls: list[CheckResult] = []
    counterexample: ProblemRecord | None = None
    plots: list[Plot] = []
    command: str = ""
    """The command that reproduces this result."""
    basis: Basis | None = None
    """None if nothing was decided, and in files that are older than this key."""
    formal: Formal | None = None
    """Coq's proof of the whole statement. That of a step or a control is with its check."""
    not_rechecked: list[str] = []
    """The Coq theorems that this run would have checked, had Coq been installed."""
    collection: CollectionRecord | None = None
    """The collection that its file names, if any."""
    saved: str = ""
    """The counterexample's file, from the report's folder. Its script ends in .py instead."""

    def __post_init__(self) -> None:
        _require_formal(self.basis, self.formal)

    def __bool__(self) -> bool:
        return self.verdict is not None and self.verdict.holds

    @property
    def is_later(self) -> bool:
        """Whether it is built in, but not of the paper's collection."""
        return self.collection is not None and self.mark != "user"

    def undecided(self) -> list[ProblemRecord]:
        """The generated problems that some check could not decide."""
        scopes = (scope for check in self.checks for scope in check.scopes)
        left = (s.problem for s in scopes if s.verdict is Verdict.INCONCLUSIVE and s.problem)
        return list({str(problem): problem for problem in left}.values())

    def explanation(self) -> str:
        """The verdict and each check's finding, as lines of text."""
        lines = [f"{self.id}: {in_words(self.verdict, self.basis)}: {self.summary}"]
        for check in (*self.checks, *self.controls):
            verdict = in_words(check.verdict, check.basis)
            lines.append(f"  {check.kind} {check.name}: {verdict}: {check.summary}")
        if self.counterexample is not None:
            lines.append(f"  counterexample: {self.counterexample}")
        return "\n".join(lines)


class DefinitionRecord(Struct, frozen=True):
    """A glossary entry: a definition or sketch that needs no check."""

    id: str
    title: str
    statement: str
    source: str
    mark: Mark
    uses: list[str] = []


class Results(Struct, frozen=True, kw_only=True):
    """Everything that a run of ``check`` or ``fuzz`` found."""

    schema: int = SCHEMA
    claims: list[ClaimResult]
    glossary: list[DefinitionRecord] = []
    data: str = ""
    """The user's problem, if the claims were checked on it alone."""
    gordan: list[str] | None = None
    """Weights that prove the user's data not separable: they sum to 1 and cancel its rows."""
    coverage: Coverage | None = None
    left_out: list[str] | None = None
    """The claims of the paper's collection that this run did not check."""
    datasets: list[DatasetRecord] = []
    seed: int = 0
    versions: dict[str, str] = {}
    created: str = ""
    fingerprint: str = ""
    """For a campaign, a digest of the code that made it."""
    paper: CollectionRecord | None = None
    """The built-in collection. Files that are older than this key get it with their pages."""
    unfinished: list[str] | None = None
    """If ``check`` was interrupted, the claims that had not finished; perhaps none."""

    def __bool__(self) -> bool:
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """An error outranks a failure, which outranks a claim left open."""
        statuses = {c.status for c in self.claims if c.verdict is not Verdict.INAPPLICABLE}
        if self.coverage is not None and not self.coverage.complete:
            statuses.add(3)
        return next((s for s in (4, 2, 1, 3, 0) if s in statuses), 3)

    @property
    def collections(self) -> list[CollectionRecord]:
        """The collections that users' files name."""
        named = (c.collection for c in self.claims if c.collection and not c.is_later)
        return list({collection.id: collection for collection in named}.values())

    def parts(self) -> "dict[str, Results]":
        """The run under no heading; or, if it mixes later results with other claims, in two."""
        later = [claim for claim in self.claims if claim.is_later]
        others = [claim for claim in self.claims if not claim.is_later]
        if not (later and others):
            return {"": self}
        heading = "Other claims" if any(c.mark == "user" for c in others) else "The paper"
        return {heading: replace(self, claims=others), "Later results": replace(self, claims=later)}

    @property
    def notices(self) -> list[str]:
        """What a reader must be told once, beside the verdicts."""
        return [NOT_RECHECKED] if any(claim.not_rechecked for claim in self.claims) else []

    def counts(self) -> dict[str, int]:
        """How many claims have each verdict, strongest first."""
        found = Counter(claim.verdict or "error" for claim in self.claims)
        return {str(name): found[name] for name in (*Verdict, "error") if found[name]}

    def tallies(self) -> list[str]:
        """The counts in words, a line for each of the ``parts``."""
        return [
            f"{heading}: " * bool(heading) + ", ".join(f"{n} {v}" for v, n in part.counts().items())
            for heading, part in self.parts().items()
        ]

    def __str__(self) -> str:
        width = max((len(claim.id) for claim in self.claims), default=0)
        lines = [f"On {self.data}:"] if self.data else []
        for claim in self.claims:
            basis = f"{claim.basis.words}: " if claim.basis else ""
            line = f"{claim.id:{width}}  {claim.verdict or 'error':12}  {basis}{claim.summary}"
            lines.append(folded(line, width + 16))
            if claim.counterexample is not None and not self.data:
                lines.append(f"{'':{width}}  counterexample: {claim.counterexample}")
        if self.coverage is not None:
            left = dict.fromkeys(str(p) for claim in self.claims for p in claim.undecided())
            lines += [f"undecided: {problem}" for problem in left]
            lines += ["", str(self.coverage), ""]
            lines += [f"saved counterexamples/{name}" for name in self.coverage.saved]
        if self.gordan is not None:
            used = ", ".join(f"row {n}: {u}" for n, u in enumerate(self.gordan) if u != "0")
            told = f"These weights cancel its rows: {used}."
            if len(told) > LONGEST_TEXT:
                told = "The JSON's `gordan` has weights that cancel its rows."
            lines.append(f"The data is not separable. {told}")
        return "\n".join([*lines, *self.notices, *self.tallies()])

    def _repr_markdown_(self) -> str:
        """For notebooks: the verdicts, and the typeset statements if there are only a few."""
        rows = [[c.id, in_words(c.verdict, c.basis), c.summary] for c in self.claims]
        blocks = [markdown_text(f"On {self.data}:")] if self.data else []
        blocks.append(markdown_table([["Claim", "Verdict", "Finding"], *rows]))
        blocks += map(markdown_text, self.notices)
        for claim in self.claims if len(self.claims) <= 5 else ():
            # A space keeps a tag or an image from forming, and means nothing inside a formula.
            statement = re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)", r"\g<0> ", claim.statement)
            blocks.append(f"**{markdown_text(claim.id)}.** {statement}")
        for claim in self.claims:
            if claim.counterexample is not None and not self.data:
                blocks.append(
                    markdown_text(f"Counterexample to {claim.id}: {claim.counterexample}")
                )
        return "\n\n".join(blocks)
