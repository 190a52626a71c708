"""The biaffine family's decoder, with a transition system in place of its pointers for arcs."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy

from mrp_parser.arrays import Floats, log_softmax
from mrp_parser.decoders.beam import width_and_margin
from mrp_parser.decoders.biaffine.decoder import BiaffineDecoder
from mrp_parser.decoders.biaffine.hosts import hosted
from mrp_parser.decoders.biaffine.queries import VertexQuery
from mrp_parser.decoders.biaffine.search import BeamSearch, Hypothesis, Options
from mrp_parser.decoders.biaffine.segments import NONE, Segment, arc_table
from mrp_parser.decoders.decoder import Decoder, Search
from mrp_parser.decoders.tagged_nodes.system import VertexSystem
from mrp_parser.decoders.transition import trace
from mrp_parser.decoders.transition.decoder import TransitionDecoder
from mrp_parser.decoders.transition.derivations import derivation_table, part_scores
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.network import EncodedBatch

# Takes a `VertexQuery`, and gives scores for the top: (segments, vertices). From then on, the
# head for macros is about those vertices.
VERTICES = "vertices"


@Decoder.register("tagged_nodes")
class TaggedNodesDecoder(BiaffineDecoder):
    @cached_property
    def transitions(self) -> TransitionDecoder:
        """Its sentences are segments, and their words are vertices. The heads may replace it."""
        return TransitionDecoder(VertexSystem([None], list(self.roles)))

    def over_vertices(self, segment: Segment) -> Skeleton:
        """A segment's arcs, as `transitions` takes them."""
        count, roles = len(segment.hosts), list(self.roles)
        arcs = (
            Arc(source, int(segment.targets[source, role]), roles[role])
            for source, role in numpy.argwhere(segment.targets != NONE).tolist()
        )
        return Skeleton(count, tuple(Vertex(None, (Span(n, n),)) for n in range(count)), (*arcs,))

    def with_arcs(self, segment: Segment, arcs: Sequence[Arc]) -> Segment:
        return segment._replace(targets=arc_table(len(segment.hosts), arcs, self.roles))

    def replay(self, gold: Skeleton) -> Skeleton:
        derive = self.transitions.system.derive
        segments = [
            self.with_arcs(segment, derive(self.over_vertices(segment))[1].arcs)
            for segment in self.targets(gold)
        ]
        return self.with_gold_tags(segments, gold)

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        (_, vertices, arcs, _), hosts = hosted(self.buildable(gold))
        names = [f"{v.kind or ''}@{words[host]}" for v, host in zip(vertices, hosts, strict=True)]
        over_vertices = Skeleton(len(vertices), vertices, arcs)
        return derivation_table(self.transitions.system, over_vertices, names)

    def beam_search(self, batch: EncodedBatch, search: Search) -> BeamSearch:
        return _StackSearch(self, batch, search)


class _StackSearch(BeamSearch):
    ARC_ROOM = 8  # to spread the fixed cost of a step

    def __init__(self, decoder: TaggedNodesDecoder, batch: EncodedBatch, search: Search) -> None:
        super().__init__(batch, decoder.supertags, decoder.binding, search)
        self._decoder = decoder

    def arc_options(self, group: list[Hypothesis]) -> Iterator[Options]:
        query = VertexQuery.of([hypothesis.segment for hypothesis in group])
        (tops,) = self._batch.score(VERTICES, query)
        lengths = [len(hypothesis.segment.hosts) for hypothesis in group]
        width, margin = width_and_margin(self._search)
        beams = self._decoder.transitions.search(
            self._batch, lengths, range(len(group)), width, margin
        )
        top_scores = log_softmax(tops, query.is_vertex)
        for hypothesis, beam, own_top_scores in zip(group, beams, top_scores, strict=True):
            for derivation in beam:
                yield Options(self._linked(hypothesis, derivation, own_top_scores))

    def _linked(
        self, hypothesis: Hypothesis, derivation: trace.Hypothesis, top_scores: Floats
    ) -> Hypothesis:
        arcs, top = derivation.state.arcs, int(top_scores.argmax())
        segment = self._decoder.with_arcs(hypothesis.segment, arcs)._replace(top=top)
        target_scores = numpy.zeros(segment.targets.shape, numpy.float32)
        if self._search.confidence:
            for (source, _, role), score in zip(arcs, part_scores(derivation).arcs, strict=True):
                target_scores[source, self._decoder.roles[role]] = score
        binding = self._binding and self._binding.among(segment.numbered_kinds)
        penalty = binding.penalty(segment.targets) if binding else 0.0
        score = hypothesis.score + derivation.log_probability + float(top_scores[top]) - penalty
        return hypothesis._replace(segment=segment, score=score, target_scores=target_scores)
