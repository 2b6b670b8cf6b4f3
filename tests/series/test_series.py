"""The ring against closed forms, against evaluation in balls, and against sympy's ``limit``."""

from fractions import Fraction

import pytest
import sympy
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from verify.errors import Inconclusive
from verify.model import Horizon
from verify.numbers import ball, precision, rational
from verify.series.formula import enclosure
from verify.series.monomial import Cancelled, Monomial
from verify.series.series import Series, Undefined

T, L1, L2 = (Series.log_t(k).with_limit(4) for k in range(3))
SYMBOL = sympy.Symbol("t", positive=True)


@pytest.fixture(autouse=True)
def many_digits():
    with precision(400):
        yield


def terms(series):
    return [(m.exponents, rational(x)) for m, x in series.terms]


def test_log_of_log_t_plus_log_log_t():
    found = (L1 + L2).log().truncated(3)
    assert terms(found) == [((0, 0, 1), 1), ((0, -1, 1), 1), ((0, -2, 2), Fraction(-1, 2))]
    assert found.remainder == Monomial(0, -3, 3)


def test_lambert_w_is_log_t_minus_log_log_t():
    w = L1 + Series.order(Monomial(0, 0, 1))
    for _ in range(3):
        w = L1 - w.log()
    assert terms(w)[:3] == [((0, 1), 1), ((0, 0, 1), -1), ((0, -1, 1), 1)]


def test_a_slow_scale_puts_the_faster_one_in_the_remainder():
    found = (1 / L2 + 1 / L1).exp()
    assert found.remainder == Monomial(0, 0, -4)
    assert all(m[1] == 0 for m, _ in found.terms)


@pytest.mark.parametrize(
    ("exponents", "converges"),
    [
        ((-1, -1), False),
        ((-1, -3), True),
        ((-1, -1, -1, -2), True),
        ((-1, -1, -1, -1), False),
        ((-1, 0, -5), False),
        ((Fraction(-1001, 1000), 50), True),
        ((), False),
    ],
)
def test_bertrand_series(exponents, converges):
    assert Series.of(3, Monomial(*exponents)).summable() is converges


def test_summability_is_not_guessed():
    with pytest.raises(Cancelled, match="down to O"):
        Series.order(Monomial(-1)).summable()
    with pytest.raises(Cancelled, match="not proved to be zero"):
        ((Series.of(arb.pi()) - arb.pi()) / T).summable()


def test_a_step_in_log_t():
    assert terms(L1.difference())[:3] == [
        ((-1,), 1),
        ((-2,), Fraction(-1, 2)),
        ((-3,), Fraction(1, 3)),
    ]
    assert terms((T * T).shift()) == [((2,), 1), ((1,), 2), ((), 1)]
    assert (T * T).shift().remainder is None


def test_integrals():
    assert terms((1 / (T * L1)).integral()) == [((0, 0, 1), 1)]
    assert terms((L1 / T**2).integral()) == [((-1, 1), -1), ((-1,), -1)]
    logarithmic = (1 / L1).integral()
    assert [x for _, x in terms(logarithmic)] == [1, 1, 2, 6]
    assert logarithmic.remainder == Monomial(1, -5)


def test_an_irrational_exponent_cancels_against_itself():
    power = (L1 * arb(2).sqrt()).exp()
    assert terms((power + 1) * (power - 1) / power**2)[0] == ((), 1)
    assert Monomial(Fraction(14142, 10000)) < power.size < Monomial(Fraction(14143, 10000))


def test_what_the_ring_cannot_hold_is_refused():
    with pytest.raises(Undefined, match="negative"):
        (1 - L1).log()
    with pytest.raises(Undefined, match="zero"):
        1 / (T - T)
    with pytest.raises(Inconclusive, match="not a fixed power"):
        L1.sqrt().exp()


def test_text_latex_and_sympy():
    found = (L2 / L1 * Fraction(-3, 2) + L2 + 1 / T).truncated(2)
    assert str(found) == "log(log(t)) - 3/2*log(log(t))/log(t) + O(1/t)"
    assert found.latex() == (
        r"\log \log t - \frac{3}{2} \, \frac{\log \log t}{\log t} + O\left(\frac{1}{t}\right)"
    )
    log = sympy.log
    assert found.to_sympy() == log(log(SYMBOL)) - 3 * log(log(SYMBOL)) / (2 * log(SYMBOL))
    assert str(Monomial(-1 - Fraction(1, 10**40))) == "1/t^(1+1.0000000e-40)"


