"""The command on a dataset's page states the same problem, and no folder of this machine."""

import json
import shlex

import verify
from verify.cli import run
from verify.problems import options_of


def test_a_page_repeats_every_option_with_relative_paths(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (points := tmp_path / "data/x.csv").write_text("id,a\n1,2.004\n2,NA\n3,-1\n")
    (labels := tmp_path / "y.txt").write_text("yes\nyes\nno\n")
    others = ["--keep", "id", "--drop-incomplete", "--round", "2"]
    words = [str(points), "--labels", str(labels), *others]
    assert run(["analyze", *words, "--out", "page", "--json"]) == 0
    # The rows are (1, 2) and (−3, 1), and this has margin 1 on both.
    assert json.loads(capsys.readouterr().out)["levels"][0]["w_hat"] == ["-1/7", "4/7"]
    stored = (tmp_path / "page/results.json").read_text()
    (record,) = json.loads(stored)["datasets"]
    assert shlex.split(record["options"]) == ["data/x.csv", "--labels", "y.txt", *others]
    assert "x.csv: left out 1 of 3 rows" in stored
    assert str(tmp_path) not in stored


def test_a_dataset_knows_its_positive_class_and_intercept():
    points, labels = [[1], [2], [4]], ["b", "a", "c"]
    data = verify.load(points, labels=labels, classes="c,a", intercept=True)
    assert (data.positive_class, data.has_intercept) == ("a", True)
    data = verify.load(points, labels=labels, multiclass=True)
    assert (data.positive_class, data.has_intercept) == ("", False)
    iris = verify.load("iris", intercept=True)
    assert (iris.positive_class, iris.has_intercept) == ("versicolor", True)
    assert options_of(verify.Problem(iris))[:2] == ["iris", "--intercept"]
