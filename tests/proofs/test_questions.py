"""What no tool may accept, and work that no tool may attempt."""

import re
from functools import reduce
from pathlib import Path

import pytest
import sympy as sp

from verify import proofs
from verify.errors import Inconclusive, InputError
from verify.papers.soudry2018.flows import L1, L2, ClosedForm, Rate, t
from verify.proofs import budget
from verify.proofs.bertrand import convergence, sum_converges
from verify.proofs.equalities import identities, identity
from verify.proofs.inner_products import inner, vectors
from verify.proofs.limits import exact_limit, vanishes_to_order
from verify.proofs.signs import nonnegative, positive
from verify.proofs.smt import follows, smooth
from verify.proofs.terms import compared

x, y, z = sp.symbols("x y z", real=True)
p = sp.Symbol("p", positive=True)
n = sp.Symbol("n", negative=True)
u, v = vectors("u v")
ZERO, ALSO_ZERO = (x + 1) ** 2 - x**2 - 2 * x - 1, 7 * (x + 1) ** 2 - 7 * x**2 - 14 * x - 7
HIDDEN_ZERO = sp.log(1 + sp.exp(x)) - sp.log(1 + sp.exp(-x)) - x
UNIT = sp.Interval(0, 1)

TOOLS = {
    "identity": lambda f: identity(f, f, "it holds"),
    "identities": lambda f: identities([f], [f], "it holds"),
    "nonnegative": lambda f: nonnegative(f, UNIT, "it holds"),
    "positive": lambda f: positive(f, UNIT, "it holds"),
    "vanishes": lambda f: vanishes_to_order(f, [x], 1, "it holds"),
    "smooth": lambda f: smooth([f], "it holds"),
    "limit": lambda f: exact_limit(f, x),
    "conclusion": lambda f: follows(compared(f, "<=", f), "it holds"),
    "hypothesis": lambda f: follows(
        compared(y**2, ">=", 0), "it holds", given=[compared(f, "<=", f)]
    ),
    "convergence": convergence,
    "rate": lambda f: Rate("margin gap", f, 1),
}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "term",
    [
        True,
        sp.true,
        x > 0,
        x / 2.0,
        "x",
        x + sp.oo,
        u,
        sp.Symbol("x", imaginary=True),
        sp.Symbol("x", integer=True),
        x + sp.Symbol("x", positive=True),
        ALSO_ZERO / ZERO,
        1 / HIDDEN_ZERO**2,
        sp.log(x) + sp.log(-x),
        sp.sqrt(-1 - x**2),
        sp.Mul(0, sp.log(-sp.exp(x) - 1), evaluate=False),
    ],
    ids=str,
)
def test_every_tool_refuses_a_term_that_means_nothing(tool, term):
    with pytest.raises(InputError):
        TOOLS[tool](term)


@pytest.mark.parametrize(
    ("statement", "remedy"),
    [
        (sp.exp(x) != 1, "sp.Ne"),
        (x == y, "sp.Eq"),
        (sp.exp(x) < 0, "evaluate=False"),
        (sp.Eq(sp.sqrt(n), 1), "evaluate=False"),
        (p < 0, "evaluate=False"),
        (x + 1, "not a comparison"),
        (sp.And(x > 0, sp.Symbol("A")), "not a comparison"),
    ],
)
def test_what_is_not_a_comparison_is_refused_with_the_remedy(statement, remedy):
    with pytest.raises(InputError, match=remedy):
        follows(statement, "it holds")
    with pytest.raises(InputError, match=remedy):
        follows(y > 0, "it holds", given=[statement])


def test_a_conclusion_that_sympy_reduces_to_true_is_credited_to_it():
    found = follows(x**2 >= 0, "it holds", given=[sp.exp(x) > 0])
    assert (found.verdict, "sympy found" in found.summary) == ("proved", True)
    with pytest.raises(InputError):
        follows(x**2 >= 0, "it holds", given=[x > 1, x**2 < 1])


def test_the_remedy_gives_the_right_answer():
    assert follows(sp.Ne(sp.exp(x), 1), "it holds").verdict == "refuted"
    assert follows(compared(sp.exp(x), ">", 0), "it holds").verdict == "proved"


@pytest.mark.parametrize(
    "given",
    [
        [x > 1, x**2 < 1],
        [sp.log(x) > y, x < 0],
        [1 / x > y, sp.Eq(x, 0)],
        [sp.Ne(HIDDEN_ZERO, 0), y < 0],
        [compared(sp.log(2), ">", sp.Rational(7, 10))],
        [compared(inner(u, u), "<", 0), y < 0],
    ],
    ids=str,
)
def test_hypotheses_that_cannot_be_met_are_refused(given):
    with pytest.raises(InputError, match="contradictory"):
        follows(y < 0, "it holds", given=given)
    with pytest.raises(InputError, match="contradictory"):
        follows(sp.Implies(sp.And(*given), y < 0, evaluate=False), "it holds")


def test_a_conclusion_with_no_value_under_the_hypotheses_is_refused():
    with pytest.raises(InputError, match="undefined"):
        follows(sp.log(x) ** 2 >= -1, "it holds", given=[x < 0])


