"""Placing a dependency graph on the page: lemmas on the left, what they prove on the right."""

import itertools
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from verify.report.layers import layered

NODE_WIDTH, NODE_HEIGHT = 132, 46
_COLUMN, _ROW, _WIRE, _PAD = NODE_WIDTH + 30, NODE_HEIGHT + 8, 8, 4


@dataclass(frozen=True)
class Node:
    """A box, by its top left corner."""

    name: str
    x: float
    y: float
    arrows: str
    """The SVG path of the arrows into and out of it."""

    @property
    def lines(self) -> list[str]:
        """The name, broken to fit the box."""
        return textwrap.wrap(self.name, 20, max_lines=2, placeholder="…")


@dataclass(frozen=True)
class Layout:
    """Boxes, and the SVG paths of the arrows between them."""

    nodes: list[Node]
    arrows: list[str]
    width: float
    height: float


def layouts(arrows: list[tuple[str, str]]) -> list[Layout]:
    """Lay out each connected part of a graph, the largest first."""
    parts: list[set[str]] = []
    for arrow in arrows:
        joined = set(arrow).union(*(part for part in parts if not part.isdisjoint(arrow)))
        parts = [part for part in parts if part.isdisjoint(arrow)] + [joined]
    parts.sort(key=len, reverse=True)
    return [_place([a for a in dict.fromkeys(arrows) if a[0] in part]) for part in parts]


def _place(arrows: list[tuple[str, str]]) -> Layout:
    names = list(dict.fromkeys(itertools.chain.from_iterable(arrows)))
    columns, wires = layered([(names.index(used), names.index(user)) for used, user in arrows])
    room = {node: _ROW if node < len(names) else _WIRE for column in columns for node in column}
    height = max(sum(room[node] for node in column) for column in columns)
    middle = _settle(columns, room, wires, height)
    left = {node: _PAD + k * _COLUMN for k, column in enumerate(columns) for node in column}
    paths, traced = [], dict.fromkeys(room, "")
    before, after = {b: a for a, b in wires}, dict(wires)
    for source, target in sorted(wires):
        start, end = left[source] + NODE_WIDTH, left[target]
        bend, y0, y1 = (start + end) / 2, round(middle[source], 1), round(middle[target], 1)
        path = f"M{start} {y0}C{bend} {y0} {bend} {y1} {end} {y1}"
        paths.append(path + ("m-5 -3l5 3l-5 3" if target < len(names) else f"h{NODE_WIDTH}"))
        # A long arrow is a chain of wires, through nodes that have no name.
        for node, onward in ((source, before), (target, after)):
            while node >= len(names):
                node = onward[node]
            traced[node] += paths[-1]
    nodes = [
        Node(names[node], left[node], round(middle[node] - NODE_HEIGHT / 2, 1), traced[node])
        for column in columns
        for node in column
        if node < len(names)
    ]
    return Layout(nodes, paths, max(left.values()) + NODE_WIDTH + _PAD, height)


def _settle(
    columns: list[list[int]], room: dict[int, int], wires: list[tuple[int, int]], height: float
) -> dict[int, float]:
    """Move each node towards its neighbours' mean height, keeping the order and the spacing."""
    neighbours = defaultdict(list)
    for source, target in wires:
        neighbours[source].append(target)
        neighbours[target].append(source)
    middle = dict.fromkeys(room, height / 2)
    for column in [*columns, *columns[::-1]] * 8:
        ends = list(itertools.accumulate(room[node] for node in column))
        packed = [end - room[node] / 2 for node, end in zip(column, ends, strict=True)]
        # The shifts from the packed column must not decrease, so pool neighbours that would.
        pools: list[list[float]] = []
        for node, place in zip(column, packed, strict=True):
            near = [middle[other] for other in neighbours[node]]
            pools.append([fmean(near) - place])
            while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
                pools[-2:] = [pools[-2] + pools[-1]]
        shifts = [min(max(fmean(pool), 0), height - ends[-1]) for pool in pools for _ in pool]
        middle |= {n: place + s for n, place, s in zip(column, packed, shifts, strict=True)}
    return middle
