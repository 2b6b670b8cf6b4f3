"""Logs from training loops that share no code with the workbench."""

import json
import shlex

import numpy as np
import pytest
from last_layers import dataset, gaussians, relu_features

import verify
from verify import InputError, Problem
from verify.cli import run
from verify.dynamics.stepped import run as stepped
from verify.training.log import DOUBLE, SINGLE, read_log

X, Y = gaussians(30, 5)
DATA = verify.load(X, labels=Y)
STATED = Problem(DATA, step="0.05")
TIMES = (0, 1, 2, 5, 10, 30, 100, 300)


def train(x=X, y=Y, lr=0.05, times=TIMES, kind=np.float32, **settings):
    """Logistic or softmax regression, as torch.optim.SGD does it. Returns pairs (t, w)."""
    x, classes = x.astype(kind), settings.get("logits")
    shape = (classes, x.shape[1]) if classes else x.shape[1]
    w, buffer, log = np.zeros(shape, kind) + kind(settings.get("start", 0)), 0, []
    for t in range(max(times) + 1):
        log += [(t, w)] * (t in times)
        z = x @ w.T
        if classes:
            odds = np.exp(z - z.max(axis=1, keepdims=True))
            slope = (odds / odds.sum(axis=1, keepdims=True) - np.eye(classes, dtype=kind)[y]).T @ x
        else:
            slope = (1 / (1 + np.exp(-z)) - y.astype(kind)) @ x
        slope = slope / (len(x) if settings.get("mean") else 1) + settings.get("decay", 0) * w
        buffer = settings.get("momentum", 0) * buffer + slope
        w = w - (lr(t) if callable(lr) else lr) * buffer
    return log


def array(log):
    return np.array([[t, *w.ravel()] for t, w in log])


def examined(log, problem=STATED):
    return verify.compare(problem, log=log).log


def with_ones(x):
    return np.c_[x, np.ones(len(x))]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_true_log_follows_and_nothing_else_runs(kind):
    result = verify.compare(STATED, log=train(kind=kind))
    assert (result.log.agreement, result.log.departs_at, result.log.options) == (
        "follows",
        None,
        [],
    )
    assert result.log.log.precision == kind.__name__
    assert (result.entries, result.targets, result.exit_status) == ((), {}, 0)


def test_the_figures_are_those_of_a_closed_form():
    # The coordinates do not interact. One step from 0 gives (1/2, 1), and ŵ is (1, 1/2).
    true = np.array([0.5 + 1 / (1 + np.exp(0.5)), 1 + 2 / (1 + np.exp(2))])
    predicted, w = np.log([2, 8]) / [1, 2], true + np.array([0, 1e-3])
    found = examined([(1, [0.5, 1]), (2, w)], Problem("1,0;0,2", step=1))
    row, slope = found.rows[-1], np.degrees(np.arctan2(w[1], w[0]))
    assert (found.agreement, found.departs_at) == ("departs", 2)
    assert float(row.distance) == pytest.approx(1e-3)
    assert float(row.angle) == pytest.approx(slope - np.degrees(np.arctan2(true[1], true[0])))
    assert float(row.predicted_distance) == pytest.approx(np.linalg.norm(w - predicted))
    assert float(row.svm_angle) == pytest.approx(slope - np.degrees(np.arctan(0.5)))


def test_the_tolerance_follows_the_precision():
    exact = Problem(verify.load(X, labels=Y, binary_floats=True), step="0.05")
    log = array(train(kind=np.float64))
    log[5, 1] += 1e-9
    assert examined(log, exact).departs_at == TIMES[5]
    assert examined(log.astype(np.float32), exact).agreement == "follows"


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"mean": True}, "--mean --step 0.05"),
        ({"mean": True, "lr": 0.7, "times": (100, 200, 300)}, "--mean --step 0.7"),
        ({"lr": 0.013}, "--step 0.013"),
        ({"lr": 0.0501, "kind": np.float64}, "--step 0.0501"),
        ({"y": 1 - Y}, "--classes 1,0"),
        ({"start": 0.25}, "--init 0.25,0.25,0.25,0.25,0.25"),
        ({"x": with_ones(X)}, "--intercept"),
        ({"logits": 2, "lr": 0.01}, "--step 0.02"),
        ({"momentum": 0.9, "lr": 0.01}, "--step 0.01 --optimizer heavy-ball --momentum 0.9"),
        ({"decay": 1e-3}, "--weight-decay 0.001"),
        (
            {"mean": True, "lr": 0.1, "momentum": 0.8, "decay": 5e-4, "times": range(0, 200, 20)},
            "--mean --step 0.1 --optimizer heavy-ball --momentum 0.8 --weight-decay 0.0005",
        ),
    ],
)
def test_the_cause_is_found_and_its_options_reproduce_the_log(settings, options, tmp_path, capsys):
    log = array(train(**settings))
    found = examined(log)
    assert (found.agreement, found.options) == ("explained", options.split())
    for name, values in {"x": X, "y": Y, "log": log}.items():
        np.save(tmp_path / f"{name}.npy", values)
    words = f"{tmp_path}/x.npy --labels {tmp_path}/y.npy --log {tmp_path}/log.npy --out {tmp_path}"
    words += " --step 0.05" * ("--step" not in options)
    assert run(["compare", *shlex.split(words), *found.options, "--json"]) == 0
    again = json.loads(capsys.readouterr().out)["log"]
    assert (again["departs_at"], again["options"]) == (None, [])


