"""Formula losses against sympy's derivatives, evaluated by mpmath at a far higher precision."""

import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, cosh, exp, log, sin, sqrt, tanh

from verify.errors import Inapplicable, Inconclusive, InputError
from verify.losses import EXPONENTIAL, LOGISTIC, Tail, as_loss
from verify.losses.formulas.expansion import Unexpandable, expand
from verify.losses.formulas.reading import parse, sympy_text
from verify.model import Problem
from verify.numbers import ball, precision, to_mpf

u = sympy.Symbol("u")
logistic, sigmoid, softplus = log(1 + exp(-u)), 1 / (1 + exp(u)), log(1 + exp(u))
SCALED = 3 * log(1 + exp(-2 * u))
BUMPY = logistic + 2 * sigmoid
EXPRESSIONS = {
    "logistic": logistic,
    "exp": exp(-u),
    "sigmoid": sigmoid,
    "3*log(1+exp(-2*u))": SCALED,
    "log(1+exp(-u))+2/(1+exp(u))": BUMPY,
    "log(1+exp(-u))+exp(-u^2)/4": logistic + exp(-(u**2)) / 4,
    "log(1+exp(-u))/(1+exp(u))^2": logistic * sigmoid**2,
    "log(2*cosh(u/3))-u/3": log(2 * cosh(u / 3)) - u / 3,
    "1-tanh(u)": 1 - tanh(u),
    "log(1+exp(1-u))/log(2)": log(1 + exp(1 - u)) / log(2),
    "sqrt(1+u^2)-u": sqrt(1 + u**2) - u,
    "poly-2": (1 + logistic) / (softplus + sigmoid) ** 2,
    "stretched-1/2": (1 + logistic) * exp(-sqrt(softplus)),
}
MARGINS = [-300, -41, -2.5, 0, 0.125, 3, 17, 40, 130, 300]


def exact(expression, x):
    """1,500 digits outlast any cancellation of these expressions at |u| ≤ 300."""
    with mpmath.workdps(1500):
        return sympy.lambdify(u, expression, "mpmath")(mpmath.mpf(x))


def agrees(enclosure, expected, digits):
    with precision(200):
        near = ball(expected) * arb(1, "1e-150")
        return enclosure.overlaps(near) and enclosure.rad() <= abs(near) * arb(10) ** -digits


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_values_weights_and_factors_have_full_relative_precision(name):
    loss, weight = as_loss(name), -EXPRESSIONS[name].diff(u)
    pairs = [(loss.value, EXPRESSIONS[name]), (loss.weight, weight)]
    if loss.tail and loss != EXPONENTIAL:
        tilted = weight * exp(Rational(loss.tail.rate) * u)
        gamma = tilted / sympy.limit(tilted, u, sympy.oo)
        pairs.append((loss.log_factor, log(gamma)))
    for method, expression in pairs:
        for x in MARGINS:
            expected = exact(expression, x)
            for digits in (20, 60):
                with precision(digits):
                    assert agrees(method(arb(x)), expected, digits - 1), (method, x, digits)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_a_ball_of_margins_is_enclosed_without_much_widening(name):
    loss = as_loss(name)
    for x in MARGINS:
        with precision(40):
            enclosure = loss.value(arb(x, 2.0**-90))
        with precision(200):
            for end in (-1, 1):
                assert enclosure.contains(loss.value(x + end * arb(2) ** -90))
        assert enclosure.rel_accuracy_bits() > 65


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_extreme_margins_lose_no_digits_and_do_not_overflow(name):
    loss, margins = as_loss(name), np.array([-1e6, *MARGINS, 800, 1e6, 1e20, 1e300])
    with precision(30):
        for x in margins:
            methods = [loss.value, loss.weight] + [loss.log_factor] * bool(loss.tail)
            assert all(method(arb(x)).rel_accuracy_bits() >= 95 for method in methods), x
        logarithms = [float(loss.weight(arb(x)).log()) for x in margins]
    assert loss.log_weight(margins) == pytest.approx(logarithms, rel=1e-10, abs=1e-10)
    slope = log(-EXPRESSIONS[name].diff(u)).diff(u)
    slopes = [float(exact(slope, x)) for x in MARGINS]
    assert loss.log_weight_slope(np.array(MARGINS)) == pytest.approx(slopes, rel=1e-8, abs=1e-12)
    assert np.isfinite(loss.log_weight_slope(margins)).all()


