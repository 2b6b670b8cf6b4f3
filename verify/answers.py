"""What every command's answer has in common: its JSON, its text and its exit status."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

SCHEMA = 1
LONGEST_LIST = 100
"""Text gives a list of up to this many entries whole."""
_FIRST_ENTRIES = 6
_WIDTH = 100


class Answer(ABC):
    """The result of a command. ``str`` gives what the command line prints."""

    @abstractmethod
    def _json(self) -> dict[str, Any]: ...

    @abstractmethod
    def __str__(self) -> str: ...

    def to_json(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        return {"schema": SCHEMA} | self._json()

    @property
    def exit_status(self) -> int:
        """The status with which the command ends."""
        return 0

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def _repr_markdown_(self) -> str:
        return "\n".join(f"    {line}" for line in str(self).splitlines())


def table(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """Lines whose cells are aligned."""
    rows = list(rows)
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def listed(
    values: Sequence[Any], text: Callable[[Any], str] = str, longest: int = LONGEST_LIST
) -> str:
    """Entries between commas. A long list gives its first few and its length.

    >>> listed([1, 2]), listed(range(500))
    ('1, 2', '0, 1, 2, 3, 4, 5, … 500 in all')
    """
    if len(values) <= longest:
        return ", ".join(map(text, values))
    return f"{', '.join(map(text, values[:_FIRST_ENTRIES]))}, … {len(values):,} in all"


def folded(text: str, indent: int = 2, after: str = ";:.") -> str:
    r"""A long line as several, broken only at a space that follows one of ``after``.

    >>> folded("a" * 60 + "; " + "b" * 60).count("\n")
    1
    """
    first, *clauses = re.split(f"(?<=[{after}]) ", text)
    lines = [first]
    for clause in clauses:
        if len(lines[-1]) + len(clause) < _WIDTH or len(lines[-1]) < indent + 20:
            lines[-1] += f" {clause}"
        else:
            lines.append(" " * indent + clause)
    return "\n".join(lines)
