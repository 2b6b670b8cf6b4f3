"""A checked certificate, and the inequalities that it states."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, final

import msgspec

from verify import checker
from verify.certificates.witness import Json
from verify.checker.reading import MAX_BYTES, Reader
from verify.errors import InputError
from verify.files import read_bytes, require_replaceable, write_over
from verify.model import Horizon
from verify.numbers import Vector, rational

_EVIDENCE = ("problem", "witness")

# Each rate's quantity, and what multiplies its constant at depth 1 and at greater depths.
_RATES = {
    "residual": ("‖w − ŵ log t‖", "", " · log log t"),
    "direction": ("‖w/‖w‖ − ŵ/‖ŵ‖‖", " / log t", " · log log t / log t"),
    "angle": ("1 − cos∠(w, ŵ)", " / (log t)²", " · (log log t / log t)²"),
    "margin": ("1/‖ŵ‖ − min x·w/‖w‖", " / log t", " / log t"),
    "loss": ("𝓛(w)", " / t", " / t"),
}


def _number(value: Any) -> Fraction:
    return rational(Reader().number(value, "a number"))


@dataclass(frozen=True)
class Rate:
    """An inequality, ``statement``, that holds for every t from the certificate's start on."""

    constant: Fraction
    statement: str

    def __str__(self) -> str:
        return self.statement


@final
@dataclass(frozen=True, repr=False, init=False)
class Certificate:
    """A document that the checker has accepted. ``certify`` and ``recheck`` make these.

    For separable data it proves ‖w(t) − Σ ŵ_m·L_m(t) − centre‖ ≤ bound for every t ≥ start. For
    other data it proves only that they are not separable, and has just a ``gordan`` vector.

    The constructor runs the checker on the serialised document, and raises its ``Rejected`` or
    ``Unreadable``. Those bytes are all that is kept, so nothing else can be printed or saved.
    """

    _content: bytes

    def __init__(self, document: Json | bytes) -> None:
        try:
            content = document if isinstance(document, bytes) else _layout(document, 0) + b"\n"
        except (TypeError, ValueError, RecursionError) as error:
            raise checker.Unreadable(f"it is not JSON ({error})") from None
        checker.check(checker.parse(content))
        object.__setattr__(self, "_content", content)

    @property
    def document(self) -> Json:
        """The whole document, decoded afresh: changing it does not change the certificate."""
        return dict(checker.parse(self._content))

    @property
    def verdict(self) -> str:
        """``certified``, or ``inapplicable`` for data that is not separable."""
        return str(self.document["verdict"])

    @property
    def start(self) -> Horizon:
        """The T from which the bound holds."""
        return Horizon.parse(self._stated("from"))

    @property
    def centre(self) -> Vector:
        """A rounding of w̃ on the span of the supports. The bound allows for the rounding."""
        return tuple(map(_number, self._stated("centre")))

    @property
    def bound(self) -> Fraction:
        """The radius around the predicted path."""
        return _number(self._stated("bound"))

    @property
    def depth(self) -> int:
        """M, the number of levels."""
        return int(self._stated("depth"))

    @property
    def gordan(self) -> Vector | None:
        """Weights u ≥ 0, not all zero, with Σ u_n·x_n = 0, if the data is not separable."""
        return tuple(map(_number, self.document["gordan"])) if "gordan" in self.document else None

    def _stated(self, key: str) -> Any:
        document = self.document
        if document["verdict"] != "certified":
            raise AttributeError(f'a certificate that data is not separable has no "{key}".')
        return document[key]

    def rates(self) -> dict[str, Rate]:
        """The paper's O(·) statements with explicit constants.

        The keys are ``residual``, ``direction``, ``angle``, ``margin`` and ``loss``. A start that
        is too early for a constant to be proved leaves its key out.
        """
        return {
            name: Rate(_number(text), f"{quantity} ≤ {text}{shallow if self.depth == 1 else deep}")
            for name, (quantity, shallow, deep) in _RATES.items()
            if (text := self._stated("rates")[name]) is not None
        }

    def unbounded(self) -> Rate | None:
        """From depth 2 on, ‖w − ŵ log t‖ ≥ ‖ŵ_2‖·log log t − constant, and ŵ_2 is not zero."""
        if (text := self._stated("rates")["unbounded"]) is None:
            return None
        term = f"+ {str(text)[1:]}" if str(text).startswith("-") else f"− {text}"
        return Rate(_number(text), f"‖w − ŵ log t‖ ≥ ‖ŵ_2‖ · log log t {term}")

    def to_json(self) -> Json:
        """The statement: the document without its problem and witness."""
        return {key: value for key, value in self.document.items() if key not in _EVIDENCE}

    def save(self, path: str | Path) -> None:
        """Write the whole document, for ``recheck``.

        A certificate that is already there is kept under another name. Any other file is refused.
        """
        write_over({Path(path): self._content}, _is_certificate, "a certificate")

    def __str__(self) -> str:
        problem = self.document["problem"]
        data = f"{len(problem['rows'])} × {len(problem['init'])} data"
        if self.gordan is not None:
            rows = ", ".join(f"{u} × row {n}" for n, u in enumerate(self.gordan) if u)
            return f"The {data} is not separable. These add up to zero: {rows}."
        start = ", ".join(map(str, problem["init"])) if any(map(_number, problem["init"])) else "0"
        path = " − ".join(f"ŵ_{m} {'log ' * m}t" for m in range(1, self.depth + 1))
        consequences = [*self.rates().values(), *filter(None, [self.unbounded()])]
        lines = [
            f"Gradient descent on {data} of depth {self.depth}: {problem['loss']} loss, "
            f"step {problem['step']}, w(0) = ({start}).",
            f"For every t ≥ {self.start}:",
            f"  ‖w(t) − {path} − centre‖ ≤ {self.document['bound']}",
            f"  centre = ({', '.join(map(str, self.document['centre']))})",
            *(["and so, with w = w(t):"] if consequences else []),
            *(f"  {rate}" for rate in consequences),
        ]
        return "\n".join(lines)

    __repr__ = __str__


