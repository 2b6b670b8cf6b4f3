"""Telling a file's format from its content, and handing it to the right reader."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from verify.datasets.readers.arrays import column_cells, read_npy, read_object
from verify.datasets.readers.cells import is_number
from verify.datasets.readers.layout import tabulate
from verify.datasets.readers.libsvm import is_libsvm, read_libsvm
from verify.datasets.readers.table import MAX_BYTES, Table, quoted
from verify.datasets.readers.text import TextFile
from verify.datasets.readers.workbook import read_workbook
from verify.errors import InputError
from verify.files import read_bytes

_FORMATS = ("csv", "tsv", "xlsx", "npy", "libsvm")
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\x93NUMPY": "npy"}
_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"PAR1": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"MATLAB ": "a MATLAB file",
    b"%PDF": "a PDF file",
    **{bytes((0x80, protocol)): "a pickle, which could run code" for protocol in range(2, 6)},
}


@dataclass(frozen=True)
class FileOptions:
    """What a user can say about a file in place of detection. None leaves it to be detected."""

    file_format: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def allow(self, kind: str, *names: str) -> None:
        """Refuse the options that mean nothing for this kind of source."""
        for name, value in vars(self).items():
            if value is not None and name not in names:
                raise InputError(f"--{name.replace('_', '-')} does not apply to {kind}.")


def read_file(path: Path, options: FileOptions, label: str | None, binary: bool) -> Table:
    """The table in a file. ``label`` helps to tell a header from a title."""
    source, content = str(path), _content(path)
    kind = _format(source, content, options.file_format)
    if kind == "npy":
        options.allow("a .npy file", "file_format")
        table = read_object(read_npy(source, content), binary, source)
        table.in_memory = False
        return table
    if kind == "xlsx":
        options.allow("a workbook", "file_format", "header", "sheet")
        table, rows = read_workbook(source, content, options.sheet, binary)
        return tabulate(table, iter(rows), options.header, label, len(rows))
    file = TextFile(source, content, options.encoding)
    del content
    if kind == "libsvm" or (kind is None and options.delimiter is None and is_libsvm(file)):
        options.allow("a LIBSVM file", "file_format", "encoding")
        return read_libsvm(file)
    options.allow("a text file", "file_format", "header", "delimiter", "encoding")
    delimiter = file.delimiter(options.delimiter or ("\t" if kind == "tsv" else None))
    table = Table(source, [], [], delimiter=delimiter, notices=file.notices)
    return tabulate(table, file.rows(delimiter), options.header, label, file.line_count - 1)


def read_labels(path: Path, count: int) -> object:
    """The labels in a .npy file, or in a text file with one to a line and perhaps a heading."""
    source, content = str(path), _content(path)
    if _format(source, content, None) == "npy":
        return read_npy(source, content)
    lines = filter(str.strip, TextFile(source, content, None).lines())
    cells = column_cells([line.strip().strip('"') for line in lines], binary=False)
    heading = len(cells) == count + 1 and not is_number(cells[0]) and cells[0] not in cells[1:]
    return np.array(cells[heading:])


def _content(path: Path) -> bytes:
    content = read_bytes(path, MAX_BYTES)
    for signature, unpack in _PACKED.items():
        if content.startswith(signature):
            try:
                with unpack(io.BytesIO(content)) as stream:
                    content = stream.read(MAX_BYTES + 1)
            except (OSError, EOFError, lzma.LZMAError, zlib.error):
                raise InputError(f"{path} is a damaged archive. Fetch or pack it again.") from None
            if len(content) > MAX_BYTES:
                raise InputError(
                    f"{path} unpacks to more than the limit of {MAX_BYTES // 10**6} MB."
                )
    return content


def _format(source: str, content: bytes, given: str | None) -> str | None:
    if given is not None:
        if given.lower() not in _FORMATS:
            raise InputError(f"{quoted(given)} is not a format. Use {', '.join(_FORMATS)}.")
        return given.lower()
    for signature, kind in _UNREAD.items():
        if content.startswith(signature):
            raise InputError(f"{source} is {kind}. Save the data as CSV, xlsx or .npy.")
    return next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)
