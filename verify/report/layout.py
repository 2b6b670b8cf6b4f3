"""Placing a dependency graph on the page: lemmas on the left, what they prove on the right.

Graphviz places the boxes and routes the arrows. It sees only numbers, never a user's text.
"""

import itertools
import textwrap
from dataclasses import dataclass

from pygraphviz import AGraph

NODE_WIDTH, NODE_HEIGHT = 132, 46
_PAD, _INCH = 4, 72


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
    number = {name: k for k, name in enumerate(dict.fromkeys(itertools.chain(*arrows)))}
    graph = AGraph(directed=True, rankdir="LR", ranksep=30 / _INCH, nodesep=8 / _INCH)
    size = {"width": NODE_WIDTH / _INCH, "height": NODE_HEIGHT / _INCH}
    graph.node_attr.update(size, shape="box", label="", fixedsize=True)
    graph.edge_attr.update(tailport="e", headport="w", dir="none")
    graph.add_edges_from((number[used], number[user]) for used, user in arrows)
    graph.layout("dot")
    left, top, right, bottom = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str, back: float = 0, up: float = 0) -> tuple[float, float]:
        x, y = map(float, text.split(","))
        return round(x - left + _PAD - back, 1), round(y - top + _PAD - up, 1)

    paths, nodes = {}, []
    for arrow in arrows:
        spline = graph.get_edge(*map(number.get, arrow)).attr["pos"].split()
        start, *curve = (f"{x} {y}" for x, y in map(point, spline))
        paths[arrow] = f"M{start}C{' '.join(curve)}m-5 -3l5 3l-5 3"
    for name, k in number.items():
        corner = point(graph.get_node(k).attr["pos"], NODE_WIDTH / 2, NODE_HEIGHT / 2)
        nodes.append(Node(name, *corner, "".join(paths[a] for a in arrows if name in a)))
    nodes.sort(key=lambda node: (node.x, node.y))
    return Layout(nodes, [*paths.values()], right - left + 2 * _PAD, bottom - top + 2 * _PAD)