def test_the_far_tail_has_its_closed_form():
    with precision(340):
        x = arb(1e300)
        weight, factor = 6 * (-2 * x).exp(), -(-2 * x).exp()
        huge = arb(10) ** 10**100
    with precision(30):
        assert as_loss(SCALED).weight(x).overlaps(weight)
        assert as_loss(SCALED).log_factor(x).overlaps(factor)
        assert abs(as_loss("poly-2").weight(huge) * huge**3 - 2) < 1e-28
        assert abs(as_loss("sqrt(1+u^2)-u").value(huge) * huge * 2 - 1) < 1e-28


@pytest.mark.parametrize(
    ("margin", "value"), [(-800, "800"), (40, "4.248354255e-18"), (800, "3.6678746e-348")]
)
def test_the_logistic_loss_where_floats_fail(margin, value):
    assert abs(LOGISTIC.value(arb(margin)) / arb(value) - 1) < 1e-8


# The answers are in the order of ``describe``: decreasing, keeps its slope, smooth, tail, convex.
@pytest.mark.parametrize(
    ("loss", "answers"),
    [
        (SCALED, "yyyyy"),
        (BUMPY, "yyyyn"),
        ("sigmoid", "ynyyn"),
        ("exp", "yynyy"),
        ("poly-1", "yyyny"),
        ("stretched-2", "yyynn"),
        (logistic + sin(u) / (10 * cosh(u) ** 2), "yyyyy"),
        (logistic + 1, "nyyyy"),
        (logistic + exp(-(u**2)), "nyyyn"),
        # The slope is positive only within 0.0001 of a point far from the origin.
        (logistic + exp(-((10**4 * (u - 20)) ** 2)) / 10**9, "nyyyn"),
        ((1 - u) ** 2, "nyyny"),
        (logistic**3, "yynyy"),
        (logistic * (1 + 1 / sqrt(100 + u**2)), "yyynn"),
        (2**-u, "????y"),
        (logistic / log(2), "yyyyy"),
        ("1/(3*u-1)^2", "?????"),
    ],
    ids=str,
)
def test_properties_are_proved_refuted_or_left_open(loss, answers):
    loss = as_loss(loss)
    table = loss.describe()
    assert "".join({True: "y", False: "n", None: "?"}[row.holds] for row in table) == answers
    attributes = loss.decreasing, loss.keeps_slope, loss.smoothness, loss.tail, loss.convex
    assert [bool(a) for a in attributes] == [answer == "y" for answer in answers]
    assert all(row.detail for row in table if not row.holds)


@pytest.mark.parametrize(
    ("loss", "beta"),
    [(SCALED, 3), (sigmoid, 1 / (6 * 3**0.5)), (sqrt(1 + u**2) - u, 1), (u**2 - sqrt(1 + u**2), 2)],
)
def test_the_smoothness_bound_is_above_the_supremum_and_close_to_it(loss, beta):
    # Four digits, rounded up, cost at most a part in 1,000.
    assert beta <= as_loss(loss).smoothness <= beta * 1.0011


def test_tail_constants_and_the_terms_of_the_factor():
    assert as_loss(SCALED).tail == Tail(Fraction(2), Fraction(6), None, Fraction(2))
    assert as_loss("sigmoid").tail == Tail(mu_minus=Fraction(1, 2))
    assert as_loss(exp(-u) + exp(-2 * u) / 4).tail == Tail(mu_plus=Fraction(1))
    assert as_loss(SCALED).factor_terms(Fraction(6)) == {2: -1, 4: 1}
    # (1 + x)^(−2) = Σ (k + 1)(−x)^k.
    expected = {k: (k + 1) * (-1) ** k for k in range(1, 10)}
    assert as_loss("sigmoid").factor_terms(Fraction(19, 2)) == expected
    resonant = as_loss(logistic + u * exp(-3 * u) * (1 - sigmoid) ** 4)
    assert resonant.factor_terms(Fraction(3, 2)) == {1: -1}
    with pytest.raises(Inconclusive):
        resonant.factor_terms(Fraction(2))
    with pytest.raises(Inapplicable):
        as_loss("poly-1").log_factor(arb(1))


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_a_loss_survives_its_name_and_a_pickle(name):
    loss = as_loss(EXPRESSIONS[name].subs(u, sympy.Symbol("margin", real=True)))
    assert as_loss(loss.name) == pickle.loads(pickle.dumps(loss)) == loss
    assert loss.value(arb(1)).overlaps(as_loss(name).value(arb(1)))


