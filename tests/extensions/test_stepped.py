"""Runs that take every step against plain loops in many digits, and the limits that they state."""

import json
import shlex
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import verify
from verify import Dataset, Diverged, Inconclusive, InputError, Optimizer, Problem, Rule, iterate
from verify.claims import Case
from verify.cli import run
from verify.dynamics import Trajectory, float_run
from verify.dynamics.stepped import choice, precise
from verify.dynamics.stepped.run import step_limit
from verify.optimisers import RULES

ROWS = "1,0.3;0.7,-2;3,1.1"
EXTRAS = {"schedule": "-1/3", "weight_decay": "1/50", "weights": "1,3,1/2", "shifts": "0,1,-2"}
CHAOTIC = Problem("1,1;1,-2", "exp", 2, optimizer="ngd", weight_decay="1e-9")
REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "rules.json").read_text())


def plain_loop(problem, steps):
    """The textbook update of each rule, for the logistic or the exp loss."""
    real = lambda q: mpmath.mpf(q.numerator) / q.denominator  # noqa: E731
    data, rule, is_exp = problem.data, problem.optimizer, problem.loss.name == "exp"
    rows = [np.array([real(x) for x in row]) for row in data.rows]
    mass = [real(c) / (len(rows) if data.mean else 1) for c in data.weights or [1] * len(rows)]
    shifts = [real(b) for b in data.shifts or [0] * len(rows)]
    beta, epsilon, beta2, p = map(real, (rule.momentum, rule.epsilon, rule.beta2, rule.norm))
    w = np.array([real(x) for x in problem.init])
    m, v, last = 0 * w, 0 * w, 0 * w
    draws = np.random.PCG64(rule.seed).random_raw(steps).tolist()
    root = np.vectorize(mpmath.sqrt)
    power = np.vectorize(lambda x, e: mpmath.sign(x) * abs(x) ** e)
    for t in range(1, steps + 1):
        h = real(problem.step) * t ** real(problem.schedule)
        h /= mpmath.sqrt(t) if rule.name == "normalized" else 1
        y = w + last * beta if rule.name == "nesterov" else w
        odds = [mpmath.exp(-(y @ x) - b) for x, b in zip(rows, shifts, strict=True)]
        one = {"sgd": draws[t - 1], "cyclic-sgd": t - 1}.get(rule.name)
        used = range(len(rows)) if one is None else [one % len(rows)]
        g = -sum(rows[n] * mass[n] * odds[n] / (1 if is_exp else 1 + odds[n]) for n in used)
        if rule.name in ("normalized", "ngd"):
            g = g / mpmath.fdot(mass, odds if is_exp else map(mpmath.log1p, odds))
        elif rule.name == "unit-gradient":
            g = g / mpmath.sqrt(g @ g)
        elif rule.name in ("heavy-ball", "nesterov"):
            g = g - last * beta / h
        elif rule.name == "adam":
            m, v = m * beta + g * (1 - beta), v * beta2 + g * g * (1 - beta2)
            g = m / (1 - beta**t) / (root(v / (1 - beta2**t)) + epsilon)
        elif rule.name == "adagrad":
            v = v + g * g
            g = g / (root(v) + epsilon)
        elif rule.name == "coordinate":
            g = g * (np.arange(len(g)) == np.argmax(abs(g)))
        elif rule.name == "sign":
            g = np.array([mpmath.sign(x) for x in g])
        elif rule.name == "mirror":
            g = (w - power(power(w, p - 1) - g * h, 1 / (p - 1))) / h
        last = (g + w * real(problem.weight_decay)) * -h
        w = w + last
    return w


def miss(found, expected):
    with mpmath.workdps(100):
        return mpmath.norm([a - mpmath.mpf(b) for a, b in zip(found.w, expected, strict=True)])


def check(problem, steps, digits=80):
    """The iterates in floats and in balls, once each is within its error of the plain loop."""
    with mpmath.workdps(digits):
        true = plain_loop(problem, steps)
    rough, fine = float_run(problem, [steps])[0], choice.SteppedRun(problem, 40).at(steps)
    assert miss(rough, true) <= rough.error
    assert miss(fine, true) <= fine.error < 1e-40
    return rough, fine


@pytest.mark.parametrize("extras", [{}, EXTRAS | {"mean": True}], ids=["plain", "extras"])
@pytest.mark.parametrize("name", [name for name in RULES if name != "flow"])
def test_each_rule_matches_its_textbook_update_within_a_small_stated_error(name, extras):
    optimizer = Optimizer(name, momentum="0.8", epsilon="1e-3", seed=5, beta2="0.95", norm="5/2")
    extras = extras | {"schedule": 0} if name == "normalized" else extras
    rough, _ = check(Problem(ROWS, "logistic", "0.07", "0.1,-0.5", optimizer, **extras), 100)
    assert rough.error < 1e-8


