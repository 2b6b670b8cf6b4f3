import pytest
import sympy as sp

from verify.proofs.smt import follows

a, b, c = sp.symbols("a b c", real=True)
p = sp.Symbol("p", positive=True)
CYCLIC = a**4 + b**4 + c**4 >= a * b * c * (a + b + c)


@pytest.mark.parametrize(
    ("conclusion", "given"),
    [
        (a * b + b * c + c * a <= a**2 + b**2 + c**2, []),
        (p + 1 / p >= 2, []),
        (sp.exp(a) <= sp.exp(b), [a <= b]),
        (sp.exp(-p) < sp.exp(-p / 2), []),
        (sp.log(p) > 0, [p > 1]),
        (abs(a + b) <= abs(a) + abs(b), []),
    ],
)
def test_true_implications_are_proved(conclusion, given):
    assert follows(conclusion, "it holds", given=given).verdict == "proved"


@pytest.mark.parametrize(
    ("conclusion", "given"),
    [
        (p + 1 / p > 2, []),
        (p + 1 / p >= 2 + sp.Rational(1, 10**30), []),
        (a**2 <= b**2, [a <= b]),
        (sp.exp(a) < sp.exp(b), [a <= b]),
        (sp.exp(a) >= 1, []),
        (sp.exp(-a) < sp.exp(-a / 2), []),
        (sp.Max(a, b) <= a, []),
        (sp.Lt(sp.E, 2, evaluate=False), []),
    ],
)
def test_false_implications_are_refuted(conclusion, given):
    assert follows(conclusion, "it holds", given=given).verdict == "refuted"


def test_a_model_that_is_not_the_true_exponential_refutes_nothing():
    assert follows(sp.exp(a) >= 1 + a, "it holds").verdict == "inconclusive"


def test_a_statement_that_fails_only_at_an_irrational_point_is_not_proved():
    assert follows(sp.Ne(a**2, 2), "it holds").verdict == "inconclusive"


def test_running_out_of_budget_is_inconclusive():
    assert follows(CYCLIC, "it holds").verdict == "proved"
    starved = follows(CYCLIC, "it holds", budget=10)
    assert starved.verdict == "inconclusive"
    assert "budget" in starved.summary
