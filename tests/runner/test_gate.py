"""No claim, search or answer says more than what ran."""

import json
import shlex
import textwrap

import pytest

import verify
import verify.commands.conjecture
from verify import Optimizer, Problem
from verify.claims import Case, Claim, Evidence, exactly, inconclusive, proved, supported
from verify.cli import run
from verify.commands.conjecture import Conjecture
from verify.problems import record_of
from verify.records.verdicts import Basis
from verify.report.overview import overview
from verify.runner import gate

HEAD = """
import sympy as sp
from verify.claims import *
from verify.proofs.arguments import argument, disproof
from verify.proofs.smt import follows
x = sp.Symbol("x", real=True)
"""
TOWER = """
base = Claim("base", examples=["single"], search=False)
@base.check
def lemma({case}):
    return {lemma}

middle = Claim("middle")
@middle.check
def cube():
    return argument("x^3 > 0", [follows(x**3 > 0, "cube", given=[x > 0])], trusts=["base"])

top = Claim("top")
@top.check
def square():
    return argument("x^2 > 0", [follows(x**2 > 0, "square", given=[x > 0])], trusts=["middle"])
"""


@pytest.fixture
def claim_file(tmp_path):
    def write(text, name="claims.py"):
        (tmp_path / name).write_text(HEAD + textwrap.dedent(text))
        return tmp_path / name

    return write


def rulings(results):
    return {claim.id: (claim.verdict, claim.basis) for claim in results.claims}


@pytest.mark.parametrize(
    ("case", "lemma", "above"),
    [
        ("", 'follows(x**2 >= 0, "true")', ("proved", "solver")),
        ("", 'proved("obviously")', ("proved", "asserted")),
        ("", 'follows(x > 0, "false")', ("inconclusive", None)),
        ("", 'inconclusive("who knows")', ("inconclusive", None)),
        ("", "1 / 0", ("inconclusive", None)),
        (
            "",
            'argument("so", [follows(x**2 >= 0, "true")], trusts=["top"])',
            ("inconclusive", None),
        ),
        ("case", 'exactly(True, "it is so here")', ("supported", "computed")),
        ("case", 'supported("it looks so")', ("supported", "computed")),
    ],
)
def test_a_claim_is_no_stronger_than_what_it_trusts(claim_file, case, lemma, above):
    path = claim_file(TOWER.format(case=case, lemma=lemma))
    together = rulings(verify.check(path))
    assert together["middle"] == together["top"] == above
    alone = verify.check(verify.runner.discovery.find(path, "top"))
    assert rulings(alone) == {"top": above}
    assert rulings(verify.fuzz(path, examples=1, out=path.parent))["top"] == above


def test_a_refutation_is_no_stronger_than_what_it_trusts(claim_file):
    path = claim_file(
        TOWER.format(case="", lemma='follows(x > 0, "false")').replace(
            'argument("x^3', 'disproof("x^3'
        )
    )
    assert rulings(verify.check(path))["middle"] == ("inconclusive", None)


def test_an_outline_falls_with_a_claim_that_it_uses(claim_file):
    text = TOWER.format(case="", lemma='follows(x > 0, "false")').replace(', trusts=["base"]', "")
    path = claim_file(text.replace('Claim("middle")', 'Claim("middle", uses=["base"])'))
    assert rulings(verify.check(path))["middle"] == ("inconclusive", None)


@pytest.mark.parametrize(
    ("other", "ruling"),
    [
        (inconclusive("out of budget"), ("inconclusive", None)),
        (supported("on a grid", span="t = 1 to 9"), ("supported", "computed")),
        (exactly(True, "it holds at 1"), ("certified", "exact")),
        (proved("obviously"), ("proved", "asserted")),
        (supported("trust me"), ("supported", "asserted")),
        (Evidence("proved", "by a tolerance", basis=Basis.COMPUTED), ("proved", "asserted")),
    ],
)
def test_a_proved_half_does_not_carry_the_other(other, ruling):
    claim = Claim("halves", "Two halves.")

    @claim.check
    def first():
        return Evidence("proved", "the first half", basis=Basis.SOLVER)

    @claim.check
    def second():
        return other

    assert rulings(verify.check(claim))["halves"] == ruling


def test_a_python_bool_is_an_error_and_an_undecided_sign_leaves_its_claim_open(claim_file):
    path = claim_file("""
        from verify.proofs.signs import nonnegative
        slip, halves = Claim("slip"), Claim("halves")
        slip.check(lambda: follows(sp.exp(x) != 1, "exp(x) is never 1"))
        @halves.check
        def first():
            return follows(x**2 >= 0, "x^2 >= 0")
        @halves.check
        def second():
            return nonnegative(10**30 - sp.log(x), sp.Interval(1, sp.oo), "log x <= 1e30")
    """)
    results = verify.check(path)
    assert rulings(results) == {"slip": (None, None), "halves": ("inconclusive", None)}
    assert (results.claims[1].checks[0].verdict, results.exit_status) == ("proved", 2)


