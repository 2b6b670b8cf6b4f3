"""A user's hypotheses: deciding them, and constructing problems that meet them."""

import json
from fractions import Fraction

import numpy as np
import pytest

from verify import Inconclusive, InputError, Problem, conjecture, load, replay
from verify.claims import Case
from verify.cli import run
from verify.numbers import dot
from verify.quantities import parse_condition, parse_statement
from verify.runner.conjectures import perturbed
from verify.runner.hypotheses import is_met
from verify.runner.restriction import Restriction
from verify.runner.search import named_problems

TINY = "1e-40"


def keeping(*assumed, statement=None, **given):
    parsed = statement and parse_statement(statement)
    return Restriction(given, list(map(parse_condition, assumed)), parsed)


@pytest.mark.parametrize(
    ("rows", "left", "right"),
    [
        ("3/5,4/5;1/3,0", "R", "1"),
        ("1/3,1/3", "3*gamma", "sqrt(2)"),
        ("1,1;1,-1", "eta", "1/(5*sigma_max^2)"),
        ("1,0;1,1", "sigma_max", "(1 + sqrt(5))/2"),
        ("1/3,0;0,1/3", "alpha[0] + alpha[1]", "dot(w_hat, w_hat)"),
        ("1/3,0;0,1/7", "min(length(x[n]) for n)", "1/7"),
        ("1;2;3", "log(N)", "log(3)"),
    ],
)
def test_a_tie_is_decided_exactly(rows, left, right):
    case = Case(Problem(rows, step="1/10"))

    def met(nudge):
        signs = ("<", "<=", "=", ">=", ">")
        return [x for x in signs if is_met(parse_condition(f"{left} {x} {right}{nudge}"), case)]

    assert met("") == ["<=", "=", ">="]
    assert met(f" + {TINY}") == ["<", "<="]
    assert met(f" - {TINY}") == [">=", ">"]


def test_a_gap_below_the_digits_is_not_taken_for_a_tie():
    with pytest.raises(Inconclusive):
        is_met(parse_condition("sigma_max >= sqrt(2) + 1e-900"), Case(Problem("1,1;1,-1")))


def test_a_side_with_no_value_meets_nothing():
    assert not is_met(parse_condition("gamma >= 0"), Case(Problem("1;-1")))
    assert not is_met(parse_condition("1/log(N) >= 0"), Case(Problem("1")))


def longest(problem):
    return max(dot(row, row) for row in problem.data.rows)


def top(problem):
    return np.linalg.norm(np.array(problem.data.rows, dtype=float), 2)


# Floats err by about 1e-15 here, and a hypothesis may hold with equality.
@pytest.mark.parametrize(
    ("assumed", "given", "met"),
    [
        (["R <= 1/2"], {}, lambda p: longest(p) <= Fraction(1, 4)),
        (["R = 1"], {}, lambda p: longest(p) == 1),
        (["R > 10", "eta = 3"], {}, lambda p: longest(p) > 100 and p.step == 3),
        (
            ["min(length(x[n]) for n) = 1", "R = 1"],
            {},
            lambda p: {dot(x, x) for x in p.data.rows} == {1},
        ),
        (["eta >= 50/sigma_max^2"], {}, lambda p: p.step * top(p) ** 2 > 50 - 1e-12),
        (
            ["eta <= 1/sigma_max^2"],
            {"step": 7},
            lambda p: p.step == 7 and 7 * top(p) ** 2 < 1 + 1e-12,
        ),
        (["N = 9", "d > 2*N"], {}, lambda p: p.data.size == 9 and p.data.dimension > 18),
        (["depth >= 5"], {}, lambda p: Case(p).geometry.depth >= 5),
        (["length(init) = 2"], {}, lambda p: dot(p.init, p.init) == 4),
        (
            ["R <= 1", "gamma <= 1/100"],
            {},
            lambda p: longest(p) <= 1 and Case(p).geometry.margin() < 0.0101,
        ),
        (
            ["R <= 1"],
            {"init": "1,2,3,4,5"},
            lambda p: longest(p) <= 1 and p.init == (1, 2, 3, 4, 5),
        ),
    ],
)
def test_problems_are_constructed_and_not_filtered(assumed, given, met):
    kept, named = keeping(*assumed, **given), named_problems()
    named.remove(Problem(load("not-separable")))
    posed = list(filter(None, map(kept.posed, named)))
    assert all(map(met, posed))
    assert len(posed) >= 0.8 * len(named)
    assert sum(map(met, named)) < len(named) / 2


