"""From a file, a built-in name or values in memory to an exact dataset."""

import difflib
import gc
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from verify.datasets.builtin import NAMES, named
from verify.datasets.readers.arrays import StoredCells, column_cells, read_object
from verify.datasets.readers.cells import NumberReader
from verify.datasets.readers.classes import classify
from verify.datasets.readers.columns import drop_incomplete_rows, find_column, split_columns
from verify.datasets.readers.files import File, FileOptions
from verify.datasets.readers.labels import read_labels
from verify.datasets.readers.table import Column, Table, check_size, quoted
from verify.errors import InputError
from verify.model.dataset import LARGE, Dataset, Numbers
from verify.model.floats import FloatRows, as_doubles
from verify.model.rounding import require_digits, rounded_rows
from verify.numbers import Vector
from verify.progress import tell


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Millions of new fractions hold no cycles, yet scanning them takes a third of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collector_paused()
def load(
    source: Any,
    *,
    signed: bool = False,
    label: str | int | None = None,
    labels: Any = None,
    classes: str | Iterable[object] | None = None,
    intercept: bool = False,
    multiclass: bool = False,
    ignore: str | int | Iterable[str | int] = (),
    binary_floats: bool = False,
    decimal: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    file_format: str | None = None,
    weights: Numbers | int = None,
    shifts: Numbers | int = None,
    temperatures: Numbers | int = None,
    mean: bool = False,
    gram: bool = False,
    round: int | None = None,
    drop_incomplete: bool = False,
    keep: str | int | Iterable[str | int] = (),
) -> Dataset:
    """Read data exactly, from a path, a built-in name, a list of rows, an array or a data frame.

    The labels are ``labels``, or stand in the column ``label``, or in the column called label,
    class, target or y, or in the only column of text. With ``signed`` there are none, and the rows
    are already y·x. The class that sorts last is positive, unless ``classes`` gives the order.
    A float counts as its shortest decimal, or with ``binary_floats`` as its exact binary value.
    ``weights``, ``shifts`` and ``temperatures`` each name a column, or list one number for each
    example that is kept. With ``mean`` they are those of ``Dataset.weighted``.
    With ``gram``, the table holds the inner products of the signed rows.
    ``round`` keeps so many significant digits of each number. ``drop_incomplete`` leaves out the
    rows with a missing cell. ``keep`` names columns that are features though they number the rows.

    What was decided on the way is in the result's ``notices``. What cannot be decided safely
    raises ``InputError``, with the place and the remedy.

    >>> print(load([[0.5, 2], [1, -3]], labels=["yes", "no"], intercept=True))
    1/2,2,1;-1,3,-1
    """
    ignore, keep = ([x] if isinstance(x, str | int) else list(x) for x in (ignore, keep))
    require_digits(round)
    options = FileOptions(file_format, header, delimiter, encoding, sheet)
    labelling = {"label": label, "labels": labels, "classes": classes, "multiclass": multiclass}
    lists: dict[str, Any] = {"weights": weights, "shifts": shifts, "temperatures": temperatures}
    picked = {k: x for k, x in lists.items() if isinstance(x, str | int) and "," not in str(x)}
    if label is not None and labels is not None:
        raise InputError("give either a label column or separate labels, not both.")
    if gram:
        _refuse("a Gram matrix", intercept=intercept, drop_incomplete=drop_incomplete, **labelling)
    elif signed:
        _refuse("signed rows, which are already y·x", intercept=intercept, **labelling)

    if not isinstance(source, str | os.PathLike):
        options.allow("data in memory")
        table, name = read_object(source, binary_floats), ""
    elif source in NAMES and not (gram or os.path.isfile(source)):
        options.allow("a built-in dataset")
        idle = {"ignore": ignore or None, "decimal": decimal, "binary_floats": binary_floats}
        _refuse("a built-in dataset", **labelling, **idle, keep=keep or None)
        for key in picked:
            raise InputError(f"a built-in dataset has no column of {key}. List them, as in 1,2.")
        return named(str(source), intercept).rounded(round).weighted(**lists, mean=mean)
    else:
        if gram and not os.path.exists(os.path.expanduser(source)):
            raise InputError(
                f'there is no file {quoted(os.fspath(source))}. Name one, or write "1,1;1,2".'
            )
        path = _existing(source)
        heading = label if isinstance(label, str) else None
        tell(f"reading {path.name}")
        table, name = File.open(path, options).table(heading, binary_floats), path.name
        if source in NAMES:
            table.note("this file is read, not the built-in dataset of the same name.")

    table.is_matrix = gram
    column = None if label is None else find_column(table, label)
    if labels is not None:
        column = _separate_labels(table, source, labels)
    extras = {key: find_column(table, wanted) for key, wanted in picked.items()}
    unused = [*ignore, *picked.values()]
    features, column = split_columns(table, column, signed or gram, unused, keep)
    if drop_incomplete:
        drop_incomplete_rows(table, [*features, *extras.values(), *filter(None, [column])])
    names, indices = ((), ()) if column is None else classify(table, column, classes, multiclass)
    if multiclass:
        size, count = len(indices), len(names)
        what = f"the {count}-class form of {table.source}"
        check_size(what, size * (count - 1), count * (len(features) + intercept))

    tell(f"converting {len(table.places):,} rows of {len(features):,} numbers")
    # Stored floats have their binary value by now; only numbers in text remain to be rounded.
    binary = binary_floats and table.unit == "line"
    stored = [x.cells for x in features if isinstance(x.cells, StoredCells)]
    in_text = features if len(stored) < len(features) else []
    reader = NumberReader(table, [*in_text, *extras.values()], decimal, binary)
    for key, extra in extras.items():
        values = tuple(map(reader.read(extra).__getitem__, extra.cells))
        (lists[key],) = rounded_rows([values], round)
    if intercept:
        features.append(Column(0, "intercept", ["1"] * len(table.places)))
    titles = tuple(feature.name or f"x{i + 1}" for i, feature in enumerate(features))
    signs = () if multiclass else indices
    rows: Sequence[Vector] = (
        tuple(zip(*(_folded(reader, feature, signs) for feature in features), strict=True))
        if in_text
        else _float_rows(stored, intercept, signs)
    )
    rows = rounded_rows(rows, round)
    if multiclass:
        data = Dataset.multiclass(rows, indices, names, name)
        titles = tuple(f"{title} ({k})" for k in names for title in titles)
    else:
        data = Dataset(rows, names, name=name, labels=indices)
    data = replace(
        data,
        columns=titles if table.has_header else (),
        notices=tuple(_without_folders(table.notices, source, labels)),
        has_intercept=intercept,
    )
    if gram:
        factored = Dataset.from_gram(rows, name)
        data = replace(factored, notices=(*data.notices, *factored.notices))
    return data.weighted(**lists, mean=mean)


