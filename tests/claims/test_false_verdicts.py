"""Statements that a careless ring gets wrong, and a seeded hunt for more."""

import runpy
from functools import cache
from pathlib import Path

import pytest
from flint import arb

from verify import Problem, conjecture, expand, load
from verify.claims import Case, deciding, holds, leading_term_is
from verify.errors import InternalFault
from verify.quantities import parse_expression
from verify.series import monomial, series
from verify.series.series import Series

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


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("direction_gap -> 0", {"data": "1,0;1,1", "init": "0,1000"}),
        ("w[1] = Omega(1)", {"data": "1,0;1,1000", "init": "0,1"}),
        ("abs(w[2]-10) = Omega(1)", {"data": "1,0,0;1,1,0;1,1,1"}),
        ("abs(w[1]-1000) = O(w[1])", {"data": "1,0;1,1"}),
        ("eventually abs(loss-1e-500) <= 1e-500", {"data": "1,0;0,1"}),
        (
            "grad_norm*margin_gap*(1-1/t^(1/100))"
            "/(margin_gap*grad_norm+(t+1)*loss-loss*(t+1)) -> 1",
            {"data": "1,0;2,1"},
        ),
        # The run stops for ever at the loss's local minimum, near u = 2.9.
        ("loss = Omega(1)", {"data": "1", "step": "1/10", "loss": "exp(-u)+exp(-(u-5)^2)"}),
    ],
)
def test_a_true_statement_that_has_not_set_in_is_no_fault_and_does_not_fail(statement, problem):
    assert not any(verdict.fails for verdict in verdicts(statement, **problem))


@pytest.mark.parametrize("options", [{"step": "1/10", "init": "0,0,20,1"}, {"step": 30}])
def test_a_constant_is_not_measured_sharply_on_a_level_that_has_not_settled(options):
    # Only the last row moves w[3], and only upwards. So its limit is at least w[3](1).
    case = Case(Problem("1,0,0,0;1,1,0,0;1,1,1,0;1,1,2,1", **options))
    found = expand(case.problem, "w[3]", terms=1).confirmation
    assert not found.coefficients[0] < case.w(1)[3]
    assert not leading_term_is(case, "w[3]", [0], arb(0.978, 1e-3)).verdict.holds


def test_the_sixth_logarithm_may_bound_a_side_though_it_is_still_negative():
    assert conjecture("w[5] = o(log(t))", Problem(load("depth-6"))).verdict == "certified"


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


def test_generated_statements_get_no_false_verdict_under_other_rules():
    counts = hunter()["hunt"](150, seed=2018, among=hunter()["RULES"])
    assert counts["FALSE"] == counts["FAULT"] == 0
    assert counts["refused"] > 5
    assert hunter()["decided_share"](counts) >= 0.75