def test_a_bound_is_also_met_with_equality():
    small = Problem("1/10,0;1/10,1/10")
    assert keeping("R <= 1").posed(small) == small
    assert longest(keeping("R <= 1").posed(small, tight=True)) == 1
    assert 0.95 < longest(keeping("R < 1").posed(small, tight=True)) < 1


def test_only_the_users_word_on_the_step_lifts_the_papers_bound():
    long = Problem("1,0;1,1", step=50)
    assert keeping("R <= 2").posed(long).step_inside_bound
    assert keeping("eta <= 100").posed(long) == keeping(step=50).posed(long) == long
    assert "inside the bound" in str(keeping("R <= 2"))
    assert "inside the bound" not in str(keeping("eta <= 100")) + str(keeping(step=50))


def test_a_statement_gets_the_rows_that_it_names():
    assert keeping(statement="margin[5] = O(t)").posed(Problem("1")).data.size == 6


@pytest.mark.parametrize("assumed", ["R <= 1", "R = 1"])
def test_perturbations_keep_the_hypotheses_and_stay_near(assumed):
    problem = Problem("1,0;0,1")
    assert any(longest(p) > 1 for p in perturbed(problem, 0))
    nearby = list(perturbed(problem, 0, keeping(assumed)))
    assert len(nearby) >= 4
    assert all(0.99 < longest(p) <= 1 and p.data.size == 2 for p in nearby)


def test_a_counterexample_keeps_them_when_it_is_shrunk_and_saved(tmp_path):
    answer = conjecture("residual = O(1)", assume=["R <= 1/2", "N >= 3"], out=tmp_path)
    assert longest(answer.counterexample) <= Fraction(1, 4)
    assert answer.counterexample.data.size == 3
    assert replay(answer.saved).verdict.fails
    assert "assuming R <= 1/2 and N >= 3" in answer.saved.with_suffix(".py").read_text()
    answer.saved.write_text(answer.saved.read_text().replace("N >= 3", "N >= 4"))
    assert replay(answer.saved).verdict == "inapplicable"


@pytest.mark.parametrize("assumed", [["gamma > R"], ["N >= 3", "N <= 2"]])
def test_hypotheses_that_nothing_meets_are_no_pass(assumed):
    answer = conjecture("loss -> 0", assume=assumed, examples=5)
    assert (answer.verdict, answer.cases) == ("inconclusive", 0)
    assert " and ".join(assumed) in answer.summary


def test_given_data_is_refused_only_for_what_was_assumed():
    problem = Problem("1,2;1,-1", step=10)
    assert conjecture("w[1] -> log(2)/3", problem, assume="R^2 <= 5").verdict.holds
    assert conjecture("w[1] -> log(2)/4", problem).verdict.fails
    assert conjecture("w[1] -> log(2)/3", problem, assume="R^2 < 5").verdict == "inapplicable"


def test_always_needs_no_separable_data():
    assert conjecture("always loss >= 1", Problem("1;-1;1")).verdict.holds
    assert conjecture("always loss >= 2", Problem("1;-1;1")).verdict.fails


def test_always_is_searched_under_a_rule_with_no_expansion():
    answer = conjecture("always norm <= 3*eta", keep_to={"optimizer": "sign"}, examples=3)
    assert answer.verdict.fails
    assert answer.counterexample.rule.name == "sign"


def test_from_moves_the_first_step(capsys):
    words = ["conjecture", "always norm >= 2", "--rows", "1", "--step", "1", "--json"]
    assert run(words) == 1
    assert json.loads(capsys.readouterr().out)["at"] == "1"
    assert run([*words, "--from", "100"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert "for every t ≥ 100:" in answer["statement"]
    assert (answer["at"], answer["closest"]["t"]) == (None, "100")


@pytest.mark.parametrize(
    ("statement", "options", "complaint"),
    [
        ("loss -> 0", {"start": 5}, "begins with always"),
        ("always loss <= 1 from 3", {"start": 5}, "already begins"),
        ("always loss <= 1", {"start": "soon"}, "not a step count"),
        ("loss -> 0", {"assume": "loss <= 1"}, "about the data"),
    ],
)
def test_bad_input(statement, options, complaint):
    with pytest.raises(InputError, match=complaint):
        conjecture(statement, **options)
