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
from verify.records.checks import CheckResult, Formal, require_formal
from verify.records.coverage import Coverage
from verify.records.datasets import DatasetRecord
from verify.records.plots import Plot
from verify.records.problems import ProblemRecord
from verify.records.standing import Standing, outcomes_of
from verify.records.text import LONGEST_TEXT, counted, listed, markdown_table, markdown_text
from verify.records.verdicts import Basis, Verdict, in_words

SCHEMA = 1

Mark = Literal["visible", "partial", "re-derived", "extension", "cited", "empirical", "user"]
"""How a statement relates to the paper's text."""

TAKES_NO_DATA = "it takes no data"

NOT_RECHECKED = (
    "The Coq proofs were not rechecked, as Coq was not found, so no verdict here rests on them. "
    "If VERIFY_COQC is set, it must name coqc. To install it: sudo apt-get install coq"
)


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


class NamedRows(Struct, frozen=True):
    """A dataset that results mention by a name."""

    name: str
    size: int
    dimension: int
    rows: str
    """As ``--rows`` reads them, or empty if there are too many."""
    group_size: int = 1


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
    outcomes: dict[str, int] = {}
    """The ``cases``, by the verdict that each would give alone."""
    named: list[NamedRows] = []
    """The datasets of its examples and controls that have a name."""
    excluded_by: str | None = None
    """A dropped assumption that is false on the counterexample. Empty if the run met one
    that breaks none, and None if that is not known."""
    stayed_inside: bool = False
    """Whether every problem that ran met the dropped assumptions too."""

    def __post_init__(self) -> None:
        require_formal(self.basis, self.formal)

    def __bool__(self) -> bool:
        return self.verdict is not None and self.verdict.holds

    @property
    def is_later(self) -> bool:
        """Whether it is built in, but not of the paper's collection."""
        return self.collection is not None and self.mark != "user"

    @property
    def name(self) -> str:
        """What was checked: the claim, or its variant."""
        return self.id + f" without {listed(self.dropped)}" * bool(self.dropped)

    @property
    def standing(self) -> Standing:
        """The verdict with its basis and its scope."""
        on_data = any(scope.origin == "data" for check in self.checks for scope in check.scopes)
        outcomes = outcomes_of(self.verdict, self.checks, self.cases, self.outcomes)
        return Standing(self.verdict, self.basis, outcomes, on_data, self.dropped)

    @property
    def finding(self) -> str:
        """What the summary adds to the standing. For a claim that did not apply, the reason."""
        counts_only = re.fullmatch(r"on [\d,]+ (of [\d,]+ )?problems?(, [^:]*)?", self.summary)
        if counts_only or self.summary == self.standing.scope:
            return ""
        own = (s.dataset for check in self.checks for s in check.scopes if s.origin == "data")
        return self.summary.removeprefix(f"on {next(own, '')}: ")

    @property
    def about_the_variant(self) -> str:
        """What a run without an assumption means for the statement as it is written."""
        if not self.dropped:
            return ""
        ours = self.mark in ("user", "extension")
        subject = "The statement as written" if ours else "The paper's statement"
        names = listed(self.dropped)
        if not (self.verdict and self.verdict.fails):
            if self.stayed_inside:
                return f"Every problem tried meets {names}, so none tests whether it is needed."
            return f"{subject} assumes {names}. This run judges only the variant."
        if self.excluded_by is None:
            return f"{subject} is unaffected by any failure outside its assumption of {names}."
        if not self.excluded_by:
            return f"{subject} fails too: the run found a counterexample that meets {names}."
        return (
            f"{subject} is unaffected: it assumes {self.excluded_by}, which is false on the "
            "counterexample."
        )

    def undecided(self) -> list[ProblemRecord]:
        """The generated problems that some check could not decide."""
        scopes = (scope for check in self.checks for scope in check.scopes)
        drawn = (s for s in scopes if s.verdict is Verdict.INCONCLUSIVE and s.origin == "search")
        left = (scope.problem for scope in drawn if scope.problem)
        return list({str(problem): problem for problem in left}.values())

    def explanation(self) -> str:
        """The verdict and each check's finding, as lines of text."""
        lines = [": ".join(filter(None, (self.id, str(self.standing), self.finding)))]
        for check in (*self.checks, *self.controls):
            verdict = in_words(check.verdict, check.basis)
            lines.append(f"  {check.kind} {check.name}: {verdict}: {check.summary}")
        if self.counterexample is not None:
            lines.append(f"  counterexample: {self.counterexample}")
        return "\n".join(lines)


