"""Turning a file or a built-in name into an exact dataset."""

import csv
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.model import Dataset
from verify.numbers import vector


def load(
    source: Any,
    *,
    signed: bool = False,
    label: str | None = None,
    classes: str | None = None,
    intercept: bool = False,
    multiclass: bool = False,
) -> Dataset:
    """Read a CSV file with a header, or a built-in dataset."""
    path = Path(source)
    if not path.is_file():
        from verify.datasets.builtin import named

        return named(str(source), intercept)
    header, *lines = csv.reader(path.read_text().splitlines())
    if signed:
        return Dataset.from_rows(lines, path.name)
    if (label or "label") not in header:
        raise InputError(f"{path} has no label column. Give --label or --signed.")
    column = header.index(label or "label")
    names = classes.split(",") if classes else sorted({line[column] for line in lines})
    lines = [line for line in lines if line[column] in names]
    labels = tuple(names.index(line.pop(column)) for line in lines)
    points = [vector(line + ["1"] * intercept) for line in lines]
    if multiclass:
        return Dataset.multiclass(points, labels, names, path.name)
    if len(names) != 2:
        raise InputError(f"{path} needs two classes. Use --classes or --multiclass.")
    rows = (x if y else tuple(-v for v in x) for x, y in zip(points, labels, strict=True))
    return Dataset(tuple(rows), tuple(names), name=path.name, labels=labels)
