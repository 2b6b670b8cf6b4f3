"""The command on a dataset's page states the same problem, and no folder of this machine."""

import json
import shlex

import pytest

import verify
from verify.cli import run
from verify.problems import options_of


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    return tmp_path


def test_a_page_gives_relative_paths(folder):
    (folder / "data/x.csv").write_text("id,a\n1,2\n2,-1\n")
    (folder / "y.txt").write_text("yes\nno\n")
    words = [str(folder / "data/x.csv"), "--labels", str(folder / "y.txt"), "--intercept"]
    assert run(["analyze", *words, "--out", "page"]) == 0
    stored = (folder / "page/results.json").read_text()
    (record,) = json.loads(stored)["datasets"]
    assert shlex.split(record["options"]) == ["data/x.csv", "--labels", "y.txt", "--intercept"]
    assert "x.csv: dropped column 1" in stored
    assert str(folder) not in stored


def test_a_dataset_knows_its_positive_class_and_intercept():
    points, labels = [[1], [2], [4]], ["b", "a", "c"]
    data = verify.load(points, labels=labels, classes="c,a", intercept=True)
    assert (data.positive_class, data.has_intercept) == ("a", True)
    data = verify.load(points, labels=labels, multiclass=True)
    assert (data.positive_class, data.has_intercept) == ("", False)
    iris = verify.load("iris", intercept=True)
    assert (iris.positive_class, iris.has_intercept) == ("versicolor", True)
    assert options_of(verify.Problem(iris))[:2] == ["iris", "--intercept"]
