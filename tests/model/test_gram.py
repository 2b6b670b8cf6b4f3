"""Data given by its inner products."""

import json
import random
import shlex
from fractions import Fraction

import pytest

from verify import Dataset, InputError, Problem, compare, conjecture, expand, iterate, load
from verify.cli import run
from verify.model.squares import squares, turned
from verify.numbers import dot, vector


def gram_of(rows):
    return [[dot(x, y) for y in rows] for x in rows]


@pytest.mark.parametrize("digits", [1, 3, 7, 8, 30, 600])
def test_every_positive_rational_is_a_sum_of_four_squares(digits):
    choose = random.Random(digits)
    for _ in range(40 if digits < 100 else 2):
        value = Fraction(choose.randint(1, 10**digits), choose.choice([1, 4, 10**digits + 7]))
        parts = squares(value)
        assert dot(parts, parts) == value
        assert len(parts) <= 4


def test_small_numbers_get_the_fewest_squares():
    counts = [len(squares(Fraction(x))) for x in ("9/4", "5", "1/2", "3", "7", "28", "15/4")]
    assert counts == [1, 2, 2, 3, 4, 4, 4]


@pytest.mark.parametrize("factor", ["4", "2", "3", "7/5"])
def test_turning_multiplies_every_inner_product(factor):
    rows = [vector("1,2,-3,4,5"), vector("0,1/2,7,-1,2")]
    found = gram_of([turned(row, squares(Fraction(factor))) for row in rows])
    assert found == [[Fraction(factor) * x for x in line] for line in gram_of(rows)]


@pytest.mark.parametrize("seed", range(12))
def test_the_rows_have_exactly_the_given_products(seed):
    choose = random.Random(seed)
    size, rank = choose.randint(1, 7), choose.randint(1, 4)
    rows = [[Fraction(choose.randint(-3, 3), 2) for _ in range(rank)] for _ in range(size)]
    scales = [choose.randint(1, 9) for _ in range(rank)]
    gram = [
        [sum(k * a * b for k, a, b in zip(scales, x, y, strict=True)) for y in rows] for x in rows
    ]
    data = Dataset.from_gram(gram)
    assert gram_of(data.rows) == gram
    assert data.dimension <= 4 * rank


def test_a_kernel_with_long_pivots_is_not_factored():
    points = range(14)
    gram = [[Fraction(f"{2.0 ** -((a - b) ** 2 / 3):.15f}") for b in points] for a in points]
    assert gram_of(Dataset.from_gram(gram).rows) == gram


def test_pivots_share_coordinates():
    assert Dataset.from_gram([[7 * (m == n) for n in range(8)] for m in range(8)]).dimension == 8
    assert Dataset.from_gram("0,0;0,0").rows_text() == "0;0"


@pytest.mark.parametrize(
    ("matrix", "complaint"),
    [
        ("1,1,1;1,2,1", "square"),
        ("1,1;1.0000000001,2", "symmetric"),
        ("1,1;1,0.9999999999999999999999", "semi-definite"),
        ("0,1e-30;1e-30,0", "semi-definite"),
        ("1,1,1;1,1,2;1,2,1", "rows and columns 0, 1, 2"),
        ("-1", "semi-definite"),
    ],
)
def test_other_matrices_are_refused(matrix, complaint):
    with pytest.raises(InputError, match=complaint):
        Dataset.from_gram(matrix)


@pytest.mark.parametrize(
    "use",
    [
        lambda data: Problem(data, init="0,1"),
        lambda data: Problem(data, optimizer="adagrad"),
        lambda data: Problem(data, optimizer="adam"),
        lambda data: Problem(data.weighted("1,2"), optimizer="sign"),
        lambda data: iterate(Problem(data), 1, quantity="w[0]"),
        lambda data: expand(Problem(data), "norm + w[1]", check=False),
        lambda data: conjecture("norm = O(d*t)", Problem(data)),
        lambda data: conjecture("norm = O(t)", Problem(data), assume="d <= 2"),
        lambda data: compare(Problem(data), ["gd"], at=2),
    ],
)
def test_what_depends_on_coordinates_is_refused(use):
    use(Dataset.from_rows("1,0;1,1"))
    with pytest.raises(InputError, match="a Gram matrix has none"):
        use(Dataset.from_gram("1,1;1,2"))


@pytest.mark.parametrize("rule", ["gd", "nesterov", "sgd", "ngd", "unit-gradient"])
def test_a_run_depends_only_on_the_products(rule):
    rows = Dataset.from_rows("1,2,2;3,-1,1;1,1,1")
    runs = (
        Problem(x, step="1/20", optimizer=rule)
        for x in (rows, Dataset.from_gram(gram_of(rows.rows)))
    )
    one, other = (
        iterate(p, 9, digits=25, quantity="margin[1]").values["margin[1]"][0] for p in runs
    )
    assert abs(one - other) < 1e-23  # Each iterate has 25 digits, and a row is shorter than 4.


def test_a_tie_that_rounded_rows_would_break_is_kept():
    assert conjecture("residual = O(1)", Problem(Dataset.from_gram("1,1;1,2"))).verdict == "refuted"
    assert conjecture("residual = O(1)", Problem(Dataset.from_gram("1,0.99;0.99,2"))).verdict.holds


def test_a_file_and_the_printed_counterexample_paste_back(tmp_path, capsys):
    file = tmp_path / "kernel.csv"
    file.write_text("3,3\n3,5\n")
    assert gram_of(load(file, gram=True).rows) == [[3, 3], [3, 5]]
    assert run(["conjecture", "residual = O(1)", "--gram", str(file)]) == 1
    printed = capsys.readouterr()
    assert "one choice of rows" in printed.err
    options = shlex.split(printed.out.split("counterexample: ")[1])
    assert run(["analyze", *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["depth"] == 2


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--gram 1 --rows 1", "not both"),
        ("--gram 1 --intercept", "does not apply"),
        ("--gram iris", "no file"),
        ("--gram=", "no file"),
    ],
)
def test_bad_options(words, complaint, capsys):
    assert run(["analyze", *words.split()]) == 2
    assert complaint in capsys.readouterr().err
