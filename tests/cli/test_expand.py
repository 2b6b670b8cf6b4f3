import json
from fractions import Fraction

import pytest
import sympy

from verify.cli import run
from verify.commands.expand import expand
from verify.model import Problem


def answer(capsys, *arguments, status=0):
    assert run(["expand", *arguments, "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_terms_remainder_and_three_horizons(capsys):
    found = answer(capsys, "--rows", "1,0;1,1", "--quantity", "w[1]", "--terms", "3")
    assert [(term["exponents"], term["coefficient"]) for term in found["terms"]] == [
        (["0", "0", "1"], "1"),
        (["0", "-1", "1"], "-1"),
        (["0", "-1"], None),
    ]
    assert found["remainder"] == ["0", "-2", "2"]
    assert (found["check"]["outcome"], len(found["check"]["horizons"])) == ("agrees", 3)
    assert list(found["constants"]) == list(found["check"]["measured"]) == ["A1"]


def test_reals_have_the_digits_asked_for(capsys):
    found = answer(
        capsys, "two-scales", "--quantity", "margin_gap", "--digits", "200", "--no-check"
    )
    exact = 2 * sympy.log(4) / sympy.sqrt(125)
    assert found["terms"][0]["coefficient"] == str(exact.evalf(200))
    assert found["check"] is None


def test_an_irrational_exponent_is_a_decimal(capsys):
    rows = "1,1/2,1/2;1,-1/2,-1/2;1,0,1/2;1,0,-1/2"
    found = answer(capsys, "--rows", rows, "--init", "0,1,3", "--quantity", "w[1]")
    assert found["terms"][0]["exponents"] == [str(((sympy.sqrt(5) - 3) / 16).evalf(30))]


def test_an_exact_answer_has_no_remainder(capsys):
    found = answer(capsys, "--rows", "1,0", "--init", "0,3", "--quantity", "w[1]")
    assert ([term["coefficient"] for term in found["terms"]], found["remainder"]) == (["3"], None)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["not-separable", "--quantity", "loss"], 3, "not separable"),
        (["generic", "--quantity", "loss +"], 2, "at character 7"),
        (["generic", "--quantity", "loss", "--terms", "99"], 2, "1 to 12"),
        (["generic", "--quantity", "loss", "--loss", "poly-1"], 3, "exponential tail"),
    ],
)
def test_refusals(capsys, arguments, status, cause):
    assert cause in answer(capsys, *arguments, status=status)["error"]


def test_finding_no_term_is_inconclusive(capsys):
    found = answer(capsys, "generic", "--quantity", "norm^2 - w[0]^2 - w[1]^2", status=3)
    assert found["terms"] == []
    assert "found no term" in found["notices"][0]


def test_latex_alone_goes_to_stdout(capsys):
    assert run(["expand", "depth-2", "--quantity", "w[1]", "--terms", "1", "--latex"]) == 0
    assert (
        capsys.readouterr().out
        == "\\log \\log t + O\\left(\\frac{\\log \\log t}{\\log t}\\right)\n"
    )


def test_python_values_and_sympy():
    found = expand(Problem("1,0;0,2", step=1), "t*loss + margin_gap", check=False)
    assert found.terms[0].coefficient == Fraction(5, 4)
    t = sympy.Symbol("t", positive=True)
    expected = sympy.Rational(5, 4) + 2 * sympy.log(4) / sympy.sqrt(125) / sympy.log(t)
    assert sympy.simplify(found.to_sympy() - expected) == 0


@pytest.mark.parametrize(
    ("rows", "quantity", "forms"),
    [
        ("1,0;0,2", "margin_gap", ["4*sqrt(5)*log(2)/25"]),
        ("1,0;1,1", "w[1]", ["1", "-1", None]),
        ("1,0;1,1", "sigma_max^2 + exp(1)/t", ["sqrt(5)/2 + 3/2", "e"]),
        # The dual of greatest entropy is known only as a ball.
        ("1,1;1,-1;1,2", "alpha[0]", [None]),
    ],
)
def test_a_coefficient_has_its_closed_form(capsys, rows, quantity, forms):
    arguments = ["--rows", rows, "--quantity", quantity, "--terms", str(len(forms)), "--no-check"]
    assert [term["exact"] for term in answer(capsys, *arguments)["terms"]] == forms


def test_a_closed_form_that_is_tidied_wrongly_is_not_shown(monkeypatch):
    problem = Problem("1,2;1,-1", step=10)
    assert "0.2310490602 ≈ log(2)/3" in str(expand(problem, "w[1]", check=False))
    monkeypatch.setattr(sympy, "together", lambda x: sympy.log(2))
    assert "log(2)" not in str(expand(problem, "w[1]", check=False))


def test_an_error_that_is_too_small_to_see_is_a_bound():
    text = str(expand(Problem("1,2;1,-1", step=10), "w[1]", 4))
    assert " 0 ± " in text
    assert " 0e" not in text
