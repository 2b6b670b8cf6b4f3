"""Small pieces of English that the pages and the exports share."""

from collections.abc import Sequence

from verify.records.results import ClaimResult
from verify.records.verdicts import Basis, Verdict

ERROR = "error"
UNCHECKED = "not run"
DEFINITION = "definition"

MEANINGS = {
    **{str(verdict): verdict.meaning for verdict in Verdict},
    ERROR: "A check crashed. That is a fault in the check, and no evidence about the statement.",
    UNCHECKED: "Another claim uses this one, but this run did not check it.",
}

MARKS = {
    "visible": "The statement is the paper's, in our words.",
    "partial": "Part of the statement could be read in the paper's text; the rest is re-derived.",
    "re-derived": "The formula is re-derived from the paper's prose. It is not a quotation.",
    "extension": "This is our own extension. It should not be attributed to the paper.",
    "cited": "The paper reports this from other work.",
    "empirical": "The paper reports this from an experiment.",
    "user": "This claim comes from a user's file, not from the paper.",
}

ORIGINS = {"example": "named example", "search": "generated", "data": "your data", "none": ""}


def meaning(claim: ClaimResult) -> str:
    """What a claim's verdict says, and what it rests on."""
    rests = f"It rests on {claim.basis.meaning}." if claim.basis else ""
    if claim.basis is Basis.ASSERTED:
        return rests
    return f"{MEANINGS[claim.verdict or ERROR]} {rests}".strip()


def counted(count: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "claim"), counted(1200, "erratum", "errata")
    ('1 claim', '1,200 errata')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Items in a sentence.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def readable(name: str) -> str:
    """A check's name as a phrase.

    >>> readable("residual_stays_bounded")
    'Residual stays bounded'
    """
    phrase = name.replace("_", " ").strip()
    return phrase[:1].upper() + phrase[1:]
