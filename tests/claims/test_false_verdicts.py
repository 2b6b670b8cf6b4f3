"""Statements that a careless ring gets wrong, and a seeded hunt for more."""

import runpy
from functools import cache
from pathlib import Path

import pytest

from verify import Problem, conjecture, expand
from verify.asymptotics import Series, monomial, parse_expression, series
from verify.claims import Case, deciding, holds, leading_term_is
from verify.errors import InternalFault

FLOW = {"data": "1", "step": 1, "loss": "exp", "optimizer": "flow"}
NO_VERDICT = ("inapplicable", "inconclusive")


def verdicts(statement, **problem):
    case = Case(Problem(**problem))
    return {holds(case, statement, rigorous).verdict for rigorous in (False, True)}


@pytest.mark.parametrize(
    ("statement", "problem", "true"),
    [
        ("eventually 2*t^(1+gamma) <= t*t^gamma", {"data": "1,1"}, False),
        ("w[0]^sqrt(2)*w[0]^(-sqrt(2)) -> 1", {"data": "1,0;1,1", "step": 1}, True),
        ("exp(norm) ~ t^(1/gamma)", {"data": "1,1", "step": "1/2"}, True),
        ("loss^sqrt(2) ~ t^(-sqrt(2))", {"data": "1", "step": 1}, True),
        ("t^log(4) - t^(2*log(2)) -> 0", {"data": "1"}, True),
        ("t^log(4)*log(t) = O(t^(2*log(2)))", {"data": "1"}, False),
        ("t^(2*log(2))*log(t) = O(t^log(4))", {"data": "1"}, False),
        # On one row, log(1/loss) = w + exp(−w)/2 + …
        ("eventually log(1/loss)/norm <= gamma", {"data": "1"}, False),
        ("eventually log(1/loss)*norm^(-1) >= gamma", {"data": "1"}, True),
        ("eventually (loss+norm)^2 <= loss^2 + 2*norm*loss + norm^2", {"data": "1,0;1,1"}, True),
        # The limit of w[1] depends on the path, and only the second row moves it: upwards.
        ("eventually sqrt(w[1]) <= log(t)", {"data": "1,0;2,1"}, True),
        ("1/w[1] -> 0", {"data": "1,0;2,1"}, False),
    ],
)
def test_the_right_answer(statement, problem, true):
    assert all(v.holds if true else v.fails for v in verdicts(statement, **problem))


@pytest.mark.parametrize(
    ("statement", "problem", "allowed"),
    [
        # exp(w) = t + 1, so these divide by what is left beside a constant that is really 0.
        ("1/(exp(w[0])-t-1+1/log(t))/log(t) -> 0", FLOW, ("inconclusive", "contradicted")),
        ("1/(exp(w[0])-t-1+1/t)/t -> 0", FLOW, ("inconclusive", "contradicted")),
        ("eventually sqrt(-w[1]) <= log(t)", {"data": "1,0;2,1"}, NO_VERDICT),
        ("(-w[1])^(1/3) = O(1)", {"data": "1,0;2,1"}, NO_VERDICT),
        ("0*log(-w[0]) -> 0", {"data": "1"}, NO_VERDICT),
        ("log(-t) - log(-t) -> 0", {"data": "1"}, NO_VERDICT),
        ("0*log(-w[1]) -> 0", {"data": "1,0;2,1"}, NO_VERDICT),
        ("0/(norm^2 - w[0]^2 - w[1]^2) -> 0", {"data": "1,0;1,1"}, NO_VERDICT),
        ("loss -> 0", {"data": "1", "loss": "1+exp(-u)", "step": "1/4"}, NO_VERDICT),
        # The exponents are equal, but the ring cannot prove it.
        ("t^(1+sqrt(2))*log(t) = O(t^sqrt(3+2*sqrt(2)))", {"data": "1"}, NO_VERDICT),
        ("t^sqrt(3+2*sqrt(2))*log(t) = O(t^(1+sqrt(2)))", {"data": "1"}, NO_VERDICT),
        ("eventually t^sqrt(3+2*sqrt(2)) <= 2*t^(1+sqrt(2))", {"data": "1"}, NO_VERDICT),
        # True, but the terms left out are not small at any horizon within reach.
        ("eventually 1e9 <= log(log(t))", {"data": "1"}, ("inconclusive",)),
        ("eventually abs(log(log(t))-1e9) <= log(log(t))-1e9", {"data": "1"}, ("inconclusive",)),
        ("1/(1-1/log(t)) + 1e4000/log(t)^9 -> 2", {"data": "1"}, ("inconclusive",)),
    ],
)
def test_no_verdict_that_is_not_earned(statement, problem, allowed):
    assert verdicts(statement, **problem) <= set(allowed)


