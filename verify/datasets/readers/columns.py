"""The part that each column plays: the label, a feature, or nothing."""

import re
from collections.abc import Iterable
from itertools import compress

import numpy as np

from verify.datasets.readers.arrays import StoredCells
from verify.datasets.readers.cells import is_gap, is_text, is_truth, name_key
from verify.datasets.readers.numbering import without_named_indexes, without_row_numbers
from verify.datasets.readers.table import Column, Table, listing, quoted
from verify.errors import InputError

LABEL_NAMES = ("label", "class", "target", "y")
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|mean|average", re.IGNORECASE)


def find_column(table: Table, wanted: str | int) -> Column:
    """The column with this name; else text counts from 1, and an integer is a Python index."""
    text, count = str(wanted), len(table.columns)
    every = [*table.columns, *table.apart]
    matches = [column for column in every if column.name == text]
    matches = matches or [c for c in every if name_key(c.name) == name_key(text)]
    if len(matches) > 1:
        raise InputError(
            f"{table.source}: {quoted(text)} names {listing(list(map(str, matches)))}. "
            "Give the number of the one that you mean."
        )
    if matches:
        return matches[0]
    filled = [column for column in table.columns if any(column.cells)] or table.columns
    if text.lower() in ("first", "last"):
        return filled[0 if text.lower() == "first" else -1]
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        index = int(text) - (isinstance(wanted, str) and int(text) > 0)
        if -count <= index < count and wanted != "0":
            return table.columns[index]
    names = [quoted(column.name) for column in every if column.name]
    known = f"Its columns are {listing(names, 20)}." if names else "Its columns have no names."
    raise InputError(
        f"{table.source} has no column {quoted(text)}. {known} "
        f"A number from 1 to {count}, first or last also picks one."
    )


def split_columns(
    table: Table,
    label: Column | None,
    signed: bool,
    ignore: Iterable[str | int],
    keep: Iterable[str | int],
) -> tuple[list[Column], Column | None]:
    """The feature columns, and the label column unless the rows are ``signed``."""
    ignored, kept = ([find_column(table, name) for name in names] for names in (ignore, keep))
    columns = [c for c in table.columns if c is not label and c not in ignored]
    columns = [column for column in columns if column.name or any(column.cells)]
    columns = without_named_indexes(table, columns, kept)
    if label is None and not signed:
        label = _label_column(table, columns, ignored)
    _refuse_totals(table, label)
    features = [c for c in columns if c is not label and _is_feature(table, c, signed)]
    if not features:
        raise InputError(f"{table.source} has no column of numbers to use as a feature.")
    for column in kept:
        if column not in features:
            raise InputError(
                f"{table.source}: {column} cannot be kept, since it is no column of numbers or "
                f"has another use. Leave out {table.option('keep', column.handle)}."
            )
    for column in table.apart:
        if column is not label and column not in ignored:
            table.note(f"the array {quoted(column.name)} is not used.")
    is_square = table.is_matrix and len(features) == len(table.places)
    return features if is_square else without_row_numbers(table, features, kept, signed), label


def keep_rows(table: Table, kept: list[bool]) -> None:
    """Take the other rows out of the table."""
    table.places = list(compress(table.places, kept))
    mask = np.array(kept)
    for column in (*table.columns, *table.apart):
        cells = column.cells
        column.cells = cells[mask] if isinstance(cells, StoredCells) else [*compress(cells, kept)]


def drop_incomplete_rows(table: Table, used: list[Column]) -> None:
    """Take out the rows that lack a cell in a column that is used."""
    gaps: dict[Column, list[int]] = {}
    for column in used:
        if not isinstance(column.cells, StoredCells):
            marks = {x for x in set(column.cells) if not x[-1:].isdigit() and is_gap(x)}
            gaps[column] = [n for n, x in enumerate(column.cells if marks else ()) if x in marks]
    lacking, size = set[int]().union(*gaps.values()), len(table.places)
    if len(lacking) == size:
        worst = max(gaps, key=lambda column: len(gaps[column]))
        raise InputError(
            f"{table.source}: every row has a missing cell, most often in {worst}. "
            f"Leave it out with {table.option('ignore', worst.handle)}."
        )
    if lacking:
        places = listing([str(table.places[n]) for n in sorted(lacking)], 5)
        table.note(
            f"left out {len(lacking):,} of {size:,} rows for a missing cell: {table.unit}"
            f"{'s' * (len(lacking) > 1)} {places}. Row indices count the rows that remain."
        )
        keep_rows(table, [n not in lacking for n in range(size)])


def _label_column(table: Table, columns: list[Column], ignored: list[Column]) -> Column:
    named = [column for column in columns if name_key(column.name) in LABEL_NAMES]
    # Next to a column called label, one called y is a coordinate.
    named = [column for column in named if name_key(column.name) != "y"] or named
    texts = list(filter(is_text, columns))
    if len(named) == len(texts) == 1 and _is_coordinate(named[0], texts[0], columns):
        table.note(f"the labels are in {texts[0]}, and {named[0]} is a coordinate.")
        return texts[0]
    usual = table.label
    if usual and usual not in ignored and [name_key(x.name) for x in named] in ([], ["y"]):
        if name_key(usual.name) not in LABEL_NAMES and [usual] != texts:
            table.note(f"the labels are in {usual}.")
        return usual
    candidates = named or texts or [x for x in table.apart if x not in ignored]
    if len(candidates) == 1:
        return candidates[0]
    found = (
        f"the labels could be in {listing(list(map(str, candidates)))}"
        if candidates
        else "no column is called label, class, target or y, and none holds text"
    )
    apart = ", pass labels=" if table.in_memory else ""
    raise InputError(
        f"{table.source}: {found}. Name the label column with {table.option('label', 'NAME')} "
        f"(or its number from 1, or last){apart}, or give {table.option('signed')} "
        "if the rows are already y·x."
    )


def _refuse_totals(table: Table, label: Column | None) -> None:
    """A spreadsheet's last row may add up the others, and labels of ±1 may add up to a label."""
    for column in table.columns:
        last = "" if column is label or isinstance(column.cells, StoredCells) else column.cells[-1]
        if _SUMMARY.fullmatch(last.rstrip(": ")) and column.cells.count(last) == 1:
            advice = "Remove the row, or rename it if it is an example."
            raise table.error_at(column, last, f"this looks like a row of totals. {advice}")


def _is_coordinate(column: Column, text: Column, columns: list[Column]) -> bool:
    """Whether this is the y of a table like x, y, colour: it has more values than the text."""
    pair = name_key(column.name) == "y" and any(name_key(c.name) == "x" for c in columns)
    return pair and 2 <= len(set(map(name_key, text.cells))) < len(set(column.cells))


def _is_feature(table: Table, column: Column, signed: bool) -> bool:
    if not any(column.cells):
        table.note(f"dropped {column}, which is empty.")
        return False
    if is_text(column) and not is_truth(column):
        if signed:
            raise table.error_at(
                column,
                next(filter(None, column.cells)),
                f"the column holds text. If these are labels, leave out {table.option('signed')}; "
                f"otherwise give {table.option('ignore', column.handle)}.",
            )
        table.note(f"dropped {column}, which holds text. To use it, code it as numbers.")
        return False
    if signed and name_key(column.name) in LABEL_NAMES[:-1]:
        table.note(f"{column} is read as a coordinate, since the rows are signed.")
    return True
