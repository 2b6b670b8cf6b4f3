"""The step bound's eigenvalue against exact roots, and the integer form of the rows."""

import random
from fractions import Fraction

import pytest
from flint import arb, fmpq_mat

from verify.linalg import largest_eigenvalue
from verify.model import Dataset, Problem
from verify.numbers import precision, to_fmpq


def random_rows(size, width, denominators):
    rng = random.Random(size)
    return [
        [Fraction(rng.randint(-99, 99), rng.choice(denominators)) for _ in range(width)]
        for _ in range(size)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        "1,0; 0,1",
        "1e400,1; 1,1e-400",
        "1e-400,0; 1e-400,1e-400",
        "1,1; 1,-1.0000000000000000001",
        random_rows(30, 12, [7]),
        random_rows(5, 9, range(1, 10**6)),
    ],
)
def test_the_top_eigenvalue_is_enclosed(rows):
    gram = Dataset.from_rows(rows).integers.gram
    found = largest_eigenvalue(gram)
    with precision(100):
        exact = max(root.real.mid() for root, _ in gram.charpoly().complex_roots())
        assert found.overlaps(exact * (1 + arb(0, 1e-90)))
        assert found.rad() < exact * 1e-12


@pytest.mark.parametrize(
    ("denominators", "shared"), [([1, 10, 100], True), (range(1, 10**6), False)]
)
def test_integer_rows_are_the_same_numbers(denominators, shared):
    rows = random_rows(20, 3, denominators)
    integers = Dataset.from_rows(rows).integers
    matrix = fmpq_mat([[to_fmpq(x) for x in row] for row in rows])
    assert integers.shared == shared
    assert integers.matrix() == matrix
    assert integers.gram == matrix.transpose() * matrix
    assert integers.longest_squared == max(sum(x * x for x in row) for row in rows)


def test_rows_with_many_denominators_get_the_same_bound():
    data = Dataset.from_rows(random_rows(40, 3, range(1, 10**6)))
    bound = Problem(data).step_bound
    assert not data.integers.shared
    assert bound.overlaps(8 / largest_eigenvalue(data.integers.gram))
    assert bound.rad() < bound * 1e-12
