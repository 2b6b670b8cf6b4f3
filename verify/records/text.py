"""Keeping users' text as text in other formats."""

import re

LONGEST_TEXT = 20_000
"""Exact numbers that take more characters than this together are left to the JSON."""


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
