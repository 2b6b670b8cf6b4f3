"""Deciding an inequality about every t on one case."""

from collections.abc import Callable

from verify.claims.case import Case
from verify.claims.evidence import Evidence, inconclusive
from verify.language.expression import Statement


def at_every_step(
    case: Case, statement: Statement, rigorous: bool, tail: Callable[[Statement], Evidence]
) -> Evidence:
    """``tail`` decides the same inequality for all large t."""
    return inconclusive("statements about every t are not decided yet")
