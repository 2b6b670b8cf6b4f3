import copy
import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from verify.certificates import certify
from verify.checker import reading
from verify.cli import run
from verify.commands.certify import certify as certify_command
from verify.commands.recheck import recheck
from verify.errors import InputError
from verify.model import Horizon, Problem

STORED = sorted((Path(__file__).parent / "schema-1").glob("*.json"))


@cache
def original(rows="1,1,0;1,-2,0;1,3,2;2,1,1", loss="logistic", start="1e100"):
    return certify(Problem(rows, loss), start).document


def changed(document, place, change):
    document = parent = copy.deepcopy(document)
    *route, last = place
    for key in route:
        parent = parent[key]
    parent[last] = change(parent[last])
    return document


def scaled(factor):
    return lambda text: str(Fraction(text) * Fraction(factor))


def status(content, tmp_path):
    path = tmp_path / "certificate.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return run(["recheck", str(path)])


def test_certificates_of_schema_1_stay_valid():
    assert len(STORED) == 4
    assert all(recheck(path).valid for path in STORED)


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (["bound"], scaled("0.99")),
        (["bound"], scaled(-1)),
        (["centre", 1], scaled("1.01")),
        (["from"], lambda _: "9e99"),
        (["depth"], lambda _: 1),
        (["step"], scaled(2)),
        (["problem", "step"], scaled("1.001")),
        (["problem", "rows", 0, 1], scaled("1.001")),
        (["problem", "rows", 3, 1], scaled("1.001")),
        (["problem", "rows"], lambda rows: rows[:-1]),
        (["problem", "init", 2], lambda _: "1/1000"),
        (["problem", "loss"], lambda _: "exp"),
        (["witness", "levels", 0, "duals", 0], scaled("1.000000000000000000001")),
        (["witness", "levels"], lambda levels: levels[::-1]),
        (["witness", "time"], lambda _: "1e99"),
        (["witness", "path"], lambda path: path[:-1]),
        (["witness", "path"], lambda path: path[1:]),
        (["witness", "path"], lambda path: path[:2] + path[3:]),
        (["witness", "path"], lambda path: [path[0], path[2], path[1], *path[3:]]),
        (["witness", "path", 1, "coefficients", 0, 1], scaled("1.001")),
        *((["rates", name], scaled("0.99")) for name in ("residual", "direction", "angle")),
        *((["rates", name], scaled("0.99")) for name in ("margin", "loss")),
        (["rates", "unbounded"], lambda text: str(Fraction(text) - Fraction(1, 100))),
    ],
)
def test_a_damaged_certificate_exits_1(place, change, tmp_path):
    assert status(changed(original(), place, change), tmp_path) == 1


def test_consistent_forgeries_fail_on_the_mathematics():
    document = changed(original(), ["step"], scaled("1.001"))
    assert "close enough" in recheck(changed(document, ["problem", "step"], scaled("1.001"))).reason

    document = original()
    for place in (["from"], ["witness", "time"], ["witness", "path", -1, "to"]):
        document = changed(document, place, lambda _: "1e95")
    assert "proves only" in recheck(document).reason

    document = changed(original(), ["witness", "path"], lambda path: path[:2] + path[3:])
    gap = document["witness"]["path"]
    gap[2]["from"] = gap[1]["to"]
    assert "close enough" in recheck(document).reason


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (["bound"], scaled(2)),
        (["bound"], lambda _: 1.5),
        (["from"], lambda _: "10^10^100"),
        (["rates", "loss"], lambda _: None),
        (["witness", "path_digits"], lambda digits: digits + 5),
    ],
)
def test_a_weaker_statement_still_passes(place, change, tmp_path):
    assert status(changed(original(), place, change), tmp_path) == 0


def test_a_shifted_centre_passes_once_the_bound_allows_for_it():
    document = changed(original(), ["centre", 0], lambda text: str(Fraction(text) + 1))
    assert not recheck(document)
    assert recheck(changed(document, ["bound"], lambda text: str(Fraction(text) + 1)))


def places(value, route=()):
    """Every field, taking only the first two and the last entries of long lists."""
    if isinstance(value, dict | list):
        keys = value if isinstance(value, dict) else {0, 1, len(value) - 1} & set(range(len(value)))
        for key in keys:
            yield (*route, key)
            yield from places(value[key], (*route, key))


