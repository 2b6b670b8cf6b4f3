"""Turning what Coq says of a claim's theorems into findings. Only here is the kernel a basis."""

from collections.abc import Sequence
from pathlib import Path

from verify.claims import Claim, Evidence
from verify.claims.claim import Proof
from verify.errors import VerifyError
from verify.formal.kernel import Kernel, Progress, Request
from verify.records.checks import Formal
from verify.records.verdicts import Basis, Verdict
from verify.runner import discovery
from verify.runner.ledger import Ledger
from verify.runner.trials import Crash


def prove(kernel: Kernel, ledgers: Sequence[Ledger], jobs: int, progress: Progress | None) -> None:
    """Have Coq check the theorems that these claims name, and enter what it says."""
    named = [(ledger, proof) for ledger in ledgers for proof in ledger.claim.proofs]
    requests = [
        Request(proof.theorems, _folder(ledger.claim), negations=proof.kind == "control")
        for ledger, proof in named
    ]
    for (ledger, proof), found in zip(named, kernel.check(requests, jobs, progress), strict=True):
        if found is None:
            ledger.not_rechecked += proof.theorems
        elif isinstance(found, VerifyError):
            ledger.add_proof(proof, Crash(str(found), found.exit_status), None)
        else:
            ledger.add_proof(proof, _evidence(proof, found), found)


def _folder(claim: Claim) -> Path | None:
    """Where a user's claim keeps its Coq files. One made in a notebook has no file of its own."""
    if discovery.is_built_in(claim):
        return None
    return claim.path.parent if claim.path.is_file() else Path.cwd()


def _evidence(proof: Proof, found: Formal) -> Evidence:
    more = len(proof.theorems) - 1
    checked = f"{found.prover} checked {proof.theorems[0]}"
    checked += f" and {more} more theorem{'s' * (more > 1)}" if more else ""
    if proof.kind == "control":
        return Evidence(Verdict.REFUTED, f"{checked}, the variant's negation", basis=Basis.KERNEL)
    return Evidence(Verdict.PROVED, checked, trusts=proof.trusts, basis=Basis.KERNEL)
