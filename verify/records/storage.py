"""Saving and opening versioned JSON records."""

from pathlib import Path
from typing import TypeVar

import msgspec

from verify.errors import InputError
from verify.files import read_bytes, write_atomically

Record = TypeVar("Record", bound=msgspec.Struct)

MAX_BYTES = 1_000_000_000


class _Header(msgspec.Struct):
    schema: int


def encode(record: msgspec.Struct) -> bytes:
    """A record as its file holds it."""
    return msgspec.json.encode(record) + b"\n"


def save(record: msgspec.Struct, path: Path) -> None:
    """Write a record as JSON, atomically."""
    write_atomically(path, encode(record))


def load(path: Path, kind: type[Record], schema: int, what: str) -> Record:
    """Open a record whose format is version ``schema`` or older. ``what`` names it in errors."""
    return decode(read_bytes(path, MAX_BYTES, is_data=False), kind, schema, str(path), what)


def decode(content: bytes, kind: type[Record], schema: int, name: str, what: str) -> Record:
    """``load``, for the content of the file ``name``."""
    try:
        found = msgspec.json.decode(content, type=_Header).schema
        if not 1 <= found <= schema:
            raise InputError(
                f"{name} has format version {found}, and this release reads up to {schema}. "
                "Upgrade implicit-bias-workbench."
            )
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not {what}: {error}.") from None
