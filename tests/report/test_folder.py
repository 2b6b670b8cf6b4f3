"""Writing a report over another one, and ``verify report``."""

import json

import pytest

from verify.cli import run
from verify.commands import report
from verify.commands.report import read_results, write_report
from verify.errors import InputError
from verify.records.results import Results
from verify.report.folder import MANIFEST


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_new_report_leaves_only_the_results_of_the_old_one(awkward, claim, tmp_path):
    small = Results(claims=[claim("a")])
    write_report(awkward, tmp_path / "used")
    write_report(small, tmp_path / "used")
    write_report(small, tmp_path / "fresh")
    (kept,) = (tmp_path / "used").glob("results-*.json")
    assert read_results(kept).claims == awkward.claims
    kept.unlink()
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")
    assert not (tmp_path / "used" / "plots").exists()


def test_a_users_files_survive(claim, tmp_path):
    write_report(Results(claims=[claim("old")]), tmp_path)
    own = ["claims/notes.html", "claims/old.html", "counterexamples/x.json", "summary.md"]
    own += ["claims/new.html"]
    for name in own:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    write_report(Results(claims=[claim("new")]), tmp_path)
    kept = {name for name, content in contents(tmp_path).items() if content == b"mine"}
    assert kept == {*own[:3], "summary.md.1.bak", "claims/new.html.1.bak"}


def test_a_copy_without_its_manifest_takes_a_new_report_and_loses_nothing(claim, tmp_path):
    write_report(Results(claims=[claim("a")]), tmp_path)
    (tmp_path / MANIFEST).unlink()
    before = contents(tmp_path)
    write_report(Results(claims=[claim("b")]), tmp_path)
    assert (tmp_path / "claims" / "b.html").exists()
    assert set(before.values()) <= set(contents(tmp_path).values())


def test_the_same_findings_are_kept_once(claim, tmp_path):
    for number, name in enumerate("aabab"):
        write_report(Results(claims=[claim(name)], created=f"day {number}"), tmp_path)
    kept = [read_results(path).claims[0].id for path in tmp_path.glob("results-*.json")]
    assert sorted(kept) == ["a", "b"]


def test_a_manifest_reaches_nothing_outside_its_folder(claim, tmp_path):
    write_report(Results(claims=[claim("a")]), tmp_path / "one")
    listed = json.loads((tmp_path / "one" / MANIFEST).read_text())["files"]
    (tmp_path / "two").mkdir()
    foreign = {"schema": 1, "files": {"../one/index.html": listed["index.html"]}}
    (tmp_path / "two" / MANIFEST).write_text(json.dumps(foreign))
    write_report(Results(claims=[]), tmp_path / "two")
    assert (tmp_path / "one" / "index.html").exists()


def test_results_are_kept_if_drawing_is_interrupted(claim, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    write_report(Results(claims=[claim("old")]), tmp_path)
    monkeypatch.setattr(report, "render", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_report(Results(claims=[claim("new")]), tmp_path)
    assert read_results(tmp_path).claims[0].id == "new"
    (kept,) = tmp_path.glob("results-*.json")
    assert contents(tmp_path).keys() == {"results.json", kept.name, MANIFEST}


def test_ids_that_differ_only_in_case_get_a_page_each(claim, tmp_path):
    write_report(Results(claims=[claim("a.b"), claim("A.b"), claim("../a/b")]), tmp_path)
    assert len({name.lower() for name in contents(tmp_path) if name.startswith("claims/")}) == 3


def test_a_folder_that_cannot_be_written_is_bad_input(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="cannot write"):
        write_report(Results(claims=[]), tmp_path / "file" / "out")


def test_the_command_rebuilds_the_same_report_from_the_json_alone(awkward, tmp_path, capsys):
    first, second = tmp_path / "first", tmp_path / "second"
    write_report(awkward, first)
    assert run(["report", str(first / "results.json"), "--out", str(second), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["index"] == str(second / "index.html")
    assert contents(first) == contents(second)


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 1}', '{"schema": 99, "claims": []}'])
def test_the_command_refuses_a_file_that_is_not_results(text, tmp_path, capsys):
    (tmp_path / "x.json").write_text(text)
    assert run(["report", str(tmp_path / "x.json")]) == 2
    assert "x.json" in capsys.readouterr().err
    assert contents(tmp_path).keys() == {"x.json"}
