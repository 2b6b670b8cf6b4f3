"""No command replaces an input, a user's file or another run's work."""

import errno
import json
import os
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import verify
from verify.cli import run
from verify.commands.report import read_results
from verify.errors import InputError
from verify.files import locked, write_over
from verify.runner.cluster import ClusterLost

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored"

CLAIM = '''"""A demo."""
import os, signal
from hypothesis import strategies as st
from verify.claims import *

claim = Claim("{name}", assumes=[separable], examples=["1,0;0,2"], search=False)

@claim.check
def finding(case):
    {body}
    return exactly(case.geometry.depth == 1, "the depth is 1")
'''
CERTIFY = "certify --rows 1;-1 --from 1e6"
COMPARE = "compare --rows 1,3 --optimizers sign --at 5"
FOLDER_WRITERS = [
    "check trap.py",
    "fuzz trap.py",
    "analyze --rows 1",
    f"report {STORED / 'results-1.json'}",
]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("x,y,label\n1,0,1\n0,-2,-1\n")
    claim_file("one")
    claim_file("two")
    claim_file("trap", "open('the work began', 'w').close()")


def claim_file(name, body="pass"):
    Path(f"{name}.py").write_text(CLAIM.format(name=name, body=body))


def verify_(command):
    return run(command.split())


def contents(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def refused(command, capsys):
    """The message, once it is known that the command changed no file."""
    before = contents()
    assert verify_(command) == 2
    assert contents() == before
    return capsys.readouterr().err


def offered(capsys):
    """The words of the command that a note offered."""
    (note,) = (line for line in capsys.readouterr().err.splitlines() if "are kept" in line)
    return shlex.split(note.partition(": verify ")[2])


@pytest.mark.parametrize("name", ["d.csv", "./sub/../d.csv", "soft.json", "hard.json"])
def test_a_certificate_never_replaces_its_data(name, capsys):
    os.mkdir("sub")
    os.symlink("d.csv", "soft.json")
    os.link("d.csv", "hard.json")
    assert "is an input" in refused(f"certify d.csv --out {name}", capsys)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("certify x.npy --labels y.npy --out y.npy", "y.npy"),
        ("compare w.csv --signed --weights weight --out link.svg", "w.csv"),
        ("compare --rows 1 --rule rule.py:Nesterov --out link.svg", "rule.py"),
        ("compare --rows 1 --log log.csv --out link.svg", "log.csv"),
    ],
)
def test_no_other_input_is_replaced(command, name, capsys):
    np.save("x.npy", [[1.0], [-2.0]])
    np.save("y.npy", [1, -1])
    Path("w.csv").write_text("x,weight\n1,3\n5,2\n")
    Path("log.csv").write_text("0,0\n1,0.5\n")
    shutil.copy(ROOT / "examples" / "nesterov_rule.py", "rule.py")
    os.symlink(name, "link.svg")
    assert "is an input" in refused(command, capsys)


def test_a_report_never_replaces_a_file_of_its_own_that_became_an_input(capsys):
    assert verify_(f"report {STORED / 'results-1.json'} --out r") == 0
    plot = min(Path("r/plots").glob("*.csv"))
    command = f"check trap.py --data {plot} --signed --ignore curve --out r"
    assert f"{plot} is an input" in refused(command, capsys)


@pytest.mark.parametrize("command", FOLDER_WRITERS)
@pytest.mark.parametrize("name", ["results.json", "index.html", "summary.md"])
def test_a_users_file_is_refused_before_the_work_starts(command, name, capsys):
    os.mkdir("mine")
    Path("mine", name).write_text('{"accuracy": 0.9}')
    message = refused(f"{command} --out mine", capsys)
    assert name in message
    assert "--fresh" in message


def test_the_python_api_refuses_too():
    Path("results.json").write_text("[1]")
    before, problem = contents(), verify.Problem("1;-1")
    for write in (
        lambda: verify.certify(problem, "1e6", out="d.csv"),
        lambda: verify.certify(problem, "1e6").certificate.save("d.csv"),
        lambda: verify.fuzz("trap.py", out="."),
        lambda: verify.write_report(read_results(STORED / "results-1.json"), "."),
    ):
        with pytest.raises(InputError, match="left as it is"):
            write()
    assert contents() == before


@pytest.mark.parametrize(
    ("command", "other", "name"),
    [(CERTIFY, "1;-2", "a.json"), (COMPARE, "1,2", "a.svg"), (COMPARE, "1,2", "folder")],
)
def test_an_earlier_output_is_kept(command, other, name, capsys):
    verify_(f"{command} --out {name}")
    first = contents()
    verify_(f"{command} --out {name}")
    assert contents() == first
    verify_(f"{command} --rows {other} --out {name}")
    assert set(first.values()) < set(contents().values())
    assert "is kept as" in capsys.readouterr().err


