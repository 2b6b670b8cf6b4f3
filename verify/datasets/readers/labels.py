"""Labels that come in a file of their own."""

from pathlib import Path

from verify.datasets.readers.arrays import read_npy
from verify.datasets.readers.cells import is_number, name_key
from verify.datasets.readers.columns import LABEL_NAMES
from verify.datasets.readers.files import File, FileOptions
from verify.datasets.readers.layout import Row
from verify.datasets.readers.numbering import distinct_whole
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
        lines = {row.place: " ".join(row.filled) for row in rows}
    else:
        text = TextFile(file.source, file.content, None)
        rows = list(text.rows(text.delimiter(None)))
        lines = {n: line.strip().strip('"') for n, line in enumerate(text.lines(), start=1)}
    rows = [row for row in rows if not row.is_comment or len(rows) == count]
    if len(rows) == 1 and len(rows[0].cells) == count:
        return rows[0].cells
    head, body = rows[:-count], rows[-count:]
    names = [name_key(cell) for cell in head[-1].cells] if head else []
    named = [i for i, name in enumerate(names) if name in LABEL_NAMES]
    if len(named) == 1 < len(names) and all(len(row.cells) == len(names) for row in body):
        column = named[0]
    elif _follow_numbers(body):
        column = _beside_an_index(file.source, body)
    else:
        column = None

    def label(row: Row) -> str:
        return lines[row.place] if column is None else "".join(row.cells[column : column + 1])

    labels = list(map(label, body))
    if column is None:
        is_data = bool(head) and (is_number(label(head[-1])) or label(head[-1]) in labels)
    else:
        is_data = bool(head) and all(map(is_number, head[-1].cells))
    has_title = bool(named) and not any(label(row) in labels for row in head)
    if len(body) < count or is_data or (len(head) > 1 and not has_title):
        raise InputError(
            f"{data.source} has {count} rows, but {file.source} has {len(rows)} lines. Give one "
            "label for each row, under at most one line of heading."
        )
    if column is not None:
        _require_same_order(file.source, [row.cells[0] for row in body] * (column > 0), data)
        data.note(f"the labels are in column {column + 1} of {file.source}.")
    return labels


def _follow_numbers(rows: list[Row]) -> bool:
    """Whether most lines are a number and more. Lines like 1,0 and -1,0 are only numbers."""
    longer = [row for row in rows if len(row.filled) > 1 and is_number(row.filled[0])]
    is_two_classes = len({tuple(row.cells) for row in rows}) <= 2 < len(rows)
    if 2 * len(longer) <= len(rows) or len(rows) < 2 or is_two_classes:
        return False
    has_digits = any(cell.strip("0") for row in longer for cell in row.filled[1:])
    return has_digits or (len(rows) > 2 and distinct_whole(x.filled[0] for x in rows) is not None)


def _beside_an_index(source: str, rows: list[Row]) -> int:
    """The column of the labels, if each follows the number of its row."""
    if all(row.width <= 2 for row in rows) and distinct_whole(row.cells[0] for row in rows):
        return 1
    raise InputError(
        f"{source}, line {rows[0].place}: {quoted(' '.join(rows[0].cells))} is more than a label. "
        "Give one class to a line, or call their column label."
    )


def _require_same_order(source: str, index: list[str], data: Table) -> None:
    own, other = distinct_whole(data.columns[0].cells), distinct_whole(index)
    if own and other and own != other and sorted(own) == sorted(other):
        raise InputError(
            f"{source} and {data.source} number their rows in different orders. Sort them alike."
        )
