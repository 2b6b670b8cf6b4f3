"""Refusals, step counts and the few ball operations that the rest of the checker shares.

A comparison of balls is true only if it holds at every point, and never for NaN. So each premise
is written ``require(a <= b, ...)``: doubt rejects.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from flint import arb, arb_mat, ctx, fmpq, fmpz

MAX_WORK = 10**10
"""The most products of 80-digit numbers that one stage may ask for: roughly ten minutes."""


class Unreadable(Exception):
    """The input is not a certificate, or is past a limit on size or work."""


class Rejected(Exception):
    """The witness does not prove the statement, which may still be true."""


class Imprecise(Rejected):
    """The witness is too far from what it should approximate. More digits may help."""


class PoorOffset(Imprecise):
    """The imprecise part is the offset, and not the path."""


def require(condition: object, reason: str, failure: type[Exception] = Rejected) -> None:
    """Stop unless the condition holds."""
    if not condition:
        raise failure(reason)


@contextmanager
def working(digits: int) -> Iterator[None]:
    """Set the precision, and restore it and the length of series afterwards."""
    saved = ctx.prec, ctx.cap
    ctx.dps = digits
    try:
        yield
    except (ValueError, ArithmeticError) as error:  # FLINT will not divide by a ball that holds 0
        raise Imprecise(f"a ball is too wide to compute with ({error})") from None
    finally:
        ctx.prec, ctx.cap = saved


@dataclass
class Meter:
    """Counts work before it is done, so that an absurd file is refused and not attempted."""

    spent: float = 0

    def spend(self, products: int, digits: int) -> None:
        self.spent += products * max(1, digits / 80) ** 1.5
        require(self.spent <= MAX_WORK, "checking it is past the limit on work", Unreadable)


@dataclass(frozen=True, order=True)
class Time:
    """A whole number of ``size`` decimal digits: ``leading``, then zeros. The order is numeric."""

    size: int
    leading: str

    @classmethod
    def of(cls, digits: str, exponent: int = 0) -> "Time":
        """The number digits × 10^exponent."""
        digits = digits.lstrip("0")
        return cls(len(digits) + exponent, digits.rstrip("0")) if digits else cls(0, "")

    def integer(self) -> int:
        require(self.size <= 10_000, "a number is past the limit of 10,000 digits", Unreadable)
        return int(fmpz(self.leading.ljust(self.size, "0") or "0"))

    def log(self) -> arb:
        return arb(fmpz(self.leading)).log() + (self.size - len(self.leading)) * arb(10).log()

    def log_digits(self) -> int:
        """About how many digits log t has before the point."""
        return len(str(self.size)) + 1


def total(values: Iterable[arb]) -> arb:
    return sum(values, arb(0))


def norm(entries: Iterable[arb]) -> arb:
    """The Euclidean norm. It stays finite when the vector may be zero."""
    return total(x * x for x in entries).nonnegative_part().sqrt()


def column(entries: Sequence[arb | fmpq]) -> arb_mat:
    return arb_mat(len(entries), 1, entries)


def outer_sum(weights: Sequence[arb], rows: arb_mat) -> arb_mat:
    """Σ weight_n · x_n x_nᵀ over the rows x_n."""
    scaled = [[a * x for x in row] for a, row in zip(weights, rows.tolist(), strict=True)]
    return rows.transpose() * arb_mat(scaled)
