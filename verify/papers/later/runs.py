"""The run that a later claim is about: its own rule, on the data of whichever case it is given."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeAlias

from hypothesis import strategies as st

from verify.claims import Assumption, Case, Evidence, separable
from verify.claims.assumptions import no_schedule, no_weight_decay, standard_loss, unweighted
from verify.datasets import strategies
from verify.model import Optimizer, Problem
from verify.papers.soudry2018.other_rules import ANY_OPTIMIZER
from verify.papers.soudry2018.setting import PLAIN

Check: TypeAlias = Callable[[Case], Evidence]

__all__ = [
    "ANY_OPTIMIZER",
    "PLAIN",
    "PLAIN_DATA",
    "SCHEDULED",
    "SMALL",
    "WELL_SPACED",
    "no_schedule",
    "no_weight_decay",
    "on",
    "standard_loss",
    "under",
    "unweighted",
]

PLAIN_DATA: tuple[Assumption, ...] = (separable, standard_loss, *PLAIN)

SMALL = strategies.datasets(max_rows=5, max_depth=3)
"""Data of every family."""

_EXTREME = ("near-tie", "badly-scaled", "barely-separable", "depth-4", "depth-5", "depth-6")
WELL_SPACED = st.one_of([x for k, x in strategies.FAMILIES.items() if k not in _EXTREME]).filter(
    lambda data: data.size <= 6
)
"""For runs whose cost grows as the margin shrinks or as a tie gets nearer."""

SCHEDULED = strategies.problems(
    data=SMALL, schedule=st.sampled_from(["-1/2", "-1/3", "-9/10"])
) | strategies.problems(data=WELL_SPACED, schedule=st.sampled_from(["1/2", 1])).map(
    lambda problem: problem.replace(loss="logistic", step=None)
)
"""Falling steps on any data, and growing ones where they neither blow up nor ring for long."""


def under(case: Case, name: str, **changes: Any) -> Case:
    """The case under this built-in rule, with these changes.

    A case that has the rule already keeps its step and settings. Any other gets a step that suits.
    """
    given = case.problem
    if given.rule.built_in and given.rule.name == name:
        return case.variant(**changes)
    kept = given.optimizer if isinstance(given.optimizer, Optimizer) else Optimizer()
    problem = strategies.under_rule(given, optimizer=replace(kept, name=name), **changes)
    return case.variant(**problem.__getstate__())


def on(own_run: Callable[[Case], Case]) -> Callable[[Check], Check]:
    """Give a check the claim's own run. Where that is not the case's, the finding says so."""

    def decorate(check: Check) -> Check:
        @wraps(check)
        def checked(case: Case) -> Evidence:
            run = own_run(case)
            found = check(run)
            if run.problem == case.problem:
                return found
            words = _in_words(run.problem, case.problem)
            summary = f"under {words}: {found.summary}"
            return replace(
                found, summary=summary, dynamics=words, digits=found.digits or run.digits
            )

        return checked

    return decorate


def _in_words(run: Problem, given: Problem) -> str:
    words = [f"{run.rule}, step {run.step_text}"]
    words += [f"weight decay {run.weight_decay}"] * bool(run.weight_decay)
    return ", ".join(words) + f", on {run.data}" * (run.data != given.data)
