from fractions import Fraction

import pytest

from verify import Problem
from verify.claims import Case
from verify.papers.soudry2018.descent import descends


@pytest.mark.parametrize(
    "problem", [Problem("1", step="7.99"), Problem("1,0;1,1", init="300,0"), Problem("1", "exp")]
)
def test_the_lemma_holds_near_the_step_bound_and_far_from_the_origin(problem):
    assert descends(Case(problem)).verdict == "supported"


def test_a_lipschitz_constant_that_is_too_small_is_noticed():
    # The logistic loss has its largest curvature at the start, so the first step is nearly tight.
    case = Case(Problem("1", step="1/100"))
    assert descends(case, share=Fraction(9999, 10000)).verdict == "contradicted"
