"""Expansions in balls, against those in formulas, and verdicts on data that only balls can do."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest
from last_layers import dataset, gaussians, relu_features

import verify
from verify.claims import Case, holds
from verify.errors import Inconclusive, InputError
from verify.geometry import solve
from verify.model import Dataset, Horizon, Problem
from verify.model.products import margins
from verify.model.risk import sharpness
from verify.numbers import ball, balls, precision
from verify.prediction.large import LargePrediction, outgrows_formulas
from verify.prediction.prediction import Prediction
from verify.quantities.large import sharpness_in_floats
from verify.series.formula import evaluated, symbols_in

FAR = Horizon(1, 10**100)
SPANNING = "3,1,0,0;1,-2,1,0;2,0,-3,0;5,1,1,0;4,-1,-2,0"
OFF_SPAN = "2,1,0,0;2,-3,0,0;4,1,2,1;5,-1,1,-3;2,1,0,0"
SOFTMAX = Dataset.multiclass([[2, 1], [-1, 3], [-1, -2], [5, 1]], [0, 1, 2, 0], "abc")
PROBLEMS = {
    "a start off the data": Problem(SPANNING, init="1,0,-1,2"),
    "a copy, and rows off the span": Problem(OFF_SPAN, "exp", init="0,1,1,0"),
    "weights": Problem(Dataset.from_rows(OFF_SPAN).weighted("1,2,3,1,5", "0,1,0,-1,1", mean=True)),
    "another tail": Problem(SPANNING, "3*exp(-2*u)"),
    "a schedule": Problem(OFF_SPAN, schedule="-1/2"),
    "steps of 1/t": Problem(SPANNING, schedule=-1, step=1),
    "momentum": Problem(SPANNING, optimizer="heavy-ball"),
    "softmax": Problem(SOFTMAX),
}
QUANTITIES = (
    *("angle_gap", "direction_gap", "margin_gap", "norm", "residual", "loss", "grad_norm"),
    *("sharpness", "min_margin", "w[1]", "w[3]", "margin[3]", "dual[1]", "dual[3]", "alpha[1]"),
    *("dot(w, w_hat + x[2] + init)", "length(w - 2*w_hat*log(t) - init)", "length(change(w))"),
    *("dot(change(w/t), w)", "sum(dual[n]*dot(x[n], w_hat) for n)", "sigma_max", "change(norm)"),
)


def numbers(prediction, expansion, w):
    formulas = [term.formula for term in expansion.terms]
    return evaluated(formulas, prediction.observer.measure(w, FAR) if symbols_in(formulas) else {})


@pytest.mark.parametrize("name", PROBLEMS)
def test_balls_enclose_the_formulas(name):
    case = Case(PROBLEMS[name])
    routes = [kind(case.problem, case.geometry) for kind in (LargePrediction, Prediction)]
    for text in QUANTITIES:
        rough, exact = (route.expand(text, 2) for route in routes)
        assert rough.terms or not exact.terms, text
        with precision(400):
            values = [
                numbers(route, found, case.w(FAR))
                for route, found in zip(routes, (rough, exact), strict=True)
            ]
            for k, term in enumerate(rough.terms):
                pairs = zip(term.exponents, exact.terms[k].exponents, strict=True)
                assert all(ball(x).overlaps(ball(y)) for x, y in pairs), text
                assert values[0][k].overlaps(values[1][k]), text
                # The sharpness comes from floats, and has the fewest digits.
                assert values[0][k].rad() < 1e-10 * abs(values[0][k]), text
            for term in exact.terms[len(rough.terms) :]:
                assert term.monomial <= rough.remainder, text


@pytest.mark.parametrize("name", ["weights", "softmax"])
@pytest.mark.parametrize("scale", [0, 1, 10**6])
def test_the_sharpness_in_floats_encloses_the_one_in_balls(name, scale):
    problem = PROBLEMS[name]
    with precision(60):
        w = balls(scale * x + Fraction(1, 3 + i) for i, x in enumerate(solve(problem.data).w_hat))
        found = sharpness_in_floats(problem, margins(problem.data, w))
        assert found.contains(sharpness(problem, w, 30))
        assert found.rad() < 1e-11 * found


@pytest.fixture(scope="module")
def layer():
    return Case(Problem(dataset(relu_features, 500, 128)))


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("residual = O(1)", "supported"),
        ("residual = o(1)", "contradicted"),
        ("angle_gap = Theta(1/log(t)^2)", "supported"),
        ("angle_gap = O(1/log(t)^2.01)", "contradicted"),
        ("margin_gap = O(1/(log(t)*log(log(t))))", "contradicted"),
        ("eta*t*loss -> 1/gamma^2", "supported"),
        ("eta*t*loss -> 1.0001/gamma^2", "contradicted"),
        ("eta*t*loss -> 1/gamma^2 + 1e-12", "inconclusive"),
        ("gamma^2*sum(dual[n] for n) -> 1", "supported"),
        ("min_margin ~ log(t)", "supported"),
        ("min_margin - log(t) -> 0", "contradicted"),
        ("min_margin - log(t) -> log(eta/max(alpha[n] for n))", "supported"),
        ("length(w - w_hat*log(t)) - residual -> 0", "supported"),
        ("eventually increasing(norm)", "supported"),
        ("eventually increasing(loss)", "contradicted"),
        ("sharpness = Theta(loss)", "supported"),
        ("always angle_gap <= 1/10", "refuted"),
    ],
)
def test_verdicts_on_a_last_layer(layer, statement, verdict):
    assert holds(layer, statement).verdict == verdict


def test_a_remainder_that_is_only_a_bound_decides_nothing_below_it(layer):
    assert holds(layer, "eta*t*loss - 1/gamma^2 = O(1/t)").verdict == "inconclusive"


def test_a_wrong_offset_is_caught_by_the_trajectory(layer):
    case = Case(layer.problem)
    case.trajectory = layer.trajectory
    case.prediction.limit._step *= Fraction(1001, 1000)
    with pytest.raises(verify.errors.InternalFault, match="disagrees"):
        holds(case, "residual = Theta(1)")


def test_a_large_counterexample_is_named_and_not_printed(layer):
    answer = verify.conjecture("residual = o(1)", layer.problem)
    assert answer.counterexample == layer.problem
    assert not answer.nearby
    assert len(str(answer)) < 1000
    assert len(json.dumps(answer.to_json())) < 5000


def test_values_on_a_last_layer_match_floats(layer):
    found = verify.iterate(layer.problem, [1000], 6, quantity=["sharpness", "sigma_max"])
    rows, w = layer.data.floats, np.array([float(x) for x in layer.w(1000)])
    bends = 0.25 / np.cosh(rows @ w / 2) ** 2
    top = np.linalg.eigvalsh(rows.T @ (rows * bends[:, None]))[-1]
    # Six places of w were asked for.
    assert float(found.values["sharpness"][0]) == pytest.approx(top, rel=1e-5)
    assert float(found.values["sigma_max"][0]) == pytest.approx(np.linalg.norm(rows, 2), rel=1e-9)


@pytest.mark.parametrize("rule", ["ngd", "adagrad"])
def test_a_divisor_is_refused_at_size(layer, rule):
    with pytest.raises(Inconclusive, match="no divisor"):
        verify.expand(layer.problem.replace(optimizer=rule), "loss")


def test_a_run_that_would_take_minutes_is_not_started(layer):
    case = layer.variant(optimizer="heavy-ball")
    for statement in ("residual = O(1)", "always loss <= N"):
        found = holds(case, statement)
        assert found.verdict == "inconclusive"
        assert "would take minutes" in found.summary


def test_depth_2_is_refused_in_balls():
    problem = Problem("1,0;1,1")
    with pytest.raises(Inconclusive, match="its depth is 2"):
        LargePrediction(problem, solve(problem.data))


@pytest.mark.parametrize(
    "text", ["sum(sum(margin[n]*margin[m] for m) for n)", "length(sum(dual[n]*x[n] for n))"]
)
def test_a_sum_that_would_take_minutes_is_refused(layer, text):
    with pytest.raises(InputError, match="the limit"):
        verify.expand(layer.problem, text)


def test_formulas_are_kept_until_they_are_slow():
    assert not outgrows_formulas(solve(dataset(relu_features, 60, 24)))
    assert outgrows_formulas(solve(dataset(gaussians, 20, 200)))


def test_decimals_that_cancel_beside_a_path_constant_are_not_printed():
    # The weights of a softmax sum to 0 over the classes.
    problem = Problem(dataset(relu_features, 150, 64, classes=3))
    text = str(verify.expand(problem, "w[0] + w[64] + w[128]", terms=1, check=False))
    assert not re.search(r"[0-9]\.[0-9]+e-[2-9][0-9]", text)
