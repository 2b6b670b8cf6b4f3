"""The constants against closed forms, published digits and their own equations."""

import random
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings

from verify.datasets import strategies
from verify.datasets.builtin import named
from verify.geometry import constants, convex, ray, ray_offset, solve
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Dataset
from verify.numbers import ball, balls, dot, precision, vector


def of(rows, **options):
    return constants(solve(Dataset.from_rows(rows)), **options)


def close(values, expected, places):
    pairs = zip(values, vector(expected), strict=True)
    return all(abs(ball(x) - ball(y)) < 10.0**-places for x, y in pairs)


def test_back_substitution_at_depth_three():
    assert constants(solve(named("skew-depth-3"))).w_check == {
        (1, 2): vector("1/4,3/8,0,0"),
        (1, 3): vector("0,-2/9,0,0"),
        (2, 3): vector("0,0,2/9,0"),
    }


def test_non_unique_duals_at_depth_three():
    found = constants(solve(named("mixed-depth-3")))
    assert close(found.a.values(), "0.300359965,0.479856014,0.219784021,1/4,1/9", 9)
    assert close(found.w_tilde, "1.04660549,0.156168149,-0.064407789,0.478534271", 8)
    assert close(found.w_check[1, 3], "0,-0.10587455,0,0", 8)
    assert found.w_check[2, 3] == vector("0,0,2/9,0")


def test_an_irrational_dual_is_enclosed_to_a_thousand_digits():
    # With q = exp(−w̃[1]), the weights are in the ratio q : 1/q : q², and q − 1/q + 2q² = 0.
    a = of("1,1; 1,-1; 1,2", digits=1000).a
    with precision(1100):
        q = a[2] / a[0]
        assert (2 * q**3 + q**2 - 1).contains(0)
        assert sum(a.values()).contains(1)
        assert a[0].rad() < arb(10) ** -1000


@pytest.mark.parametrize(
    ("rows", "a"),
    [
        ("1,0; 1,1; 1,-1", "1/3,1/3,1/3"),
        ("1,0; 0,2; 1,0", "1/2,1/4,1/2"),
        ("1,0; 1,1; 1,-1; 1,-1; 1,-1; 1,-1", "1/5,2/5,1/10,1/10,1/10,1/10"),
    ],
)
def test_rational_duals_are_recognised(rows, a):
    assert of(rows).a == dict(enumerate(vector(a)))


def test_a_dual_next_to_a_rational_one_is_not_mistaken_for_it():
    assert isinstance(of("1,1e-200; 1,1; 1,-1", digits=10).a[0], arb)


def test_a_coordinate_that_cancels_is_exactly_zero():
    assert of("3,1; 3,-1", step=Fraction(1, 10)).w_tilde[1].is_zero()


def assert_solves_its_equations(geometry):
    step = Fraction(1, 7)
    found = constants(geometry, step, 30)
    with precision(400):
        rows = [balls(row) for row in geometry.data.rows]
        for level in geometry.levels:
            weights = {n: ball(step) * (-dot(rows[n], found.w_tilde)).exp() for n in level.positive}
            assert all(weight.overlaps(ball(found.a[n])) for n, weight in weights.items())
            for direction in map(balls, level.basis):
                pull = sum(ball(found.a[n]) * dot(rows[n], direction) for n in weights)
                assert pull.overlaps(dot(balls(level.w_hat), direction))
        assert all(x.rad() < 1e-30 for x in found.w_tilde)


@settings(max_examples=150)
@given(strategies.datasets() | strategies.non_unique())
def test_enclosures_solve_their_equations(data):
    assert_solves_its_equations(solve(data))


@pytest.mark.parametrize(
    "rows",
    [
        "1,0; 1,1; 1,-1e-300",
        "1,1e30; 1,1; 1,-1e-30",
        "1,1,0,0; 1,-2,0,0; 1,1e6,1,1; 1,0,1,-1; 1,-1e6,1,2",
        "1,1,0,0,0; 1,-2,0,0,0; 1,900,1,1,0; 1,0,1,-1,0; 1,-700,1,0,1; 1,5,1,0,-2",
    ],
)
def test_weights_of_very_different_sizes(rows):
    assert_solves_its_equations(solve(Dataset.from_rows(rows)))


@pytest.mark.parametrize(("loss", "share"), [(LOGISTIC, 1), (EXPONENTIAL, 2)])
def test_the_offset_of_a_ray(loss, share):
    offset = ray_offset(solve(named("not-separable")), loss, 100)
    with precision(400):
        assert offset[0].is_zero()
        assert offset[1].contains(arb(2).log() / share)
        assert offset[1].rad() < arb(10) ** -100


def test_the_softmax_offset_matches_the_class_frequencies():
    data = Dataset.multiclass([[1]] * 7, [0, 1, 1, 2, 2, 2, 2], "abc")
    with precision(60):
        expected = (-arb(2).log(), arb(0), arb(2).log())
        assert all(x.overlaps(y) for x, y in zip(ray_offset(solve(data)), expected, strict=True))


@pytest.mark.parametrize("loss", [LOGISTIC, EXPONENTIAL])
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_the_route_for_many_rows_gives_the_same_offset(monkeypatch, loss, classes):
    rng = random.Random(0)
    inputs = [[rng.randint(-50, 50), Fraction(rng.randint(1, 9), 1000), 1] for _ in range(80)]
    split = solve(
        Dataset.multiclass(inputs, [rng.randrange(len(classes)) for _ in inputs], classes)
    )
    plain = ray_offset(split, loss)
    monkeypatch.setattr(ray, "_MANY_ENTRIES", 0)
    monkeypatch.delattr(convex.Potential, "minimiser")
    assert all(x.overlaps(y) for x, y in zip(ray_offset(split, loss), plain, strict=True))
