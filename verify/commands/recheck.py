"""Checking a stored certificate, with neither the solver nor the engine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify.answers import Answer
from verify.certificates.certificate import Certificate, load_checked
from verify.checker import Rejected


@dataclass(frozen=True)
class Recheck(Answer):
    """The certificate, if it proves its statement, and otherwise the first step that fails."""

    certificate: Certificate | None
    reason: str = ""

    @property
    def valid(self) -> bool:
        """Whether every statement in the file is proved."""
        return self.certificate is not None

    @property
    def exit_status(self) -> int:
        return 0 if self.valid else 1

    def _json(self) -> dict[str, Any]:
        if self.certificate is None:
            return {"valid": False, "verdict": "invalid", "reason": self.reason}
        stated = self.certificate.to_json()
        if self.certificate.gordan is not None:
            # The rest of such a file only records what was asked, and is not proved.
            stated = {key: stated[key] for key in ("verdict", "gordan")}
        return {"valid": True} | stated

    def __str__(self) -> str:
        if self.certificate is None:
            return f"invalid: the certificate does not prove its statement: {self.reason}."
        return f"valid\n{self.certificate}"


def recheck(source: str | Path | Certificate | dict[str, Any]) -> Recheck:
    """Check a certificate: a file, its decoded JSON, or what ``certify`` found.

    Raises ``InputError`` if it is not a certificate, or is too new or too large.
    """
    try:
        return Recheck(load_checked(source))
    except Rejected as failure:
        return Recheck(None, str(failure))
