"""Hypothesis as a plain source of examples: seeded, repeatable, and with no files left behind."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar
from unittest import mock

import hypothesis
from hypothesis import Phase
from hypothesis.internal.conjecture import providers
from hypothesis.strategies import SearchStrategy

from verify.datasets import strategies
from verify.model import Problem

Value = TypeVar("Value")


@contextlib.contextmanager
def without_local_constants() -> Iterator[None]:
    """Keep Hypothesis from mixing in the constants of whichever modules happen to be imported.

    With them, one seed would give different examples under pytest, the command line and a worker.
    There is no setting for this, so a test watches that the internal names still have the effect.
    """
    try:
        empty = providers.Constants  # type: ignore[attr-defined]
        cache = providers.CONSTANTS_CACHE.cache
    except AttributeError:
        yield
        return
    cache.clear()
    try:
        with mock.patch.object(providers, "_get_local_constants", empty, create=True):
            yield
    finally:
        cache.clear()


def explore(
    strategy: SearchStrategy[Value],
    visit: Callable[[Value], None],
    seed: int,
    attempts: int,
    phases: Sequence[Phase] = (Phase.generate,),
) -> None:
    """Call ``visit`` on each draw. If it raises, that is shrunk when the phases include it."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=attempts,
        database=None,
        deadline=None,
        derandomize=False,
        phases=phases,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(value: Value) -> None:
        visit(value)

    with without_local_constants():
        run()


def sample(strategy: SearchStrategy[Value], count: int, seed: int) -> list[Value]:
    """Draw up to ``count`` distinct values. The same seed gives the same ones."""
    drawn: dict[Value, None] = {}
    # Hypothesis repeats itself and starts with its simplest draws, so take more, and thin them.
    if count:
        explore(strategy, drawn.setdefault, seed, 8 + 2 * count)
    found = list(reversed(drawn))
    kept = min(count, len(found))
    return [found[k * len(found) // kept] for k in range(kept)]


def from_every_family(count: int, seed: int) -> list[Problem]:
    """Draw up to ``count`` problems from the families in turn.

    Hypothesis dwells on variations of a few draws, so a small sample of the mixed strategy would
    miss most families.
    """
    families = list(strategies.FAMILIES.values())
    posed = [strategies.problems(data=data, formulas=True) for data in families]
    shares = [len(range(k, count, len(posed))) for k in range(len(posed))]
    drawn = (sample(one, shares[k], seed * 100 + k) for k, one in enumerate(posed))
    return list(dict.fromkeys(problem for some in drawn for problem in some))