@pytest.mark.parametrize("name", ["adam", "adagrad", "ngd", "unit-gradient", "sign"])
@pytest.mark.parametrize(("loss", "start"), [("logistic", "900,0"), ("exp", "-900,0")])
def test_floats_go_on_where_the_gradient_leaves_their_range(name, loss, start):
    rough, _ = check(Problem(ROWS, loss, "0.01", start, Optimizer(name, epsilon=0)), 20)
    assert rough.error < 1e-6


def test_the_error_of_floats_covers_logarithms_as_large_as_the_margins():
    check(Problem("1,2,1", "exp", 15, optimizer="unit-gradient", schedule="1/3"), 300)


@pytest.mark.parametrize("norm", ["1.01", "100"])
def test_mirror_descent_keeps_a_dual_point_whose_iterate_underflows(norm):
    check(Problem("1,1/1000", step="1/10", optimizer=Optimizer("mirror", norm=norm)), 30, 500)


@pytest.mark.parametrize(
    "case",
    [x for x in REFERENCE["cases"] if x["id"].startswith(("mirror", "sign", "adam"))],
    ids=lambda case: case["id"],
)
def test_the_reference_values_are_met_with_no_option(case, capsys):
    near = {t: w for t, w in case["iterates"].items() if int(t) < 2000}
    words = [*shlex.split(case["options"]), *(f"--at={t}" for t in near), "--json"]
    assert run(["iterate", *words]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["engine"], answer["float_run"]) == ("balls", False)
    for entry, w in zip(answer["iterates"], near.values(), strict=True):
        gaps = [abs(Fraction(a) - Fraction(b)) for a, b in zip(entry["w"], w, strict=True)]
        assert max(gaps) < 1e-30


def test_a_transient_of_1e86_is_not_called_divergence():
    problem = Problem("1,0;1,1", step=1, optimizer="sgd", schedule=-1, weight_decay=300)
    found = iterate(problem, 400)[0]
    with mpmath.workdps(200):
        assert miss(found, plain_loop(problem, 400)) < 1e-30


def test_chaos_is_met_with_more_digits():
    rough, _ = check(CHAOTIC, 300, digits=200)
    assert rough.error > 0.01


def test_chaos_past_the_limit_is_refused_if_digits_were_asked_for(monkeypatch):
    monkeypatch.setattr(precise, "MAX_GUARD_DIGITS", 25)
    with pytest.raises(Inconclusive, match="chaotic"):
        iterate(CHAOTIC, 1000, digits=20)
    answer = iterate(CHAOTIC, 1000)
    assert answer.in_floats
    assert "the error reaches the digits shown" in str(answer)


@pytest.mark.parametrize("name", ["sign", "adam", "adagrad", "mirror"])
@pytest.mark.parametrize("steps", [1, 3, 50])
def test_a_gradient_entry_that_is_exactly_0_moves_nothing(name, steps):
    # 0.1 + 0.2 − 0.3 is not 0 in binary, at any precision.
    rule = Optimizer(name, epsilon=0, norm=10)
    problem = Problem("1,0.1;1,0.2;1,-0.3", step="0.1", optimizer=rule)
    assert choice.SteppedRun(problem, 30).at(steps).w[1] == 0
    assert float_run(problem, [steps])[0].balls()[1].contains(0)


def test_the_error_of_floats_covers_a_tie_after_which_the_shadows_meet():
    problem = Problem("1,11/7;-24/13,-2;-17/13,3/7", "exp", "1/50", optimizer="sign")
    (rough,), (fine,) = float_run(problem, [3]), iterate(problem, 3)
    assert miss(rough, fine.w) <= rough.error


def test_a_far_lighter_row_decides_a_sign_where_the_heavy_ones_cancel():
    # At w[1] = 0 the third row pulls it up, with a share of exp(−2·w[0]). At 1 it is pulled back.
    found = iterate(Problem("1,1;1,-1;3,1", step=1, optimizer="sign"), [2000, 2001])
    assert [one.w for one in found] == [(2000, 0), (2001, 1)]


def test_coordinate_descent_takes_the_first_of_two_equal_derivatives():
    odd, even = iterate(Problem("1,0;0,1", step="1/3", optimizer="coordinate"), [41, 42])
    alone = iterate(Problem("1", step="1/3"), [21, 20])
    assert miss(odd, [alone[0].w[0], alone[1].w[0]]) < 1e-30
    assert even.w[0] == even.w[1]


def test_a_unit_gradient_is_not_defined_at_a_minimum():
    problem = Problem("1;-1", optimizer="unit-gradient", weight_decay="1/10")
    with pytest.raises(verify.Inapplicable, match="exactly 0"):
        iterate(problem, 2)


