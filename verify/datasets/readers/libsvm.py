"""The sparse LIBSVM format: on each line a label, then pairs ``index:value``."""

import re
from collections.abc import Iterator
from itertools import islice

from verify.datasets.readers.table import Column, Table, check_size, quoted
from verify.datasets.readers.text import TextFile
from verify.errors import InputError

_LINE = re.compile(r"\s*[^\s:;]+(\s+qid:\S+)?\s+[0-9]+:[^\s:,;]+(\s|$)")
_PAIR = re.compile(r"([0-9]{1,18}):([^:]+)")


def is_libsvm(file: TextFile) -> bool:
    """Whether the first lines are in this format. A label alone stands for a row of zeros."""
    lines = [line for _, line in islice(_data_lines(file), 20) if len(line.split(None, 1)) > 1]
    return 2 * sum(_LINE.match(line) is not None for line in lines) > len(lines)


def read_libsvm(file: TextFile) -> Table:
    """The features in order of index, then the label. Indices count from 1 unless a 0 occurs."""
    check_size(file.source, file.line_count, 1)
    labels: list[str] = []
    places: list[int] = []
    features: dict[int, list[str]] = {}
    shared: dict[str, str] = {}
    for place, line in _data_lines(file):
        label, *pairs = line.split()
        if ":" in label or "," in label:
            raise InputError(
                f"{file.source}, line {place}: the line starts with {quoted(label)}. "
                "Start it with a single label, as in +1 3:0.5."
            )
        for pair in pairs:
            if pair.startswith("qid:"):
                continue
            match = _PAIR.fullmatch(pair)
            if match is None:
                raise InputError(
                    f"{file.source}, line {place}: {quoted(pair)} is not a pair index:value. "
                    "Write it like 3:0.5."
                )
            index = int(match[1])
            if index not in features:
                check_size(file.source, file.line_count, index)
            cells = features.setdefault(index, [])
            if len(cells) > len(labels):
                raise InputError(
                    f"{file.source}, line {place}: index {index} occurs twice. Keep one value."
                )
            cells += ["0"] * (len(labels) - len(cells))
            cells.append(shared.setdefault(match[2], match[2]))
        labels.append(label)
        places.append(place)
        if len(shared) > 100_000:
            shared.clear()
    if not features:
        raise InputError(f"{file.source} has no pairs index:value. Write lines like +1 3:0.5.")
    columns = []
    for number, index in enumerate(range(min(1, *features), max(features) + 1), start=1):
        cells = features.pop(index, [])
        columns.append(Column(number, f"x{index}", cells + ["0"] * (len(labels) - len(cells))))
    columns.append(Column(len(columns) + 1, "label", labels))
    return Table(file.source, columns, places, has_header=True, notices=file.notices)


def _data_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    for place, line in enumerate(file.lines(), start=1):
        data = line.partition("#")[0].strip()
        if data and not data.startswith("```"):
            yield place, data
