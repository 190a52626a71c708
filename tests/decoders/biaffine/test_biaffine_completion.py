from mrp_parser.decoders.biaffine.completion import without_idle_quantifiers
from mrp_parser.decoders.decoder import Candidate, PartScores
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex


def candidate(kinds, arcs, top, parts=None):
    vertices = tuple(Vertex(kind, (Span(0, 0),)) for kind in kinds.split())
    return Candidate(Skeleton(1, vertices, tuple(Arc(*arc) for arc in arcs), (top,)), 0.0, parts)


def test_a_quantifier_that_binds_nothing_goes_with_its_arc_and_scores():
    arcs = [(0, 3, "ARG1"), (1, 2, "BV"), (3, 2, "ARG1")]
    found = candidate("_q _q _n _v", arcs, 3, PartScores([1, 2, 3, 4], [5, 6, 7], [8, 9, 10, 11]))
    assert without_idle_quantifiers(found, ["_q"]) == candidate(
        "_q _n _v", [(0, 1, "BV"), (2, 1, "ARG1")], 2, PartScores([2, 3, 4], [6, 7], [9, 10, 11])
    )


def test_the_top_stays_and_so_does_a_link_between_others():
    for found in (
        candidate("_q", [], 0),
        candidate("_v _q _a", [(0, 1, "ARG1"), (2, 1, "ARG1")], 0),
    ):
        assert without_idle_quantifiers(found, ["_q"]) == found
