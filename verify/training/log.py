"""A training log as floats, and how finely it was computed and written."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from verify.datasets.readers.arrays import StoredCells, read_object
from verify.datasets.readers.cells import NumberReader, is_text, spelling
from verify.datasets.readers.files import File, FileOptions
from verify.datasets.readers.table import Column, Table, check_size, listing, quoted
from verify.errors import InputError
from verify.losses.loss import Floats
from verify.model.floats import as_doubles
from verify.numbers import rational
from verify.progress import tell

SINGLE, DOUBLE = 2.0**-24, 2.0**-53
"""The relative error of one rounding, in 32 bits and in 64."""

_LARGEST = 1e150
_MOST_DIGITS = 15
"""Any decimal of so many digits survives a double."""
_SAMPLE = 50_000
_HALVES = {8: "bfloat16", 11: "float16"}
"""By the bits of the mantissa."""
_TIMES = ("t", "step", "steps", "iteration", "epoch")
_NOT_WEIGHTS = ("loss", "train_loss", "val_loss", "lr", "acc", "accuracy", "error", "grad_norm")


@dataclass(frozen=True, eq=False)
class Log:
    """w at increasing step counts."""

    source: str
    times: Sequence[int]
    w: Floats
    """One row for each time."""
    written: Floats
    """For each row, how far writing it down may have moved it."""
    unit: float
    """The rounding of the run's own arithmetic."""
    precision: str
    """Both of those, in words."""
    notices: tuple[str, ...] = ()

    def rows(self, chosen: Sequence[int]) -> "Log":
        """Some of its rows."""
        times, rows = [self.times[n] for n in chosen], list(chosen)
        return replace(self, times=times, w=self.w[rows], written=self.written[rows])


def read_log(source: Any) -> Log:
    """Read a file or table whose rows are t and then w(t), or pairs of t and arrays or tensors.

    >>> log = read_log([(0, np.zeros(2)), (10, np.array([0.1, 2], dtype=np.float32))])
    >>> log.times, log.w.shape, log.precision
    ([0, 10], (2, 2), 'float32')
    """
    tell("reading the log")
    if isinstance(source, str | os.PathLike) or hasattr(source, "columns"):
        table = _table(source)
        columns = _in_order(table, _without_extras(table))
        mark = _decimal_mark(table, columns)
        values = np.array([_floats(table, column, mark) for column in columns]).T
    else:
        values = _stacked(source)
        table = Table("the log", [], range(len(values)), "row")
    name = table.source
    if values.shape[1] < 2:
        raise InputError(f"{name} has only one column. Each row must be t, and then w(t).")

    def error(row: int, problem: str) -> InputError:
        return InputError(f"{name}, {table.unit} {table.places[row]}: {problem}")

    t, w = values[:, 0], np.ascontiguousarray(values[:, 1:])
    for row in np.flatnonzero(~((t >= 0) & (t <= _LARGEST) & (t == np.rint(t))))[:1]:
        raise error(
            row,
            f"{t[row]:.6g} is not a step count from 0 to 1e150. Each row must be t, and then w(t).",
        )
    for row in np.flatnonzero(~(np.abs(w) < _LARGEST).all(axis=1))[:1]:
        raise error(
            row, "a weight is NaN or past 1e150. If the run diverged, give the rows before this."
        )
    times = [int(x) if x < 2**53 else int(rational(x)) for x in t.tolist()]
    for row, (before, after) in enumerate(pairwise(times), 1):
        if after <= before:
            raise error(row, f"t = {after} follows t = {before}. Give one run, with t increasing.")
    if not times[-1]:
        raise InputError(f"{name} has only the row t = 0. Give at least one later row.")
    if len(w) > 1 and w.any() and (w == w[0]).all():
        raise InputError(
            f"{name} has the same weights in every row. If they were updated in place, "
            "log a copy at each step: w.copy(), or w.detach().clone()."
        )
    return Log(name, times, *_precision(w), tuple(table.notices))


