"""The recurrence is tested on the path that it is given."""

from dataclasses import replace
from fractions import Fraction

import pytest

from verify import Problem
from verify.claims import Case
from verify.claims.path_witnesses import solves_the_recurrence
from verify.numbers import precision


@pytest.mark.parametrize("loss", ["logistic", "3*log(1+exp(-2*u))"])
def test_only_the_true_levels_solve_the_recurrence(loss):
    case = Case(Problem("1,0;1,1", loss=loss))
    with precision(50):
        path = case.path
        assert solves_the_recurrence(case, path).verdict == "supported"
        for wrong in (
            path.scaled(1, 1 + Fraction(1, 10**20)),
            path.scaled(2, Fraction(999, 1000)),
            replace(path, w_hats=path.w_hats[:1]),
        ):
            assert solves_the_recurrence(case, wrong).verdict == "contradicted"
