"""Labels that come in a file of their own."""

from collections.abc import Sequence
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
        if len(table.places) == 1 < count:  # MATLAB keeps a vector as a row.
            return [column.cells[0] for column in table.columns]
        found = [x for x in table.columns if name_key(x.name) in LABEL_NAMES] or table.columns
        if table.label is None and len(found) > 1:
            raise InputError(f"{file.source} has no one vector of labels. Save it as y.")
        return list((table.label or found[0]).cells)
    if file.kind == "xlsx":
        _, rows = read_workbook(file.source, file.content, None, binary=False)
        lines = {row.place: " ".join(row.filled) for row in rows}
    else:
        text = TextFile(file.source, file.content, None)
        rows = list(text.rows(text.delimiter(None)))
        given = dict(enumerate(map(str.strip, text.lines()), start=1))
        lines = {n: line.strip('"') for n, line in given.items()}
        # pandas writes a missing label as "", which is no blank line.
        rows = sorted(rows + [Row(n, [""]) for n, line in given.items() if line == '""'])
    if len(rows) > count and (rows[0].is_comment or len(rows) > count + 1):
        rows = [row for row in rows if not row.is_comment]
    if len(rows) == 1 and len(rows[0].cells) == count:
        return rows[0].cells
    head, body = rows[:-count], rows[-count:]
    names = [name_key(cell) for cell in head[-1].cells] if head else []
    named = [i for i, name in enumerate(names) if name in LABEL_NAMES]
    is_named = len(named) == 1 < len(names) and all(len(x.cells) == len(names) for x in body)
    column = named[0] if is_named else _beside_an_index(file.source, body)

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
            "label for each row, under at most one heading, which must be no number."
        )
    if column is not None:
        for i, index in enumerate(zip(*(row.cells for row in body), strict=False)):
            _require_same_order(file.source, index, names[i] if names[i:] else "", data)
        data.note(f"the labels are in column {column + 1} of {file.source}.")
    return labels


def _beside_an_index(source: str, rows: list[Row]) -> int | None:
    """1 if each label follows the name or number of its row, and None if each line is a label."""
    firsts, kinds = [row.cells[0] for row in rows], sorted({tuple(row.cells) for row in rows})
    longer = [row for row in rows if len(row.filled) > 1]
    if 2 * len(longer) <= len(rows) or len(rows) < 2:
        return None
    is_paired = all(row.width <= 2 for row in rows) and len({*firsts} - {""}) == len(rows)
    if is_paired and len(rows) > 2 and len({row.cells[-1] for row in rows}) < len(rows):
        return 1
    # Lines like 1,0 and -1,0 are only numbers, but 1,0 and 0,1 are one-hot.
    numbered = [row for row in longer if is_number(row.filled[0])]
    has_digits = any(cell.strip("0") for row in numbered for cell in row.filled[1:])
    if not has_digits or (len(kinds) <= 2 < len(rows) and kinds[0][::-1] != kinds[-1]):
        return None
    if is_paired and distinct_whole(firsts):
        lasts = {row.cells[-1] for row in rows}
        return 1 if len(rows) > 2 or (len(lasts) == 2 and all(map(is_number, lasts))) else None
    raise InputError(
        f"{source}, line {rows[0].place}: {quoted(' '.join(rows[0].cells))} is more than a label. "
        "Give one class to a line, or call their column label."
    )


def _require_same_order(source: str, index: Sequence[str], name: str, data: Table) -> None:
    """Refuse an index that the data has too, first or under the same name, in another order."""
    other: list[object] = [*(distinct_whole(index) or index)]
    for column in data.columns if len(set(index)) == len(index) > 2 else ():
        if column.number == 1 or (name and name_key(column.name) == name):
            own = [*(distinct_whole(column.cells) or column.cells)]
            if own != other and set(own) == set(other):
                raise InputError(
                    f"{source} and {data.source} name their rows in different orders. "
                    "Sort them alike, or save the labels alone to pair them by position."
                )
