"""The weakest verdict beneath a claim, and the drawing of the graph."""

import itertools
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from verify.records.results import DefinitionRecord, Results
from verify.report import layout, render
from verify.report.dependencies import Dependencies


def test_the_weakest_verdict_is_found_at_any_distance_and_through_definitions(claim):
    graph = Dependencies(
        Results(
            claims=[
                claim("top", "proved", uses=["middle", "term"]),
                claim("middle", "certified", uses=["idle"]),
                claim("idle", "inapplicable"),
                claim("deep", "inconclusive"),
                claim("partial", "proved", uses=["middle", "absent"]),
            ],
            glossary=[DefinitionRecord("term", "", "", "", "visible", ["deep"])],
        )
    )
    names = ["top", "middle", "idle", "partial"]
    assert list(map(graph.weakest_beneath, names)) == [
        "inconclusive",
        "inapplicable",
        None,
        "not run",
    ]
    assert graph.weakest_links("top") == ["deep"]
    assert set(graph.skeleton(["top"])) == {("middle", "top"), ("deep", "top")}


def test_a_stored_file_with_a_cycle_still_gives_pages(claim):
    claims = [claim("a", uses=["b", "a"]), claim("b", uses=["c"]), claim("c", uses=["a"])]
    claims += [claim("d", uses=["e"]), claim("e", uses=["d"])]
    assert "claims/c.html" in render(Results(claims=claims))


@settings(max_examples=40)
@given(st.sets(st.sampled_from(list(itertools.combinations("abcdefghij", 2))), min_size=1))
def test_arrows_point_right_and_boxes_keep_apart(arrows):
    parts = layout.layouts(sorted(arrows))
    boxes = {node.name: node for part in parts for node in part.nodes}
    assert boxes.keys() == set(itertools.chain(*arrows))
    assert all(boxes[used].x < boxes[user].x for used, user in arrows)
    for part in parts:
        assert all(0 <= node.y <= part.height - layout.NODE_HEIGHT for node in part.nodes)
        for one, other in itertools.combinations(part.nodes, 2):
            assert one.x != other.x or abs(one.y - other.y) >= layout.NODE_HEIGHT


@settings(max_examples=40)
@given(st.sets(st.sampled_from(list(itertools.combinations("abcdefghij", 2))), min_size=1))
def test_every_arrow_runs_from_one_box_to_the_other_and_through_none(arrows):
    wide, high, drawn = layout.NODE_WIDTH, layout.NODE_HEIGHT, set()
    for part in layout.layouts(sorted(arrows)):

        def boxes_at(x, y, reach, part=part):
            inside = (n for n in part.nodes if n.y < y < n.y + high)
            return [n.name for n in inside if n.x - reach < x < n.x + wide + reach]

        for path in part.arrows:
            numbers = list(map(float, re.findall(r"-?[\d.]+", path.partition("m")[0])))
            joints = list(zip(numbers[::6], numbers[1::6], strict=True))
            drawn.add((*boxes_at(*joints[0], 2), *boxes_at(*joints[-1], 2)))
            assert not any(boxes_at(*joint, -2) for joint in joints)
    assert drawn == arrows
