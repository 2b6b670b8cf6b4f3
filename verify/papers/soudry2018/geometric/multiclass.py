"""K-class data: examples, random sets, and their neighbours."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from hypothesis import strategies as st

from verify.claims import Assumption, Evidence, contradicted, supported
from verify.datasets.strategies import problems
from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry
from verify.losses import LOGISTIC
from verify.model import Dataset, Problem
from verify.model.floats import FloatRows
from verify.model.limits import past_exact_limit
from verify.numbers import Vector, dot, total
from verify.papers.soudry2018.geometric.perturbation import shaken, solved

softmax = Assumption(
    "softmax",
    "The data is multiclass, and the loss is the softmax cross-entropy.",
    lambda case: (
        (case.data.group_size > 1 or case.data.is_multiclass) and case.problem.loss == LOGISTIC
    ),
)


def labelled(
    inputs: Sequence[Sequence[object]], labels: Sequence[int], count: int, name: str = ""
) -> Dataset:
    """Multiclass data with classes named 0, 1, …."""
    return Dataset.multiclass(inputs, labels, [str(k) for k in range(count)], name)


def by_teacher(inputs: Sequence[Sequence[int]], teacher: Sequence[Sequence[int]]) -> Dataset:
    """Label each input by its best score, which is separable. Some classes may stay empty."""
    # A tie goes to the later class if x starts with a positive entry, and else to the earlier.
    # That is the labelling of a slightly tilted teacher. The input 0 has no label, and becomes 1s.
    points = [x if any(x) else [1] * len(x) for x in inputs]
    signs = [1 if next(filter(None, x)) > 0 else -1 for x in points]
    labels = [
        max(range(len(teacher)), key=lambda k: (dot(teacher[k], x), sign * k))
        for x, sign in zip(points, signs, strict=True)
    ]
    return labelled(points, labels, len(teacher))


@st.composite
def multiclass_data(draw: st.DrawFn) -> Dataset:
    """A few small integer inputs in three or four classes."""
    width = draw(st.integers(1, 2))
    point = st.lists(st.integers(-2, 2), min_size=width, max_size=width)
    teacher = draw(st.lists(point, min_size=3, max_size=4))
    return by_teacher(draw(st.lists(point, min_size=1, max_size=4)), teacher)


EMPTY_CLASSES = Problem(
    labelled([[1], [-2]], [0, 1], 4, "four classes, two of them empty"), step="0.1", init="0,0,1,-1"
)
DEEP = labelled([[1, 0], [1, 1]], [0, 0], 3, "three classes at depth 2")
EXAMPLES = (
    labelled([[2, 0], [-1, 1], [-1, -2], [1, 3]], [0, 1, 2, 1], 3, "three classes in the plane"),
    EMPTY_CLASSES,
    DEEP,
)
PROBLEMS = problems(data=multiclass_data())
"""One strategy for both multiclass claims, so that they share their trajectories."""


def neighbour(geometry: Geometry, seed: int = 0) -> Geometry:
    """The geometry after a random move of the inputs, with the labels kept."""
    if past_exact_limit(geometry.data):
        return solved(_moved_in_floats(geometry, seed))
    inputs, labels = _examples(geometry.data)
    moved = shaken(inputs, geometry.w_hat, seed)
    return solved(labelled(moved, labels, geometry.data.group_size + 1))


def _moved_in_floats(geometry: Geometry, seed: int) -> Dataset:
    """Each input moves to a random double, so near that ŵ keeps every margin above 1/2."""
    data = geometry.data
    if not (data.is_multiclass and data.fits_floats):
        raise Inconclusive("at this size a neighbour needs the labels, and inputs that fit floats")
    blocks = data.floats[:: data.group_size].reshape(data.examples, data.group_size + 1, -1)
    inputs = blocks[np.arange(data.examples), list(data.labels)]
    reach = float(1 / (4 * total(map(abs, geometry.w_hat_balls()))))
    moved = inputs + reach * np.random.default_rng(seed).random(inputs.shape)
    return Dataset.multiclass(FloatRows(moved, binary=True), data.labels, data.classes)


def _examples(data: Dataset) -> tuple[list[Vector], list[int]]:
    """Read the inputs and labels back from the rows, since a saved problem has only those."""
    inputs, labels = [], []
    for start in range(0, data.size, data.group_size):
        first, last = (data.by_class(data.rows[start + k]) for k in (0, data.group_size - 1))
        labels.append(next((k for k, x in enumerate(first) if any(x) and x == last[k]), 0))
        inputs.append(tuple(first[labels[-1]]))
    if labelled(inputs, labels, data.group_size + 1) != data:
        raise Inapplicable("the rows are not those of multiclass examples")
    return inputs, labels


@dataclass
class Search:
    """Counts from an exact search for multiclass data of depth 2 or more that survives a move."""

    tally: Counter[str] = field(default_factory=Counter)
    survivors: list[Dataset] = field(default_factory=list)

    def run(self, count: int, seed: int, most_classes: int = 8, most_columns: int = 6) -> Self:
        """Try sets with K ≥ 3 and N > d: every other one on a small grid, where ties are common."""
        rng = random.Random(seed)
        for index in range(count):
            classes, width = rng.randint(3, most_classes), rng.randint(1, most_columns)
            reach = 2**30 if index % 2 else rng.randint(1, 2)
            inputs = [
                [rng.randint(-reach, reach) * size for _ in range(width)]
                for _ in range(rng.randint(width + 1, 2 * width + 4))
                for size in [rng.choice((1, 1, 3, 10)) if index % 2 else 1]
            ]
            teacher = [[rng.randint(-99, 99) for _ in range(width)] for _ in range(classes)]
            self._examine(solved(by_teacher(inputs, teacher)), "random" if index % 2 else "grid")
        return self

    def evidence(self) -> Evidence:
        """What the search says of "almost every"."""
        if self.survivors:
            rows = self.survivors[0].rows_text()
            return contradicted(f"random inputs give depth 2 or more: {rows}")
        found = "with K ≥ 3 and N > d, no set of depth 2 or more survives a random move"
        return supported(found, tally=self.tally)

    def _examine(self, geometry: Geometry, kind: str) -> None:
        self.tally[f"{kind} sets"] += 1
        data = geometry.data
        if kind == "random" and not geometry.dual_unique:
            empty = len(data.classes) - len(set(data.labels))
            self.tally[f"random sets with dependent supports, {_empty_classes(empty)}"] += 1
        if geometry.depth > 1:
            self.tally[f"{kind} sets of depth 2 or more"] += 1
            # An open set of deep data may touch this one from only some sides.
            moved = (neighbour(geometry, seed) for seed in range(4))
            self.survivors += [near.data for near in moved if near.depth > 1]


def _empty_classes(count: int) -> str:
    return "two or more classes empty" if count > 1 else "at most one class empty"


def has_depth_one(geometry: Geometry, subject: str) -> Evidence:
    """Whether this data has one level. It is a sample, so it decides nothing about others."""
    if geometry.depth > 1:
        return contradicted(f"{subject} has depth {geometry.depth}")
    return supported(f"{subject} has depth 1")
