import itertools
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings

from verify.claims import Case
from verify.claims.confirm import Outcome, confirm
from verify.datasets import load, strategies
from verify.dynamics import Trajectory
from verify.model import Dataset, Optimizer, Problem
from verify.numbers import ball, precision
from verify.prediction.prediction import Prediction
from verify.series.monomial import Monomial

GENERIC = "1,1;1,-2;3,1"
THREE_CLASSES = Dataset.multiclass(
    [[2, 1, 1], [0, 1, 1], [-1, -3, 1], [3, 0, 1]], [0, 1, 2, 0], "abc"
)


def confirmed(problem, quantity, terms=2, **options):
    case = Case(problem)
    return confirm(case.prediction, case.trajectory, quantity, terms, **options)


@pytest.mark.parametrize(
    ("problem", "quantity"),
    [
        (Problem(GENERIC), "w[1]"),
        (Problem(GENERIC, "exp", optimizer="flow"), "residual"),
        (Problem(GENERIC, optimizer=Optimizer("heavy-ball", "1/2")), "eta*t*loss"),
        (Problem(GENERIC, "3*log(1+exp(-2*u))"), "grad_norm"),
        (Problem(GENERIC, "log(1+exp(-u))+log(1+exp(-3*u/2))"), "loss"),
        (Problem("1,1;1,-1;1,2"), "w[1]"),
        (Problem("1,0;2,1"), "margin_gap"),
        (Problem("1,1/10;1,-1/10", init="0,1"), "direction_gap"),
        (Problem(load("psi")), "w[3]"),
        (Problem(load("near-slack")), "w[1]"),
        (Problem(THREE_CLASSES), "loss"),
    ],
    ids=str,
)
def test_four_terms_agree_and_the_fifth_explains_their_error(problem, quantity):
    found = confirmed(problem, quantity, 4, show_error=True)
    assert found.outcome is Outcome.AGREES
    assert len(found.expansion.terms) == 4
    assert found.samples[-1].tolerance < abs(found.samples[-1].error) / 2


@settings(max_examples=15)
@given(strategies.problems(max_depth=3, max_rows=6))
def test_true_leading_terms_never_disagree(problem):
    case = Case(problem)
    for quantity in ("loss", "direction_gap", "margin_gap"):
        assert confirm(case.prediction, case.trajectory, quantity, 1).outcome != Outcome.DISAGREES


def test_the_path_picks_the_least_margin_among_many_tied_rows():
    corners = [[1, *signs] for signs in itertools.product((1, -1), repeat=4)]
    found = confirmed(Problem(corners, init=[0, 1, -2, 3, 5]), "margin_gap", 1)
    (term,) = found.expansion.terms
    assert (term.exponents, term.coefficient, found.outcome) == ((-1, -1), None, Outcome.AGREES)
    assert len(str(found.expansion.to_sympy())) < 1000


def test_a_constant_is_measured_beyond_the_horizons_that_test_it():
    found = confirmed(Problem("1,0;2,1", step=1), "w[1]", 1)
    assert abs(found.measured["c1"] - 0.629678) < 1e-6
    assert [sample.t < found.measured_at for sample in found.samples] == [True] * 3


@pytest.mark.parametrize("name", ["generic", "skew-depth-2", "mixed-depth-3", "off-span"])
def test_an_offset_that_is_wrong_by_a_millionth_disagrees(name):
    case = Case(Problem(load(name)))
    first, *rest = case.constants.w_tilde
    with precision(60):
        wrong = replace(case.constants, w_tilde=(first + ball(Fraction(1, 10**6)), *rest))
    for constants, outcome in ((case.constants, Outcome.AGREES), (wrong, Outcome.DISAGREES)):
        prediction = Prediction(case.problem, case.geometry, constants=constants)
        assert (
            confirm(prediction, case.trajectory, "w[0]", 3, down_to=Monomial()).outcome is outcome
        )


class OnePercentOff(Prediction):
    def evaluate(self, expression, w, t, path=None):
        return super().evaluate(f"({expression})*1.01", w, t, path)


@pytest.mark.parametrize("name", ["generic", "depth-2", "skew-depth-2", "skew-depth-3"])
@pytest.mark.parametrize("quantity", ["loss", "direction_gap", "angle_gap", "margin_gap"])
def test_a_rate_constant_that_is_wrong_by_one_percent_disagrees(name, quantity):
    case = Case(Problem(load(name)))
    found = confirm(OnePercentOff(case.problem, case.geometry), case.trajectory, quantity, 1)
    assert found.outcome is Outcome.DISAGREES


def test_the_flow_does_not_pass_for_descent():
    problem = Problem("1", step=1)
    flow = problem.replace(optimizer="flow")
    found = confirm(
        Case(problem).prediction,
        Trajectory(flow),
        "eta*t*loss - 1",
        1,
        sharper=lambda digits: Trajectory(flow, digits),
    )
    assert found.outcome is Outcome.DISAGREES


def test_precision_is_raised_where_cancellation_needs_it():
    case = Case(Problem(GENERIC))
    found = confirm(case.prediction, Trajectory(case.problem, 8), "w[1]", 4)
    assert (found.outcome, found.digits > 8) == (Outcome.AGREES, True)


def test_a_level_that_has_not_set_in_is_undecided():
    # The slack row of level 2 fades like (log t)^(-1e-40), so w[2] still follows log log log t.
    found = confirmed(Problem([[1, 0, 0], [1, 1, 0], [1, 1 + Fraction(1, 10**40), 1]]), "w[2]", 1)
    assert found.outcome is Outcome.UNDECIDED
    assert "not settled" in found.reason
    assert found.measured == {}
