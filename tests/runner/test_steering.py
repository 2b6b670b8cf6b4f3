"""The search attacks an inequality's constant.

At depth 1, margin_gap·log t tends to γ·(H + log max p), where p is the dual scaled to sum 1 and H
is its entropy. Over N rows the bracket is at most W((N − 1)/e), for Lambert's W. That is below
log N, and above log 2 from N = 5 on.
"""

import math

import mpmath
import pytest

from verify import Problem, conjecture
from verify.quantities import parse_condition, parse_statement
from verify.runner.gauges import gauges_for, has_idle_side
from verify.runner.restriction import Restriction
from verify.runner.steering import Climb

GAP = "eventually margin_gap <= gamma*log({})/log(t)"


def climbed(text, effort, *assumed, seed=0, **given):
    statement = parse_statement(text)
    kept = Restriction(given, list(map(parse_condition, assumed)), statement)
    climb = Climb(gauges_for(statement)[0], kept.posed, seed, effort)
    return list(climb.proposals(lambda problem: False)), climb.readings


def test_a_constant_that_only_larger_data_breaks():
    answer = conjecture(GAP.format(2), examples=30)
    assert answer.verdict.fails
    assert answer.counterexample.data.size >= 5
    assert answer.closest is None


@pytest.mark.parametrize(("rows", "breaks"), [(5, True), (4, False)])
def test_the_climb_finds_the_fewest_rows_that_break_it(rows, breaks):
    # W(4/e) = 0.718 is within 4% of log 2, and no start of the climb gets that far.
    _, readings = climbed(GAP.format(2), 180, f"N <= {rows}")
    assert any(x > 1 for x in readings.values() if x) == breaks


def test_a_true_bound_has_its_closest_approach():
    answer = conjecture(GAP.format("N"), assume="N >= 2", examples=20)
    assert answer.verdict == "supported"
    size, found = answer.closest.problem.data.size, answer.to_json()
    best = float(mpmath.lambertw((size - 1) / math.e).real) / math.log(size)
    assert 0.9 * best < float(found["closest"]["ratio"]) <= best
    assert found["closest"]["t"] is None
    assert found["sizes"]["rows"] == [2, 36]


def test_one_row_breaks_it_from_a_start_off_its_span():
    broken = conjecture(GAP.format("N"), examples=30).counterexample
    assert broken.data.size == 1 < broken.data.dimension
    assert any(broken.init)


def test_the_closest_approach_on_given_data():
    # The dual is (1, 1/4), so the bracket is log(4)/5.
    found = conjecture(GAP.format(2), Problem("1,0;0,2")).closest
    assert (5 * found.ratio).contains(2)
    assert found.t is None


def test_a_side_that_is_always_zero_is_avoided():
    statement = parse_statement("margin_gap = Theta(1/log(t))")
    assert has_idle_side(statement, Problem("1,0;0,1"))
    assert not has_idle_side(statement, Problem("1,0;2,1"))
    assert conjecture(str(statement), where="generic").counterexample.data.size == 2


def test_early_steps_lead_to_a_constant_that_is_nearly_right():
    # From 0, ‖w(1)‖ = η·‖Σ x‖/2, which is η·N·R/2 on equal rows. Later steps are shorter.
    bound = "always norm <= {}*eta*t*R"
    _, readings = climbed(bound.format("N/2"), 20, init="0", loss="logistic")
    assert 0.999 < max(readings.values()) <= 1
    proposed, readings = climbed(bound.format(15), 40, init="0", loss="logistic")
    assert any(readings[p] > 1 and p.data.size > 30 for p in proposed)


def test_a_climb_finds_what_none_of_its_starts_has():
    proposed, readings = climbed("always loss <= 1000*N", 30, "N <= 2", loss="logistic")
    assert max(list(readings.values())[:12]) < 0.1
    assert any(readings[p] > 1 for p in proposed)
    assert all(p.data.size <= 2 and p.step_inside_bound for p in readings)


@pytest.mark.parametrize(("limit", "breaks"), [("8.5", True), ("8", False)])
def test_the_climb_goes_to_the_edge_of_the_users_steps(limit, breaks):
    # By the descent lemma the logistic loss falls up to η = 8/σ², and no further on opposite rows.
    assumed = f"eta <= {limit}/sigma_max^2"
    _, readings = climbed("always decreasing(loss)", 60, assumed, loss="logistic")
    assert any(x > 1 for x in readings.values() if x) == breaks


def test_the_seed_fixes_the_effort():
    one, again, other = (climbed("always loss <= N", 24, seed=k)[1] for k in (0, 0, 1))
    assert list(one.items()) == list(again.items()) != list(other.items())


@pytest.mark.parametrize(("loss", "verdict"), [("exp", "supported"), ("logistic", "refuted")])
def test_the_gradient_dominates_only_the_exponential_loss(loss, verdict):
    answer = conjecture("always grad_norm >= gamma*loss", keep_to={"loss": loss}, examples=5)
    assert answer.verdict == verdict
    assert answer.closest.tight if loss == "exp" else str(answer.at) == "1"
