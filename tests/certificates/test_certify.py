import json
from fractions import Fraction
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from flint import arb
from hypothesis import HealthCheck, given, settings

from verify.certificates import certify
from verify.cli import run
from verify.commands.recheck import recheck
from verify.datasets import load, strategies
from verify.datasets.builtin import NAMES
from verify.dynamics import Trajectory
from verify.errors import Inapplicable, Inconclusive
from verify.model import Dataset, Problem
from verify.numbers import ball, precision

SCHEMA = json.loads(
    resources.files("verify.certificates").joinpath("certificate.schema.json").read_text("utf-8")
)
DEPTH_ONE = ["single", "generic", "two-scales", "off-span", "non-unique"]
DEEPER = ["depth-2", "skew-depth-2", "psi", "depth-3", "skew-depth-3", "mixed-depth-3"]


@pytest.mark.parametrize("loss", ["logistic", "exp"])
@pytest.mark.parametrize("name", DEPTH_ONE + DEEPER)
def test_the_bound_is_true_and_within_ten_times_the_largest_distance(name, loss, assert_true):
    problem = Problem(load(name), loss)
    found = certify(problem, "1e6" if name in DEPTH_ONE else "1e100")
    assert len(found.rates()) == 5
    assert (found.unbounded() is None) == (name in DEPTH_ONE)
    assert ball(found.bound) < 10 * assert_true(problem, found, digits=20)["bound"]


@pytest.mark.parametrize("name", sorted(set(NAMES) - {*DEPTH_ONE, *DEEPER, "not-separable"}))
def test_every_other_separable_set_is_certified_from_its_default_start(name, assert_true):
    problem = Problem(load(name))
    found = certify(problem)
    assert len(found.rates()) == 5
    assert_true(problem, found, digits=20, last=300)
    jsonschema.validate(found.document, SCHEMA)


@pytest.mark.parametrize(("name", "start"), [("generic", 3), ("depth-3", 20), ("depth-4", 16)])
def test_an_early_start_gives_a_true_bound(name, start, assert_true):
    problem = Problem(load(name))
    assert_true(problem, certify(problem, start), digits=15)


def test_wine_is_certified():
    data = load(Path(__file__).parents[1] / "data/wine_0_1.csv", intercept=True)
    assert certify(Problem(data), "1e100", digits=4).bound < 1


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(problem=strategies.problems(max_rows=7))
def test_no_more_precise_iterate_is_outside_a_bound(problem, assert_true):
    assert_true(problem, certify(problem, digits=12), digits=35)


def test_the_centre_is_w_tilde():
    # The closed form for these rows at step 1 is (log 3 − (2/3)·log 2, −(log 2)/3).
    found = certify(Problem("1,1;1,-2;3,1", step=1), "1e100")
    with precision(50):
        exact = arb(3).log() - 2 * arb(2).log() / 3, -arb(2).log() / 3
        assert all(abs(ball(x) - y) < 1e-30 for x, y in zip(found.centre, exact, strict=True))
    assert found.bound < Fraction(1, 10**28)


def test_the_centre_anticipates_a_slack_row_that_is_nearly_tight():
    # The second coordinate is 5.4 at the start, and climbs to log 1e6 = 13.8.
    assert 8 < certify(Problem(load("near-slack")), "1e100").bound < 11


def test_a_trajectory_of_another_problem_is_not_used():
    problem = Problem("1,0;2,1")
    alone = certify(problem, "1e6")
    assert certify(problem, "1e6", Trajectory(problem.replace(init="0,5"))).bound == alone.bound
    assert recheck(certify(problem, "1e6", Trajectory(problem)))


THREE_CLASSES = Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], "abc")
DEPTH_SEVEN = [[int(j <= i) for j in range(7)] for i in range(7)]


@pytest.mark.parametrize(
    ("problem", "start", "failure", "advice"),
    [
        (Problem("1,0"), 0, Inconclusive, "--from 1 "),
        (Problem(load("depth-6")), "1e100", Inconclusive, r"--from 10\^10\^7"),
        (Problem(DEPTH_SEVEN), "1e100", Inconclusive, "depth 7"),
        (Problem("1,1;1,-2;3,1", "exp"), 2, Inconclusive, "later --from"),
        (Problem("1e5000,1"), "1e100", Inconclusive, "longest row"),
        (Problem("1e-200,0"), "1e100", Inconclusive, "longest row"),
        (Problem("1,0", "sigmoid"), "1e6", Inconclusive, "logistic and exp"),
        (Problem(THREE_CLASSES), "1e6", Inconclusive, "softmax"),
        (Problem("1,0", optimizer="heavy-ball"), "1e6", Inapplicable, "gradient descent"),
        (Problem("1;-1"), "1e6", Inapplicable, "not separable"),
    ],
)
def test_what_cannot_be_proved_is_refused_with_the_reason(problem, start, failure, advice):
    with pytest.raises(failure, match=advice):
        certify(problem, start)


@pytest.mark.parametrize(
    ("name", "status", "verdict"),
    [("depth-2", 0, "certified"), ("not-separable", 3, "inapplicable")],
)
def test_the_file_is_the_answer_with_its_evidence(name, status, verdict, tmp_path, capsys):
    path = tmp_path / "proof.json"
    assert run(["certify", name, "--from", "1e100", "--out", str(path), "--json"]) == status
    answer, stored = json.loads(capsys.readouterr().out), json.loads(path.read_text())
    assert (answer["verdict"], answer["from"]) == (verdict, "1e100")
    assert answer.items() <= stored.items()
    jsonschema.validate(stored, SCHEMA)
    assert run(["recheck", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == verdict
    assert run(["recheck", str(path)]) == 0


def test_an_inconclusive_run_leaves_the_file_alone(tmp_path, capsys):
    path = tmp_path / "proof.json"
    assert run(["certify", "--rows=1", "--out", str(path)]) == 0
    earlier, _ = path.read_text(), capsys.readouterr()
    assert run(["certify", "depth-4", "--from", "15", "--out", str(path), "--json"]) == 3
    assert json.loads(capsys.readouterr().out)["verdict"] == "inconclusive"
    assert path.read_text() == earlier
