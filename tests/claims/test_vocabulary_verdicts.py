"""Expansions of rows, vectors and changes, and the statements made of them."""

from fractions import Fraction
from functools import cache

import pytest

from verify import Dataset, Problem
from verify.claims import Case, holds
from verify.claims.confirm import Outcome, confirm
from verify.errors import InternalFault
from verify.prediction import quantities
from verify.series.series import Series

GENERIC = "1,1;1,-2;3,1"
PROBLEMS = {
    "generic": {"data": GENERIC},
    "one row": {"data": "3,4", "loss": "exp"},
    "two scales": {"data": "1,0;0,2", "step": 1},
    "depth 2": {"data": "1,0;1,1;2,-1", "step": 1},
    "many duals": {"data": "1,1;1,-1;1,2"},
    "many slack rows": {"data": "1,0;0,1;" + ";".join(f"{k}/7,1" for k in range(1, 13))},
    "softmax": {"data": Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], "abc")},
    "weights": {"data": GENERIC, "weights": "1,2,3", "shifts": "0,1,2"},
    "own loss": {"data": GENERIC, "loss": "3*exp(-2*u)+exp(-3*u)", "step": "1/50"},
    "schedule": {"data": GENERIC, "schedule": "-1/2"},
    "nesterov": {"data": GENERIC, "optimizer": "nesterov"},
    "ngd": {"data": GENERIC, "optimizer": "ngd", "step": "1/2"},
    "adagrad": {"data": "1,2;1,6", "optimizer": "adagrad", "step": "1/2"},
    "cyclic": {"data": "1,1;1,-2", "optimizer": "cyclic-sgd"},
    "decay": {"data": GENERIC, "weight_decay": "1/2"},
    "large step": {"data": "1,2;1,-1", "step": 10},
}
EXPANDED = [name for name in PROBLEMS if name not in ("cyclic", "decay", "large step")]


@cache
def case(name):
    return Case(Problem(**PROBLEMS[name]))


@pytest.mark.parametrize("name", EXPANDED)
@pytest.mark.parametrize(
    "text",
    [
        "dual[0]",
        "min(dual[n] for n)",
        "sharpness",
        "min_margin*sigma_max/R",
        "length(w - x[0]*alpha[0])",
        "change(loss)",
        "length(change(w))",
    ],
)
def test_the_leading_term_is_that_of_the_iterates(name, text):
    found = confirm(case(name).prediction, case(name).trajectory, text, 1)
    assert found.expansion.terms
    assert found.outcome is Outcome.AGREES


@pytest.mark.parametrize(
    ("name", "text", "coefficients"),
    [
        # ŵ = (1, 1/2) has the duals 1 and 1/4. The Hessian is diag(1, 4/4)/t.
        ("two scales", "dual[1]", [Fraction(1, 4)]),
        ("two scales", "sharpness", [1]),
        # The duals are 2/3 and 1/3, so Σ a·x·xᵀ = diag(1, 2). The step is 1/5.
        ("generic", "sharpness", [10]),
        ("generic", "change(sharpness)", [-10]),
        ("own loss", "alpha[0]", [Fraction(1, 3)]),
        ("generic", "change(log(t))", [1, Fraction(-1, 2), Fraction(1, 3)]),
        ("generic", "sum(max(dot(x[n], x[m]) for m) for n) + N*d + depth", [4 + 5 + 10 + 6 + 1]),
        ("two scales", "sigma_max + R", [4]),
    ],
)
def test_coefficients_found_on_paper(name, text, coefficients):
    terms = case(name).prediction.expand(text, len(coefficients)).terms
    assert [term.coefficient for term in terms] == coefficients


@pytest.mark.parametrize("name", ["generic", "depth 2", "many duals", "softmax", "weights"])
def test_the_duals_give_the_svm_exactly(name):
    expand = case(name).prediction.expand
    assert expand("length(sum(alpha[n]*x[n] for n) - w_hat)").series.size is None
    assert expand("length(sum(alpha[n]*x[n] for n) - w_hat*(1 + 1e-40))").terms


@pytest.mark.parametrize("name", ["generic", "depth 2", "many duals", "softmax", "weights"])
def test_the_duals_add_up_to_the_squared_length_of_the_svm(name):
    assert holds(case(name), "sum(dual[n] for n) -> 1/gamma^2").verdict == "supported"
    assert holds(case(name), "sum(dual[n] for n) -> 1.000001/gamma^2").verdict == "contradicted"


