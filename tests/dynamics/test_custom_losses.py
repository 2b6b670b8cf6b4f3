"""Losses with minima, bumps, steps and kinks, against closed forms and independent witnesses."""

import importlib.util
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from flint import acb, arb

from verify import Horizon, Inconclusive, Problem, iterate
from verify.dynamics import Trajectory
from verify.dynamics.panels import gaps
from verify.losses import as_loss
from verify.losses.formulas.boxes import Boxed
from verify.numbers import precision

FAR = "10^10^100"
LOGISTIC = "log(1+exp(-u))"

_spec = importlib.util.spec_from_file_location(
    "custom_losses", Path(__file__).parents[2] / "benchmarks" / "custom_losses.py"
)
generated = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(generated)


def test_a_squared_loss_keeps_moving_after_its_float_weight_is_zero(distance):
    (found,) = iterate(Problem("1", "(1-u)^2", "1/10"), 1000)
    with precision(150):
        assert distance(found.w, [1 - mpmath.mpf("0.8") ** 1000]) <= found.error < 1e-30


@pytest.mark.parametrize("t", [10**8, 10**9, FAR])
def test_a_squared_loss_on_badly_scaled_rows(t, distance):
    (found,) = iterate(Problem("1,0;0,1/1000", "(1-u)^2", "1/5"), t)
    with precision(200):
        left = (1 - mpmath.mpf(4) / 10**7) ** t if t != FAR else 0
        assert distance(found.w, [1, 1000 * (1 - left)]) <= found.error < 1e-27


def test_weights_of_both_signs_settle_on_least_squares(distance):
    # The normal equations are 11a + 2b = 5 and 2a + 6b = 0.
    found = Trajectory(Problem("1,1;1,-2;3,1", "(1-u)^2")).at(FAR)
    with precision(60):
        assert distance(found.w, [mpmath.mpf(15) / 31, mpmath.mpf(-5) / 31]) <= found.error < 1e-30


def test_a_steep_step_between_two_nodes(distance):
    (found,) = iterate(Problem("1", f"{LOGISTIC}-tanh(1e4*(u-9))/1e9", 1), 20_000)
    assert distance(found.w, ["9.9032818725118922830680806167085"]) < 1e-31


def bump_trial(centre, decades, power, optimizer):
    """A bump of width 1e-4, with a pull of about 10^−decades, a little before the horizon."""
    bump = generated.Term(
        f"+1e-{decades + 4}*exp(-(1e4*(u-{centre}))^{power})",
        lambda u: (
            power
            * (x := 10**4 * (u - centre)) ** (power - 1)
            * (-(x**power)).exp()
            / arb(10) ** decades
        ),
        Fraction(centre),
        Fraction(1, 10**4),
    )
    problem = Problem("1", LOGISTIC + bump.text, 1, optimizer=optimizer)
    t = Horizon.near((centre + 1) / 2.302585)
    return generated.Trial("far", (generated.TAILS[0], bump), problem, t, 15)


@pytest.mark.parametrize(
    "trial", [bump_trial(50, 24, 2, "flow"), bump_trial(1000, 436, 2, "gd")], ids=["50", "1000"]
)
def test_a_far_bump_that_leaves_no_trace_at_the_nodes(trial, monkeypatch):
    assert generated.outcome(trial) == ("right", True)
    monkeypatch.setattr(gaps, "require_no_hidden_features", lambda *_: None)
    assert generated.outcome(trial) == ("wrong", True)


def test_a_far_bump_can_stop_the_path_for_good():
    problem = Problem("1", f"{LOGISTIC}+exp(-(1e3*(u-50))^2)/1e9", 1)
    (margin,) = Trajectory(problem, 12).at(FAR).balls()
    with precision(40):
        assert 49.99 < margin < 50
        assert problem.loss.weight(margin.lower()) > 0 > problem.loss.weight(margin.upper())


def test_a_feature_too_sharp_for_floats_is_refused_by_name():
    problem = Problem("1", f"{LOGISTIC}+1e-60*exp(-(1e30*(u-50))^2)", 1, optimizer="flow")
    with pytest.raises(Inconclusive, match="too sharply near u = 50"):
        Trajectory(problem, 12).at("1e30")


def test_a_force_that_floats_cannot_see_at_all(distance):
    # With d = 1 − u, the flow has 1/d² = 1/d(0)² + 8ηt.
    problem = Problem("1", "(1-u)^4", "1/8", [1 - Fraction(1, 10**25)], "flow")
    found = Trajectory(problem).at("1e25")
    with precision(100):
        assert distance(found.w, [1 - mpmath.mpf(10**50 + 10**25) ** -0.5]) <= found.error


def test_a_flat_saddle_is_not_mistaken_for_rest(monkeypatch):
    monkeypatch.setattr("verify.dynamics.panels.budget._PANEL_WORK", 0)  # It gives up sooner.
    # With d = u − 1, the flow has 1/d = 1e45 − t, so at t = 1e45 − 1 it has moved by 1.
    problem = Problem("1", "(1-u)^3", "1/3", [1 + Fraction(1, 10**45)], "flow")
    with pytest.raises(Inconclusive, match="too sharply near u = 1"):
        Trajectory(problem).at(10**45 - 1)


def test_the_start_of_the_tail_is_proved_and_not_sampled():
    assert as_loss(f"{LOGISTIC}+exp(-1010-(10*(u-1000))^2)").tail_start(18) > 1000


def test_floats_do_not_pass_off_cancellation_as_a_weight():
    loss = as_loss(f"{LOGISTIC}+1e30*u*(sin(u)^2+cos(u)^2-1)")
    u = np.linspace(-3, 20, 24)
    assert loss.log_weight(u) == pytest.approx(-np.logaddexp(0, u), abs=1e-10)


def test_a_weight_keeps_its_digits_next_to_a_flat_minimum():
    with precision(30):
        weight = as_loss("(1-u)^4").weight(1 - arb(2) ** -80)
        assert abs(weight * arb(2) ** 238 - 1) < 1e-28


@pytest.mark.parametrize(
    ("loss", "centre", "analytic"),
    [
        ("tanh(100*(u-9))", 5, True),
        ("tanh(100*(u-9))", 13, True),
        ("tanh(100*(u-9))", 9, False),
        ("sqrt((u-9)^2+1e-20)", 13, True),
        ("sqrt((u-9)^2+1e-20)", 9, False),
        (f"{LOGISTIC}^2*(2+sin(u))", 5, True),
    ],
)
def test_a_box_has_an_enclosure_only_where_the_loss_is_analytic(loss, centre, analytic):
    loss = as_loss(loss)
    with precision(30):
        box = Boxed.variable(acb(arb(centre, 0.5), arb(0.25, 0.25)))
        sizes = [term(box).log_size() for term in loss.weight_terms(1)]
        assert all(size < np.inf for size in sizes) == analytic
        assert not analytic or abs(loss.weight(arb(centre))).log() < np.logaddexp.reduce(sizes)


@pytest.mark.parametrize("number", [n for n in range(64) if n % 8 < 4])
def test_generated_runs_are_right(number):
    assert generated.outcome(generated.draw(number))[0] == "right"


@pytest.mark.parametrize("number", range(4))
def test_the_witnesses_reject_a_slightly_longer_step(number, monkeypatch):
    trial = replace(bump_trial(6, 9, 2, generated.OPTIMIZERS[number]), kind="near", t=Horizon(99))

    def longer(problem, *rest):
        return iterate(problem.replace(step="1.0000000000001"), *rest)

    monkeypatch.setattr(generated, "iterate", longer)
    assert generated.outcome(trial)[0] == "wrong"
