import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from verify.errors import InputError
from verify.numbers import ball, rational
from verify.proofs.terms import counterexample, exact, normal_form, sign_at, truth_at, value_at

x, y = sp.symbols("x y", real=True)
p = sp.Symbol("p", positive=True)

terms = st.recursive(
    st.sampled_from([x, p, sp.S.One, sp.Rational(-2, 3)]),
    lambda parts: st.one_of(
        st.builds(sp.Add, parts, parts),
        st.builds(sp.Mul, parts, parts),
        parts.map(lambda a: sp.exp(a / 3)),
        parts.map(lambda a: sp.log(1 + a**2)),
        parts.map(lambda a: 1 / (2 + a**2)),
    ),
    max_leaves=4,
)


@given(terms)
def test_enclosures_agree_with_sympys_own_evaluation(term):
    point = {x: sp.Rational(-3, 7), p: sp.Rational(5, 4)}
    expected = ball(rational(str(term.subs(point).evalf(30))))
    # Sympy gives 30 digits, and a double carries the comparison to 15.
    assert abs(value_at(term, point) - expected) <= 1e-14 * (1 + abs(expected))


@given(terms, terms)
def test_a_zero_normal_form_means_equal_values(left, right):
    point = {x: sp.Rational(-3, 7), p: sp.Rational(5, 4)}
    assert normal_form(sp.exp(left + right) - sp.exp(left) * sp.exp(right)) == 0
    if not value_at(left - right, point).contains(0):
        assert normal_form(left - right) != 0


@pytest.mark.parametrize("term", [sp.log(x), 1 / (x + 1), sp.sqrt(x), sp.sin(x), y])
def test_an_undefined_or_unknown_term_has_no_sign(term):
    assert sign_at(term, {x: -1}) is None


def test_a_sign_below_the_precision_is_not_taken_for_zero():
    assert sign_at(sp.exp(x) - 1 - x, {x: sp.Rational(1, 10**100)}) is None
    assert sign_at(sp.log(x) - 2 * sp.log(3), {x: 9}) == 0


def test_two_undefined_sides_are_not_equal():
    assert truth_at(sp.Eq(1 / x, 1 / x, evaluate=False), {x: 0}) is None


def test_a_witness_obeys_the_symbols_and_the_hypotheses():
    assert counterexample(p + x > 0, [x >= 0], hints=[{p: -5, x: 0}]) is None
    point = counterexample(p + x > 0, [x < 0])
    assert 0 < point[p] <= -point[x]


@pytest.mark.parametrize("value", [0.1, "x + 1", x / 10.0, sp.I * x, sp.zoo])
def test_floats_and_text_are_refused(value):
    with pytest.raises(InputError, match="exact real term"):
        exact(value)
