"""Sorting a graph into ordered columns, by Sugiyama's method. The same graph gives the same order.

Nodes are numbers. An arrow that spans several columns becomes a chain of wires, through new nodes.
"""

import graphlib
import itertools
from collections import defaultdict

Wire = tuple[int, int]

_SWEEPS = 12


def layered(arrows: list[Wire]) -> tuple[list[list[int]], list[Wire]]:
    """The columns, and the wires, each of which joins one column to the next.

    >>> layered([(0, 1), (1, 2), (0, 2)])
    ([[0], [1, 3], [2]], [(0, 1), (1, 2), (0, 3), (3, 2)])
    """
    order, arrows = _without_cycles(arrows)
    column = _columns(order, arrows)
    fresh, wires = itertools.count(max(order) + 1), []
    for source, target in arrows:
        passing = {next(fresh): k for k in range(column[source] + 1, column[target])}
        column |= passing
        wires += list(itertools.pairwise([source, *passing, target]))
    levels = sorted(set(column.values()))
    return _untangled([[n for n in column if column[n] == k] for k in levels], wires), wires


def _without_cycles(arrows: list[Wire]) -> tuple[list[int], list[Wire]]:
    """A run refuses cycles, but a results file that was edited may hold one."""
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for source, target in arrows:
        sorter.add(target, source)
    try:
        return list(sorter.static_order()), arrows
    except graphlib.CycleError as error:
        closing = tuple(error.args[1][:2])
        return _without_cycles([arrow for arrow in arrows if arrow != closing])


def _columns(order: list[int], arrows: list[Wire]) -> dict[int, int]:
    """As far left as possible, then to the right wherever that shortens the arrows in total."""
    before, after = _neighbours(arrows)
    column: dict[int, int] = {}
    for node in order:
        column[node] = max((column[other] + 1 for other in before[node]), default=0)
    for node in reversed(order):
        if after[node] and len(after[node]) >= len(before[node]):
            column[node] = min(column[other] for other in after[node]) - 1
    return column


def _untangled(columns: list[list[int]], wires: list[Wire]) -> list[list[int]]:
    """Sort each column by where its neighbours are, and keep the order with fewest crossings."""
    before, after = _neighbours(wires)
    place = {node: k / len(column) for column in columns for k, node in enumerate(column)}

    def crossings() -> int:
        ends = ([(place[a], place[b]) for a in column for b in after[a]] for column in columns)
        pairs = (pair for wired in ends for pair in itertools.combinations(wired, 2))
        return sum((a - c) * (b - d) < 0 for (a, b), (c, d) in pairs)

    tried = [(crossings(), [*map(list, columns)])]
    for sweep in range(2 * _SWEEPS):
        side, sequence = (after, columns[::-1]) if sweep % 2 else (before, columns)
        for column in sequence:
            near = {n: [place[other] for other in side[n]] or [place[n]] for n in column}
            pull = {node: sum(places) / len(places) for node, places in near.items()}
            column.sort(key=pull.__getitem__)
            place |= {node: k / len(column) for k, node in enumerate(column)}
        tried.append((crossings(), [*map(list, columns)]))
    return min(tried, key=lambda attempt: attempt[0])[1]


def _neighbours(wires: list[Wire]) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    before: dict[int, list[int]] = defaultdict(list)
    after: dict[int, list[int]] = defaultdict(list)
    for source, target in wires:
        before[target].append(source)
        after[source].append(target)
    return before, after
