"""``conjecture`` and ``expand`` with no data, with Coq and without it."""

import json
import os
import re
from pathlib import Path

import pytest

from verify import InputError, Problem, conjecture, expand
from verify.claims import proved
from verify.claims.evidence import earned
from verify.cli import run
from verify.corollaries import facts
from verify.corollaries.constants import POSITIVE
from verify.errors import InternalFault
from verify.formal.compiler import Compiler
from verify.records.verdicts import Basis
from verify.runner import gate


@pytest.fixture
def with_coq():
    if Compiler.find() is None and not os.environ.get("CI"):
        pytest.skip("Coq is not installed")


@pytest.fixture
def without_coq(monkeypatch):
    monkeypatch.setenv("VERIFY_COQC", "none")


@pytest.mark.parametrize(
    ("statement", "where", "theorem"),
    [
        ("eta*t*loss -> 1/gamma^2", "all", "rate_loss"),
        ("angle_gap = O((log(log(t))/log(t))^2)", "all", "rate_angle"),
        ("angle_gap = O(1/log(t)^2)", "generic", "rate_angle"),
    ],
)
def test_a_corollary_is_proved_and_names_its_theorem(statement, where, theorem, with_coq):
    answer = conjecture(statement, where=where)
    record = answer.to_json()
    assert (record["verdict"], record["basis"]) == ("proved", "corollary")
    assert record["formal"]["theorems"][0]["name"] == f"ImplicitBias.Statements.{theorem}"
    assert theorem in str(answer)
    assert answer.counts["supported"] > 5


@pytest.mark.parametrize(
    ("statement", "where"),
    [("angle_gap = O(1/log(t)^2)", "all"), ("margin_gap = Theta(1/log(t))", "generic")],
)
def test_a_nearly_true_statement_goes_on_to_the_search(statement, where, with_coq):
    answer = conjecture(statement, where=where)
    assert answer.verdict.fails
    assert answer.to_json()["formal"] is None


def test_the_scope_keeps_the_theorems_hypotheses(with_coq):
    answer = conjecture("w[1] = O(log(t))", where="generic", keep_to={"loss": "exp"})
    assert answer.verdict == "proved"
    for words in ("separable", "general position", "2 coordinates", "exp loss", "inside the bound"):
        assert words in answer.statement


def test_a_step_that_may_be_outside_the_bound_is_not_proved(with_coq):
    kept = {"step": 1, "loss": "logistic"}
    assert conjecture("loss -> 0", examples=3, keep_to=kept).verdict == "supported"
    assert conjecture("loss -> 0", keep_to=kept, assume="eta*sigma_max^2 < 8").verdict == "proved"


def test_a_counterexample_to_a_deduction_is_a_fault(with_coq, monkeypatch):
    monkeypatch.setitem(facts._LIMITS, "kappa", (POSITIVE, "", ""))
    with pytest.raises(InternalFault, match="deduced"):
        conjecture("margin_gap = Theta(1/log(t))")


def test_without_coq_nothing_is_a_corollary(without_coq):
    answer = conjecture("loss -> 0", examples=3)
    assert (answer.verdict, answer.basis, answer.formal) == ("supported", "computed", None)
    formula = expand(None, "loss", where="generic")
    assert (formula.basis, formula.formal, formula.exit_status) == (None, None, 0)
    assert "not rechecked" in str(formula)


def test_a_claim_file_cannot_name_the_basis():
    assert gate.admitted(earned(proved("so"), Basis.COROLLARY), on_case=False).basis == "asserted"


def test_degenerate_data_has_a_leading_term_for_each_depth(with_coq, capsys):
    assert run(["expand", "--where", "degenerate", "--quantity", "direction_gap", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert [(case["condition"], case["terms"]) for case in record["cases"]] == [
        (
            "depth > 1",
            [{"exponents": ["0", "-1", "1"], "exact": "gamma*w_hat_2", "can_vanish": False}],
        ),
        ("depth = 1", [{"exponents": ["0", "-1"], "exact": "gamma*rho_perp", "can_vanish": True}]),
    ]
    assert record["constants"].keys() == {"gamma", "rho_perp", "w_hat_2"}
    assert (record["basis"], record["theorems"][0]) == ("corollary", "rate_direction")


def test_the_latex_is_the_formula(without_coq):
    assert expand(None, "loss", where="all").latex() == (
        r"\frac{1}{\eta \gamma^{2}} \, \frac{1}{t} + o\left(\frac{1}{t}\right)"
    )


@pytest.mark.parametrize("quantity", ["1/margin_gap", "eta*t*loss - 1/gamma^2", "change(loss)"])
def test_a_quantity_with_no_known_term_has_the_status_3(quantity, without_coq):
    assert expand(None, quantity, where="generic").exit_status == 3


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (None, {}),
        (Problem("1"), {"where": "generic"}),
        (None, {"where": "most"}),
        (None, {"where": "all", "terms": 0}),
    ],
)
def test_expand_takes_either_data_or_a_kind_of_data(problem, options):
    with pytest.raises(InputError):
        expand(problem, "loss", **options)


def test_the_manual_shows_what_is_printed_with_coq(with_coq):
    page = (Path(__file__).parents[2] / "docs" / "guides" / "corollaries.md").read_text("utf-8")
    statement, shown = re.findall(r'\$ verify conjecture "(.*)"\n(.*\n.*\n)', page)[0]
    assert str(conjecture(statement)).startswith(shown)
