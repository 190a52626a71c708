"""A decoder that builds graphs whose vertices each lie on one word, their host.

The rest is done here, for every framework. Long sentences are cut into segments, which are parsed
apart. Where a corpus has spans of several words, the biaffine family's pointers find their ends.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy

from mrp_parser.arrays import log_softmax
from mrp_parser.decoders.biaffine.hosts import Hosted, hosted
from mrp_parser.decoders.biaffine.queries import SPANS, ArcQuery, query_groups
from mrp_parser.decoders.biaffine.segments import Segment, word_ranges
from mrp_parser.decoders.biaffine.supertags import Supertags
from mrp_parser.decoders.decoder import Candidate, Decoder, PartScores, Search
from mrp_parser.decoders.hosting.one_span import with_one_span_each, with_own_spans
from mrp_parser.decoders.hosting.origins import changed_candidate, surviving
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.skeleton import Arc, Kind, Role, Skeleton, Span, Vertex
from mrp_parser.network import EncodedBatch

_USUAL_VERTICES_PER_WORD = 3  # at most; it sets the length of a segment


class Derivation(NamedTuple):
    """How a family builds the gold graph of a segment."""

    decisions: Any
    built: Hosted  # from those decisions, with the gold spans and tags


class SegmentTargets(NamedTuple):
    words: range  # in the sentence
    decisions: Any
    spans: Segment | None  # if the corpus has phrases


class HostingDecoder(Decoder):
    """`has_phrases` says whether some span of the corpus has more than one word."""

    def __init__(self, kinds: Sequence[Kind], roles: Sequence[Role], has_phrases: bool) -> None:
        super().__init__(kinds, roles)
        self.has_phrases = has_phrases
        self.supertags = Supertags([], self.kinds)  # which numbers the kinds for the span scorer

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"has_phrases": self.has_phrases}

    # What a family supplies.

    @abstractmethod
    def derive(self, gold: Hosted) -> Derivation: ...

    @abstractmethod
    def search(
        self, batch: EncodedBatch, segments: Sequence[range], search: Search
    ) -> Sequence[Sequence[Candidate]]:
        """For each range of the batch's words, at least one candidate with `parts`, the best first.

        Its words are numbered from 0, and its vertices are in the order of their hosts.
        """

    # Gold graphs.

    def targets(self, gold: Skeleton) -> list[SegmentTargets]:
        targets = []
        for words, part in gold_segments(gold):
            decisions, built = self.derive(part)
            targets.append(SegmentTargets(words, decisions, self._for_spans(built, words.start)))
        return targets

    def buildable(self, gold: Skeleton) -> Skeleton:
        return surviving(gold, self.replay)

    def replay(self, gold: Skeleton) -> Skeleton:
        parts = (self.derive(part).built.skeleton for _, part in gold_segments(gold))
        return with_own_spans(_joined(parts))

    def _for_spans(self, built: Hosted, start: int) -> Segment | None:
        return self.supertags.segment_of(built, start, self.roles) if self.has_phrases else None

    # Parsing.

    def decode(
        self, batch: EncodedBatch, framework: Framework, search: Search
    ) -> list[Iterator[Candidate]]:
        starts = accumulate(batch.lengths, initial=0)
        by_sentence = [_segments(n, start) for n, start in zip(batch.lengths, starts, strict=False)]
        segments = [words for own in by_sentence for words in own]
        found = self.search(batch, segments, search)
        wanted = [beam if search.n_best else beam[:1] for beam in found]
        beams = iter(self._with_spans(batch, segments, wanted) if self.has_phrases else wanted)
        return [
            _candidates(list(islice(beams, len(own))), framework, search) for own in by_sentence
        ]

    def _with_spans(
        self, batch: EncodedBatch, segments: Sequence[range], beams: Sequence[Sequence[Candidate]]
    ) -> list[Sequence[Candidate]]:
        candidates = [candidate for beam in beams for candidate in beam]
        queried = [
            self.supertags.segment_of(_on_hosts(candidate.skeleton), words.start, self.roles)
            for words, beam in zip(segments, beams, strict=True)
            for candidate in beam
        ]
        for rows in query_groups(queried):
            query = ArcQuery.of([queried[row] for row in rows])
            (answer,) = batch.score(SPANS, query)
            scores = log_softmax(answer, query.vertices.allowed_ends())
            ends, totals = scores.argmax(axis=3).tolist(), scores.max(axis=3).sum(axis=2).tolist()
            for row, own_ends, own_totals in zip(rows, ends, totals, strict=True):
                candidates[row] = _spanned(candidates[row], own_ends, own_totals)
        spanned = iter(candidates)
        return [list(islice(spanned, len(beam))) for beam in beams]


def gold_segments(gold: Skeleton) -> list[tuple[range, Hosted]]:
    """Without the words that a graph over all tokens leaves unused."""
    used = {*gold.tops, *(end for arc in gold.arcs for end in arc[:2])}
    kept = [index for index, vertex in enumerate(gold.vertices) if vertex.kind or index in used]
    placed = hosted(with_one_span_each(gold.only(kept)))
    return [(words, placed.within(words)) for words in _segments(gold.length)]


def as_in_gold(built: Skeleton, gold: Hosted, origins: Sequence[int]) -> Hosted:
    """With the spans and tags of the gold vertices that `origins` names."""
    theirs = map(gold.skeleton.vertices.__getitem__, origins)
    vertices = (
        its._replace(kind=own.kind) for own, its in zip(built.vertices, theirs, strict=True)
    )
    return Hosted(built._replace(vertices=tuple(vertices)), _on_hosts(built).hosts)


def has_phrases(golds: Iterable[Skeleton]) -> bool:
    return any(first < last for gold in golds for v in gold.vertices for first, last in v.spans)


def _segments(length: int, start: int = 0) -> list[range]:
    ranges = word_ranges(numpy.full(length, _USUAL_VERTICES_PER_WORD))
    return [range(start + words.start, start + words.stop) for words in ranges]


def _on_hosts(skeleton: Skeleton) -> Hosted:
    return Hosted(skeleton, [vertex.spans[0].first for vertex in skeleton.vertices])


def _spanned(candidate: Candidate, ends: list[list[int]], scores: list[float]) -> Candidate:
    """`ends` and `scores` may have padding after the vertices."""
    skeleton, log_probability, parts = candidate
    assert parts is not None
    vertices = zip(skeleton.vertices, ends, strict=False)
    return Candidate(
        skeleton._replace(vertices=tuple(Vertex(v.kind, (Span(*own),)) for v, own in vertices)),
        log_probability,  # without the spans, so that the order of a list stays
        parts._replace(
            vertices=[own + span for own, span in zip(parts.vertices, scores, strict=False)],
            nearby=[own + span for own, span in zip(parts.nearby, scores, strict=False)],
        ),
    )


def _candidates(
    beams: Sequence[Sequence[Candidate]], framework: Framework, search: Search
) -> Iterator[Candidate]:
    """Of one sentence. Its runners-up differ in its first segment."""
    others = [beam[0] for beam in beams[1:]]
    for chosen in [[first, *others] for first in beams[0]] if beams else [[]]:
        parts = [candidate.parts for candidate in chosen if candidate.parts]
        scores = PartScores(*([score for own in parts for score in own[n]] for n in range(3)))
        joined = Candidate(
            _joined(candidate.skeleton for candidate in chosen),
            sum(candidate.log_probability for candidate in chosen),
            scores if search.confidence else None,
        )
        yield changed_candidate(joined, lambda built: framework.well_formed(with_own_spans(built)))


def _joined(parts: Iterable[Skeleton]) -> Skeleton:
    """The segments' skeletons, one after another. The first that has a top gives it."""
    start, vertices, arcs, tops = 0, list[Vertex](), list[Arc](), list[int]()
    for part in parts:
        earlier = len(vertices)
        for kind, ((first, last),), tags in part.vertices:
            vertices.append(Vertex(kind, (Span(start + first, start + last),), tags))
        arcs += [Arc(earlier + s, earlier + t, role) for s, t, role in part.arcs]
        tops += [earlier + top for top in part.tops]
        start += part.length
    return Skeleton(start, tuple(vertices), tuple(arcs), tuple(tops[:1]))
