"""Closed forms and independently computed values for the paper's extensions."""

import math

import numpy as np
import pytest
from scipy.special import lambertw

from verify import Dataset, Horizon, Optimizer, Problem, iterate
from verify.extensions.factorisation import factorised_flow, nuclear_solution
from verify.extensions.regularisation import regularised

G = "1,1;1,-2;3,1"


def end(problem, t):
    return np.array(iterate(problem, t, digits=12)[0].w, dtype=float)


def residual(problem, t):
    """w(t) − (log t, 0), which is the residual wherever ŵ = (1, 0)."""
    return end(problem, t) - [Horizon.parse(t).log10 * math.log(10), 0]


def offset(step):
    """w̃ of G."""
    return [math.log(3 * step) - 2 * math.log(2) / 3, -math.log(2) / 3]


def test_heavy_ball_ends_where_descent_does_with_ten_times_the_step():
    problem = Problem(G, step="0.1", optimizer="heavy-ball")
    assert residual(problem, "3e6") == pytest.approx([0.63674, -0.23105], abs=1e-5)
    assert residual(problem, "1e100") == pytest.approx(offset(1), abs=1e-10)


def test_heavy_ball_on_two_scales_has_the_residual_of_the_longer_step():
    gap = end(Problem("1,0;0,2", step="0.1", optimizer="heavy-ball"), "1e6")
    assert gap == pytest.approx(end(Problem("1,0;0,2", step=1), "1e6"), abs=0.003)


def test_sgd_ends_where_descent_does_with_a_third_of_the_step():
    assert offset(0.1 / 3) == pytest.approx([-2.7647, -0.2310], abs=1e-4)
    cyclic = Problem(G, step="0.1", optimizer="cyclic-sgd")
    assert residual(cyclic, "1e100") == pytest.approx(offset(0.1 / 3), abs=1e-10)
    # The noise is of order t^(−1/2) = 0.003, and the drift that is left of order log t/(ηt).
    drawn = cyclic.replace(optimizer="sgd")
    assert residual(drawn, "1e5") == pytest.approx(offset(0.1 / 3), abs=0.015)


@pytest.mark.parametrize("row", ["1,2", "1,3"])
def test_adam_without_epsilon_moves_along_the_diagonal(row):
    w = end(Problem(row, step="0.01", optimizer=Optimizer("adam", epsilon=0)), 5000)
    assert w[1] / w[0] == pytest.approx(1, abs=1e-9)


def test_adam_far_below_epsilon_moves_along_the_row():
    # At margin 30 the gradient is 1e-13, against ε = 1e-8.
    problem = Problem("1,2", step="0.01", init="10,10", optimizer="adam")
    moved = end(problem, 2000) - 10
    assert moved[1] / moved[0] == pytest.approx(2, abs=1e-4)


def test_coordinate_descent_moves_the_largest_coordinate_alone():
    w = end(Problem("1,3", optimizer="coordinate"), 1000)
    assert w[0] == 0 < w[1]


def test_normalized_descent_closes_the_margin_gap_faster_than_log_t_over_root_t():
    w = end(Problem("1,0;0,2", "exp", "1/2", optimizer="normalized"), 10**4)
    gap = 2 / math.sqrt(5) - min(w[0], 2 * w[1]) / np.linalg.norm(w)
    assert 0 < gap < math.log(10**4) / 100


def test_a_polynomial_tail_gives_unequal_margins():
    w = end(Problem("1,0;0,2", "poly-1", optimizer="flow"), "1e100")
    assert 2 * w[1] / w[0] == pytest.approx(1.587401, abs=1e-6)


def test_descent_on_data_that_is_not_separable_follows_its_ray():
    problem = Problem("1,0;0,1;0,1;0,-1", step=1)
    assert residual(problem, "1e100") == pytest.approx([0, math.log(2)], abs=1e-10)


def test_a_step_past_the_bound_reaches_the_same_offset():
    problem = Problem("1,2;1,-1", step=10)
    assert not problem.step_inside_bound
    assert end(problem, "1e7")[1] == pytest.approx(0.23111, abs=1e-5)
    assert end(problem, "1e100")[1] == pytest.approx(math.log(2) / 3, abs=1e-10)


def test_a_step_that_freezes_floats_does_not_freeze_the_engine():
    problem = Problem("1,2;1,-1", step=100)
    assert end(problem, "1e7") == pytest.approx([100, 50], abs=1e-10)
    assert end(problem, "1e100")[1] == pytest.approx(math.log(2) / 3, abs=1e-10)


@pytest.mark.parametrize("strength", [1e-2, 1e-30, 1e-300])
def test_the_l2_path_is_lamberts_function(strength):
    exact = lambertw(1 / (2 * strength)).real, lambertw(2 / strength).real / 2
    assert regularised(Dataset.from_rows("1,0;0,2"), strength) == pytest.approx(exact, rel=1e-4)


def test_the_factorised_flow_matches_its_closed_form():
    """With U = diag(a, b) from I, b = a², and the margin a² + 2b² is log t + O(log log t)."""
    data = Dataset.from_rows("1,0,0,2")
    (w,) = factorised_flow(data, [1e4])
    assert w[1, 1] == pytest.approx(w[0, 0] ** 2, rel=1e-6)
    assert w[0, 0] + 2 * w[1, 1] == pytest.approx(1e4, abs=2 * math.log(1e4))
    assert nuclear_solution(data) == pytest.approx(np.diag([0, 1]), abs=1e-6)
    assert w[1, 1] / np.trace(w) == pytest.approx(0.986, abs=1e-3)
