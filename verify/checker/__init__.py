"""The trusted core: it proves what a certificate says, from the certificate alone.

It imports only the standard library and python-flint. docs/checker.md derives every inequality
that it uses, and the modules name their sections.
"""

from verify.checker.basics import Rejected, Unreadable
from verify.checker.certificate import check
from verify.checker.reading import parse

__all__ = ["Rejected", "Unreadable", "check", "parse"]