LEMMA = """
lem = Claim("lem")
lem.check(lambda: follows(x > 0, "x > 0"))
top = Claim("top", examples=["single"], assumes=[])
"""


@pytest.mark.parametrize(
    ("finding", "ruling"),
    [
        ('at_most(1, 2, "so", rigorous=True, trusts=("lem"))', ("inconclusive", None)),
        ('at_most(1, 2, "so", rigorous=True, trusts=[lem])', ("inconclusive", None)),
        ('at_most(1, 2, "so", rigorous=True, trusts=["lemm"])', ("certified", "asserted")),
        ('at_most(1, 2, "so", rigorous=True, trusts=[3])', (None, None)),
        ('all_of(exactly(True, "so"), holds(case, "log(-t) -> 0"))', ("inconclusive", None)),
        ('holds(case, "eventually sqrt(-w[0]) <= 1")', ("inconclusive", None)),
        ('exactly(holds(case, "loss -> 1").verdict, "so")', (None, None)),
        ('exactly((v > 5 for v in [1, 2]), "so")', (None, None)),
        ('__import__("sys").exit()', (None, None)),
    ],
)
def test_a_slip_in_a_claim_file_earns_nothing(claim_file, finding, ruling):
    checks = f'top.check(lambda case: {finding})\ndef other(case): return exactly(True, "so")\n'
    path = claim_file(f"{LEMMA}{checks}top.check(other)")
    assert rulings(verify.check(path, examples=0))["top"] == ruling


def test_what_falls_with_a_used_claim_takes_its_own_users_along(claim_file):
    text = TOWER.format(case="", lemma='follows(x > 0, "false")')
    for name, used in (("middle", "base"), ("top", "middle")):
        text = text.replace(f', trusts=["{used}"]', "")
        text = text.replace(f'Claim("{name}")', f'Claim("{name}", uses=["{used}"])')
    alone = verify.check(verify.runner.discovery.find(claim_file(text), "top"))
    assert rulings(alone) == {"top": ("inconclusive", None)}


def test_a_counterexample_needs_its_lemmas_too(claim_file, tmp_path):
    check = 'top.check(lambda case: at_most(2, 1, "so", rigorous=True, trusts=["lem"]))'
    options = {"examples": 1, "max_rows": 2, "shrink_seconds": 0, "out": tmp_path}
    sound = verify.fuzz(claim_file(LEMMA.replace("x > 0", "x**2 >= 0") + check), **options)
    saved = tmp_path / "counterexamples" / sound.coverage.saved[0]
    assert verify.replay(saved).verdict == "refuted"
    broken = verify.fuzz(claim_file(LEMMA + check), **options)
    assert (broken.coverage.saved, broken.claims[1].counterexample) == ([], None)
    assert verify.replay(saved).verdict == "inconclusive"


def test_a_campaign_tries_a_proof_on_its_named_examples(claim_file, tmp_path):
    path = claim_file("""
        claim = Claim("short", examples=["77"])
        claim.check(lambda: follows(x**2 >= 0, "so"))
        @claim.step
        def here(case):
            return exactly(case.data.rows != ((77,),), "the row is not 77")
    """)
    assert verify.fuzz(path, examples=1, out=tmp_path).claims[0].verdict == "refuted"


def test_each_claim_file_gets_its_own_neighbours_as_they_stand(claim_file, tmp_path):
    def verdict(folder, value):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "helper.py").write_text(f"SO = {value}")
        text = 'import helper\nc = Claim("c")\nc.check(lambda: exactly(helper.SO == 1, "so"))'
        return verify.check(claim_file(text, f"{folder}/c.py")).claims[0].verdict

    assert [verdict("a", 1), verdict("b", 0), verdict("a", 0)] == ["certified", *["refuted"] * 2]


def test_an_assertion_is_shown_as_one(tmp_path):
    claim = Claim("obvious", "Obvious.")
    claim.check(lambda: proved("obviously"))
    results = verify.check(claim)
    verify.write_report(results, tmp_path)
    assert "asserted" in overview(results).headline
    for text in (str(results), *(p.read_text() for p in tmp_path.rglob("*obvious*.html"))):
        assert "as asserted" in text
    with pytest.raises(TypeError):
        proved("obviously", basis=Basis.KERNEL)


def test_a_proof_says_nothing_once_an_assumption_is_dropped(tmp_path):
    found = verify.fuzz("descent-lemma", examples=2, drop="step-bound", out=tmp_path)
    assert found.claims[0].verdict == "supported"


