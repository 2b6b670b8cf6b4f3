"""Only a whole proof of a proposition, from the sources as they stand, earns a record."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.errors import InputError, InternalFault
from verify.formal.kernel import Kernel, Request
from verify.records.checks import Formal, FormalTheorem
from verify.user_code import load_module

main = load_module(Path(__file__).parents[2] / "tools" / "formal.py").main

TRUE = "Theorem fact : forall n, 0 + n = n.\nProof. reflexivity. Qed.\n"
OURS = {
    "Definitions": "Definition bound := 2.",
    "Main": "From ImplicitBias Require Import Definitions.\n"
    "Theorem small : bound < 3. Proof. auto. Qed.",
    "Statements": "From ImplicitBias Require Import Definitions.\nRequire ImplicitBias.Main.\n"
    "Theorem small : bound < 3.\nProof. exact Main.small. Qed.",
}


def renew(folder):
    assert CliRunner().invoke(main, ["compared", str(folder)]).exit_code == 0


@pytest.fixture
def ours(write):
    renew(folder := write("ours", **OURS))
    return folder


def test_a_proof_is_recorded_with_its_statement_and_its_axioms(write, ask):
    write(
        "user",
        Helper="From Coq Require Import Classical_Prop.\nDefinition middle := classic.",
        Mine="Require Import Helper. (* Nothing is Admitted. *)\n"
        "Theorem either : forall P, P \\/ ~ P. Proof. exact middle. Qed.",
    )
    found = ask("Mine.either")
    assert found.theorems == [FormalTheorem("Mine.either", "forall P : Prop, P \\/ ~ P")]
    assert found.axioms == ["Coq.Logic.Classical_Prop.classic"]


def test_a_section_hypothesis_shows_in_the_statement(write, ask):
    proof = "Theorem fact : 0 = 1. Proof. destruct absurd. Qed."
    write("user", Mine=f"Section S. Hypothesis absurd : False. {proof} End S.")
    assert ask("Mine.fact").theorems[0].statement == "False -> 0 = 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TRUE}Lemma unused : False. Admitted.", "line 3: Admitted leaves a statement unproved"),
        ("Axiom fact : False.", "line 1: Axiom leaves a statement unproved"),
        ("Parameter lie : False. Definition fact := lie.", "real numbers: Mine.lie"),
        ("Hypothesis lie : False. Definition fact := lie.", "real numbers: Mine.lie"),
        (
            "Module Classical_Prop. Parameter classic : False. End Classical_Prop.\n"
            "Definition fact := Classical_Prop.classic.",
            "Mine.Classical_Prop.classic",
        ),
        (
            "Require Coq.Logic.Classical_Prop. Module Coq. Module Logic. Module Classical_Prop.\n"
            "Parameter classic : False. End Classical_Prop. End Logic. End Coq.\n"
            "Definition fact := Mine.Coq.Logic.Classical_Prop.classic.",
            "Mine.Coq.Logic.Classical_Prop.classic",
        ),
        (
            "Require Import ProofIrrelevance. Definition fact := proof_irrelevance.",
            "proof_irrelevance",
        ),
        ("Unset Guard Checking. Fixpoint fact (n : nat) : False := fact n.", "switches off"),
        (
            "Unset Positivity Checking. Inductive bad : Prop := wrap : (bad -> False) -> bad.\n"
            "Definition fact := wrap.",
            "switches off",
        ),
        ("Unset Universe Checking. Definition fact : True := I.", "switches off"),
        ("#[bypass_check(guard)] Fixpoint fact (n : nat) : False := fact n.", "switches off"),
        (
            "Module Type T. Parameter Inline f : nat -> False. End T.\n"
            "Module F (X : T). Theorem fact : 0 = 1. Proof. destruct (X.f 0). Qed. End F.\n"
            "Module M. Unset (* so *) Guard Checking.\n"
            "Definition f := fix f (n : nat) : False := f n. Set Guard Checking. End M.\n"
            "Include F M.",
            "line 3: Unset Guard Checking switches off",
        ),
        ('Load"/elsewhere.v".', "would go unnoticed"),
        ("Definition fact := 3.", "not a proof of a proposition"),
        ("Definition fact := False.", "not a proof of a proposition"),
        ("Theorem fact : False. Abort.", "Mine.fact is no theorem of"),
        ("\nTheorem fact : 0 = 1. Proof. reflexivity. Qed.", "Mine.v, line 2: Unable to unify"),
        ("Require Mine.", "requires itself"),
        ('Load "/elsewhere.v".', "would go unnoticed"),
    ],
)
def test_anything_less_than_a_proof_is_the_users_error(write, ask, text, message):
    write("user", Mine=text)
    found = ask("Mine.fact")
    assert isinstance(found, InputError)
    assert message in str(found)


@pytest.mark.parametrize(
    ("words", "theorem", "printed"),
    [
        ('Notation "x = y" := (le x y) : type_scope.', "0 = 1. auto.", "0 <= 1"),
        ("Definition False := True.", "False. exact I.", "Words.False"),
        ("Coercion so (b : bool) := True.", "Nat.eqb 0 1. exact I.", "Words.so (Nat.eqb 0 1)"),
    ],
)
def test_a_users_words_cannot_disguise_a_statement(write, ask, words, theorem, printed):
    write("user", Words=words, Mine=f"Require Import Words. Theorem fact : {theorem} Qed.")
    assert ask("Mine.fact").theorems[0].statement == printed


def test_a_change_to_an_installed_library_is_noticed(write, ask, coqc, monkeypatch):
    def install(value):
        folder = write("installed/Library", K=f"Definition k := {value}.")
        subprocess.run([coqc, "-Q", folder, "Library", folder / "K.v"], check=True)
        monkeypatch.setenv("COQPATH", str(folder.parent))

    write("user", Mine="From Library Require Import K. Theorem fact : k = 0. auto. Qed.")
    install(0)
    assert isinstance(ask("Mine.fact"), Formal)
    install(1)
    assert isinstance(ask("Mine.fact"), InputError)


def test_a_users_file_cannot_stand_in_for_the_standard_library(write, ask):
    write("user/Coq/Logic", Classical_Prop="Parameter classic : False.")
    found = ask("Coq.Logic.Classical_Prop.classic")
    assert "User.Coq.Logic.Classical_Prop.classic" in str(found)
    assert isinstance(found, InputError)


def test_a_control_must_be_a_negation(write, ask):
    write("user", Mine=f"{TRUE}Theorem no : 0 <> 1. Proof. discriminate. Qed.")
    assert isinstance(ask("Mine.no", negations=True), Formal)
    assert "cannot be a control" in str(ask("Mine.fact", negations=True))


def test_our_faults_are_ours_even_beneath_a_users_proof(write, ask, ours):
    write("user", Mine="From ImplicitBias Require Statements. Definition fact := Statements.small.")
    assert ask("Mine.fact").theorems[0].statement == "Definitions.bound < 3"
    write("ours", Main=OURS["Main"].replace("Proof. auto. Qed.", "Admitted."))
    assert isinstance(ask("Mine.fact"), InternalFault)
    assert isinstance(ask("Statements.small", ours=True), InternalFault)
    assert isinstance(ask("Missing.small", ours=True), InternalFault)
    assert isinstance(ask("Missing.small"), InputError)


def test_a_proof_of_less_does_not_fit_the_statement(write, ask, ours):
    write("ours", Main=OURS["Main"].replace("bound < 3", "bound < 4"))
    found = ask("Statements.small", ours=True)
    assert isinstance(found, InternalFault)
    assert "Statements.v, line 4" in str(found)


@pytest.mark.parametrize("edit", [("< 3", "< 4"), (":= 2", ":= 1")])
def test_a_weakened_statement_or_definition_is_noticed(write, ask, ours, edit):
    write("ours", **{name: f"(* A remark. *)\n{text}" for name, text in OURS.items()})
    assert isinstance(ask("Statements.small", ours=True), Formal)
    write("ours", **{name: text.replace(*edit) for name, text in OURS.items()})
    found = ask("Statements.small", ours=True)
    assert isinstance(found, InternalFault)
    assert "has changed since it was compared" in str(found)
    renew(ours)
    assert isinstance(ask("Statements.small", ours=True), Formal)


def test_a_missing_record_of_the_comparison_is_noticed(ask, ours):
    (ours / "compared.txt").unlink()
    assert isinstance(ask("Statements.small", ours=True), InternalFault)


def test_only_what_is_needed_and_has_changed_is_compiled(write, ask, ours, compiled):
    write("user", Mine=f"From ImplicitBias Require Import Definitions.\n{TRUE}")
    first = ask("Mine.fact")
    assert compiled() == ["Definitions.v", "Mine.v", "audit.v"]
    assert ask("Mine.fact") == first
    assert compiled() == ["audit.v"]  # A user's theorem is asked about each time.
    compiled.version.write_text("The Coq Proof Assistant, version 99\n")
    assert ask("Mine.fact").prover == "Coq 99"
    assert compiled() == ["Definitions.v", "Mine.v", "audit.v"]


def test_a_stale_cache_does_not_hide_a_change_beneath_the_theorem(write, ask):
    theorem = "Require Import Helper. Theorem fact : two = 2. Proof. reflexivity. Qed."
    write("user", Helper="Definition two := 2.", Mine=theorem)
    assert isinstance(ask("Mine.fact"), Formal)
    write("user", Helper="Definition two := 3.")
    assert isinstance(ask("Mine.fact"), InputError)


@pytest.mark.parametrize("damage", ["cut", "edited", "swapped"])
def test_a_damaged_cache_is_made_again(write, ask, cache, compiled, damage):
    write("user", Mine=TRUE)
    first, _ = ask("Mine.fact"), compiled()
    entries = {path: path.read_bytes() for path in cache.iterdir() if not path.suffix}
    for (path, content), other in zip(entries.items(), reversed(entries.values()), strict=True):
        edited = content.replace(b"fact", b"fake")
        path.write_bytes({"cut": content[:-1], "edited": edited, "swapped": other}[damage])
    assert ask("Mine.fact") == first
    assert compiled() == ["Mine.v", "audit.v"]


def test_a_cache_that_cannot_be_written_costs_only_time(write, ask, cache):
    cache.parent.write_text("a file, where the folder should be")
    write("user", Mine=TRUE)
    assert isinstance(ask("Mine.fact"), Formal)


def test_sittings_at_the_same_time_share_one_build(ask, ours, compiled):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: ask("Statements.small", ours=True), range(4)))
    assert [one.theorems[0].statement for one in found] == ["bound < 3"] * 4
    assert compiled() == ["Definitions.v", "Main.v", "Statements.v", "audit.v"]


def test_one_bad_theorem_does_not_spoil_its_neighbour(write, coqc):
    lie = "Parameter lie : False.\nTheorem bad : False. Proof. exact lie. Qed."
    renew(folder := write("ours", Statements=f"{TRUE}{lie}"))
    good, bad = Kernel(folder).check([Request((f"Statements.{n}",)) for n in ("fact", "bad")])
    assert good.axioms == []
    assert isinstance(bad, InternalFault)


def test_coqchk_is_given_even_the_files_that_no_claim_uses(write, ours, coqc):
    assert "accepts 3 files" in CliRunner().invoke(main, ["coqchk", str(ours)]).output
    write("ours", Unused="Theorem wrong : False. Proof. exact I. Qed.")
    failed = CliRunner().invoke(main, ["coqchk", str(ours)])
    assert (failed.exit_code, "Unused.v, line 1" in failed.output) == (1, True)


def test_a_program_that_is_not_coq_proves_nothing(write, ask, monkeypatch):
    write("user", Mine=TRUE)
    monkeypatch.setenv("VERIFY_COQC", "true")
    assert "does not answer as Coq does" in str(ask("Mine.fact"))