def test_an_edited_certificate_is_kept_too():
    verify_(f"{CERTIFY} --out a.json")
    edited = json.dumps(json.loads(Path("a.json").read_text()) | {"gordan": ["1", "0"]})
    Path("a.json").write_text(edited)
    assert verify_("recheck a.json") == 1
    assert verify_(f"{CERTIFY} --out a.json") == 3
    assert verify_("recheck a.json") == 0
    assert [kept.read_text() for kept in Path().glob("a-*.json")] == [edited]


def test_the_offered_command_brings_the_earlier_pages_back(capsys):
    shutil.copytree(ROOT / "reports", "reports", ignore=shutil.ignore_patterns("[!Rr]*", "resu*"))
    clone = contents("reports")
    claim_file("two", 'return exactly(False, "no")')
    assert verify_("check one.py two.py") == 1
    first = contents("reports")
    assert verify_("check one.py") == 0
    words = offered(capsys)
    assert clone.items() <= contents("reports").items()
    assert run(words) == 0
    folder = Path(words[words.index("--out") + 1])
    pages = {name: text for name, text in first.items() if name.endswith(".html")}
    assert pages.keys() <= contents(folder).keys()
    assert read_results(folder).claims == read_results(words[1]).claims
    assert verify_(f"replay {folder / read_results(folder).claims[1].saved}") == 1


def test_a_stopped_campaign_outlives_another_and_goes_on(capsys):
    def stop(done, total, what):
        if done == 2 and what.startswith("problems,"):
            signal.raise_signal(signal.SIGINT)

    own = "search=st.integers(1, 9).map(str)"
    Path("many.py").write_text(Path("one.py").read_text().replace("search=False", own))
    stopped = verify.fuzz("many.py", progress=stop).coverage
    assert not stopped.complete
    assert verify_("check two.py") == 0
    words = offered(capsys)
    assert run(words) == 0
    folder = words[words.index("--out") + 1]
    assert read_results(folder).coverage == stopped
    assert verify_(f"fuzz many.py --examples {stopped.problems + 1} --out {folder} --resume") == 0
    resumed = read_results(folder).coverage
    assert (resumed.problems, resumed.notice) == (stopped.problems + 1, "")


def test_a_released_campaign_is_kept_when_its_folder_is_used(capsys):
    os.mkdir("reports")
    shutil.copy(STORED / "campaign-1.json", "reports/results.json")
    assert verify_("report reports") == 0
    assert verify_("check one.py") == 0
    assert Path(offered(capsys)[1]).read_bytes() == (STORED / "campaign-1.json").read_bytes()


@pytest.mark.parametrize("command", FOLDER_WRITERS)
def test_a_second_writer_is_refused(command, capsys):
    with locked(Path("busy")):
        assert "another run is writing to busy" in refused(f"{command} --out busy", capsys)


def test_what_leaves_the_results_alone_may_share_their_folder():
    claim_file("two", 'return exactly(False, "no")')
    with locked(Path("busy")):
        assert verify_(f"{COMPARE} --out busy") == 0
        assert verify_("conjecture loss->1 --rows 1 --out busy") == 1
        assert verify.check("two.py", out="busy").exit_status == 1
    assert len(list(Path("busy").rglob("*.json"))) == 3


def test_outputs_that_are_written_at_once_are_all_kept():
    def slowly(_):
        time.sleep(0.02)  # The others then come between its look and its write.
        return True

    Path("out.txt").write_bytes(b"first")
    wanted = {b"a", b"b", b"c", b"d"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: write_over({Path("out.txt"): text}, slowly, ""), wanted))
    assert {path.read_bytes() for path in Path().glob("out*")} == {b"first", *wanted}


def test_a_killed_writer_leaves_no_lock(capsys):
    holding = "from verify.files import *\nwith locked(Path('busy')): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as writer:
        writer.stdout.readline()
        assert "another run" in refused("check one.py --out busy", capsys)
        writer.kill()
    assert verify_("check one.py --out busy") == 0


WRITTEN = [(CERTIFY, "a.json", b"{"), (COMPARE, "a.svg", b"<svg")]


@pytest.mark.parametrize(("command", "name", "start"), WRITTEN)
def test_a_link_is_written_through_and_a_mode_kept(command, name, start):
    Path("private").touch(0o600)
    os.symlink("private", name)
    verify_(f"{command} --out {name}")
    assert Path(name).is_symlink()
    assert Path("private").read_bytes().startswith(start)
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o600


@pytest.mark.parametrize(("command", "name", "start"), WRITTEN)
def test_a_pipe_is_written_to(command, name, start):
    os.mkfifo(name)
    with open("got", "wb") as got, subprocess.Popen(["cat", name], stdout=got) as reader:
        try:
            verify_(f"{command} --out {name}")
            reader.wait(10)
        finally:
            reader.kill()
    assert Path(name).is_fifo()
    assert Path("got").read_bytes().startswith(start)


