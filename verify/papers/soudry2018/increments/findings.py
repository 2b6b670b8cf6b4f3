"""Deciding an inequality at many steps, and adding the outcomes up into one piece of evidence."""

import enum
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from verify.claims import Case, Evidence, contradicted, inapplicable, inconclusive, supported
from verify.claims.evidence import Reach
from verify.model import Horizon
from verify.numbers import Ball, against, ball, norm, precision, rounded_up
from verify.papers.soudry2018.increments.path import LAST, Column, Moment
from verify.papers.soudry2018.increments.states import State, consecutive

Point = TypeVar("Point", Moment, State)

AGREEMENT = 15
"""Overlapping balls count as equal only if they fix this many digits. Balls apart always differ."""


class Outcome(enum.Enum):
    """What became of one comparison. The last two are skipped, and counted under these words."""

    HOLDS = "holds"
    FAILS = "fails"
    EARLY = "skipped: t is not yet large"
    UNRESOLVED = "skipped: finer than the working precision"


@dataclass(frozen=True)
class Finding:
    """One comparison at one step, in one branch of an argument."""

    outcome: Outcome
    branch: str = ""
    sides: tuple[Ball, Ball] | None = None
    ratio: Ball | None = None
    """The share of a positive bound that was used."""


EARLY = Finding(Outcome.EARLY)
UNRESOLVED = Finding(Outcome.UNRESOLVED)


def below(branch: str, value: Ball, bound: Ball, *, attained: bool = False) -> Finding:
    """Decide value ≤ bound. Where the bound can be ``attained``, agreement counts as holding."""
    if value > bound:
        return Finding(Outcome.FAILS, branch, (value, bound))
    tied = attained and _negligible(value - bound, abs(bound))
    if not (bound.is_finite() and (value <= bound or tied)):
        return UNRESOLVED
    return Finding(Outcome.HOLDS, branch, ratio=value / bound if bound > 0 else None)


def equal(branch: str, left: Ball, right: Ball, scale: Ball) -> Finding:
    """Decide an identity between sums whose terms are of size ``scale``."""
    if left < right or left > right:
        return Finding(Outcome.FAILS, branch, (left, right))
    return Finding(Outcome.HOLDS, branch) if _negligible(left - right, scale) else UNRESOLVED


def same(branch: str, left: Column, right: Column, scale: Ball) -> Finding:
    """Decide an identity between vectors."""
    return equal(branch, norm(left - right), ball(0), scale)


def judge(
    points: Sequence[Point],
    test: Callable[[Point], Iterable[Finding]],
    statement: str,
    *,
    branches: Iterable[str] = (),
    parts: Iterable[str] = (),
    otherwise: str = "",
) -> Evidence:
    """Run ``test`` at every point. One failure contradicts the statement.

    The tally counts each branch, with a 0 for any of ``branches`` that was not reached. Each of
    ``parts`` must be decided somewhere. If one is not, or nothing is, the evidence is inconclusive,
    or inapplicable for the reason ``otherwise``.
    """
    if not points:
        return inconclusive(f"the bounds need L_(M−1) ≥ 1, which comes only after t = {LAST}")
    noun, prefix, dynamics = _described(points[0])
    tally = Counter({prefix + branch: 0 for branch in branches})
    decided: list[Horizon] = []
    ratios: list[Ball] = []
    for point in points:
        with precision(point.digits):
            findings = list(test(point))
        for finding in findings:
            if finding.sides is not None:
                figures = against(*finding.sides)
                return contradicted(
                    f"it is false that {statement}: {figures} ({prefix}{finding.branch})",
                    span=f"t = {point.t}",
                    dynamics=dynamics,
                )
            tally[prefix + (finding.branch or finding.outcome.value)] += 1
            ratios += [finding.ratio] if finding.ratio is not None else []
        if any(finding.outcome is Outcome.HOLDS for finding in findings):
            decided.append(point.t)
    if decided and all(tally[prefix + part] for part in parts):
        reach = Reach(span=f"t = {decided[0]} to {decided[-1]}", dynamics=dynamics, tally=tally)
        count = f"{len(decided)} of {len(points)} {noun}"
        return supported(f"{statement}, decided at {count}{_closest(ratios)}", **reach)
    if otherwise:
        return inapplicable(otherwise)
    reason = (
        "the two sides are closer than the working precision can tell"
        if tally[prefix + Outcome.UNRESOLVED.value]
        else f"no t up to {points[-1].t} meets the lemma's condition for large t"
    )
    return inconclusive(f"cannot tell whether {statement}: {reason}", tally=tally)


def _negligible(gap: Ball, scale: Ball) -> bool:
    return bool(gap.is_finite() and gap.abs_upper() <= scale * ball(10) ** -AGREEMENT)


def _described(point: Moment | State) -> tuple[str, str, str]:
    """What the points are called, what marks their tally, and what was run to get them."""
    if isinstance(point, Moment):
        return "horizons", "", "the predicted path alone"
    if point.constructed:
        return "constructed states", "constructed: ", "one step from constructed states"
    return "horizons", "", str(point.path.problem.optimizer)


def _closest(ratios: list[Ball]) -> str:
    """How much of the bound was used, where that is enough to be worth saying."""
    if any(ratio > ball(Fraction(999, 1000)) for ratio in ratios):
        return "; the bound is attained, to 3 digits"
    top = max((ratio.upper() for ratio in ratios), default=ball(0))
    worth_saying = ball(Fraction(1, 1000)) < top < ball(Fraction(999, 1000))
    return f"; at most {rounded_up(top, 3)} of the bound is used" if worth_saying else ""


def increments_are_differences(case: Case) -> Evidence:
    """Whether the three parts of Δr add up to r(t + 1) − r(t), from two true iterates."""
    if not (run := consecutive(case)):
        return inapplicable("the path starts too late for t and t + 1 to be told apart")
    return judge(run, _one_step, "the formula for Δr equals r(t + 1) − r(t)")


def _one_step(state: State) -> Iterator[Finding]:
    if (before := state.previous) is not None:
        scale = norm(before.descent) + norm(before.moment.step)
        yield same("one step", state.r - before.r, before.increment, scale)
