"""A run that fails or is interrupted still gives the iterates that it had reached."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from verify import Diverged, Problem, iterate
from verify.cli import run
from verify.dynamics import Trajectory

DIVERGING = ["iterate", "--rows=1;-2", "--loss=exp", "--step=50", "--at=1", "--at=2", "--at=3"]


def second_iterate():
    """w moves by 50·(exp(−w) − 2·exp(2w)), from w(1) = −50."""
    return -50 + 50 * (mpmath.exp(50) - 2 * mpmath.exp(-100))


@pytest.mark.parametrize("rigorous", [False, True])
def test_the_error_carries_the_iterates_in_the_order_asked(rigorous):
    with pytest.raises(Diverged) as failure:
        iterate(Problem("1;-2", "exp", 50), [3, 2, 1], rigorous=rigorous, quantity="2*w[0]")
    second, first = reached = failure.value.iterates
    with mpmath.workdps(90):
        assert abs(second.w[0] - second_iterate()) <= second.error < 1e-30
    assert abs(first.w[0] + 50) <= first.error < 1e-30
    assert float(reached.values["2*w[0]"][1]) == -100


def test_the_command_prints_them_with_the_message_and_the_status(capsys):
    assert run(DIVERGING) == 2
    printed = capsys.readouterr()
    assert [line[:5] for line in printed.out.splitlines() if line[:2] == "t "] == ["t = 1", "t = 2"]
    assert "diverge" in printed.err
    assert run([*DIVERGING, "--json"]) == 2
    answer = json.loads(capsys.readouterr().out)
    assert (answer["status"], "diverge" in answer["error"]) == (2, True)
    assert [entry["t"] for entry in answer["iterates"]] == ["1", "2"]
    assert Fraction(answer["iterates"][0]["w"][0]) == -50


@pytest.mark.parametrize("last", [1000, 1_000_000], ids=["balls", "floats"])
def test_a_rule_that_takes_every_step_keeps_them_too(last):
    def tripling(w, objective):
        while True:
            yield (w := 3 * w + 1)

    with pytest.raises(Diverged) as failure:
        iterate(Problem("1", optimizer=tripling), [5, last])
    assert [one.w[0] for one in failure.value.iterates] == [(3**5 - 1) // 2]


@pytest.mark.parametrize("last", [2000, 1_000_000])
def test_a_rule_that_divides_0_by_0_is_not_told_to_take_a_smaller_step(last):
    def normalised(w, objective):
        while True:
            pull = np.array(objective.gradient(w), dtype=float)
            yield (w := w - pull / np.abs(pull))

    with pytest.raises(Diverged, match="divide by 0 once the gradient underflows") as failure:
        iterate(Problem("1", optimizer=normalised), [3, last])
    assert "smaller step" not in str(failure.value)
    assert [one.w[0] for one in failure.value.iterates] == [3]


def test_with_none_reached_there_is_only_the_error(capsys):
    assert run([*DIVERGING[:4], "--at=3"]) == 2
    assert not capsys.readouterr().out


def test_an_interrupted_run_prints_what_it_had(capsys, monkeypatch):
    at = Trajectory.at

    def interrupted(path, t):
        if t.steps > 1:
            raise KeyboardInterrupt
        return at(path, t)

    monkeypatch.setattr(Trajectory, "at", interrupted)
    assert run([*DIVERGING, "--json"]) == 130
    answer = json.loads(capsys.readouterr().out)
    assert [Fraction(entry["w"][0]) for entry in answer["iterates"]] == [-50]
