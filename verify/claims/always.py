"""Deciding an inequality about every t on one case.

Each early step is tested, then the dense path is searched, and the expansion speaks for the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from flint import arb

from verify.claims.approach import Approach
from verify.claims.case import Case
from verify.claims.enclosing import MOST_STEPS, enclosed
from verify.claims.evidence import (
    Evidence,
    contradicted,
    earned,
    inapplicable,
    inconclusive,
    refuted,
    supported,
)
from verify.claims.slack import Reading, Slack
from verify.errors import Inapplicable, Inconclusive, InternalFault
from verify.language.expression import ZERO, Statement
from verify.model import Horizon
from verify.numbers import Ball, ball, precision, significant
from verify.records.verdicts import Basis

_RANGES_SHOWN = 3
_FAR_APART = 10**6
"""A slack that changes by this factor has faded away, or come back from a tie."""


def at_every_step(
    case: Case, statement: Statement, rigorous: bool, tail: Callable[[Statement], Evidence]
) -> Evidence:
    """``tail`` decides the same inequality for all large t.

    A failure at an early step is ``refuted``; at a later one only with ``rigorous``.
    """
    try:
        slack = Slack(case, statement)
        slack.search()
    except Inapplicable as error:
        return replace(inapplicable(str(error)), left_open=True)
    except Inconclusive as error:
        return inconclusive(str(error))
    sign = "<" if statement.strict else "<="
    late = replace(
        statement, start=None, text=f"eventually {statement.left} {sign} {statement.right}"
    )
    with precision(slack.digits):
        if slack.failures():
            return _failure(case, statement, slack, rigorous, lambda: tail(late))
        blank = next((x.t for x in slack.readings if not x.slack.is_finite()), None)
        if blank is not None and blank <= slack.last_early and blank.log10 < 16:
            told = f"{statement} has no value at t = {blank}. Start later, with --from"
            return replace(inapplicable(told), left_open=True)
    if (rest := tail(late)).verdict.fails:
        told = f"it is false that {statement}: it holds up to t = {slack.readings[-1].t}, but"
        return contradicted(f"{told} {rest.summary}", span=rest.span)
    with precision(slack.digits):
        return _pass(case, statement, slack, rest)


def _failure(
    case: Case, statement: Statement, slack: Slack, rigorous: bool, tail: Callable[[], Evidence]
) -> Evidence:
    runs, readings = slack.failures(), slack.readings
    first = runs[0]
    # The very edge of a late range fails by next to nothing, so a proof starts a little inside it.
    inside = (x for x in first if x.t.log10 > 1.01 * first[0].t.log10)
    shown = first[0] if first[0].t <= Horizon(MOST_STEPS) else next(inside, first[len(first) // 2])
    ranges = [_range(run, readings, tail) for run in runs[:_RANGES_SHOWN]]
    if len(runs) > _RANGES_SHOWN:
        ranges.append(
            f"in {len(runs) - _RANGES_SHOWN} more ranges, to at least t = {runs[-1][-1].t}"
        )
    where = f"It fails {'; and '.join(ranges)}"
    with suppress(Inconclusive):
        proof = enclosed(case, statement, shown.t, slack.digits, rigorous)
        if proof.slack > 0 and shown.t <= slack.last_early:
            raise InternalFault(f"an enclosure and the trajectory differ on {statement}")
        if proof.fails:
            told = f"it is false that {statement}: {_sides(statement, proof)}, by proved enclosures"
            found = refuted(f"{told}. {where}", span=f"t = {shown.t}")
            return replace(earned(found, Basis.EXACT), at=shown.t)
    told = f"it is false that {statement}: {_sides(statement, shown)}. {where}"
    return replace(contradicted(told, span=f"t = {shown.t}"), at=shown.t)


def _range(run: list[Reading], readings: list[Reading], tail: Callable[[], Evidence]) -> str:
    first, last = readings.index(run[0]), readings.index(run[-1])
    start = _edge(run[0].t, readings[first - 1].t) if first else str(run[0].t)
    if not any(x.resolved for x in readings[last + 1 :]):
        if tail().verdict.fails:
            return f"from t = {start} on, by the expansion past t = {run[-1].t}"
        return f"from t = {start} to at least {run[-1].t}"
    end = _edge(run[-1].t, readings[last + 1].t)
    return f"at t = {start}" if start == end else f"from t = {start} to {end}"


def _edge(inside: Horizon, outside: Horizon) -> str:
    """Where a range ends: exactly, or with no more digits than its two readings share."""
    if abs((inside.steps or 0) - (outside.steps or 0)) == 1:
        return str(inside)
    logs = [t.log() / arb.const_log10() for t in (inside, outside)]
    return f"about 10^{significant(logs[0].union(logs[1]), 5)}"


def _sides(statement: Statement, found: Reading) -> str:
    """Both values, with enough digits to show that they differ."""
    size = abs(found.small).max(abs(found.large))
    shared = float((size / abs(found.slack)).log()) / 2.3 if found.resolved else 0
    told = [
        f"{side} = {significant(value, 6 + max(0, min(round(shared), 60) - 3))}"
        for side, value in ((statement.left, found.small), (statement.right, found.large))
        if side.operator != "number"
    ]
    return f"at t = {found.t}, {' and '.join(told) or 'the numbers say otherwise'}"


def _pass(case: Case, statement: Statement, slack: Slack, tail: Evidence) -> Evidence:
    readings = slack.readings
    last, early = readings[-1].t, slack.last_early
    tested = f"at every step from t = {slack.start} to {early}"
    if later := sum(early < x.t for x in readings):
        tested += f", and at {later} horizons up to t = {last} that close in on its least slack"
    apart = [x for x in readings if x.resolved]
    # Sides that part again were tied. Those that never do have faded below the digits.
    ties = [
        x
        for x in readings
        if not x.resolved and any(x.t < y.t and y.room > x.room.rad() * _FAR_APART for y in apart)
    ]
    doubt = _doubt_of_the_path(statement, slack, ties, tail)
    if not (doubt or tail.verdict.holds) and (doubt := _doubt_of_the_tail(case, statement, slack)):
        doubt += f", and larger t is not decided: {tail.summary}"
    if doubt:
        return inconclusive(f"no violation of {statement} was found {tested}. But {doubt}")
    if tail.verdict.holds:
        rest = "for larger t, the expansion shows it"
    elif apart:
        rest = f"no expansion decides larger t, which rests only on its trend ({tail.summary})"
    else:
        rest = "no expansion tells the sides apart"
    told = f"{statement} holds {tested}; {rest}"
    if not apart:
        told += ". It is tight: the two sides agree to every digit at every horizon tried"
    elif ties:
        told += f". It is attained, to every digit, at t = {ties[0].t}"
    if apart and not readings[-1].resolved:
        told += f". Past t = {apart[-1].t} the sides are closer than the digits can tell"
    found = supported(told, span=f"t = {slack.start} to {last}")
    return replace(found, approach=_approach(readings, is_tight=not apart))


def _doubt_of_the_path(
    statement: Statement, slack: Slack, ties: list[Reading], tail: Evidence
) -> str:
    """Why the readings do not show it even as far as they go, or nothing."""
    readings = slack.readings
    for x, after in pairwise(readings):
        if after.slack.is_finite() and not x.slack.is_finite():
            return f"at t = {x.t} it has no value, or none that the digits resolve"
    if slack.open_dip:
        return f"near t = {slack.open_dip} its slack has a dip whose depth was not found"
    if not any(x.resolved for x in readings):
        # With nothing to go on, only an identity passes.
        if not (tail.approach and tail.approach.tight) and not readings[0].agrees:
            return "the iterates have too few digits to tell its sides apart"
        ties = readings[:1]
    elif lost := next((x for x in ties if not (x.agrees or x.is_a_sign)), None):
        return f"at t = {lost.t} the iterate has too few digits to tell its sides apart"
    if statement.strict and ties:
        return f"at t = {ties[0].t} the sides agree to every digit, which cannot decide a strict <"
    return ""


def _doubt_of_the_tail(case: Case, statement: Statement, slack: Slack) -> str:
    """Why the far end of the path cannot stand in for an expansion, or nothing."""
    readings = slack.readings
    if slack.stopped or readings[-1].t.log10 < 100:
        return f"the path is not followed further{f' ({slack.stopped})' * bool(slack.stopped)}"
    with suppress(Inapplicable, Inconclusive):
        terms = case.prediction.expand(statement.right - statement.left, 1).terms
        if terms and (lead := terms[0].coefficient) is not None and not ball(lead) > 0:
            return "the leading term of its slack is not positive"
    last, apart = readings[-1], [x for x in readings if x.resolved]
    if last.agrees and not (statement.strict and not last.resolved):
        return ""
    # A change tends to 0, as may a size, with no cause to cross it.
    sign = statement.right if statement.left == ZERO else statement.left
    may_fade = last.is_a_sign and (sign.operator == "change" or sign.never_negative)
    if not (apart and last.slack.is_finite() and (last.resolved or may_fade)):
        return "the digits do not tell its sides apart far out"
    far = apart[-1]
    near = next((x for x in reversed(apart) if x.t.log10**2 < far.t.log10), apart[0])
    fades = may_fade and far.slack * _FAR_APART < near.slack
    steady = last.resolved and near is not far and not far.room < near.room
    return "" if fades or steady else "its slack is still shrinking there"


def _approach(readings: list[Reading], is_tight: bool) -> Approach | None:
    """The first reading whose ratio may be the largest, or the limit if the ratio settles there."""
    ratios: list[tuple[Ball, Horizon]] = [
        (x.ratio, x.t) for x in readings if x.ratio is not None and x.ratio.rad() < 1e-9
    ]
    if is_tight:
        return Approach(arb(1), readings[0].t, tight=True)
    if not ratios:
        return None
    best = max(ratio.lower() for ratio, _ in ratios)
    ratio, t = next((ratio, t) for ratio, t in ratios if ratio.upper() >= best)
    settles = t < ratios[-1][1] and all(x.upper() >= best for x, later in ratios if t < later)
    return Approach(ratio, None if settles and t.log10 > 3 else t)
