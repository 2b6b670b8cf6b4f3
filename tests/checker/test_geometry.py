import itertools
import json
from dataclasses import replace
from pathlib import Path

import pytest
from flint import fmpq, fmpq_mat

from verify.certificates import witness
from verify.checker import Rejected
from verify.checker.geometry import Level, check_gordan, check_levels
from verify.checker.reading import Reader
from verify.geometry import Geometry, solve
from verify.model import Dataset

CASES = json.loads((Path(__file__).parents[1] / "reference/geometry.json").read_text())["cases"]
SETS = ("positive", "zero", "slack")


def solved():
    for case in CASES:
        geometry = solve(Dataset.from_rows(case["rows"]))
        if isinstance(geometry, Geometry):
            width = geometry.data.dimension
            yield geometry, [Reader().level(x, width) for x in witness.write_levels(geometry)]


def test_the_solvers_levels_are_proved_and_no_row_can_change_its_set():
    moves = 0
    for geometry, levels in solved():
        rows = geometry.data.matrix
        assert [b.nrows() for b in check_levels(rows, levels)] == [x.rank for x in geometry.levels]
        for (m, level), (old, new) in itertools.product(
            enumerate(levels), itertools.permutations(SETS, 2)
        ):
            for n in getattr(level, old):
                sets = {
                    old: [k for k in getattr(level, old) if k != n],
                    new: [*getattr(level, new), n],
                }
                duals = dict(zip(level.positive, level.duals, strict=True))
                moved = replace(level, **sets)
                moved = replace(moved, duals=[duals.get(k, fmpq(0)) for k in moved.positive])
                with pytest.raises(Rejected):
                    check_levels(rows, [*levels[:m], moved, *levels[m + 1 :]])
                moves += 1
    assert moves > 100


def test_a_dual_of_less_than_maximal_support_is_rejected():
    rows, e1, e2 = fmpq_mat([[1, 0], [1, 1], [1, -1]]), [fmpq(1), fmpq(0)], [fmpq(0), fmpq(1)]
    check_levels(rows, [Level(e1, [0, 1, 2], [], [], [fmpq(1, 3)] * 3)])
    vertex = Level(e1, [0], [1, 2], [], [fmpq(1)])
    with pytest.raises(Rejected, match="left after"):
        check_levels(rows, [vertex])
    with pytest.raises(Rejected, match="row 2"):
        check_levels(rows, [vertex, Level(e2, [1], [], [2], [fmpq(1)])])


def test_a_feasible_vector_that_is_not_the_shortest_is_rejected():
    with pytest.raises(Rejected, match="duals"):
        check_levels(fmpq_mat([[1, 0]]), [Level([fmpq(1), fmpq(1)], [0], [], [], [fmpq(1)])])
    rows = fmpq_mat([[1, 0], [2, 1]])
    with pytest.raises(Rejected, match="positive dual"):
        check_levels(rows, [Level([fmpq(1), fmpq(-1)], [0, 1], [], [], [fmpq(3), fmpq(-1)])])


@pytest.mark.parametrize("weights", [[0, 0, 0], [1, 1, 0], [-2, 0, 1], [2, 1]])
def test_a_wrong_gordan_vector_is_rejected(weights):
    rows = fmpq_mat([[1, 1], [-2, -2], [2, 2]])
    check_gordan(rows, [fmpq(2), fmpq(1), fmpq(0)])
    with pytest.raises(Rejected):
        check_gordan(rows, [fmpq(u) for u in weights])
