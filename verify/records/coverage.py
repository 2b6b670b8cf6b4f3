"""What a fuzzing campaign covered."""

from msgspec import Struct


class CoverageRow(Struct, frozen=True):
    """How many problems of one family and depth ended with one verdict.

    A problem's verdict is the weakest among the claims that applied to it, or "error". The depth
    is 0 for data that is not separable, or whose case was cut off before its depth was known.
    """

    family: str
    depth: int
    verdict: str
    count: int


class Coverage(Struct, frozen=True):
    """The extent of a campaign."""

    problems: int
    seconds: float
    complete: bool
    """False if the campaign was interrupted; it can then be resumed."""
    rows: list[CoverageRow]
    saved: list[str] = []
    """The names of the counterexample files, in the folder ``counterexamples``."""
