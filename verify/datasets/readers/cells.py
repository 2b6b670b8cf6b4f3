"""Numbers as people type them: decimal commas, grouped thousands, units and unusual signs."""

import re
import unicodedata
from fractions import Fraction

from verify.datasets.readers.table import Column, Table, quoted
from verify.errors import InputError
from verify.numbers import rational

MARKS = {"point": ".", "comma": ","}

_MISSING = re.compile(
    r"(?i)|[+-]?(nan|inf|infinity|∞)|na|n/a|n\.a\.|<na>|nat|null|[?.]|#n/a|#[a-z/0]+[!?]"
)
# Only the full-width forms are folded: full Unicode normalisation would turn 10² into 102.
_LOOKALIKES = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "−–‒‐‑"), ord("-"))
    | dict.fromkeys(map(ord, "\u00a0\u2009\u202f'’"), ord(" "))
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))
)
_NEGATIVE = re.compile(r"\(([0-9.,][^()]*)\)|([0-9.,].*)-")
_WITH_UNIT = re.compile(r"(.*[0-9]) ?([^\W\d_]+(?:/[^\W\d_]+)?[²³]?|°[CF]?|[$€£])")
# A number as a program prints it, such as np.float64(0.6) or [0.6], or a spreadsheet's formula.
_CODE = re.compile(
    r"(?:(?:np|numpy)\.\w+|tensor|[aA]rray|Decimal|Fraction|mpf)\([\[']*-?[0-9]"
    r"""|(?:\[+|b')-?[0-9][0-9.e+-]*[\]']+$|=[-+($"]*[A-Z0-9]"""
)
_STARTS_AS_NUMBER = re.compile(rf"[-+(<>~=$€£ ]*[.,]?[0-9]|{_CODE.pattern}")
# One number, perhaps damaged, complex or with a unit: never a reason to drop a column as text.
_QUANTITY = re.compile(r"[-+(~$€£ ]*[.,]?[0-9](?>(?:[0-9., /]|[eE][+-]?[0-9]|[+-](?=.*j))*)[^0-9]*")
_TRUTH = {"false": "0", "true": "1"}


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{grouping} ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    rest = rf"(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)?(?: ?/ ?[0-9]+)?"
    return re.compile(rf"[+-]?(?=[{mark}]?[0-9])(?:{whole}){rest}")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
# Short plain numbers are nearly all cells of a large file, so they skip the general reader.
_PLAIN = {
    mark: re.compile(rf"(-?[0-9]{{1,40}})(?:[{mark}]([0-9]{{1,40}}))?(?:[eE]([+-]?[0-9]{{1,3}}))?")
    for mark in _PATTERNS
}


