"""Values that are already numbers: lists, numpy arrays, data frames and .npy files."""

import io
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from verify.datasets.readers.table import Column, Table, check_size
from verify.errors import InputError
from verify.model.dataset import LARGE
from verify.numbers import rational, rational_text


def cell_text(value: object, binary: bool) -> str:
    """A stored value as a cell. Numbers get no decimal mark, so no convention can misread them.

    >>> cell_text(1.234, binary=False), cell_text(0.1, binary=True)
    ('1234e-3', '3602879701896397/36028797018963968')
    """
    if isinstance(value, float | np.floating) and binary and math.isfinite(value):
        return rational_text(Fraction(*value.as_integer_ratio()))
    if isinstance(value, float | np.floating | Decimal | mpmath.mpf):
        mantissa, _, power = str(value).lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        decimals = decimals.rstrip("0")
        shift = int(power or 0) - len(decimals)
        return f"{whole}{decimals}e{shift}" if shift else whole + decimals
    if isinstance(value, numbers.Rational | fmpq | fmpz) and not isinstance(value, bool):
        return rational_text(rational(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return "" if value is None or value is np.ma.masked else str(value).strip()


def column_cells(values: Any, binary: bool) -> list[str]:
    """The cells of one column, given as a list, an array or a series."""
    if hasattr(values, "to_numpy"):
        series, values = values, values.to_numpy()
        # An integer column with gaps would come out as floats, and lose digits past 2^53.
        if values.dtype.kind == "f" and "int" in str(getattr(series, "dtype", "")).lower():
            values = list(series)
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "biuf":
        distinct, positions = np.unique(values, return_inverse=True)
        texts = [cell_text(value, binary) for value in distinct]
        return [texts[position] for position in positions.tolist()]
    return [cell_text(value, binary) for value in values]


class StoredCells(Sequence[str]):
    """The cells of a long column of finite floats or short integers. Text is made only if read."""

    def __init__(self, values: NDArray[Any], binary: bool) -> None:
        self.values, self.binary = values, binary

    @classmethod
    def of(cls, column: Any, binary: bool) -> "StoredCells | None":
        """None for any other column."""
        values = column.to_numpy() if hasattr(column, "to_numpy") else column
        if type(values) is not np.ndarray or values.ndim != 1 or values.itemsize > 8:
            return None
        kinds = values.dtype.kind + getattr(getattr(column, "dtype", None), "kind", "f")
        if kinds == "ff":
            return cls(values, binary) if np.isfinite(values).all() else None
        is_short = kinds[0] in "iu" and -(2**53) < values.min() <= values.max() < 2**53
        return cls(values, binary) if is_short else None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int):
            return cell_text(self.values[index], self.binary)
        return StoredCells(self.values[index], self.binary)


def read_object(data: Any, binary: bool, source: str = "the data") -> Table:
    """A table from rows, an array, a sparse matrix, a data frame or a mapping of columns."""
    shape = getattr(data, "shape", ())
    if len(shape) == 2:
        check_size(source, *shape)
    if hasattr(data, "toarray"):
        data = data.toarray()
    named = _named_columns(data, source)
    columns = [values for _, values in named] if named else _plain_columns(data, source)
    if not columns or not len(columns[0]):
        raise InputError(f"{source} is empty. Give at least one row with one number.")
    size = len(columns[0])
    check_size(source, size, len(columns))
    table = Table(source, [], range(size), "row", has_header=bool(named), in_memory=True)
    for i, values in enumerate(columns):
        stored = StoredCells.of(values, binary) if size * len(columns) > LARGE else None
        cells = stored or column_cells(values, binary)
        column = Column(i + 1, str(named[i][0]) if named else "", cells)
        if len(values) != size:
            raise InputError(
                f"{source}: {column} has {len(values)} values, and the first has {size}. "
                "Give every column the same length."
            )
        table.columns.append(column)
    return table


def _named_columns(data: Any, source: str) -> list[tuple[object, Any]]:
    if isinstance(data, Mapping) or (hasattr(data, "iloc") and data.ndim == 2):
        columns = list(data.items())
        for name, values in columns:
            if not _is_sequence(values):
                raise InputError(f"{source}: {name!r} is not a column. Give a list of values.")
        return columns
    names = data.dtype.names if isinstance(data, np.ndarray) else getattr(data, "columns", None)
    return [(name, data[name]) for name in names or ()]


def _plain_columns(data: Any, source: str) -> list[Any]:
    if isinstance(data, np.ndarray):
        if data.ndim != 2:
            raise InputError(
                f"{source} has shape {data.shape}. Give a 2-D array with one row for each example."
            )
        return list(data.T if np.ma.isMaskedArray(data) else np.asfortranarray(data).T)
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(
            f"cannot read data from {type(data).__name__}. "
            "Give a path, a built-in name, a list of rows, an array or a data frame."
        )
    rows = list(data)
    for index, row in enumerate(rows):
        if not _is_sequence(row):
            raise InputError(f"{source}, row {index}: give a list of numbers, as in [[1], [2]].")
        if len(row) != len(rows[0]):
            raise InputError(
                f"{source}, row {index}: the row has {len(row)} values, and row 0 has "
                f"{len(rows[0])}. Give every row the same length."
            )
    return list(zip(*rows, strict=True))


def _is_sequence(values: object) -> bool:
    listed = isinstance(values, Sequence) and not isinstance(values, str | bytes)
    return listed or getattr(values, "ndim", None) == 1


def read_npy(source: str, content: bytes) -> Any:
    """The array in a .npy file. One that holds Python objects is refused, never unpickled."""
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # numpy reports a damaged header through many kinds of error
        if "allow_pickle" in str(error):
            raise InputError(
                f"{source} holds pickled objects, which are never loaded because they can run "
                "code. Save a plain array: array.astype(float), or array.astype(str) for names."
            ) from None
        raise InputError(f"{source} is not a readable .npy file. Save it again.") from None
