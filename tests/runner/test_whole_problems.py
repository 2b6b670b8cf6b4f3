"""Weights, shifts, the mean, a schedule and weight decay stay with a problem wherever it goes."""

import runpy

import verify
from verify import Optimizer, Problem, Verdict
from verify.problems import problem_of
from verify.records import storage
from verify.records.counterexamples import SCHEMA, Counterexample
from verify.runner.conjectures import perturbed
from verify.runner.saving import save_counterexample
from verify.runner.shrinking import Shrinker

WHOLE = Problem(
    "3,1;7,5/3;2,-9;4,4",
    step="1/1000",
    optimizer=Optimizer("nesterov", momentum="1/3"),
    schedule="-1/2",
    weight_decay="1/10",
    weights="2,3,5,7",
    shifts="0,0,1,0",
    mean=True,
)


def rule_of(problem):
    return problem.optimizer, problem.schedule, problem.weight_decay, problem.data.mean


def test_shrinking_keeps_the_rule_and_each_rows_weight():
    shrinker = Shrinker(WHOLE, lambda problem: 5 in problem.data.weights, seconds=60)
    shrinker.simplify()
    data = shrinker.best.data
    assert (data.weights, data.shifts) == ((5,), (1,))
    assert rule_of(shrinker.best) == rule_of(WHOLE)


def test_a_perturbation_moves_only_the_rows():
    for start in (WHOLE, Problem("1,1;1,-2", step=3, optimizer="ngd")):
        for nearby in perturbed(start, seed=0):
            assert nearby.data.rows != start.data.rows
            assert nearby.replace(data=nearby.data.with_rows(start.data.rows)) == start


def test_a_saved_counterexample_and_its_script_state_the_same_problem(tmp_path, monkeypatch):
    path = save_counterexample(tmp_path, "loss -> 0", WHOLE, Verdict.CONTRADICTED, "it stays")
    assert problem_of(storage.load(path, Counterexample, SCHEMA, "")) == WHOLE
    monkeypatch.setattr(verify, "iterate", lambda *_: "")
    assert runpy.run_path(str(path.with_suffix(".py")))["problem"] == WHOLE