def test_the_kind_of_number_follows_the_digits_and_the_work(monkeypatch):
    monkeypatch.setattr(choice, "CHEAP_WORK", 1e3)
    monkeypatch.setattr(choice, "MOST_WORK", 1e4)
    problem = Problem(ROWS, optimizer="adam")
    asked = [(10, None), (100, None), (100, 5), (100, 30), (1000, 30)]
    answers = [iterate(problem, t, digits) for t, digits in asked]
    assert [x.to_json()["engine"] for x in answers] == [
        "balls",
        "floats",
        "floats",
        "balls",
        "floats",
    ]
    assert ["fewer digits" in str(x) for x in answers] == [False, True, False, False, True]
    assert Case(problem).w(10)[0].rad() < 1e-30 < Case(problem).w(100)[0].rad()


@pytest.mark.parametrize("name", ["adagrad", "normalized", "nesterov"])
def test_steps_are_taken_where_the_engine_for_huge_t_refuses(name, monkeypatch):
    def refuse(self, horizon):
        raise Inconclusive("no panel fits.")

    problem = Problem(ROWS, optimizer=name)
    expected = iterate(problem, 50)[0]
    monkeypatch.setattr(Trajectory, "at", refuse)
    answer = iterate(problem, 50)
    assert miss(answer[0], expected.w) < 1e-30
    assert miss(Case(problem).trajectory.at(50), expected.w) < 1e-30
    assert "no panel fits" in str(answer)
    with pytest.raises(Inconclusive, match="no panel fits"):
        iterate(problem, "1e9")


def test_the_notices_suit_the_problem():
    assert "bound" not in str(iterate(Problem("1", step=100, optimizer="ngd"), 1))
    assert "does not cover a schedule" in str(iterate(Problem("1", schedule=1), 1))
    assert "term of the mean" in str(iterate(Problem(ROWS, optimizer="sgd", mean=True), 1))


@dataclass(frozen=True)
class OwnAdam(Rule):
    beta: float = 0.8

    def update(self, state, objective):
        g, kept, t = objective.gradient(state.w), state.memory, state.t + 1
        kept["m"] = self.beta * kept.get("m", np.zeros_like(g)) + (1 - self.beta) * g
        kept["v"] = 0.95 * kept.get("v", 0) + 0.05 * np.abs(g) ** 2
        root = np.sqrt(kept["v"] / (1 - objective.number(0.95) ** t))
        return -objective.step * kept["m"] / (1 - self.beta**t) / (root + 1e-3)


def own(move):
    return type("Own", (Rule,), {"update": lambda self, state, objective: move(state, objective)})


def by_rows(state, objective):
    return objective.step * (1 / (1 + np.exp(objective.margins(state.w)))) @ objective.rows


def by_logarithms(state, objective):
    signs, logs = objective.log_gradient(state.w)
    return -objective.step * signs * np.exp(logs - objective.log_loss(state.w))


def by_length(state, objective):
    slope = objective.gradient(state.w)
    return -objective.step * slope / np.maximum(np.linalg.norm(slope), 1e-40)


@pytest.mark.parametrize(
    ("rule", "name", "extras"),
    [
        (OwnAdam, "adam", EXTRAS),
        (own(by_rows), "gd", {"schedule": "-1/2"}),
        (own(by_logarithms), "ngd", EXTRAS),
        (own(lambda s, o: -o.step * o.gradient(s.w) * np.sqrt(np.maximum(0 * s.w, 1))), "gd", {}),
        (own(by_length), "unit-gradient", {}),
        (own(lambda s, o: -o.step * np.sign(o.gradient(s.w))), "sign", EXTRAS),
    ],
)
def test_a_users_rule_in_numpy_has_every_digit(rule, name, extras):
    optimizer = Optimizer(name, momentum="0.8", epsilon="1e-3", beta2="0.95")
    problem = Problem(ROWS, step="0.07", optimizer=optimizer, **extras)
    with mpmath.workdps(80):
        true = plain_loop(problem, 40)
    (fine,) = iterate(problem, 40, digits=45, rule=rule)
    (rough,) = float_run(problem.replace(optimizer=rule), [40])
    assert miss(fine, true) <= fine.error < 1e-45
    assert miss(rough, true) <= rough.error < 1e-9


def test_a_float_in_a_rule_is_the_simple_fraction_that_it_stands_for():
    rule = own(lambda state, objective: np.ones(1) / (state.t + 1))
    with mpmath.workdps(60):
        assert miss(iterate(Problem("1"), 30, rule=rule)[0], [mpmath.harmonic(30)]) < 1e-30


