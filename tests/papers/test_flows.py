import itertools

import pytest
import sympy as sp

from verify import Inconclusive, Problem
from verify.claims import Case, inconclusive
from verify.papers.soudry2018 import flows
from verify.papers.soudry2018.flows import L1, ClosedForm, Rate, t

TWO_SCALES = ClosedForm("1,0;0,2", [sp.log(1 + t), sp.log(1 + 4 * t) / 2])
MARGIN = Rate("margin gap", L1, 2 * sp.log(4) / (5 * sp.sqrt(5)))


@pytest.mark.parametrize(
    "w", [[sp.log(2 + t), sp.log(1 + 4 * t) / 2], [sp.log(1 + t), sp.log(1 + 2 * t) / 2]]
)
def test_a_wrong_start_or_speed_is_refuted_whatever_the_rates(w):
    assert ClosedForm("1,0;0,2", w).proof([MARGIN]).verdict == "refuted"


def test_the_direction_error_is_the_residual_across_the_svm():
    # The residual tends to (0, log 2), and |(0, log 2) × ŵ| / ‖ŵ‖² = (4/5)·log 2.
    assert TWO_SCALES.attains(Rate("direction error", L1, 4 * sp.log(2) / 5)).verdict == "proved"
    assert TWO_SCALES.attains(Rate("direction error", L1, sp.log(2))).verdict == "refuted"


@pytest.mark.parametrize("power", [2, 10**6])
def test_a_rate_of_too_high_an_order_is_not_proved(power):
    with pytest.raises(Inconclusive):
        TWO_SCALES.attains(Rate("margin gap", L1, sp.S.One, power=power))


def test_every_step_of_a_closed_form_counts(monkeypatch):
    calls = []

    def failing_at(k, tool):
        def run(*arguments):
            calls.append(tool)
            return inconclusive("it failed") if len(calls) == k else tool(*arguments)

        return run

    tools = {name: getattr(flows, name) for name in ("smooth", "follows", "identity", "identities")}
    for k in itertools.count(1):
        calls.clear()
        for name, tool in tools.items():
            monkeypatch.setattr(flows, name, failing_at(k, tool))
        verdict = TWO_SCALES.proof([MARGIN]).verdict
        if len(calls) < k:
            break
        assert verdict == "inconclusive"
    assert (k, verdict) == (10, "proved")


def test_the_margin_of_the_wrong_row_decides_nothing():
    swapped = ClosedForm("0,2;1,0", TWO_SCALES.w)
    assert swapped.attains(MARGIN).verdict == "inconclusive"


def test_the_engine_tells_the_flow_from_descent():
    descent = Case(Problem("1,0;0,2", loss="exp"))
    assert TWO_SCALES.matches(descent.variant(optimizer="flow")).verdict == "supported"
    assert TWO_SCALES.matches(descent).verdict == "contradicted"
    assert TWO_SCALES.shows(descent, [MARGIN]).verdict == "supported"


@pytest.mark.parametrize(
    "other",
    [
        Problem("1,0;0,2"),
        Problem("1,0;0,3", loss="exp"),
        Problem("1,0,0", loss="exp"),
        Problem("1,0;0,2", loss="exp", init="0,1"),
    ],
)
def test_the_closed_form_applies_to_no_other_problem(other):
    assert not TWO_SCALES.assumption.holds(Case(other))
