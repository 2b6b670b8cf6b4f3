"""Labels that come in a file of their own."""

from pathlib import Path

from verify.datasets.readers.arrays import read_npy
from verify.datasets.readers.cells import is_number
from verify.datasets.readers.files import File, FileOptions
from verify.datasets.readers.layout import Row
from verify.datasets.readers.table import Table, quoted
from verify.datasets.readers.text import TextFile
from verify.datasets.readers.workbook import read_workbook
from verify.errors import InputError


def read_labels(path: Path, data: Table) -> object:
    """One label for each row of the data: an array, or a column with perhaps a heading."""
    file, count = File.open(path, FileOptions()), len(data.places)
    if file.kind == "npy":
        return read_npy(file.source, file.content)
    if file.kind in ("npz", "mat"):
        table = file.table(None, binary=False)
        if table.label is None and len(table.columns) > 1:
            raise InputError(f"{file.source} has no one vector of labels. Save it as y.")
        return list((table.label or table.columns[0]).cells)
    if file.kind == "xlsx":
        _, rows = read_workbook(file.source, file.content, None, binary=False)
        lines = [" ".join(row.filled) for row in rows]
    else:
        text = TextFile(file.source, file.content, None)
        rows = list(text.rows(text.delimiter(None)))
        lines = [line.strip().strip('"') for line in text.lines() if line.strip()]
    if len(rows) == 1 and len(rows[0].cells) == count:
        return rows[0].cells
    body = rows[len(rows) == count + 1 :]
    if count > 1 and all(len(row.filled) > 1 and is_number(row.filled[0]) for row in body):
        lines = _beside_an_index(file.source, body, data) or lines
    heading = len(lines) == count + 1 and not is_number(lines[0]) and lines[0] not in lines[1:]
    return lines[heading:]


def _beside_an_index(source: str, rows: list[Row], data: Table) -> list[str] | None:
    """The labels, if each follows the number of its row. None if the lines are like 1,0."""
    index = [row.filled[0] for row in rows]
    is_pair = all(len(row.filled) == 2 for row in rows)
    if is_pair and not any(row.filled[1].strip("0") for row in rows):
        return None
    if not (is_pair and len(set(index)) == len(index) and all(map(str.isdigit, index))):
        raise InputError(
            f"{source}, line {rows[0].place}: {quoted(' '.join(rows[0].cells))} is more than a "
            "label. Give one class to a line."
        )
    own = list(data.columns[0].cells)
    if own != index and sorted(own) == sorted(index):
        raise InputError(
            f"{source} and {data.source} number their rows in different orders. Sort them alike."
        )
    data.note(f"the first column of {source} is left out, as an index of the rows.")
    return [row.filled[1] for row in rows]
