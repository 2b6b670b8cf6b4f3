"""A rule, a quantity and a collection are each one file of the user's, and work everywhere."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import click
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from verify import Optimizer, Problem, Verdict, load_rule
from verify.cli import run
from verify.cli.options import problem_options
from verify.datasets import strategies
from verify.dynamics import float_run
from verify.optimisers import RULES
from verify.problems import options_of, problem_of, record_of
from verify.records.problems import ProblemRecord

EXAMPLES = Path(__file__).parents[1] / "examples"
NESTEROV = f"{EXAMPLES / 'nesterov_rule.py'}:Nesterov"

shares = st.fractions(0, Fraction(99, 100), max_denominator=1000)
built_in = st.builds(
    Optimizer,
    st.sampled_from(list(RULES)),
    shares | st.just(Fraction(9, 10)),
    shares | st.just(Fraction(1, 10**8)),
    st.integers(0, 3),
    shares | st.just(Fraction(999, 1000)),
    st.sampled_from([2, 3, Fraction(3, 2)]),
)
own = shares.map(lambda momentum: load_rule(NESTEROV, {"momentum": momentum}))
softmax = verify.Dataset(verify.Dataset.from_rows("1,-1;2,0").rows, group_size=2)
data = strategies.not_separable() | st.sampled_from([softmax, verify.load("iris")])
problems = st.builds(
    lambda problem, rule: problem.replace(optimizer=rule),
    strategies.problems(formulas=True)
    | data.map(Problem)
    | st.builds(Problem, st.just("-1,2/3"), st.sampled_from(["poly-2", "(1-u)^2"]), st.just("1/9")),
    built_in | own,
)


@settings(max_examples=80)
@given(problems)
def test_a_problem_survives_its_options_and_its_record(problem):
    read = click.command("read")(problem_options()(lambda problem: problem))
    if words := options_of(problem):
        assert read.main(words, standalone_mode=False) == problem
    assert read.main(record_of(problem).options(), standalone_mode=False) == problem
    stored = msgspec.json.encode(record_of(problem))
    assert problem_of(msgspec.json.decode(stored, type=ProblemRecord)) == problem


def test_a_rule_runs_in_iterate_and_compare(capsys):
    # From 0 with one row and the exp loss: w(1) = 1/2, and the look-ahead is at 1/2 + 1/4.
    words = ["--rows=1", "--loss", "exp", "--step", "1/2", "--rule", NESTEROV, "--at", "2"]
    assert run(["iterate", *words, "--setting", "momentum=1/2"]) == 0
    assert "w[0] = 0.9861832763" in capsys.readouterr().out
    answer = verify.compare(Problem("1,3", optimizer=load_rule(NESTEROV)), at=100)
    assert "nesterov" in json.dumps(answer.to_json())


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_rule_runs_in_claims_fuzz_and_replay_after_its_folder_moves(tmp_path, jobs):
    first, moved = tmp_path / "first", tmp_path / "moved"
    first.mkdir()
    file = shutil.copy(EXAMPLES / "nesterov_rule.py", first)
    assert verify.check(file).claims[0].verdict is Verdict.CONTRADICTED
    found = verify.fuzz(file, examples=40, jobs=jobs, out=first, shrink_seconds=1)
    assert found.claims[0].verdict is Verdict.CONTRADICTED
    first.rename(moved)
    saved = next((moved / "counterexamples").glob("*.json"))
    again = verify.replay(saved)
    assert (again.verdict, again.problem.rule.name) == (Verdict.CONTRADICTED, "nesterov")
    script = [sys.executable, saved.with_suffix(".py")]
    assert "your rule nesterov" in subprocess.check_output(script, text=True)


def test_a_quantity_has_an_expansion_and_survives_in_a_counterexample(tmp_path, capsys):
    define = ["--define", str(EXAMPLES / "tilt_quantity.py")]
    assert run(["expand", "depth-2", "--quantity", "tilt", *define]) == 0
    assert "tilt = log(log(t))/log(t) - log(log(t))/log(t)^2" in capsys.readouterr().out
    tilt = verify.Quantity("tilt", "w[0]/norm")
    answer = verify.conjecture("tilt -> 0", quantities=[tilt], out=tmp_path)
    assert verify.replay(answer.saved).verdict.fails


def test_a_second_collection_has_its_own_ids_and_words(tmp_path):
    files = [str(EXAMPLES / "second_paper.py"), "--jobs", "1"]
    assert run(["check", *files, "--out", str(tmp_path)]) == 0
    claims = json.loads((tmp_path / "results.json").read_bytes())["claims"]
    assert [claim["id"] for claim in claims] == [
        "ji-telgarsky:risk-rate",
        "ji-telgarsky:margin-rate",
    ]
    page = (tmp_path / "index.html").read_text()
    assert "Primal-Dual Analysis" in page


def test_a_rule_that_divides_by_an_underflowed_norm_is_not_told_to_shrink_its_step():
    def normalised(w, objective):
        while True:
            gradient = objective.gradient(w)
            w = w - gradient / (gradient @ gradient) ** 0.5
            yield w

    with pytest.raises(verify.Diverged, match="underflows"):
        float_run(Problem("1,0;1,1", optimizer=normalised), [5000])


@pytest.mark.parametrize("loss", ["log(1+exp(-u))/log(2)", "log(1+exp(1-u))", "exp(-u)/3"])
def test_a_rescaled_tail_is_still_exponential(loss):
    found = verify.check("residual-converges", Problem(verify.load("generic"), loss))
    assert found.claims[0].verdict is Verdict.SUPPORTED


def frozen_after_1000(self, state, objective):
    return objective.gradient(state.w) * -objective.step * (state.t < 1000)


@pytest.mark.parametrize(
    ("base", "members"),
    [
        *((kind, {}) for kind in RULES.values()),
        (verify.Rule, {"mean_gain": lambda self, examples: Fraction(1)}),
    ],
)
def test_a_users_rule_cannot_borrow_the_path_of_a_built_in_one(base, members):
    with pytest.raises(verify.InputError, match="subclass Rule itself"):
        type("Stop", (base,), {"update": frozen_after_1000, **members})


@pytest.mark.parametrize("name", RULES)
def test_a_built_in_rule_is_the_same_problem_however_it_is_given(name):
    problem = Problem("1,0;0,2", optimizer=Optimizer(name).rule)
    assert problem_of(record_of(problem)) == problem == Problem("1,0;0,2", optimizer=name)


@dataclass(frozen=True)
class Climb(verify.Rule):
    step: float = 0

    def update(self, state, objective):
        return (self.step or objective.step) * (state.w < 1)


@pytest.mark.parametrize("rule", [Climb(), Climb(0.1)])
def test_the_error_covers_a_tie_on_the_step_or_on_a_setting(rule):
    problem = Problem("1,0;0,2", step="1/10", optimizer=rule)
    (rough,), (fine,) = float_run(problem, [20]), verify.iterate(problem, 20)
    assert all(x.contains(1) for x in rough.balls() + fine.balls())
    assert fine.error < 1e-30


def test_a_setting_has_its_annotated_type_and_never_hides_the_problems_keys():
    answer = verify.iterate(Problem("1", step=3, optimizer=Climb("1/2")), 1).to_json()
    assert (answer["step"], answer["settings"]) == ("3", {"step": "1/2"})
    with pytest.raises(verify.InputError, match="at most 1e300"):
        Climb("1e999")


def test_a_rule_that_is_named_like_a_built_in_one_keeps_its_own_row():
    own = type("Gd", (verify.Rule,), {"update": frozen_after_1000})
    compared = verify.compare(Problem("1,3"), ["gd", own], at=10)
    assert [entry.name for entry in compared.entries] == ["gd", "your gd"]


@pytest.mark.parametrize("formula", [None, 3, abs])
def test_a_formula_that_is_not_text_is_refused(formula):
    with pytest.raises(verify.InputError, match="as text"):
        verify.Quantity("x", formula)


def checked(tmp_path, source):
    (file := tmp_path / "own.py").write_text(
        f"import verify\nfrom verify.claims import *\n{source}"
    )
    return {claim.id: claim for claim in verify.check(str(file), out=tmp_path).claims}


def test_a_rule_with_no_file_still_gets_its_verdict(tmp_path):
    source = """
