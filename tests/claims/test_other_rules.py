"""Statements, searches, claim files and certificates under other rules and objectives."""

import json
from fractions import Fraction

import pytest

from verify import InputError, Problem, certify, conjecture, fuzz, replay
from verify.claims import Case, holds, limit, residual_limit
from verify.cli import run
from verify.dynamics import Trajectory
from verify.numbers import ball, precision
from verify.runner.restriction import Restriction

PAIR, TIED = "1,1;1,-2", "1,0;1,1"
NGD = {"loss": "exp", "step": "1/10", "optimizer": "ngd"}


@pytest.mark.parametrize(
    ("data", "options", "true", "false"),
    [
        (PAIR, NGD, "margin_gap = O(1/t)", "margin_gap = o(1/t)"),
        (TIED, NGD, "direction_gap = O(log(t)/t)", "direction_gap = O(1/t)"),
        (TIED, NGD, "loss ~ exp(-t/10)", "loss = O(exp(-t/9))"),
        (PAIR, NGD, "residual = O(1)", "norm = O(log(t))"),
        (PAIR, {"optimizer": "normalized"}, "margin_gap = O(1/sqrt(t))", "margin_gap = O(1/t)"),
        ("1,0;0,2", {"optimizer": "unit-gradient"}, "norm ~ eta*t", "norm ~ eta*gamma*t"),
        (PAIR, {"schedule": "-1/2"}, "loss ~ 1/(2*eta*sqrt(t))", "loss = O(1/t)"),
        (PAIR, {"schedule": -1}, "norm ~ log(log(t))", "norm = Omega(log(t))"),
        (PAIR, {"optimizer": "nesterov"}, "loss ~ 1/(10*eta*t)", "loss ~ 1/(eta*t)"),
        ("1,1;1,-1", {"weights": "2,1"}, "w[1] -> log(2)/2", "w[1] -> 0"),
        ("1,2;1,6", {"optimizer": "adagrad", "step": 1}, "loss = O(1/t)", "direction_gap -> 0"),
    ],
)
def test_a_statement_holds_and_its_neighbour_fails(data, options, true, false):
    problem = Problem(data, **options)
    answers = [conjecture(statement, problem) for statement in (true, false)]
    # No certificate covers these problems, so neither verdict may be stronger.
    assert [x.verdict for x in answers] == ["supported", "contradicted"]


@pytest.mark.parametrize(
    "options",
    [
        {"weight_decay": "1e-30"},
        {"schedule": -2},
        {"optimizer": "sign"},
        {"optimizer": "ngd", "step": "6/5"},
    ],
)
@pytest.mark.parametrize("statement", ["norm = O(1)", "norm ~ log(t)"])
def test_plain_descents_expansion_decides_nothing_for_another_rule(statement, options):
    assert conjecture(statement, Problem(PAIR, **options)).verdict == "inapplicable"


@pytest.mark.parametrize("statement", ["w[1] -> 0", "eventually abs(w[1]) - w[1] <= 1"])
def test_a_run_on_a_cycle_below_the_threshold_gets_no_verdict(statement):
    # w[1] is positive at every even t, where the second statement holds, and near −3 in between.
    caught = Problem("1,1;1,-1;1,10;1,-10", "exp", "1/2", "0,2", "ngd", weights="1000,1000,1,1")
    assert conjecture(statement, caught).verdict == "inconclusive"
    assert conjecture(statement, caught.replace(init="0,1/10")).verdict == "supported"


def test_a_verdict_says_what_the_rule_changes():
    assert "‖w − ŵ·(1/10)·t‖" in holds(Case(Problem(PAIR, **NGD)), "residual = O(1)").summary
    adagrad = Case(Problem("1,2;1,6", optimizer="adagrad"))
    assert "as measured at" in holds(adagrad, "norm = O(log(t))").summary


def test_a_small_power_of_t_that_has_not_faded_by_the_last_horizon_is_no_fault():
    statement = "eventually residual^(sqrt(2)*sqrt(3))/residual^sqrt(6) <= 1/t^(1/100)"
    assert not holds(Case(Problem(TIED, optimizer="normalized")), statement).verdict.holds


@pytest.mark.parametrize("rule", ["ngd", "normalized", "adagrad"])
def test_no_horizon_lies_past_the_rules_reach(rule, monkeypatch):
    asked, at = [], Trajectory.at
    monkeypatch.setattr(Trajectory, "at", lambda self, t: asked.append(t) or at(self, t))
    case = Case(Problem(TIED, optimizer=rule))
    # The first is true, but at no horizon within reach, so every horizon is tried.
    assert holds(case, "eventually 1e300 <= w[1]").verdict == "inconclusive"
    limit(lambda t: case.value("direction_gap", t), case)
    assert max(asked) <= case.trajectory.reach