def _refuse(what: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} does not apply to {what}. Leave it out.")


def _without_folders(notices: list[str], *sources: object) -> list[str]:
    """Notices go on pages that others read, so they call a file at an absolute path by its name."""
    for source in sources:
        if isinstance(source, str | os.PathLike) and (path := _path(source)).is_absolute():
            notices = [notice.replace(str(path), path.name) for notice in notices]
    return notices


def _path(source: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(source))


def _existing(source: str | os.PathLike[str]) -> Path:
    if os.path.exists(path := _path(source)):
        return path
    text = os.fspath(source)
    close = difflib.get_close_matches(text, list(NAMES), n=1)
    hint = f"Did you mean {close[0]}?" if close else "`verify datasets` lists the built-in names."
    shown = f'"{text}"' if len(text) < 500 and text.isprintable() else quoted(text)
    raise InputError(f"there is no file or built-in dataset {shown}. {hint}")


def _separate_labels(table: Table, source: Any, labels: Any) -> Column:
    """Labels that came apart from the rows, as one more column."""
    count = len(table.places)
    if isinstance(labels, str | os.PathLike):
        labels = read_labels(_existing(labels), table)
    if (
        hasattr(source, "iloc")
        and hasattr(labels, "iloc")
        and not labels.index.equals(source.index)
    ):
        raise InputError(
            "the labels and the data frame have different indexes. "
            "Align them, or pass labels.to_numpy() to pair them by position."
        )
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = np.asarray(labels)[:, 0]
    if not isinstance(labels, Iterable) or getattr(labels, "ndim", 1) != 1:
        raise InputError("the labels must be one list, with a class for each row.")
    cells = column_cells(labels, binary=False)
    if len(cells) != count:
        raise InputError(
            f"{table.source} has {count} rows, but there are {len(cells)} labels. "
            "Give one label for each row."
        )
    table.apart.append(Column(0, "the labels", cells))
    return table.apart[-1]


def _float_rows(
    columns: Sequence[StoredCells], intercept: bool, positive: Sequence[int]
) -> Sequence[Vector]:
    """Columns that are already numbers, negated in the negative class."""
    binary, values = columns[0].binary, np.ones((len(columns[0]), len(columns) + intercept))
    for kind in {column.values.dtype for column in columns}:
        alike = [j for j, column in enumerate(columns) if column.values.dtype == kind]
        values[:, alike] = as_doubles(np.array([columns[j].values for j in alike]), binary).T
    if positive:
        values *= np.where(positive, 1.0, -1.0)[:, None]
    rows = FloatRows(values, binary)
    return rows if values.size > LARGE else rows[:]


def _folded(reader: NumberReader, column: Column, positive: Sequence[int]) -> list[Fraction]:
    """The column's values, negated in the negative class. Its text is released, to save memory."""
    values = reader.read(column)
    cells, column.cells = column.cells, []
    if not positive:
        return [values[cell] for cell in cells]
    negative = {cell for cell, sign in zip(cells, positive, strict=True) if not sign}
    signed = {cell: -values[cell] for cell in negative}, values
    return [signed[sign][cell] for cell, sign in zip(cells, positive, strict=True)]
