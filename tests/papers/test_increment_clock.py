"""Differences that never cancel, against plain subtraction at enough precision."""

import pytest

from verify.model import Horizon
from verify.numbers import ball, precision
from verify.papers.soudry2018.increments.clock import Clock, exp_remainder, log_remainder


def assert_agree(found, expected, digits=40):
    assert found.overlaps(expected)
    assert max(found.rad(), expected.rad()) < abs(expected) * ball(10) ** -digits


@pytest.mark.parametrize("t", [20, 10**7, 10**80])
def test_steps_and_lags_match_a_subtraction(t):
    with precision(50):
        clock = Clock(Horizon(t), 3)
        found = [*clock.steps[1:], *clock.lags[1:], clock.fade_lag(1, 3), clock.fade_lag(2, 3)]
    with precision(300):
        now, after = ([Horizon(u).log(m) for m in (1, 2, 3)] for u in (t, t + 1))
        steps = [b - a for a, b in zip(now, after, strict=True)]
        g = [1 / ball(t), 1 / (t * now[0]), 1 / (t * now[0] * now[1])]
        both = 1 / (after[0] * after[1]) - 1 / (now[0] * now[1]) + (g[1] + g[2]) / now[0] / now[1]
        last = 1 / after[1] - 1 / now[1] + g[2] / now[1]
        lags = [step - slope for step, slope in zip(steps, g, strict=True)]
        for value, expected in zip(found, [*steps, *lags, both, last], strict=True):
            assert_agree(value, expected)


def test_the_lag_keeps_its_digits_at_a_tower():
    tower = Horizon.parse("10^10^100")
    with precision(50 + tower.extra_digits):
        clock = Clock(tower, 2)
        # t²·(log log t)″ = −(1/log t + 1/log² t), and the next term is smaller by 1/t.
        expected = -(1 / tower.log() + 1 / tower.log() ** 2) / 2
        found = clock.lags[2] / clock.monomial(-2)
        assert_agree(found, expected)


@pytest.mark.parametrize("text", ["1", "0.5", "1e-40"])
def test_log_remainder(text):
    with precision(200):
        x = ball(text)
        assert_agree(log_remainder(x), x.log1p() - x)


@pytest.mark.parametrize("text", ["-30", "-1", "-1e-40", "1e-40", "0.99", "1e6"])
def test_exp_remainder(text):
    with precision(200):
        y = ball(text)
        assert_agree(exp_remainder(y), (-y).exp() - 1 + y)
