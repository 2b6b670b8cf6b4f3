r"""For almost every multiclass dataset the residuals are bounded.

The paper proves, in an appendix that our copy lacks, that for almost every separable multiclass
dataset $w_k(t) = \hat w_k \log t + \rho_k(t)$ with every $\rho_k$ bounded.

By `multiclass-theorem`, it is enough that almost all inputs give reduced rows of depth $1$. That
follows as in Appendix B for $K = 2$ and for $N \le d$. Otherwise we have no proof, and an exact
search has found no counterexample.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

from verify import Dataset
from verify.claims import Claim, contradicted, gradient_descent, separable, small_step, supported
from verify.papers.soudry2018.geometric.multiclass import (
    DEEP,
    EMPTY_CLASSES,
    EXAMPLES,
    PROBLEMS,
    by_teacher,
    neighbour,
    softmax,
)
from verify.papers.soudry2018.geometric.perturbation import in_general_position, solved

claim = Claim(
    "multiclass-genericity",
    source="Section 4.1",
    mark="partial",
    uses=["multiclass-theorem"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)


@dataclass
class Search:
    """Counts from an exact search for multiclass data of depth 2 or more that survives a move."""

    tally: Counter[str] = field(default_factory=Counter)
    survivors: list[Dataset] = field(default_factory=list)

    def run(self, count, seed, most_classes=8, most_columns=6):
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

    def _examine(self, geometry, kind):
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


def _empty_classes(count):
    return "two or more classes empty" if count > 1 else "at most one class empty"


def has_depth_one(geometry, subject):
    if geometry.depth > 1:
        return contradicted(f"{subject} has depth {geometry.depth}")
    return supported(f"{subject} has depth 1")


@claim.check
def a_random_neighbour_has_depth_one(case):
    return has_depth_one(neighbour(case.geometry), "a random move of the inputs")


@claim.step
def a_search_finds_no_open_set_of_deep_data():
    search = Search().run(300, seed=0, most_classes=5, most_columns=3)
    if search.survivors:
        return contradicted(
            f"random inputs give depth 2 or more: {search.survivors[0].rows_text()}"
        )
    summary = "with K ≥ 3 and N > d, no set of depth 2 or more survives a random move of its inputs"
    return supported(summary, tally=search.tally)


@claim.control(on=DEEP)
def every_dataset_has_depth_one(case):
    return has_depth_one(case.geometry, "this dataset")


@claim.slip(
    "note",
    "Appendix B does not carry over to several classes",
    r"""The reduced rows form a null set, so “almost all” needs an argument of its own, which our
    copy lacks. The conclusion of Appendix B is false on an open set: with four classes, one
    positive input in the first and one negative input in the second, the tight constraints are
    always dependent. Some dual is still positive on all of them, so the theorem holds there.""",
    on=EMPTY_CLASSES,
)
def almost_all_inputs_give_independent_supports(case):
    return in_general_position(neighbour(case.geometry))
