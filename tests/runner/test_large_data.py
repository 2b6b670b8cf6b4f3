"""Claims, pages and limits on data that is too large for exact work."""

import json
import math
import runpy
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from last_layers import dataset, relu_features

import verify
from verify import Dataset, Horizon, Problem
from verify.claims import Case, settles, solves_the_recurrence
from verify.claims.margins import margins_of_iterate
from verify.model.limits import past_exact_limit
from verify.model.products import margins
from verify.numbers import precision
from verify.papers.soudry2018.geometric.enclosed import meets_the_kkt_conditions
from verify.papers.soudry2018.geometric.multiclass import neighbour
from verify.profile import onset
from verify.profile.path import DIGITS, SampledPath, sample_horizons
from verify.records.coverage import Settings
from verify.runner import batches

OWN_CLAIM = """
from hypothesis.strategies import just
from verify import Dataset
from verify.claims import Claim, exactly

claim = Claim("few", assumes=[], search=just(Dataset.from_rows([[1] * 200] * 150)))

@claim.check
def the_rows_are_few(case):
    return exactly(case.data.size < 100, "there are under 100 rows")
"""


@pytest.fixture(scope="module")
def case():
    found = Case(Problem(dataset(relu_features, 300, 128)))
    assert past_exact_limit(found.data)
    assert found.trajectory.digits < 12
    return found


def test_the_margins_of_a_late_iterate_are_those_of_the_plain_product(case):
    with precision(DIGITS):
        w = case.w("10^10^100")
        quick, plain = margins_of_iterate(case, w), margins(case.data, w)
        assert all(map(arb.overlaps, quick, plain))
        assert all(quick[n].rad() < 1e-5 for n in case.geometry.levels[0].positive)


@pytest.mark.parametrize("witness", [settles, solves_the_recurrence])
def test_a_witness_takes_the_papers_path_and_rejects_its_neighbours(case, witness):
    with precision(50):
        shifted = case.path.moved(case.geometry.w_hat_balls(), Fraction(1, 10**5))
        longer = case.path.scaled(1, 1 + Fraction(1, 10**20))
        found = [witness(case, path).verdict for path in (case.path, shifted, longer)]
    assert found == ["supported", "contradicted", "contradicted"]


def test_the_kkt_conditions_in_balls_reject_doubled_duals(case):
    with precision(50):
        found = [meets_the_kkt_conditions(case, scale).verdict for scale in (1, 2)]
    assert found == ["supported", "contradicted"]


def test_a_main_claim_is_decided_and_a_lemma_names_its_limit(case):
    named = ["rate-loss", "increment-lemma", "multiclass-theorem"]
    rate, lemma, other = verify.check(named, case.problem, profiles=False).claims
    assert (rate.verdict, lemma.verdict, other.verdict) == (
        "supported",
        "inconclusive",
        "inapplicable",
    )
    assert "4,000,000" in lemma.summary


def test_separation_comes_when_a_plain_loop_says(case):
    rows, step = case.data.floats, float(case.problem.step)
    w, t = np.zeros(rows.shape[1]), 0
    while (u := rows @ w).min() <= 0:
        w, t = w + step * (1 / (1 + np.exp(u))) @ rows, t + 1
    with precision(DIGITS):
        path = SampledPath(case)
        found = onset._milestone(path, "", "", path.quantity("min_margin"))
    assert found.steps == onset.steps_text(Horizon(t))


def test_a_milestone_that_the_error_blurs_is_given_as_a_range():
    class Rough:
        horizons, is_rough = sample_horizons(8), True

    def crossing(doubt):
        return onset._milestone(Rough, "", "", lambda t: t.log() / math.log(10) - arb(50, doubt))

    assert crossing(1e-3).steps == "about 10^50.0 steps"
    assert crossing(1).steps == "between about 10^49.0 and about 10^51.0 steps"


def test_a_large_multiclass_neighbour_is_near_and_keeps_its_labels():
    near = Case(Problem(dataset(relu_features, 40, 40, classes=7)))
    assert past_exact_limit(near.data)
    moved = neighbour(near.geometry).data
    assert moved != near.data
    assert all(u > 0.5 for u in margins(moved, near.geometry.w_hat_balls()))


def test_proved_bounds_refuse_large_data_and_name_the_limit(case):
    assert "4,000,000" in verify.certify(case.problem).reason
    with pytest.raises(verify.Inconclusive, match="4,000,000"):
        verify.iterate(case.problem, 101, rigorous=True)
    with pytest.raises(verify.Inconclusive, match="2,000 dimensions"):
        verify.iterate(Problem([[1] * 2001]), 1, rigorous=True)
    for rows, width in [(569, 31), (360, 65)]:  # Breast cancer, and the digits 0 and 1.
        assert not past_exact_limit(Dataset.from_rows([[1] * width] * rows))


def test_very_wide_data_is_not_sampled():
    with pytest.raises(verify.Inconclusive, match="20,000 dimensions"):
        SampledPath(Case(Problem(verify.load(np.ones((2, 20_001)) * [[1], [-1]], labels=[1, 0]))))


def test_a_rule_that_floats_do_not_cover_is_not_sampled_on_large_data():
    problem = Problem(dataset(relu_features, 500, 128), optimizer="heavy-ball")
    with pytest.raises(verify.Inconclusive, match="only in floats"):
        SampledPath(Case(problem))


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
def test_a_users_claim_runs_and_its_large_counterexample_replays(case, tmp_path, monkeypatch):
    (file := tmp_path / "few.py").write_text(OWN_CLAIM)
    results = verify.check(file, case.problem, profiles=False, out=tmp_path)
    (found,) = results.claims
    assert (found.verdict, len(found.counterexample.rows)) == ("refuted", 300)
    assert len(str(found.counterexample)) < 100
    (saved,) = (tmp_path / "counterexamples").glob("*.json")
    again = verify.replay(saved)
    assert (again.verdict, again.problem.data) == ("refuted", case.data)
    monkeypatch.setattr(verify, "iterate", lambda *_: "")
    script = runpy.run_path(str(saved.with_suffix(".py")))
    assert script["ROWS"] == json.loads(saved.read_text())["rows"]
    with pytest.raises(verify.InputError, match="too large to fuzz"):
        batches.batch([batches.Source(file, "few")], Settings(0), 0)
