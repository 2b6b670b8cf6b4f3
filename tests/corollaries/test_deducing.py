"""What follows from the leading terms, what nearly does, and whether the terms are right."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from verify import Problem, expand
from verify.claims import Case
from verify.corollaries import facts
from verify.corollaries.constants import POSITIVE
from verify.corollaries.deducing import estimated, follows
from verify.corollaries.facts import Facts
from verify.geometry import constants
from verify.quantities import parse_condition, parse_expression, parse_statement
from verify.runner.corollaries import covers_every_step, derivation
from verify.runner.restriction import Restriction
from verify.series.monomial import Monomial

HUNT = Path(__file__).parents[2] / "benchmarks" / "false_corollaries.py"
STEEP = "3*log(1+exp(-2*u))"
"""Its tail is 6·exp(−2u)."""


def deduced(text, where="all", assume=(), **kept):
    conditions = list(map(parse_condition, assume))
    return bool(derivation(parse_statement(text), where, Restriction(kept, conditions)))


@pytest.mark.parametrize(
    ("true", "nearly"),
    [
        ("eta*t*loss -> 1/gamma^2", "eta*t*loss -> 1/gamma"),
        ("loss ~ 1/(eta*gamma^2*t)", "loss - 1/(eta*gamma^2*t) = O(log(t)/t^2)"),
        ("loss = Theta(1/t)", "loss = o(1/t)"),
        ("eventually loss <= 1.001/(eta*gamma^2*t)", "eventually loss <= 1/(eta*gamma^2*t)"),
        ("eventually loss <= 2*R^2*N/(eta*gamma^4*t)", "eventually loss <= N/(eta*gamma^2*t)"),
        ("eventually loss > 0", "always loss <= 2/(eta*gamma^2*t)"),
        ("loss*norm = o(1)", "t*loss*norm = O(1)"),
        ("log(1/loss)/norm -> gamma", "eventually log(1/loss)/norm <= gamma"),
        ("angle_gap = O((log(log(t))/log(t))^2)", "angle_gap = O(log(log(t))/log(t)^2)"),
        ("angle_gap ~ direction_gap^2/2", "direction_gap^2/angle_gap -> 2"),
        ("eventually angle_gap <= direction_gap^2", "eventually angle_gap < direction_gap^2"),
        ("angle_gap = O(direction_gap^2)", "angle_gap = O(direction_gap^3)"),
        ("direction_gap -> 0", "log(direction_gap) = O(log(t))"),
        ("residual = O(log(log(t)))", "residual = Omega(1)"),
        ("norm ~ log(t)/gamma", "norm -> log(t)/gamma"),
        ("converges(norm - log(t)/gamma)", "converges(w[0] - dot(w_hat, w_hat)*log(t))"),
        ("margin_gap = O(1/log(t))", "margin_gap = Theta(1/log(t))"),
        ("eventually margin_gap >= 0", "eventually margin_gap > 0"),
        ("sqrt(margin_gap) -> 0", "sqrt(-margin_gap) -> 0"),
        ("0*margin_gap -> 0", "0/margin_gap -> 0"),
        ("exp(-min_margin) = Theta(loss)", "exp(-min_margin) ~ loss"),
        ("grad_norm ~ gamma*loss", "eventually grad_norm <= gamma*loss"),
        ("sum(dual[n] for n) -> 1/gamma^2", "max(dual[n] for n) -> 1/gamma^2"),
        ("dual[0] -> alpha[0]", "dual[0] ~ alpha[0]"),
        ("max(abs(dual[n] - alpha[n]) for n) -> 0", "sum(dual[n] - alpha[0] for n) -> 0"),
        ("sum(sum(alpha[m] for m) for n) -> N/gamma^2", "sum(alpha[n]^2 for n) -> 1/gamma^4"),
        ("margin[1] = Theta(log(t))", "margin[1] ~ log(t)"),
        ("w[1] = O(log(t))", "w[1] = Theta(log(t))"),
        ("length(w/log(t) - w_hat) -> 0", "length(w - w_hat*log(t)) = O(1)"),
        ("eventually log(7) > log(2) + log(3)", "eventually log(6) > log(2) + log(3)"),
        ("min(loss, 1/log(t)) = O(1/t)", "max(loss, margin_gap) = O(1/t)"),
    ],
)
def test_a_statement_follows_and_its_neighbour_does_not(true, nearly):
    assert deduced(true)
    assert not deduced(nearly)


@pytest.mark.parametrize("text", ["angle_gap = O(1/log(t)^2)", "converges(residual)"])
def test_some_statements_need_depth_one(text):
    assert deduced(text, "generic")
    assert deduced(text, assume=["depth = 1"])
    assert deduced(text, "degenerate", assume=["depth < 2"])
    assert not deduced(text)
    assert not deduced(text, "degenerate")
    assert not deduced(text, assume=["depth <= 2", "R <= 1"])


def test_degenerate_data_can_have_depth_one():
    assert deduced("residual = Theta(log(log(t)))", assume=["depth >= 2"])
    assert not deduced("residual = Theta(log(log(t)))", "degenerate")


def test_nothing_is_deduced_for_no_data():
    assert not deduced("loss -> 0", "generic", assume=["depth >= 2"])
    assert not deduced("w[2] = O(log(t))", init="1,1")


@pytest.mark.parametrize(
    "kept",
    [
        {"optimizer": "flow"},
        {"optimizer": "heavy-ball"},
        {"schedule": "-1/2"},
        {"weight_decay": "1/10"},
        {"mean": True},
        {"loss": "sigmoid"},
        {"loss": "exp(-2*u)"},
    ],
)
def test_other_settings_are_outside_the_theorems(kept):
    assert deduced("loss -> 0", optimizer="gd", schedule=0, loss="exp", init="1,2", step="1/9")
    assert not deduced("loss -> 0", **kept)


@pytest.mark.parametrize(
    ("enough", "nearly"),
    [
        ("eta < 8/sigma_max^2", "eta <= 8/sigma_max^2"),
        ("eta*sigma_max^2 <= 7", "eta*sigma_max <= 7"),
        ("eta = 1/(N*R^2)", "eta = 1/R^2"),
        ("1/eta > sigma_max^2/8", "1/eta < sigma_max^2/8"),
    ],
)
def test_a_hypothesis_can_keep_the_step_inside_the_bound(enough, nearly):
    def covered(condition, **kept):
        return covers_every_step(Restriction(kept, [parse_condition(condition)]), [Facts(False)])

    assert covered(enough, loss="logistic")
    assert not covered(nearly, loss="logistic")
    assert not covered(enough), "the exponential loss has another bound"


def test_a_given_step_and_tail_enter_the_constants():
    assert deduced("t*loss -> 2/gamma^2", step="1/2")
    assert not deduced("t*loss -> 2/gamma^2")
    assert deduced("eta*t*loss -> 1/(4*gamma^2)", loss=STEEP)
    assert not deduced("eta*t*loss -> 1/gamma^2", loss=STEEP)
    assert not deduced("sharpness = O(1/t)", loss=STEEP)


@pytest.mark.parametrize(
    "text",
    [
        "2^(10^300*gamma/gamma) = O(1)",
        "(gamma+eta+R+N+1)^1000 = O(1)",
        "exp(exp(exp(exp(100)))) = O(1)",
    ],
)
def test_a_huge_coefficient_is_left_to_the_search(text):
    assert not follows(parse_statement(text), Facts(deep=False))


def symbols_on(problem):
    """Each symbol's value, from its stated meaning and the exact geometry, in floats."""
    geometry, a = Case(problem).geometry, float(problem.loss.tail.rate)
    found = constants(geometry, problem.effective_step)
    rows, w_hat = np.array(problem.data.rows, float), np.array(geometry.w_hat, float)
    first = list(geometry.levels[0].positive)
    alpha, gamma = np.array([float(found.a[n]) for n in first]), 1 / np.linalg.norm(w_hat)
    rho = np.array(list(map(float, found.w_tilde))) / a  # The supports span these spaces.
    values = {
        "gamma": gamma,
        "eta": float(problem.step),
        "rho": np.linalg.norm(rho),
        "rho_perp": np.linalg.norm(rho - w_hat * (rho @ w_hat) * gamma**2),
        "kappa": gamma**2 * alpha @ np.log(alpha.max() / alpha),
        "b": gamma * alpha @ np.log(float(problem.effective_step) / alpha) / a,
        "lambda_max": np.linalg.eigvalsh(rows[first].T * alpha @ rows[first])[-1],
    }
    if geometry.depth > 1:
        values["w_hat_2"] = np.linalg.norm(np.array(geometry.levels[1].w_hat, float))
    return values


