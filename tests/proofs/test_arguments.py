from functools import partial

import pytest

from verify.claims import Evidence, certified, inconclusive, proved, refuted, supported
from verify.errors import InputError, InternalFault
from verify.proofs.arguments import argument, disproof, reduction
from verify.proofs.equalities import identity
from verify.records.verdicts import Verdict

SOLVED = identity(1, 1, "one is one")
SOUND = proved("a step", trusts=("a lemma",))


def test_an_argument_lists_what_its_steps_trust():
    found = argument("the theorem", [SOUND, SOUND], trusts=["induction"])
    assert (found.verdict, found.trusts) == ("proved", ("induction", "a lemma"))


@pytest.mark.parametrize("weak", [certified, supported, inconclusive, refuted])
def test_a_step_that_is_not_proved_decides_nothing(weak):
    steps = [SOUND, weak("another step")]
    assert argument("the theorem", steps).verdict == "inconclusive"
    assert disproof("a counterexample", steps).verdict == "inconclusive"
    assert reduction("the theorem", steps, refuted("no")).verdict == "inconclusive"


@pytest.mark.parametrize("steps", [[], iter([]), [True], [SOUND, None], SOUND, "a step"])
def test_only_one_or_more_findings_are_steps(steps):
    for combine in (argument, disproof, partial(reduction, to=SOUND)):
        with pytest.raises(InputError):
            combine("the theorem", steps)


@pytest.mark.parametrize(
    ("step", "basis"),
    [
        (SOLVED, "solver"),
        (SOUND, "asserted"),
        (Evidence(Verdict.PROVED, "made by hand"), "asserted"),
    ],
)
def test_an_argument_rests_on_what_its_weakest_step_does(step, basis):
    false = identity(1, 2, "one is two")
    found = [
        argument("the theorem", [SOLVED, argument("a lemma", [step])]),
        disproof("a counterexample", [step, SOLVED]),
        reduction("the theorem", [step], SOLVED),
        reduction("the theorem", [SOLVED], step),
        reduction("the theorem", [step], false),
    ]
    assert {finding.basis for finding in found} == {basis}


def test_an_asserted_counterexample_stays_asserted():
    assert reduction("the theorem", [SOLVED], refuted("no")).basis == "asserted"
    assert argument("the theorem", [refuted("no")], instance=refuted("no")).basis == "asserted"


def test_a_false_special_case_refutes():
    assert argument("the theorem", [refuted("a step")], instance=refuted("no")).verdict == "refuted"


def test_a_proof_with_a_false_special_case_is_a_fault():
    with pytest.raises(InternalFault):
        argument("the theorem", [SOUND], instance=refuted("no"))


@pytest.mark.parametrize("finding", [proved, refuted, inconclusive])
def test_a_reduction_takes_the_verdict_of_its_target(finding):
    assert reduction("the theorem", [SOUND], finding("it")).verdict == finding("it").verdict
