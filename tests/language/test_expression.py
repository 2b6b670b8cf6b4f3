from fractions import Fraction

import pytest

from verify.errors import InputError
from verify.language.expression import Relation
from verify.quantities import parse_expression, parse_statement


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 - 2 - 3", -4),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("2**-1", Fraction(1, 2)),
        ("1/2/4", Fraction(1, 8)),
        ("0.1 + 1e-30", Fraction(1, 10) + Fraction(1, 10**30)),
        ("2*(3 \N{MINUS SIGN} 1)", 4),
    ],
)
def test_numbers_are_exact_and_operators_bind_as_usual(text, value):
    assert parse_expression(text).value == value


@pytest.mark.parametrize(
    ("text", "relation", "left", "right"),
    [
        ("residual=O(1)", Relation.BIG_O, "residual", "1"),
        ("loss = o(1/sqrt(t))", Relation.LITTLE_O, "loss", "1/sqrt(t)"),
        ("norm = Omega(log(t))", Relation.OMEGA, "norm", "log(t)"),
        ("(norm) = Theta(w[0])", Relation.THETA, "norm", "w[0]"),
        ("norm ~ log(t)/gamma", Relation.EQUIVALENT, "norm", "log(t)/gamma"),
        ("w[1]-1->-1", Relation.LIMIT, "w[1]-1", "-1"),
        ("eventually loss <= 1/t", Relation.AT_MOST, "loss", "1/t"),
        ("eventually loss >= 1/t", Relation.AT_MOST, "1/t", "loss"),
    ],
)
def test_each_kind_of_statement(text, relation, left, right):
    found = parse_statement(text)
    assert (found.left, found.relation, found.right) == (
        parse_expression(left),
        relation,
        parse_expression(right),
    )


def test_the_text_of_a_part_reads_back_as_that_part():
    for text in ("(w[0] + 1)*(t - 1) -> (loss - 1)/(t + 1)", "(t + 1)^2 -> (1 - t) - (2 + norm)"):
        found = parse_statement(text)
        for part in (found.left, found.right, found.left - found.right):
            assert parse_expression(str(part)) == part


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("loss = O(1/log t)", 16, "with brackets"),
        ("los = O(1)", 1, '"los" has no meaning'),
        ("loss = O(sin(t))", 10, '"sin" has no meaning'),
        ("loss = Oh(1)", 8, "not O, o, Omega or Theta"),
        ("loss = O(1/t", 13, "do not balance"),
        ("loss", 5, "A statement is"),
        ("loss <= 1", 6, "eventually"),
        ("w[0.5] = O(1)", 3, "whole number"),
        ("loss -> 1/0", 10, "divides by zero"),
        ("loss -> __import__('os')", 20, "did not expect"),
    ],
)
def test_an_error_points_at_its_position(text, position, cause):
    with pytest.raises(InputError, match=f"at character {position}: .*{cause}") as caught:
        parse_statement(text)
    assert str(caught.value).splitlines()[-1] == "  " + " " * (position - 1) + "^"


@pytest.mark.parametrize(
    "text",
    [
        "t+" * 10**6 + "t",
        "t+" * 200 + "t",
        "(" * 21 + "t" + ")" * 21,
        "-" * 30 + "t",
        "t" + "^t" * 30,
        "t^1001",
        "10^10^10",
        "(t^100)^100",
        "((9^999)^999)^999",
        "1e99999999",
    ],
    ids=lambda text: text[:20],
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(InputError, match="limit"):
        parse_expression(text)