@pytest.mark.parametrize(
    "problem",
    [
        Problem("1,0;0,2", step="1/3"),
        Problem("2,1;1,-3;5,1", "exp", init="1,0"),
        Problem("1,0;0,1", step=1),
        Problem("1,1;1,-1;1,2", step="1/5"),
        Problem("2,0;2,3", step="1/4"),
        Problem("1,0,0;0,2,0;1,0,3", "exp"),
        Problem("1,0;0,2", STEEP),
        Problem("2,0;2,3", STEEP),
    ],
    ids=str,
)
def test_the_formulas_agree_with_the_expansions_of_one_problem(problem):
    values, deep = symbols_on(problem), Case(problem).geometry.depth > 1
    names = [
        "loss",
        "grad_norm",
        "norm",
        "residual",
        "direction_gap",
        "angle_gap",
        "margin_gap",
        "min_margin",
    ]
    names += ["sum(dual[n] for n)", "dot(w, w_hat)", "log(1/loss)", "exp(-2*min_margin)"]
    for name in names + ["sharpness"] * (problem.loss.tail.rate == 1):
        general = estimated(parse_expression(name), Facts(deep, problem.loss))
        series = expand(problem, name, len(general.terms), check=False).terms
        found = {x.monomial: float(x.coefficient) for x in series if x.coefficient is not None}
        assert general.terms
        for monomial, formula in general.terms:
            value = float(formula.subs({x: values[x.name] for x in formula.free_symbols}))
            # Floats lose a few of their 16 digits in the meanings above.
            assert found.pop(monomial, 0) == pytest.approx(value, rel=1e-10, abs=1e-12), name
        assert all((monomial, True) <= general.rest for monomial in found), name


def test_the_ring_agrees_with_a_taylor_series():
    found = estimated(parse_expression("t*log(sqrt(1 + eta/t)*exp(1/t))"), Facts(deep=False))
    (_, first), (monomial, second) = found.terms
    (eta,) = first.free_symbols
    assert (first, second) == (1 + eta / 2, -(eta**2) / 4)
    assert (monomial, found.rest) == (Monomial(-1), (Monomial(-2), True))


@pytest.fixture(scope="module")
def hunt():
    return runpy.run_path(str(HUNT))["hunt"]


def test_no_generated_deduction_fails_on_a_problem(hunt):
    tally, false = hunt(60, 0)
    assert false == []
    assert tally["supported"] > 200


def test_the_hunt_notices_coefficients_that_are_taken_to_be_positive(hunt, monkeypatch):
    for name, (_, *words) in facts._LIMITS.items():
        monkeypatch.setitem(facts._LIMITS, name, (POSITIVE, *words))
    assert hunt(60, 0)[1]
