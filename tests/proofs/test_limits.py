import pytest
import sympy as sp

from verify.errors import Inconclusive
from verify.proofs.limits import exact_limit, vanishes_to_order

a, b = sp.symbols("a b", real=True)
y, c = sp.symbols("y c", positive=True)


def test_the_order_of_vanishing_is_exact():
    remainder = sp.exp(a * b) - 1 - a * b
    assert vanishes_to_order(remainder, [a, b], 4, "it holds").verdict == "proved"
    assert vanishes_to_order(remainder, [a, b], 5, "it holds").verdict == "refuted"


@pytest.mark.parametrize("f", [sp.Abs(a) ** 3, a**2 * sp.log(a), sp.sqrt(a), a**4 / b, a**4 * c])
def test_a_function_that_may_not_be_analytic_is_left_undecided(f):
    assert vanishes_to_order(f, [a, b], 2, "it holds").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (y**50 * sp.exp(-y), 0),
        ((3 * y + 1) / (y - sp.exp(-y)), 3),
        (sp.log(sp.exp(y) + c) / y, 1),
        (sp.log(c * sp.exp(2 * y) + y) - 2 * y, sp.log(c)),
        (y * (sp.log(1 + 4 * sp.exp(y)) / sp.log(1 + sp.exp(y)) - 1), sp.log(4)),
    ],
)
def test_limits_are_exact(f, expected):
    assert exact_limit(f, y) == expected


@pytest.mark.parametrize(
    "f",
    [
        sp.exp(y) / y**50,
        sp.log(y),
        sp.log(y**2 - sp.exp(y) + 1) / y,
        # The limit is 1, but it lies in a term that is only known to tend to 0.
        y * sp.log(1 + 1 / y),
        1 / (y * sp.log(1 + 1 / y)),
        y / (a * y + 1),
    ],
)
def test_a_limit_that_leading_terms_do_not_settle_is_not_guessed(f):
    with pytest.raises(Inconclusive):
        exact_limit(f, y)
