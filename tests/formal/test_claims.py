"""Claims that name Coq theorems: their verdicts with Coq and without, and what is said of them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import verify
from verify.claims import Claim, proved
from verify.claims.evidence import earned
from verify.cli import run
from verify.errors import InputError
from verify.records.results import NOT_RECHECKED, ClaimResult
from verify.records.verdicts import Basis

ROOT = Path(__file__).parents[2]
PROOFS = """
Theorem fact : forall n, 0 + n = n. Proof. reflexivity. Qed.
Theorem control : ~ (forall n, n < 0 + n). Proof. intro H. specialize (H 0). inversion H. Qed.
"""
CLAIM = """
from verify.claims import *

claim = Claim("mine", "Adding nothing.", examples=["single"], search=False)
claim.{}
claim.formal_control("Mine.control", "It adds something.")

@claim.check
def computes(case):
    return {}("it was tried")
"""


@pytest.fixture
def claim_file(write):
    def claim_file(line='formal("Mine.fact")', finding="supported", proofs=PROOFS):
        path = write("user", Mine=proofs) / "mine.py"
        path.write_text(CLAIM.format(line, finding))
        return path

    return claim_file


def result_of(*arguments, **options):
    return verify.check(*arguments, profiles=False, **options).claims[0]


def test_a_proof_gives_the_kernel_and_the_other_checks_still_run(claim_file, coqc):
    found = result_of(claim_file('formal("Mine.fact", trusts=["a textbook"])'))
    assert (found.verdict, found.basis, found.status) == ("proved", "kernel", 0)
    assert [theorem.name for theorem in found.formal.theorems] == ["Mine.fact"]
    assert [(check.verdict, check.trusts) for check in found.checks] == [
        ("supported", []),
        ("proved", ["a textbook"]),
    ]
    assert [(control.verdict, control.basis) for control in found.controls] == [
        ("refuted", "kernel")
    ]
    stored = msgspec.to_builtins(found) | {"formal": None}
    with pytest.raises(msgspec.ValidationError, match="needs the theorems"):
        msgspec.convert(stored, ClaimResult)


def test_a_step_and_a_failing_check_are_not_outranked(claim_file, coqc):
    step = result_of(claim_file('formal_step("Mine.fact")'))
    assert (step.verdict, step.basis, step.formal) == ("supported", "computed", None)
    assert result_of(claim_file(finding="contradicted")).verdict == "contradicted"


def test_a_broken_proof_is_an_error_and_no_verdict(claim_file, coqc):
    found = result_of(claim_file(proofs=PROOFS.replace("reflexivity. Qed", "Admitted")))
    assert (found.verdict, found.basis, found.status, found.formal) == (None, None, 2, None)


def test_without_coq_a_full_cache_proves_nothing(claim_file, coqc, monkeypatch, capsys, tmp_path):
    path = claim_file()
    assert result_of(path).basis == "kernel"
    monkeypatch.setenv("VERIFY_COQC", str(tmp_path / "no-such-coqc"))
    found = result_of(path)
    assert (found.verdict, found.basis, found.status) == ("supported", "computed", 0)
    assert (found.formal, found.not_rechecked) == (None, ["Mine.fact", "Mine.control"])
    assert run(["check", str(path), "--out", str(tmp_path / "out")]) == 0
    command = [sys.executable, "-m", "pytest", "-q", path.name]
    summary = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=True)
    index = (tmp_path / "out" / "index.html").read_text()
    for text in ("".join(capsys.readouterr()), summary.stdout, index):
        assert text.count(NOT_RECHECKED) == 1
        assert "kernel" not in text


def test_a_run_on_data_and_a_search_leave_coq_alone(claim_file, cache, tmp_path):
    path = claim_file()
    on_data = result_of(path, verify.Problem("1,0"))
    (searched,) = verify.fuzz(path, examples=1, out=tmp_path / "out").claims
    assert [found.formal or found.not_rechecked for found in (on_data, searched)] == [[], []]
    assert not cache.exists()


def test_a_function_cannot_name_the_kernel():
    claim = Claim("boast", "A boast.")

    @claim.check
    def boasts():
        return earned(proved("trust me"), Basis.KERNEL)

    assert result_of(claim).basis == "asserted"


@pytest.mark.parametrize("name", ["fact", "Mine.fact. Quit", "../Mine.fact", "Mine.fact\n", 3])
def test_a_name_is_only_a_name(name):
    with pytest.raises(InputError, match="cannot name a Coq theorem"):
        Claim("mine", "Mine.").formal(name)


@pytest.mark.skipif(shutil.which("make") is None, reason="make is not installed")
@pytest.mark.parametrize(
    ("user", "apt_works", "installs", "goes_without"),
    [(0, True, True, False), (0, False, True, True), (1000, True, False, True)],
)
def test_make_installs_coq_only_as_root(tmp_path, user, apt_works, installs, goes_without):
    install = f"{shutil.which('cp')} {tmp_path}/id {tmp_path}/coqc" if apt_works else "exit 100"
    for name, text in {"id": f"echo {user}", "apt-get": install}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    command = [shutil.which("make"), "-C", ROOT, "coq"]
    printed = subprocess.check_output(command, env={"PATH": os.fspath(tmp_path)}, text=True)
    assert ("being installed" in printed) == installs
    assert ("sudo apt-get install coq" in printed) == goes_without


def test_the_worked_example_builds_on_our_definitions(coqc, monkeypatch):
    monkeypatch.undo()  # The usual cache has our definitions already.
    found = result_of(ROOT / "examples" / "logistic_below_exponential.py")
    assert (found.verdict, found.basis, found.status) == ("proved", "kernel", 0)
    assert found.formal.theorems[0].statement == "forall u : R, logistic u < exp (- u)"
    assert "Coq.Reals.ClassicalDedekindReals.sig_forall_dec" in found.formal.axioms
