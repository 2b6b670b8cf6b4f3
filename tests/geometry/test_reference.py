"""The solver and the constants against values that separate programs computed."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb

from verify.geometry import Geometry, NotSeparable, constants, solve
from verify.model import Dataset
from verify.numbers import ball, precision, rational, vector

TESTS = Path(__file__).parents[1]
SMALL = json.loads((TESTS / "reference/geometry.json").read_text())["cases"]
REAL = json.loads((TESTS / "reference/real-data.json").read_text())["cases"]


def agrees(value, text, digits):
    """Whether a value is within one unit in the last of the digits that the text gives."""
    if text == "0":
        return abs(ball(value)) < arb(10) ** -60
    return abs(ball(value) / arb(text) - 1) < arb(10) ** (1 - digits)


@pytest.mark.parametrize("case", SMALL, ids=lambda case: case["name"])
def test_small_case(case):
    result = solve(Dataset.from_rows(case["rows"]))
    if not case["separable"]:
        assert isinstance(result, NotSeparable)
        assert (result.kind, list(result.core)) == (case["kind"], case["core"])
        return
    assert result.depth == case["depth"]
    assert result.dual_unique == case["dual_unique"]
    assert result.supports_span_data == case["supports_span_data"]
    for level, expected in zip(result.levels, case["levels"], strict=True):
        assert level.w_hat == vector(expected["w_hat"])
        for key in ("positive", "zero", "slack"):
            assert list(getattr(level, key)) == expected[key]
        assert (level.rank, level.dual_unique) == (expected["rank"], expected["dual_unique"])
        if level.dual_unique:
            assert level.alpha == vector(expected["alpha"])
    found = constants(result, Fraction(1, 10), 30)
    with precision(50):
        for value, text in zip(found.w_tilde, case["residual_on_support_span"], strict=True):
            assert agrees(value, text, 30)
    if "w_check" in case:
        expected = {key: vector(value) for key, value in case["w_check"].items()}
        assert {f"{k},{m}": value for (k, m), value in found.w_check.items()} == expected
    if "kappa" in case:
        with precision(50):
            exact = isinstance(found.kappa, Fraction) and found.kappa == rational(case["kappa"])
            assert exact or (not result.dual_unique and agrees(found.kappa, case["kappa"], 30))


def read(file, intercept):
    _, *lines = csv.reader((TESTS / "data" / file).read_text().splitlines())
    positive = max(line[-1] for line in lines)
    signs = [1 if line[-1] == positive else -1 for line in lines]
    points = [vector(line[:-1] + ["1"] * intercept) for line in lines]
    return Dataset.from_rows([y * v for v in x] for x, y in zip(points, signs, strict=True))


@pytest.mark.parametrize("case", REAL, ids=lambda case: f"{case['file']}-{case['intercept']}")
def test_real_case(case):
    result = solve(read(case["file"], case["intercept"]))
    assert isinstance(result, Geometry) == case["separable"]
    if case["separable"]:
        (level,) = result.levels
        assert (list(level.positive), list(level.zero)) == (case["support"], case["zero"])
        assert result.dual_unique == case["dual_unique"]
        assert (result.support_rank, result.data_rank) == (case["support_rank"], case["data_rank"])
        with precision(50):
            assert agrees(result.margin(), case["margin"], 25)
            assert agrees(level.theta, case["theta"], 12)
        assert all(x.rad() < 1e-30 for x in constants(result).w_tilde)