def test_a_search_finds_what_a_denominator_hid():
    answer = conjecture("eventually log(1/loss)/norm <= gamma")
    assert (answer.verdict, answer.counterexample.data.rows) == ("contradicted", ((1,),))


@pytest.mark.parametrize(
    ("right", "shown"),
    [
        ("3-1", "(3-1)"),
        ("-t", "(-t)"),
        ("(1+t)*2 + 1", "((1+t)*2 + 1)"),
        ("1e-3*(1+t)^-2", "1e-3*(1+t)^-2"),
        ("eta - 1", "(eta - 1)"),
    ],
)
def test_a_difference_is_printed_with_its_brackets(right, shown):
    assert str(parse_expression("t") - parse_expression(right)) == f"t - {shown}"


def test_an_expansion_names_a_proviso_that_the_trajectory_cannot_clear():
    found = expand(Problem(**FLOW), "1/(exp(w[0])-t-1+1/t)")
    assert found.confirmation.outcome == "undecided"
    assert any("holds only if" in notice for notice in found.notices)
    assert not expand(Problem("1,0;2,1"), "1/w[1]").notices
    assert expand(Problem("1,0;2,1"), "1/w[1]", check=False).notices


class TestASabotagedRingGivesNoVerdict:
    def outcome(self, statement, data="1,1"):
        try:
            return holds(Case(Problem(data)), statement, rigorous=True).verdict
        except InternalFault:
            return "fault"

    @pytest.mark.parametrize(
        "statement",
        [
            "eventually 2*t^log(4) <= t^(2*log(2))",
            "eventually 2*t^(2*log(2)) <= t^log(4)",
            "eventually 2*norm^log(4) <= norm^(2*log(2))",
            "eventually 2*norm^(2*log(2)) <= norm^log(4)",
            "t^log(4)*log(log(log(t))) = O(t^(2*log(2)))",
            "t^(2*log(2))*log(log(log(t))) = O(t^log(4))",
        ],
    )
    def test_exponents_that_never_merge(self, statement, monkeypatch):
        monkeypatch.setattr(monomial.Irrational, "_as_rational", lambda self: None)
        monkeypatch.setattr(monomial, "envelope", lambda left, right: None)
        assert self.outcome(statement) not in ("supported", "certified")

    def test_a_wrong_coefficient(self, monkeypatch):
        monkeypatch.setattr(series, "_exponential", lambda x: series.c.exp(-x))
        assert self.outcome("eventually exp(1) <= 1") == "fault"

    def test_a_wrong_reading_of_the_sign(self, monkeypatch):
        monkeypatch.setattr(deciding, "_is_positive", lambda x, question: bool(x < 0))
        assert self.outcome("eventually norm <= loss") == "fault"

    def test_a_wrong_reading_of_the_order(self, monkeypatch):
        monkeypatch.setattr(deciding, "exceeds", lambda *_, **__: False)
        assert self.outcome("norm = O(1)") == "inconclusive"

    def test_a_remainder_that_is_too_small(self, monkeypatch):
        monkeypatch.setattr(Series, "log", lambda self: Series.order(monomial.Monomial(-1)))
        assert self.outcome("log(2+1/t) -> 0") == "inconclusive"
        assert leading_term_is(Case(Problem("1")), "log(2+1/t)", (), 0).verdict == "inconclusive"


@cache
def hunter():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "false_verdicts.py"))


def test_generated_statements_get_no_false_verdict():
    counts = hunter()["hunt"](300, seed=2018)
    assert counts["FALSE"] == counts["FAULT"] == 0
    assert counts["refused"] > 10
    assert hunter()["decided_share"](counts) >= 0.85
