from dataclasses import replace
from fractions import Fraction

import pytest
import sympy as sp

from verify.numbers import ball, precision, significant
from verify.papers import PAPER
from verify.proofs import bertrand
from verify.proofs.bertrand import convergence, sum_converges
from verify.proofs.deductions import Bound
from verify.user_code import load_module

model_sum = load_module(PAPER.folder / "6_every_dataset" / "45_bertrand_series.py").model_sum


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
    assert sum_converges(exponents, start=16).verdict == verdict


def test_a_start_before_the_last_logarithm_is_positive_is_not_covered():
    assert sum_converges([1, 2], start=1).verdict == "refuted"
    assert sum_converges([1, 1, 1, 2], start=15).verdict == "inconclusive"


def test_the_proof_needs_a_strictly_positive_excess():
    assert convergence(sp.Symbol("excess", nonnegative=True)).verdict == "inconclusive"


CLAIMED = {
    "the claim": (lambda: convergence(sp.Symbol("excess", positive=True)), "proved", 6),
    "all ones": (lambda: sum_converges([1, 1], start=2), "refuted", 2),
    "below one": (lambda: sum_converges([1, Fraction(999999, 10**6), 100], start=3), "refuted", 6),
}


def falsified(step):
    """A false step that is stronger than the true one, so that the conclusion would follow."""
    if isinstance(step, Bound):
        return replace(step, slack=step.slack - sp.Rational(1, 1000))
    stronger = sp.And(step.fact, sp.Ne(*step.fact.args, evaluate=False))
    return replace(
        step, fact=stronger if step.fact.rel_op != "==" else step.fact & (bertrand.g >= 1)
    )


@pytest.mark.parametrize("name", CLAIMED)
def test_deleting_any_step_loses_the_verdict(name, monkeypatch):
    decide, verdict, count = CLAIMED[name]
    honest = bertrand._steps
    for k in range(count + 1):
        monkeypatch.setattr(bertrand, "_steps", lambda s, k=k: honest(s)[:k] + honest(s)[k + 1 :])
        assert decide().verdict == ("inconclusive" if k < count else verdict), k


@pytest.mark.parametrize("name", ["the claim", "all ones"])
def test_falsifying_any_step_loses_the_verdict(name, monkeypatch):
    decide, _, count = CLAIMED[name]
    honest = bertrand._steps
    for k in range(count):

        def spoiled(series, k=k):
            return [falsified(x) if j == k else x for j, x in enumerate(honest(series))]

        monkeypatch.setattr(bertrand, "_steps", spoiled)
        assert "a step of the proof is refuted" in decide().summary, k


def test_a_split_that_is_not_the_series_decides_nothing(monkeypatch):
    honest = bertrand._decide
    monkeypatch.setattr(bertrand, "_decide", lambda s: honest(replace(s, exponent=sp.Integer(2))))
    assert sum_converges([1, 1], start=2).verdict != "proved"


def test_a_slow_sum_is_enclosed():
    # mpmath's nsum gives 2.0591.
    with precision(30):
        assert significant(model_sum(1, excess=2, start=2), 11) == "2.0658865389"


@pytest.mark.parametrize("terms", [1, 10, 1000])
def test_the_enclosure_holds_the_zeta_function(terms):
    with precision(30):
        assert model_sum(0, Fraction(1, 2), start=1, terms=terms).contains(ball(1.5).zeta())
