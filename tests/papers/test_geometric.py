"""The machinery of the geometric claims, against closed forms."""

from fractions import Fraction

import pytest
from hypothesis import given, settings

from verify import Dataset, Problem
from verify.claims import Case
from verify.datasets import strategies
from verify.datasets.builtin import named
from verify.errors import Inapplicable
from verify.geometry import Geometry, NotSeparable, linear, solve
from verify.numbers import dot, vector
from verify.papers.soudry2018.geometric import levels, multiclass
from verify.papers.soudry2018.geometric.equations import Corrections
from verify.papers.soudry2018.geometric.perturbation import shaken


def test_solving_separately_gives_the_wrong_correction():
    system = Corrections(Case(Problem(named("skew-depth-3"))))
    assert linear.as_vector(system.solved(3, [1])[1]) == vector("1/9,-1/18,0,0")
    assert linear.as_vector(system.solved(3, [1, 2])[1]) == vector("0,-2/9,0,0")


@pytest.mark.parametrize(("rows", "value"), [("3,4", 25), ("1,0,0; 1,0,0; 0,3,0", 2)])
def test_the_least_non_zero_singular_value(rows, value):
    matrix = Dataset.from_rows(rows).matrix
    assert abs(levels.least_squared_singular_value(matrix) - value) < 1e-11
    assert levels.bounds_the_projection(matrix, value - Fraction(1, 10**50))
    assert not levels.bounds_the_projection(matrix, value + Fraction(1, 10**50))


@pytest.mark.parametrize(("a", "b"), [(1, 2), (7, 3)])
def test_the_svm_with_two_empty_classes(a, b):
    geometry = solve(multiclass.labelled([[a], [-b]], [0, 1], 4))
    assert geometry.w_hat == tuple(
        Fraction(x, 4 * a * b) for x in (a + 3 * b, -3 * a - b, a - b, a - b)
    )
    assert (geometry.depth, geometry.dual_unique) == (1, False)


@settings(max_examples=40)
@given(strategies.datasets())
def test_a_move_keeps_half_of_the_margin(data):
    w_hat = solve(data).w_hat
    assert min(dot(row, w_hat) for row in shaken(data.rows, w_hat)) > Fraction(1, 2)


@settings(max_examples=40)
@given(multiclass.multiclass_data())
def test_a_saved_multiclass_problem_has_the_same_neighbours(data):
    geometry, bare = solve(data), solve(Dataset(data.rows, group_size=data.group_size))
    assert isinstance(geometry, Geometry)
    assert multiclass.neighbour(bare).data == multiclass.neighbour(geometry).data != data


def test_rows_without_the_multiclass_pattern_are_refused():
    with pytest.raises(Inapplicable):
        multiclass.neighbour(solve(Dataset(named("depth-6").rows, group_size=2)))


def test_the_search_reports_a_deep_set_that_survives(monkeypatch):
    assert not multiclass.Search().run(60, 0, 4, 2).survivors
    monkeypatch.setattr(multiclass, "shaken", lambda inputs, *_: inputs)
    assert multiclass.Search().run(60, 0, 4, 2).survivors


@settings(max_examples=40)
@given(strategies.not_separable())
def test_the_strategy_for_rays_never_separates(data):
    assert isinstance(solve(data), NotSeparable)
