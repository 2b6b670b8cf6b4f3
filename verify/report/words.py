"""Small pieces of English that the pages and the exports share."""

from verify.records.results import ClaimResult
from verify.records.verdicts import Basis, Verdict

ERROR = "error"
UNCHECKED = "not run"
DEFINITION = "definition"
ASSERTED = str(Basis.ASSERTED)
UNREVIEWED = (
    "No person has reviewed this. "
    "A language model wrote the tool, its built-in claims and their proofs."
)

MEANINGS = {
    **{str(verdict): verdict.meaning for verdict in Verdict},
    ASSERTED: "It rests on a claim file's own word, which no tool checked.",
    ERROR: "A check crashed. That is a fault in the check, and no evidence about the statement.",
    UNCHECKED: "Another claim uses this one, but this run did not check it as written.",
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

FAMILIES = {
    "generic": "Depth 1, with independent support vectors that span the data.",
    **{f"depth-{depth}": f"Exactly {depth} levels, with unique duals." for depth in range(2, 7)},
    "non-unique": "Some level has a support vector inside the hull of the others.",
    "duplicates": "A support vector occurs more than once.",
    "wide": "Fewer rows than columns.",
    "rank-deficient": "At least as many rows as columns, yet the rows do not span the space.",
    "off-span": "The support vectors do not span the data.",
    "near-tie": "A row misses a degenerate tie by a tiny amount, on either side.",
    "badly-scaled": "Two columns are scaled far apart.",
    "barely-separable": "Rows of ordinary length, with a tiny margin.",
    "small-integers": "Entries from −3 to 3, with nothing planted.",
}

ORIGINS = {"example": "named example", "search": "generated", "data": "your data", "none": ""}


def meaning(claim: ClaimResult) -> str:
    """What a claim's verdict says, and what it rests on."""
    rests = f"It rests on {claim.basis.meaning}." if claim.basis else ""
    if claim.basis is Basis.ASSERTED:
        return rests
    if claim.verdict is Verdict.INAPPLICABLE:
        return "It was not tested in this run."
    return f"{MEANINGS[claim.verdict or ERROR]} {rests}".strip()


def readable(name: str) -> str:
    """A check's name as a phrase.

    >>> readable("residual_stays_bounded")
    'Residual stays bounded'
    """
    phrase = name.replace("_", " ").strip()
    return phrase[:1].upper() + phrase[1:]