def test_known_losses_are_recognised_in_any_form():
    assert as_loss(softplus - u) is as_loss("-log(1/(1 + e**-u))") is LOGISTIC
    assert as_loss(1 / exp(u)) is EXPONENTIAL
    assert as_loss(sigmoid).name == "sigmoid"
    assert as_loss("poly-0.5").name == "poly-1/2"
    assert as_loss(0.1 * logistic).tail.scale == Fraction(1, 10)
    assert Problem("1,0", loss=SCALED).loss == as_loss("3 * log(1 + exp(-2*u))")


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        ("hinge", "is not a loss"),
        ("", "is not a loss"),
        ("__import__('os').getcwd()", "cannot read"),
        ("log(1+exp(-u)", "expect the end"),
        ("2u", 'expect "u"'),
        ("exp(-x)", '"x" has no meaning'),
        ("abs(u)", "smooth formula"),
        ("7", "does not depend"),
        ("1/u", "divisor.*at u = 0"),
        ("log(2-u)", "logarithm is not positive"),
        ("exp(log(u))", "logarithm is not positive"),
        ("sqrt((u-3)^2-1)", "root is not positive"),
        ("u/0", "divides by zero"),
        ("u*10^10^10", "limit"),
        ("u*((10^999)^999)^999", "limit"),
        ("u*1e999999999", "limit"),
        ("-" * 900 + "u", "limit"),
        ("sinh(" * 40 + "u" + ")" * 40, "too large"),
        ("poly-0", "1/100 to 100"),
        (u * sympy.Symbol("a"), "exactly one symbol"),
        (len, "is not a loss"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_loss_is_refused_with_its_cause(loss, message):
    with pytest.raises(InputError, match=message):
        as_loss(loss)


small = st.sampled_from([Rational(k, 2) for k in (-4, -2, -1, 1, 2, 3)])
formulas = st.recursive(
    st.builds(lambda a, b: exp(a * u + b), small, st.sampled_from([0, 0, 1]))
    | st.builds(lambda a, b: a * u + b, small, small),
    lambda parts: (
        st.builds(lambda f, a, g: f + a * g, parts, small, parts)
        | st.builds(lambda f, g: f * g, parts, parts)
        | st.builds(lambda f, p: (1 + f**2) ** p, parts, small)
        | st.builds(lambda f: log(2 + f**2), parts)
        | st.builds(lambda f: exp(1 / (1 + f**2)), parts)
    ),
    max_leaves=4,
).filter(lambda f: f.has(u))


@settings(max_examples=50)
@given(formulas, st.sampled_from([-1, 1]), st.sampled_from([1, 2, 4]))
def test_an_expansion_encloses_its_formula_from_where_it_starts(expression, direction, length):
    formula = parse(sympy_text(expression))[1].towards(direction).derivative
    with precision(40):
        try:
            found = expand(formula, direction, length)
        except Unexpandable:
            return
        for v in (found.start, 3 * found.start, found.start + 5, found.start + 40):
            if v < 100:
                value = sum((c * scale.at(v) for scale, c in found.terms), arb(0, "1e-1000"))
                if found.error:
                    value += arb(0, found.error[1]) * found.error[0].at(v)
                expected = exact(expression.diff(u), to_mpf(direction * v))
                assert value.overlaps(ball(mpmath.mpmathify(expected)) * arb(1, "1e-35"))
