"""Rows, vectors, changes and the data's constants: how they are read, and their values."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from verify import Dataset, InputError, Problem, Quantity, iterate
from verify.claims import Case
from verify.cli import run
from verify.language.expression import Relation
from verify.numbers import ball, precision
from verify.quantities import parse_condition, parse_expression, parse_statement

ROWS = "1,1;1,-2;3,1"


@pytest.mark.parametrize(
    ("text", "left", "right", "strict", "start"),
    [
        ("always loss <= 1/t", "loss", "1/t", False, "1"),
        ("always norm > 0 from 10^(10^3)", "0", "norm", True, "10^(10^3)"),
        ("eventually loss < 1", "loss", "1", True, None),
        ("eventually norm ≥ 1", "1", "norm", False, None),
        ("always increasing(norm)", "0", "change(norm)", False, "1"),
        ("eventually decreasing(t*loss)", "change(t*loss)", "0", False, None),
    ],
)
def test_inequalities_are_held_with_the_smaller_side_first(text, left, right, strict, start):
    found = parse_statement(text)
    assert (found.left, found.right) == (parse_expression(left), parse_expression(right))
    assert (found.relation, found.strict, found.start) == (Relation.AT_MOST, strict, start)


def test_convergence_and_conditions():
    assert parse_statement("converges(residual)").relation is Relation.CONVERGES
    assert parse_condition("depth = 1").relation is Relation.EQUAL
    assert parse_condition("N >= 2").right.operator == "N"
    with pytest.raises(InputError, match="about the data"):
        parse_condition("loss <= 1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("loss <= 1", "always or eventually"),
        ("increasing(norm)", "always or eventually"),
        ("always loss", "A statement is"),
        ("always converges(loss)", "A statement is"),
        ("always loss <= 1 from soon", "soon"),
        ("w = O(1)", "w is a vector"),
        ("length(w*w) = O(1)", "w is a vector"),
        ("length(1/w) = O(1)", "w is a vector"),
        ("length(w + 1) = O(1)", "1 is a number"),
        ("length(norm) = O(1)", "norm is a number"),
        ("dot(w) = O(1)", "two arguments"),
        ("min(loss) = O(1)", "for n"),
        ("sum(loss) = O(1)", "for n"),
        ("margin[n] = O(1)", "a row is a whole number"),
        ("sum(w[n] for n) = O(1)", "a coordinate"),
        ("max(x[n] for n) = O(1)", "is a vector"),
        ("sum(sum(dual[n] for n) for n) = O(1)", "already runs"),
        ("always increasing(change(norm))", "change of a change"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_statement(text)


def test_a_quantity_of_yours_hides_a_newer_built_in_name():
    assert parse_expression("R", [Quantity("R", "2*R")]) == parse_expression("2*R")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("N + 10*d + 100*depth + R^2", "133"),
        ("sigma_max^2", "(17 + sqrt(41))/2"),
        ("margin[2]", "3*w[0] + w[1]"),
        ("min_margin", "min(dot(x[n], w) for n)"),
        ("max(margin[n] for n)", "max(margin[2], min(margin[0], margin[1]))"),
        ("dual[1]", "eta*t/(1 + exp(margin[1]))"),
        ("length(sum(dual[n]*x[n] for n))", "eta*t*grad_norm"),
        ("length(change(w))", "eta*grad_norm"),
        ("length(w - w_hat*log(t))", "residual"),
        ("length(sum(alpha[n]*x[n] for n) - w_hat) + alpha[0]", "2/3"),
        ("dot(-init/2, x[1])", "3/2"),
        ("max(sum(dot(x[n], x[m]) for m) for n)", "15"),
        ("change(t^2)", "2*t + 1"),
    ],
)
@pytest.mark.parametrize("t", [7, "1e30"])
def test_two_ways_to_one_value(left, right, t):
    case = Case(Problem(ROWS, step="1/10", init="1,2"))
    a, b = case.value(left, t), case.value(right, t)
    with precision(60):
        assert a.overlaps(b)
        assert a.rad() + b.rad() < abs(b) * 1e-10


@pytest.mark.parametrize(
    "problem",
    [
        Problem(ROWS, step="1/10", weights="1,2,3", shifts="1,0,-1"),
        Problem("1,0;0,1", "exp", "1/10"),
        Problem("1,0;-1,0;1,1", "1/(1+exp(u))", 1, init="-2,1"),
        Problem(Dataset.multiclass([(2, 0), (0, 2), (-1, -1)], [0, 1, 2], "abc")),
    ],
    ids=["weighted", "a double eigenvalue", "not convex", "softmax"],
)
def test_sharpness_against_second_differences(problem):
    from verify.model.risk import total_loss

    case, h = Case(problem), Fraction(1, 10**30)
    with precision(150):
        w, units = np.array([x.mid() for x in case.w(5)]), np.eye(problem.data.dimension, dtype=int)

        def second(a, b):
            at = [
                total_loss(problem, w + (a * i + b * j) * ball(h)) * i * j
                for i in (1, -1)
                for j in (1, -1)
            ]
            return mpmath.mpf((sum(at) / ball(4 * h * h)).mid().str(60, radius=False))

        top = max(mpmath.eigsy(mpmath.matrix([[second(a, b) for a in units] for b in units]))[0])
        found = case.value("sharpness", 5)
        assert abs(found - ball(top)) < 1e-28
        assert found.rad() < 1e-28


def test_iterate_prints_values_on_data_that_is_not_separable(capsys):
    words = ["--quantity", "margin[1]", "--quantity", "x[0]/2", "--quantity", "log(-t)"]
    assert (
        run(["iterate", "--rows=1,3;-1,-3;-2,-6", "--step", "1/50", "--at=1", *words, "--json"])
        == 0
    )
    values = json.loads(capsys.readouterr().out)["iterates"][0]["values"]
    assert Fraction(values["margin[1]"]) == Fraction(1, 5)
    assert list(map(Fraction, values["x[0]/2"])) == [Fraction(1, 2), Fraction(3, 2)]
    assert values["log(-t)"] is None
    with pytest.raises(InputError, match="not separable"):
        iterate(Problem("1;-1"), 1, quantity="length(w_hat)")


def test_python_gets_arrays_under_any_rule():
    problem = Problem("1,3", step="1/8", optimizer="sign")
    found = iterate(problem, [1, 2, 5], quantity=["min_margin", "change(w)"])
    assert len(found) == 3
    assert found.values["min_margin"].astype(float).tolist() == [0.5, 1, 2.5]
    assert found.values["change(w)"].astype(float).tolist() == [[0.125, 0.125]] * 3
    assert found.value_errors["min_margin"].max() < 1e-28
