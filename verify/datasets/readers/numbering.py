"""Columns that only number the rows. As a feature, one can make sorted data look separable."""

import re
from collections.abc import Iterable
from itertools import pairwise

from verify.datasets.readers.cells import is_text, name_key
from verify.datasets.readers.table import Column, Table
from verify.errors import InputError

_UNNAMED = re.compile(r"|unnamed: ?0(\.[0-9]+)?|\.\.\.1")
_INDEX = re.compile(
    r"(?i:id|idx|index|#|row|obs|(sl?\.? ?)?no\.?|nr\.?"
    r"|(row|obs|case|sample|serial|record)[ ._]?(names?|id|no\.?|num(ber)?|index)"
    r"|level_0|__index_level_0__|.*[ ._]id|id[ ._](no\.?|number))|.*[a-z]I[dD]"
)
_FEW, _MANY = 4, 10
"""An honest feature is often 1, 2, 3. It seldom goes on to 10."""


def without_named_indexes(table: Table, columns: list[Column], kept: list[Column]) -> list[Column]:
    """The columns, less those whose heading and cells both say that they name the rows."""
    rest: list[Column] = []
    for column in columns:
        if table.has_header and column not in kept and _is_index(table, column, not rest):
            _drop(table, column)
        else:
            rest.append(column)
    return rest


def _is_index(table: Table, column: Column, is_first: bool) -> bool:
    unnamed = is_first and _UNNAMED.fullmatch(name_key(column.name))
    # R's read.csv calls the row names X, so a file that R wrote twice has them twice.
    if is_first and re.fullmatch(r"X(\.[0-9])?", column.name) and not table.columns[0].name:
        is_long = len(column.cells) >= _MANY and distinct_whole(column.cells) is not None
        return is_long or list(column.cells) == list(table.columns[0].cells)
    if not (unnamed or _INDEX.fullmatch(column.name)):
        return False
    if is_text(column):
        distinct = len(set(column.cells)) == len(column.cells)
        return distinct and (len(column.cells) > 2 or not unnamed)
    if not unnamed:
        return distinct_whole(column.cells) is not None
    if not (all(cell.isdigit() for cell in column.cells) or distinct_whole(column.cells)):
        raise InputError(
            f"{table.source}: {column} has no name, and does not look like an index. "
            + _choice(table, column)
        )
    return True


def without_row_numbers(
    table: Table, features: list[Column], kept: list[Column], signed: bool
) -> list[Column]:
    """The features, less a first one that surely counts the rows. Any that may do so is named.

    Where the cells of a file make that likely, it is an error, and otherwise a notice.
    """
    rest = list(features)
    may_lose_one = len(features) > 1 and not table.in_memory
    for column in (x for x in features if x not in kept):
        is_first, size = column is features[0], len(column.cells)
        values = distinct_whole(column.cells)
        if values is None or size < 3:
            if _INDEX.fullmatch(column.name):
                table.note(f"{column} is read as a feature. {_choice(table, column)}")
            continue
        covers = min(values) < 2 and max(values) - min(values) == size - 1
        rises = all(a < b for a, b in pairwise(values))
        # n draws from R values all differ with a chance below exp(−n·(n − 1)/2R), here 1%.
        crowded = size * (size - 1) > 10 * (max(values) - min(values) + 1)
        counts, bare = covers and rises, is_first and not table.has_header
        if size >= _MANY:
            possible = covers or (is_first and (rises or crowded))
            likely = counts or (bare and possible) or (is_first and covers)
        else:
            possible = counts or (is_first and size >= _FEW and (covers or rises))
            likely = bare and covers and size >= _FEW and not signed
        doubt = f"{column} may only number the rows: it holds {_start(values)}"
        if may_lose_one and counts and bare and size >= _MANY:
            _drop(table, rest.pop(0))
        elif may_lose_one and likely:
            raise InputError(f"{table.source}: {doubt}. {_choice(table, column)}")
        elif possible:
            table.note(f"{doubt}. It is read as a feature. {_choice(table, column)}")
    return rest


def distinct_whole(cells: Iterable[str]) -> list[int] | None:
    """The values, if they are whole numbers from 0 up and all differ."""
    seen: dict[int, None] = {}
    for cell in cells:
        try:
            value = int(cell) if cell.isdigit() else float(cell)
            if value < 0 or value != int(value) or value in seen:
                return None
        except (ValueError, OverflowError):
            return None
        seen[int(value)] = None
    return list(seen)


def _start(values: list[int]) -> str:
    return ", ".join(f"{x}" if x < 10**20 else "…" for x in values[:4]) + ", …" * (len(values) > 4)


def _choice(table: Table, column: Column) -> str:
    ignore, keep = (table.option(name, column.handle) for name in ("ignore", "keep"))
    return f"Give {ignore} to leave it out, or {keep} to keep it."


def _drop(table: Table, column: Column) -> None:
    undo = "" if is_text(column) else f" {table.option('keep', column.handle)} keeps it."
    table.note(f"dropped {column}, an index of the rows.{undo}")
