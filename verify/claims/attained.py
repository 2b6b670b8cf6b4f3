"""An inequality whose sides cancel as far as they are expanded, and may be one function."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from flint import arb

from verify.claims.approach import Approach
from verify.claims.case import Case
from verify.claims.evidence import Evidence, inconclusive, supported
from verify.claims.slack import Slack
from verify.dynamics.trajectory import takes_minutes
from verify.language.expression import ZERO, Expression, Statement
from verify.model import Horizon
from verify.numbers import ball, precision
from verify.prediction.expansion import Expansion
from verify.quantities.clock import late

ATTAINED = Approach(arb(1), None, tight=True)

_EARLY = tuple(map(Horizon, (1, 2, 3, 5, 10, 20, 50, 100, 1000)))
_LATER = tuple(Horizon(1, n) for n in (6, 12, 30, 100, 1000, 10**6, 10**12))
_LEAST_EARLY = 4
"""At how many early steps it must have a value."""
_AGREEMENT = Fraction(1, 10**20)
"""Of the smallest summand, so that a large part of both sides hides nothing."""


def attained(case: Case, statement: Statement, gap: Expansion) -> Evidence | None:
    """A finding if the sides agree to every digit, at early steps too, where later terms are large.

    ``gap`` is the expansion of their difference.
    """
    if gap.terms or gap.cancelled or not gap.expression.uses_iterate or takes_minutes(case.problem):
        return None
    slack, last = Slack(case, statement), late(case.problem)[1]
    summands = [x for x in dict.fromkeys(_summands(gap.expression)) if x != ZERO]
    with precision(slack.digits):
        early = [x for x in map(slack.at, _EARLY) if x.slack.is_finite()]
        if len(early) < _LEAST_EARLY or any(x.resolved for x in early):
            return None
        for found in early:
            sizes = (abs(case.value(x, found.t)) for x in summands)
            if not all(abs(found.slack) <= ball(_AGREEMENT) * size for size in sizes):
                return None
        later = [slack.at(t) for t in (*_LATER, last) if t <= last]
        later = [x for x in later if x.slack.is_finite()]
        if not later or any(x.resolved for x in later):
            return None
    span = f"t = {early[0].t} to {later[-1].t}"
    told = f"{gap}, and the two sides agree to every digit at every horizon tried, from {span}"
    if statement.strict:
        return inconclusive(f"{told}. That cannot decide a strict inequality: {statement}")
    found_true = supported(f"{statement}: {told}. So the bound seems to be attained", span=span)
    return replace(found_true, approach=ATTAINED)


def _summands(x: Expression) -> Iterator[Expression]:
    if x.operator in ("+", "-", "change"):
        yield from (y for operand in x.operands for y in _summands(operand))
    else:
        yield x