def name_key(name: str) -> str:
    """What is left of a name or label when case, spacing and Unicode form are ignored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _tidy(cell: str) -> str:
    text = cell.translate(_LOOKALIKES).strip()
    negative = _NEGATIVE.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text


def spelling(cell: str, mark: str) -> str | None:
    """The cell as ``rational`` reads it, given the decimal mark, or None if it is no number.

    >>> spelling("1.234,5", ","), spelling("(2.5)", "."), spelling("1,23", ".")
    ('1234.5', '-2.5', None)
    """
    match = _PATTERNS[mark].fullmatch(_tidy(cell))
    return match and match[0].replace(match["gap"] or " ", "").replace(mark, ".")


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(spelling(cell, mark) for mark in _PATTERNS)


def is_missing(cell: str) -> bool:
    """Whether the cell is blank, or says that it has no finite value."""
    return _MISSING.fullmatch(_tidy(cell)) is not None


def is_gap(cell: str) -> bool:
    """Whether the cell has no value at all. An infinite one is a value."""
    return is_missing(cell) and not re.search("(?i)inf|∞", cell)


def or_drop(table: Table, cell: str) -> str:
    """The last remedy for a cell that is missing."""
    drop = f"leave out all such rows with {table.option('drop-incomplete')}"
    return f"or {drop if is_gap(cell) and not table.is_matrix else 'remove the row'}."


def resembles_number(cell: str) -> bool:
    """Whether the cell starts as a number does, like ``5.1``, ``5 cm`` and ``$5``."""
    return _STARTS_AS_NUMBER.match(_tidy(cell)) is not None


def is_text(column: Column) -> bool:
    """Whether the column holds words, and nothing that could have been meant as a number."""
    if column.is_text:
        return True
    if any(_QUANTITY.fullmatch(_tidy(cell)) or _CODE.match(cell) for cell in column.cells):
        return False
    return not all(map(is_missing, column.cells))


def is_truth(column: Column) -> bool:
    """Whether the column holds only true and false, gaps aside."""
    return is_text(column) and all(c.lower() in _TRUTH or is_missing(c) for c in column.cells)


class NumberReader:
    """Reads the numbers of one table, all under the same decimal mark.

    Unless ``decimal`` gives the mark, the first cell that can be read in only one way decides it.
    With ``binary``, each number is rounded to the nearest 64-bit float.
    """

    def __init__(
        self, table: Table, columns: list[Column], decimal: str | None, binary: bool
    ) -> None:
        if decimal is not None and decimal not in (*MARKS, *MARKS.values()):
            raise InputError(f"the decimal mark is point or comma, not {quoted(decimal)}.")
        self._table, self._binary, self._given = table, binary, decimal is not None
        self._reason = table.option("decimal", decimal or "")
        self.mark = MARKS.get(decimal, decimal) if decimal else self._detect(columns)

    def _detect(self, columns: list[Column]) -> str:
        doubt = None
        for column in columns:
            for cell in column.cells:
                if "." in cell or "," in cell:
                    number = _without_unit(cell)[0]
                    marks = [mark for mark in _PATTERNS if spelling(number, mark)]
                    if len(marks) == 1:
                        self._reason = f"{quoted(cell)} at {self._table.place(column, cell)}"
                        return marks[0]
                    # 1.234 is in doubt only among semicolons, which decimal commas bring along.
                    if marks and not doubt and ("," in cell or self._table.delimiter == ";"):
                        doubt = column, cell
        if doubt:
            raise self._ambiguous(*doubt)
        return "."

    def read(self, column: Column) -> dict[str, Fraction]:
        """The exact value of each distinct cell of the column."""
        plain, values, others = _PLAIN[self.mark].fullmatch, {}, []
        for cell in dict.fromkeys(column.cells):
            if match := plain(cell):
                whole, decimals, power = match.groups("")
                top, shift = int(whole + decimals), int(power or 0) - len(decimals)
                values[cell] = Fraction(top, 10**-shift) if shift < 0 else Fraction(top * 10**shift)
            else:
                others.append(cell)
        texts = self._unwrapped(column, others) if others and not values else others
        values |= {
            cell: self._value(column, cell, text) for cell, text in zip(others, texts, strict=True)
        }
        self._check_grouping(column, dict(zip(others, texts, strict=True)), values)
        if self._binary:
            return {cell: self._rounded(column, cell, value) for cell, value in values.items()}
        return values

    def _unwrapped(self, column: Column, cells: list[str]) -> list[str]:
        """The bare numbers of a column of truth values, or of one whose cells share a unit."""
        if is_truth(column):
            self._table.note(f"{column} is read with true as 1 and false as 0.")
            return [_TRUTH.get(cell.lower(), cell) for cell in cells]
        numbers, units = zip(*map(_without_unit, cells), strict=True)
        if len(set(units)) > 1 or units[0] in ("", "e", "E", "i", "j"):
            return cells
        self._table.note(f"{column} is read without its unit, {quoted(units[0])}.")
        return list(numbers)

    def _value(self, column: Column, cell: str, text: str) -> Fraction:
        number = spelling(text, self.mark)
        if number is not None:
            try:
                return rational(number)
            except InputError as error:
                raise self._table.error_at(column, cell, f"{error} Correct the cell.") from None
        leave_out = self._table.option("ignore", column.handle)
        if not cell:
            problem = f"the cell is blank. Fill it in, {or_drop(self._table, cell)}"
        elif is_missing(cell):
            problem = (
                f"{quoted(cell)} is not a finite number. Correct it, {or_drop(self._table, cell)}"
            )
        elif cell.startswith("="):
            problem = f"{quoted(cell)} is a formula. Save its value in its place."
        elif is_number(text):
            name = "point" if self.mark == "." else "comma"
            problem = (
                f"{quoted(cell)} does not fit the decimal {name} of {self._reason}. "
                "Use one decimal mark throughout."
            )
        else:
            problem = (
                f"{quoted(cell)} is not a number. Write it like 0.1, 1/3 or 1e-30, "
                f"or leave the column out with {leave_out}."
            )
        raise self._table.error_at(column, cell, problem)

    def _check_grouping(
        self, column: Column, texts: dict[str, str], values: dict[str, Fraction]
    ) -> None:
        """1,234 among cells like 5.1 may be a slip; among 1,234.5 or up to 998.5 it is not."""
        separator = "," if self.mark == "." else "."
        grouped = [cell for cell in texts if separator in cell]
        if not grouped or self._given:
            return
        doubtful = all(spelling(texts[cell], separator) for cell in grouped)
        if doubtful and any(self.mark in cell for cell in values):
            largest = max(abs(value) for cell, value in values.items() if separator not in cell)
            if not 100 <= largest < 1000:
                raise self._ambiguous(column, grouped[0])
        self._table.note(
            f"in {column}, {quoted(separator)} groups thousands, as in {quoted(grouped[0])}."
        )

    def _ambiguous(self, column: Column, cell: str) -> InputError:
        point, comma = (spelling(_without_unit(cell)[0], mark) for mark in ".,")
        option = self._table.option
        return self._table.error_at(
            column,
            cell,
            f"{quoted(cell)} is ambiguous. Give {option('decimal', 'point')} if it means {point}, "
            f"or {option('decimal', 'comma')} if it means {comma}.",
        )

    def _rounded(self, column: Column, cell: str, value: Fraction) -> Fraction:
        try:
            return Fraction(float(value))
        except OverflowError:
            problem = f"{quoted(cell)} is too large for a float. Leave out --binary-floats."
            raise self._table.error_at(column, cell, problem) from None


def _without_unit(cell: str) -> tuple[str, str]:
    match = _WITH_UNIT.fullmatch(_tidy(cell))
    return (match[1], match[2]) if match else (cell, "")
