"""What a fuzzing campaign covered."""

from msgspec import Struct, field

from verify.answers import table
from verify.records.text import counted
from verify.records.verdicts import Verdict


class CoverageRow(Struct, frozen=True):
    """How many problems of one family and depth ended with one verdict.

    A problem's verdict is the weakest among the claims that applied to it, or "error". The depth
    is 0 for data that is not separable, or whose case was cut off before its depth was known.
    """

    family: str
    depth: int
    verdict: str
    count: int


class Settings(Struct, frozen=True):
    """What fixes a campaign's sequence of cases. Resuming needs the same again."""

    seed: int = 0
    where: str = "all"
    max_rows: int | None = None
    dropped: list[str] = []


class Coverage(Struct, frozen=True):
    """The extent of a campaign."""

    problems: int
    seconds: float
    complete: bool
    """False if the campaign was interrupted; it can then be resumed."""
    rows: list[CoverageRow]
    settings: Settings = field(default_factory=Settings)
    saved: list[str] = []
    """The names of the counterexample files, in the folder ``counterexamples``."""
    notice: str = ""
    """Why a campaign that was to be resumed began again, if it did."""

    def __str__(self) -> str:
        """A table of problems by family and verdict, and one by depth and verdict."""
        verdicts = [v for v in (*Verdict, "error") if any(row.verdict == v for row in self.rows)]
        lines = [self.notice] if self.notice else []
        lines.append(f"{counted(self.problems, 'problem')} in {self.seconds:.0f} s")
        for heading in ("family", "depth") if self.rows else ():
            cells = [[heading, *verdicts]]
            for key in sorted({getattr(row, heading) for row in self.rows}):
                own = [row for row in self.rows if getattr(row, heading) == key]
                counts = (sum(r.count for r in own if r.verdict == v) for v in verdicts)
                cells.append([str(key), *map(str, counts)])
            lines += ["", *table(cells)]
        return "\n".join(lines)
