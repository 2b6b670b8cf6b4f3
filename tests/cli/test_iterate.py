import json
from fractions import Fraction

import pytest

from verify import Problem, iterate
from verify.cli import run

DEPTH_2 = ["--rows", "1,0;1,1", "--loss", "exp", "--step", "1/4"]
AT_1E100 = (
    "228.876678693745540105720994987850830296709622",
    "5.413995883193933419020748453325939157136402",
)


@pytest.fixture
def ask(capsys):
    def answer(*arguments):
        status = run(["iterate", *arguments, "--json"])
        return status, json.loads(capsys.readouterr().out)

    return answer


@pytest.mark.parametrize("extra", [[], ["--rigorous"], ["--digits", "5"], ["--digits", "38"]])
def test_the_printed_point_is_within_the_printed_error(ask, extra):
    status, answer = ask(*DEPTH_2, "--at", "10^100", "--at", "0", *extra)
    far, start = answer["iterates"]
    assert (status, answer["schema"], answer["step"]) == (0, 1, "1/4")
    assert (far["t"], start["t"], far["rigorous"]) == ("1e100", "0", "--rigorous" in extra)
    assert [Fraction(x) for x in start["w"]] == [0, 0]
    gap = sum((Fraction(x) - Fraction(y)) ** 2 for x, y in zip(far["w"], AT_1E100, strict=True))
    assert gap <= Fraction(far["error"]) ** 2 < Fraction(1, 100 ** answer["digits"])


def test_a_step_outside_the_bound_is_labelled(ask):
    _, inside = ask("--rows", "1,2;1,-1", "--at", "5")
    status, outside = ask("--rows", "1,2;1,-1", "--at", "5", "--step", "10")
    assert (inside["step_inside_bound"], inside["notices"]) == (True, [])
    assert (status, outside["step_inside_bound"]) == (0, False)
    assert "outside the theorem" in outside["notices"][0]


def test_a_loss_with_no_exponential_tail_prints_significant_digits(ask):
    _, answer = ask("--rows", "1,2;3,-1", "--loss", "poly-1", "--at", "1e200", "--digits", "10")
    (found,) = answer["iterates"]
    finer = iterate(Problem("1,2;3,-1", "poly-1"), "1e200")[0]
    error, first = float(found["error"]), found["w"][0]
    assert abs(float(first) - finer.w[0]) <= error < 1e-10 * float(first)
    assert len(first) < 20


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (DEPTH_2, 2, "--at"),
        ([*DEPTH_2, "--at", "1.5"], 2, "not a step count"),
        ([*DEPTH_2, "--at", "10^10^301"], 2, "limit"),
        (["--rows", "1;-2", "--loss", "exp", "--step", "10", "--at", "99"], 2, "diverge"),
        ([*DEPTH_2, "--at", "1e100", "--digits", "900"], 3, "digits"),
    ],
)
def test_a_failure_names_its_cause(ask, arguments, status, words):
    found, answer = ask(*arguments)
    assert found == status
    assert words in answer["error"]
