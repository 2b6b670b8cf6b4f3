"""The weakest verdict beneath a claim, and the drawing of the graph."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from verify.records.results import DefinitionRecord, Results
from verify.report import layout, render
from verify.report.dependencies import Dependencies
from verify.report.layers import layered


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
@given(
    st.sets(st.sampled_from(list(itertools.combinations(range(30), 2))), min_size=1, max_size=50)
)
def test_every_wire_joins_neighbouring_columns_so_none_runs_through_a_box(arrows):
    columns, wires = layered(sorted(arrows))
    column = {node: k for k, nodes in enumerate(columns) for node in nodes}
    assert {column[target] - column[source] for source, target in wires} == {1}
