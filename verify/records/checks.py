"""What one check found, case by case, as ``results.json`` stores it."""

from typing import Literal

from msgspec import Struct

from verify.records.problems import ProblemRecord
from verify.records.verdicts import Basis, Verdict

Origin = Literal["example", "search", "data", "none"]
"""Where a case came from: named by the claim, generated, given by the user, or no data at all."""

Kind = Literal["check", "step", "certificate", "control"]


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
    """The problem, if it was generated and did not hold, or if ``dataset`` gives only its size."""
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


def require_formal(basis: Basis | None, formal: Formal | None) -> None:
    """Refuse a record that names the kernel and no theorem."""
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
        require_formal(self.basis, self.formal)

    def __bool__(self) -> bool:
        return self.verdict is not None and self.verdict.holds

    @property
    def on_cases(self) -> bool:
        """Whether it looked at problems, and did not just run once."""
        return any(scope.origin != "none" for scope in self.scopes)

    @property
    def told(self) -> tuple[Scope | None, str]:
        """The case that the summary begins by naming, if any, and the rest of the summary."""
        for scope in sorted(self.scopes, key=lambda scope: scope.summary not in self.summary):
            if self.summary.startswith(start := f"on {scope.dataset}: "):
                return scope, self.summary.removeprefix(start)
        return None, self.summary
