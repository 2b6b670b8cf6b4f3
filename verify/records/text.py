"""Counts and lists in English, and keeping users' text as text in other formats."""

import re
from collections.abc import Sequence

LONGEST_TEXT = 20_000
"""Exact numbers that take more characters than this together are left to the JSON."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "claim"), counted(1200, "erratum", "errata")
    ('1 claim', '1,200 errata')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Items in a sentence.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def printable(text: str) -> str:
    """Replace the characters that XML, TeX and terminals cannot carry."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def markdown_table(rows: list[list[str]]) -> str:
    """A table of plain text, whose first row is its heading."""
    head, *body = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in rows)
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body])


def markdown_text(text: str) -> str:
    r"""Escape markup, and what a code host would turn into a link or a mention.

    >>> print(markdown_text("a|b <i> *c*"))
    a\|b &lt;i&gt; \*c\*
    """
    text = " ".join(printable(text).split())
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"[\\`*_\[\]|$~#]|:(?=//)|(?<=www)\.|^[-+]", r"\\\g<0>", text)
    return text.replace("@", "@\N{WORD JOINER}")
