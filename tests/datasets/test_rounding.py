"""A tie that only rounding breaks gets a notice, and --round keeps exactly so many digits."""

import json
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest

import verify
from verify.cli import run
from verify.errors import InputError
from verify.geometry import solve
from verify.geometry.ties import missed_tie, with_tie_notice
from verify.model import Dataset

ROOTS = "0.7071067811865476,0.7071067811865476;1.4142135623730951,0"


def notice(data):
    return "".join(missed_tie(solve(Dataset.from_rows(data) if isinstance(data, str) else data)))


@pytest.mark.parametrize("kind", ["f8", "f4"])
def test_a_tie_that_savetxt_breaks_is_restored_by_the_option_in_its_notice(tmp_path, capsys, kind):
    # (0.6, 0.8)·(−0.2, 1.4) = 1 = ‖(0.6, 0.8)‖², which is depth 2.
    np.savetxt(path := tmp_path / "tie.txt", np.array([[0.6, 0.8, 1], [0.2, -1.4, -1]], kind))
    words = ["analyze", str(path), "--label", "last"]
    assert run(words) == 0
    out, err = capsys.readouterr()
    assert "--round" not in out
    digits = err.partition("The depth is 1 as given, and 2 with --round ")[2].strip(".\n")
    assert run([*words, "--round", digits, "--json"]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)["levels"][0]["w_hat"], err) == (["3/5", "4/5"], "")


def test_typed_rows_get_the_notice_from_any_command_and_in_python(capsys):
    assert run(["iterate", "--rows", ROOTS, "--at", "1"]) == 0
    assert "--round 14" in capsys.readouterr().err
    assert "--round 14" in verify.analyze(ROOTS).to_json()["notes"][0]
    assert run(["analyze", "--rows", ROOTS, "--round", "14", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["depth"] == 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("0.3,0;0.30000000000000004,1", "row 1 has the margin 1 + 1.3e-16"),
        ("0.30000000000000004,0;0.3,1", "row 1 has only 1.2e-17 of the dual"),
        ("1,0,0;1,0.3,0;1,0.30000000000000004,1", "2 as given, and 3 with --round 15"),
        ("0.1,0.30000000000000004;-0.1,-0.3", "With --round 15 the data is not separable"),
        ("0.866025,0.5;1.154701,0", "--round 3 to 7 does not change it"),
        (Dataset.from_gram("1,1.0000000000000002;1.0000000000000002,2"), "2 with --round 15"),
        (
            Dataset.from_rows("0.3,0;0.15000000000000002,1").weighted(temperatures="1,2"),
            "2 with --round 15",
        ),
    ],
)
def test_each_way_of_missing_a_tie(data, words):
    assert words in notice(data)


@pytest.mark.parametrize(
    "rows",
    [
        "1,0;1.000001,1",
        "1,0;0.999999,1",
        f"1,0;1.{'0' * 29}1,1",
        "1/3,0;0.3333333333333333,1",
        "0.7071067811865476,0.7071067811865476;1.4142135623731951,0",
        "0.1234567,0;0.1234567,1",
        f"{'9' * 45}.5,0;0.12345678,1",
    ],
)
def test_an_exact_tie_or_one_missed_by_more_gets_no_notice(rows):
    assert notice(rows) == ""


@pytest.mark.parametrize("form", ["%r", "%.18e", "%.15g", "%g", "%f"])
def test_a_rotated_tie_is_noticed_and_generic_data_is_not(form):
    rng = np.random.default_rng(0)

    def written(points):
        return Dataset.from_rows([[form % x for x in row] for row in points.tolist()])

    for name in ("depth-2", "skew-depth-2", "psi", "mixed-depth-3"):
        points = verify.load(name).floats
        turn = np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]
        assert "a tie is missed" in notice(written(points @ turn))
        assert notice(written(rng.normal(size=(8, 3)) + 2)) == ""


@pytest.mark.parametrize("shape", [(60, 30), (400, 100)])
def test_a_tie_in_larger_data(shape):
    points = np.random.default_rng(1).normal(size=shape) + 1
    data = verify.load(points, signed=True)
    assert notice(data) == ""
    geometry = solve(data)
    n = geometry.levels[0].slack[0]
    points[n] /= points[n] @ [float(x) for x in geometry.w_hat]
    data = verify.load(points, signed=True)
    notes = verify.analyze(data).notes if data.is_large else with_tie_notice(data).notices
    assert f"row {n} has" in notes[0]


@pytest.mark.parametrize("digits", [1, 3, 15, 16])
def test_rounding_a_large_array_agrees_with_the_decimal_module(digits):
    rng = np.random.default_rng(digits)
    points = rng.normal(size=(260, 100)) * 10.0 ** rng.integers(-35, 35, size=100)
    points[0, :6] = 0.125, 0.15, 2.5, 9.995, 0, 1e22
    rows = verify.load(points, signed=True, round=digits).rows
    for n in range(20):
        nearest = (Context(digits).plus(Decimal(repr(x))) for x in points[n].tolist())
        assert rows[n] == tuple(map(Fraction, nearest))


@pytest.mark.parametrize("digits", [0, -1, 2.5, True])
def test_round_takes_a_count_of_digits(digits):
    with pytest.raises(InputError, match="--round takes a whole number"):
        verify.load("iris", round=digits)


def test_analyze_takes_a_name_and_prints_no_long_line():
    assert verify.analyze("iris").depth == 1
    text = str(verify.analyze(verify.load(np.eye(3, 2000) + 1, signed=True)))
    assert max(map(len, text.splitlines())) < 130
