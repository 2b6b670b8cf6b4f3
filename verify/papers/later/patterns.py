"""The lemma behind multiclass genericity, tried on random patterns of active constraints.

A pattern gives each example the set of its own class and its active rivals. ``docs/later.md`` has
the lemma and its proof.
"""

import random
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeAlias

from flint import fmpq_mat

from verify.claims import Evidence, contradicted, supported
from verify.claims.evidence import earned
from verify.papers.soudry2018.geometric.multiclass import (
    DEEP,
    EXAMPLES,
    PROBLEMS,
    has_depth_one,
    neighbour,
    softmax,
)
from verify.records.verdicts import Basis

__all__ = [
    "DEEP",
    "EXAMPLES",
    "PROBLEMS",
    "has_depth_one",
    "is_sparse",
    "neighbour",
    "no_dual_vanishes",
    "softmax",
]

Pattern: TypeAlias = Sequence[Sequence[int]]
"""For each example, its own class and then its rivals."""


def is_sparse(pattern: Pattern, classes: int, width: int) -> bool:
    """(∗): every set S of classes carries at most d·(|S| − 1) of the equations."""
    return all(
        sum(max(len(set(group) & set(chosen)) - 1, 0) for group in pattern) <= width * (size - 1)
        for size in range(2, classes + 1)
        for chosen in combinations(range(classes), size)
    )


def no_dual_vanishes(
    count: int, allowed: Callable[[Pattern, int, int], bool] = is_sparse, seed: int = 0
) -> Evidence:
    """Whether random inputs give independent rows, and no 0 in Γ⁻¹·1, on allowed patterns.

    The arithmetic is exact, and one such input shows that the rational function is not 0.
    """
    rng, seen = random.Random(seed), set()
    for _ in range(count):
        classes, width = rng.randint(3, 6), rng.randint(1, 3)
        pattern: list[list[int]] = []
        for _ in range(rng.randint(2, 3 * classes * width)):
            group = rng.sample(range(classes), rng.choice((2, 2, 3, rng.randint(2, classes))))
            pattern += [group] * allowed([*pattern, group], classes, width)
        rows = []
        for own, *rivals in pattern:
            x = [rng.randint(-(2**30), 2**30) for _ in range(width)]
            rows += [
                [((c == own) - (c == k)) * v for c in range(classes) for v in x] for k in rivals
            ]
        gram = fmpq_mat(rows) * fmpq_mat(rows).transpose()
        subject = f"the pattern {pattern}, with K = {classes} and d = {width},"
        if gram.rank() < len(rows):
            return earned(contradicted(f"{subject} has dependent rows"), Basis.EXACT)
        if not all(gram.solve(fmpq_mat([[1]] * len(rows))).entries()):
            return earned(contradicted(f"{subject} has a dual that is 0"), Basis.EXACT)
        seen.add((classes, width, str(pattern)))
    found = f"on {len(seen)} random patterns with K ≤ 6 and d ≤ 3, no dual is identically 0"
    return earned(supported(found), Basis.EXACT)