def test_the_limit_of_the_residual_is_taken_against_the_rules_clock():
    along, across = residual_limit(Case(Problem(PAIR, init="3,0", **NGD)))
    with precision(40):
        assert abs(along - 3) + abs(across + ball(2).log() / 3) < 1e-28


class TestASearchKeepsToItsSettings:
    def test_the_same_statement_fails_for_descent_and_holds_for_ngd(self):
        statement = "margin_gap = O(1/t)"
        assert conjecture(statement, examples=6).verdict == "contradicted"
        found = conjecture(statement, examples=6, keep_to={"optimizer": "ngd", "loss": "exp"})
        assert (found.verdict, found.cases) == ("supported", 6)
        assert "below the stability threshold" in found.statement

    def test_a_counterexample_has_them_and_replays(self, tmp_path):
        found = conjecture("direction_gap = O(1/t)", keep_to=NGD, out=tmp_path)
        broken = found.counterexample
        assert broken == Problem(broken.data, init=broken.init, **NGD)
        assert Case(broken).geometry.depth == 2
        assert replay(found.saved).verdict == "contradicted"

    def test_on_the_command_line(self, capsys):
        assert run(["conjecture", "loss = O(1/t)", "--schedule=-1/2", "--mean", "--json"]) == 1
        broken = json.loads(capsys.readouterr().out)["counterexample"]
        assert broken["schedule"] == "-1/2"

    def test_a_step_past_the_threshold_leaves_a_dataset_out(self):
        kept = Restriction({"optimizer": "ngd", "step": "3/2"})
        assert kept.posed(Problem(PAIR)) is None
        assert kept.posed(Problem("1,1;1,-1")).step == Fraction(3, 2)

    @pytest.mark.parametrize("kept", [{"weight_decay": 1}, {"optimizer": "adam"}, {"schedule": -2}])
    def test_settings_with_no_expansion_are_not_searched(self, kept):
        found = conjecture("norm = O(1)", keep_to=kept)
        assert (found.verdict, found.cases) == ("inapplicable", 0)

    def test_bad_settings_are_refused(self):
        with pytest.raises(InputError, match='cannot keep to "weights"'):
            conjecture("norm = O(1)", keep_to={"weights": "1,2"})
        with pytest.raises(InputError, match="is for a search"):
            conjecture("norm = O(1)", Problem(PAIR), keep_to=NGD)


CLAIM = """
from verify.claims import Claim, holds, separable
from verify.datasets import strategies

search = strategies.problems("generic", max_rows=3, optimizer="ngd", weighted=True)
claim = Claim("own-rate", assumes=[separable], search=search)


@claim.check
def the_rate_holds(case):
    return holds(case, "{}")
"""


@pytest.mark.parametrize(
    ("statement", "verdict"), [("norm = Theta(t)", "supported"), ("norm = o(t)", "contradicted")]
)
def test_a_claim_file_is_fuzzed_under_its_own_rule(statement, verdict, tmp_path):
    (file := tmp_path / "own.py").write_text(CLAIM.format(statement))
    found = fuzz([file], examples=5, jobs=1, shrink_seconds=1, out=tmp_path / "out")
    assert found.claims[0].verdict == verdict


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"schedule": "-1/2"}, "a schedule"),
        ({"weight_decay": "1e-30"}, "weight decay"),
        ({"weights": "1,2"}, "weights"),
        ({"shifts": "0,1"}, "shifts"),
        ({"mean": True}, "a mean loss"),
        *(({"optimizer": x}, x) for x in ("ngd", "unit-gradient", "adagrad", "mirror")),
        ({"optimizer": "nesterov"}, "Nesterov"),
    ],
)
def test_certify_refuses_what_the_checker_does_not_know(options, named):
    found = certify(Problem(TIED, **options))
    assert (found.verdict, found.certificate) == ("inapplicable", None)
    assert named in found.reason


def test_temperatures_are_certified_as_the_rows_that_they_scale():
    found = certify(Problem(TIED, step="1/5", temperatures="1,2"))
    assert found.verdict == "certified"
    assert found.certificate.centre == certify(Problem("1,0;2,2", step="1/5")).certificate.centre
