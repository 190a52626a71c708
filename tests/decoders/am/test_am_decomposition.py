"""From gold graphs to trees, and back."""

from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.decoders.am.algebra import evaluate
from mrp_parser.decoders.am.decoder import AmDecoder
from mrp_parser.decoders.am.decomposition import decompose
from mrp_parser.decoders.am.heuristics import HEURISTICS
from mrp_parser.decoders.biaffine.hosts import hosted
from mrp_parser.frameworks.eds import Eds
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex


def over_words(text, top, *arcs):
    """The words are written as word/kind."""
    words, kinds = zip(*(token.split("/") for token in text.split()), strict=True)
    vertices = tuple(Vertex(kind, (Span(n, n),)) for n, kind in enumerate(kinds))
    gold = Skeleton(len(words), vertices, tuple(Arc(*arc) for arc in arcs), (top,))
    decoder = AmDecoder.fit("am", Eds(), [gold])
    _, *rows = decoder.trace(gold, words)
    return [" ".join(filter(None, row[2:])) for row in rows], decoder.buildable(gold)


def test_control_is_a_request():
    arcs = (1, 0, "ARG1"), (1, 2, "ARG2"), (2, 0, "ARG1")
    rows, _ = over_words("Owls/_n want/_v hunt/_v", 1, *arcs)
    assert rows == ["[] APP S want", "[O[S], S] ROOT", "[S] APP O want"]


def test_a_conjunction_modifies_with_the_source_that_its_conjuncts_share():
    arcs = (1, 0, "ARG1"), (1, 2, "ARG2"), (0, 3, "ARG1"), (2, 3, "ARG1")
    rows, _ = over_words("big/_a and/_c red/_a owls/_n", 3, *arcs)
    assert rows == [
        "[S] APP op1 and",
        "[S, op1[S], op2[S]] MOD S owls",
        "[S] APP op2 and",
        "[] ROOT",
    ]


def test_a_cycle_loses_one_arc_and_no_more():
    arcs = (0, 1, "ARG1"), (1, 2, "ARG1"), (2, 0, "ARG1")
    _, buildable = over_words("a/_v b/_v c/_v", 0, *arcs)
    assert set(buildable.arcs) == set(arcs[:2])


@settings(max_examples=400)
@given(data=st.data())
def test_any_graph_gives_a_tree_for_its_vertices_and_some_of_its_arcs(skeletons, data):
    gold = hosted(data.draw(skeletons))
    built = evaluate(decompose(gold, HEURISTICS["eds"])).skeleton
    assert [v.kind for v in built.vertices] == [v.kind for v in gold.skeleton.vertices]
    assert built.tops == gold.skeleton.tops
    assert len(set(built.arcs)) == len(built.arcs) and set(built.arcs) <= set(gold.skeleton.arcs)


@given(data=st.data())
def test_a_tree_over_words_decomposes_whole_whichever_way_its_arcs_point(data):
    length = data.draw(st.integers(1, 8))
    ends = [
        data.draw(st.permutations([n, data.draw(st.integers(0, n - 1))])) for n in range(1, length)
    ]
    arcs = [(*pair, data.draw(st.sampled_from(["ARG1", "ARG2"]))) for pair in ends]
    _, buildable = over_words("w/_v " * length, data.draw(st.integers(0, length - 1)), *arcs)
    assert set(buildable.arcs) == set(arcs)


@pytest.mark.parametrize(
    ("role", "origin_keeps", "source"),
    [
        *((role, True, "a") for role in ("A", "H", "A*", "A+S")),
        ("C", True, "op"),
        *((role, True, "mod") for role in ("P", "S", "N", "L", "R", "LR", "LA")),
        ("F", False, "aux"),
        ("U", False, "pnct"),
        *((role, False, "mod") for role in "EDG"),
    ],
)
def test_ucca_has_the_table_of_saarlands_supplement(role, origin_keeps, source):
    table = HEURISTICS["ucca"]
    assert (table.origin_keeps(role, None), table.source(role, None)) == (origin_keeps, source)


@pytest.mark.parametrize("framework", HEURISTICS)
def test_the_fixtures_replay(replayed, fixtures, framework):
    (path,) = fixtures.glob(f"{framework}/train.*")
    assert replayed(formats.read(path), "am").total.f1 > 0.98


@pytest.mark.parametrize("name", ["eds/dev", "dm/wsj"])
def test_real_graphs_replay(replayed, mrp_data, name):
    assert replayed(islice(formats.read(mrp_data / f"{name}.mrp.gz"), 300), "am").total.f1 > 0.995
