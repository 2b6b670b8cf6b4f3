"""The exact solver against enumeration, against planted levels, and against its own audit."""

import pickle
import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.datasets import families
from verify.datasets.builtin import named
from verify.errors import InternalFault
from verify.geometry import Geometry, NotSeparable, nnls, solve
from verify.geometry.audit import audit
from verify.model import Dataset
from verify.numbers import dot, vector


def solved(rows):
    return solve(Dataset.from_rows(rows))


def subsets(indices):
    return (s for size in range(1, len(indices) + 1) for s in combinations(indices, size))


def enumerated_levels(rows):
    """Try every independent subset as the support, and so meet every vertex of the duals."""
    points, levels = {n: sympy.Matrix([row]) for n, row in enumerate(rows)}, []
    while points:
        positive, w_hat = set(), None
        for subset in subsets(points):
            x = sympy.Matrix.vstack(*(points[n] for n in subset))
            if len(subset) <= x.cols and (x * x.T).det() != 0:
                alpha = (x * x.T).solve(sympy.ones(len(subset), 1))
                w = x.T * alpha
                if min(alpha) > 0 and all((p * w)[0] >= 1 for p in points.values()):
                    positive, w_hat = positive | set(subset), w
        if w_hat is None:
            return None
        zero = [n for n in points if n not in positive and (points[n] * w_hat)[0] == 1]
        levels.append((vector(map(str, w_hat)), tuple(sorted(positive)), tuple(zero)))
        span = sympy.Matrix.vstack(*sympy.Matrix.vstack(*(points[n] for n in positive)).rowspace())
        points = {n: points[n] - points[n] * span.T * (span * span.T).solve(span) for n in zero}
    return levels


def enumerated_core(rows):
    """The rows of every minimal dependence whose coefficients share a sign."""
    core = set()
    for subset in subsets(range(len(rows))):
        kernel = sympy.Matrix([rows[n] for n in subset]).T.nullspace()
        if len(kernel) == 1 and min(kernel[0]) > 0:
            core |= set(subset)
    return tuple(sorted(core))


@pytest.mark.parametrize("entries", [(0, 1), (-1, 0, 1, 1), (-2, -1, 0, 1, 2)])
def test_agrees_with_enumeration(entries):
    rng = random.Random(0)
    for _ in range(60):
        width = rng.randint(2, 4)
        rows = [rng.choices(entries, k=width) for _ in range(rng.randint(2, 5))]
        result, expected = solved(rows), enumerated_levels(rows)
        if expected is None:
            assert result.core == enumerated_core(rows)
        else:
            assert [(m.w_hat, m.positive, m.zero) for m in result.levels] == expected


@settings(max_examples=200)
@given(st.data(), st.sampled_from([t for t in families.TWISTS if "near-tie" not in t]))
def test_agrees_with_the_planted_levels(data, twist):
    plan = data.draw(families.plans(1, 6, 24))
    result = solve(families.finish(data.draw, plan, twist))
    assert [list(level.w_hat) for level in result.levels] == plan.w_hats
    for n, row in enumerate(plan.rows):
        level = result.levels[row.level]
        assert n in (level.slack if row.slack else level.positive)


@pytest.mark.parametrize(
    ("rows", "w_hat"),
    [
        ("1,0; 1,1", "1,0"),
        ("1,5000; 1,-5000", "1,0"),
        ("1e-5,1; 1e-5,-1", "100000,0"),
        ("1e-400,1e400; 1e-400,-1e400;" * 120, "1e400,0"),
    ],
)
def test_right_where_float_solvers_fail(rows, w_hat):
    assert solved(rows).w_hat == vector(w_hat)


@pytest.mark.parametrize(
    ("miss", "kind"), [("0.99999", "positive"), ("1", "zero"), ("1.00001", "slack")]
)
def test_a_tie_and_its_two_sides(miss, kind):
    assert 1 in getattr(solved(f"1,0; {miss},1").levels[0], kind)


