import mpmath
import pytest

from verify import Dataset, Optimizer, Problem
from verify.dynamics import Trajectory, reference_iterate
from verify.dynamics.panels.walk import Walk
from verify.numbers import precision

FAR = "10^10^100"
# The third level of this data remembers the whole path, so its limit tells optimisers apart.
ROTATED = "1/3,2/3,2/3;1,1,0;5/3,1/3,1/3"
NOT_SEPARABLE = "3/5,4/5;-4/5,3/5;-4/5,3/5;8/5,-6/5;1,2"
CLASSES = Dataset.multiclass([(1, 0), (1, 1), (-1, 1)], [0, 0, 1], "abc")
OVERLAPPING = Dataset.multiclass([(1, 0), (1, 0), (1, 0), (1, 1)], [0, 1, 0, 2], "abc")
VARIANTS = {
    "heavy ball 1/2": Problem(ROTATED, optimizer=Optimizer("heavy-ball", "1/2")),
    "heavy ball 9/10": Problem(ROTATED, step="1/50", optimizer="heavy-ball"),
    "cyclic": Problem(ROTATED, optimizer="cyclic-sgd"),
    "cyclic, not separable": Problem(NOT_SEPARABLE, optimizer="cyclic-sgd"),
    "softmax": Problem(CLASSES),
    "cyclic softmax, not separable": Problem(OVERLAPPING, optimizer="cyclic-sgd"),
    "not separable": Problem(NOT_SEPARABLE),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_most_of_20000_steps_are_skipped_with_no_loss(name, distance, monkeypatch):
    problem, ticks, extend = VARIANTS[name], [], Walk.extend
    monkeypatch.setattr(Walk, "extend", lambda walk, n: (ticks.append(n), extend(walk, n)))
    found = Trajectory(problem).at(20_000)
    assert distance(found.w, reference_iterate(problem, 20_000, 50)) <= found.error < 1e-30
    assert sum(ticks) * (problem.data.size if "cyclic" in name else 1) < 4000


@pytest.mark.parametrize(
    "problem",
    [*VARIANTS.values(), Problem(ROTATED, optimizer="flow"), Problem(OVERLAPPING)],
    ids=[*VARIANTS, "flow", "softmax, not separable"],
)
def test_two_settings_agree(problem, settings_agree):
    settings_agree(problem, "1e100", FAR)


def test_the_data_tells_the_optimisers_apart(distance):
    plain, flow, cyclic = (
        Trajectory(Problem(ROTATED, optimizer=name)).at(FAR).w
        for name in ("gd", "flow", "cyclic-sgd")
    )
    assert min(distance(plain, flow), distance(plain, cyclic)) > 1e-6


def test_cyclic_sgd_counts_updates_within_an_epoch(matches_loop):
    matches_loop(VARIANTS["cyclic, not separable"], 0, 1, 4, 5, 2002)


@pytest.mark.parametrize(("step", "start"), [(1, 0), (10**9, 3), (1, -(10**6))])
def test_the_flow_has_its_closed_form(step, start, distance):
    # On the single row (1) with the exp loss, e^w = e^start + η·t.
    path = Trajectory(Problem("1", "exp", step, [start], "flow"))
    for t in (0, 1, 7, 10**6, 10**100):
        with precision(100):
            expected = mpmath.log(mpmath.exp(start) + step * t)
        assert distance(path.at(t).w, [expected]) <= path.at(t).error < 1e-30


def test_the_flow_matches_a_taylor_solver(distance):
    def slope(_, w):
        first, second = (1 / (1 + mpmath.exp(u)) for u in (w[0], w[0] + w[1]))
        return [first + second, second]

    with precision(40):
        expected = mpmath.odefun(slope, 0, [0, 0])(3)
    found = Trajectory(Problem("1,0;1,1", step=1, optimizer="flow")).at(3)
    assert distance(found.w, expected) < 1e-30


@pytest.mark.parametrize(
    "loss",
    ["3*log(1+exp(-2*u))", "log(1+exp(-u))+exp(-u^2)/4", "sigmoid", "poly-1", "stretched-1/2"],
)
def test_other_losses_match_the_plain_loop(loss, distance):
    problem = Problem("1,1;1,-2;3,1", loss, init="0,1")
    found = Trajectory(problem).at(3000)
    assert distance(found.w, reference_iterate(problem, 3000, 55)) <= found.error < 1e-28


def test_a_tail_with_other_constants_has_its_closed_form(distance):
    # −ℓ′ = 6·exp(−2u) in the tail, so on the row (1), exp(2w) grows by 12·η each step.
    found = Trajectory(Problem("1", "3*log(1+exp(-2*u))", "1/12")).at(FAR)
    with precision(200):
        assert distance(found.w, [10**100 * mpmath.log(10) / 2]) <= found.error < 1e-30


@pytest.mark.parametrize(("loss", "t"), [("poly-2", "1e200"), ("stretched-1/2", "10^10^8")])
def test_other_tails_keep_relative_digits(loss, t, distance):
    problem = Problem("1,2;3,-1;2,5", loss)
    found, finer = Trajectory(problem).at(t), Trajectory(problem, 41).at(t)
    size = mpmath.norm(found.w)
    assert size > 1e15
    assert distance(found.w, finer.w) <= found.error < 1e-30 * size