def test_a_folder_behind_a_link_keeps_its_modes():
    os.symlink("far/away", "out")
    assert verify_("check one.py --out out") == 0
    os.chmod("out/results.json", 0o600)
    assert verify_("check two.py --out out") == 0
    modes = [stat.S_IMODE(path.stat().st_mode) for path in Path("far/away").glob("results*")]
    assert modes == [0o600, 0o600]


def test_a_full_disk_leaves_the_earlier_results(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert verify_("check one.py") == 0
    before = contents()
    monkeypatch.setattr(os, "replace", full)
    assert verify_("check two.py") == 74
    assert contents() == before


def test_ctrl_c_saves_the_claims_that_had_finished(capsys):
    claim_file("two", "signal.raise_signal(signal.SIGINT)")
    Path("late.py").write_text(
        'from verify.claims import *\nclaim = Claim("late", uses=["two"])\n'
        '@claim.check\ndef follows_from_two():\n    return proved("so", trusts=["two"])\n'
    )
    assert verify_("check late.py one.py two.py trap.py --jobs 1") == 130
    saved = json.loads(Path("reports/results.json").read_text())
    assert [claim["id"] for claim in saved["claims"]] == ["one"]
    assert saved["unfinished"] == ["late", "two", "trap"]
    assert Path("reports/claims/one.html").exists()
    assert not Path("the work began").exists()


def test_ctrl_c_before_any_claim_has_finished_leaves_the_report():
    assert verify_("check one.py") == 0
    claim_file("two", "signal.raise_signal(signal.SIGINT)")
    before = contents()
    assert verify_("check two.py one.py --jobs 1") == 130
    assert contents() == before


def test_ctrl_c_saves_what_other_processes_had_finished():
    def stop(done, total, what):
        if done == total - 1:
            raise KeyboardInterrupt

    rows = [str(number) for number in range(1, 13)]
    Path("two.py").write_text(Path("two.py").read_text().replace('["1,0;0,2"]', str(rows)))
    with pytest.raises(KeyboardInterrupt, match="claims had finished"):
        verify.check(["two.py", "one.py"], jobs=2, progress=stop, out="r", pages=True)
    saved = read_results("r")
    assert saved.unfinished == ["two"]
    assert saved.claims == verify.check(["two.py", "one.py"]).claims[1:]


def test_ctrl_c_keeps_the_runs_of_a_comparison():
    def stop(done, total, what):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="1 of 2 runs had finished"):
        verify.compare(verify.Problem("1,3"), ["sign", "adam"], at=5, out="r", progress=stop)
    (run,) = json.loads(Path("r/compare.json").read_text())["optimizers"]
    assert run["name"] == "sign"


def test_a_conjecture_needs_its_folder_only_for_a_counterexample():
    Path("file").touch()
    assert verify.conjecture("loss -> 0", verify.Problem("1"), out="file").verdict.holds
    with pytest.raises(verify.InputError, match=r"cannot write.*fails on.*--rows"):
        verify.conjecture("loss -> 1", verify.Problem("1"), out="file")


def test_ctrl_c_keeps_a_conjectures_counterexample(monkeypatch):
    def perturbed(*_):
        yield signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("verify.runner.conjectures.perturbed", perturbed)
    with pytest.raises(KeyboardInterrupt, match="had failed on --rows=1 "):
        verify.conjecture("loss -> 1", verify.Problem("1"), out="r")
    (saved,) = Path("r/counterexamples").glob("*.json")
    assert verify.replay(saved).verdict.fails


def test_a_campaign_with_no_answer_is_inconclusive(monkeypatch):
    def lost(*_):
        raise ClusterLost("It has gone.")

    Path("many.py").write_text(Path("one.py").read_text().replace("search=False", "search=True"))
    monkeypatch.setattr("verify.runner.pool.Pool.submit", lost)
    (claim,) = verify.fuzz("many.py").claims
    assert (claim.verdict, claim.status, claim.cases) == ("inconclusive", 3, 0)


def test_a_note_is_printed_once(capsys, caplog):
    assert verify_("check one.py") == verify_("check two.py") == 0
    assert offered(capsys)
    assert "are kept" not in caplog.text


def test_a_users_start_file_stays(capsys):
    start = np.linspace(0.1, 0.2, 40)
    np.save("log.npy", [[0, *start], [1, *(start + 1 / (1 + np.exp(start.sum())))]])
    Path("start.txt").write_text("mine")
    verify_(f"compare --rows {','.join('1' * 40)} --step 1 --log log.npy --out .")
    assert Path("start.txt").read_text() == "mine"
    assert Path("start-2.txt").exists()
    assert "start-2.txt" in capsys.readouterr().out
