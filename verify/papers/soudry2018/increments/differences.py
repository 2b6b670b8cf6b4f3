"""The formula for Δr against a plain subtraction, at steps early enough to allow one."""

from collections.abc import Iterator

from verify.claims import Case, Evidence, inapplicable
from verify.numbers import norm
from verify.papers.soudry2018.increments.findings import Finding, judge, same
from verify.papers.soudry2018.increments.states import State, consecutive


def increments_are_differences(case: Case) -> Evidence:
    """Whether the three parts of Δr add up to r(t + 1) − r(t), from two true iterates."""
    if not (run := consecutive(case)):
        return inapplicable("the path starts too late for t and t + 1 to be told apart")
    return judge(run, _one_step, "the formula for Δr equals r(t + 1) − r(t)")


def _one_step(state: State) -> Iterator[Finding]:
    if (before := state.previous) is not None:
        scale = norm(before.descent) + norm(before.moment.step)
        yield same("one step", state.r - before.r, before.increment, scale)
