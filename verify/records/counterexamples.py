"""A saved counterexample: an exact problem, and the claim or statement that it breaks."""

from msgspec import field

from verify.records.problems import ProblemRecord
from verify.records.verdicts import Verdict

SCHEMA = 1


class Counterexample(ProblemRecord, frozen=True, kw_only=True):
    """The content of a file that ``verify replay`` reads."""

    schema: int
    verdict: Verdict
    summary: str
    claim: str = ""
    file: str = ""
    """The user's claim file, relative to this file's folder; empty for a built-in claim."""
    statement: str = ""
    """The conjecture, where it is one that was broken and not a claim."""
    dropped: tuple[str, ...] = ()
    definitions: dict[str, str] = field(default_factory=dict)
    """The formula of each quantity that the conjecture defined."""
    assumed: tuple[str, ...] = ()
    """The conjecture's hypotheses, which the problem meets."""
    rule_digest: str = ""
    """A digest of the file of a user's rule and of what it reads, as they were then."""
