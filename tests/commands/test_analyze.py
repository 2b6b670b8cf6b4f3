"""``analyze`` and ``datasets``, through their JSON."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb

from verify import Optimizer, Problem, analyze
from verify.cli import run
from verify.numbers import precision, vector

TESTS = Path(__file__).parents[1]
CASES = json.loads((TESTS / "reference/geometry.json").read_text())["cases"]


@pytest.fixture
def answer(capsys):
    def call(*arguments):
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def near(texts, expected, places):
    with precision(60):
        return all(
            abs(arb(x) - arb(y)) < arb(10) ** -places for x, y in zip(texts, expected, strict=True)
        )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_case(answer, case):
    rows = ";".join(map(",".join, case["rows"]))
    found = answer("analyze", f"--rows={rows}", "--loss", "exp", "--step", "1/10")
    for key in ("separable", "depth", "dual_unique", "w_check", "kind", "core"):
        assert key not in case or found[key] == case[key]
    for level, expected in zip(found["levels"], case["levels"], strict=True):
        assert level | expected == level
    for key in ("residual_limit", "residual_on_support_span"):
        if case.get(key) is None:
            assert found[key] is None
        else:
            for text, wanted in zip(found[key], case[key], strict=True):
                assert abs(Fraction(text) - Fraction(wanted)) <= abs(
                    Fraction(wanted)
                ) / 10**28 + Fraction(1, 10**60)
    assert str(analyze(rows)).count("\n") > 3


def test_the_start_survives_only_off_the_data(answer):
    found = answer("analyze", "--rows", "3,4", "--init", "4,22", "--step", "1/25")
    assert near(found["residual_limit"], ["-8", "6"], 29)


def test_tail_constants_rescale_the_limit(answer):
    found = answer("analyze", "generic", "--loss", "3*log(1+exp(-2*u))", "--step", "0.05")
    assert near(found["residual_limit"], ["0.062844", "-0.115525"], 6)


@pytest.mark.parametrize(
    ("rule", "limit"), [("heavy-ball", ["0.63651", "-0.23105"]), ("sgd", ["-2.7647", "-0.2310"])]
)
def test_other_optimisers_change_the_mean_step(rule, limit):
    problem = Problem("1,1;1,-2;3,1", step="0.1", optimizer=Optimizer(rule))
    assert near(analyze(problem).to_json()["residual_limit"], limit, 4)


@pytest.mark.parametrize("options", [("--optimizer", "adam"), ("--loss", "1/(1+u^2)")])
def test_no_limit_is_claimed_outside_the_theory(answer, options):
    found = answer("analyze", "generic", *options)
    assert found["levels"][0]["w_hat"] == ["1", "0"]
    assert found["residual_limit"] is found["residual_on_support_span"] is None
    assert found["notes"]


def test_a_long_step_is_flagged(answer):
    assert not answer("analyze", "single", "--step", "8")["step_inside_bound"]
    assert answer("analyze", "single", "--step", "7.999")["notes"] == []


def test_nearness_to_a_tie(answer):
    assert answer("analyze", "near-slack")["levels"][0]["theta"] == "1000001/1000000"
    assert 0 < Fraction(answer("analyze", "near-support")["levels"][0]["least_dual"]) < 1e-6


def test_the_ray_of_data_that_is_not_separable(answer):
    found = answer("analyze", "not-separable")
    assert vector(found["gordan"])[3] == Fraction(1, 2)
    assert (found["separable_part"], found["ray"]["direction"]) == ([0], ["1", "0"])
    assert found["ray"]["offset"] == ["0", "0.693147180559945309417232121458"]


@pytest.mark.parametrize("classes", ["0,1,2", "2,0"])
def test_multiclass_vectors_sum_to_zero(answer, classes):
    file = TESTS / "data/wine_3class.csv"
    (level,) = answer("analyze", file, "--multiclass", "--classes", classes)["levels"]
    blocks = [vector(w) for w in level["w_hat_by_class"]]
    assert [len(w) for w in blocks] == [13] * len(classes.split(","))
    assert not any(map(sum, zip(*blocks, strict=True)))
    assert len(level["positive_pairs"]) == len(level["positive"])


def test_listed_rows_reproduce_each_dataset(answer):
    listed = answer("datasets")["datasets"]
    assert {"iris", "depth-6"} < {entry["name"] for entry in listed}
    for entry in listed:
        assert answer("analyze", f"--rows={entry['rows']}")["depth"] == entry["depth"]
