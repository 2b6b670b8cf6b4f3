"""Deciding an inequality about every t on one case.

Each early step is tested, then the dense path is searched, and the expansion speaks for the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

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
from verify.language.expression import Statement
from verify.model import Horizon
from verify.numbers import Ball, ball, precision, significant
from verify.records.verdicts import Basis

_RANGES_SHOWN = 3
_AGREEMENT = Fraction(1, 10**20)
"""Sides that are not told apart "agree to every digit" only if that is at least 20 digits."""
_DECAY = Fraction(1, 10**6)
"""A slack that shrinks by this factor as log log t doubles is fading, and not about to cross 0."""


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
        if blank is not None and blank <= slack.last_early:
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
        ranges.append(f"in {len(runs) - _RANGES_SHOWN} more ranges, as far as t = {runs[-1][-1].t}")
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
    equal = [x for x in readings if not x.resolved]
    is_tight = len(equal) == len(readings)
    early_ties = [x for x in equal if x.t <= early]
    if rough := next((x for x in early_ties if not _agrees(x)), None):
        return inconclusive(f"at t = {rough.t} the iterate has too few digits to test {statement}")
    if statement.strict and early_ties:
        return inconclusive(
            f"at t = {early_ties[0].t} the two sides agree to every digit, which cannot decide a "
            f"strict inequality: {statement}"
        )
    if tail.verdict.holds:
        rest = "for larger t, the expansion shows it"
    elif doubt := _doubt_of_the_tail(case, statement, slack):
        return inconclusive(
            f"no violation of {statement} was found {tested}. But {doubt}, and larger t is not "
            f"decided: {tail.summary}"
        )
    elif is_tight:
        rest = "no expansion tells the sides apart"
    else:
        rest = f"no expansion decides larger t, which rests only on its trend ({tail.summary})"
    told, approach = f"{statement} holds {tested}; {rest}", _approach(readings, is_tight)
    if is_tight:
        told += ". It is tight: the two sides agree to every digit at every horizon tried"
    elif early_ties:
        told += f". It is attained, to every digit, at t = {early_ties[0].t}"
    elif equal and not readings[-1].resolved:
        apart = max(x.t for x in readings if x.resolved)
        told += f". Past t = {apart} the sides are closer than the digits can tell"
    found = supported(told, span=f"t = {slack.start} to {last}")
    return replace(found, approach=approach)


def _agrees(found: Reading) -> bool:
    size = abs(found.small).max(abs(found.large))
    return bool(found.slack.abs_upper() <= ball(_AGREEMENT) * (size if size > 0 else arb(1)))


def _doubt_of_the_tail(case: Case, statement: Statement, slack: Slack) -> str:
    """Why the far end of the path cannot stand in for an expansion, or nothing."""
    readings = slack.readings
    if slack.stopped or readings[-1].t.log10 < 100:
        return f"the path is not followed further{f' ({slack.stopped})' * bool(slack.stopped)}"
    with suppress(Inapplicable, Inconclusive):
        terms = case.prediction.expand(statement.right - statement.left, 1).terms
        if terms and (lead := terms[0].coefficient) is not None and not ball(lead) > 0:
            return "the leading term of its slack is not positive"
    resolved = [x for x in readings if x.resolved]
    if not resolved:
        return "" if all(map(_agrees, readings[-1:])) else "the digits tell nothing far out"
    far = resolved[-1]
    near = max(
        (x for x in resolved if x.t.log10 < far.t.log10**0.5), key=lambda x: x.t, default=far
    )
    if near is far or not readings[-1].slack.is_finite():
        return "the digits tell nothing far out"
    fades = far.slack < near.slack * ball(_DECAY)
    return "" if fades or not far.room < near.room else "its slack is still shrinking there"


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
