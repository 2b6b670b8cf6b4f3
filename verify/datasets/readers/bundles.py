"""Files of named arrays, .npz and .mat: which array holds the examples, and which the labels."""

import io
import math
import struct
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from verify.datasets.readers.arrays import column_cells, read_npy, read_object
from verify.datasets.readers.columns import LABEL_NAMES
from verify.datasets.readers.table import (
    Column,
    Table,
    check_size,
    check_unpacked,
    listing,
    quoted,
    unreadable,
)
from verify.errors import InputError

Shapes = dict[str, tuple[int, ...]]

_EXAMPLES = ("x", "data", "features")
_LABELS = (*LABEL_NAMES, "labels", "targets")
_COMPRESSED = 15


def read_npz(source: str, content: bytes, wanted: str | None, binary: bool) -> Table:
    """The table in numpy's archive. Only the arrays that it needs are unpacked."""

    def array(name: str) -> Any:
        return read_npy(f"{source}, array {quoted(name)},", archive.read(f"{name}.npy"))

    def shape(member: str) -> tuple[int, ...]:
        with archive.open(member) as stream:
            if np.lib.format.read_magic(stream) == (1, 0):
                return np.lib.format.read_array_header_1_0(stream)[0]
            return np.lib.format.read_array_header_2_0(stream)[0]

    with unreadable(f"{source} is not a readable .npz file. Save it again."):
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = (name for name in archive.namelist() if not name.startswith("__MACOSX/"))
        shapes = {member.removesuffix(".npy"): shape(member) for member in members}
        if {"format", "shape", "data"} <= shapes.keys():
            from scipy.sparse import load_npz

            return read_object(_checked(load_npz(io.BytesIO(content))), binary, source)
        return _table(source, shapes, array, wanted, binary)


def read_mat(source: str, content: bytes, wanted: str | None, binary: bool) -> Table:
    """The table in a MATLAB file of version 4 to 7."""
    from scipy.io import loadmat, whosmat

    def array(name: str) -> Any:
        found = loadmat(io.BytesIO(content), variable_names=[name])[name]
        if found.dtype == object:  # A cell array, as of class names.
            return np.vectorize(lambda x: x.item() if x.size == 1 else None, "O")(found)
        return _checked(found)

    with unreadable(f"{source} is not a readable .mat file. Save it again with -v7."):
        check_unpacked(source, _unpacked_size(content))
        listed = whosmat(io.BytesIO(content))
        shapes = {name: shape for name, shape, kind in listed if kind not in ("struct", "object")}
        if not shapes:
            raise InputError(
                f"{source} holds no plain array. Save the fields of a struct S with "
                "save(file, '-struct', 'S'), and a table with writetable."
            )
        return _table(source, shapes, array, wanted, binary)


def _unpacked_size(content: bytes) -> int:
    """What the variables of a MATLAB file say of their own sizes. scipy reads no more than that."""
    tag, place, total = "<II" if content[126:128] == b"IM" else ">II", 128, 0
    while content.startswith(b"MATLAB") and place < len(content):
        kind, size = struct.unpack_from(tag, content, place)
        if kind == _COMPRESSED:
            start = zlib.decompressobj().decompress(content[place + 8 : place + 1000], 8)
            total += struct.unpack(tag, start)[1]
        place += 8 + size
    return total


def _checked(array: Any) -> Any:
    if hasattr(array, "check_format"):
        array.check_format(full_check=True)  # scipy trusts the indices of a sparse matrix.
    return array


def _table(
    source: str, shapes: Shapes, array: Callable[[str], Any], wanted: str | None, binary: bool
) -> Table:
    """One matrix gives the columns, and each vector of its length stands ``apart``."""
    lengths = {k: max(x) for k, x in shapes.items() if x and max(x) == math.prod(x)}
    census = listing([f"{quoted(k)} ({' × '.join(map(str, x)) or 1})" for k, x in shapes.items()])

    def vector(name: str) -> Any:
        found = array(name)
        return (found.toarray() if hasattr(found, "toarray") else found).ravel()

    matrices = [name for name, shape in shapes.items() if shape and name not in lengths]
    named = [k for k in shapes if (k == wanted if wanted else k.lower() in _EXAMPLES)]
    vectors = [name for name, length in lengths.items() if length > 1]
    if not (wanted or matrices) and len(vectors) > 1 and len({lengths[k] for k in vectors}) == 1:
        check_size(source, lengths[vectors[0]], len(vectors))
        table = read_object({name: vector(name) for name in vectors}, binary, source)
        if len(shapes) > 2:
            table.note(f"each vector is one column, among {census}.")
        return table
    chosen = named if wanted or (named and (matrices or len(vectors) < 2)) else matrices or vectors
    if len(chosen) != 1:
        raise InputError(
            f"{source} has the arrays {census}. Choose the one of the examples "
            "with --sheet NAME, or save a plain matrix X and its labels y."
        )
    (name,) = chosen
    shape = shapes[name]
    if len(shape) not in (1, 2):
        raise InputError(f"{source} has the arrays {census}. Make {name} a plain 2-D array.")
    check_size(source, shape[0], math.prod(shape[1:]))
    beside = [k for k, length in lengths.items() if k != name and length == shape[0]]
    for other in shapes.keys() - {name, *beside}:
        if other.lower() in _LABELS and not wanted:
            raise InputError(
                f"{source} has the arrays {census}. Give {name} one row for each example, "
                f"transposing it if need be, and make {other} a vector of their classes."
            )
    values = array(name)
    is_column = len(shape) == 1 and not values.dtype.names
    table = read_object(values[:, None] if is_column else values, binary, source)
    for other in beside:
        table.apart.append(Column(0, other, column_cells(vector(other), binary)))
    # The labels y go with X, and need not be those of X_test.
    is_usual = not wanted or name.lower() in _EXAMPLES
    labels = [x for x in table.apart if is_usual and x.name.lower() in _LABELS] or table.apart
    table.label = labels[0] if len(labels) == 1 else None
    if len(shapes) > 1 and not wanted and sorted(map(str.lower, shapes)) != ["x", "y"]:
        table.note(f"the examples are the rows of {quoted(name)}, among {census}.")
    return table
