"""Text files: their encoding, and their cells between commas, semicolons, tabs or spaces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from charset_normalizer import from_bytes

from verify.datasets.readers.cells import is_number
from verify.datasets.readers.layout import Row
from verify.datasets.readers.table import quoted
from verify.errors import InputError
from verify.numbers import MAX_DIGITS

if TYPE_CHECKING:
    from _csv import Reader

# On a tie the earlier wins, since a comma or a space can also stand inside a number.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# Among the encodings that give text, the lowest rank wins. UTF-16 without a mark comes last.
_RANKS = (("utf_8", "utf_16", "utf_32"), ("cp1252",), ("latin_1",), ("utf_16_le", "utf_16_be"))
_ENCODINGS = {name: rank for rank, names in enumerate(_RANKS) for name in names}
_MOST_MESS = 3
"""Tables look messy to the library. Only UTF-16 that is read byte by byte is messier than this."""
_NOT_TEXT = "is not a text file. Give CSV, xlsx, .npy, .npz, .mat, ARFF or LIBSVM data."
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)


class TextFile:
    """The lines of a text file in any common encoding, with any line ends."""

    def __init__(self, source: str, content: bytes, encoding: str | None) -> None:
        self.source = source
        self.notices: list[str] = []
        text = self._decoded(content, encoding)
        if len(re.findall(r"[\x00-\x08\x0e-\x19]", text[:2000])) > len(text[:2000]) // 10 + 2:
            raise InputError(f"{source} {_NOT_TEXT}")
        for noise in "\ufeff\x00\x1a":
            text = text.replace(noise, "")
        self.line_count = max(text.count("\n"), text.count("\r"))
        self._content = text.encode(errors="replace")

    def _decoded(self, content: bytes, encoding: str | None) -> str:
        if encoding is not None:
            try:
                return content.decode(encoding)
            except (LookupError, UnicodeError):
                raise InputError(
                    f"{self.source} is not {quoted(encoding)} text. Check --encoding."
                ) from None
        readings = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=_MOST_MESS)
        found = min(readings, key=lambda reading: _ENCODINGS[reading.encoding], default=None)
        if found is None:
            raise InputError(f"{self.source} {_NOT_TEXT} If it is text, give its --encoding.")
        if not found.encoding.startswith("utf"):
            self.notices.append(
                f"{self.source}: read as Windows-1252, since it is not UTF-8. "
                "If names look wrong, give --encoding."
            )
        return str(found)

    def lines(self) -> Iterator[str]:
        """The lines from the first, each ending in a plain newline."""
        return iter(io.TextIOWrapper(io.BytesIO(self._content), encoding="utf-8"))

    def quotes_first_cells(self) -> bool:
        """Whether each of the first lines opens with a quotation mark."""
        return all(line.startswith('"') for line in islice(filter(str.strip, self.lines()), 20))

    def delimiter(self, given: str | None) -> str:
        """The separator that was given, that the file names, or that leaves the least as text."""
        if given is not None:
            given = _DELIMITER_NAMES.get(given.lower(), given)
            if len(given) != 1 or given in '"\r\n':
                raise InputError(
                    f"the delimiter is one character, tab or space, not {quoted(given)}."
                )
            return given
        sample = [line[:2000] for line in islice(filter(str.strip, self.lines()), 200)]
        if sample and (hint := _EXCEL_HINT.fullmatch(sample[0].rstrip("\n"))):
            return hint[1]
        sample = [line for line in sample if re.search(r"\d", line)]
        sample = sample[len(sample) // 2 :][:30]
        scores = {}
        for delimiter in _DELIMITERS:
            rows = [next(_reader([line], delimiter)) for line in sample]
            if 2 * sum(len(row) > 1 for row in rows) >= len(rows):
                words = (cell for row in rows for cell in row if not is_number(cell))
                scores[delimiter] = sum(len("".join(word.split())) for word in words)
        if "\t" in scores and len({line.count("\t") for line in sample}) == 1:
            scores.pop(" ", None)  # regular tabs leave spaces inside cells, as in "5 cm"
        return min(scores, key=scores.__getitem__, default=",")

    def rows(self, delimiter: str) -> Iterator[Row]:
        """The rows that are not blank."""
        reader, start = _reader(self.lines(), delimiter), 1
        swallowed = re.compile(rf"\n.*(\d *{re.escape(delimiter)}|{re.escape(delimiter)} *-?\d)")
        try:
            for record in reader:
                place, start = start, reader.line_num + 1
                if start > place + 1 and any(map(swallowed.search, record)):
                    raise InputError(
                        f"{self.source}, line {place}: a quotation mark is not closed on this "
                        "line, and takes in the rows below. Close it or remove it."
                    )
                cells = list(map(str.strip, record))
                if any(cells) and not (
                    place == 1 and _EXCEL_HINT.fullmatch(delimiter.join(record))
                ):
                    yield Row(place, cells)
        except csv.Error:
            raise InputError(
                f"{self.source}, line {start}: a cell is too long. Close any open quotation mark, "
                f"and keep numbers within the limit of {MAX_DIGITS} digits."
            ) from None


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    if delimiter == " ":
        lines = (re.sub(r"[ \t]+", " ", line).strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
