"""Wrong bounds that the claims' named examples must catch, and the run that looks for more."""

import ast
import importlib
from dataclasses import replace
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture(scope="module")
def tool():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCHMARKS)
        return importlib.import_module("mutants")


@pytest.fixture(scope="module")
def found(tool):
    return tool.find_mutants()


def rewritten(found, function, old, new):
    """A mutant that is written out here, and not found in the syntax tree."""
    mutant = next(m for m in found if m.key.startswith(f"{function}:"))
    nodes = (node for node in ast.walk(mutant.scope) if isinstance(node, ast.expr))
    (node,) = (node for node in nodes if ast.unparse(node) == old)
    return replace(mutant, old=node, new=ast.parse(new, mode="eval").body)


def fate(tool, mutant, claim_id):
    bench = tool.Bench([mutant])
    bench.claims = [claim for claim in bench.claims if claim.id == claim_id]
    with bench.watching():
        return bench.fate(mutant)


@pytest.mark.parametrize(
    ("function", "old", "new", "killer"),
    [
        ("increment_support_cases.small_cases", "3 * mu / 2", "30 * mu", "increment-support-cases"),
        (
            "gradient_flow_case.grows_little",
            "2 / (theta - 1)",
            "2 / (theta - 1) / 4",
            "gradient-flow-case",
        ),
        (
            "loss_to_zero.loss_is_under_its_bound",
            "loss(u) + (distance * distance + spent) / (2 * step * t.log(0))",
            "-loss(u) - (distance * distance + spent) / (2 * step * t.log(0))",
            "loss-to-zero",
        ),
        ("tail_factor_bounds.largest_share", "side * slack", "-side * slack", "tail-factor-bounds"),
    ],
)
def test_a_named_example_contradicts_a_wrong_bound(tool, found, function, old, new, killer):
    outcome, place = fate(tool, rewritten(found, function, old, new), killer)
    assert outcome == tool.KILLED
    assert place.startswith(f"contradicted by {killer}:")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("2 * step * 1", "SURVIVED"),
        ("2 * step / 10**9", "CONTROL"),
        ("2 * step * None", "CRASHED"),
    ],
)
def test_only_a_check_that_stops_holding_is_a_kill(tool, found, new, expected):
    """The same bound; a weaker one, which the control no longer rejects; and no bound at all."""
    mutant = rewritten(found, "loss_to_zero.loss_is_under_its_bound", "2 * step", new)
    assert fate(tool, mutant, "loss-to-zero")[0] == getattr(tool, expected)


def test_every_listed_mutant_exists(tool, found):
    keys = [mutant.key for mutant in found]
    assert len(set(keys)) == len(keys) >= 100
    assert tool.read_table()[0].keys() <= set(keys)


@pytest.mark.parametrize(
    ("key", "listed", "status"),
    [
        ("9 → 10 in 10 ** 9", True, 0),
        ("9 → 10 in 10 ** 9", False, 1),
        ("quadruple 1 - Fraction(1, 10 ** 9)", True, 1),
        ("a change that is gone", True, 1),
    ],
)
def test_the_table_must_list_exactly_the_survivors(tool, found, monkeypatch, key, listed, status):
    key = f"support_projection_bound.the_quadratic_form_is_positive: {key}"
    table = {key: "true"} if listed else {}
    monkeypatch.setattr(tool, "find_mutants", lambda: found)
    monkeypatch.setattr(tool, "read_table", lambda: (table, set()))
    assert tool.main([key]) == status
