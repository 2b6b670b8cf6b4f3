"""The route for large data, against the exact solver on problems small enough for both."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq_mat
from last_layers import dataset, gaussians, relu_features

from verify import Dataset, Horizon, Inconclusive, InputError, Problem, analyze, load
from verify.geometry import (
    Geometry,
    NotSeparable,
    certified,
    constants,
    linear,
    nnls,
    solve,
    solving,
    target,
)
from verify.geometry.certified import CertifiedLevel, certify
from verify.geometry.proposal import propose
from verify.geometry.rank import spanning_rows
from verify.geometry.recursion import solve_exactly
from verify.geometry.span import Span
from verify.numbers import ball, dot, precision, to_fmpq
from verify.prediction.path import PredictedPath
from verify.prediction.stability import stability_threshold


def cloud(seed, scales=1.0):
    size, width = [(30, 4), (6, 12), (40, 9)][seed % 3]
    points, labels = gaussians(size, width, seed)
    columns = scales ** np.linspace(-1, 1, width)
    return Dataset.from_rows((points * (2 * labels - 1)[:, None] * columns).tolist())


def with_row_at(data, margin, seed):
    """One more row, in no special position but for its margin under ŵ."""
    w = solve_exactly(data).w_hat
    x = [Fraction(int(k), 7) for k in np.random.default_rng(seed).integers(-9, 10, len(w))]
    lift = (margin - dot(x, w)) / dot(w, w)
    return Dataset((*data.rows, tuple(a + lift * b for a, b in zip(x, w, strict=True))))


def fast(data):
    return certify(data, propose(data.floats).rows)


def holds(enclosures, values):
    with precision(400):
        return all(x.contains(ball(y)) for x, y in zip(enclosures, values, strict=True))


def agrees(level, data):
    (exact,) = solve_exactly(data).levels
    assert (level.positive, level.slack, level.rank) == (exact.positive, exact.slack, exact.rank)
    assert (level.w_hat, level.theta) == (exact.w_hat, exact.theta)
    assert list(level.w_hat) == [
        dot(level.alpha, column)
        for column in zip(*(data.rows[n] for n in level.positive), strict=True)
    ]
    for digits in (15, 170):
        with precision(digits):
            w, alpha, theta = level.w_hat_balls(), level.alpha_balls(), level.theta_ball()
        assert holds([*w, *alpha], [*exact.w_hat, *level.alpha])
        assert theta is None if exact.theta is None else holds([theta], [exact.theta])
        assert max(x.rad() for x in w) < max(abs(x) for x in w) * arb(10) ** (1 - digits)
    return True


@pytest.mark.parametrize("scales", [1.0, 1e4])
@pytest.mark.parametrize("seed", range(6))
def test_the_certified_level_is_the_exact_one(seed, scales):
    data = cloud(seed, scales)
    level = fast(data)
    assert agrees(level, data)
    duals, doubts, w, error = level.span.level_in_floats()
    assert all(
        abs(Fraction(x) - y) <= r for x, y, r in zip(duals, level.alpha, doubts, strict=True)
    )
    missed = [Fraction(x) - y for x, y in zip(w, level.w_hat, strict=True)]
    assert dot(missed, missed) <= Fraction(error) ** 2


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("places", [6, 12, 15, 17, 30, 100])
@pytest.mark.parametrize("seed", range(3))
def test_a_near_tie_falls_on_the_right_side(seed, places, side):
    data = with_row_at(cloud(seed), 1 + Fraction(side, 10**places), seed)
    level = fast(data)
    assert agrees(level, data)
    assert (data.size - 1 in level.positive) == (side < 0)


@pytest.mark.parametrize("seed", range(6))
def test_an_exact_tie_is_never_certified(seed):
    data = with_row_at(cloud(seed), 1, seed)
    level = solve_exactly(data).levels[0]
    assert level.zero or not level.dual_unique
    assert fast(data) is None
    assert certify(data, level.positive + level.zero) is None


@pytest.mark.parametrize("seed", range(3))
def test_copies_share_their_dual_as_descent_does(seed):
    rows = cloud(seed).rows
    rows = (*rows, *rows[::2], *rows[::3])
    numbers = np.random.default_rng(seed).integers(1, 5, (2, len(rows))).tolist()
    data = Dataset(rows).weighted(*numbers)
    level = fast(data)
    assert agrees(level, data)
    assert not level.dual_unique
    ours, exact = (
        constants(x, Fraction(1, 3), 40, rate=Fraction(2))
        for x in (Geometry(data, (level,)), solve_exactly(data))
    )
    pairs = [
        *zip(ours.w_tilde, exact.w_tilde, strict=True),
        *((ours.a[n], x) for n, x in exact.a.items()),
    ]
    with precision(100):
        assert all(x.overlaps(ball(y)) and x.rad() < 1e-40 for x, y in pairs)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_row_that_floats_cannot_tell_from_a_support_is_no_copy(side):
    data = cloud(0)
    twin = data.rows[solve_exactly(data).levels[0].positive[0]]
    data = Dataset((*data.rows, tuple(x * (1 + Fraction(side, 10**30)) for x in twin)))
    level = fast(data)
    assert agrees(level, data)
    assert level.dual_unique


def test_a_wrong_proposal_is_rejected_or_repaired(monkeypatch):
    data = cloud(2)
    (exact,) = solve_exactly(data).levels
    short = [[m for m in exact.positive if m != n] for n in exact.positive]
    wrong = [*short, *([*rows, n] for rows, n in zip(short, exact.slack, strict=False))]
    assert all(certify(data, rows).positive == exact.positive for rows in wrong)
    monkeypatch.setattr(certified, "_MOST_REPAIRS", 1)
    assert all(certify(data, rows) is None for rows in wrong)
    assert certify(data, exact.positive) is not None


def test_dependent_rows_are_no_span_although_their_floats_are_independent():
    data = Dataset.from_rows("1/3,1/7,1; 1/11,1,1/13; 14/33,8/7,14/13")
    assert fmpq_mat([[to_fmpq(Fraction(x)) for x in row] for row in data.floats]).rank() == 3
    assert Span.of(data, [0, 1, 2]) is None


@pytest.mark.parametrize("optimizer", ["ngd", "normalized"])
def test_the_stability_threshold_is_the_exact_one(optimizer):
    data = cloud(0)
    problem = Problem(data, "exp", optimizer=optimizer)
    ours = stability_threshold(problem, Geometry(data, (fast(data),)))
    with precision(100):
        assert ours.overlaps(ball(stability_threshold(problem, solve_exactly(data))))
    assert ours.rad() < 1e-30 * ours


@pytest.mark.parametrize("change", ["none", "copies", "sums", "classes"])
def test_the_rank_of_large_data_is_exact(change):
    points, labels = relu_features(*((120, 12) if change == "classes" else (420, 64)), classes=5)
    points = np.rint(100 * points)
    if change == "copies":
        points[:, 0], points[1] = points[:, 5], points[0]
    if change == "sums":
        points[:, 0] = points[:, 1:].sum(axis=1)
    multiclass = change == "classes"
    data = load(points, labels=labels if multiclass else labels % 2, multiclass=multiclass)
    rows, tops = spanning_rows(data), data.integers.numerators
    assert data.is_large
    assert len(rows) == data.take(rows).rank == (tops.transpose() * tops).rank()


@pytest.fixture
def wide():
    return dataset(gaussians, 12, 2100)


def test_large_data_is_predicted_and_printed_without_rationals(wide, monkeypatch, tmp_path):
    problem = Problem(wide, init=[1] * wide.dimension)
    exact = solve_exactly(wide)
    monkeypatch.setattr(certified, "solve_exactly", None)
    analysis = analyze(problem, save=tmp_path / "svm.npz")
    assert isinstance(analysis.levels[0], CertifiedLevel)
    assert len(str(analysis)) < 1500
    path, true = (PredictedPath.of(problem, x) for x in (analysis.geometry, exact))
    with precision(150):
        far = [x.at(Horizon(1, 10**100)) for x in (path, true)]
        assert all(x.overlaps(y) and x.rad() < 1e-30 for x, y in zip(*far, strict=True))
        assert holds(target(wide, "l2").enclosure(), exact.w_hat)
        off = exact.off_data(problem.init)
        assert holds(path.geometry.off_data_balls(problem.init), off)
        assert holds(path.geometry.on_support_span(problem.init), [1 - x for x in off])
        doubled = path.scaled(1, 2).growth(Horizon(1, 9)) - true.growth(Horizon(1, 9)) * 2
        assert all(x.contains(0) for x in doubled.entries())
    assert np.load(tmp_path / "svm.npz")["w_hat"].tolist() == list(map(float, exact.w_hat))
    assert pickle.loads(pickle.dumps(path.geometry)) == path.geometry


def test_the_json_of_large_data_keeps_its_rationals(wide):
    (exact,), (level,) = solve_exactly(wide).levels, analyze(wide).to_json()["levels"]
    assert tuple(map(Fraction, level["w_hat"])) == exact.w_hat
    assert tuple(map(Fraction, level["alpha"])) == exact.alpha
    assert level["selected_dual"] == level["alpha"]
    assert Fraction(level["least_dual"]) == min(exact.alpha) / sum(exact.alpha)


def test_saving_replaces_no_file(tmp_path):
    (path := tmp_path / "kept.npz").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        analyze("1,0;1,1", save=path)
    assert path.read_text() == "mine"


def test_large_data_with_a_tie_has_its_depth():
    points = np.random.default_rng(0).integers(2, 9, (900, 30))
    points[:2], points[:2, 0], points[1, 1] = 0, 1, 1
    geometry = solve(load(points.astype(float), signed=True))
    assert geometry.data.is_large
    assert [level.positive for level in geometry.levels] == [(0,), (1,)]


@pytest.mark.parametrize("mixed", [False, True])
def test_the_shortcuts_for_large_rows_change_no_answer(mixed, monkeypatch):
    points = np.random.default_rng(1).integers(-9, 10, (60, 8))
    points[:, :2], points[:3, :2] = 0, [[1, 0], [1, 1], [2, 5]]
    data = Dataset.from_rows(
        (points.cumsum(axis=1)[:, ::-1].cumsum(axis=1) if mixed else points).tolist()
    )
    plain = solve(data)
    monkeypatch.setattr(linear, "LARGE", 0)
    monkeypatch.setattr(nnls, "LARGE", 0)
    assert solve(data) == plain
    assert plain.separable_part == (0, 1, 2)


def test_large_data_that_is_not_separable_is_split_or_refused(monkeypatch):
    points = np.random.default_rng(0).normal(size=(900, 30)).round(3)
    points[:, 0], points[0, 0] = 0, 2
    data = load(points, signed=True)
    split = solve(data)
    assert isinstance(split, NotSeparable)
    assert (split.separable_part, split.direction[0]) == ((0,), Fraction(1, 2))
    monkeypatch.setattr(solving, "MOST_EXACT_ROWS", 20)
    with pytest.raises(Inconclusive, match=r"not separable.*the limit is 20"):
        solve(data)


@pytest.mark.parametrize("unit", [Fraction(1, 10), Fraction(1, 2**60), Fraction(1, 3)])
def test_a_few_examples_in_many_classes_are_certified(unit):
    numbers = np.random.default_rng(0).integers(-999, 999, (20, 16)).tolist()
    points = [tuple(unit * k for k in row) for row in numbers]
    data = Dataset.multiclass(points, [n % 10 for n in range(20)], "abcdefghij")
    assert [data.rows[9 * n][16 * n : 16 * n + 16] for n in range(10)] == points[:10]
    geometry = solve(data)
    assert isinstance(geometry.levels[0], CertifiedLevel)
    assert geometry.data_rank == 9 * 16
    assert min(geometry.margins(1)) == 1
