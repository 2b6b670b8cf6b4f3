"""The classes in a label column, and their order."""

import csv
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from verify.datasets.readers.arrays import cell_text
from verify.datasets.readers.cells import is_missing, name_key, or_drop, spelling
from verify.datasets.readers.columns import keep_rows
from verify.datasets.readers.table import Column, Table, listing, quoted
from verify.errors import InputError
from verify.numbers import rational, rational_text

Key = Fraction | str

_SIGNS = {"+": Fraction(1), "-": Fraction(-1), "\N{MINUS SIGN}": Fraction(-1)}


def classify(
    table: Table, column: Column, wanted: str | Iterable[object] | None, multiclass: bool
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The class names in order, and each row's class. Rows of other classes leave the table."""
    counts = Counter(column.cells)
    keys = {cell: _checked_key(table, column, cell) for cell in counts}
    spellings: dict[Key, list[str]] = {}
    for cell, key in keys.items():
        spellings.setdefault(key, []).append(cell)
    names = {
        key: _name(key, max(cells, key=counts.__getitem__)) for key, cells in spellings.items()
    }
    sizes = {key: sum(counts[cell] for cell in cells) for key, cells in spellings.items()}

    def census(classes: Iterable[Key]) -> str:
        return listing(
            [f"{quoted(names[k])} ({sizes[k]} row{'s' * (sizes[k] > 1)})" for k in classes]
        )

    if wanted is not None:
        order = _picked(table, wanted, multiclass, names, census(spellings))
    elif len(names) == 1:
        raise InputError(
            f"{table.source}: {column} has only the label {census(names)}. Name both classes "
            f"with {table.option('classes', 'NEG,POS')}, or give {table.option('signed')}."
        )
    elif len(names) > 2 and not multiclass:
        third = list(names)[2]
        raise table.error_at(
            column,
            spellings[third][0],
            f"a third label, {quoted(names[third])}. The labels are {census(names)}. Pick two "
            f"with {table.option('classes', 'NEG,POS')}, or use {table.option('multiclass')}."
            + (
                f" If this column is a coordinate, give {table.option('label', 'NAME')} or "
                f"{table.option('signed')}."
            )
            * (name_key(column.name) == "y"),
        )
    else:
        numeric = all(isinstance(key, Fraction) for key in names)
        order = sorted(names, key=lambda key: key if numeric else name_key(names[key]))
    for key in order:
        if isinstance(key, str) and len(spellings.get(key, ())) > 1:
            table.note(f"{listing(list(map(quoted, spellings[key])))} are read as one class.")
    index = {key: i for i, key in enumerate(order)}
    class_of = {cell: index[key] for cell, key in keys.items() if key in index}
    labels = tuple(class_of[cell] for cell in column.cells if cell in class_of)
    if len(labels) < len(column.cells):
        others = census(key for key in spellings if key not in index)
        table.note(f"left out {others}. Row indices count the rows that remain.")
        keep_rows(table, [cell in class_of for cell in column.cells])
    return tuple(names[key] for key in order), labels


def _key(label: str) -> Key:
    """Labels are one class if they are the same number, or the same word in another case."""
    if label in _SIGNS:
        return _SIGNS[label]
    number = spelling(label, "," if "." not in label else ".")
    if number is not None:
        return rational(number)
    word = name_key(label)
    return word.removesuffix(".") or word


def _checked_key(table: Table, column: Column, cell: str) -> Key:
    if is_missing(cell):
        what = f"{quoted(cell)} marks a missing label" if cell else "the label is blank"
        raise table.error_at(column, cell, f"{what}. Give the row a class, {or_drop(table, cell)}")
    try:
        return _key(cell)
    except InputError as error:
        raise table.error_at(column, cell, f"{error} Correct the label.") from None


def _name(key: Key, cell: str) -> str:
    return cell if isinstance(key, str) or cell in _SIGNS else rational_text(key)


def _picked(
    table: Table,
    wanted: str | Iterable[object],
    multiclass: bool,
    names: dict[Key, str],
    census: str,
) -> list[Key]:
    """The classes asked for. The absent class of one-class data is added to ``names``."""
    if isinstance(wanted, str):
        wanted = next(csv.reader([" ".join(wanted.splitlines())], skipinitialspace=True))
    texts = [cell_text(value, binary=False) for value in wanted]
    order = list(map(_key, texts))
    if len(set(order)) < max(2, len(order)) or (len(order) > 2 and not multiclass) or "" in texts:
        raise InputError(
            f"{table.option('classes', 'NEG,POS')} needs two different classes, or more with "
            f"{table.option('multiclass')}. The labels are {census}."
        )
    one_class = len(names) == 1 and not names.keys().isdisjoint(order)
    for key, text in zip(order, texts, strict=True):
        if key not in names:
            if not one_class:
                raise InputError(
                    f"{table.source} has no class {quoted(text)}. The labels are {census}."
                )
            names[key] = _name(key, text)
    return order
