"""Entries of the gradient that cancel exactly, which no rounded sum can show."""

from collections import defaultdict
from fractions import Fraction

from verify.model.problem import Problem
from verify.model.risk import softmax_size


def cancelling_columns(problem: Problem, fixed: set[int]) -> set[int]:
    """Those of the ``fixed`` coordinates in which ∇𝓛 is 0, wherever they all stay at the start.

    Rows that pull equally hard are summed exactly. Other cancellations are not found.
    """
    data, start, group = problem.data, problem.init, softmax_size(problem)
    free, offset = sorted(set(range(data.dimension)) - fixed), [j for j in fixed if start[j]]
    names: dict[object, int] = {}
    margins = [
        names.setdefault(
            (*map(row.__getitem__, free), sum((row[j] * start[j] for j in offset), shift)),
            len(names),
        )
        for row, shift in zip(data.rows, data.row_shifts, strict=True)
    ]
    alike: dict[object, list[int]] = defaultdict(list)
    for n, margin in enumerate(margins):
        first = n - n % group
        alike[margin, *sorted(margins[first : first + group])].append(n)

    def pull(rows: list[int], j: int) -> Fraction | int:
        return sum(data.rows[n][j] * data.mass[n] for n in rows if data.rows[n][j])

    return {j for j in fixed if not any(pull(rows, j) for rows in alike.values())}


def idle_columns(problem: Problem) -> set[int]:
    """Coordinates that a rule never moves, if it moves each only by its own part of ∇𝓛.

    >>> idle_columns(Problem("1,1;1,-1")), idle_columns(Problem("1,1;2,-1"))
    ({1}, set())
    """
    fixed = {j for j, x in enumerate(problem.init) if not (x and problem.weight_decay)}
    while fixed and (kept := cancelling_columns(problem, fixed)) != fixed:
        fixed = kept
    return fixed