def test_decimals_are_not_their_nearest_doubles():
    rows = [[0.6, 0.8], [-0.2, 1.4]]
    assert solved(rows).depth == 2
    assert solved([map(Fraction, row) for row in rows]).depth == 1


def cloud(size, width, seed, separable=True, denominators=(1000,)):
    rng = random.Random(seed)
    rows = [
        [Fraction(rng.randint(-999, 999), rng.choice(denominators)) for _ in range(width)]
        for _ in range(size)
    ]
    return [row if sum(row) > 0 or not separable else [-x for x in row] for row in rows if sum(row)]


@pytest.mark.parametrize("proposal", [[], [0, 0, 1], list(range(40))])
@pytest.mark.parametrize("denominators", [(1000,), range(1, 5000)])
def test_a_bad_proposal_changes_nothing(monkeypatch, proposal, denominators):
    rows = cloud(300, 5, 1, denominators=denominators)
    expected = solved(rows)
    monkeypatch.setattr(nnls, "_propose", lambda rows: proposal)
    assert solved(rows).levels == expected.levels


def test_a_rare_feature_is_the_separable_part_of_noise():
    rows = [[*row, 0] for row in cloud(500, 4, 2, separable=False)] + [
        [1, 2, 3, 4, 2],
        [0, 0, 1, 0, 5],
    ]
    result = solved(rows)
    assert isinstance(result, NotSeparable)
    assert (result.kind, result.separable_part) == ("weak", (len(rows) - 2, len(rows) - 1))
    assert result.direction == vector("0,0,0,0,1/2")
    assert all(dot(result.gordan, column) == 0 for column in zip(*rows, strict=True))


@pytest.mark.parametrize(
    ("rows", "core"), [("0; 1; -1", (0, 1, 2)), ("0,0; 0,1; 0,-1; 1,0", (0, 1, 2))]
)
def test_the_core_grows_from_a_row_of_zeros(rows, core):
    assert solved(rows).core == core


def test_projectors_margins_and_the_part_off_the_data():
    geometry = solved("1,1,0,0; 1,-2,0,0; 1,3,2,0")
    assert geometry.projector(2).tolist()[2] == [0, 0, 1, 0]
    assert geometry.margins(2) == vector("0,0,1")
    assert geometry.off_data(vector("1,2,3,4")) == vector("0,0,0,4")
    with pytest.raises(IndexError):
        geometry.margins(0)
    assert pickle.loads(pickle.dumps(geometry)) == geometry


def test_the_audit_rejects_every_move_of_one_row():
    geometry = solve(named("mixed-depth-3"))
    for m, level in enumerate(geometry.levels):
        sets = {key: getattr(level, key) for key in ("positive", "zero", "slack")}
        for source, rows in sets.items():
            for n in rows:
                for target in sets.keys() - {source}:
                    moved = {
                        source: tuple(k for k in rows if k != n),
                        target: tuple(sorted([*sets[target], n])),
                    }
                    levels = list(geometry.levels)
                    levels[m] = replace(level, **moved)
                    with pytest.raises(InternalFault):
                        audit(Geometry(geometry.data, tuple(levels)))


def test_the_audit_rejects_a_dual_of_less_than_maximal_support():
    geometry = solve(named("non-unique"))
    vertex = replace(
        geometry.levels[0],
        positive=(0,),
        zero=(1, 2),
        alpha=vector("1"),
        basis=(vector("1,0"),),
        basis_rows=(0,),
    )
    with pytest.raises(InternalFault, match="no level"):
        audit(Geometry(geometry.data, (vertex,)))


@pytest.mark.parametrize(
    "damage",
    [{"gordan": vector("0,1/3,0,2/3")}, {"core": (0, 1, 2, 3), "levels": ()}, {"core": (1, 3)}],
)
def test_the_audit_rejects_a_damaged_split(damage):
    with pytest.raises(InternalFault):
        audit(replace(solve(named("not-separable")), **damage))
