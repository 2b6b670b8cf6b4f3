"""Finding a witness that the checker accepts, and stating what it proves."""

import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import Any

from flint import arb

from verify.certificates import witness
from verify.certificates.certificate import Certificate
from verify.certificates.enclosure import ATTEMPTS, lost_digits, shortfall
from verify.certificates.offset import propose_offset
from verify.certificates.witness import Json
from verify.checker import Rejected, Unreadable, rates, reading
from verify.checker.basics import Imprecise, PoorOffset, column, require, working
from verify.checker.certificate import Proof, prove
from verify.checker.descent import Descent
from verify.checker.monomials import Logs
from verify.checker.path import GUARD_DIGITS
from verify.checker.tail import Tail
from verify.dynamics import Trajectory
from verify.errors import Inapplicable, Inconclusive, VerifyError
from verify.geometry import Geometry, NotSeparable, solve
from verify.model import Horizon, Problem
from verify.numbers import Ball, balls, dot, precision, rational, rational_text, significant
from verify.progress import tell

_EARLIEST = ("1", "2", "3", "16", "4e6", "10^10^7")
"""For each depth M, a round start at which L_M(t) is defined."""


class DataNotSeparable(Inapplicable):
    """The theorem does not apply, and ``certificate`` proves it."""

    def __init__(self, message: str, certificate: Certificate | None = None) -> None:
        super().__init__(message)
        self.certificate = certificate


def certify(
    problem: Problem,
    start: Horizon | int | str | None = None,
    trajectory: Trajectory | None = None,
    digits: int = 30,
) -> Certificate:
    """Prove ‖w(t) − Σ ŵ_m·L_m(t) − centre‖ ≤ bound for every t ≥ start.

    Without a start, one is chosen that is late enough for every rate to get a constant. The centre
    has ``digits`` significant digits, and no work is spent to bring the bound below 10^-digits.
    A ``trajectory`` of the same problem saves time. Raises ``Inapplicable`` or ``Inconclusive``.

    >>> found = certify(Problem("1,0;1,1", step=1), "1e100")
    >>> found.centre, found.bound < 0.05, found.unbounded() is not None
    ((Fraction(0, 1), Fraction(0, 1)), True, True)
    """
    start = None if start is None else Horizon.parse(start)
    witness.require_supported(problem)
    geometry = solve(problem.data)
    if isinstance(geometry, NotSeparable):
        raise _not_separable(problem, geometry, start)
    if geometry.depth > reading.MAX_DEPTH:
        raise Inconclusive(
            f"the data has depth {geometry.depth}, and L_7(t) is not defined until long after "
            f"t = 10^(10^300). Certificates reach depth {reading.MAX_DEPTH}."
        )
    if start is not None:
        return _certify_from(problem, geometry, start, trajectory, digits)
    *earlier, last = _default_starts(problem, geometry)
    for candidate in earlier:
        try:
            found = _certify_from(problem, geometry, candidate, trajectory, digits)
        except Inconclusive:
            continue
        if found.rates().keys() == set(rates.NAMES) - {"unbounded"}:
            return found
    return _certify_from(problem, geometry, last, trajectory, digits)


def _default_starts(problem: Problem, geometry: Geometry) -> list[Horizon]:
    theta = geometry.levels[0].theta
    # The loss is about ‖ŵ‖²/(ηt), and slack rows fade like t^(1−θ).
    settles = dot(geometry.w_hat, geometry.w_hat) < 1000 * problem.step
    quick = geometry.depth == 1 and settles and (theta is None or 2 * theta >= 3)
    starts = ["1e6"] * quick + ["1e100"] * (geometry.depth <= 5) + ["10^10^100"]
    return [Horizon.parse(start) for start in starts]


def _not_separable(problem: Problem, split: NotSeparable, start: Horizon | None) -> VerifyError:
    reason = "the data is not separable, so the theorem does not apply."
    document: Json = {
        "schema": reading.SCHEMA,
        "verdict": "inapplicable",
        "from": None if start is None else start.stored,
        "centre": None,
        "bound": None,
        "reason": reason,
        "gordan": witness.exact(split.gordan),
    }
    try:
        document["problem"] = witness.write_problem(problem)
        return DataNotSeparable(reason, Certificate(document))
    except Unreadable:
        return Inapplicable(reason)
    except Rejected as failure:
        return Inconclusive(f"the checker refused the proof of non-separability: {failure}.")


