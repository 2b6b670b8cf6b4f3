"""Schedules, weights, decay, Nesterov, normalised descent and AdaGrad, followed on panels."""

import json
import shlex
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from verify import Dataset, Horizon, Inconclusive, Optimizer, Problem, Recurrence, Rule
from verify.cli import run
from verify.dynamics import Trajectory, reference_iterate
from verify.dynamics.panels.arc import Arc
from verify.numbers import precision

FAR = "10^10^100"
PAIR, DEPTH_3, TANGLED = "1,1;1,-2", "1,0,0;1,1,0;1,1,1", "1,0;-1,0;-2,0;0,1;1,1"
SOFTMAX = Dataset.multiclass([(2, 0), (0, 2), (-1, -1), (3, 1)], [0, 1, 2, 0], "abc")
WEIGHTED = {"weights": "1,3", "shifts": "1,-1/2", "temperatures": "1,1/2", "mean": True}
EXACT_ADAGRAD = Optimizer("adagrad", epsilon=0)
REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "rules.json").read_text())


@dataclass(frozen=True)
class Logarithmic(Rule):
    @property
    def recurrence(self):
        return Recurrence(Fraction(1, 2), Fraction(1, 4), "log(t + 2)/sqrt(t + 3)")


CASES = {
    "harmonic steps": (PAIR, {"schedule": -1}),
    "summable steps": (PAIR, {"schedule": -2}),
    "growing steps": (DEPTH_3, {"schedule": "1/2", "step": "1/100"}),
    "declared": (PAIR, {"optimizer": Logarithmic()}),
    "weights": (PAIR, WEIGHTED),
    "weights in turn": (PAIR, {"optimizer": "cyclic-sgd", **WEIGHTED}),
    "nesterov": (DEPTH_3, {"optimizer": Optimizer("nesterov", "1/2"), "schedule": "-1/3"}),
    "nesterov, formula": (PAIR, {"optimizer": "nesterov", "loss": "log(1+exp(-u))+exp(-2*u)"}),
    "decay": (DEPTH_3, {"weight_decay": "1e-9", "init": "0,5,0"}),
    "decay off the span": ("1,1", {"weight_decay": "1e-3", "init": "1,0"}),
    "ngd": (DEPTH_3, {"optimizer": "ngd"}),
    "ngd, weights": (PAIR, {"optimizer": "ngd", "schedule": "-1/2", **WEIGHTED}),
    "ngd, softmax": (SOFTMAX, {"optimizer": "ngd"}),
    "ngd, not separable": (TANGLED, {"optimizer": "ngd"}),
    "ngd, a cycle": ("1,1,0;1,-2,0;1,0,1", {"optimizer": "ngd", "loss": "exp", "step": "6/5"}),
    "ngd, a late corner": ("1,0;0,1", {"optimizer": "ngd", "init": "0,1e50"}),
    "unit-gradient": (SOFTMAX, {"optimizer": "unit-gradient", "schedule": "-1/2"}),
    "adagrad": (SOFTMAX, {"optimizer": "adagrad", "weights": "1,2,1,1/3"}),
    "adagrad, an idle column": ("1,0,2;1,0,-1", {"optimizer": EXACT_ADAGRAD, "init": "0,3,0"}),
    "adagrad, not separable": (TANGLED, {"optimizer": "adagrad"}),
}


def posed(name):
    rows, settings = CASES[name]
    return Problem(rows, **{"step": "1/10", **settings})


@pytest.mark.parametrize("name", CASES)
def test_panels_agree_with_the_plain_loop_and_far_out_with_more_digits(name, distance):
    problem = posed(name)
    path, finer = Trajectory(problem, 16), Trajectory(problem, 26)
    found = path.at(3000)
    assert distance(found.w, reference_iterate(problem, 3000, 50)) <= found.error < 1e-16
    assert name == "ngd, a cycle" or Arc in map(type, path._plain.run.pieces)
    t = "1e100" if problem.law.divisor else FAR
    assert distance(path.at(t).w, finer.at(t).w) <= path.at(t).error < 1e-16


@pytest.mark.parametrize(
    "case",
    [case for case in REFERENCE["cases"] if case["id"].startswith("far-")],
    ids=lambda c: c["id"],
)
def test_reference_values_far_out(case, capsys, distance):
    horizons = [part for t in case["iterates"] for part in ("--at", t)]
    assert (
        run(["iterate", *shlex.split(case["options"]), *horizons, "--digits", "26", "--json"]) == 0
    )
    found = json.loads(capsys.readouterr().out)["iterates"]
    for one, expected in zip(found, case["iterates"].values(), strict=True):
        with precision(200):
            assert distance(list(map(mpmath.mpf, one["w"])), expected) < 1e-25


def test_ngd_on_one_row_moves_at_a_constant_speed(distance):
    found = Trajectory(Problem("3,4", "exp", "1/2", optimizer="ngd")).at("1e200")
    assert distance(found.w, ("1.5e200", "2e200")) <= found.error < 1e-30


def test_weight_decay_rests_at_lamberts_function(distance):
    # The fixed point has exp(−w) = λ·w.
    found = Trajectory(Problem("1", "exp", "1/2", weight_decay="1e-40")).at(FAR)
    with precision(60):
        assert distance(found.w, [mpmath.lambertw(mpmath.mpf(10) ** 40).real]) <= found.error


def test_the_default_step_is_stable_under_a_large_decay():
    assert Problem(PAIR, weight_decay=100).step == Fraction(1, 200)
    assert Problem(PAIR, weight_decay="1e-3").step == Problem(PAIR).step


def test_adagrad_keeps_a_coordinate_whose_first_gradient_cancels(distance):
    # With ε = 0, a first gradient of one rounding error would be a full step.
    found = Trajectory(Problem("1,0.1;1,0.2;1,-0.3", step="1/10", optimizer=EXACT_ADAGRAD)).at(1)
    assert distance(found.w, ("0.1", "0")) <= found.error


def test_adagrad_on_columns_of_unlike_size(distance):
    problem = Problem("300,1/50,1;200,-1/20,1;-100,1/10,-1", step="1/500", optimizer="adagrad")
    found, finer = (Trajectory(problem, digits).at("1e30") for digits in (12, 20))
    assert distance(found.w, finer.w) <= found.error < 1e-12


@pytest.mark.parametrize(
    ("problem", "t", "cause"),
    [
        (Problem(PAIR, "exp", 2, optimizer="ngd"), "1e100", "chaos"),
        (Problem("1,1;1,-1", "exp", 3, optimizer="ngd"), "1e100", "stability threshold"),
        (Problem(PAIR, "exp", 1, optimizer="ngd"), "1e100", "edge of stability"),
        (Problem(PAIR, optimizer="ngd"), FAR, "limit of 1e200"),
        (Problem(TANGLED, step="1/1000", schedule=1), FAR, "A step that grows"),
        # These steps come back to the same point every second time, which is not a fixed point.
        (Problem(PAIR, step="1/10", weight_decay=19), FAR, "With this decay"),
        (Problem(PAIR, step=1, weight_decay=100), FAR, "decay alone overshoots"),
    ],
    ids=[
        "chaos",
        "unstable point",
        "at the threshold",
        "reach",
        "growing step",
        "decay's cycle",
        "decay",
    ],
)
def test_refusals_name_the_cause(problem, t, cause):
    with pytest.raises(Inconclusive, match=cause):
        Trajectory(problem, 12).at(Horizon.parse(t))
