"""Columns that only number the rows. As a feature, one can make sorted data look separable."""

import re
from collections.abc import Iterable
from enum import IntEnum

from verify.datasets.readers.arrays import StoredCells
from verify.datasets.readers.cells import is_text, name_key
from verify.datasets.readers.table import Column, Table
from verify.errors import InputError

_UNNAMED = re.compile(r"|unnamed: ?0(\.[0-9]+)?|\.\.\.1")
_INDEX = re.compile(
    r"(?i:id|(row|obs|case|sample|serial|record)[ ._]?(names?|id|no\.?|(code )?num(ber)?|index)"
    r"|level_0|__index_level_0__|.*[ ._]id|id[ ._](no\.?|number))|.*[a-z]I[dD]"
)
_VAGUE = re.compile(r"(?i)(?P<usual>index|idx|row|#)|obs|(sl?\.? ?)?no\.?|nr\.?")
"""Headings that a measurement may have too, such as NO for a gas."""
_FEW, _RUN, _MANY = 4, 8, 10
"""An honest feature is often 1, 2, 3. It seldom goes on to 10."""


class _Sign(IntEnum):
    """How strongly the cells of a column say that it numbers the rows."""

    NONE, POSSIBLE, LIKELY, SURE = range(4)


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
    vague = _VAGUE.fullmatch(column.name)
    if vague and not (is_first and vague["usual"]):
        values = distinct_whole(column.cells) or []
        rises = is_first and len(values) >= _MANY and values == sorted(values)
        return rises or (len(values) > 2 and _is_run(values))
    if not (unnamed or vague or _INDEX.fullmatch(column.name)):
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
    for column in (x for x in features if x not in kept):
        sign = _sign(column, column is features[0], table.has_header, signed)
        if len(features) == 1 or table.in_memory:
            sign = min(sign, _Sign.POSSIBLE)
        if sign is _Sign.SURE:
            _drop(table, rest.pop(0))
        elif sign or _INDEX.fullmatch(column.name):
            doubt = f"{column} may only number the rows{_start(column)}."
            if sign is _Sign.LIKELY:
                raise InputError(f"{table.source}: {doubt} {_choice(table, column)}")
            table.note(f"{doubt} It is read as a feature. {_choice(table, column)}")
    return rest


def _sign(column: Column, is_first: bool, has_header: bool, signed: bool) -> _Sign:
    head, size = distinct_whole(column.cells[:_RUN]), len(column.cells)
    if head is None or size < 3:
        return _Sign.NONE
    bare = is_first and not has_header
    # Numbers may start again with each class, and long codes come in any order.
    possible = size >= _MANY and (_is_run(head) or (bare and min(head) >= 10**5 and not signed))
    likely = False
    if values := distinct_whole(column.cells):
        span, rises = max(values) - min(values) + 1, values == sorted(values)
        covers = min(values) < 2 and span == size
        if bare and covers and rises and size >= _FEW and not signed:
            return _Sign.SURE if size >= _MANY else _Sign.LIKELY
        if size < _MANY:
            possible = (covers and rises) or (is_first and size >= _FEW and (covers or rises))
        else:
            # n draws from R values all differ with a chance below exp(−n·(n − 1)/2R), here 1%.
            crowded = span == size or size * (size - 1) > 10 * span or (rises and span < 5 * size)
            likely = (covers and (rises or is_first)) or (bare and crowded)
            possible |= crowded or rises
    return _Sign.LIKELY if likely else _Sign(possible)


def _is_run(values: list[int]) -> bool:
    return values == list(range(values[0], values[0] + len(values)))


def distinct_whole(cells: Iterable[str]) -> list[int] | None:
    """The values, if they are whole numbers from 0 up and all differ."""
    seen: dict[int, None] = {}
    for cell in map(str, cells.values.tolist()) if isinstance(cells, StoredCells) else cells:
        try:
            value = int(cell) if cell.isdigit() else float(cell)
            if value < 0 or value != int(value) or value in seen:
                return None
        except (ValueError, OverflowError):
            return None
        seen[int(value)] = None
    return list(seen)


def _start(column: Column) -> str:
    values = [f"{x}" if x < 10**20 else "…" for x in distinct_whole(column.cells[:4]) or ()]
    return f": it holds {', '.join(values)}{', …' * (len(column.cells) > 4)}" if values else ""


def _choice(table: Table, column: Column) -> str:
    ignore, keep = (table.option(name, column.handle) for name in ("ignore", "keep"))
    return f"Give {ignore} to leave it out, or {keep} to keep it."


def _drop(table: Table, column: Column) -> None:
    undo = "" if is_text(column) else f" {table.option('keep', column.handle)} keeps it."
    table.note(f"dropped {column}, an index of the rows.{undo}")
