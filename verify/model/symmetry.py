"""Entries of the gradient that cancel exactly, which no rounded sum can show."""

from collections import defaultdict

from flint import fmpq_mat

from verify.model.problem import Problem
from verify.model.risk import softmax_size
from verify.numbers import to_fmpq


def cancelling_columns(problem: Problem, fixed: set[int] | None = None) -> set[int]:
    """Those of the ``fixed`` coordinates in which ∇𝓛 is 0, wherever they all stay at the start.

    By default all are fixed. Rows that pull equally hard are summed exactly, and no
    other cancellation is found.
    """
    data, start, group = problem.data, problem.init, softmax_size(problem)
    fixed = set(range(data.dimension)) if fixed is None else fixed
    free, offset = sorted(set(range(data.dimension)) - fixed), [j for j in fixed if start[j]]
    names: dict[object, int] = {}
    margins = []
    for row, shift in zip(data.rows, data.row_shifts, strict=True):
        # Integers hash much faster than fractions.
        moving = (row[j].as_integer_ratio() for j in free)
        held = sum((row[j] * start[j] for j in offset), shift)
        margins.append(names.setdefault((*moving, held), len(names)))
    alike: dict[object, list[int]] = defaultdict(list)
    for n, margin in enumerate(margins):
        first = n - n % group
        alike[margin, *sorted(margins[first : first + group])].append(n)
    for rows in alike.values():
        if fixed:
            mass = fmpq_mat(1, len(rows), [to_fmpq(data.mass[n]) for n in rows])
            pull = (mass * data.integers.take(rows).matrix()).entries()
            fixed = {j for j in fixed if not pull[j]}
    return fixed


def idle_columns(problem: Problem) -> set[int]:
    """Coordinates that a rule never moves, if it moves each only by its own part of ∇𝓛.

    >>> idle_columns(Problem("1,1;1,-1")), idle_columns(Problem("1,1;2,-1"))
    ({1}, set())
    """
    fixed = {j for j, x in enumerate(problem.init) if not (x and problem.weight_decay)}
    while fixed and (kept := cancelling_columns(problem, fixed)) != fixed:
        fixed = kept
    return fixed