@pytest.mark.parametrize("by", [-1, 1])
def test_t_off_by_one(by):
    log = [(t + by, w) for t, w in train() if t + by >= 0]
    assert examined(log).causes == ("shift",)


def test_a_start_that_was_not_logged():
    assert examined(train(start=0.3, times=(10, 20, 50, 100))).causes == ("start",)


def test_softmax_weights_as_pytorch_lays_them_out():
    x, y = relu_features(12, 6, classes=3)
    log = train(with_ones(x), y, lr=0.3, logits=3, mean=True)
    parameters = [(t, (Tensor(w[:, :-1]), Tensor(w[:, -1]))) for t, w in log]
    found = examined(parameters, Problem(verify.load(x, labels=y, multiclass=True)))
    assert found.causes == ("intercept", "layout", "mean")
    assert found.problem.data == verify.load(
        x, labels=y, multiclass=True, intercept=True, mean=True
    )


def test_an_explanation_of_the_early_rows_alone_is_not_given():
    found = examined(train(lr=lambda t: 0.02 if t < 100 else 0.01))
    assert (found.agreement, found.options, found.exit_status) == ("departs", [], 1)
    assert found.to_json()["partly"]["departs_at"] == "300"
    late = examined(train(lr=lambda t: 0.05 if t < 100 else 0.049))
    assert (late.agreement, late.departs_at) == ("departs", 300)


def test_a_stall_is_named_and_rows_that_rounding_swamps_confirm_nothing(monkeypatch):
    monkeypatch.setattr(stepped, "MAX_STEPS", 10**5)
    # At w = 20 the move is 2e-9, and half a unit in the last place is 1e-6.
    start = np.float32(20.000002)
    problem = Problem("1", step=1, init=[float(start)])
    found = examined([(10, start), (10**9, np.nextafter(start, np.float32(21)))], problem)
    assert (found.agreement, found.stalls_at, found.exit_status) == ("inconclusive", 10, 3)


def test_rows_past_the_limit_of_a_rule_are_not_passed():
    problem = Problem("1,3", step="0.001", optimizer="sign")
    log = [(10, [0.01 + 1e-18] * 2), (10**12, [1e9 + 1 / 3] * 2)]
    found = examined(log, problem)
    assert (found.agreement, found.to_json()["rows_compared"]) == ("inconclusive", 1)


def test_late_rows_on_large_data_come_from_the_engine(monkeypatch):
    monkeypatch.setattr(stepped, "MAX_STEPS", 10**5)  # So that 1,000 steps are many.
    x, y = gaussians(30, 900)
    found = examined(
        train(x, y, 0.0013, times=(900, 950, 1000)), Problem(dataset(gaussians, 30, 900))
    )
    assert found.options == ["--step", "0.0013"]
    assert "Other settings may fit as well" in str(found)


def test_data_that_is_not_separable_still_has_a_true_path():
    x, y = np.array([[1.0], [2.0], [1.5]]), np.array([1, 1, 0])
    found = examined(train(x, y), Problem(verify.load(x, labels=y), step="0.05"))
    assert (found.agreement, found.rows[-1].svm_angle) == ("follows", None)


@pytest.mark.parametrize(
    ("kind", "form", "precision", "unit"),
    [
        (np.float32, "%.18e", "float32", SINGLE),
        (np.float64, "%.18e", "float64", DOUBLE),
        (np.float32, "%.4f", "rounded to 4 places, perhaps from float32", SINGLE),
        (np.float32, "%.5g", "rounded to 5 digits, perhaps from float32", SINGLE),
        (np.float32, "%.12g", "rounded to 12 digits, perhaps from float32", SINGLE),
        (np.float64, "%.12g", "rounded to 12 digits, from float64", DOUBLE),
    ],
)
def test_a_csv_is_as_precise_as_it_is_written(kind, form, precision, unit, tmp_path):
    header = "t,a,b,c,d,e" * (form == "%.4f")
    np.savetxt(tmp_path / "log.csv", array(train(kind=kind)), form, ",", header=header, comments="")
    found = examined(tmp_path / "log.csv")
    assert (found.agreement, found.log.precision, found.log.unit) == ("follows", precision, unit)


