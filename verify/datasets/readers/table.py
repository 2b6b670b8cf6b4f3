"""A table of text cells that remembers where each came from, and the limits on its size."""

import shlex
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from verify.errors import InputError
from verify.numbers import abbreviated

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 30_000_000
MAX_BYTES = 10**9


def check_size(source: str, rows: int, columns: int) -> None:
    """Refuse a table that is past a limit, before any work is spent on it."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{source} has {count:,} {what}, past the limit of {limit:,}. Use a part of it."
            )


def check_unpacked(source: str, size: int) -> None:
    """Refuse an archive whose content has more bytes than a file may have."""
    if size > MAX_BYTES:
        raise InputError(f"{source} unpacks to more than the limit of {MAX_BYTES // 10**6} MB.")


@contextmanager
def unreadable(message: str) -> Iterator[None]:
    """Give this message for whatever a library raises. Each fails its own way on a damaged file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Such as openpyxl's, of styles and extensions.
            yield
    except InputError:
        raise
    except Exception:
        raise InputError(message) from None


def quoted(text: str) -> str:
    """A user's text for a message: short, on one line, and with no control characters."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in abbreviated(text))
    return f'"{shown}"'


def listing(items: Sequence[str], most: int = 8) -> str:
    """The first few items, for a message."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")


@dataclass(eq=False)
class Column:
    """One column. Its ``number`` counts from 1, and its ``name`` is empty if it has none."""

    number: int
    name: str
    cells: Sequence[str]
    is_text: bool = False
    """Whether the file declares it to be text, whatever its cells look like."""

    @property
    def handle(self) -> str:
        """What picks this column in an option."""
        return (
            self.name if self.name.isprintable() and 0 < len(self.name) < 60 else str(self.number)
        )

    def __str__(self) -> str:
        if not self.number:
            return self.name
        return f"column {self.number}" + (f" ({quoted(self.name)})" if self.name else "")


@dataclass
class Table:
    """Columns of equal length. ``places[i]`` is the line or row that holds each column's cell i."""

    source: str
    columns: list[Column]
    places: Sequence[int]
    unit: str = "line"
    has_header: bool = False
    delimiter: str = ""
    in_memory: bool = False
    notices: list[str] = field(default_factory=list)
    apart: list[Column] = field(default_factory=list)
    """Columns that came beside the table. They may hold labels or weights, and are no features."""
    label: Column | None = None
    """The column that the format takes for the labels, if no name says otherwise."""
    is_matrix: bool = False
    """Whether its rows and its columns stand for the same things, so that none can be left out."""
    quotes_first_cells: bool = False
    """Whether every line opens with a quotation mark, as where R wrote the rows' names."""

    def note(self, notice: str) -> None:
        """Record something that was decided on the user's behalf."""
        self.notices.append(f"{self.source}: {notice}")

    def place(self, column: Column, cell: str) -> str:
        """Where this text first stands in the column."""
        return f"{self.unit} {self.places[column.cells.index(cell)]}, {column}"

    def error_at(self, column: Column, cell: str, problem: str) -> InputError:
        """An error that points to the first cell of the column with this text."""
        return InputError(f"{self.source}, {self.place(column, cell)}: {problem}")

    def option(self, name: str, value: str = "") -> str:
        """An option as its user would type it: on the command line, or in a call of ``load``."""
        if self.in_memory:
            return f"{name.replace('-', '_')}={value or True!r}"
        return f"--{name} {shlex.quote(value)}" if value else f"--{name}"
