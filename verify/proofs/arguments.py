"""Putting proved steps together. A step that fails breaks the proof, and refutes nothing.

An argument rests on whatever its weakest step rests on, so one asserted step makes it asserted.
"""

from collections.abc import Sequence
from dataclasses import replace

from verify.claims import Evidence, inconclusive
from verify.errors import InputError, InternalFault
from verify.proofs.questions import several
from verify.records.verdicts import Basis, Verdict, weakest_basis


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
    steps = _findings(steps)
    broken = next((step for step in steps if step.verdict is not Verdict.PROVED), None)
    if instance is not None and _findings([instance])[0].verdict is Verdict.REFUTED:
        if broken is None:
            raise InternalFault(f"every step is proved, and yet {instance.summary}")
        return instance
    if broken is not None:
        return inconclusive(f"a step of the proof is {broken.verdict}: {broken.summary}")
    return _resting_on(Evidence(Verdict.PROVED, summary), steps, trusts)


def reduction(
    summary: str, steps: Sequence[Evidence], to: Evidence, *, trusts: Sequence[str] = ()
) -> Evidence:
    """Steps which show that the statement holds if and only if ``to`` does."""
    premises, (to,) = argument(summary, steps, trusts=trusts), _findings([to])
    if premises.verdict is not Verdict.PROVED:
        return premises
    if to.verdict is Verdict.REFUTED:
        return _resting_on(to, [premises, to])
    return argument(summary, [premises, to])


def disproof(summary: str, steps: Sequence[Evidence], *, trusts: Sequence[str] = ()) -> Evidence:
    """``refuted`` if every step is proved, for steps that establish a counterexample."""
    found = argument(summary, steps, trusts=trusts)
    return replace(found, verdict=Verdict.REFUTED) if found.verdict is Verdict.PROVED else found


def _findings(steps: Sequence[Evidence]) -> list[Evidence]:
    found = several(steps, "the steps")
    if not found:
        raise InputError("an argument needs at least one step.")
    for step in found:
        if not isinstance(step, Evidence):
            raise InputError(f"a step must be the evidence that a tool returns, not {step!r}.")
    return found


def _resting_on(found: Evidence, steps: Sequence[Evidence], trusts: Sequence[str] = ()) -> Evidence:
    lemmas = [*several(trusts, "trusts"), *(lemma for step in steps for lemma in step.trusts)]
    basis = weakest_basis([Basis.SOLVER, *(step.basis or Basis.ASSERTED for step in steps)])
    return replace(found, trusts=tuple(dict.fromkeys(lemmas)), basis=basis)
