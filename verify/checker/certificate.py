"""From a witness to what it proves, and from there to the statement in the file."""

from dataclasses import dataclass
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.checker import rates, reading
from verify.checker.basics import Meter, column, norm, require, working
from verify.checker.descent import Descent, Problem
from verify.checker.geometry import check_gordan
from verify.checker.path import GUARD_DIGITS, enclose
from verify.checker.reading import SCHEMA, Reader, Witness, expect, fields
from verify.checker.tail import Tail


@dataclass(frozen=True)
class Proof:
    """‖w(t) − Σ ŵ_m L_m(t) − c‖ ≤ radius from time T on, for one c in the balls ``offset``."""

    offset: arb_mat
    radius: arb
    rates: dict[str, arb]
    path_error: arb
    """The part of the radius that more digits would remove."""
    digits: int

    def bound(self, centre: list[fmpq]) -> arb:
        """The same bound, with ``centre`` in place of c."""
        with working(self.digits):
            return self.radius + norm((self.offset - column(centre)).entries())


def prove(problem: Problem, witness: Witness, generous: bool = False) -> Proof:
    """Do all the rigorous work, or raise ``Rejected``.

    A ``generous`` proof takes the error at T ten times over. A statement that is written from it
    stays valid for a checker that cuts the cells or rounds differently.
    """
    count, width = problem.rows.nrows(), problem.rows.ncols()
    digits = 2 * witness.tail_digits + GUARD_DIGITS + witness.time.log_digits()
    meter, rank = Meter(), min(count, width)
    meter.spend(count * (width * width + 1000 * len(witness.levels)) + 50 * rank**3, digits)
    meter.spend(rank**3, rank * max(x.height_bits() for x in problem.rows.entries()) // 3)
    with working(digits):
        descent = Descent(problem)
        tail = Tail(descent, witness.levels, witness.offset, witness.time, witness.tail_digits)
        point, error = enclose(problem, witness.path, witness.time, witness.path_digits)
        error *= 10 if generous else 1
        radius = tail.radius(point, error)
        return Proof(tail.offset, radius, rates.constants(tail, radius), error, digits)


def check(document: Any) -> None:
    """Return only if every statement in a decoded certificate is proved."""
    expect(isinstance(document, dict) and "schema" in document, "it has no schema")
    version = reading.integer(document["schema"], "schema", 1, 10**9)
    expect(version <= SCHEMA, f"it has schema {version}, and this version reads up to {SCHEMA}")
    read, verdict = Reader(), document.get("verdict")
    expect(verdict in ("certified", "inapplicable"), "its verdict is not that of a certificate")
    if verdict == "inapplicable":
        keys = "problem gordan from centre bound reason schema verdict"
        problem, gordan, start, centre, bound, reason, *_ = fields(document, "the file", keys)
        expect(isinstance(reason, str), "the reason is not text")
        reading.time("0" if start is None else start, "from")
        require(centre is None and bound is None, "a Gordan vector proves no bound")
        check_gordan(read.problem(problem).rows, read.vector(gordan, "gordan"))
        return

    keys = "problem witness from centre bound depth step rates schema verdict"
    problem, witness, start, centre, bound, depth, step, claimed, *_ = fields(
        document, "the file", keys
    )
    problem = read.problem(problem)
    witness = read.witness(witness, len(problem.init))
    centre, bound = read.vector(centre, "centre", len(problem.init)), read.number(bound, "bound")
    claimed = {
        name: read.number(value, "rates")
        for name, value in zip(
            rates.NAMES, fields(claimed, "rates", " ".join(rates.NAMES)), strict=True
        )
        if value is not None
    }
    depth = reading.integer(depth, "depth", 0, 10**9)
    require(depth == len(witness.levels), "the depth is not the number of levels")
    require(read.number(step, "step") == problem.step, "the step is not that of the problem")
    require(reading.time(start, "from") >= witness.time, "the witness covers only later times")

    proof = prove(problem, witness)
    with working(proof.digits):
        proved = proof.bound(centre)
        require(proved <= bound, f"around this centre it proves only {proved.str(6, radius=False)}")
        for name, constant in claimed.items():
            proved = proof.rates.get(name, arb("inf"))
            require(proved <= constant, f'the constant "{name}" is smaller than the one proved')
