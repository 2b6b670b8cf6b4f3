"""Excel workbooks, read for the values that their cells last showed."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from verify.datasets.readers.arrays import cell_text
from verify.datasets.readers.cells import is_number
from verify.datasets.readers.layout import Row
from verify.datasets.readers.table import MAX_BYTES, Table, check_size, listing, quoted
from verify.errors import InputError


def read_workbook(
    source: str, content: bytes, sheet: str | None, binary: bool
) -> tuple[Table, list[Row]]:
    """An empty table for the sheet with the data, and that sheet's rows."""
    try:
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that have no bearing on the values.
            warnings.simplefilter("ignore")
            return _read(source, content, sheet, binary)
    except InputError:
        raise
    except Exception:  # a damaged archive fails in the zip, XML or workbook layer, each its own way
        raise InputError(
            f"{source} is not a readable xlsx workbook. Save it again as xlsx or CSV."
        ) from None


def _read(source: str, content: bytes, name: str | None, binary: bool) -> tuple[Table, list[Row]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{source} unpacks to more than the limit of {MAX_BYTES // 10**6} MB.")
    with closing(_open(content, values=True)) as book:
        sheet = _chosen(source, book.worksheets, name)
        several = len(book.worksheets) > 1
        table = Table(
            f"{source}, sheet {quoted(sheet.title)}" if several else source, [], [], "row"
        )
        if several and name is None:
            table.note("this sheet is read, as the only one with a table of numbers.")
        rows = []
        for row in _rows(sheet, binary):
            rows.append(row)
            check_size(table.source, len(rows), len(row.cells))
    if len({len(row.filled) for row in rows}) != 1:
        _refuse_unsaved_formulas(table, content, sheet.title, rows)
    return table, rows


def _open(content: bytes, values: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)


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


def _refuse_unsaved_formulas(table: Table, content: bytes, title: str, rows: list[Row]) -> None:
    """A formula that was never calculated reads as blank, and could hide a whole column."""
    values = dict(rows)
    with closing(_open(content, values=False)) as book:
        for place, cells in _rows(book[title], binary=False):
            for i, cell in enumerate(cells):
                if cell.startswith("=") and not any(values.get(place, [])[i : i + 1]):
                    raise InputError(
                        f"{table.source}, row {place}, column {i + 1}: the formula {quoted(cell)} "
                        "has no saved value. Open the workbook in a spreadsheet and save it."
                    )
