"""A collection of claims: whose statements they are, and which of them matters most."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verify.claims.assumptions import Assumption
from verify.errors import InputError
from verify.records.results import CollectionRecord

DEFAULT_ID = "paper"
"""The id of the collection that a bare claim id belongs to."""


@dataclass(frozen=True, eq=False)
class Collection:
    """The claims of one paper. Each gets the id ``collection:claim``."""

    id: str
    title: str
    citation: str
    headline: str = ""
    """The id of its main result, without the collection's."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}", self.id):
            raise InputError(f'"{self.id}" cannot be an id. Use letters, digits and hyphens.')
        if self.id == DEFAULT_ID and not isinstance(self, Paper):
            raise InputError(f'"{self.id}" is the id of the built-in collection. Choose another.')

    def record(self) -> CollectionRecord:
        """What a report says of it."""
        headline = self.headline and qualified(self.headline, self)
        return CollectionRecord(self.id, self.title, self.citation, headline)


@dataclass(frozen=True, eq=False, kw_only=True)
class Paper(Collection):
    """A built-in collection: every claim file under ``folder``, but for another's."""

    folder: Path
    gist: str = ""
    """What the main result says, to follow "that"."""
    results: Mapping[str, str] = field(default_factory=dict)
    """Words for the results that a reader looks for first, by id."""
    caveat: str = ""
    """Why some statements had to be re-derived."""
    datasets: tuple[str, ...] = ()
    """The built-in datasets that get a page when all the claims are checked."""
    setting: Callable[[str], tuple[Assumption, ...]] | None = None
    """From a claim's id, what it assumes without saying so."""
    at_scale: frozenset[str] = frozenset()
    """The claims whose checks need no exact work on all the data, and so run past its limit."""
    thinning: int = 1
    """Each claim draws this many times fewer problems, where the claims cannot share their runs."""

    def record(self) -> CollectionRecord:
        words = self.gist, dict(self.results), self.caveat
        return CollectionRecord(self.id, self.title, self.citation, self.headline, *words)


def qualified(claim_id: str, collection: Collection | None = None) -> str:
    """The one spelling of an id. Those of the default collection are bare."""
    full = claim_id if collection is None else f"{collection.id}:{claim_id}"
    return full.removeprefix(f"{DEFAULT_ID}:")