def require_room(path: str | Path) -> None:
    """Raise now, and not after long work, if a certificate could not be saved here."""
    require_replaceable(Path(path), _is_certificate, "a certificate")


def _is_certificate(content: bytes) -> bool:
    """Whether it has a certificate's keys. It may have been edited since, or be invalid."""
    try:
        document = checker.parse(content)
    except checker.Unreadable:
        return False
    return isinstance(document, dict) and {"schema", "verdict", "problem", "bound"} <= {*document}


def _layout(value: Any, indent: int) -> bytes:
    """JSON with one vector to a line."""
    inner = b"\n" + b" " * (indent + 1)
    if isinstance(value, dict):
        lines = [msgspec.json.encode(k) + b": " + _layout(v, indent + 1) for k, v in value.items()]
        return b"{" + inner + (b"," + inner).join(lines) + inner[:-1] + b"}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        lines = [_layout(entry, indent + 1) for entry in value]
        return b"[" + inner + (b"," + inner).join(lines) + inner[:-1] + b"]"
    return msgspec.json.encode(value)


def load_checked(source: Certificate | Json | str | Path) -> Certificate:
    """Run the checker on a file, a decoded document or a certificate.

    Raises ``InputError`` for what is not a certificate, and the checker's ``Rejected`` for one
    that does not prove its statement.
    """
    name = str(source) if isinstance(source, str | Path) else "the input"
    try:
        if isinstance(source, str | Path):
            return Certificate(read_bytes(Path(source), MAX_BYTES, is_data=False))
        return Certificate(source.document if isinstance(source, Certificate) else source)
    except checker.Unreadable as refusal:
        raise InputError(f"{name} cannot be read as a certificate: {refusal}.") from None
