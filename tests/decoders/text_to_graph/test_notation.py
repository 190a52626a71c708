"""Graphs as symbols and back, and what the masks allow."""

from collections import Counter
from itertools import islice

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.decoders import Search
from mrp_parser.decoders.text_to_graph.decoder import Transducer
from mrp_parser.decoders.text_to_graph.notation import most_symbols
from mrp_parser.decoders.text_to_graph.queries import POINTERS
from mrp_parser.frameworks.eds import Eds
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex


def fitted(*golds):
    return Transducer.fit("text_to_graph", Eds(), golds)


def test_a_shared_argument_is_a_reference():
    vertices = tuple(
        Vertex(kind, (Span(n, n),)) for kind, n in [("q", 0), ("n", 0), ("v", 1), ("v", 3)]
    )
    arcs = Arc(0, 1, "BV"), Arc(3, 1, "ARG1"), Arc(2, 1, "ARG1"), Arc(2, 3, "ARG2")
    gold = Skeleton(4, vertices, arcs, (2,))
    assert list(fitted(gold).trace(gold, ["Owls", "want", "to", "hunt"]))[1:] == [
        ("v#0", "want"),
        ("  ARG1 n#1", "Owls"),
        ("    BV-of q#2", "Owls"),
        ("  ARG2 v#3", "hunt"),
        ("    ARG1 #1", ""),
    ]


@settings(max_examples=300)
@given(data=st.data())
def test_any_graph_is_read_back_as_it_was_written(skeletons, data):
    gold = data.draw(skeletons)
    built = fitted(gold).replay(gold)
    origins = [int(vertex.tags["n"]) for vertex in built.vertices]
    back = built.only(sorted(range(len(origins)), key=origins.__getitem__))
    assert back._replace(arcs=sorted(back.arcs)) == gold._replace(arcs=sorted(gold.arcs))


class RandomBatch:
    """It prefers anything to an end by `eagerness`."""

    def __init__(self, decoder, seed, eagerness):
        self._labels, self._eagerness = len(decoder.labels.all), eagerness
        self._random = numpy.random.default_rng(seed)

    def score(self, head, query):
        if head != POINTERS:
            return [self._random.standard_normal((len(query.step), self._labels), "float32")]
        scores = self._random.standard_normal(query.allowed_pointers().shape, "float32")
        scores[:, 0] -= self._eagerness
        return [scores]


@settings(max_examples=60)
@given(data=st.data(), seed=st.integers(0, 99), eagerness=st.sampled_from([-2, 0, 50]))
def test_any_scores_give_a_bounded_graph_with_each_role_once(skeletons, data, seed, eagerness):
    gold = data.draw(skeletons)
    once = {(arc.source, arc.role): arc for arc in gold.arcs}
    decoder = fitted(gold._replace(arcs=tuple(once.values())))
    segments, search = [range(1), range(1, 5)], Search(beam=seed % 2 + 1)
    for words, beam in zip(
        segments,
        decoder.search(RandomBatch(decoder, seed, eagerness), segments, search),
        strict=True,
    ):
        for (_, vertices, arcs, tops), _, parts in beam:
            assert max(len(vertices), len(arcs)) <= most_symbols(len(words))
            assert all(vertex.spans[0].last < len(words) for vertex in vertices)
            assert all(s != t and max(s, t) < len(vertices) for s, t, _ in arcs)
            assert set(Counter((arc.source, arc.role) for arc in arcs).values()) <= {1}
            assert len(tops) == bool(vertices)
            assert list(map(len, parts)) == [len(vertices), len(arcs), len(vertices)]


def test_a_long_sentence_loses_only_the_arcs_between_its_segments():
    vertices = tuple(Vertex("_v", (Span(n, n),)) for n in range(300))
    gold = Skeleton(300, vertices, tuple(Arc(n, n + 1, "ARG1") for n in range(299)), (0,))
    built = fitted(gold).replay(gold)
    assert built.vertices == vertices and built.tops == (0,)
    assert set(gold.arcs) - set(built.arcs) == {Arc(99, 100, "ARG1"), Arc(199, 200, "ARG1")}


@pytest.mark.parametrize("framework", Transducer.frameworks)
def test_the_fixtures_replay(replayed, fixtures, framework):
    (path,) = fixtures.glob(f"{framework}/train.*")
    assert replayed(formats.read(path), "text_to_graph").total.f1 == 1


@pytest.mark.parametrize("name", ["eds/dev", "amr/lpp-dev", "ucca/dev"])
def test_real_graphs_replay(replayed, mrp_data, name):
    gold = islice(formats.read(mrp_data / f"{name}.mrp.gz"), 200)
    assert replayed(gold, "text_to_graph").total.f1 > 0.995
