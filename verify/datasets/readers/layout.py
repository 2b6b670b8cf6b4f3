"""Finding the table in the rows of a text file or a sheet: title, header, data and footer."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, cast

from verify.datasets.readers.cells import is_missing, is_number, name_key, resembles_number
from verify.datasets.readers.columns import LABEL_NAMES
from verify.datasets.readers.table import Column, Table, check_size, listing, quoted
from verify.errors import InputError

_SAMPLE = 200
_CELLS_AT_ONCE = 100_000


class Row(NamedTuple):
    """The stripped cells of a row that is not blank, and the line on which it starts."""

    place: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not blank."""
        return max((i + 1 for i, cell in enumerate(self.cells) if cell), default=0)

    @property
    def is_comment(self) -> bool:
        """A mark must stand alone or before a space, since #N/A is a cell."""
        return self.cells[0].partition(" ")[0] in ("#", "##", "%", "//") or (
            self.cells[0].startswith("```")
        )


class _Shape:
    """What a data row looks like, judged from the first rows that hold numbers."""

    def __init__(self, sample: list[Row]) -> None:
        rows = [row for row in sample if not row.is_comment]
        rows = [row for row in rows if any(map(resembles_number, row.cells))] or rows
        # Titles come first, so the later rows are the better witnesses.
        later = rows[len(rows) // 2 :]
        widths = Counter(row.width for row in later)
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.count = max((len(row.filled) for row in later), default=0)
        numbers = Counter(
            i for row in later for i, cell in enumerate(row.cells) if resembles_number(cell)
        )
        self.numeric = {i for i, count in numbers.items() if 2 * count >= len(later)}
        self._rows_with: dict[str, set[int]] = {}
        for row in rows:
            for i, cell in enumerate(row.cells):
                if cell and i not in self.numeric:
                    self._rows_with.setdefault(cell.casefold(), set()).add(row.place)

    def shares_a_word(self, row: Row) -> bool:
        """Whether a word of the row stands in another row with numbers, as a label would."""
        return any(self._rows_with.get(cell.casefold(), set()) - {row.place} for cell in row.cells)

    def numbers_in(self, row: Row) -> int:
        """How many of the row's cells hold a number, or a stand-in for one, where data does."""
        cells = (cell for i, cell in enumerate(row.cells) if cell and i in self.numeric)
        return sum(is_number(cell) or is_missing(cell) for cell in cells)

    def is_wide(self, row: Row) -> bool:
        """Whether the row has enough cells to be more than a title."""
        return 2 * len(row.filled) >= self.count and len(row.filled) >= min(2, self.count)

    def is_complete(self, row: Row) -> bool:
        """Whether the row is surely data."""
        full = self.numbers_in(row) == len(self.numeric) and row.width >= self.width
        return full and self.is_data(row)

    def is_data(self, row: Row) -> bool:
        """Whether the row is data, or a damaged row of it, or an entry such as ``Rows, 100``."""
        numbers = sum(map(resembles_number, row.cells))
        enough = 2 * numbers >= len(self.numeric) and 2 * len(row.filled) > self.count
        return enough and not row.is_comment


def tabulate(
    table: Table,
    read: Callable[[], Iterator[Row]],
    header: bool | None,
    label: str | None,
    lines: int = 0,
) -> Table:
    """Fill an empty table from the rows that ``read`` gives. None that might be data is skipped.

    ``lines``, if known, lets an oversized table be refused before it is read.
    """
    rows = read()
    sample = list(islice(rows, 1))
    if sample:
        check_size(table.source, 1, len(sample[0].cells))
        sample += islice(rows, max(20, min(_SAMPLE, _CELLS_AT_ONCE // len(sample[0].cells))))
    if not any(resembles_number(cell) for row in sample for cell in row.cells):
        raise InputError(f"{table.source} has no rows of numbers. Give at least one data row.")
    shape = _Shape(sample)
    check_size(table.source, lines, shape.width)
    names, start = _head(table, sample, shape, header, label)
    skipped = [row for row in sample[:start] if row is not names]
    table.has_header = names is not None
    cells = _names(table, names, shape, sample[start:]) if names else [""] * shape.width
    table.columns = [Column(i + 1, name, []) for i, name in enumerate(cells)]
    fill(table, _body(table, chain(sample[start:], rows), names, shape, skipped))
    if not table.places:
        raise InputError(f"{table.source} has a header and no data. Give at least one data row.")
    if names and header is None and shape.is_complete(names) and shape.numeric:
        if any(map(_is_a_class, table.columns)):
            return tabulate(table, read, False, label, lines)
        if "0" not in names.cells:
            table.note(
                f"{table.unit} {names.place} is read as the header. If it is data, say --header no."
            )
    if skipped:
        places = [f"{table.unit} {row.place} ({quoted(row.filled[0])})" for row in skipped]
        table.note(f"skipped as not data: {listing(places, 3)}.")
    return table


def _is_a_class(column: Column) -> bool:
    """Whether what was taken for the heading of the labels is one of them, like a first Y."""
    key = name_key(column.name)
    if key not in LABEL_NAMES:
        return False
    words = set(map(name_key, set(column.cells)))
    return key in words or words in ({"n"}, {f"non{key}"}, {f"non-{key}"})


def _head(
    table: Table, sample: list[Row], shape: _Shape, header: bool | None, label: str | None
) -> tuple[Row | None, int]:
    """The header, if there is one, and the index of the first data row."""
    first = _first(sample, shape.is_data)
    wanted = {name_key(label)} if label and not is_number(label) else set(LABEL_NAMES)

    def names_the_label(row: Row) -> bool:
        return not wanted.isdisjoint(map(name_key, row.cells))

    def is_remark(row: Row) -> bool:
        return row.is_comment or not (shape.numbers_in(row) or shape.shares_a_word(row))

    def could_be_header(row: Row) -> bool:
        if row.is_comment:
            numbering = row.cells[0] == "#" and row.width == shape.width and table.delimiter != " "
            fits = numbering or _uncommented(row).width == shape.width
            return fits and not any(map(is_number, row.cells))
        return shape.is_wide(row) and (names_the_label(row) or not shape.numbers_in(row))

    sure = _first(sample, shape.is_complete)
    above = list(filter(could_be_header, sample[: sure if sure < len(sample) else first]))
    # A row of words below the first numbers is a header only if none stands above them.
    above = [row for row in above if row in sample[:first] and row.width >= shape.width] or above
    names = max(
        above if header is not False else [],
        key=lambda row: (names_the_label(row), not row.is_comment, len(set(row.filled))),
        default=None,
    )
    if names is not None:
        start = sample.index(names) + 1
        return names, start + _first(sample[start:], lambda r: shape.is_data(r) or not is_remark(r))
    if first < len(sample) and header is not False:
        row = sample[first]
        named = names_the_label(row) and not shape.shares_a_word(row)
        if header or named or _counts_columns(table, sample[first:], shape):
            return row, first + 1
    return None, _first(sample[:first], lambda row: not _is_title(row, shape))


def _first(rows: list[Row], test: Callable[[Row], bool]) -> int:
    """The index of the first row that passes the test, or else the number of rows."""
    return next((i for i, row in enumerate(rows) if test(row)), len(rows))


def _is_title(row: Row, shape: _Shape) -> bool:
    return row.is_comment or not (shape.is_wide(row) or _opens_as_data(row, shape))


def _opens_as_data(row: Row, shape: _Shape) -> bool:
    return is_number(row.filled[0]) or is_missing(row.filled[0]) or shape.shares_a_word(row)


def _counts_columns(table: Table, rows: list[Row], shape: _Shape) -> bool:
    """Whether the first row is the header 0, 1, 2, … of a data frame with unnamed columns."""
    row = rows[0]
    numbers = [cell for cell in row.cells if is_number(cell)]
    if len(rows) < 2 or len(numbers) < 2 or numbers != [str(i) for i in range(len(numbers))]:
        return False
    below = [cell for other in rows[1:] for cell in other.cells if is_number(cell)]
    if len(numbers) < row.width:
        if shape.shares_a_word(row):
            return False
        if shape.numeric - {i for i, cell in enumerate(row.cells) if is_number(cell)}:
            return True
    elif len(numbers) < 4 and not all("." in cell for cell in below):
        table.note(
            f"{table.unit} {row.place} is read as data. If it is a header, say --header yes."
        )
        return False
    raise InputError(
        f"{table.source}, {table.unit} {row.place}: {quoted(', '.join(row.cells))} could be data "
        "or the names of the columns. Say which with --header yes or --header no."
    )


def _uncommented(row: Row) -> Row:
    """The header in a comment, as numpy writes it."""
    first = row.cells[0].partition(" ")[2].strip()
    return Row(row.place, [first] * bool(first) + row.cells[1:])


def _names(table: Table, header: Row, shape: _Shape, body: list[Row]) -> list[str]:
    """The column names, with a blank one for the row names that R writes without a heading."""
    if header.is_comment and (header.width != shape.width or " " in header.cells[0]):
        header = _uncommented(header)
    firsts = [row.cells[0] for row in body]
    if len(header.cells) == shape.width - 1 and len(set(firsts)) == len(firsts) > 1:
        numbers = [int(cell) for cell in firsts if cell.isdecimal() and len(cell) < 20]
        rising = len(numbers) == len(firsts) and numbers == sorted(numbers)
        # Between commas, a rising number may be the whole part of one with a decimal comma.
        numbered = rising and (
            table.delimiter != "," or (numbers[-1] - numbers[0] < len(numbers) and numbers[0] == 1)
        )
        if numbered or table.quotes_first_cells:
            return ["", *header.cells]
    if table.unit == "row":
        return (header.cells + [""] * shape.width)[: max(header.width, shape.width)]
    return header.cells[: max(header.width, shape.width)]


def _body(
    table: Table, rows: Iterator[Row], names: Row | None, shape: _Shape, skipped: list[Row]
) -> Iterator[Row]:
    """The data rows, each of the table's width. Comments and a footer go to ``skipped``."""
    width, heading = len(table.columns), names and names.cells
    footer: list[Row] = []
    for row in rows:
        cells = row.cells
        repeats_header = cells == heading and not all(map(is_number, cells))
        if repeats_header or (cells[0][:1] in "#%/`" and row.is_comment):
            skipped.append(row)
        elif width > 2 and not any(cells[2:]) and _is_footer(row, shape):
            footer.append(row)
        elif footer:
            raise _ragged(table, footer[0].place, footer[0].width)
        elif len(cells) == width:
            yield row
        elif row.width > width or (len(cells) < width and table.unit == "line"):
            raise _ragged(table, row.place, max(row.width, min(len(cells), width)))
        else:
            yield Row(row.place, (cells + [""] * width)[:width])
    skipped += footer


def _is_footer(row: Row, shape: _Shape) -> bool:
    """Whether the row is a lone remark, and not data that was cut short or separated otherwise."""
    if len(row.filled) > 1 or _opens_as_data(row, shape):
        return False
    words = re.split(r"[\s,;|]+", row.filled[0])
    return 2 * sum(map(resembles_number, words)) <= len(words)


def _ragged(table: Table, place: int, count: int) -> InputError:
    width = len(table.columns)
    if count < width:
        where, remedy = table.columns[count], "Complete the row, or remove it."
    else:
        where = Column(width + 1, "", [])
        remedy = "Remove the extra cells, or put quotes round a cell that holds the separator."
        if table.has_header and count == width + 1:
            remedy += " If each row opens with its name, put id in front of the header."
    return InputError(
        f"{table.source}, {table.unit} {place}, {where}: the row has {count} "
        f"cell{'s' * (count != 1)}, but the table has {width} columns. {remedy}"
    )


def fill(table: Table, rows: Iterable[Row]) -> None:
    """Put rows of the table's width in its empty columns."""
    rows, places = iter(rows), array("q")
    while chunk := list(islice(rows, 1 + _CELLS_AT_ONCE // len(table.columns))):
        places.extend(row.place for row in chunk)
        check_size(table.source, len(places), len(table.columns))
        # Equal cells share one string, which shrinks typical data severalfold.
        shared: dict[str, str] = {}
        by_column = zip(*(row.cells for row in chunk), strict=True)
        for column, cells in zip(table.columns, by_column, strict=True):
            cast(list[str], column.cells).extend(map(shared.setdefault, cells, cells))
    table.places = places
