import pickle
from fractions import Fraction

import pytest

from verify.errors import InputError
from verify.losses import LOGISTIC
from verify.model import Dataset, Problem
from verify.numbers import ball, precision, significant


def test_the_logistic_loss_keeps_its_digits_at_extreme_margins():
    with precision(30):
        values = [significant(LOGISTIC.value(ball(u)), 8) for u in (-800, 40, 800)]
    assert values == ["800.00000", "4.2483543e-18", "3.6678746e-348"]


@pytest.mark.parametrize(
    ("rows", "loss", "bound"),
    [("1,0;0,2", "logistic", 2), ("3,4", "logistic", Fraction(8, 25)), ("1,0;1,1", "exp", "1/2")],
)
def test_the_step_bound_is_strict_and_exact(rows, loss, bound):
    assert not Problem(rows, loss, bound).step_inside_bound
    assert Problem(rows, loss, Fraction(bound) - Fraction(1, 10**90)).step_inside_bound
    assert Problem(rows, loss).step_inside_bound


@pytest.mark.parametrize(
    "options", [{"step": 0}, {"init": "1,2,3"}, {"loss": "hinge"}, {"optimizer": "newton"}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        Problem("1,0;1,1", **options)


def test_a_used_problem_can_be_sent_to_another_process():
    problem = Problem("1,0;1,1", init="0,1")
    assert problem.step_inside_bound
    assert pickle.loads(pickle.dumps(problem)) == problem


def test_multiclass_rows_compare_the_true_class_with_each_other():
    data = Dataset.multiclass([[2]], [1], ["a", "b", "c"])
    assert data.rows == ((-2, 2, 0), (0, 2, -2))
