"""The real decoder, on made-up scores."""

from itertools import product
from math import exp
from zlib import crc32

import numpy
import pytest
from scipy.special import log_softmax

from mrp_parser.decoders import Search
from mrp_parser.decoders.biaffine.decoder import BiaffineDecoder
from mrp_parser.decoders.biaffine.queries import ARCS, SPANS, SUPERTAGS
from mrp_parser.frameworks.eds import Eds
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

KINDS = [None, "_n", "_v", "udef_q"]
TINY = BiaffineDecoder(KINDS, ["ARG1"], [(), ("_n",), ("_v",)], [], [])
RICH = BiaffineDecoder(
    KINDS, ["BV", "ARG1", "ARG2"], [(), ("_n", "udef_q"), ("_n",), ("_v",)], ["udef_q"], ["_n"]
)


class RandomBatch:
    """Scores that depend only on the seed, and on the supertags that are asked about."""

    def __init__(self, decoder, lengths, seed, spread=1.0):
        self.decoder, self.lengths, self.seed, self.spread = decoder, lengths, seed, spread
        self.supertags = self.draw(SUPERTAGS, (sum(lengths), len(decoder.supertags.ids)))
        self.words_asked = 0  # over all hypotheses

    def draw(self, key, shape):
        random = numpy.random.default_rng([self.seed, crc32(repr(key).encode())])
        return random.normal(0, self.spread, shape).astype("f4")

    def pointers(self, length, hosts, kinds):
        """For the targets, the top and the ends."""
        count, roles = len(hosts), len(self.decoder.roles)
        shapes = (count, roles, count), (count,), (count, 2, length)
        return [self.draw((hosts, kinds, n), shape) for n, shape in enumerate(shapes)]

    keeps_apart = False

    def score(self, head, query):
        if head == SUPERTAGS:
            return [self.supertags[query]]
        query = query.vertices if head == SPANS else query
        self.words_asked += query.is_word.sum()
        (rows, width), length = query.hosts.shape, query.words.shape[1]
        shapes = (width, len(self.decoder.roles), width), (width,), (width, 2, length)
        # Padding would win if it were not masked.
        answers = [numpy.full((rows, *shape), 99, "f4") for shape in shapes]
        for row, is_real in enumerate(query.is_vertex):
            hosts, kinds = (
                ids[row, is_real].tolist() for ids in (query.hosts, query.numbered_kinds)
            )
            own = self.pointers(query.is_word[row].sum(), hosts, kinds)
            for answer, scores in zip(answers, own, strict=True):
                answer[(row, *map(slice, scores.shape))] = scores
        return answers[:2] if head == ARCS else answers[2:]

    def decode(self, **search):
        return list(map(list, self.decoder.decode(self, Eds(), Search(**search))))


class ForwardBatch(RandomBatch):
    """Of two vertices, the first wants the second and not the reverse. That needs no repair."""

    def pointers(self, length, hosts, kinds):
        targets, tops, ends = super().pointers(length, hosts, kinds)
        return (
            abs(targets) * numpy.where(numpy.arange(len(hosts)), -1, 1)[:, None, None],
            tops,
            ends,
        )


def every_skeleton(batch, spans_last=False):
    """All that `TINY` can build of two words, with log-probabilities, the best first.

    With `spans_last`, the spans only decide among skeletons that are otherwise the same.
    """
    found = []
    for tags in product(range(3), repeat=2):
        tagged = log_softmax(batch.supertags, axis=1)[[0, 1], tags].sum()
        hosts = [word for word in (0, 1) if tags[word]]
        if not hosts:
            found.append((Skeleton(2), tagged, tagged))
            continue
        kinds = [KINDS[tags[host]] for host in hosts]
        numbered = [TINY.supertags.numbered_kinds.index((kind, 0)) for kind in kinds]
        targets, tops, ends = batch.pointers(2, hosts, numbered)
        linkings = {(): 0.0}
        if len(hosts) == 2:
            forward, back = (log_softmax([targets[v, 0, 1 - v], 0]) for v in (0, 1))
            linkings = {
                (Arc(0, 1, "ARG1"),): forward[0] + back[1],
                (Arc(1, 0, "ARG1"),): forward[1] + back[0],
            }
        # The first word can only reach forward, and the second only back.
        reaches = [log_softmax(ends[vertex, 1 - host]) for vertex, host in enumerate(hosts)]
        other_ends = product((0, 1), repeat=len(hosts))
        for arcs, top, others in product(linkings, range(len(hosts)), other_ends):
            spans = [Span(*sorted(pair)) for pair in zip(hosts, others, strict=True)]
            vertices = tuple(Vertex(kind, (s,)) for kind, s in zip(kinds, spans, strict=True))
            spanned = sum(reach[other] for reach, other in zip(reaches, others, strict=True))
            linked = tagged + linkings[arcs] + log_softmax(tops)[top]
            skeleton = hashable(in_order(Skeleton(2, vertices, arcs, (top,))))
            found.append((skeleton, linked + spanned, linked))
    found.sort(key=lambda own: (-own[2] * spans_last, -own[1]))
    return [(skeleton, total) for skeleton, total, _ in found]