def test_an_index_and_a_loss_column_are_not_weights(tmp_path):
    (tmp_path / "log.csv").write_text(",step,loss,w\n0,0,0.7,0\n1,5,0.4,0.25\n")
    log = read_log(tmp_path / "log.csv")
    assert (log.times, log.w.tolist(), len(log.notices)) == ([0, 5], [[0], [0.25]], 2)


class Tensor:
    """As much of a tensor as is used. It refuses numpy until it is detached."""

    def __init__(self, values, attached=True):
        self.values, self.attached, self.shape = values, attached, values.shape

    def detach(self):
        return Tensor(self.values, attached=False)

    def cpu(self):
        return self

    def double(self):
        return Tensor(self.values.astype(float), self.attached)

    def numpy(self):
        assert not self.attached
        return self.values


def test_every_form_in_memory_is_the_same_log():
    pairs = train()
    forms = [array(pairs), Tensor(array(pairs)), array(pairs).tolist(), dict(pairs), iter(pairs)]
    for form in [*forms, [(t, {"weight": Tensor(w[None])}) for t, w in pairs]]:
        log = read_log(form)
        assert (log.times, log.w.tolist()) == (list(TIMES), array(pairs)[:, 1:].tolist())


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        ("missing.npy", "no log file"),
        ([], "is empty"),
        (5, "cannot read a log from int"),
        (np.ones(6), r"shape \(6,\)"),
        ([[1], [2]], "only one column"),
        ([(0, np.zeros(5))], "only the row t = 0"),
        ([(0.5, np.ones(5))], "row 0: 0.5 is not a step count"),
        ([(2, np.ones(5)), (2, np.zeros(5))], "row 1: t = 2 follows t = 2"),
        ([(1, np.ones(5)), (2, np.ones(4))], "same length"),
        ([(1, np.ones(5)), (2, np.ones(5))], "clone"),
        ([(1, np.ones(5) * np.nan)], "diverged"),
        ([(1, ["one"] * 5)], "other than real numbers"),
        ([(1, np.ones(4))], "4 weights in a row, but the data has 5 coordinates. Is the first"),
        ([(1, np.ones(15))], "--multiclass"),
    ],
)
def test_a_bad_log_is_refused(log, complaint):
    with pytest.raises(InputError, match=complaint):
        examined(log)


def test_a_bad_cell_is_named(tmp_path):
    (tmp_path / "log.csv").write_text("t,w\n0,0\n1,0.5\n2,0.x\n3,0.9\n")
    with pytest.raises(InputError, match="line 4, column 2"):
        read_log(tmp_path / "log.csv")


def test_optimisers_run_beside_a_log_only_if_named():
    result = verify.compare(STATED, ["sign"], at=10, log=train())
    assert (result.log.agreement, result["sign"].failure) == ("follows", "")
    with pytest.raises(InputError, match="own times"):
        verify.compare(STATED, at=10, log=train())


def test_a_plain_comparison_on_wide_data_names_what_it_leaves_out():
    problem = Problem(dataset(gaussians, 100, 1000))
    result = verify.compare(problem, ["heavy-ball", "flow"], at=10)
    assert list(result.targets) == ["l2"]
    assert "limited to 400 columns" in str(result)
    assert [str(one.iterate.t) for one in result["heavy-ball"].standings] == ["10"]
    assert "limit on work" in result["flow"].failure
    with pytest.raises(InputError, match="limited to 400 columns"):
        verify.compare(problem, ["gd"], at=10, norm=3)


@pytest.mark.parametrize("places", [15, 16, 17])
def test_float32_written_to_many_fixed_places_is_still_float32(tmp_path, places):
    x = np.round(X * 64) / 64
    np.savetxt(tmp_path / "log.csv", array(train(x)), delimiter=",", fmt=f"%.{places}f")
    problem = Problem(verify.load(x.astype(float), labels=Y), step="0.05")
    assert examined(tmp_path / "log.csv", problem).agreement == "follows"


def test_a_row_that_could_not_have_departed_is_not_said_to_follow():
    found = examined([*train(), (10**9, np.zeros(5, np.float32))])
    assert found.agreement == "inconclusive"
    assert "at 8 of its 9 rows" in str(found)


def test_one_wrong_last_row_does_not_turn_the_table_round():
    *rows, (t, w) = train()
    found = examined([*rows, (t, -w)])
    assert (found.agreement, found.departs_at, found.causes) == ("departs", t, ())
