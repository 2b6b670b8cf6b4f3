"""The part that each column plays: the label, a feature, or nothing."""

import re
import unicodedata
from collections.abc import Iterable

from verify.datasets.readers.cells import is_text, is_truth
from verify.datasets.readers.table import Column, Table, listing, quoted
from verify.errors import InputError

LABEL_NAMES = ("label", "class", "target", "y")

_UNNAMED = re.compile(r"|unnamed: ?0(\.[0-9]+)?|\.\.\.1")
_INDEX_NAMES = ("id", "index", "row", "#")


def name_key(name: str) -> str:
    """What is left of a name or label when case, spacing and Unicode form are ignored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(table: Table, wanted: str | int) -> Column:
    """The column with this name; else text counts from 1, and an integer is a Python index."""
    text, count = str(wanted), len(table.columns)
    matches = [column for column in table.columns if column.name == text]
    matches = matches or [c for c in table.columns if name_key(c.name) == name_key(text)]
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
    names = [quoted(column.name) for column in table.columns if column.name]
    known = f"Its columns are {listing(names, 20)}." if names else "Its columns have no names."
    raise InputError(
        f"{table.source} has no column {quoted(text)}. {known} "
        f"A number from 1 to {count}, first or last also picks one."
    )


def split_columns(
    table: Table, label: Column | None, signed: bool, ignore: Iterable[str | int]
) -> tuple[list[Column], Column | None]:
    """The feature columns, and the label column unless the rows are ``signed``."""
    ignored = [find_column(table, name) for name in ignore]
    columns = [c for c in table.columns if c is not label and not any(c is i for i in ignored)]
    columns = [column for column in columns if column.name or any(column.cells)]
    while table.has_header and columns and _is_index(table, columns[0]):
        table.note(f"dropped {columns.pop(0)}, an index of the rows.")
    if label is None and not signed:
        label = _label_column(table, columns)
    features = [c for c in columns if c is not label and _is_feature(table, c, signed)]
    if not features:
        raise InputError(f"{table.source} has no column of numbers to use as a feature.")
    return features, label


def _is_index(table: Table, column: Column) -> bool:
    """Whether a leading column only numbers or names the rows."""
    key = name_key(column.name)
    if key not in _INDEX_NAMES and not _UNNAMED.fullmatch(key):
        return False
    whole = all(cell.isdigit() for cell in column.cells)
    distinct = len(set(column.cells)) == len(column.cells)
    if key in _INDEX_NAMES:
        return distinct and (whole or is_text(column))
    if is_text(column):
        return distinct and len(column.cells) > 2
    if not whole:
        raise InputError(
            f"{table.source}: {column} has no name, and does not look like an index. "
            f"Name it, or leave it out with {table.option('ignore', str(column.number))}."
        )
    return True


def _label_column(table: Table, columns: list[Column]) -> Column:
    named = [column for column in columns if name_key(column.name) in LABEL_NAMES]
    # Next to a column called label, one called y is a coordinate.
    named = [column for column in named if name_key(column.name) != "y"] or named
    texts = list(filter(is_text, columns))
    if len(named) == len(texts) == 1 and _is_coordinate(named[0], texts[0], columns):
        table.note(f"the labels are in {texts[0]}, and {named[0]} is a coordinate.")
        return texts[0]
    candidates = named or texts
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
                f"otherwise give {table.option('ignore', column.name or str(column.number))}.",
            )
        table.note(f"dropped {column}, which holds text. To use it, code it as numbers.")
        return False
    if signed and name_key(column.name) in LABEL_NAMES[:-1]:
        table.note(f"{column} is read as a coordinate, since the rows are signed.")
    return True
