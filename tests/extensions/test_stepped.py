"""Float runs against plain loops in 60 digits, and the limits that they state."""

import mpmath
import numpy as np
import pytest

from verify import Dataset, Diverged, Inconclusive, InputError, Optimizer, Problem, iterate
from verify.dynamics import Trajectory, float_run
from verify.dynamics.stepped.run import step_limit
from verify.optimisers import RULES, far_reaching

STEPPED = [name for name in RULES if name not in far_reaching()]

ROWS = "1,0.3;0.7,-2;3,1.1"


def plain_loop(problem, steps):
    """The textbook update of each rule, for the logistic loss."""
    real = lambda q: mpmath.mpf(q.numerator) / q.denominator  # noqa: E731
    rows = [[real(x) for x in row] for row in problem.data.rows]
    rule, eta = problem.optimizer, real(problem.step)
    beta, epsilon, decay = real(rule.momentum), real(rule.epsilon), mpmath.mpf("0.999")
    w = np.array([real(x) for x in problem.init])
    m, v, draws = 0 * w, 0 * w, np.random.PCG64(rule.seed).random_raw(steps).tolist()
    root = np.vectorize(mpmath.sqrt)
    for t in range(1, steps + 1):
        used = [rows[draws[t - 1] % len(rows)]] if rule.name == "sgd" else rows
        g = -sum(np.array(x) / (1 + mpmath.exp(w @ x)) for x in used)
        if rule.name == "normalized":
            g = g / sum(mpmath.log1p(mpmath.exp(-(w @ x))) for x in rows) / mpmath.sqrt(t)
        elif rule.name == "adam":
            m, v = m * beta + g * (1 - beta), v * decay + g * g * (1 - decay)
            g = m / (1 - beta**t) / (root(v / (1 - decay**t)) + epsilon)
        elif rule.name == "adagrad":
            v = v + g * g
            g = g / (root(v) + epsilon)
        elif rule.name == "coordinate":
            g = g * (np.arange(len(g)) == np.argmax(abs(g)))
        elif rule.name == "sign":
            g = np.array([mpmath.sign(x) for x in g])
        w = w - g * eta
    return w


def miss(problem, steps):
    """The true error of the printed iterate, and the printed estimate of it."""
    entry = iterate(problem, steps).to_json()["iterates"][0]
    with mpmath.workdps(60):
        gaps = plain_loop(problem, steps) - [mpmath.mpf(x) for x in entry["w"]]
        return mpmath.norm(gaps.tolist()), float(entry["error"])


@pytest.mark.parametrize("name", STEPPED)
def test_each_rule_matches_its_textbook_update_within_a_small_stated_error(name):
    optimizer = Optimizer(name, momentum="0.8", epsilon="1e-3", seed=5)
    true, stated = miss(Problem(ROWS, step="0.07", init="0.1,-0.5", optimizer=optimizer), 300)
    assert true <= stated < 1e-8


@pytest.mark.parametrize(
    "problem",
    [
        # The gradient's second entry is exactly 0 at the start, and not in floats.
        Problem("1,0.1;1,0.2;1,-0.3", step="0.1", optimizer="sign"),
        Problem("1,0.1;1,0.2;1,-0.3", step="0.1", optimizer=Optimizer("adam", epsilon=0)),
        # Data that is not separable, under a long step, is chaotic.
        Problem("1,0.3;-0.7,2;-0.4,-1.1", step=30, optimizer="coordinate"),
    ],
    ids=["sign-tie", "adam-tie", "chaos"],
)
@pytest.mark.parametrize("steps", [1, 400])
def test_the_error_covers_ties_and_chaos(problem, steps):
    true, stated = miss(problem, steps)
    assert true <= stated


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
    (found,) = iterate(problem, 200, rule=descent)
    gap = np.linalg.norm(np.array(found.w, float) - np.array(Trajectory(problem).at(200).w, float))
    assert gap <= found.error < 1e-10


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
    assert (answer["seed"], answer["float_run"], answer["rigorous"]) == (3, True, False)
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
        iterate(Problem("1e400,1", optimizer="sign"), 5)
    with pytest.raises(Diverged):
        iterate(Problem("1,2;1,-2", "exp", "0.1", "0,2", "coordinate"), 10**7)
