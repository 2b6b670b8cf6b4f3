"""A stored campaign or counterexample is tied to the files that it was made from."""

import shlex
import shutil
from pathlib import Path

import pytest

import verify
from verify import Verdict
from verify.cli import run
from verify.commands.report import read_results
from verify.runner import discovery
from verify.runner.fingerprint import fingerprint

RULE = Path(__file__).parents[2] / "examples" / "nesterov_rule.py"

CLAIM = '''"""A demo."""
from pathlib import Path
import numpy as np
from hypothesis import strategies as st
import verify
from verify.claims import *

HERE = Path(__file__).parent
{top}
claim = Claim("{name}", assumes=[{assumes}], search=st.sampled_from({rows}))

@claim.check
def finding(case):
    {body}
    return exactly(case.geometry.depth == 1, "the depth is 1")
'''


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("a,b,label\n1,0,1\n0,-2,-1\n")
    Path("helper.py").write_text("")
    Path("rule.py").write_text(RULE.read_text() + "\nimport helper\n")


def claim_file(name="demo", top="", body="pass", assumes="separable", rows=("1", "2")):
    text = CLAIM.format(name=name, top=top, body=body, assumes=assumes, rows=rows)
    Path(f"{name}.py").write_text(text)
    return f"{name}.py"


def edit(name):
    more = "# Edited.\n" if name.endswith(".py") else "3,0,1\n"
    Path(name).write_text(Path(name).read_text() + more)


@pytest.mark.parametrize(
    ("place", "line", "name", "is_noticed"),
    [
        ("top", 'DATA = HERE / "d.csv"; verify.load(DATA)', "d.csv", True),
        ("top", 'np.loadtxt(HERE / "d.csv", delimiter=",", skiprows=1)', "d.csv", True),
        ("body", 'verify.load("d.csv")', "d.csv", True),
        ("top", 'verify.load_rule(f"{HERE}/rule.py:Nesterov")', "rule.py", True),
        ("top", 'verify.load_rule(f"{HERE}/rule.py:Nesterov")', "helper.py", True),
        ("body", 'verify.load_rule("rule.py:Nesterov")', "helper.py", True),
        ("body", 'open("d.csv", "a").write("a log")', "d.csv", False),
    ],
)
def test_the_fingerprint_covers_what_a_claim_reads(place, line, name, is_noticed):
    path = claim_file(**{place: line})
    before = fingerprint(discovery.select(path)[0])
    edit(name)
    assert (fingerprint(discovery.select(path)[0]) != before) == is_noticed


def test_a_campaign_begins_afresh_on_changed_data():
    path = claim_file(top='DATA = HERE / "d.csv"', rows="[verify.load(DATA)]")
    first = verify.fuzz(path, examples=1)
    assert first.claims[0].verdict is Verdict.CERTIFIED
    Path("d.csv").write_text("a,b,label\n1,0,1\n-1,-1,-1\n")
    again = verify.fuzz(path, examples=1, resume=True, shrink_seconds=0)
    assert again.claims[0].verdict is Verdict.REFUTED
    (kept,) = Path("reports").glob("results-*.json")
    assert read_results(kept) == first
    assert kept.name in again.coverage.notice


def test_replay_notices_an_edited_rule_but_not_a_moved_one(tmp_path):
    problem = verify.Problem("1,0;1,1", optimizer=verify.load_rule("rule.py:Nesterov"))
    found = verify.check(claim_file(), problem, out="out")
    saved = Path("out", found.claims[0].saved)
    shutil.copytree(tmp_path, moved := tmp_path / "moved")
    edit("rule.py")
    assert "has been edited" in verify.replay(saved).notices[0]
    assert verify.replay(moved / saved).notices == ()


def test_an_edited_script_stays():
    path, problem = claim_file(), verify.Problem("1,0;1,1")
    saved = Path("out", verify.check(path, problem, out="out").claims[0].saved)
    script = saved.with_suffix(".py").read_text()
    saved.with_suffix(".py").write_text("# Mine.")
    again = Path("out", verify.check(path, problem, out="out").claims[0].saved)
    assert saved.with_suffix(".py").read_text() == "# Mine."
    assert again.with_suffix(".py").read_text() == script


def test_a_dropped_assumptions_counterexample_has_its_file_and_its_command():
    rows = ("1", "2", "1,0;1,1")
    paths = claim_file("a", rows=rows), claim_file("b", assumes="separable, depth_one", rows=rows)
    for claim in (found := verify.fuzz(paths, drop="depth-one", shrink_seconds=0)).claims:
        again = verify.replay(Path("reports", claim.saved))
        assert again.verdict is Verdict.REFUTED
        assert again.dropped == (("depth-one",) if claim.id == "b" else ())
    assert run([*shlex.split(found.claims[0].command)[1:], "--fresh"]) == 1
    assert read_results("reports-2").claims == found.claims


def test_a_claims_own_command_drops_only_what_it_assumes():
    paths = claim_file("a"), claim_file("b", assumes="separable, depth_one")
    Path("b.py").write_text(
        Path("b.py").read_text().replace("st.sampled_from(('1', '2'))", "False")
    )
    first, second = verify.fuzz(paths, drop="depth-one", examples=1).claims
    assert ("--drop" in first.command, "--drop depth-one" in second.command) == (False, True)
