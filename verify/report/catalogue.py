"""The datasets that a run's scopes name, and where a page gives each."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from verify.records.checks import Scope
from verify.records.results import NamedRows, Results

PAGE = "datasets.html"


@dataclass
class Entry:
    """A name, and the data that it stands for."""

    name: str
    page: str = ""
    """The page of its profile, if it has one."""
    versions: dict[NamedRows, None] = field(default_factory=dict)
    """Claims may give one name to different rows."""
    options: str = ""
    """The whole problem, if the name alone does not fix the data."""

    @property
    def anchor(self) -> str:
        """Its place on the page, which is the same in every report."""
        text = f"{self.name} {self.options}".encode(errors="replace")
        return f"data-{hashlib.sha256(text).hexdigest()[:10]}"


class Catalogue:
    """An entry for each dataset that the results give. ``pages`` are the profiles, by name."""

    def __init__(self, results: Results, pages: Mapping[str, str]) -> None:
        self.named = {name: Entry(name, page) for name, page in pages.items()}
        self.unnamed: dict[str, Entry] = {}
        for claim in results.claims:
            for data in claim.named:
                self.named.setdefault(data.name, Entry(data.name)).versions[data] = None
            for scope in (s for check in claim.checks + claim.controls for s in check.scopes):
                if scope.problem:
                    options = str(scope.problem)
                    self.unnamed.setdefault(options, Entry(scope.dataset, options=options))

    def link(self, scope: Scope) -> str:
        """Where a case's data is given. Empty if its name is its rows, or they were not stored."""
        entry = self.named.get(scope.dataset)
        if entry and entry.page and scope.origin == "data":
            return entry.page
        if scope.problem:
            entry = self.unnamed[str(scope.problem)]
        return f"{PAGE}#{entry.anchor}" if entry else ""