def test_a_proof_needs_a_witness_even_where_z3_sees_no_contradiction():
    absurd = follows(y > 0, "it holds", given=[sp.exp(x) < 1 + x, y > 1])
    assert (absurd.verdict, "vacuous" in absurd.summary) == ("inconclusive", True)
    nowhere = sp.log(x - sp.exp(x))
    assert identity(nowhere, nowhere, "it holds").verdict == "inconclusive"


def test_a_witness_may_be_irrational():
    assert follows(x < 2, "it holds", given=[sp.Eq(x**2, 2)]).verdict == "proved"
    given, hints = [sp.Eq(sp.exp(x), 2)], [{x: sp.log(2)}]
    assert follows(x > 0, "it holds", given=given).verdict == "inconclusive"
    assert follows(x > 0, "it holds", given=given, hints=hints).verdict == "proved"


def test_a_verdict_says_if_it_leaves_out_points_without_a_value():
    assert "wherever" in identity((x**2 - 1) / (x - 1), x + 1, "it holds").summary
    assert "wherever" not in identity((p**2 - 1) / (p + 1), p - 1, "it holds").summary


def test_a_term_that_is_kept_as_written_keeps_its_poles():
    one = sp.Mul(x, 1 / x, evaluate=False)
    assert positive(one, sp.Interval(-1, 1), "it holds").verdict == "inconclusive"
    assert (
        vanishes_to_order(sp.Mul(x**2, 1 / x, evaluate=False), [x], 1, "it holds").verdict
        == "inconclusive"
    )


REFUSED = {
    "a cancelled variable": lambda: nonnegative(p - abs(p), sp.Reals, "it holds"),
    "a symbol narrower than the domain": lambda: nonnegative(
        p**2 + p - abs(p), sp.Reals, "it holds"
    ),
    "an end that the symbol excludes": lambda: nonnegative(p, UNIT, "it holds"),
    "an empty interval": lambda: positive(x, sp.Interval(1, 0), "it holds"),
    "an empty open interval": lambda: positive(x, sp.Interval.open(1, 1), "it holds"),
    "an interval that may be empty": lambda: positive(x, sp.Interval(1, y), "it holds"),
    "no coordinates": lambda: identities([], [], "it holds"),
    "unequal lengths": lambda: identities([x], [x, y], "it holds"),
    "no terms": lambda: smooth([], "it holds"),
    "no variables": lambda: vanishes_to_order(0, [], 3, "it holds"),
    "no order": lambda: vanishes_to_order(x, [x], 0, "it holds"),
    "a one-sided variable": lambda: vanishes_to_order(p - abs(p), [p], 3, "it holds"),
    "a variable that cannot grow": lambda: exact_limit(1 / n, n),
    "a bare hypothesis": lambda: follows(x > 0, "it holds", given=x > 1),
    "two sides in place of the text": lambda: follows(x > 0, x > 1),
    "no exponents": lambda: sum_converges([], 2),
    "a float exponent": lambda: sum_converges([1.5], 2),
    "a negative scale": lambda: Rate("direction error", -L1, 1),
    "a scale that turns negative": lambda: Rate("1 − cos", 2000 - L1, 1, power=2),
    "a zero scale": lambda: Rate("margin gap", 0, 0),
    "no power": lambda: Rate("margin gap", L1, 1, power=0),
    "a limit that depends on t": lambda: Rate("margin gap", L1, L2),
    "an unknown quantity": lambda: Rate("loss", L1, 1),
    "a start that moves": lambda: ClosedForm("1,0", [sp.log(1 + t), 0], start=[0, t]),
    "a path with a stray symbol": lambda: ClosedForm("1,0", [sp.log(1 + t), x]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_question_that_cannot_be_meant_is_refused(name):
    with pytest.raises(InputError):
        REFUSED[name]()


def test_a_divisor_that_vanishes_far_out_has_no_limit():
    with pytest.raises(Inconclusive):
        exact_limit(1 / (abs(p - 2000) - p + 2000), p)


def test_only_the_door_and_the_arguments_give_verdicts():
    verdict = re.compile(r"(?<![.\w])(proved|refuted|earned|Evidence)\(")
    files = Path(proofs.__file__).parent.glob("*.py")
    found = {path.name for path in files if verdict.search(path.read_text("utf-8"))}
    assert found == {"questions.py", "arguments.py"}


TOWER = reduce(lambda f, _: sp.log(1 + f * sp.exp(f)), range(5), x**2)
HUGE = {
    "an expansion": lambda: identity(
        sp.expand((x + y + z + p) ** 2) ** 45, (x + y + z + p) ** 90, ""
    ),
    "a power": lambda: follows(x ** (10**9) + x**2 >= x**3, ""),
    "a factorisation": lambda: identity(
        sp.log(2 + p**200 + 2 * p + p**201), sp.log(2 + p**200) + sp.log(1 + p), ""
    ),
    "derivatives": lambda: positive(TOWER + sp.exp(x) - x - 1, sp.Interval.open(0, sp.oo), ""),
    "an order": lambda: vanishes_to_order(ZERO, [x, y, z], 10**6, ""),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_true_statement_that_is_too_much_work_is_inconclusive(name, monkeypatch):
    monkeypatch.setattr(budget, "BUDGET", budget.BUDGET // 10)
    assert HUGE[name]().verdict == "inconclusive"


def test_a_limit_that_is_too_much_work_is_inconclusive():
    with pytest.raises(Inconclusive, match="budget"):
        exact_limit(1 / (1 + sp.exp(10**9 * p)), p)
