from fractions import Fraction
from functools import cache

import pytest
from flint import arb

from verify.claims import Case, holds, leading_term_is
from verify.datasets import load
from verify.dynamics import Trajectory
from verify.errors import InternalFault
from verify.model import Problem
from verify.numbers import precision

LOGLOG, LOGLOGLOG = "log(log(t))", "log(log(log(t)))"


@cache
def case(data, step=None):
    return Case(Problem(data if "," in data else load(data), step=step))


@pytest.mark.parametrize(
    ("data", "statement", "true"),
    [
        ("generic", "residual = O(1)", True),
        ("depth-2", "residual = O(1)", False),
        ("near-slack", "w[1] = O(1)", True),
        ("near-support", "w[1] = O(1)", False),
        ("generic", "angle_gap = O(1/log(t)^2)", True),
        ("depth-2", "angle_gap = O(1/log(t)^2)", False),
        ("generic", "margin_gap = Theta(1/log(t))", True),
        ("off-span", "margin_gap = Theta(1/log(t))", False),
        ("off-span", "margin_gap = Theta(1/log(t)^2)", True),
        ("non-unique", "margin_gap = Omega(1/t^9)", False),
        ("non-unique", "direction_gap = o(loss)", True),
        ("mixed-depth-3", "eta*t*loss -> 1/gamma^2", True),
        ("two-scales", "eta*t*loss -> 1/gamma", False),
        ("generic", "eta*t*loss -> 1 + 1e-40", False),
        ("depth-3", f"residual = O({LOGLOG}/{LOGLOGLOG})", False),
        ("depth-3", f"residual = o({LOGLOG}*{LOGLOGLOG})", True),
        ("depth-3", f"residual = Omega({LOGLOG}*{LOGLOGLOG})", False),
        ("depth-3", f"residual = o({LOGLOG})", False),
        ("depth-3", "w[2] = O(1)", False),
        ("depth-3", f"w[2] ~ {LOGLOGLOG}", True),
        ("depth-2", f"w[1] - {LOGLOG} = O(1)", True),
        ("rotated-depth-3", "norm ~ log(t)/gamma", True),
        ("two-scales", "norm ~ log(t)", False),
        ("psi", "angle_gap ~ direction_gap^2/2", True),
        ("psi", "grad_norm = Theta(loss)", True),
        ("generic", "angle_gap = O(margin_gap^2)", True),
        ("off-span", "angle_gap = O(margin_gap^2)", False),
        ("generic", "eventually loss <= 1/(eta*t)", False),
        ("depth-3", "eventually loss <= 1/(eta*t)", True),
        ("off-span", "eventually w[1] <= 1", True),
        ("off-span", "eventually w[1] <= 1/2", False),
        ("single", "eventually margin_gap <= 0", True),
        ("single", "log(t)^100 = o(t^(1/100))", True),
        ("single", "log(t) = O(1)", False),
    ],
)
def test_the_right_answer(data, statement, true):
    assert holds(case(data), statement).verdict == ("supported" if true else "contradicted")


def test_a_false_statement_comes_with_the_true_leading_term():
    found = holds(case("off-span", 1), "margin_gap = Theta(1/log(t))")
    assert "/log(t)^2" in found.summary
    assert "0.198247" in found.summary


@pytest.mark.parametrize(
    ("data", "statement", "verdict"),
    [
        ("depth-2", "residual = O(1)", "refuted"),
        ("depth-2", f"direction_gap ~ {LOGLOG}/log(t)", "certified"),
        ("depth-2", "margin_gap = O(1/log(t))", "certified"),
        ("generic", "loss = O(1/t)", "certified"),
        # A bounded residual does not fix these, so the certificate must not lift them.
        ("generic", "eta*t*loss -> 1", "supported"),
        ("generic", "margin_gap = Theta(1/log(t))", "supported"),
        ("generic", "residual -> 0", "contradicted"),
    ],
)
def test_a_certificate_is_used_only_where_it_settles_the_statement(data, statement, verdict):
    assert holds(case(data), statement, rigorous=True).verdict == verdict


@pytest.mark.parametrize(
    ("data", "statement", "verdict", "cause"),
    [
        ("not-separable", "loss -> 0", "inapplicable", "not separable"),
        ("generic", "log(w[1]) = O(1)", "inapplicable", "negative"),
        ("generic", "loss = O(2^(-t))", "inconclusive", "not a fixed power"),
        ("generic", "eventually angle_gap <= direction_gap^2/2", "inconclusive", "no leading term"),
        ("depth-6", "w[5] = O(1)", "inconclusive", "by the expansion alone"),
        ("depth-6", f"w[5]/log(log(log({LOGLOGLOG}))) -> 0", "inconclusive", "expansion alone"),
    ],
)
def test_no_verdict_without_grounds(data, statement, verdict, cause):
    found = holds(case(data), statement)
    assert (found.verdict, cause in found.summary) == (verdict, True)


def test_a_leading_term_that_a_huge_constant_hides_is_confirmed_level_by_level():
    # w̃ is about 4e7 long, so the residual looks constant at every horizon.
    found = holds(case("1e-6,0;1e-6,1"), f"residual = Theta({LOGLOG})")
    assert (found.verdict, "does not yet lead" in found.summary) == ("supported", True)


def test_a_wrong_engine_is_a_fault_and_not_a_counterexample():
    broken = Case(Problem("1,0;0,2", step=1))
    broken.trajectory = Trajectory(broken.problem.replace(step="1.01"))
    with pytest.raises(InternalFault, match="disagrees"):
        holds(broken, "eta*t*loss = Theta(1)")


def test_leading_terms():
    def verdict(data, *claim):
        return leading_term_is(case(data, 1), *claim).verdict

    with precision(40):
        constant = 2 * arb(4).log() / arb(125).sqrt()
        assert verdict("two-scales", "margin_gap", (0, -1), constant) == "supported"
        assert verdict("two-scales", "margin_gap", (0, -1), constant + 1e-20) == "contradicted"
    assert verdict("two-scales", "margin_gap", (0, -1), 0) == "contradicted"
    assert verdict("two-scales", "margin_gap", (0, -2), 0) == "contradicted"
    assert verdict("off-span", "margin_gap", (0, -1), 0) == "supported"
    assert verdict("off-span", "margin_gap", (0, -1), Fraction(1, 10**9)) == "contradicted"
    assert verdict("off-span", "margin_gap", (0, -2), arb("0.198247 +/- 1e-6")) == "supported"
    assert verdict("off-span", "margin_gap", (0, -2), arb("0.1983 +/- 1e-6")) == "contradicted"
