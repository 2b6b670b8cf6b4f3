"""Vectors of balls as FLINT's matrices, at the current precision."""

from collections.abc import Iterable
from typing import Any

from flint import arb_mat, fmpq_mat

from verify.numbers import Ball, ball, norm


def column(values: Iterable[Any]) -> arb_mat:
    """A vector as a matrix of one column."""
    entries = list(map(ball, values))
    return arb_mat(len(entries), 1, entries)


def times(matrix: fmpq_mat | arb_mat, vector: Iterable[Any]) -> list[Ball]:
    """The product of a matrix and a vector."""
    return list((arb_mat(matrix) * column(vector)).entries())


def distance(left: Iterable[Any], right: Iterable[Any]) -> Ball:
    """‖left − right‖."""
    return norm(ball(x) - ball(y) for x, y in zip(left, right, strict=True))