def scaled(k):
    def rule(w, objective):
        while True:
            yield (w := w - k * objective.gradient(w))
    return rule
slow = verify.Problem("1", optimizer=scaled(0.001))
claim = Claim("far", assumes=[], examples=[slow], search=False)
claim.check(lambda case: at_most(3, case.w(100)[0], "w is large", span="t = 100"))
"""
    assert checked(tmp_path, source)["far"].verdict is Verdict.CONTRADICTED


@pytest.mark.parametrize(("first", "last"), [("proved", "proved"), ("refuted", "inconclusive")])
def test_a_long_ladder_of_claims_passes_its_first_verdict_up(tmp_path, first, last):
    source = f"""
for k in reversed(range(250)):
    c = globals()[f"k{{k}}"] = Claim(f"c{{k}}", uses=[f"c{{j}}" for j in range(k)[-2:]])
    c.check(lambda: {first}("so")) if k == 0 else c.check(lambda: proved("so"))
del c
"""
    assert checked(tmp_path, source)["c249"].verdict == last


@pytest.mark.parametrize(
    ("name", "verdict"), [("ineq-log", "inconclusive"), ("paper:ineq-log", "proved")]
)
def test_the_papers_prefix_passes_over_a_users_claim_of_that_id(tmp_path, name, verdict):
    source = f"""
shadow = Claim("ineq-log")
shadow.check(lambda: refuted("no"))
top = Claim("top", uses=["{name}"])
top.check(lambda: proved("so", trusts=["{name}"]))
"""
    assert checked(tmp_path, source)["top"].verdict == verdict
