"""Whether a statement about all data follows from theorems that Coq checks on this machine."""

from collections.abc import Iterable, Sequence

from verify.corollaries.deducing import follows, limits_the_step, rules_out
from verify.corollaries.facts import EXISTENCE, Facts, covers
from verify.errors import VerifyError
from verify.formal.kernel import Kernel, Progress, Request
from verify.language.expression import Statement
from verify.papers import PAPER
from verify.records.checks import Formal
from verify.runner.restriction import Restriction

DEEP = {"all": (True, False), "generic": (False,), "degenerate": (True, False)}
"""Whether the depth is above 1, in each case of a kind of data. Degenerate data has depth 1 where
it has dependent support vectors and no second level."""


def derivation(statement: Statement, where: str, kept: Restriction) -> list[Facts]:
    """The facts from which the statement follows at each depth in scope, or none if it does not.

    It is then true for those of the steps in scope that are inside the bound.
    """
    loss, start = kept.fixed("loss"), kept.fixed("init")
    if not kept.is_plain_descent or (loss and not covers(loss)):
        return []
    if start and any(start) and len(start) < statement.dimension_needed:
        return []
    step, conditions = kept.fixed("step"), kept.hypotheses
    depths = [deep for deep in DEEP[where] if not rules_out(conditions, Facts(deep, loss, step))]
    cases = [Facts(deep, loss, step) for deep in depths]
    return cases if all(follows(statement, facts) for facts in cases) else []


def covers_every_step(kept: Restriction, cases: Sequence[Facts]) -> bool:
    """Whether each step in scope is inside the bound, by default or by a hypothesis."""
    loss = kept.fixed("loss")
    if kept.bounded or not (loss and loss.smoothness):
        return kept.bounded
    return all(
        any(limits_the_step(condition, loss.smoothness, facts) for condition in kept.hypotheses)
        for facts in cases
    )


def theorems_of(cases: Iterable[Facts]) -> tuple[str, ...]:
    """The theorems that these facts came from. Those that only say what exists come last."""
    used = {name for facts in cases for name in facts.theorems}
    return tuple(sorted(used, key=lambda name: (name in EXISTENCE, name)))


def checked(cases: Iterable[Facts], progress: Progress | None = None) -> Formal | None:
    """Coq's record of those theorems, or None if there are none or Coq is missing."""
    if not (names := theorems_of(cases)):
        return None
    request = Request(tuple(f"Statements.{name}" for name in names))
    (found,) = Kernel(PAPER.folder / "formal").check([request], 2, progress)
    if isinstance(found, VerifyError):
        raise found
    return found
