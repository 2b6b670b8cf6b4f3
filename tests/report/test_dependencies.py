"""The weakest verdict beneath a claim, and the drawing of the graph."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from verify.papers import PAPER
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


@settings(max_examples=60)
@given(st.sets(st.sampled_from(list(itertools.combinations("abcdefghij", 2))), min_size=1))
def test_every_line_runs_down_to_its_own_dot_and_through_no_other(arrows):
    drawn = layout.layout(sorted(arrows))
    assert sorted(node.name for node in drawn.nodes) == sorted(set(itertools.chain(*arrows)))
    assert {(line.used.name, line.user.name) for line in drawn.lines} == arrows
    for line in drawn.lines:
        assert line.user.row < line.used.row
        passed = drawn.nodes[line.user.row + 1 : line.used.row]
        assert line.used.lane not in [node.lane for node in passed]
    for one, other in itertools.combinations(drawn.lines, 2):
        if one.used != other.used and one.used.lane == other.used.lane:
            assert one.used.row <= other.user.row or other.used.row <= one.user.row


def test_a_users_claim_is_never_marked_as_the_main_theorem(claim):
    def main(mark):
        claims = [claim("main-theorem", mark=mark)]
        return Dependencies(Results(claims=claims, paper=PAPER.record())).main

    assert (main("visible"), main("user")) == ("main-theorem", None)
