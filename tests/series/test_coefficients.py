from fractions import Fraction

import pytest
from flint import arb, fmpq

from verify.numbers import precision
from verify.series import coefficients as c
from verify.series import matrices
from verify.series.formula import enclosure, evaluated
from verify.series.identity import as_rational, is_constant
from verify.series.monomial import Irrational, as_coefficient


@pytest.fixture(autouse=True)
def fifty_digits():
    with precision(50):
        yield


def log(top, bottom=1):
    return c.log(fmpq(top, bottom))


def root(x):
    return c.power(c.coefficient(x), c.HALF)


def test_logarithms_of_rationals_cancel_exactly():
    assert c.is_zero(c.linear([(c.ONE, log(12, 35)), (fmpq(-2), log(2)), (c.ONE, log(35, 3))]))
    assert c.is_zero(c.minus(c.times(log(4), log(9)), c.times(fmpq(4), c.times(log(2), log(3)))))


def test_square_roots_cancel_exactly():
    assert c.is_zero(c.minus(c.times(root(2), root(6)), c.times(fmpq(2), root(3))))
    x = c.total([log(2), root(5)])
    assert c.is_zero(c.minus(root(c.total([x, x, x])), c.times(root(3), root(x))))
    assert as_rational(c.over(c.times(x, x), c.times(x, c.total([x, x])))) == c.HALF


def test_a_tiny_difference_is_not_zero():
    gap = c.minus(log(10**80 + 1), log(10**80))
    assert not c.is_zero(gap)
    assert c.in_doubt(gap)


def test_two_bare_balls_never_cancel_but_one_cancels_itself():
    first, second = c.coefficient(arb.pi()), c.coefficient(arb.pi())
    assert c.in_doubt(c.minus(first, second))
    assert c.is_zero(c.minus(first, first))


def test_a_symbol_that_cancels_leaves_a_constant():
    x = c.symbol("x", arb(1) / 7)
    shifted = c.total([x, log(2)])
    square = c.times(shifted, shifted)
    rest = c.linear([(c.ONE, square), (-c.ONE, c.times(x, x)), (fmpq(-2), c.times(x, log(2)))])
    assert is_constant(rest)
    assert not is_constant(square)
    assert evaluated([square], {x: arb(3)})[0].overlaps((3 + arb(2).log()) ** 2)


def test_the_sign_of_a_symbol_is_not_taken_from_its_trial_value():
    x = c.symbol("x", arb(1) / 7)
    assert c.sign(x) is None
    assert c.sign(c.total([x, fmpq(5)])) is None
    assert c.sign(c.total([c.times(x, x), c.exp(x)])) == 1
    assert c.sign(c.minus(c.times(x, x), c.exp(x))) is None


def test_rational_eigenvalues_are_exact_and_others_are_enclosed():
    matrix = [list(map(fmpq, row)) for row in ([2, 1, 0], [1, 1, 0], [0, 0, 2])]
    (low, _), middle, (high, _) = matrices.eigenvalues(matrix)
    assert middle == (Fraction(2), 1)
    assert isinstance(low, Irrational)
    assert enclosure(as_coefficient(high)).overlaps((3 + arb(5).sqrt()) / 2)


def test_a_rational_eigenvalue_of_an_irrational_matrix_is_recognised():
    x = log(2)
    rest = c.minus(fmpq(3), x)
    assert (Fraction(3), 1) in matrices.eigenvalues([[x, rest], [rest, x]])
