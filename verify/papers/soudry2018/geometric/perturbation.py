"""Random neighbours of a dataset. A property of almost every dataset must hold on them."""

import random
from collections.abc import Iterable
from fractions import Fraction

from verify.claims import Evidence, contradicted, proved, refuted, supported
from verify.claims.evidence import earned
from verify.errors import InternalFault
from verify.geometry import Geometry, solve
from verify.model import Dataset
from verify.numbers import Vector
from verify.records.verdicts import Basis

_GRID = 2**40
"""An entry has this many values, so a polynomial of degree D is 0 with chance at most D/2^40."""


def shaken(points: Iterable[Vector], w_hat: Vector, seed: int = 0, kept: int = 0) -> list[Vector]:
    """Move each entry but the last ``kept``, so little that ŵ keeps every margin above 1/2."""
    rng = random.Random(seed)
    length = sum(map(abs, w_hat), Fraction(0))
    unit = (
        Fraction(2) ** (length.denominator.bit_length() - length.numerator.bit_length() - 2) / _GRID
    )
    return [
        tuple(x + unit * rng.randrange(_GRID) * (j < len(row) - kept) for j, x in enumerate(row))
        for row in points
    ]


def solved(data: Dataset) -> Geometry:
    """The geometry of data that is separable by construction."""
    found = solve(data)
    if not isinstance(found, Geometry):
        raise InternalFault("data that was built to be separable is not.")
    return found


def in_general_position(geometry: Geometry, sampled: bool = True) -> Evidence:
    """Whether the support vectors are independent, with a unique dual that is positive on all.

    One ``sampled`` dataset might lie in a null set, so it cannot refute "almost every".
    """
    level = geometry.levels[0]
    subject, failed = ("a random neighbour", contradicted) if sampled else ("the data", refuted)
    if level.zero:
        return failed(f"{subject} has a support vector that is 0 in every dual solution")
    if not level.dual_unique:
        return failed(f"{subject} has {len(level.positive)} support vectors of rank {level.rank}")
    return supported(f"{subject} has independent support vectors with positive duals")


def decided(holds: bool, statement: str) -> Evidence:
    """The evidence of an identity that symbolic algebra settled."""
    found = proved(statement) if holds else refuted(f"it is false that {statement}")
    return earned(found, Basis.SOLVER)