def _table(source: Any) -> Table:
    if not isinstance(source, str | os.PathLike):
        return read_object(source, binary=True, source="the log")
    if not (path := Path(os.path.expanduser(source))).is_file():
        raise InputError(f"there is no log file {quoted(os.fspath(source))}.")
    table = File.open(path, FileOptions()).table(None, binary=True)
    times = [x for x in table.apart if x.name.lower() in _TIMES] or table.apart
    if len(times) > 1:
        raise InputError(f"{path} has several arrays that could be the step counts. Call one t.")
    for column in table.apart:
        if column not in times:
            table.note(f"the array {quoted(column.name)} is not used.")
    table.columns[:0] = times
    return table


def _without_extras(table: Table) -> list[Column]:
    """The columns, but for a data frame's index and for those that are named as no weight is."""
    kept = list(table.columns)
    for column in table.columns if table.has_header else ():
        is_index = column.number == 1 and not column.name and len(kept) > 2
        if is_index and kept[1].name.lower() not in _TIMES:
            continue
        if is_index or column.name.lower() in _NOT_WEIGHTS or is_text(column):
            kept.remove(column)
            table.note(f"{column} is left out, since it holds no weight.")
    return kept or table.columns[:1]


def _in_order(table: Table, columns: list[Column]) -> list[Column]:
    """The times first, and weights such as w0, w1, w10, w2 by their numbers."""
    times = [x for x in columns if x.name.lower() in _TIMES]
    first = times[0] if len(times) == 1 else columns[0]
    weights = [x for x in columns if x is not first]
    parts = {x: re.fullmatch(r"(\D*)([0-9]{1,9})\]?", x.name) for x in weights}
    numbers = {x: int(match[2]) for x, match in parts.items() if match}
    if len(numbers) == len(weights) and len({match and match[1] for match in parts.values()}) == 1:
        weights.sort(key=numbers.__getitem__)
    if [first, *weights] != columns:
        names = listing([quoted(x.name) for x in (first, *weights)], 5)
        table.note(f"the columns are taken in the order {names}.")
    return [first, *weights]


def _decimal_mark(table: Table, columns: list[Column]) -> str:
    if table.delimiter in ("", ","):
        return "."
    try:
        return NumberReader(table, columns, None, binary=False).mark
    except InputError:  # Every number is like 1,234, and no run has only thousands.
        return "," if any("," in cell for x in columns for cell in x.cells) else "."


def _floats(table: Table, column: Column, mark: str) -> Floats:
    if isinstance(column.cells, StoredCells):
        return column.cells.values.astype(np.float64)

    def number(cell: str) -> float:
        try:
            return float(cell if mark == "." else spelling(cell, mark) or cell)
        except ValueError:
            pass
        try:
            return float(rational(spelling(cell, mark) or ""))
        except (InputError, OverflowError):
            problem = f"{quoted(cell)} is not a number." if cell else "the cell is blank."
            raise table.error_at(column, cell, f"{problem} A log holds t, and then w(t).") from None

    return np.fromiter(map(number, column.cells), np.float64, len(column.cells))


def _stacked(source: Any) -> Floats:
    if hasattr(source, "shape"):
        if len(source.shape) != 2 or not all(source.shape):
            raise InputError(
                f"the log has shape {tuple(source.shape)}. Give a 2-D array whose rows are t and "
                "then w(t), or pairs (t, w)."
            )
        check_size("the log", *source.shape)
        return _flat(source, "the log").reshape(tuple(source.shape))
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(
            f"cannot read a log from {type(source).__name__}. Give a path, an array or pairs."
        )
    rows: list[Floats] = []
    for n, row in enumerate(source.items() if isinstance(source, Mapping) else source):
        rows.append(_flat(row, f"the log, row {n},"))
        check_size("the log", n + 1, len(rows[0]))
        if len(rows[n]) != len(rows[0]):
            raise InputError(
                f"the log, row {n}: the row has {len(rows[n])} numbers, and row 0 has "
                f"{len(rows[0])}. Give every w the same length."
            )
    if not rows:
        raise InputError("the log is empty. Give at least one pair (t, w).")
    return np.array(rows)


