"""The L1 and L∞ margins against closed forms, cvxpy and their own certificates."""

from dataclasses import replace
from fractions import Fraction

import cvxpy
import numpy as np
import pytest
from hypothesis import given, settings

from verify.datasets import strategies
from verify.datasets.builtin import named
from verify.errors import Inapplicable, InputError, InternalFault
from verify.geometry import max_margin, norms, simplex
from verify.model import Dataset
from verify.numbers import vector


@pytest.mark.parametrize(
    ("rows", "norm", "margin", "direction"),
    [
        ("1,3", "l1", "3", "0,1"),
        ("1,-3", "linf", "4", "1,-1"),
        ("1,0; 0,2", "l1", "2/3", "2/3,1/3"),
        ("1,1; 1,-1", "linf", "1", "1,0"),
        ("1e-30,1; 1e-30,-1", "l1", "1e-30", "1,0"),
        ("1,1", "l1", "1", None),
        ("1,0", "linf", "1", None),
        ("1,0; 0,2", "linf", "1", None),
    ],
)
def test_closed_forms_and_uniqueness(rows, norm, margin, direction):
    best = max_margin(Dataset.from_rows(rows), norm)
    assert best.margin == Fraction(margin)
    assert best.unique == (direction is not None)
    assert direction is None or best.direction == vector(direction)


@pytest.mark.parametrize(("norm", "p"), [("l1", 1), ("linf", "inf")])
def test_iris_agrees_with_cvxpy(norm, p):
    data = named("iris", intercept=True)
    w = cvxpy.Variable(data.dimension)
    margin = cvxpy.min(np.array(data.rows, float) @ w)
    value = cvxpy.Problem(cvxpy.Maximize(margin), [cvxpy.norm(w, p) <= 1]).solve(solver="CLARABEL")
    # Clarabel stops at a duality gap of 1e-8.
    assert float(max_margin(data, norm).margin) == pytest.approx(value, abs=1e-7)


@pytest.mark.parametrize("norm", ["l1", "linf"])
@settings(max_examples=40)
@given(strategies.datasets(max_rows=6))
def test_the_proposal_changes_nothing(norm, data):
    proposed = max_margin(data, norm)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simplex, "_proposal", lambda *_: None)
        cold = max_margin(data, norm)
    assert (cold.margin, cold.unique) == (proposed.margin, proposed.unique)
    assert not cold.unique or cold.direction == proposed.direction


@pytest.mark.parametrize("damage", [{"direction": vector("1/2,1/2")}, {"dual": vector("1/2,1/2")}])
def test_the_audit_rejects_damage(damage):
    data = named("two-scales")
    with pytest.raises(InternalFault):
        norms.audit(data, replace(max_margin(data, "l1"), **damage))


def test_refusals():
    with pytest.raises(Inapplicable):
        max_margin(named("not-separable"), "l1")
    with pytest.raises(InputError):
        max_margin(named("single"), "l3")
