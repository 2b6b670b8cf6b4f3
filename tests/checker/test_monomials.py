"""Sums and maxima of monomials, against values that mpmath computes from the definitions."""

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.checker import Rejected
from verify.checker.basics import Time
from verify.checker.monomials import Logs
from verify.numbers import precision


def test_a_bertrand_sum_is_bounded_from_above_and_not_by_its_integral():
    # The sum of 1/(n log³ n) from 2 is 2.0658865389. The integral is only 1.04.
    with precision(30):
        assert 2.0658865389 < Logs(Time.of("2"), 2).sum((1, 3)) < 2.6


def test_a_power_sum_is_close_to_the_zeta_function():
    with precision(30):
        ratio = Logs(Time.of("1000"), 1).sum((fmpq(3, 2),)) / arb(1.5).zeta(1000)
        assert 1 < ratio < 1.001


@pytest.mark.parametrize("monomial", [(1, 1, 1), (1, 0, 5), (fmpq(1, 2), 9, 9), (1, 1, 0)])
def test_a_divergent_sum_is_rejected(monomial):
    with precision(30), pytest.raises(Rejected):
        Logs(Time.of("100"), 3).sum(monomial)


@pytest.mark.parametrize(("t", "depth"), [("0", 1), ("1", 2), ("2", 3), ("15", 4), ("3814279", 5)])
def test_the_deepest_logarithm_must_be_defined(t, depth):
    with precision(30):
        assert Logs(Time.of(str(int(t) + 1)), depth).values[-1].is_finite()
        with pytest.raises(Rejected):
            Logs(Time.of(t), depth)


@settings(max_examples=60)
@given(
    start=st.sampled_from(["16", "17", "1000", "1" + "0" * 100]),
    k=st.integers(0, 3),
    excess=st.sampled_from([fmpq(1, 100), fmpq(1, 2), fmpq(3)]),
    later=st.lists(st.integers(-4, 3), min_size=3, max_size=3),
)
def test_factors_that_still_grow_or_are_below_one_are_allowed_for(start, k, excess, later):
    later = later[: 3 - k]
    with precision(30):
        logs = Logs(Time.of(start), 4)
        largest = logs.largest((0,) * k + (excess, *later))
        total = logs.sum((1,) * k + (1 + excess, *later))

        def factor(z):  # L_k^(−excess) times the later factors, at L_(k+1) = z
            value = mpmath.exp(-z * float(excess))
            for e in later:
                value, z = value * z**-e, mpmath.log(z)
            return value

        points = [float(logs.values[k]) + (1.15**i - 1) / 1000 for i in range(120)]
        values = [factor(mpmath.mpf(z)) for z in points]
        # The first point is rounded to a float, and the bound can be attained there.
        assert float(max(values)) <= float(largest) * (1 + 1e-9) + 1e-300
        # dz = g_(k+1) dt, so a lower Riemann sum in z is below the integral in t.
        lower = sum((points[i + 1] - points[i]) * min(values[i : i + 2]) for i in range(119))
        assert float(lower) <= float(total) + 1e-300