# Random expressions are trees. Each is read three times, by the ring, in balls and by sympy.
def trees(size):
    leaves = st.integers(0, 2).map(lambda k: ("L", k)) | st.integers(1, 3).map(lambda n: ("n", n))
    return st.recursive(
        leaves,
        lambda inner: (
            st.tuples(st.sampled_from("++--*/"), inner, inner)
            | st.tuples(st.sampled_from(["log", "sqrt", "shift", "exp-reciprocal"]), inner)
        ),
        max_leaves=size,
    ).filter(lambda tree: len(str(tree)) > 35)


def read(tree, t, call, shift):
    match tree:
        case "L", times:
            return call("log", read(("L", times - 1), t, call, shift)) if times else t
        case "n", number:
            return t * 0 + number
        case "shift", inner:
            return shift(inner, t)
        case "exp-reciprocal", inner:
            return call("exp", 1 / read(inner, t, call, shift))
        case name, inner:
            return call(name, read(inner, t, call, shift))
    left, right = (read(part, t, call, shift) for part in tree[1:])
    return (
        left / right
        if tree[0] == "/"
        else {"+": left + right, "-": left - right, "*": left * right}[tree[0]]
    )


def method(name, x):
    return getattr(x, name)()


def by_the_ring(tree):
    try:
        return read(tree, T, method, lambda inner, _: by_the_ring(inner).shift().with_limit(4))
    except (Undefined, Inconclusive):
        assume(False)


def in_balls(tree, t):
    return read(tree, t, method, lambda inner, t: in_balls(inner, t + 1))


def in_sympy(tree, t=SYMBOL):
    return read(tree, t, lambda name, x: getattr(sympy, name)(x), lambda x, t: in_sympy(x, t + 1))


def true_remainder_ratio(tree, found, remainder, t):
    return (in_balls(tree, t.log(0)) - found.at(t)) / remainder.at(t)


@settings(max_examples=200)
@given(trees(7), st.integers(0, 3))
def test_the_stated_remainder_is_never_smaller_than_the_true_one(tree, count):
    whole = by_the_ring(tree)
    found = whole.truncated(count)
    # Balls resolve powers of t only at moderate t, and logarithms are slow, so both are tried.
    for near, far in (("1e30", "1e90"), ("10^10^10", "10^10^90")):
        near, far = Horizon.parse(near), Horizon.parse(far)
        if found.remainder is None:
            assert in_balls(tree, far.log(0)).overlaps(found.at(far))
            continue
        first, second = (true_remainder_ratio(tree, found, found.remainder, t) for t in (near, far))
        # The ratio is O(1). Had a power of t, log t or log log t been lost, it would grow ninefold
        # or more between the far pair, and a bounded one stays near the next coefficients.
        scale = sum((abs(enclosure(x)) for _, x in whole.terms), arb(1))
        assert not abs(second) > 2 * (abs(first) + scale)


def test_that_property_rejects_a_remainder_without_its_log_log_factor():
    tree = ("log", ("+", ("L", 1), ("L", 2)))
    found = (L1 + L2).log().truncated(1)
    near, far = (
        true_remainder_ratio(tree, found, Monomial(0, -1), Horizon.parse(t))
        for t in ("10^10^10", "10^10^90")
    )
    assert abs(far) > 2 * (abs(near) + 3)


@settings(max_examples=20)
@given(trees(4))
def test_the_first_two_terms_are_sympys_limits(tree):
    found = by_the_ring(tree)
    assume(found.terms and "shift" not in str(tree))
    rest = in_sympy(tree)
    for monomial, x in found.terms[:2]:
        size = Series.of(1, monomial).to_sympy()
        limit = sympy.limit(rest / size, SYMBOL, sympy.oo)
        # sympy's 40 digits of the limit leave 35 in no doubt.
        assert abs(ball(rational(str(limit.evalf(40)))) - enclosure(x)) < 1e-35
        rest -= limit * size
