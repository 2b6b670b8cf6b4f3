"""Each command on a page, pasted as it stands, gives what the page says and changes no file."""

import html
import re
import shlex
from pathlib import Path

import pytest

from verify import Problem, check
from verify.claims import Claim, exactly
from verify.cli import run
from verify.commands.report import read_results

SHALLOW = """
from verify.claims import Assumption, Claim, exactly

flat = Assumption("flat", "The depth is 1.", lambda case: case.geometry.depth == 1)
claim = Claim("shallow", "The depth is 1.", examples=["generic"], assumes=[flat])

@claim.check
def depth_is_one(case):
    return exactly(case.geometry.depth == 1, "the depth is 1")
"""
DEEP = """
from verify.claims import Claim, exactly

claim = Claim("deep", "All data is degenerate.", examples=["generic"], uses=["shallow"])

@claim.check
def depth_is_above_one(case):
    return exactly(case.geometry.depth > 1, "the depth is above 1")
"""
DATA = "'{here}/my data.csv' --label kind --classes q,p --intercept --init=-1,0 --loss sigmoid"
RUNS = {
    "named examples": ("check kkt-conditions --examples 2 --seed 3", ["check"]),
    "a later result": ("check multiclass-genericity --collection later --examples 0", ["check"]),
    "data with options": (f"check kkt-conditions --data {DATA}", ["check", "analyze"]),
    "claim files": ("check deep.py 'a b.py' --examples 0", ["replay", "check"]),
    "a campaign": ("fuzz kkt-conditions --examples 2 --max-rows 2 --seed 1", ["fuzz"]),
    "a variant": (
        "fuzz 'a b.py' --drop flat --where degenerate --max-rows 2 --shrink-seconds 0",
        ["replay", "fuzz"],
    ),
    "a dataset": ("analyze --rows 1 --step 1/2", ["analyze", "certify"]),
}


def commands_on(folder):
    """Whatever a page offers that begins with the tool's name and one more word."""
    text = "".join(page.read_text() for page in sorted(folder.rglob("*.html")))
    found = re.findall(r"<(?:pre|code)[^>]*>(verify [^<]*)<", text)
    return list(dict.fromkeys(map(html.unescape, found)))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("kind", RUNS)
def test_a_pasted_command_reproduces_its_page_and_changes_nothing(
    kind, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VERIFY_COQC", "no-coq")
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    Path("a b.py").write_text(SHALLOW)
    Path("deep.py").write_text(DEEP)
    Path("my data.csv").write_text("a,kind\n1,p\n3,q\n4,q\n9,r\n")
    typed, expected = RUNS[kind]
    status = run([*shlex.split(typed.format(here=tmp_path)), "--out", "reports"])
    first, commands = read_results("reports"), commands_on(Path("reports"))
    assert [command.split()[1] for command in commands] == expected

    for command in commands:
        assert str(tmp_path) not in command
        before = contents(tmp_path)
        capsys.readouterr()
        again = run(shlex.split(command)[1:])
        printed, after = capsys.readouterr().out, contents(tmp_path)
        assert {path: after.get(path) for path in before} == before
        written = [
            read_results(path) for path in after.keys() - before if path.name == "results.json"
        ]
        match command.split()[1]:
            case "check" | "fuzz":
                assert (again, written[0].claims) == (status, first.claims)
            case "analyze":
                assert (again, written[0].datasets) == (0, first.datasets)
            case "replay":
                assert (again, written) == (1, [])
                assert first.claims[0].summary.partition(": ")[2] in " ".join(printed.split())
            case "certify":
                proof = first.datasets[0].certificate
                assert (again, written) == (0, [])
                assert all(line in printed for line in (f"t ≥ {proof.start}:", *proof.rates))


def test_a_claim_that_no_file_holds_gets_no_command():
    claim = Claim("typed", "The depth is 1.", examples=["generic"], search=False)
    claim.check(lambda case: exactly(case.geometry.depth == 1, "the depth is 1"))
    assert check(claim).claims[0].command == ""
    assert check(claim, Problem("1"), profiles=False).claims[0].command == ""
