from fractions import Fraction

import pytest
import sympy as sp

from verify.errors import InputError
from verify.numbers import ball, precision, significant
from verify.proofs.bertrand import convergence, model_sum, summable


@pytest.mark.parametrize(
    ("exponents", "verdict"),
    [
        # mpmath's nsum gives 2.959 for the first, and sympy's is_convergent hangs on the second.
        ([1, 1], "refuted"),
        ([1, 1, 1, 2], "proved"),
        ([Fraction(1000001, 10**6), -1000], "proved"),
        ([Fraction(999999, 10**6), 1000], "refuted"),
        ([1, 1, 0, 5], "refuted"),
        ([1], "refuted"),
        ([2], "proved"),
    ],
)
def test_the_first_exponent_that_is_not_one_decides(exponents, verdict):
    assert summable(exponents, start=16).verdict == verdict


def test_a_start_before_the_last_logarithm_is_positive_is_not_covered():
    assert summable([1, 2], start=1).verdict == "refuted"
    assert summable([1, 1, 1, 2], start=15).verdict == "inconclusive"


def test_the_proof_needs_a_strictly_positive_excess():
    assert convergence(sp.Symbol("excess", nonnegative=True)).verdict == "inconclusive"


def test_a_slow_sum_is_enclosed():
    # mpmath's nsum gives 2.0591.
    with precision(30):
        assert significant(model_sum(1, excess=2, start=2), 11) == "2.0658865389"


@pytest.mark.parametrize("terms", [1, 10, 1000])
def test_the_enclosure_holds_the_zeta_function(terms):
    with precision(30):
        assert model_sum(0, Fraction(1, 2), start=1, terms=terms).contains(ball(1.5).zeta())


def test_a_divergent_sum_has_no_enclosure():
    with pytest.raises(InputError, match="positive excess"):
        model_sum(1, excess=0, start=2)
