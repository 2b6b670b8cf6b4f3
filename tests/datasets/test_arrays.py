from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from verify.datasets import load
from verify.errors import InputError
from verify.model import Dataset

POINTS = [[0.6, 0.8], [0.2, -1.4]]
EXPECTED = Dataset.from_rows("3/5,4/5; -1/5,7/5")


@pytest.mark.parametrize(
    "points",
    [
        POINTS,
        np.array(POINTS),
        np.array(POINTS, dtype=np.float32),
        np.array(POINTS, dtype=np.float16),
        scipy.sparse.csr_matrix(POINTS),
        {"a": [0.6, 0.2], "b": np.array([0.8, -1.4])},
        [[Decimal("0.60"), "4/5"], [Fraction(1, 5), "-1.4"]],
    ],
)
@pytest.mark.parametrize("labels", [[1, -1], np.array([[1.0], [0.0]]), [True, False], ["b", "A"]])
def test_a_float_counts_as_its_shortest_decimal(points, labels):
    assert load(points, labels=labels) == EXPECTED


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_as_its_decimal_or_its_binary_value(x):
    for points in ([[x]], np.array([[x]])):
        assert load(points, signed=True).rows == ((Fraction(repr(x)),),)
        assert load(points, signed=True, binary_floats=True).rows == ((Fraction(x),),)


def test_numpy_integers_do_not_overflow():
    ((x,),) = load(np.array([[2**40]]), signed=True).rows
    assert x * x == 2**80


def test_an_integer_label_is_a_python_index():
    assert load([[1, 0.6, 0.8], [0, 0.2, -1.4]], label=0) == EXPECTED
    assert load([[0.6, 0.8, 1], [0.2, -1.4, 0]], label=-1) == EXPECTED


def test_data_frames():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(POINTS, columns=["a", "b"], index=[7, 3])
    kinds = pd.Series(["yes", "no"], index=frame.index, dtype="category")
    assert load(frame, labels=kinds) == load(frame.assign(kind=kinds)) == EXPECTED
    mixed = pd.DataFrame({"big": [2**60 + 1, 1], "on": [True, False], "x": 0.5, "y": [1, 0]})
    assert load(mixed).rows_text() == f"{2**60 + 1},1,1/2;-1,0,-1/2"
    with pytest.raises(InputError, match="different indexes"):
        load(frame, labels=kinds.sort_index())
    with pytest.raises(InputError, match=r"row 1, column 1.*not a finite"):
        load(pd.DataFrame({"a": pd.array([1, None], dtype="Int64")}), signed=True)


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (POINTS, {}, "label='NAME'.*labels=.*signed=True"),
        (POINTS, {"labels": [1]}, "2 rows, but there are 1 labels"),
        (POINTS, {"labels": [1, float("nan")]}, "row 1.*missing label"),
        ([[1, 2], [3]], {"signed": True}, "row 1.*same length"),
        ([[1, None], [3, 4]], {"signed": True}, "row 0, column 2.*blank"),
        (np.array([[1, np.inf]]), {"signed": True}, "row 0, column 2.*not a finite"),
        (np.ma.array(POINTS, mask=[[0, 1], [0, 0]]), {"signed": True}, "row 0, column 2.*blank"),
        (np.array([[1 - 2j], [1j]]), {"signed": True}, "not a number"),
        (np.ones(3), {"signed": True}, "2-D"),
        ([1, 2], {"signed": True}, "list of numbers"),
        ([], {"signed": True}, "empty"),
        (None, {}, "cannot read data"),
        ("iris", {"classes": "0,1"}, "does not apply to a built-in"),
    ],
)
def test_bad_values_are_refused(points, options, message):
    with pytest.raises(InputError, match=message):
        load(points, **options)
