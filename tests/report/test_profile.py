"""Dataset profiles, against closed forms and a plain loop in floats."""

import math
import shlex
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from scipy.optimize import brentq

from verify import Dataset, Inconclusive, Problem, load
from verify.claims import Case
from verify.problems import options_of
from verify.profile import profiler as profiling
from verify.profile.budget import cpu_limit
from verify.profile.profiler import profile
from verify.records.datasets import DatasetRecord


def milestones(record):
    return {milestone.name: milestone for milestone in record.onset.milestones}


@pytest.fixture(scope="module")
def two_scales():
    """Its flow is w = (log(1 + t), log(1 + 4t)/2), and its SVM is (1, 1/2)."""
    return profile(Case(Problem("1,0;0,2", loss="exp", step=1, optimizer="flow")))


def test_the_time_to_one_degree_matches_the_closed_form(two_scales):
    def degrees_off(log10_t):
        t = 10**log10_t
        return math.degrees(math.atan2(math.log1p(4 * t) / 2, math.log1p(t)) - math.atan(1 / 2))

    expected = brentq(lambda x: degrees_off(x) - 1, 2, 100)
    assert two_scales.onset.one_degree.steps == f"about {10**expected:.1e} steps".replace("e+", "e")


def test_the_plotted_numbers_match_the_closed_form(two_scales):
    observed, predicted = two_scales.plots["residual"][0].curves
    t = np.exp(observed.x)
    exact = np.hypot(np.log1p(t) - np.log(t), (np.log1p(4 * t) - np.log(t)) / 2)
    # Seven digits of x and of y are stored.
    assert observed.y == pytest.approx(exact, rel=2e-6)
    assert predicted.y == pytest.approx([math.log(2)] * len(predicted.y), rel=1e-6)
    margin = next(p for p in two_scales.plots["rates"] if p.title == "The rate of the margin gap")
    assert margin.curves[1].y[0] == pytest.approx(2 * math.log(4) / 5**1.5, rel=1e-6)


def test_figure_one_reaches_the_last_horizon(two_scales):
    far = two_scales.plots["figure"][1::2]
    assert [plot.curves[0].x[-1] for plot in far] == [1e100] * 4
    assert far[0].curves[0].y[-1] == pytest.approx(1e100 * math.log(10) * 5**0.5 / 2, rel=1e-6)


def test_a_profile_survives_its_json(two_scales):
    assert msgspec.json.decode(msgspec.json.encode(two_scales), type=DatasetRecord) == two_scales


def test_a_milestone_is_the_step_after_the_last_failure_and_not_the_first_success():
    rows, w, outside = np.array([[1.0, 3.0], [1.0, -0.2]]), np.array([0.01, 0.0]), []
    for t in range(20_000):
        if abs(math.degrees(math.atan2(w[1], w[0]))) >= 10:
            outside.append(t)
        w = w + rows.T @ (1 / (1 + np.exp(rows @ w))) / 2
    assert 0 < outside[0] < outside[-1] < 10_000
    record = profile(Case(Problem("1,3;1,-0.2", step="1/2", init="0.01,0")))
    assert milestones(record)["10 degrees"].steps == f"{outside[-1] + 1:,} steps"


def test_iris_needs_about_1e50_steps():
    record = profile(Case(Problem(load("iris"))))
    assert record.missing == {}
    assert 48 < record.onset.one_degree.log10_t < 53
    supports = [(support.row, support.label) for support in record.levels[0].supports]
    assert supports == [(24, "setosa"), (41, "setosa"), (98, "versicolor")]


def test_the_certificate_holds_for_the_centre_as_it_is_printed():
    case = Case(Problem(load("generic")))
    shown, proved = profile(case).certificate, case.certificate
    pairs = zip(shown.centre, proved.centre, strict=True)
    moved = max(abs(Fraction(text) - exact) for text, exact in pairs)
    assert Fraction(shown.bound) >= proved.bound + moved > proved.bound


def test_the_picture_of_labelled_data_unfolds_the_labels_and_the_intercept():
    rows = Dataset.from_rows("-1,0,-1; -1,2,-1; 3,0,1").rows
    data = Dataset(rows, ("no", "yes"), columns=("a", "b", "intercept"), labels=(0, 0, 1))
    (plot,) = profile(Case(Problem(data))).plots["picture"]
    curves = {curve.label: curve for curve in plot.curves}
    no, yes = curves["class no"], curves["class yes"]
    assert (no.x, no.y, yes.x) == ([1, 1], [0, -2], [3])
    assert [curves[name].x for name in ("ŵ·x = −1", "SVM", "ŵ·x = 1")] == [[1, 1], [2, 2], [3, 3]]


def test_data_that_is_not_separable_gets_its_certificate_and_ray():
    data = load("not-separable")
    split = profile(Case(Problem(data))).not_separable
    weights = {n: Fraction(text) for n, text in split.gordan.items()}
    assert sum(weights.values()) == 1
    assert [sum(u * data.rows[n][i] for n, u in weights.items()) for i in (0, 1)] == [0, 0]
    assert (split.direction, split.offset[1]) == (["1", "0"], f"{math.log(2):.10f}")


def test_multiclass_support_vectors_name_their_example_and_rival():
    data = Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], ["a", "b", "c"])
    record = profile(Case(Problem(data)))
    assert "example 0: a against b" in [support.label for support in record.levels[0].supports]
    assert record.coordinates[2] == "b: x[0]"
    assert record.missing.keys() == {"certificate"}


@pytest.mark.parametrize(
    ("problem", "part", "reason"),
    [
        (Problem("1,2;1,-2", loss="exp", step="0.1", init="0,2"), "path", "diverge"),
        (Problem("1,0;1,1", optimizer="adam"), "path", "adam"),
        (Problem("1,0;0,2", optimizer="heavy-ball"), "certificate", "gradient descent"),
    ],
)
def test_a_part_out_of_reach_is_named_and_the_rest_is_given(problem, part, reason):
    record = profile(Case(problem))
    assert reason in record.missing[part]
    assert not any("fault" in why for why in record.missing.values())
    assert record.levels


def test_a_fault_in_one_part_is_stated_and_spares_the_others(monkeypatch):
    monkeypatch.setattr(profiling, "measure_onset", lambda _: 1 / 0)
    record = profile(Case(Problem("1,0;0,2")))
    assert record.missing.keys() == {"onset"}
    assert "ZeroDivisionError" in record.missing["onset"]


def test_endless_work_is_cut_off():
    def endless():
        while True:
            pass

    with pytest.raises(Inconclusive, match="Ask again"), cpu_limit(0.01, "Ask again."):
        endless()


def test_a_problem_made_in_python_is_stated_as_options():
    problem = Problem("-1,0;-1,1", loss="exp", step="1/8", init="-1,0")
    assert shlex.join(options_of(problem)) == "'--rows=-1,0;-1,1' --loss exp --step 1/8 --init=-1,0"