def test_a_users_claim_never_speaks_for_the_paper(claim_file):
    path = claim_file("""
        claim = Claim("main-theorem", mark="visible", examples=["single"], search=False)
        @claim.check
        def depth(case):
            return exactly(case.geometry.depth == 1, "the depth is 1")
    """)
    results = verify.check(path)
    assert results.claims[0].mark == "user"
    assert "main-theorem" in results.left_out
    assert "The main theorem" not in " ".join(overview(results).paragraphs)


def test_an_answer_is_true_only_if_it_holds(tmp_path):
    deep = Problem("1,0;1,1")
    broken = verify.conjecture("residual = O(1)", deep, out=tmp_path)
    assert not broken
    assert not verify.replay(broken.saved)
    assert not verify.conjecture("loss = O(2^(-t))", deep)
    assert verify.conjecture("loss -> 0", deep)
    assert not verify.certify(Problem("1;-1"))
    assert not verify.expand(deep, "norm^2 - w[0]^2 - w[1]^2")
    for name, expected in (("kkt-conditions", True), ("refined-limit", False)):
        results = verify.check(name, deep, profiles=False)
        assert bool(results) is bool(results.claims[0]) is expected
    assert verify.Verdict.REFUTED == "refuted"


def test_a_search_needs_its_small_datasets_decided():
    held, left = supported("it agrees"), inconclusive("no leading term")
    assert gate.of_search([held], [held, left]).verdict == "supported"
    assert gate.of_search([held, left], [held] * 50).verdict == "inconclusive"


def test_a_search_names_every_undecided_problem():
    # On one row the angle is 0, so the quotient has no value.
    answer = verify.conjecture("direction_gap^2/angle_gap -> 2", examples=8)
    assert answer.verdict == "inconclusive"
    assert Problem("1") in answer.undecided
    undecided = answer.to_json()["undecided"]
    assert len(undecided) == sum(answer.counts.values()) - answer.counts["supported"]
    assert str(answer).count("undecided: ") == len(undecided)


@pytest.mark.parametrize("edited", ["limit.py", "neighbour_of_limit.py"])
def test_resuming_notices_an_edit(claim_file, tmp_path, edited):
    claim_file("LIMIT = 0", "neighbour_of_limit.py")
    path = claim_file(
        """
        import neighbour_of_limit
        claim = Claim("limit")
        @claim.check
        def it_is_small(case):
            return holds(case, "loss -> 0")
        """,
        "limit.py",
    )
    options = {"out": tmp_path / "out", "resume": True, "max_rows": 2, "shrink_seconds": 0}
    verify.fuzz(path, examples=1, **options | {"resume": False})
    assert not verify.fuzz(path, examples=2, **options).coverage.notice
    before = (tmp_path / "out/results.json").read_bytes()
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace(" 0", " 1"))
    again = verify.fuzz(path, examples=2, **options)
    assert "afresh" in again.coverage.notice
    assert bool(again) is (edited != "limit.py")
    assert [kept.read_bytes() for kept in (tmp_path / "out").glob("results-*.json")] == [before]


def test_an_edit_stops_a_running_campaign(claim_file, tmp_path):
    path = claim_file("""
        claim = Claim("edits-itself")
        @claim.check
        def it_looks_fine(case):
            with open(__file__, "a") as file:
                file.write("# An edit.")
            return supported("it does")
    """)
    with pytest.raises(verify.InputError, match="edited while"):
        verify.fuzz(path, examples=1, max_rows=2, out=tmp_path)
    assert json.loads((tmp_path / "results.json").read_text())["coverage"]["problems"] == 0


@pytest.mark.parametrize(
    "problem",
    [
        Problem("1,0;0,2", step="1/4", optimizer=Optimizer("heavy-ball", "1/2")),
        Problem(verify.Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], "abc")),
        Problem("-1,2", "exp", init="-1,0", optimizer=Optimizer("sgd", "1/3", "1/7", 5)),
    ],
    ids=["heavy-ball", "multiclass", "every-setting"],
)
def test_a_counterexample_pasted_back_is_the_same_problem(problem, capsys, monkeypatch):
    seen = []
    answer = Conjecture("", verify.Verdict.SUPPORTED, "")
    monkeypatch.setattr(verify, "conjecture", lambda problem, **_: seen.append(problem) or answer)
    assert run(["conjecture", "loss -> 0", "--json", *shlex.split(str(record_of(problem)))]) == 0
    assert (seen, json.loads(capsys.readouterr().out)["undecided"]) == ([problem], [])


def test_the_constants_know_the_momentum():
    case = Case(Problem("1,0;0,2", step="1/4", optimizer=Optimizer("heavy-ball", "1/2")))
    # η/(1 − β) = 1/2 and α = (1, 1/4), so w̃ = (log(1/2), log(2)/2).
    assert list(map(float, case.constants.w_tilde)) == pytest.approx([-0.693147181, 0.346573590])
