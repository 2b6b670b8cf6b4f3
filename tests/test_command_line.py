"""What all commands share: exit statuses, JSON, and errors without tracebacks."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify.cli import cli, run

DATA = Path(__file__).parent / "data"


@pytest.fixture
def answer(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ask(*arguments):
        status = run([*map(str, arguments), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return ask


def test_help_loads_no_numerical_library():
    script = (
        "import sys\nfrom verify.cli import cli, run\n"
        "assert not any(run([*words, '--help']) for words in [[], *zip(cli.commands)])\n"
        "assert not {'flint', 'mpmath', 'numpy', 'sympy', 'hypothesis'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert all(name in printed for name in cli.commands)


def test_every_public_name_loads():
    assert all(callable(getattr(verify, name)) for name in verify.__all__)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "no-such-claim"],
        ["check", "missing.py"],
        ["check", "--loss", "exp"],
        ["check", "rate-loss", "--data", "missing.csv"],
        ["check", "--out", DATA / "wine_0_1.csv" / "pages"],
        ["fuzz", "rate-loss", "--examples", "0"],
        ["fuzz", "rate-loss", "--minutes", "nan"],
        ["fuzz", "rate-loss", "--resume"],
        ["conjecture", "loss = O("],
        ["conjecture", "__import__('os') = O(1)"],
        ["replay", DATA / "wine_0_1.csv"],
        ["report", DATA / "wine_0_1.csv"],
        ["no-such-command"],
    ],
    ids=lambda arguments: " ".join(Path(word).name for word in arguments),
)
def test_bad_input_exits_2_with_a_message(answer, arguments):
    status, printed = answer(*arguments)
    assert (status, printed["schema"]) == (2, 1)
    assert printed["error"]


def test_a_file_from_a_later_release_is_refused(answer, tmp_path):
    (tmp_path / "new.json").write_text('{"schema": 2}')
    for command in ("replay", "report"):
        status, printed = answer(command, "new.json")
        assert status == 2
        assert "version 2" in printed["error"]


def test_the_headline_claims_hold_on_real_data(answer):
    claims = ["main-theorem", "bounded-residual", "refined-limit", "rate-direction", "rate-margin"]
    status, printed = answer("check", *claims, "--data", DATA / "wine_0_1.csv", "--intercept")
    verdicts = {claim["id"]: claim["verdict"] for claim in printed["claims"]}
    assert status == 0
    assert verdicts == dict.fromkeys(claims, "supported") | {"refined-limit": "inapplicable"}


def test_no_claim_applies_to_data_that_is_not_separable(answer):
    data = DATA / "iris_versicolor_virginica.csv"
    status, printed = answer("check", "--data", data, "--intercept")
    assert status == 3
    assert {claim["verdict"] for claim in printed["claims"]} == {"inapplicable"}
    assert len(printed["gordan"]) == 100


def test_dropping_depth_one_shrinks_to_two_rows(answer, tmp_path):
    status, printed = answer("fuzz", "bounded-residual", "--drop", "depth-one")
    assert (status, printed["claims"][0]["verdict"]) == (1, "refuted")
    assert printed["claims"][0]["counterexample"]["rows"] == [["1", "0"], ["1", "1"]]
    saved = tmp_path / "reports" / "counterexamples" / printed["coverage"]["saved"][-1]
    status, replayed = answer("replay", saved)
    assert (status, replayed["verdict"]) == (1, "refuted")