def in_order(skeleton):
    """Of two vertices, the earlier or wider comes first, and else the later word's."""
    keys = [(span.first, -span.last) for _, (span,), _ in skeleton.vertices]
    if len(keys) < 2 or keys[0] < keys[1]:
        return skeleton
    arcs = tuple(Arc(1 - source, 1 - target, role) for source, target, role in skeleton.arcs)
    return Skeleton(2, skeleton.vertices[::-1], arcs, (1 - skeleton.tops[0],))


def hashable(skeleton):
    return skeleton._replace(vertices=tuple(vertex[:2] for vertex in skeleton.vertices))


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_of_all_supertags_and_arcs_and_then_their_best_spans(seed):
    batch = RandomBatch(TINY, [2], seed, spread=0.6)
    (skeleton, total), *_ = every_skeleton(batch, spans_last=True)
    ((best,),) = batch.decode(beam=9)
    assert hashable(best.skeleton) == skeleton
    assert best.log_probability == pytest.approx(total, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_list_has_all_skeletons_in_their_order(seed):
    batch = ForwardBatch(TINY, [2], seed, spread=0.4)
    skeletons, totals = zip(*every_skeleton(batch), strict=True)
    (found,) = batch.decode(n_best=50)
    assert tuple(hashable(candidate.skeleton) for candidate in found) == skeletons
    assert [candidate.log_probability for candidate in found] == pytest.approx(totals, abs=1e-4)


def test_a_beam_finds_supertags_that_win_by_their_arcs():
    def best(seed, beam):
        return RandomBatch(TINY, [2], seed, 0.6).decode(beam=beam)[0][0].log_probability

    gains = [best(seed, 9) - best(seed, 1) for seed in range(20)]
    assert min(gains) >= 0 and max(gains) > 0.5


@pytest.mark.parametrize("spread", [1, 4])
@pytest.mark.parametrize("seed", range(3))
def test_a_list_is_ordered_and_each_of_its_skeletons_is_coherent(seed, spread):
    lists = RandomBatch(RICH, [5, 0, 1, 9], seed, spread).decode(n_best=10, confidence=True)
    assert [len(found) for found in lists[1::2]] == [1, 20]
    for found in lists:
        totals = [candidate.log_probability for candidate in found]
        assert totals == sorted(totals, reverse=True)
        assert sum(map(exp, totals)) <= 1 + 1e-5
        for (length, vertices, arcs, tops), _, parts in found:
            bound = [arc.target for arc in arcs if arc.role == "BV"]
            assert len(set(bound)) == len(bound)
            is_arc = numpy.zeros((len(vertices),) * 2)
            is_arc[[arc.source for arc in arcs], [arc.target for arc in arcs]] = 1
            assert not numpy.linalg.matrix_power(is_arc, len(vertices)).any()
            assert len(tops) == bool(vertices)
            assert all(0 <= first <= last < length for _, ((first, last),), _ in vertices)
            assert list(map(len, parts)) == [len(vertices), len(arcs), len(vertices)]
            assert all(score <= 1e-5 for part in parts for score in part)


@pytest.fixture
def short_segments(monkeypatch):
    monkeypatch.setattr("mrp_parser.decoders.biaffine.segments._LARGEST_SEGMENT", 8)


def test_a_long_sentence_is_its_segments_side_by_side(short_segments):
    whole, parts = (RandomBatch(TINY, lengths, 0) for lengths in ([24], [8, 8, 8]))
    ((joined,),), apart = whole.decode(beam=3), [best for (best,) in parts.decode(beam=3)]
    assert joined.log_probability == pytest.approx(sum(part.log_probability for part in apart))
    vertices, arcs = [], []
    for start, (part, *_) in zip((0, 8, 16), apart, strict=True):
        arcs += [Arc(s + len(vertices), t + len(vertices), role) for s, t, role in part.arcs]
        vertices += [
            Vertex(kind, (Span(first + start, last + start),))
            for kind, ((first, last),), _ in part.vertices
        ]
    assert joined.skeleton == Skeleton(24, tuple(vertices), tuple(arcs), apart[0].skeleton.tops)


def test_the_segments_of_a_sentence_share_the_work_of_a_list(short_segments):
    batch = RandomBatch(TINY, [160], 0)
    (found,) = batch.decode(n_best=20)
    totals = [candidate.log_probability for candidate in found]
    assert totals == sorted(totals, reverse=True)
    assert len({hashable(candidate.skeleton) for candidate in found}) == 40
    assert batch.words_asked <= 2 * 2 * 160  # two hypotheses, in each of two stages
