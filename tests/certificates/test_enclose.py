import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.certificates import enclose
from verify.datasets import load, strategies
from verify.dynamics import Trajectory, reference_iterate
from verify.errors import Inconclusive
from verify.model import Problem
from verify.numbers import ball, norm, precision

CASES = json.loads((Path(__file__).parents[1] / "reference/iterates.json").read_text())["cases"]
SMALL = [case for case in CASES if len(case.get("rows", "")) in range(1, 10)]


def assert_holds(found, w, digits, doubt):
    with precision(500):
        distance = norm(ball(x) - ball(y) for x, y in zip(found.w, w, strict=True))
        assert distance <= ball(found.error) + ball(doubt)
        assert ball(found.error) < ball(Fraction(1, 10**digits))


@pytest.mark.parametrize("case", SMALL, ids=lambda case: case["name"])
def test_the_reference_iterates_are_enclosed(case):
    problem = Problem(case["rows"], case["loss"], case["eta"], case["w0"])
    doubt = Fraction(len(case["w"]), 10 ** case["digits_trusted"])
    assert_holds(enclose(problem, case["t"]), map(Fraction, case["w"]), 30, doubt)


@pytest.mark.parametrize("t", [0, 1, 129, 1500])
@pytest.mark.parametrize(
    "problem",
    [
        Problem("1,1;1,-2;3,1", "exp", init="1/3,-1"),
        Problem("1,1;1,-2;3,1", step=10),
        Problem("1,0;0,1;0,1;0,-1;0,0"),
    ],
    ids=["exp", "step past the bound", "not separable"],
)
def test_the_plain_loop_is_enclosed(problem, t):
    assert_holds(enclose(problem, t), reference_iterate(problem, t, 80), 30, Fraction(1, 10**79))


@settings(max_examples=12)
@given(strategies.problems(max_rows=6), st.sampled_from(["3000", "1e12", "1e1000", "10^10^20"]))
def test_no_more_precise_iterate_is_outside_an_enclosure(problem, t):
    finer = Trajectory(problem, 40).at(t)
    assert_holds(enclose(problem, t, 12), finer.w, 12, finer.error)


def test_the_furthest_horizon_costs_no_extra_digits(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "verify.certificates.enclosure.Trajectory",
        lambda problem, digits: asked.append(digits) or Trajectory(problem, digits),
    )
    assert enclose(Problem(load("rotated-depth-3")), "10^10^300", 20).error < 1e-20
    assert max(asked) < 30


def test_data_that_is_not_separable_is_enclosed_up_to_a_stated_limit():
    problem = Problem(load("not-separable"), "exp")
    finer = Trajectory(problem, 50).at("1e200")
    assert_holds(enclose(problem, "1e200"), finer.w, 30, finer.error)
    with pytest.raises(Inconclusive, match="not separable"):
        enclose(problem, "10^10^100")