def _flat(value: Any, place: str) -> Floats:
    """Every number of an array, of a tensor, or of a collection of them, in order."""
    if hasattr(value, "detach"):
        value = value.detach().cpu().double().numpy()
    if isinstance(value, Mapping):
        value = value.values()
    if isinstance(value, Iterable) and not (isinstance(value, str) or hasattr(value, "shape")):
        return np.concatenate([np.empty(0), *(_flat(part, place) for part in value)])
    try:
        if np.iscomplexobj(value) or value is None:
            raise TypeError
        return np.array(value, dtype=np.float64).ravel()
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{place} holds something other than real numbers.") from None


def were_singles(values: Floats) -> bool:
    """Whether these are the shortest decimals of 32-bit floats, as numpy prints them."""
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    return bool(np.isfinite(singles).all() and (as_doubles(singles, False) == values).all())


def _precision(w: Floats) -> tuple[Floats, Floats, float, str]:
    """The weights, and what their values show of ``written``, ``unit`` and ``precision``."""
    filled = w[w != 0]
    sample = np.random.default_rng(0).choice(filled, _SAMPLE) if filled.size > _SAMPLE else filled
    if not sample.size:
        return w, np.zeros(len(w)), SINGLE, "float32"
    lengths, mantissas = np.linalg.norm(w, axis=1), np.frexp(sample)[0]
    bits = next(b for b in range(1, 54) if not (np.ldexp(mantissas, b) % 1).any())
    if bits in _HALVES:
        return w, lengths * 2.0**-bits, SINGLE, f"saved as {_HALVES[bits]}, from float32"
    if max(_HALVES) < bits <= 24:
        return w, np.zeros(len(w)), SINGLE, "float32"
    parts = [f"{x:.{_MOST_DIGITS - 1}e}" for x in np.abs(sample).tolist()]
    if (np.array(parts, dtype=float) != np.abs(sample)).any():
        # A format may keep so many digits, or so many places.
        half = np.abs(sample) * 10.0 ** (1 - _MOST_DIGITS)
        for place in (0, 10.0**-_MOST_DIGITS):
            if (np.abs(_single(sample) - sample) <= half + place).all():
                return _single(w), np.full(len(w), 2 * place * w.shape[1] ** 0.5), SINGLE, "float32"
        return w, lengths * 10.0**-_MOST_DIGITS, DOUBLE, "float64"
    # A format keeps so many digits or so many places, and the other count is then too generous.
    counts = np.array([len(x.partition("e")[0].rstrip("0")) - 1 for x in parts])
    digits, places = counts.max(), (counts - 1 - [int(x.partition("e")[2]) for x in parts]).max()

    def half_units(x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(
                10 ** np.maximum(np.floor(np.log10(np.abs(x))) + 1 - digits, -places) / 2
            )

    if digits > 7 and were_singles(sample):
        written = SINGLE * lengths + np.sqrt(w.shape[1]) * 10.0**-places / 2
        return w, written, SINGLE, f"float32, written to at most {places} places"
    slack = half_units(sample) + 2 * DOUBLE * np.abs(sample)
    single = (np.abs(_single(sample) - sample) <= slack).all()
    is_fixed = (half_units(sample) < 10.0**-places).all()
    kept = f"rounded to {places} places" if is_fixed else f"rounded to {digits} digits"
    words = f"{kept}, perhaps from float32" if single else f"{kept}, from float64"
    return w, np.linalg.norm(half_units(w), axis=1), SINGLE if single else DOUBLE, words


def _single(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(np.float64)