@pytest.mark.parametrize(
    ("name", "true", "false"),
    [
        ("generic", "converges(residual)", "converges(residual*log(log(t)))"),
        ("depth 2", "converges(w[0] - log(t))", "converges(residual)"),
        ("cyclic", "converges(w[1])", "converges(w[0])"),
        ("generic", "eventually increasing(min_margin/norm)", "eventually increasing(margin_gap)"),
        ("ngd", "eventually decreasing(loss)", "eventually decreasing(loss*exp(t))"),
        ("generic", "eventually increasing(N)", "eventually decreasing(log(log(t)))"),
        ("one row", "eventually gamma <= R", "eventually gamma < R"),
        ("two scales", "eventually min_margin < margin[1]", "eventually min_margin < margin[0]"),
        ("generic", "eventually max(loss, norm) <= norm", "eventually max(loss, norm) > norm"),
        ("decay", "eventually R < sigma_max", "eventually R < gamma"),
        ("large step", "w[1] -> log(2)/3", "w[1] -> log(2)/4"),
    ],
)
def test_a_statement_and_its_control(name, true, false):
    for rigorous in (False, True):
        assert holds(case(name), true, rigorous).verdict.holds
        assert holds(case(name), false, rigorous).verdict.fails


@pytest.mark.parametrize(("scales", "two_will_do"), [([1] + [3] * 6, False), ([1] * 12, True)])
def test_the_margin_gap_is_below_the_entropy_bound(scales, two_will_do):
    rows = [[x * (i == j) for j in range(len(scales))] for i, x in enumerate(scales)]
    diagonal, bound = Case(Problem(Dataset.from_rows(rows))), "eventually margin_gap <= gamma*{}"
    assert holds(diagonal, bound.format("log(N)/log(t)")).verdict == "supported"
    found = holds(diagonal, bound.format("log(2)/log(t)")).verdict
    assert found == ("supported" if two_will_do else "contradicted")


@pytest.mark.parametrize(
    "statement", ["eventually length(w) <= norm", "eventually grad_norm >= gamma*loss"]
)
def test_a_bound_that_is_attained_says_so(statement):
    found = holds(case("one row"), statement)
    assert (found.verdict, found.approach.tight) == ("supported", True)
    assert "attained" in found.summary
    assert "attained" not in holds(case("one row"), f"{statement}*(1 + 1e-9)").summary


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        # The sides cancel as far as they are expanded, and differ only at the early steps.
        ("one row", "eventually grad_norm*(1 - 1e-40/t^40) >= gamma*loss"),
        ("one row", "eventually grad_norm > gamma*loss"),
        # Every other step moves w[1] down, whatever its series says.
        ("cyclic", "eventually increasing(w[1] + log(t)/1000)"),
        ("cyclic", "converges(t*(w[1] + log(2)/3))"),
        ("generic", "eventually min(log(log(t)), 1e9) >= 1e9"),
    ],
)
def test_no_verdict_that_is_not_earned(name, statement):
    assert holds(case(name), statement, rigorous=True).verdict == "inconclusive"


@pytest.mark.parametrize(
    "statement",
    ["1/(N - 3) -> 0", "length(log(-t)*init) -> 0", "dot(log(-t)*init, w) -> 0", "0/alpha[2] -> 0"],
)
def test_a_part_with_no_value_survives_being_written_out(statement):
    assert holds(case("generic"), statement).verdict == "inapplicable"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("converges(w[0]/log(t))", "certified"),
        ("converges(w[1])", "refuted"),
        ("dual[1] -> 0", "certified"),
        ("sharpness = O(1/t)", "certified"),
        ("eventually min_margin < margin[1]", "certified"),
        # A bounded residual settles none of these.
        ("converges(w[0] - log(t))", "supported"),
        ("dual[0] -> 1", "supported"),
        ("change(w[0]) -> 0", "supported"),
        ("eventually increasing(norm)", "supported"),
    ],
)
def test_a_certificate_is_cited_only_for_what_it_shows(statement, verdict):
    assert holds(case("depth 2"), statement, rigorous=True).verdict == verdict


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "statement"),
    [
        (Series, "change", lambda right: lambda x: -right(x), "eventually decreasing(norm)"),
        (
            quantities,
            "top_eigenvalues",
            lambda right: lambda *x: [y / 2 for y in right(*x)],
            "eta*t*sharpness -> 1",
        ),
    ],
)
def test_a_wrong_series_is_caught(owner, name, wrong, statement, monkeypatch):
    monkeypatch.setattr(owner, name, wrong(getattr(owner, name)))
    with pytest.raises(InternalFault):
        holds(Case(Problem(GENERIC)), statement)


def test_a_change_is_not_asked_for_past_the_last_horizon():
    slow = "eventually decreasing(norm/length(w)*(1 + 1/log(log(log(t)))^(1/100)))"
    assert not holds(case("one row"), slow).verdict.fails


def test_a_mean_over_many_steps_does_not_stand_for_a_fast_decay():
    assert case("ngd").value("change(loss)", "1e15") < 0
    assert not case("ngd").value("change(loss)", "1e20").is_finite()