def swallows_errors(state, objective):
    try:
        return state.w + np.pi
    except Exception:
        return state.w


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda s, o: o.gradient(s.w) * -(1 - 0.9), "has been rounded"),
        (lambda s, o: o.gradient(s.w) / -np.sqrt(s.t + 2), "has been rounded"),
        (swallows_errors, "has been rounded"),
        (lambda s, o: -o.gradient(s.w).astype(float), "needs floats"),
        (lambda s, o: -np.linalg.solve(o.rows.T @ o.rows, o.gradient(s.w)), "needs floats"),
    ],
)
def test_a_rule_that_drops_to_floats_is_run_in_floats_and_told_why(move, cause):
    answer = iterate(Problem(ROWS), 5, digits=30, rule=own(move))
    assert answer.in_floats
    assert cause in str(answer)


def test_a_tie_that_is_no_identity_of_formulas_is_never_guessed():
    rule = own(lambda s, o: np.sign(np.exp(o.step + s.w) ** 2 - np.exp(2 * (o.step + s.w))))
    answer = iterate(Problem("1", step="1/3"), 1, rule=rule)
    assert answer.in_floats
    assert "turns on a tie" in str(answer)


def test_sign_descent_sees_a_row_whose_weight_underflows():
    (end,) = float_run(Problem("1,0;0,2", step=1, optimizer="sign"), [3000])
    assert end.w == (3000, 3000)


def test_adam_without_epsilon_moves_where_the_gradient_underflows():
    problem = Problem("1,2,0", step="0.01", init="900,0,7", optimizer=Optimizer("adam", epsilon=0))
    (first,) = float_run(problem, [1])
    assert np.allclose(np.array(first.w, float), [900.01, 0.01, 7], rtol=0, atol=1e-11)


def descent(w, objective):
    while True:
        w -= objective.step * objective.gradient(w)
        yield w


@pytest.mark.parametrize(
    "problem",
    [
        Problem(ROWS),
        Problem(ROWS, loss="poly-2"),
        Problem(Dataset.multiclass([[1, 0], [0, 1], [-1, -2]], [0, 1, 2], "abc")),
    ],
    ids=["logistic", "formula", "softmax"],
)
def test_descent_as_a_users_rule_matches_the_engine(problem):
    true = Trajectory(problem, 60).at(100).w
    for digits in (8, 30):
        (found,) = iterate(problem, 100, digits, rule=descent)
        assert miss(found, true) <= found.error < 10**-digits


def test_a_generator_is_refused_a_schedule_that_it_would_ignore():
    with pytest.raises(InputError, match="loop of its own"):
        Problem(ROWS, optimizer=descent, schedule=1)


def test_multiclass_sgd_updates_on_a_whole_example():
    data = Dataset.multiclass([[3]], [0], "abc")
    (found,) = float_run(Problem(data, step=1, optimizer="sgd"), [1])
    assert np.allclose(np.array(found.w, float), [2, -1, -1])


def stops(w, objective):
    yield w


def wrong_shape(w, objective):
    yield w[:1]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (stops, "stopped after 1 steps"),
        (wrong_shape, "did not yield 2 real numbers"),
        (lambda w, objective: w, "does not yield"),
        (lambda w, gradient, t: w, "does not yield"),
        ("adam", "does not yield"),
    ],
)
def test_a_rule_that_misses_the_protocol_is_named(rule, message):
    with pytest.raises(InputError, match=message):
        iterate(Problem(ROWS), 5, rule=rule)


def test_the_answer_states_its_settings_and_keeps_the_order_of_horizons():
    answer = iterate(Problem(ROWS, optimizer=Optimizer("sgd", seed=3)), [9, 0, 9]).to_json()
    assert (answer["seed"], answer["float_run"], answer["rigorous"]) == (3, False, False)
    assert [entry["t"] for entry in answer["iterates"]] == ["9", "0", "9"]
    assert iterate(Problem(ROWS, optimizer="adam"), 1).to_json()["epsilon"] == "1/100000000"


def test_limits_and_divergence_are_reported():
    problem = Problem(ROWS, optimizer="adam")
    for t in (step_limit(problem) + 1, "10^10^100"):
        with pytest.raises(InputError, match="limit of 10,000,000 steps"):
            iterate(problem, t)
    with pytest.raises(InputError, match="cannot be rigorous"):
        iterate(problem, 5, rigorous=True)
    with pytest.raises(Inconclusive, match="Rescale"):
        iterate(Problem("1e400,1", optimizer="sign"), 10**6)
    with pytest.raises(Inconclusive, match="convex"):
        iterate(Problem(ROWS, "sigmoid", optimizer="flow", weight_decay=1), 5)
    for t in (10, 10**7):
        with pytest.raises(Diverged):
            iterate(Problem("1,2;1,-2", "exp", "0.1", "0,2", "coordinate"), t)


@pytest.mark.parametrize("setting", [{"norm": 1}, {"norm": 101}, {"beta2": 1}, {"beta2": -1}])
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        Optimizer("adam", **setting)
