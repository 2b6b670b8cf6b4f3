import pytest

from verify.claims import certified, inconclusive, proved, refuted, supported
from verify.errors import InternalFault
from verify.proofs.arguments import argument, disproof, reduction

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


def test_no_steps_prove_nothing():
    assert argument("the theorem", []).verdict == "inconclusive"


def test_a_false_special_case_refutes():
    assert argument("the theorem", [refuted("a step")], instance=refuted("no")).verdict == "refuted"


def test_a_proof_with_a_false_special_case_is_a_fault():
    with pytest.raises(InternalFault):
        argument("the theorem", [SOUND], instance=refuted("no"))


@pytest.mark.parametrize("finding", [proved, refuted, inconclusive])
def test_a_reduction_takes_the_verdict_of_its_target(finding):
    assert reduction("the theorem", [SOUND], finding("it")).verdict == finding("it").verdict
