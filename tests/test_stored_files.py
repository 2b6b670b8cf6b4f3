"""A file of each released format. Users keep such files, so none of these may ever be changed."""

import json
from pathlib import Path

import pytest

from verify.cli import run

STORED = Path(__file__).parent / "stored"


def within(old, new):
    """Whether everything in the old JSON is still in the new, which may have more keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("name", ["results-1.json", "campaign-1.json"])
def test_results_open_whole(name, tmp_path):
    assert run(["report", str(STORED / name), "--out", str(tmp_path)]) == 0
    assert (tmp_path / "index.html").exists()
    old, new = (json.loads(path.read_text()) for path in (STORED / name, tmp_path / "results.json"))
    assert within(old, new)


@pytest.mark.parametrize("name", ["counterexample-1.json", "conjecture-1.json"])
def test_counterexamples_still_refute(name, capsys):
    assert run(["replay", str(STORED / name), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["verdict"] == "refuted"