def asserted_among(claims: list[ClaimResult]) -> str:
    """What a count of verdicts must add, if some are only their file's own word."""
    count = sum(claim.basis is Basis.ASSERTED for claim in claims)
    return f" ({count} {Basis.ASSERTED.words})" * bool(count)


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
        if self.interrupted:
            statuses.add(3)
        return next((s for s in (4, 2, 1, 3, 0) if s in statuses), 3)

    @property
    def interrupted(self) -> bool:
        """Whether the run was stopped before its end."""
        return self.unfinished is not None or not (self.coverage is None or self.coverage.complete)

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
        notices = [NOT_RECHECKED] if any(claim.not_rechecked for claim in self.claims) else []
        if self.unfinished is not None:
            total = counted(len(self.claims) + len(self.unfinished), "claim")
            notices.append(f"The run was interrupted: {len(self.claims)} of {total} finished.")
            left = f"It has no verdict on {listed(self.unfinished)}."
            notices[-1] += f" {left if self.unfinished else 'Pages of datasets may be missing.'}"
        return notices

    def counts(self) -> dict[str, int]:
        """How many claims have each verdict, strongest first."""
        found = Counter(claim.verdict or "error" for claim in self.claims)
        return {str(name): found[name] for name in (*Verdict, "error") if found[name]}

    def by_label(self) -> dict[str, list[ClaimResult]]:
        """The claims under what their badges say, strongest first. Variants stand apart."""
        order = [*Verdict, None]
        groups: dict[str, list[ClaimResult]] = {}
        for claim in sorted(self.claims, key=lambda c: (bool(c.dropped), order.index(c.verdict))):
            groups.setdefault(claim.standing.label, []).append(claim)
        return groups

    def tallies(self) -> list[str]:
        """The counts in words, a line for each of the ``parts``."""
        return [
            f"{heading}: " * bool(heading)
            + ", ".join(
                f"{len(c)} {label}{asserted_among(c)}" for label, c in part.by_label().items()
            )
            for heading, part in self.parts().items()
        ]

    def __str__(self) -> str:
        width = max((len(claim.id) for claim in self.claims), default=0)
        room = max([12, *map(len, self.by_label())])
        lines = [f"On {self.data}:"] if self.data else []
        for claim in self.claims:
            standing = claim.standing
            told = ": ".join(filter(None, (standing.grounds, claim.finding)))
            line = f"{claim.id:{width}}  {standing.label:{room}}  {told}"
            lines.append(folded(line, width + room + 4))
            if claim.counterexample is not None and not self.data:
                lines.append(f"{'':{width}}  counterexample: {claim.counterexample}")
            if claim.stayed_inside or (claim.dropped and claim.verdict and claim.verdict.fails):
                lines.append(folded(f"{'':{width}}  {claim.about_the_variant}", width + 2))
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
        rows = [[c.id, str(c.standing), c.finding] for c in self.claims]
        blocks = [markdown_text(f"On {self.data}:")] if self.data else []
        blocks.append(markdown_table([["Claim", "Verdict", "Finding"], *rows]))
        blocks += map(markdown_text, self.notices)
        for claim in self.claims if len(self.claims) <= 5 else ():
            # A space keeps a tag or an image from forming, and means nothing inside a formula.
            statement = re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)", r"\g<0> ", claim.statement)
            blocks.append(f"**{markdown_text(claim.id)}.** {statement}")
        for claim in self.claims:
            if claim.counterexample is not None and not self.data:
                told = f"Counterexample to {claim.name}: {claim.counterexample}"
                blocks += map(markdown_text, filter(None, (told, claim.about_the_variant)))
        return "\n\n".join(blocks)
