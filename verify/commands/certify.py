"""A proof that gradient descent stays near the paper's prediction for every t ≥ T."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify import certificates
from verify.answers import Answer
from verify.certificates import Certificate
from verify.certificates.certificate import require_room
from verify.certificates.proving import DataNotSeparable
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.model import Horizon, Problem


@dataclass(frozen=True)
class Certification(Answer):
    """The verdict, ``certified``, ``inconclusive`` or ``inapplicable``, and what backs it."""

    verdict: str
    start: Horizon | None
    certificate: Certificate | None
    """The proved bound, or the proof that the data is not separable, or None."""
    reason: str = ""

    def __post_init__(self) -> None:
        accepted = None if self.certificate is None else self.certificate.verdict
        if self.verdict != accepted and (accepted or self.verdict == "certified"):
            raise InternalFault(f"no accepted certificate has the verdict {self.verdict}.")

    @property
    def exit_status(self) -> int:
        return 0 if self.verdict == "certified" else 3

    def _json(self) -> dict[str, Any]:
        if self.certificate is not None:
            return self.certificate.to_json()
        return {
            "verdict": self.verdict,
            "from": None if self.start is None else self.start.stored,
            "centre": None,
            "bound": None,
            "reason": self.reason,
        }

    def __str__(self) -> str:
        heading = f"{self.verdict}: {self.reason}" if self.reason else self.verdict
        return heading if self.certificate is None else f"{heading}\n{self.certificate}"


def certify(
    problem: Problem,
    start: Horizon | int | str | None = None,
    out: str | Path | None = None,
    digits: int = 30,
) -> Certification:
    """Bound ‖w(t) − Σ ŵ_m·L_m(t) − centre‖ for all t ≥ start. Any certificate goes to ``out``.

    >>> certify(Problem("1,0;0,2"), "1e6").verdict, certify(Problem("1;-1"), "1e6").verdict
    ('certified', 'inapplicable')
    """
    start = None if start is None else Horizon.parse(start)
    if out is not None:
        require_room(out)
    try:
        found = certificates.certify(problem, start, digits=digits)
        result = Certification(found.verdict, found.start, found)
    except Inapplicable as failure:
        gordan = failure.certificate if isinstance(failure, DataNotSeparable) else None
        result = Certification("inapplicable", start, gordan, str(failure))
    except Inconclusive as failure:
        result = Certification("inconclusive", start, None, str(failure))
    if out is not None and result.certificate is not None:
        result.certificate.save(out)
    return result
