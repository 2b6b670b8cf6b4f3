from fractions import Fraction

import numpy as np
import pytest

from verify import Dataset, Horizon, Inapplicable, InputError
from verify.extensions.factorisation import nuclear_solution
from verify.extensions.least_squares import LeastSquares
from verify.extensions.regularisation import regularised
from verify.geometry.directions import angle
from verify.papers.soudry2018.other_rules import dies_out


@pytest.mark.parametrize("rows", ["1,2,0;0,1,3", "1,1;2,2;3,3", "1,0;0,1;1,1", "0,0"])
def test_least_norm_is_the_pseudo_inverse_and_descent_reaches_it(rows):
    data = Dataset.from_rows(rows)
    targets = [5, -1, 2][: data.size]
    system = LeastSquares.of(data, targets)
    expected = np.linalg.pinv(np.array(data.rows, float)) @ targets
    assert np.array(system.least_norm(), float) == pytest.approx(expected)
    reached = system.iterate((Fraction(0),) * data.dimension, doublings=20)
    assert list(map(float, reached)) == pytest.approx(expected)


def test_squaring_gives_the_true_iterate():
    system, w = LeastSquares.of(Dataset.from_rows("1,2,0;0,1,3")), (Fraction(1),) * 3
    found = system.iterate(w, doublings=3)
    for _ in range(8):
        w = tuple(x - system.step * g for x, g in zip(w, system.gradient(w), strict=True))
    assert list(map(float, found)) == pytest.approx(list(map(float, w)), abs=1e-15)


@pytest.mark.parametrize(("other", "degrees"), [((2, 0), 0), ((1, 1), 45), ((-3, 0), 180)])
def test_angles(other, degrees):
    assert float(angle((1, 0), other)) == pytest.approx(degrees)


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [
        (lambda t: 1 / t.log(), "supported"),
        (lambda t: 1 / t.log() + 0.01, "contradicted"),
        (lambda t: 1 / t.log(3), "inconclusive"),
    ],
)
def test_a_gap_vanishes_stays_or_is_too_slow_to_tell(gap, verdict):
    assert dies_out(gap, (Horizon(1, 10**50), Horizon(1, 10**100)), "it").verdict == verdict


def test_questions_with_no_answer_are_refused():
    with pytest.raises(Inapplicable, match="not a square matrix"):
        nuclear_solution(Dataset.from_rows("1,2,3"))
    with pytest.raises(Inapplicable, match="no positive semi-definite"):
        nuclear_solution(Dataset.from_rows("-1,0,0,-1"))
    with pytest.raises(InputError, match="positive"):
        regularised(Dataset.from_rows("1"), 0)
    with pytest.raises(InputError, match="2 targets for 1 rows"):
        LeastSquares.of(Dataset.from_rows("1"), [1, 2])
