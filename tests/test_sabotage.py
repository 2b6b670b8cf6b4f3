"""Break one side of the checks on purpose. The suite must notice, and otherwise pass."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice, repeat

import mpmath
import pytest
from flint import arb_mat

from verify import Dataset, Horizon, Optimizer, Problem, check, dynamics, geometry, iterate, load
from verify.dynamics import follower, trajectory
from verify.dynamics.panels.arc import Arc
from verify.dynamics.panels.run import Run
from verify.dynamics.panels.system import System
from verify.dynamics.stepped.objective import Objective
from verify.dynamics.stepped.precise_objective import PreciseObjective
from verify.errors import InternalFault
from verify.numbers import ball, precision, to_mpf
from verify.optimisers import RULES, far_reaching
from verify.optimisers.sgd import Sgd
from verify.prediction.prediction import Prediction

CLAIMS = ["main-theorem", "w-tilde-equations", "w-check-equations"]


def verdicts(data):
    """Each claim's verdict on this data, and each of its checks'."""
    results = check(CLAIMS, Problem(load(data)), profiles=False)
    found = {c.name: c.verdict for claim in results.claims for c in claim.checks}
    return results.exit_status, found, results


@pytest.mark.parametrize("data", ["generic", "skew-depth-3", "non-unique"])
def test_without_sabotage_everything_holds(data):
    assert verdicts(data)[0] == 0


def assert_engine_is_caught():
    # This data forgets its path, so far out the impostors give the very same digits.
    status, _, results = verdicts("generic")
    assert status == 4
    assert all("breaks the recurrence" in claim.summary for claim in results.claims)


def follow_instead(monkeypatch, **changes):
    """Have the engine solve another problem than the one that it was given."""
    monkeypatch.setattr(
        follower, "System", lambda problem, period: System(problem.replace(**changes), period)
    )


def test_an_engine_that_follows_the_flow(monkeypatch):
    follow_instead(monkeypatch, optimizer="flow")
    assert_engine_is_caught()


def test_an_engine_that_returns_the_prediction(monkeypatch):
    class Impostor(trajectory.BallFollower):
        """It even takes the first hundred steps honestly."""

        def __init__(self, problem, digits):
            super().__init__(problem, digits)
            self.path = Prediction(problem, geometry.solve(problem.data)).ansatz()

        def read(self, t, places=0):
            if t.log10 < 2:
                return super().read(t)
            with precision(60 + t.extra_digits):
                w = tuple(to_mpf(ball(x.at(t))) for x in self.path)
            return dynamics.Iterate(t, w, mpmath.mpf("1e-31")), ()

    monkeypatch.setattr(trajectory, "BallFollower", Impostor)
    assert_engine_is_caught()


ROWS = "1,1;1,-2;3,1"
RUNS = {
    **{name: Problem(ROWS, step="1/20", optimizer=name) for name in far_reaching()},
    "softmax": Problem(Dataset.multiclass([(1, 0), (1, 1), (-1, 1)], [0, 0, 1], "abc")),
    "custom": Problem(ROWS, "log(1+exp(-u))+exp(-u^2)/4"),
    "schedule": Problem(ROWS, step="1/20", schedule="-1/2", weights="1,2,3"),
    "decay": Problem(ROWS, step="1/20", weight_decay="1e-6"),
}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("gd", {"init": "0,1e-20"}),
        ("gd", {"optimizer": "heavy-ball"}),
        ("flow", {"step": "0.0501"}),
        ("heavy-ball", {"optimizer": "gd"}),
        ("heavy-ball", {"optimizer": Optimizer("heavy-ball", "0.9000000001")}),
        ("cyclic-sgd", {"optimizer": "gd"}),
        ("cyclic-sgd", {"data": "1,1;3,1;1,-2"}),
        ("softmax", {"loss": "exp"}),
        ("custom", {"loss": "logistic"}),
        ("schedule", {"schedule": "-0.5000001"}),
        ("schedule", {"weights": "1,2,3.0000001"}),
        ("decay", {"weight_decay": "1.000001e-6"}),
        ("nesterov", {"optimizer": "heavy-ball"}),
        ("ngd", {"optimizer": "unit-gradient"}),
        ("adagrad", {"optimizer": Optimizer("adagrad", epsilon="1e-7")}),
    ],
    ids=str,
)
def test_an_engine_that_solves_another_problem(name, changes, monkeypatch):
    iterate(RUNS[name], 50)
    follow_instead(monkeypatch, **changes)
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        iterate(RUNS[name], 50)


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("t", ["1e60", "10^10^20"])
def test_panels_that_go_astray_only_far_out(name, t, monkeypatch):
    """No single step shows there, and the path is off by a mere 1e-9."""
    real = Arc.at

    def astray(arc, moment):
        w, error = real(arc, moment)
        with precision(arc.digits):
            # Normalised descent has the same steps wherever it is along ŵ = (1, 0).
            w[int(RUNS[name].law.normalised)] += 1e-9 if moment.log() > 100 else 0
        return w, error

    monkeypatch.setattr(Arc, "at", astray)
    path = dynamics.Trajectory(RUNS[name])
    t = min(Horizon.parse(t), path.reach)
    path.at("1e6")
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        path.at(t)


@pytest.mark.parametrize("command", [iterate, partial(iterate, rigorous=True)])
def test_no_command_gets_an_unaudited_path(command, monkeypatch):
    follow_instead(monkeypatch, step="0.0501")
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        command(RUNS["gd"], "1e6")


def test_a_short_run_is_not_made_longer_for_its_audit(monkeypatch):
    monkeypatch.setattr(Run, "_add_panel", lambda run: pytest.fail("a panel was tried"))
    assert dynamics.Trajectory(Problem("1", step=1)).at(1).w == (0.5,)


@pytest.mark.parametrize("name", [name for name in RULES if name != "flow"])
def test_a_float_rule_whose_step_is_off_by_a_millionth(name, monkeypatch):
    problem, real = Problem(ROWS, step="1/20", optimizer=name), RULES[name].float_steps
    dynamics.float_run(problem, [100])
    monkeypatch.setattr(
        RULES[name],
        "float_steps",
        lambda r, w, objective: real(r, w, replace(objective, step=0.05000005)),
    )
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        dynamics.float_run(problem, [100])


@pytest.mark.parametrize("momentum", ["0", "0.999999999"])
def test_an_honest_adam_passes_at_any_momentum(momentum):
    # Its first step is η·g/(|g| + ε), whatever the momentum.
    problem = Problem("1", step=1, optimizer=Optimizer("adam", momentum, epsilon=0))
    assert float(dynamics.float_run(problem, [1, 9])[0].w[0]) == pytest.approx(1, abs=1e-14)


def test_honest_steps_that_ring_late_pass():
    # The margins drift for 1e7 steps, and then swing to and fro between two walls.
    path = dynamics.Trajectory(Problem("1;-1", step=10, init="-1e8"), 8)
    assert abs(path.at(10**7 + 200).w[0]) < 10


def test_an_adam_that_keeps_its_memory_in_stale_units(monkeypatch):
    real = Objective.in_units
    problem = Problem("1,1", init="200,0", step=1, optimizer=Optimizer("adam", epsilon=0))
    dynamics.float_run(problem, [100])
    monkeypatch.setattr(Objective, "in_units", lambda *given: real(*given[:-1]))
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        dynamics.float_run(problem, [100])


def test_a_run_in_balls_whose_gradient_is_off_by_a_millionth(monkeypatch):
    real = PreciseObjective.gradient
    monkeypatch.setattr(PreciseObjective, "gradient", lambda *given: real(*given) * 1.000001)
    with pytest.raises(InternalFault, match="breaks the recurrence"):
        iterate(Problem(ROWS, step="1/20", optimizer="coordinate"), 100)


def test_a_float_rule_that_stalls_late(monkeypatch):
    real = Sgd.float_steps

    def stalls(rule, w, objective):
        early = list(islice(real(rule, w, objective), 50))
        return chain(early, repeat(early[-1]))

    monkeypatch.setattr(Sgd, "float_steps", stalls)
    with pytest.raises(InternalFault, match="at t = 100"):
        dynamics.float_run(Problem(ROWS, step="1/20", optimizer="sgd"), [100])


def change_constants(monkeypatch, change):
    real = geometry.constants

    def changed(solved, step, digits, *more, **named):
        with precision(digits + 20):
            return change(solved, real(solved, step, digits, *more, **named))

    monkeypatch.setattr(geometry, "constants", changed)


def test_dropped_corrections(monkeypatch):
    def drop(solved, found):
        zero = (Fraction(0),) * solved.data.dimension
        return replace(found, w_check=dict.fromkeys(found.w_check, zero))

    change_constants(monkeypatch, drop)
    _, found, _ = verdicts("skew-depth-3")
    assert found["the_corrections_solve_the_equations"] == "contradicted"
    assert found["the_iterates_show_the_corrections"] == "contradicted"


def test_corrections_without_back_substitution(monkeypatch):
    def decouple(solved, found):
        def rows(m):
            positive = solved.levels[m - 1].positive
            return [
                (ball(found.a[n]), arb_mat([[ball(x)] for x in solved.data.rows[n]]))
                for n in positive
            ]

        separately = {}
        for k, m in found.w_check:
            basis = arb_mat([[ball(x) for x in row] for row in solved.levels[k - 1].basis])
            hessian = [basis * x * x.transpose() * basis.transpose() * a for a, x in rows(k)]
            force = [basis * x * a for a, x in rows(m)]
            solution = sum(hessian[1:], hessian[0]).solve(sum(force[1:], force[0]))
            separately[k, m] = tuple((basis.transpose() * solution).entries())
        return replace(found, w_check=separately)

    change_constants(monkeypatch, decouple)
    _, found, _ = verdicts("skew-depth-3")
    assert found["the_corrections_solve_the_equations"] == "contradicted"
    assert found["the_iterates_show_the_corrections"] == "contradicted"


def test_an_offset_that_is_off_by_a_millionth(monkeypatch):
    def shift(solved, found):
        return replace(
            found, w_tilde=(found.w_tilde[0] + ball(Fraction(1, 10**6)), *found.w_tilde[1:])
        )

    change_constants(monkeypatch, shift)
    _, found, _ = verdicts("generic")
    assert found["the_offset_solves_the_equations"] == "contradicted"
    assert found["the_iterates_settle_on_the_offset"] == "contradicted"


def test_a_dual_of_less_than_maximal_support(monkeypatch):
    """On (1,0), (1,1), (1,−1) the dual (0, 1/2, 1/2) is optimal, but leaves out the first row."""
    real = geometry.solve

    def vertex(data):
        solved = real(data)
        if data != load("non-unique"):
            return solved
        half = Fraction(1, 2)
        level = replace(
            solved.levels[0],
            positive=(1, 2),
            alpha=(half, half),
            basis=data.rows[1:],
            basis_rows=(1, 2),
        )
        return replace(solved, levels=(level,))

    monkeypatch.setattr(geometry, "solve", vertex)
    status, _, results = verdicts("non-unique")
    assert status != 0
    assert not any(claim.verdict and claim.verdict.holds for claim in results.claims)
