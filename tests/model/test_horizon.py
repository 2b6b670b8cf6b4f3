from itertools import pairwise

import pytest

from verify.errors import InputError
from verify.model import Horizon
from verify.numbers import precision, significant


@pytest.mark.parametrize(
    ("text", "horizon"),
    [
        ("0", Horizon(0)),
        ("1000", Horizon(1000)),
        ("2.5e6", Horizon(2_500_000)),
        ("10^100", Horizon(10**100)),
        ("10^10^100", Horizon(1, 10**100)),
        ("10^(10^300)", Horizon(1, 10**300)),
        ("10**(10**7)", Horizon(1, 10**7)),
        ("3*10^(2e9)", Horizon(3, 2 * 10**9)),
    ],
)
def test_horizons_parse_and_print_back(text, horizon):
    assert Horizon.parse(text) == horizon
    assert Horizon.parse(str(horizon)) == horizon


@pytest.mark.parametrize(
    "text", ["-1", "1.5", "1e-3", "", "soon", "10^2*10^3", "10^10^301", "10^10^10^100"]
)
def test_impossible_horizons_are_refused(text):
    with pytest.raises(InputError):
        Horizon.parse(text)


def test_horizons_order_exactly():
    ordered = [Horizon(0), Horizon(99), Horizon(100), Horizon(10**50 + 1), Horizon(1, 10**100)]
    assert all(a < b and not b < a for a, b in pairwise(ordered))


def test_precision_grows_with_the_horizon():
    t = Horizon(1, 10**100)
    with precision(15 + t.extra_digits):
        assert significant((t.log() + t.log(2)) - t.log(), 12) == "231.092541745"
