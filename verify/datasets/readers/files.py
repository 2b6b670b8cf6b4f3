"""Telling a file's format from its content, and handing it to the right reader."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verify.datasets.readers.arff import is_arff, read_arff
from verify.datasets.readers.arrays import read_npy, read_object
from verify.datasets.readers.bundles import read_mat, read_npz
from verify.datasets.readers.cells import name_key
from verify.datasets.readers.foreign import refuse_foreign
from verify.datasets.readers.layout import tabulate
from verify.datasets.readers.libsvm import is_libsvm, read_libsvm
from verify.datasets.readers.table import (
    MAX_BYTES,
    Table,
    check_unpacked,
    listing,
    quoted,
    unreadable,
)
from verify.datasets.readers.text import TextFile
from verify.datasets.readers.workbook import read_workbook
from verify.errors import InputError
from verify.files import read_bytes

_FORMATS = ("csv", "tsv", "xlsx", "npy", "npz", "mat", "arff", "libsvm")
_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX)|/$")
_ABOUT = re.compile(r"(?i)(^|/)(readme[^/]*|licen[cs]e(\.txt)?|index)$|\.(names|md|pdf|html)$")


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


@dataclass
class File:
    """A file once it is unpacked. Its ``kind`` is None for text whose format was not given."""

    source: str
    content: bytes
    kind: str | None
    options: FileOptions

    @classmethod
    def open(cls, path: Path, options: FileOptions) -> "File":
        """Read and unpack a file within the limit, and refuse it if its format is not read."""
        given = options.file_format and options.file_format.lower()
        if given is not None and given not in _FORMATS:
            raise InputError(f"{quoted(given)} is not a format. Use {', '.join(_FORMATS)}.")
        source, content = str(path), read_bytes(path, MAX_BYTES)
        with unreadable(f"{path} is a damaged archive, or has a password. Fetch or pack it again."):
            for signature, unpack in _PACKED.items():
                if content.startswith(signature):
                    with unpack(io.BytesIO(content)) as stream:
                        content = stream.read(MAX_BYTES + 1)
                    check_unpacked(source, len(content))
            kind = _kind(source, content, given)
            if kind == "zip":
                source, content = _member(source, content, options.sheet)
                kind, options = _kind(source, content, given), replace(options, sheet=None)
        if kind == "zip" or content.startswith(tuple(_PACKED)):
            raise InputError(f"{source} is an archive within an archive. Unpack it.")
        return cls(source, content, given or kind, options)

    def table(self, label: str | None, binary: bool) -> Table:
        """The table in the file. ``label`` helps to tell a header from a title."""
        source, content, kind, options = self.source, self.content, self.kind, self.options
        if kind in ("npy", "npz", "mat"):
            options.allow(f"a .{kind} file", "file_format", *["sheet"] * (kind != "npy"))
            if kind == "npy":
                table = read_object(read_npy(source, content), binary, source)
            else:
                read = read_npz if kind == "npz" else read_mat
                table = read(source, content, options.sheet, binary)
            table.in_memory = False
            return table
        if kind == "xlsx":
            options.allow("a workbook", "file_format", "header", "sheet")
            table, rows = read_workbook(source, content, options.sheet, binary)
            return tabulate(table, lambda: iter(rows), options.header, label, len(rows))
        file, self.content = TextFile(source, content, options.encoding), b""
        del content
        if kind == "arff" or (kind is None and is_arff(file)):
            options.allow("an ARFF file", "file_format", "encoding")
            return read_arff(file)
        if kind == "libsvm" or (kind is None and options.delimiter is None and is_libsvm(file)):
            options.allow("a LIBSVM file", "file_format", "encoding")
            return read_libsvm(file)
        options.allow("a text file", "file_format", "header", "delimiter", "encoding")
        delimiter = file.delimiter(options.delimiter or ("\t" if kind == "tsv" else None))
        table = Table(source, [], [], delimiter=delimiter, notices=file.notices)
        table.quotes_first_cells = file.quotes_first_cells()
        lines = file.line_count - 1
        return tabulate(table, lambda: file.rows(delimiter), options.header, label, lines)


def _kind(source: str, content: bytes, given: str | None) -> str | None:
    if given is None:
        refuse_foreign(source, content)
    if content.startswith(_ZIP):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_unpacked(source, sum(member.file_size for member in members))
        names = [member.filename for member in members]
        if "[Content_Types].xml" in names:
            return "xlsx"
        return "npz" if names and all(name.endswith(".npy") for name in names) else "zip"
    # Version 4 of MATLAB's format has no signature. It opens with a small number in four bytes.
    if content.startswith(b"MATLAB 5.0 MAT") or (
        source.endswith(".mat") and b"\0\0\0" in content[:8]
    ):
        return "mat"
    return "npy" if content.startswith(b"\x93NUMPY") else None


def _member(source: str, content: bytes, wanted: str | None) -> tuple[str, bytes]:
    """The table in a zip archive, and its name."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    names = [name for name in archive.namelist() if not _CLUTTER.search(name)]
    if wanted is None:
        chosen = [name for name in names if not _ABOUT.search(name)]
    else:  # A Mac stores the accents of a name apart from their letters.
        chosen = [x for x in names if f"/{name_key(x)}".endswith(f"/{name_key(wanted)}")]
        chosen = [wanted] if wanted in names else chosen
    if len(chosen) != 1:
        raise InputError(
            f"{source} holds {listing(list(map(quoted, names))) or 'no file'}. "
            "Choose the table with --sheet NAME, or unpack it."
        )
    with archive.open(chosen[0]) as stream:
        return f"{source}, file {quoted(chosen[0])}", stream.read(MAX_BYTES)
