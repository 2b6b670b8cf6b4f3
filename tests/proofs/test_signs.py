import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.proofs.signs import nonnegative, positive

x = sp.Symbol("x", real=True)
HALF_LINE = sp.Interval(0, sp.oo)
TINY = sp.Rational(1, 10**30)


@pytest.mark.parametrize(
    ("f", "domain", "cuts"),
    [
        (sp.exp(x) - 1 - x - x**2 / 2 - x**3 / 6, sp.Reals, [0]),
        (sp.log(1 + x) - x / (1 + x), HALF_LINE, []),
        (sp.exp(x) - sp.Rational("2.718") * x, sp.Interval(0, 2), []),
        (x**2, sp.Reals, []),
    ],
)
def test_true_signs_are_proved(f, domain, cuts):
    assert nonnegative(f, domain, "it holds", cuts=cuts).verdict == "proved"


@pytest.mark.parametrize(
    ("f", "domain", "cuts"),
    [
        (sp.exp(x) - 1 - x - TINY, sp.Reals, [0]),
        (sp.exp(x) - 1 - x - x**2 / 2, sp.Reals, [0]),
        (x**20 + 2 - sp.exp(x) / 10, HALF_LINE, []),
        (sp.exp(x) - sp.Rational("2.7183") * x, sp.Interval(0, 2), []),
        # The slope is positive wherever it exists, but there is a pole at 1.
        (1 / (1 - x), HALF_LINE, []),
    ],
)
def test_false_signs_are_refuted(f, domain, cuts):
    assert nonnegative(f, domain, "it holds", cuts=cuts).verdict == "refuted"


@pytest.mark.parametrize(
    ("f", "domain"),
    [
        ((x - sp.Rational(1, 3)) ** 2 - TINY, sp.Interval(0, 1)),
        (1 - x * TINY, HALF_LINE),
        (1 / x**2, sp.Interval(-1, 1)),
        (sp.log(x) ** 2, sp.Reals),
        (sp.log(x) + 1000, sp.Interval.open(0, 1)),
    ],
)
def test_a_failure_that_sampling_would_miss_is_never_proved(f, domain):
    assert nonnegative(f, domain, "it holds").verdict != "proved"


def test_a_point_of_equality_refutes_a_strict_sign_only_inside_the_domain():
    f = sp.exp(x) - 1 - x
    assert positive(f, HALF_LINE, "it holds").verdict == "refuted"
    assert positive(f, sp.Interval.open(0, sp.oo), "it holds").verdict == "proved"


def test_a_limit_at_infinity_anchors_a_tail():
    slack = sp.log(1 + sp.exp(-x)) - 1 / (1 + sp.exp(x))
    assert nonnegative(slack, sp.Reals, "it holds", cuts=[0]).verdict == "proved"
    assert nonnegative(slack - TINY, sp.Reals, "it holds", cuts=[0]).verdict == "refuted"


@settings(max_examples=20)
@given(st.lists(st.integers(-3, 3), min_size=2, max_size=4))
def test_verdicts_on_polynomials_agree_with_their_real_roots(coefficients):
    f = sp.Poly([1, *coefficients], x)
    verdict = positive(f.as_expr(), HALF_LINE, "it holds").verdict
    assert (verdict == "proved") == (f.count_roots(inf=0) == 0)


def test_a_second_variable_is_refused():
    with pytest.raises(InputError, match="one variable"):
        positive(x * sp.Symbol("y"), HALF_LINE, "it holds")