def damage(value, factor):
    if isinstance(value, list):
        return value[::-1] if factor > 1 else value[1:]
    if isinstance(value, str) and value[-1].isdigit():
        moved = Fraction(value) * factor or factor - 1
        return str(round(moved) if Fraction(value).denominator == 1 and moved > 99 else moved)
    return round(value * factor) if isinstance(value, int) else str(factor)


SMALL = [("1,0;2,1", "exp", "5000"), ("1,0;1,1", "logistic", "1e4")]


@pytest.mark.parametrize("case", SMALL)
@settings(max_examples=3, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([1 + Fraction(1, 10**9), Fraction(1, 2), Fraction(3), Fraction(-1)]))
def test_whatever_is_accepted_after_damage_to_any_field_is_true(case, assert_true, factor):
    accepted = 0
    for place in places(original(*case)):
        try:
            result = recheck(changed(original(*case), place, lambda x: damage(x, factor)))
        except InputError:
            continue
        if result.valid:
            accepted += 1
            stated = result.certificate.document["problem"]
            problem = Problem(stated["rows"], stated["loss"], stated["step"], stated["init"])
            assert_true(problem, result.certificate, digits=15, last=3)
    assert 0 < accepted < len(list(places(original(*case))))


@pytest.mark.parametrize("value", [None, True, {}, [], "", "nan", "1/0", "-0", "1e9999", "1e-9999"])
def test_no_value_in_any_field_crashes_the_checker(value):
    document = original(*SMALL[0])
    for place in places(document):
        try:
            result = recheck(changed(document, place, lambda _: value))
        except InputError:
            continue
        assert result.to_json()["valid"] == ("For every t" in str(result))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not complete JSON"),
        (b"\xff\xfe\xfd", "not complete JSON"),
        (b"[" * 100_000, "not complete JSON"),
        (b"[1]", "no schema"),
        (b'{"schema": 1, "schema": 1}', "repeated"),
        (b'{"schema": 2, "new": []}', "schema 2"),
        (b'{"schema": 1, "verdict": "inconclusive"}', "verdict"),
        (b'{"schema": 1, "verdict": "certified"}', "lacks the key"),
    ],
)
def test_what_is_not_a_certificate_exits_2(content, reason, tmp_path, capsys):
    assert status(content, tmp_path) == 2
    assert reason in capsys.readouterr().err


def test_a_truncated_oversized_or_missing_file_exits_2(tmp_path):
    assert status(json.dumps(original()).encode()[:-200], tmp_path) == 2
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(reading.MAX_BYTES + 1)
    assert [run(["recheck", str(tmp_path / name)]) for name in ("huge", "missing", "")] == [2] * 3


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (["bound"], lambda _: "1e999999999"),
        (["from"], lambda _: "10^10^10^10"),
        (["from"], lambda _: "10^2*10^3"),  # 1e5 to a reader, so it must not pass as 10^2000
        (["problem"], lambda problem: problem | {"optimizer": "adam"}),
        (["problem", "rows"], lambda rows: [["1e99999"] * 3] * 1000),
        (["witness", "path_digits"], lambda _: 3000),
        (["witness", "path"], lambda _: [{"kind": "steps", "from": "0", "to": "1e100"}]),
    ],
)
def test_an_absurd_file_is_refused_without_being_attempted(place, change, tmp_path):
    assert status(changed(original(), place, change), tmp_path) == 2


def test_a_gordan_certificate_is_checked_too(tmp_path):
    document = certify_command(Problem("1,0;0,1;0,1;0,-1")).certificate.document
    assert status(document, tmp_path) == 0
    assert status(changed(document, ["problem", "rows", 3, 1], scaled(-1)), tmp_path) == 1
    assert status(changed(document, ["bound"], lambda _: "1"), tmp_path) == 1
    assert recheck(document).to_json().keys() == {"schema", "valid", "verdict", "gordan"}


HORIZONS = st.builds(Horizon, st.integers(0, 2000), st.integers(0, 9) | st.integers(0, 10**200))


@given(HORIZONS, HORIZONS)
def test_the_checker_reads_and_orders_times_as_they_are_written(a, b):
    first, second = reading.time(a.stored, "t"), reading.time(b.stored, "t")
    assert (first < second, first == second) == (a < b, a == b)
    assert not a.mantissa or first.log().overlaps(a.log())
