"""Excel workbooks, read for the values that their cells last showed."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse

from verify.datasets.readers.arrays import cell_text
from verify.datasets.readers.cells import is_number
from verify.datasets.readers.layout import Row
from verify.datasets.readers.table import Table, check_size, listing, quoted, unreadable
from verify.errors import InputError

_STALE = re.compile(rb"""fullCalcOnLoad=["'](1|true)|calc(Completed|OnSave)=["'](0|false)""")
"""How a workbook says that the values saved with its formulas are not their results."""


def read_workbook(
    source: str, content: bytes, sheet: str | None, binary: bool
) -> tuple[Table, list[Row]]:
    """An empty table for the sheet with the data, and that sheet's rows."""
    with unreadable(f"{source} is not a readable xlsx workbook. Save it again as xlsx or CSV."):
        return _read(source, content, sheet, binary)


def _read(source: str, content: bytes, name: str | None, binary: bool) -> tuple[Table, list[Row]]:
    from openpyxl import load_workbook

    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
        sheet = _chosen(source, book.worksheets, name)
        several = len(book.worksheets) > 1
        table = Table(
            f"{source}, sheet {quoted(sheet.title)}" if several else source, [], [], "row"
        )
        if several and name is None:
            table.note("this sheet is read, as the only one with a table of numbers.")
        _refuse_uncalculated(table.source, content, sheet._worksheet_path)
        rows = []
        for row in _rows(sheet, binary):
            rows.append(row)
            check_size(table.source, len(rows), len(row.cells))
    return table, rows


def _rows(sheet: Any, binary: bool) -> Iterator[Row]:
    # Some programs record a wrong size for the sheet, which would cut the data short.
    sheet.reset_dimensions()
    for place, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [cell_text(value, binary) for value in values]
        if any(cells):
            yield Row(place, cells)


def _chosen(source: str, sheets: list[Any], name: str | None) -> Any:
    titles = listing([quoted(sheet.title) for sheet in sheets])
    if name is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == name.strip().casefold():
                return sheet
        raise InputError(f"{source} has no sheet {quoted(name)}. Its sheets are {titles}.")
    candidates = sheets if len(sheets) == 1 else list(filter(_holds_numbers, sheets))
    if len(candidates) != 1:
        raise InputError(f"{source} has the sheets {titles}. Choose one with --sheet.")
    return candidates[0]


def _holds_numbers(sheet: Any) -> bool:
    rows = list(islice(_rows(sheet, binary=False), 200))
    return 2 * sum(any(map(is_number, row.cells)) for row in rows) >= max(1, len(rows))


def _refuse_uncalculated(source: str, content: bytes, part: str) -> None:
    """A formula that no spreadsheet has calculated reads as blank, or as its writer's stand-in 0.

    openpyxl gives a cell's formula or its value, never both, so this looks at the sheet's XML.
    """
    from openpyxl.utils import coordinate_to_tuple

    archive = zipfile.ZipFile(io.BytesIO(content))
    cells = archive.read(part)
    if not re.search(rb"<(\w+:)?f[\s>/]", cells):
        return
    books = (name for name in archive.namelist() if name.endswith("workbook.xml"))
    stale = any(_STALE.search(archive.read(name)) for name in books)
    for _, cell in iterparse(io.BytesIO(cells)):
        if cell.tag.endswith("}row"):
            cell.clear()
        elif (formula := cell.findtext("{*}f")) is not None:
            value = cell.findtext("{*}v")
            if stale or value is None or not (value or cell.get("t") == "str"):
                place = cell.get("r", "")
                row, column = coordinate_to_tuple(place)
                why = "was never calculated" if value else "has no saved value"
                raise InputError(
                    f"{source}, row {row}, column {column} (cell {place}): the formula "
                    f"{quoted('=' + formula)} {why}. Open the workbook in a spreadsheet, turn "
                    "automatic calculation on, recalculate (Ctrl+Shift+F9 in LibreOffice) and save."
                )
