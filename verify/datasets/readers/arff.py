"""Weka's ARFF. scipy reads the header, and the rows stay text, so that no digit is lost."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from verify.datasets.readers.layout import Row, fill
from verify.datasets.readers.table import Column, Table, check_size, quoted, unreadable
from verify.datasets.readers.text import TextFile
from verify.errors import InputError

_TEXT_TYPE = re.compile(r"(?i)^(@attribute\s+(?:'.*?'|\S+)\s+)(?:string|date)\b.*")
_TEXT = "any-text"
"""scipy reads no strings and few dates, so they pass for a nominal attribute of this one value."""


def is_arff(file: TextFile) -> bool:
    """Whether the first lines that are no comments declare a relation or its attributes."""
    return any(re.match(r"(?i)@(relation|attribute)\s", x) for _, x in islice(_lines(file), 3))


def read_arff(file: TextFile) -> Table:
    """The attributes in order. As in Weka, the last is the class unless the names say otherwise."""
    from scipy.io.arff import loadarff

    lines, header = _lines(file), ""
    for _, line in lines:
        line = re.sub(r"(?<=\S)\{", " {", line.replace('"', "'"))
        header += _TEXT_TYPE.sub(rf"\1{{{_TEXT}}}", line) + "\n"
        if line.lower().startswith("@data"):
            break
    limit = csv.field_size_limit()
    with unreadable(
        f"{file.source} has no readable ARFF header. Give each column a line such as "
        "@attribute width numeric, with a name of its own, and then @data."
    ):
        _, meta = loadarff(io.StringIO(header))
    csv.field_size_limit(limit)  # scipy lifts it for the whole process.
    check_size(file.source, file.line_count - header.count("\n"), len(meta.names()))
    # A sparse row leaves out each 0, and each first value of a nominal attribute.
    absent = [(meta[name][1] or ["0"])[0].strip(" '") for name in meta.names()]
    columns = [
        Column(i + 1, name.strip("'"), [], absent[i] == _TEXT)
        for i, name in enumerate(meta.names())
    ]
    table = Table(file.source, columns, [], has_header=True, notices=file.notices)
    fill(table, (_row(table, place, line, absent) for place, line in lines))
    if not table.places:
        raise InputError(f"{file.source} has a header and no data. Give at least one data row.")
    table.label = columns[-1] if meta.types()[-1] == "nominal" and absent[-1] != _TEXT else None
    return table


def _lines(file: TextFile) -> Iterator[tuple[int, str]]:
    numbered = enumerate(map(str.strip, file.lines()), start=1)
    return ((place, line) for place, line in numbered if line and not line.startswith(("%", "```")))


def _row(table: Table, place: int, line: str, absent: list[str]) -> Row:
    def error(problem: str) -> InputError:
        return InputError(f"{table.source}, line {place}: {problem}")

    is_sparse = line.startswith("{")
    if re.search(r",\s*\{[^{}]*\}$", line):
        raise error("the row ends in a weight. Make it an attribute, and give that to --weights.")
    line = re.sub(r"\s+%[^'\"]*$", "", line).strip("{}" * is_sparse)
    quote = (re.findall("['\"]", line) or ["'"])[0]
    gap = "," if "," in line or is_sparse else "\t" if "\t" in line else " "
    with unreadable(f"{table.source}, line {place}: a cell is too long."):
        reader = csv.reader(
            [line], delimiter=gap, quotechar=quote, escapechar="\\", skipinitialspace=True
        )
        cells = list(map(str.strip, next(reader)))
    if is_sparse:
        pairs, cells = cells, list(absent)
        for pair in pairs:
            match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", pair)
            if not match or int(match[1]) >= len(cells):
                raise error(f"{quoted(pair)} is not an attribute's index from 0, and its value.")
            cells[int(match[1])] = match[2].strip(quote)
    if len(cells) < len(absent) or any(cells[len(absent) :]):
        raise error(
            f"the row has {len(cells)} cells, but there are {len(absent)} attributes. "
            "Give one cell for each, with ? for a missing one."
        )
    return Row(place, cells[: len(absent)])
