"""Reports as the commands write them."""

import json
import shlex

from verify import check
from verify.cli import run
from verify.commands.report import read_results
from verify.records.results import Results

FALSE_CLAIM = """
from verify.claims import Claim, exactly

claim = Claim("deep", "All data is degenerate.", examples=["generic"], search=False)

@claim.check
def depth_is_above_one(case):
    return exactly(case.geometry.depth > 1, "the depth is above 1")
"""


def test_the_command_on_a_claims_page_reproduces_its_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deep.py").write_text(FALSE_CLAIM)
    (tmp_path / "my data.csv").write_text("id,a,b,kind\n1,1,0,p\n2,3,1,q\n3,4,4,q\n4,9,9,r\n")
    data = ["--data", "my data.csv", "--label", "kind", "--classes", "p,q", "--ignore", "id"]
    words = [*data, "--intercept", "--init=-1,0,0", "--step", "1/50"]
    assert run(["check", "deep.py", *words, "--jobs", "2", "--out", "first"]) == 1
    first = read_results("first")
    assert len(list((tmp_path / "first" / "counterexamples").glob("deep-*.json"))) == 1

    assert run([*shlex.split(first.claims[0].command)[1:], "--jobs", "1", "--out", "again"]) == 1
    again = read_results("again")
    assert (again.claims, again.datasets) == (first.claims, first.datasets)
    assert first.datasets[0].coordinates == ["a", "b", "intercept"]


def test_a_few_claims_without_data_get_no_dataset_page(tmp_path):
    (tmp_path / "deep.py").write_text(FALSE_CLAIM)
    assert check(tmp_path / "deep.py").datasets == []


def test_analyze_prints_the_onset_that_its_page_shows(tmp_path, capsys):
    assert run(["analyze", "depth-2", "--onset", "--out", str(tmp_path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["onset"]
    assert printed == json.loads((tmp_path / "results.json").read_text())["datasets"][0]["onset"]
    assert "within 1° of the SVM" in (tmp_path / "index.html").read_text()


def test_an_onset_out_of_reach_is_inconclusive(capsys):
    assert run(["analyze", "generic", "--onset", "--optimizer", "adam"]) == 3
    assert "no onset" in capsys.readouterr().out


def test_a_notebook_gets_the_statement_but_no_tags(claim):
    shown = Results(claims=[claim("a|b", statement="$x<y$ <img src=x> ![i](j)")])._repr_markdown_()
    assert "| a\\|b | supported on 3 problems |" in shown
    assert "$x< y$ < img src=x> ! [i](j)" in shown
