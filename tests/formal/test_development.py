"""How the paper's claims use our development. Checking the claims is what compiles it."""

from pathlib import Path

import pytest

from verify.formal import compared
from verify.formal.sources import Sources
from verify.runner import discovery
from verify.user_code import load_module

FOLDER = Path(__file__).parents[2] / "theorems" / "formal"
HEADLINE = """loss-to-zero main-theorem bounded-residual refined-limit kkt-conditions kkt-genericity
    recursion-well-posed iterated-log-decomposition residual-converges w-tilde-exists-unique
    rate-direction rate-angle rate-margin rate-loss validation-loss-growth""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def claims():
    return {claim.id: claim for claim in discovery.built_in_claims()}


def test_each_main_result_has_a_whole_proof_and_a_control_in_coq(claims):
    for name in HEADLINE:
        assert {proof.kind for proof in claims[name].proofs} >= {"check", "control"}, name


def test_claims_name_only_theorems_whose_statements_were_compared(claims):
    sources = Sources(FOLDER)
    stated = {name for file in compared.trusted(sources.all_ours()) for name in file.theorems()}
    named = [name for claim in claims.values() for proof in claim.proofs for name in proof.theorems]
    assert {sources.locate(name, None)[1] for name in named} <= stated


def test_the_statements_are_those_that_were_compared():
    record = load_module(FOLDER.parents[1] / "tools" / "formal.py").record
    assert (FOLDER / compared.RECORD).read_text() == record(Sources(FOLDER).all_ours())


def test_statement_files_import_only_definitions():
    trusted = compared.trusted(Sources(FOLDER).all_ours())
    assert {file.path.name for source in trusted for file in source.imports} == {"Definitions.v"}
