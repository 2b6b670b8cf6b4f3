from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

from verify import numbers
from verify.errors import InputError
from verify.numbers import Order, ball, compare, precision, rational, significant


@pytest.mark.parametrize(
    ("given_as", "value"),
    [
        ("0.1", Fraction(1, 10)),
        (" −1.50 ", Fraction(-3, 2)),
        (".5e1", Fraction(5)),
        ("1/3", Fraction(1, 3)),
        ("1e-30", Fraction(1, 10**30)),
        (np.float32(0.1), Fraction(1, 10)),
        (np.float64(0.1), Fraction(1, 10)),
        (fmpq(2, 7), Fraction(2, 7)),
    ],
)
def test_numbers_are_read_exactly(given_as, value):
    assert rational(given_as) == value


@pytest.mark.parametrize(
    "bad", ["", ".", "nan", "1/0", "1e999999999", "1" * 10_001, "1/2/3", float("inf"), None]
)
def test_bad_numbers_are_refused(bad):
    with pytest.raises(InputError):
        rational(bad)


def test_numpy_integers_do_not_overflow():
    assert rational(np.int64(2**40)) ** 2 == 2**80
    assert rational(Fraction(np.int64(2**40))) ** 2 == 2**80


def test_huge_integers_print_and_parse():
    text = numbers.rational_text(7**6000)
    assert len(text) == 5071
    assert rational(text) == 7**6000


def test_precision_scopes_both_libraries_even_on_error():
    before = mpmath.mp.prec, ctx.prec
    with precision(60):
        assert min(mpmath.mp.prec, ctx.prec) >= 200
    with pytest.raises(ZeroDivisionError), precision(60):
        raise ZeroDivisionError
    assert (mpmath.mp.prec, ctx.prec) == before


def test_a_ball_around_zero_overlaps_it():
    assert compare(arb(0, 1), 0) is Order.OVERLAP
    assert compare(arb(-2, 1), 0) is Order.BELOW
    assert compare(Fraction(1, 3) + Fraction(1, 10**99), Fraction(1, 3)) is Order.ABOVE


def test_mpmath_numbers_convert_without_rounding():
    with precision(80):
        third = mpmath.mpf(1) / 3
    assert numbers.to_mpf(ball(third)) == third


@given(st.fractions(), st.integers(-40, 3), st.integers(1, 30))
def test_printed_digits_are_right_for_the_whole_ball(centre, power, digits):
    radius = Fraction(10) ** power
    with precision(80):
        text = significant(ball(centre) + arb(0, 1) * ball(radius), digits)
    mantissa, _, exponent = text.partition("e")
    unit = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    assert abs(rational(text) - centre) + radius <= unit


@given(st.fractions(min_value=0))
def test_bounds_round_up(value):
    assert value <= rational(numbers.rounded_up(value)) <= value * Fraction(102, 100)