def _certify_from(
    problem: Problem, geometry: Geometry, start: Horizon, trajectory: Trajectory | None, digits: int
) -> Certificate:
    try:
        with precision(30 + start.extra_digits):
            logs = Logs(reading.time(start.stored, "from"), geometry.depth)
    except Rejected as failure:
        raise Inconclusive(
            f"{failure}. Use --from {_EARLIEST[geometry.depth - 1]} or later."
        ) from None
    # The bound is about L_(M−1)^(−min(1, θ − 1)), and the path should add little to it.
    fade = float(min(geometry.levels[-1].theta or Fraction(2), Fraction(2)) - 1)
    expected = math.ceil(min(digits, 3 + fade * float(logs.values[-1]) / math.log(10)))
    lost = lost_digits(geometry, start)
    places = 1 + max(expected, witness.least_digits(problem)) + lost
    tail_digits = max(digits, 30) + 10

    for attempt in range(ATTEMPTS):
        if trajectory is None or trajectory.problem != problem or trajectory.digits < places:
            trajectory = Trajectory(problem, places)
        try:
            w = trajectory.at(start).w
            offset = propose_offset(problem, geometry, start, w, tail_digits)
            evidence = {
                "problem": witness.write_problem(problem),
                "witness": {
                    "time": start.stored,
                    "levels": witness.write_levels(geometry),
                    "offset": witness.decimals(offset, tail_digits),
                    "tail_digits": tail_digits,
                    "path": witness.write_path(trajectory.pieces(start), start, places),
                    "path_digits": places,
                },
            }
            tell(f"checking the bound from t = {start}")
            for draft in _drafts(evidence, w, places - lost):
                with precision(30):
                    allowed = (draft.radius / 100).max(arb(10) ** -digits)
                if draft.path_error > allowed and attempt < ATTEMPTS // 2:
                    reason = "the path is too imprecise"
                    places += shortfall(draft.path_error, allowed)
                    break
                statement = _statement(problem, geometry, start, offset, draft, digits)
                require(statement["bound"] is not None, "the bound is too large to write down")
                try:
                    return Certificate(statement | evidence)
                except Imprecise:
                    raise
                except Rejected as failure:
                    reason = f"the checker refused the statement: {failure}"
            else:
                break
        except PoorOffset as failure:
            reason, tail_digits = f"{failure}, even at {tail_digits} digits", 3 * tail_digits
        except Imprecise as failure:
            reason = f"{failure}, even at {places} digits"
            places += max(10, places // 2)
        except (Rejected, Unreadable) as failure:
            reason = str(failure)
            break
    advice = "a later --from" if problem.step_inside_bound else "a later --from or a smaller --step"
    raise Inconclusive(f"no bound from t = {start} was proved: {reason}. Try {advice}.")


def _drafts(evidence: Json, w: Sequence[Any], places: int) -> Iterator[Proof]:
    """Constants to state, none of them trusted.

    Following the path is most of the checker's work, and the final check does it anyway. So the
    first draft just supposes that the engine's ``w`` is right to ``places``, which as a rule leaves
    ample room. Only the second measures the error.
    """
    read = reading.Reader()
    problem = read.problem(evidence["problem"])
    hints = read.witness(evidence["witness"], len(w))
    digits = 2 * hints.tail_digits + GUARD_DIGITS + hints.time.log_digits()
    with working(digits):
        tail = Tail(Descent(problem), hints.levels, hints.offset, hints.time, hints.tail_digits)
        error = arb(10) ** -places
        radius = tail.radius(column(balls(w)), error)
        supposed = Proof(tail.offset, radius, rates.constants(tail, radius), error, digits)
    yield supposed
    yield prove(problem, hints, generous=True)


def _statement(
    problem: Problem,
    geometry: Geometry,
    start: Horizon,
    offset: list[Ball],
    proof: Proof,
    digits: int,
) -> Json:
    centre = [_rounded(x, digits) for x in offset]
    return {
        "schema": reading.SCHEMA,
        "verdict": "certified",
        "from": start.stored,
        "centre": centre,
        "bound": _above(proof.bound(reading.Reader().vector(centre, "centre"))),
        "depth": geometry.depth,
        "step": rational_text(problem.step),
        "rates": {name: _above(proof.rates.get(name, arb("inf"))) for name in rates.NAMES},
    }


def _rounded(value: Ball, digits: int) -> str:
    """``digits`` significant digits, and more where that many would not reach 10^-(digits − 3)."""
    with precision(digits + 30):
        if value.contains(0):
            return "0"
        whole = math.ceil(float(abs(value).upper().log() / arb(10).log()))
    return significant(value, digits + max(0, whole - 3))


def _above(value: Ball) -> str | None:
    """Four digits that are a little above the ball, or None if it is absurdly large.

    The room to spare lets a checker that rounds differently accept the same certificate.
    """
    with precision(40):
        top = (value + abs(value) / 10**6 + arb(10) ** -9000).upper()
        if not abs(top) < arb(10) ** 9000:
            return None
        exact = rational(top.fmpq())
    rounded = Context(4, ROUND_CEILING).divide(Decimal(exact.numerator), Decimal(exact.denominator))
    return f"{rounded:g}".replace("e+", "e")
