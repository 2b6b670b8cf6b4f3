"""Whatever goes wrong in the writer, nothing is certified that the checker did not accept."""

import dataclasses
from fractions import Fraction

import pytest

import verify
from verify import checker
from verify.certificates import Certificate, certify, enclose, proving, witness
from verify.checker import certificate as checking
from verify.claims import Case
from verify.cli import run
from verify.commands.certify import Certification
from verify.errors import Inconclusive, InternalFault
from verify.model import Problem

ROWS = "1,0;0,2"
PROBLEM = Problem(ROWS)


def spoil(monkeypatch, module, name, change):
    honest = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: change(honest(*arguments)))


SLIPS = {
    "every constant": ("_above", lambda text: text and str(Fraction(text) / 1000)),
    "one rate": ("_statement", lambda s: s | {"rates": s["rates"] | {"loss": "1e-3"}}),
    "the centre": ("_statement", lambda s: s | {"centre": ["7", "7"]}),
    "the start": ("_statement", lambda s: s | {"from": "10"}),
    "the depth": ("_statement", lambda s: s | {"depth": 2}),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_false_statement_is_refused_on_every_route(slip, monkeypatch, tmp_path):
    spoil(monkeypatch, proving, *SLIPS[slip])
    monkeypatch.setattr(proving, "_default_starts", lambda *_: [verify.Horizon.parse("1e6")])
    with pytest.raises(Inconclusive, match="checker refused"):
        certify(PROBLEM, "1e6")
    with pytest.raises(Inconclusive, match="checker refused"):
        _ = Case(PROBLEM).certificate
    path = tmp_path / "proof.json"
    answer = verify.certify(PROBLEM, "1e6", out=path)
    assert (answer.verdict, answer.certificate, bool(answer)) == ("inconclusive", None, False)
    assert run(["certify", "--rows", ROWS, "--from", "1e6", "--out", str(path)]) == 3
    assert not path.exists()


def test_a_false_gordan_vector_is_refused(monkeypatch):
    wrong = (Fraction(1), Fraction(2))
    spoil(monkeypatch, proving, "solve", lambda split: dataclasses.replace(split, gordan=wrong))
    answer = verify.certify(Problem("1;-1"))
    assert (answer.verdict, answer.certificate) == ("inconclusive", None)


@pytest.mark.parametrize("prove", [certify, enclose])
def test_a_proof_about_another_problem_is_a_fault(prove, monkeypatch):
    monkeypatch.setattr(witness, "rational_text", lambda value: str(2 * value))
    with pytest.raises(InternalFault, match="not the one asked"):
        prove(PROBLEM, "1e6")


def test_what_is_saved_and_printed_is_what_was_checked(monkeypatch, tmp_path):
    accepted, honest = [], checker.check
    monkeypatch.setattr(checker, "check", lambda d: (honest(d), accepted.append(d)))
    found = certify(PROBLEM, "1e6")
    before = str(found)
    found.document["bound"] = found.to_json()["rates"]["loss"] = "0"
    found.save(tmp_path / "proof.json")
    assert accepted == [checker.parse((tmp_path / "proof.json").read_bytes())]
    assert str(found) == before
    assert f"≤ {accepted[0]['bound']}\n" in before


def test_no_certificate_exists_for_a_document_that_the_checker_rejects():
    with pytest.raises(checker.Rejected):
        Certificate(certify(PROBLEM, "1e6").document | {"bound": "1e-20"})
    with pytest.raises(checker.Unreadable):
        Certificate({"schema": 1, "verdict": "certified", "bound": Fraction(1)})


def test_no_answer_is_certified_without_its_certificate():
    for certificate in (None, verify.certify(Problem("1;-1")).certificate):
        with pytest.raises(InternalFault):
            Certification("certified", None, certificate)


def test_the_path_is_followed_once(monkeypatch):
    errors = []
    spoil(monkeypatch, checking, "enclose", lambda found: errors.append(found[1]) or found)
    certify(PROBLEM, "1e100")
    assert len(errors) == 1


def test_a_draft_that_leaves_no_room_is_replaced_by_a_measured_one(monkeypatch, assert_true):
    spoil(monkeypatch, checking, "enclose", lambda found: (found[0], found[1] + 1e-7))
    assert_true(PROBLEM, certify(PROBLEM, "1e6", digits=5), digits=20)
