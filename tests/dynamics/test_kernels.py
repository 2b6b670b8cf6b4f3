import numpy as np
import pytest
from flint import arb

from verify import Dataset, Problem
from verify.dynamics import gradient, total_loss
from verify.dynamics.arrays import array, entries, floats, matrix
from verify.dynamics.panels import twofold
from verify.dynamics.panels.basis import Basis, choose_pivots
from verify.dynamics.panels.chebyshev import float_grid, grid
from verify.dynamics.panels.linear import Linearised
from verify.dynamics.panels.system import System
from verify.numbers import precision


def exact(pair):
    return entries(matrix(pair[0]) + matrix(pair[1]))


@pytest.mark.parametrize("shift", ["0", "1e-60", "1e-3"])
def test_divided_differences_do_not_cancel(shift):
    with precision(50):
        nodes, h = 2 * grid(16).positions - 1, arb(shift)
        square, factors = grid(16).differences(np.full(16, h))
        found = entries(square * matrix((nodes**3 + 1)[:, None]))[:, 0] * factors
        expected = 3 * nodes**2 + 3 * nodes * h + h * h
        assert np.abs(floats(found - expected)).max() < 1e-45
        rough = float_grid(16).differences(np.full(16, float(h))) @ floats(nodes**3 + 1)
    assert rough == pytest.approx(floats(expected), abs=1e-12)


def test_two_floats_give_24_digits():
    source = np.random.default_rng(0)
    with precision(50):
        left, right = (
            entries(matrix(source.normal(size=s)) * arb(2).sqrt()) for s in [(9, 70)] * 2
        )
        found = twofold.exp(twofold.product(twofold.of(left), twofold.of(right.T)))
        expected = np.exp(left @ right.T)
        assert np.abs(floats(exact(found) / expected - 1)).max() < 1e-24
        ratio = exact(twofold.divide(twofold.of(left), twofold.of(right)))
        assert np.abs(floats(ratio * right / left - 1)).max() < 1e-30
        odds = np.exp(10 * left)
        logs = exact(twofold.log1p(twofold.of(odds)))
        assert np.abs(floats(logs / np.log1p(odds) - 1)).max() < 1e-20


@pytest.mark.parametrize("directions", [3, 40], ids=["dense", "iterative"])
def test_both_linear_solvers_recover_a_known_solution(directions):
    source, nodes = np.random.default_rng(0), float_grid(24)
    rows = source.normal(size=(100, directions))
    sizes = np.exp(np.outer(nodes.positions, source.normal(size=100)))
    blocks = rows.T @ (sizes[:, :, None] * rows)
    solution = source.normal(size=(24, directions))
    linear = Linearised(nodes.derivative, np.ones((24, 1)), np.ones(directions))
    linear.move_to(blocks, 0)
    residual = nodes.derivative @ solution + np.einsum("jkl,jl->jk", blocks, solution)
    assert linear.solve(residual) == pytest.approx(solution, abs=1e-11)


def test_the_basis_tells_a_tiny_component_from_none():
    system = System(Problem(f"3,4,0;6,8,0;3,4,1e-50;{3 * 10**40 - 4},{4 * 10**40 + 3},0"))
    pivots = choose_pivots(system, np.array([0, -1, -2, -1000.0]), [])
    basis = Basis(system, pivots, 40)
    assert pivots == [1, 2, 3]
    assert basis.nonzero.sum(axis=1).tolist() == [1, 1, 2, 2]
    assert np.exp(basis.log_diagonal) == pytest.approx([10, 1e-50, 5], rel=1e-12, abs=0)


@pytest.mark.parametrize("loss", ["logistic", "exp"])
def test_the_gradient_is_the_slope_of_the_total_loss(loss):
    problem = Problem(Dataset.multiclass([(1, 0), (1, 2)], [0, 2], "abc"), loss)
    with precision(80):
        w, h = array(arb(k) / 7 for k in range(6)), arb(10) ** -30
        for k, slope in enumerate(gradient(problem, w)):
            moved = w + h * np.eye(6)[k]
            assert abs((total_loss(problem, moved) - total_loss(problem, w)) / h - slope) < 1e-28
