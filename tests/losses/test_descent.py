"""The engine on losses that users define, against the plain loop and against closed forms."""

import mpmath
import pytest

from verify.dynamics import Trajectory, reference_iterate
from verify.model import Horizon, Problem

ROWS = "1,1;1,-2;3,1"


@pytest.mark.parametrize(
    "loss",
    ["3*log(1+exp(-2*u))", "log(1+exp(-u))+exp(-u^2)/4", "sigmoid", "poly-1", "stretched-1/2"],
)
def test_the_fast_path_matches_the_plain_loop(loss):
    problem = Problem(ROWS, loss=loss, init="0,1")
    fast = Trajectory(problem, 30).at(Horizon(3000)).w
    plain = reference_iterate(problem, 3000, 40)
    with mpmath.workdps(50):
        assert max(abs(a - b) for a, b in zip(fast, plain, strict=True)) < 1e-30


def test_a_scaled_logistic_loss_reaches_its_offset():
    # The duals are 2/3 and 1/3, and a·c·η·exp(−a·x·w̃) = α with a = 2, c = 6, η = 1/20.
    w = Trajectory(Problem(ROWS, "3*log(1+exp(-2*u))", "1/20"), 30).at(Horizon.parse("1e100")).w
    with mpmath.workdps(50):
        first, second = (mpmath.log(mpmath.mpf(9) / k) / 2 for k in (10, 5))
        expected = (2 * first + second) / 3 + 50 * mpmath.log(10), (first - second) / 3
        assert max(abs(a - b) for a, b in zip(w, expected, strict=True)) < 1e-30


@pytest.mark.parametrize("p", [1, 2])
def test_a_polynomial_tail_misses_the_max_margin_direction(p):
    w = Trajectory(Problem("1,0;0,2", f"poly-{p}"), 15).at(Horizon.parse("1e60")).w
    assert float(2 * w[1] / w[0]) == pytest.approx(4 ** (1 / (p + 2)), rel=1e-12)
