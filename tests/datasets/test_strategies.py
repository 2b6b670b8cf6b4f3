"""Each family has the property that names it, and failures shrink to small examples."""

from fractions import Fraction
from random import Random

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from verify.datasets import strategies
from verify.errors import InputError
from verify.geometry import Geometry, solve
from verify.model import Dataset, Problem
from verify.numbers import ball, dot


def nearest_miss(g):
    """How near a slack margin is to 1, or a dual to 0, on any level."""
    gaps = [level.theta - 1 for level in g.levels if level.slack]
    return min(gaps + [min(level.alpha) / sum(level.alpha) for level in g.levels])


def has_near_tie(g):
    """A row just misses a margin, or the supports just miss lying in one hyperplane."""
    return nearest_miss(g) < Fraction(1, 10**4) or any(
        0 < abs(margin - 1) < Fraction(1, 10**5)
        for m in range(g.depth)
        for margin in g.margins(m + 1)
    )


def column_spread(g):
    sizes = [max(map(abs, column)) for column in zip(*g.data.rows, strict=True)]
    return max(sizes) / min(sizes)


PROPERTIES = {
    "generic": lambda g: g.depth == 1 and g.dual_unique and g.supports_span_data,
    **{f"depth-{m}": lambda g, m=m: g.depth == m and g.dual_unique for m in range(2, 7)},
    "non-unique": lambda g: not g.dual_unique and len(set(g.data.rows)) > g.support_rank,
    "duplicates": lambda g: not g.dual_unique and len(set(g.data.rows)) < g.data.size,
    "wide": lambda g: g.data.size < g.data.dimension,
    "rank-deficient": lambda g: g.data_rank < g.data.dimension <= g.data.size,
    "off-span": lambda g: not g.supports_span_data,
    "near-tie": has_near_tie,
    # The columns differ at most 24-fold before they are scaled 100-fold or more.
    "badly-scaled": lambda g: column_spread(g) > 4,
    "barely-separable": lambda g: dot(g.w_hat, g.w_hat) >= 10**6,
    "small-integers": lambda g: all(x in range(-3, 4) for row in g.data.rows for x in row),
}


@pytest.mark.parametrize("family", strategies.FAMILIES)
@settings(max_examples=40)
@given(st.data())
def test_family_has_its_property(family, data):
    geometry = solve(data.draw(strategies.FAMILIES[family]))
    assert isinstance(geometry, Geometry)
    assert PROPERTIES[family](geometry)


@pytest.mark.parametrize("where", ["generic", "degenerate"])
@settings(max_examples=60)
@given(st.data())
def test_problems_keep_to_their_limits(where, data):
    problem = data.draw(strategies.problems(where, max_rows=5, max_depth=2))
    geometry = solve(problem.data)
    assert (geometry.depth == 1 and geometry.dual_unique) == (where == "generic")
    assert problem.data.size <= 5
    assert geometry.depth <= 2
    assert problem.step_inside_bound


def test_a_search_reaches_every_family_and_the_edge_of_the_step_bound():
    seen = []

    @settings(max_examples=600)
    @given(strategies.tagged_problems(formulas=True))
    def collect(pair):
        seen.append(pair)

    collect()
    assert {family for family, _ in seen} == set(strategies.FAMILIES)
    losses = {problem.loss for _, problem in seen}
    assert {"logistic", "exp"} < {loss.name for loss in losses}
    assert all(loss.decreasing and loss.keeps_slope and loss.tail for loss in losses)
    assert any(loss.tail.mu_plus for loss in losses)
    assert not all(loss.convex for loss in losses)
    assert any(any(problem.init) for _, problem in seen)
    assert any(ball(problem.step) > 0.9999 * problem.step_bound for _, problem in seen)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("where", "fails", "rows"),
    [
        ("all", lambda g: g.depth > 1, 2),
        ("degenerate", lambda g: g.depth > 2, 3),
        ("generic", lambda g: not g.supports_span_data, 2),
        ("generic", lambda g: len(set(g.levels[0].alpha)) > 1, 3),
    ],
)
def test_failures_shrink_to_few_rows_of_small_numbers(where, fails, rows, seed):
    problem = find(
        strategies.problems(where),
        lambda problem: fails(solve(problem.data)),
        settings=settings(max_examples=500, derandomize=False),
        random=Random(seed),
    )
    assert max(problem.data.size, problem.data.dimension) <= rows
    assert all(abs(x) <= 4 and x.denominator <= 2 for row in problem.data.rows for x in row)
    assert problem == Problem(problem.data)


@given(strategies.tagged_problems(data=Dataset.from_rows("1,0;0,2")))
@settings(max_examples=20)
def test_given_data_is_kept(pair):
    assert pair[0] == "given"
    assert pair[1].data.rows_text() == "1,0;0,2"


@pytest.mark.parametrize(
    "arguments", [{"where": "some"}, {"max_depth": 0}, {"where": "degenerate", "max_rows": 1}]
)
def test_impossible_requests_are_refused(arguments):
    with pytest.raises(InputError):
        strategies.problems(**arguments)


@given(
    strategies.problems(
        max_rows=4, schedule=st.sampled_from(["-1/2", 1]), weight_decay=3, weighted=True
    )
)
@settings(max_examples=15)
def test_problems_take_schedules_decay_and_weights(problem):
    assert problem.schedule in (-0.5, 1)
    assert problem.data.weights
    assert problem.step * (3 + 2 / float(problem.step_bound)) < 2


@pytest.mark.parametrize("name", ["ngd", "unit-gradient", "nesterov"])
@given(data=st.data())
@settings(max_examples=10)
def test_the_step_keeps_the_rule_stable(name, data):
    problem = data.draw(strategies.problems(max_rows=4, optimizer=name))
    least = 2 / float(problem.data.integers.longest_squared)
    bounds = {
        "ngd": least,
        "unit-gradient": least * float(solve(problem.data).margin()),
        "nesterov": float(problem.step_bound) * 1.9 / 2.8,
    }
    assert problem.step < bounds[name]
