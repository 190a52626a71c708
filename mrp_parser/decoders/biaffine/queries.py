"""What the decoder asks the network's heads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Flags, Floats, Ids, log_softmax
from mrp_parser.decoders.biaffine.segments import NONE, Segment, arcs_of

SUPERTAGS = "supertags"  # takes ids of the batch's words, and gives scores (words, supertags)
ARCS = "arcs"  # takes a `VertexQuery`
SPANS = "spans"  # takes an `ArcQuery`

LANDMARKS = 3  # for each vertex: its host, and the first and the last word of its phrase

# In one query, with padding. More would fall out of the cache.
_VERTICES_AT_ONCE, _PAIRS_AT_ONCE = 1024, 1 << 17


class VertexQuery(NamedTuple):
    """Segments with their vertices, padded with zeros.

    The answer has scores for the targets, (segments, vertices, roles, vertices),
    beside which having no target scores 0; and for the top, (segments, vertices).
    """

    words: Ids  # (segments, words), numbered in the batch
    is_word: Flags
    hosts: Ids  # (segments, vertices)
    numbered_kinds: Ids
    is_vertex: Flags

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> "VertexQuery":
        words, is_word = padded([numpy.arange(s.start, s.start + s.length) for s in segments])
        hosts, is_vertex = padded([segment.hosts for segment in segments])
        numbered_kinds, _ = padded([segment.numbered_kinds for segment in segments])
        return cls(words, is_word, hosts, numbered_kinds, is_vertex)

    def allowed_targets(self) -> Flags:
        """(segments, vertices, 1, vertices + 1): any other vertex and, in the last column, none."""
        segments, vertices = self.is_vertex.shape
        allowed = numpy.ones((segments, vertices, 1, vertices + 1), bool)
        allowed[:, :, 0, :-1] = self.is_vertex[:, None] & ~numpy.eye(vertices, dtype=bool)
        return allowed

    def target_log_probabilities(self, scores: Floats) -> Floats:
        """From the answer for the targets. A last column is for none, so `NONE` indexes it."""
        with_none = numpy.zeros((*scores.shape[:3], scores.shape[3] + 1), scores.dtype)
        with_none[..., :-1] = scores
        return log_softmax(with_none, self.allowed_targets())

    def allowed_ends(self) -> Flags:
        """(segments, vertices, 2, words): a span includes its host."""
        offsets = numpy.arange(self.words.shape[1]) - self.hosts[:, :, None]
        return numpy.stack([offsets <= 0, (offsets >= 0) & self.is_word[:, None]], axis=2)


class ArcQuery(NamedTuple):
    """The same with the arcs.

    The answer has scores for the first and the last word of each vertex:
    (segments, vertices, 2, words).
    """

    vertices: VertexQuery
    targets: Ids  # (segments, vertices, roles)
    landmarks: Ids  # (segments, vertices, LANDMARKS)

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> "ArcQuery":
        targets, _ = padded([segment.targets for segment in segments], NONE)
        return cls(VertexQuery.of(segments), targets, padded(list(map(_landmarks, segments)))[0])


def query_groups(segments: Sequence[Segment], room: int = 1) -> Iterator[list[int]]:
    """The rows of the segments that have vertices, in groups that need little padding.

    A group is up to `room` times as large as suits the cache.
    """
    sizes = {row: max(len(s.hosts), s.length) for row, s in enumerate(segments) if len(s.hosts)}
    rows = sorted(sizes, key=sizes.__getitem__, reverse=True)
    while rows:
        largest = sizes[rows[0]]
        count = max(room * min(_VERTICES_AT_ONCE // largest, _PAIRS_AT_ONCE // largest**2), 1)
        yield rows[:count]
        del rows[:count]


def padded(rows: Sequence[Ids], filler: int = 0) -> tuple[Ids, Flags]:
    """The rows in one array, and which of its entries are theirs."""
    lengths = list(map(len, rows))
    if min(lengths) == max(lengths):  # as is usual within one sentence
        table = numpy.array(rows)
        return table, numpy.ones(table.shape[:2], bool)
    is_real = numpy.arange(max(lengths)) < numpy.array(lengths)[:, None]
    table = numpy.full((*is_real.shape, *rows[0].shape[1:]), filler, numpy.int64)
    table[is_real] = numpy.concatenate(rows)
    return table, is_real


def _landmarks(segment: Segment) -> Ids:
    """A vertex's *phrase* has the hosts of all whose shortest way to the top is through it.

    A quantifier mostly spans the phrase of its noun, and a compound begins with its modifier's.
    """
    hosts = segment.hosts.tolist()
    neighbours: list[list[int]] = [[] for _ in hosts]
    for source, target in arcs_of(segment.targets):
        neighbours[source].append(target)
        neighbours[target].append(source)

    parents: dict[int, int] = {}  # in the order of a breadth-first search
    for root in max(segment.top, 0), *range(len(hosts)):
        if root not in parents:
            parents[root], queue = root, [root]
            for vertex in queue:
                for neighbour in neighbours[vertex]:
                    if neighbour not in parents:
                        parents[neighbour] = vertex
                        queue.append(neighbour)

    firsts, lasts = hosts[:], hosts[:]
    for vertex, parent in reversed(parents.items()):
        firsts[parent] = min(firsts[parent], firsts[vertex])
        lasts[parent] = max(lasts[parent], lasts[vertex])
    return numpy.array([hosts, firsts, lasts]).T
