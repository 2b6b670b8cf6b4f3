"""Placing a proof on the page: one claim to a row, each above what it uses.

Lines run down lanes beside the rows, so the drawing is as legible on a phone as on a desk.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    """A claim's dot."""

    name: str
    row: int
    lane: int


@dataclass(frozen=True)
class Line:
    """It leaves the user's dot sideways, and runs down the lane of what is used."""

    user: Node
    used: Node
    traced_by: list[int]
    """The rows of the claims that have this line beneath them or above them."""


@dataclass(frozen=True)
class Layout:
    """Dots from the top down, and the lines between them."""

    nodes: list[Node]
    lines: list[Line]
    related: list[list[int]]
    """For each row: itself, and the rows that it rests on or that rest on it."""

    @property
    def lanes(self) -> int:
        """How many lanes there are."""
        return 1 + max(node.lane for node in self.nodes)


def layout(arrows: Sequence[tuple[str, str]]) -> Layout:
    """Lay out arrows (used, user) that form no cycle.

    >>> drawn = layout([("lemma", "theorem"), ("fact", "lemma"), ("aside", "theorem")])
    >>> [(node.name, node.lane) for node in drawn.nodes]
    [('theorem', 0), ('aside', 1), ('lemma', 0), ('fact', 0)]
    """
    uses: dict[str, list[str]] = defaultdict(list)
    for used, user in arrows:
        uses[user].append(used)
    below = {name: _reached(name, uses) for name in dict.fromkeys(itertools.chain(*arrows))}
    waiting = {name: sum(used == name for used, _ in arrows) for name in below}
    ready = sorted((name for name in below if not waiting[name]), key=lambda n: len(below[n]))
    nodes: dict[str, Node] = {}
    held: dict[str, int] = {}

    def free_lane() -> int:
        return next(lane for lane in itertools.count() if lane not in held.values())

    while ready:
        name = ready.pop()
        nodes[name] = Node(name, len(nodes), held.pop(name) if name in held else free_lane())
        # The largest branch takes the first lane and comes last, so the others soon free theirs.
        for used in sorted(uses[name], key=lambda n: -len(below[n])):
            if used not in held:
                held[used] = free_lane()
            waiting[used] -= 1
            ready += [] if waiting[used] else [used]

    def through(user: str, used: str) -> list[int]:
        return [n.row for n in nodes.values() if user in below[n.name] or n.name in below[used]]

    lines = [Line(nodes[user], nodes[used], through(user, used)) for used, user in arrows]
    return Layout([*nodes.values()], lines, [through(name, name) for name in nodes])


def _reached(name: str, uses: dict[str, list[str]]) -> set[str]:
    """A claim and all that it rests on."""
    reached, pending = {name}, [name]
    while pending:
        new = set(uses[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached
