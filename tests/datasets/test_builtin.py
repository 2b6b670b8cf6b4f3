"""The named datasets are what their names say."""

import pytest

from verify.datasets.builtin import NAMES, named
from verify.errors import InputError
from verify.geometry import Geometry, solve


@pytest.mark.parametrize("name", NAMES)
def test_depth_fits_the_name(name):
    result = solve(named(name))
    assert isinstance(result, Geometry) == (name != "not-separable")
    assert len(result.levels) == (int(name[-1]) if "depth" in name else 2 if name == "psi" else 1)


def test_iris_has_its_labels_and_credit():
    data = named("iris", intercept=True)
    assert (data.size, data.dimension, data.classes) == (100, 5, ("setosa", "versicolor"))
    assert [row[-1] for row in data.rows] == [-1] * 50 + [1] * 50
    assert "Fisher" in data.credit
    assert solve(named("iris")).levels[0].positive == (24, 41, 98)


@pytest.mark.parametrize(("name", "intercept"), [("unknown", False), ("single", True)])
def test_bad_requests_are_refused(name, intercept):
    with pytest.raises(InputError):
        named(name, intercept)
