"""Expansions against closed forms and the reference values; the defect against damaged paths."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb
from hypothesis import given, settings

from verify.datasets import load, strategies
from verify.errors import Inapplicable, InputError
from verify.geometry import constants, solve
from verify.model import Horizon, Optimizer, Problem
from verify.numbers import ball, precision
from verify.prediction.prediction import Prediction
from verify.series.monomial import Monomial
from verify.series.series import Series, Undefined

GENERIC = "1,1;1,-2;3,1"
HALF = Fraction(1, 2)


def predicted(data, altered=None, **settings):
    problem = Problem(data, **settings)
    geometry = solve(problem.data)
    given = altered and altered(constants(geometry, problem.step, 40))
    return Prediction(problem, geometry, constants=given)


def expanded(data, quantity, count=2, **settings):
    found = predicted(data, **settings).expand(quantity, count)
    return [(term.exponents, term.coefficient) for term in found.terms]


def near(value, text):
    """The text is right to its last digit."""
    return abs(ball(value) - arb(text)) < 10.0 ** -len(text.partition(".")[2])


def summable(prediction, path=None):
    return all(x.summable() for x in prediction.defect(path or prediction.ansatz()))


@settings(max_examples=40)
@given(strategies.problems())
def test_the_papers_path_has_a_summable_defect(problem):
    assert summable(Prediction(problem, solve(problem.data)))


@pytest.mark.parametrize("name", ["skew-depth-2", "mixed-depth-3", "psi", "depth-6"])
def test_every_constant_of_the_path_is_needed(name):
    def nudged(vector):
        return (vector[0] + ball(Fraction(1, 10**6)), *vector[1:])

    data = load(name)
    assert summable(predicted(data, lambda found: found))
    assert not summable(predicted(data, lambda found: replace(found, w_check={})))
    assert not summable(
        predicted(data, lambda found: replace(found, w_tilde=nudged(found.w_tilde)))
    )
    for key in constants(solve(data)).w_check:

        def one_wrong(found, key=key):
            return replace(
                found, w_check=found.w_check | {key: nudged(list(map(ball, found.w_check[key])))}
            )

        assert not summable(predicted(data, one_wrong))


def test_a_path_of_ones_own():
    prediction, log_t = predicted("1,0;0,2", step=1), Series.log_t()
    with precision(50):
        log_2 = Series.of(2).log()
        assert summable(prediction, (log_t, log_t / 2 + log_2))
        assert not summable(prediction, (log_t, log_t / 2))
        assert not summable(prediction, (log_t, log_t + log_2))


def test_the_defect_of_one_row_is_known_in_closed_form():
    # 1/(1 + t) − log(1 + 1/t) = −1/(2t²) + 2/(3t³) − …
    (defect,) = predicted("1", step=1).defect([Series.log_t()])
    assert str(defect.truncated(2)) == "-(1/2)/t^2 + (2/3)/t^3 + O(1/t^4)"


def test_depth_two_has_the_resonant_term():
    assert expanded("1,0;1,1", "w[1]", 3) == [((0, 0, 1), 1), ((0, -1, 1), -1), ((0, -1), None)]


def test_the_flow_follows_lamberts_function():
    # w[0] = log t + log(1 + 1/W) with W = log t − log log t + …, and the start adds to the third.
    found = expanded("1,0;1,1", "w[0] - log(t)", 2, loss="exp", step=1, optimizer="flow")
    assert found == [((0, -1), 1), ((0, -2, 1), 1)]


@pytest.mark.parametrize(
    "name", ["skew-depth-2", "psi", "skew-depth-3", "mixed-depth-3", "depth-5"]
)
def test_the_derived_resonance_is_the_geometrys_kappa(name):
    prediction = predicted(load(name))
    top, depth = prediction.geometry.levels[-1].w_hat, prediction.geometry.depth
    along = "+".join(f"({x})*w[{i}]" for i, x in enumerate(top))
    monomial = Monomial(*[0] * (depth - 1), -1, 1)
    found = {x.monomial: x.coefficient for x in prediction.expand(along, 4).terms}
    with precision(40):
        expected = -ball(constants(prediction.geometry).kappa) * ball(sum(x * x for x in top))
        assert ball(found[monomial]).overlaps(expected)


@pytest.mark.parametrize(
    ("data", "constant"),
    [("1,0;0,2", "0.2479879"), (GENERIC, "0.23104906"), (load("mixed-depth-3"), "0.312336")],
)
def test_margin_constants(data, constant):
    ((exponents, coefficient),) = expanded(data, "margin_gap", 1)
    assert exponents == (0, -1)
    assert near(coefficient, constant)


@pytest.mark.parametrize("step", [1, 3, HALF])
def test_the_discrete_step_and_the_logistic_correction(step):
    def leading(**settings):
        return expanded("1", "eta*t*loss - 1", 1, step=step, **settings)[0]

    assert leading() == ((-1, 1), (1 - HALF * step) / step)
    assert leading(optimizer="flow") == ((-1, 1), 1 / Fraction(step))
    assert leading(loss="exp") == ((-1, 1), -HALF)


def test_a_coefficient_that_cancels_gives_way_to_the_next_term():
    assert expanded("1", "eta*t*loss - 1", 1, step=2) == [((-1,), None)]
    assert expanded("1,0;2,1", "margin_gap", 1) == [((0, -2), None)]
    assert expanded(GENERIC, "w[1] + log(2)/3", 1)[0][0] == (-1,)


@pytest.mark.parametrize(
    ("data", "exponents"),
    [
        ("1,1;1,-1;1,2", (-1, 1)),
        (load("mixed-depth-3"), (0, -2)),
        ("1,1,0;1,-1,0;1,2,0;1,0,1", (0, -2)),
    ],
)
def test_irrational_duals_cancel_exactly(data, exponents):
    found = predicted(data).expand("eta*t*loss - 1/gamma^2", 1)
    assert (found.terms[0].exponents, found.cancelled) == (exponents, ())


def test_a_cancellation_without_proof_is_reported():
    found = predicted("1").expand("log(exp(1) + 1) - log(1 + exp(-1)) - 1 + 1/t", 1)
    assert [monomial for monomial, _ in found.cancelled] == [Monomial()]
    assert "not proved to be zero" in found.in_words()


def test_slow_modes_and_slack_rows():
    assert expanded("1,1/10;1,-1/10", "w[1]", 1, init="0,1") == [((Fraction(-1, 100),), None)]
    assert expanded("1,0;3/2,1", "w[1]") == [((), None), ((-HALF,), None)]
    assert expanded("1,0,0;1,1,0;1,3/2,1", "w[2]") == [((), None), ((0, -HALF), None)]


def test_an_irrational_eigenvalue_is_an_exponent():
    # The duals are 1/4 each, so off ŵ the Hessian is [[1, 1], [1, 2]]/8.
    rows = "1,1/2,1/2;1,-1/2,-1/2;1,0,1/2;1,0,-1/2"
    ((exponents, coefficient),) = expanded(rows, "w[1]", 1, init="0,1,3")
    with precision(50):
        assert exponents[0].overlaps(-(3 - arb(5).sqrt()) / 16)
    assert coefficient is None


def test_a_symmetry_gives_an_exact_zero_only_from_a_symmetric_start():
    rows = "1,0;2,1;2,-1"
    found = predicted(rows).expand("direction_gap")
    assert (found.terms, found.remainder) == ((), None)
    assert expanded(rows, "direction_gap", 1, init="0,1") == [((0, -1), None)]


def test_the_part_off_the_data_keeps_its_start():
    assert expanded("1,0", "direction_gap", 1, init="0,3") == [((0, -1), 3)]
    assert expanded("1,0", "angle_gap", 1, init="0,3") == [((0, -2), Fraction(9, 2))]


def test_a_combination_that_misses_the_deep_levels_sees_past_them():
    data = load("rotated-depth-3")
    along = "+".join(f"({x})*w[{i}]" for i, x in enumerate(solve(data).w_hat))
    assert expanded(data, f"-log(t) + {along}", 1, step=1) == [((0, -1), 1)]


def test_tail_constants_and_effective_steps():
    scaled = {"loss": "3*log(1+exp(-2*u))", "step": "0.05"}
    assert expanded(GENERIC, "t*loss", 1, **scaled) == [((), 5)]
    for options, offset in [
        (scaled, "0.062844"),
        ({"step": "0.1"}, "-1.666071"),
        ({"step": "0.1", "optimizer": Optimizer("heavy-ball", "0.9")}, "0.63651"),
        ({"step": "0.1", "optimizer": "cyclic-sgd"}, "-2.7647"),
    ]:
        assert near(expanded(GENERIC, "w[0]", 2, **options)[1][1], offset)


def test_the_slack_row_of_the_digits_sets_the_rate():
    data = load(Path(__file__).parents[1] / "data" / "digits_0_1.csv")
    prediction = predicted(data)
    first, second = prediction.expand("eta*t*loss").terms
    assert first.coefficient == sum(x * x for x in prediction.geometry.w_hat)
    assert second.exponents == (1 - prediction.geometry.levels[0].theta,)


def test_values_at_a_point():
    prediction, t = predicted("1,0;0,2", step=1), Horizon(100)
    with precision(50):
        w, five = (arb(3), arb(4)), arb(5)
        expected = {
            "norm^2 - w[0]*t": arb(-275),
            "angle_gap": 1 - 2 / five.sqrt(),
            "margin_gap": 2 / five.sqrt() - 3 / five,
            "loss": arb(-3).exp().log1p() + arb(-8).exp().log1p(),
            "residual^2": (3 - t.log()) ** 2 + (4 - t.log() / 2) ** 2,
        }
        for text, value in expected.items():
            assert abs(prediction.evaluate(text, w, t) - value) < 1e-45


def test_questions_without_an_answer_say_why():
    with pytest.raises(InputError, match=r"w\[0\] to w\[1\]"):
        predicted(GENERIC).expand("w[2]")
    with pytest.raises(InputError, match="1 to 12 terms"):
        predicted(GENERIC).expand("loss", 0)
    with pytest.raises(Undefined, match="negative"):
        predicted(GENERIC).expand("log(w[1])")
    with pytest.raises(Inapplicable, match="exponential tail"):
        predicted(GENERIC, loss="poly-1")
    with pytest.raises(Inapplicable, match="adam"):
        predicted(GENERIC, optimizer="adam")
