"""Statements that users will try, each with an answer that was derived on paper."""

from pathlib import Path

import pytest

from verify import InputError, Problem, check, conjecture, replay
from verify.records.coverage import Settings
from verify.runner.search import drawn_problems

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("statement", "where", "survives"),
    [
        ("residual = O(1)", "all", False),
        ("angle_gap = O(1/log(t)^2)", "all", False),
        ("margin_gap = Theta(1/log(t))", "generic", True),
        ("residual = O(log(log(t))/log(log(log(t))))", "degenerate", False),
    ],
)
def test_a_false_statement_gets_a_small_counterexample(statement, where, survives, tmp_path):
    answer = conjecture(statement, where=where, out=tmp_path)
    assert answer.verdict.fails
    assert answer.counterexample.data.size <= 2
    assert answer.survives_perturbation is survives
    assert replay(answer.saved).verdict.fails


@pytest.mark.parametrize(
    ("statement", "where"), [("residual = O(1)", "generic"), ("eta*t*loss -> 1/gamma^2", "all")]
)
def test_a_search_never_says_more_than_supported(statement, where, monkeypatch):
    monkeypatch.setenv("VERIFY_COQC", "none")
    answer = conjecture(statement, where=where, examples=25)
    assert (answer.verdict, answer.cases, answer.counterexample) == ("supported", 25, None)


def test_a_near_tie_is_not_taken_for_a_tie():
    assert conjecture("w[1] = O(1)", Problem("1,0;1.000001,1")).verdict.holds
    assert conjecture("w[1] = O(1)", Problem("1,0;1,1")).verdict.fails


def test_a_coordinate_that_the_data_lacks_is_an_error_but_a_search_skips_such_data():
    with pytest.raises(InputError, match=r"no w\[2\]"):
        conjecture("w[2] = O(1)", Problem("1,0;1,1"))
    assert conjecture("w[2] = O(1)").counterexample.data.dimension >= 3


def test_data_that_is_not_separable_is_inapplicable():
    assert conjecture("loss -> 0", Problem("1;-1")).verdict == "inapplicable"


@pytest.mark.parametrize(
    ("name", "verdict", "figures"),
    [
        ("limit_forgets_the_start", "contradicted", ["0.629678", "1.37727"]),
        ("descent_meets_its_flow", "contradicted", ["0.462098", "0.47424"]),
        ("margin_never_falls", "contradicted", ["falls by"]),
        ("residual_rate", "contradicted", ["t^(1/100)"]),
        ("entropy_dual", "supported", []),
        ("one_row_second_term", "supported", []),
        ("margin_eventually_monotone", "supported", []),
    ],
)
def test_the_worked_examples(name, verdict, figures):
    (result,) = check(EXAMPLES / f"{name}.py", examples=0).claims
    assert result.verdict == verdict
    assert all(figure in result.summary for figure in figures), result.summary


def test_a_search_keeps_to_the_losses_that_its_statement_names():
    drawn = drawn_problems(Settings(), batch_count=1)
    assert {one.problem.loss.name for one in drawn} == {"logistic", "exp"}
