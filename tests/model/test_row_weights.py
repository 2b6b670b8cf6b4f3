"""Weights, shifts, temperatures and the mean: how they are given, stored and bounded."""

import math
from fractions import Fraction

import click
import msgspec
import pytest

from verify import Dataset, InputError, Optimizer, Problem, load
from verify.cli.options import problem_options
from verify.dynamics import total_loss
from verify.problems import options_of, problem_of, record_of
from verify.records.problems import ProblemRecord

TABLE = "x,c,y,b,label\n1,2,0,0,yes\n5,7,5,9,other\n0,0.5,-1,-1,no\n"


def read(words):
    command = click.command("read")(problem_options()(lambda problem: problem))
    return command.main(words, standalone_mode=False)


@pytest.fixture
def table(tmp_path):
    (file := tmp_path / "points.csv").write_text(TABLE)
    return str(file)


def test_the_options_state_the_loss():
    words = "--rows=1,0;0,1 --loss=exp --weights=1,3 --shifts=0,-1 --temperatures=1,1/2 --mean"
    found = total_loss(read(words.split()), (2, 4))
    assert float(found) == pytest.approx((math.exp(-2) + 3 * math.exp(-2 + 1)) / 2)


def test_a_column_is_no_feature_and_follows_the_rows_that_are_kept(table):
    expected = Dataset.from_rows("1,0;0,1").weighted(weights="2,1/2", shifts="0,-1")
    assert load(table, classes="no,yes", weights="c", shifts="b") == expected
    assert read([table, "--classes=no,yes", "--weights=2", "--shifts=b"]).data == expected
    assert (
        load(table, classes="no,yes", ignore=["c", "b"], weights="2,.5", shifts=[0, -1]) == expected
    )


def test_a_multiclass_example_has_one_weight_for_all_its_rows(table):
    data = load(table, multiclass=True, weights="c", ignore="b")
    assert data.mass == (2, 2, 7, 7, Fraction(1, 2), Fraction(1, 2))


def test_one_column_may_serve_twice(table):
    data = load(table, classes="no,yes", weights="c", temperatures="c", ignore="b")
    assert data == Dataset.from_rows("2,0;0,1/2").weighted(weights="2,1/2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "1,2,3"}, "3 weights for 2 examples"),
        ({"weights": "b"}, "must be positive"),
        ({"temperatures": "1,-1"}, "must be positive"),
        ({"weights": "cost"}, "cost"),
        ({"weights": "label"}, "label"),
    ],
)
def test_bad_weights_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        load(table, classes="no,yes", **options)


@pytest.mark.parametrize(("loss", "bound"), [("logistic", Fraction(8, 3)), ("exp", Fraction(1, 2))])
def test_the_step_bound_is_that_of_the_weighted_loss(loss, bound):
    # The curvature is diag(1, 3)/4 for the logistic loss, and 𝓛(0) = 4 for the exp loss.
    problem = Problem("1,0;0,1", loss, bound, weights="1,3")
    assert float(problem.step_bound) == pytest.approx(bound)
    assert not problem.step_inside_bound
    assert problem.replace(step=bound - Fraction(1, 10**80)).step_inside_bound
    assert float(problem.replace(mean=True).step_bound) == pytest.approx(2 * bound)


@pytest.mark.parametrize(
    "problem",
    [
        Problem("1,0;0,1", weights="1,3", shifts="-1,0", temperatures="1,1/2", mean=True),
        Problem("1", optimizer=Optimizer("mirror", norm="3/2"), schedule="-1/2", weight_decay=1),
        Problem("2", optimizer="normalized", weights="3", schedule="-1/2"),
        Problem(Dataset.multiclass([[1], [2]], [0, 2], "abc"), weights="1,5"),
        Problem(load("generic"), temperatures="1,2,3"),
    ],
)
def test_a_problem_survives_its_options_and_its_record(problem):
    stored = msgspec.json.encode(record_of(problem))
    assert problem_of(msgspec.json.decode(stored, type=ProblemRecord)) == problem
    assert read(options_of(problem)) == problem
