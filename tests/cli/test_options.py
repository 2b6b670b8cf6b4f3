import subprocess
import sys
from fractions import Fraction

import click
import pytest

from verify.cli.options import problem_options
from verify.errors import InputError
from verify.model import Optimizer, Problem


def problem_of(*arguments, **how):
    @click.command()
    @problem_options(**how)
    def command(problem):
        return problem

    return command.main(list(arguments), standalone_mode=False)


def test_options_build_the_problem_exactly():
    line = "--rows 1,0;1,1 --loss exp --step 0.1 --init 0,1/3 --optimizer adam --epsilon 1e-30"
    adam = Optimizer("adam", epsilon=Fraction(1, 10**30))
    assert problem_of(*line.split()) == Problem("1,0;1,1", "exp", "1/10", "0,1/3", adam)


def test_data_may_be_an_option_and_may_be_absent():
    how = {"positional": False, "required": False}
    assert problem_of("--data", "depth-2", **how) == Problem("1,0;1,1")
    assert problem_of(**how) is None
    with pytest.raises(InputError, match="--loss needs data"):
        problem_of("--loss", "exp", **how)


def test_notices_go_to_stderr(tmp_path, capsys):
    path = tmp_path / "points.csv"
    path.write_text(",a,label\n0,2,1\n1,3,0\n")
    assert problem_of(str(path), "--header", "yes").data.rows_text() == "2;-3"
    out, err = capsys.readouterr()
    assert not out
    assert "dropped column 1" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "there is no data"),
        ("iris --rows 1", "not both"),
        ("--rows 1 --intercept", "--intercept does not apply to --rows"),
        ("--rows 1,x", '--rows: "x" is not a number'),
        ("--rows 1 --step fast", "--step: "),
        ("--rows 1 --step 0", "must be positive"),
        ("--rows 1 --init 1,2", "2 coordinates"),
        ("--rows 1 --momentum 0.5", "--momentum has no effect on gd"),
    ],
)
def test_an_impossible_option_is_named(line, message):
    with pytest.raises(InputError, match=message):
        problem_of(*line.split())


@pytest.mark.parametrize(
    ("module", "heavy"), [("verify.cli.options", "numpy"), ("verify.datasets", "hypothesis")]
)
def test_slow_libraries_load_only_when_needed(module, heavy):
    script = f"import sys, {module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
