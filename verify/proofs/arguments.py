"""Putting proved steps together. A step that fails breaks the proof, and refutes nothing."""

from collections.abc import Sequence
from dataclasses import replace

from verify.claims import Evidence, inconclusive, proved, refuted
from verify.errors import InternalFault
from verify.records.verdicts import Verdict


def argument(
    summary: str,
    steps: Sequence[Evidence],
    *,
    trusts: Sequence[str] = (),
    instance: Evidence | None = None,
) -> Evidence:
    """``proved`` if every step is. That the steps add up to the statement is for the reader.

    ``instance`` is evidence about a special case of the statement. Only it can refute.
    """
    broken = next((step for step in steps if step.verdict is not Verdict.PROVED), None)
    if not steps:
        return inconclusive("the argument has no steps")
    if instance is not None and instance.verdict is Verdict.REFUTED:
        if broken is None:
            raise InternalFault(f"every step is proved, and yet {instance.summary}")
        return instance
    if broken is not None:
        return inconclusive(f"a step of the proof is {broken.verdict}: {broken.summary}")
    lemmas = [*trusts, *(lemma for step in steps for lemma in step.trusts)]
    return proved(summary, trusts=tuple(dict.fromkeys(lemmas)))


def reduction(
    summary: str, steps: Sequence[Evidence], to: Evidence, *, trusts: Sequence[str] = ()
) -> Evidence:
    """Steps which show that the statement holds if and only if ``to`` does."""
    premises = argument(summary, steps, trusts=trusts)
    if premises.verdict is Verdict.PROVED and to.verdict is Verdict.REFUTED:
        return replace(to, trusts=premises.trusts + to.trusts)
    return argument(summary, [*steps, to], trusts=trusts)


def disproof(summary: str, steps: Sequence[Evidence], *, trusts: Sequence[str] = ()) -> Evidence:
    """``refuted`` if every step is proved, for steps that establish a counterexample."""
    return reduction(summary, steps, refuted(summary), trusts=trusts)
