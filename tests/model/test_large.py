"""Large arrays stay floats, and still stand for exactly the numbers that small ones do."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from last_layers import dataset, relu_features

from verify import Dataset, Problem, load
from verify.linalg import largest_eigenvalue, times, top_singular_squared
from verify.model import products
from verify.model.floats import FloatRows, as_doubles
from verify.model.integers import IntegerRows
from verify.numbers import precision, rational


def awkward(kind):
    source, size = np.random.default_rng(0), np.dtype(kind).itemsize
    bits = np.frombuffer(source.bytes(2000 * size), dtype=kind)
    with np.errstate(over="ignore"):
        round_ones = [2.0 ** np.arange(-70, 70), 10.0 ** np.arange(-30, 30), np.arange(999) / 1024]
        found = np.concatenate([source.normal(size=4000), *round_ones]).astype(kind)
    found = np.concatenate([found, bits, np.nextafter(found, kind(0))])
    return found[np.isfinite(found)]


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("binary", [False, True])
def test_each_float_is_the_number_that_its_text_or_its_bits_say(kind, binary):
    values = awkward(kind)
    rows = FloatRows(as_doubles(values, binary)[None], binary)
    assert rows[0] == tuple(Fraction(float(x)) if binary else rational(x) for x in values)


@pytest.mark.parametrize(
    "options",
    [{"classes": "2,0", "intercept": True}, {"multiclass": True, "binary_floats": True}],
)
def test_a_large_array_loads_as_the_same_lists_do(options):
    points, labels = relu_features(400, 100, classes=3)
    stored = load(points, labels=labels, **options)
    listed = load([list(row) for row in points], labels=labels, **options)
    assert isinstance(stored.rows, FloatRows)
    assert isinstance(listed.rows, tuple)
    assert stored == listed == pickle.loads(pickle.dumps(stored))
    assert hash(stored) == hash(listed)
    assert stored.labels == listed.labels
    assert stored.largest_entry == listed.largest_entry
    assert stored.longest_squared == listed.integers.longest_squared
    assert np.array_equal(stored.floats, listed.floats)


@pytest.mark.parametrize(("size", "radius"), [(1, 1e-9), (1e100, 1e-9), (1, 0), (1e-200, 1e-240)])
def test_products_hold_the_true_ones_and_lose_little(size, radius):
    data, source = dataset(relu_features, 300, 100), np.random.default_rng(1)
    pairs = (products.margins, data.matrix), (products.combination, data.matrix.transpose())
    for product, matrix in pairs:
        middles = size * source.normal(size=matrix.ncols())
        with precision(130):
            found = product(data, [arb(x, radius) for x in middles])
        with precision(400):
            corner = [arb(x) + arb(radius) * (-1) ** k for k, x in enumerate(middles)]
            assert all(a.contains(b) for a, b in zip(found, times(matrix, corner), strict=True))
        # No row or column has entries that sum to 1,000.
        assert all(x.rad() < 1000 * (radius + size * 1e-125) for x in found)


@pytest.mark.parametrize("shape", [(300, 100), (40, 700)])
def test_floats_enclose_the_top_singular_value(shape):
    data = dataset(relu_features, *shape)
    found = top_singular_squared(data.floats)
    assert found.contains(largest_eigenvalue(data.integers.gram, 24))
    assert found.rad() < 1e-10 * found
    assert Problem(data).step_inside_bound


def test_a_rank_that_the_prime_misses_is_still_found():
    rows = Dataset.from_rows([[1, 0, 0], [0, 2**31 - 1, 0], [2, 0, 0]]).rows
    assert IntegerRows.of(rows).rank == 2
