"""The biaffine family's heads, and their loss."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy
import torch
from allennlp.common import Lazy
from torch import Tensor, nn

from mrp_parser.decoders import Example
from mrp_parser.decoders.biaffine.constraints import best_targets
from mrp_parser.decoders.biaffine.decoder import BiaffineDecoder
from mrp_parser.decoders.biaffine.queries import (
    ARCS,
    LANDMARKS,
    SPANS,
    SUPERTAGS,
    ArcQuery,
    VertexQuery,
    padded,
    query_groups,
)
from mrp_parser.decoders.biaffine.segments import NONE, Segment
from mrp_parser.networks.biaffine.scorers import ArcScorer, SpanScorer, Supertagger
from mrp_parser.networks.heads import Head, Heads, Loss
from mrp_parser.networks.tensors import Words, blank, cross_entropy


@Heads.register("biaffine")
class BiaffineHeads(Heads):
    """
    # Parameters

    supertagger, arc_scorer, span_scorer : the options of the classes of those names.
    exploration : the share of training sentences whose spans are learned from the network's own
        arcs. From the gold arcs alone, it would learn to trust arcs that are often wrong.
    """

    gains_by_int8 = True

    def __init__(
        self,
        input_dim: int,
        decoder: BiaffineDecoder,
        supertagger: Lazy[Supertagger] = Lazy(Supertagger),  # noqa: B008
        arc_scorer: Lazy[ArcScorer] = Lazy(ArcScorer),  # noqa: B008
        span_scorer: Lazy[SpanScorer] = Lazy(SpanScorer),  # noqa: B008
        exploration: float = 0.5,
    ) -> None:
        super().__init__(decoder)
        self.supertagger = supertagger.construct(input_dim=input_dim, decoder=decoder)
        self.arc_scorer = arc_scorer.construct(input_dim=input_dim, decoder=decoder)
        self.span_scorer = span_scorer.construct(input_dim=input_dim, decoder=decoder)
        self._exploration = exploration

    def bind(self, words: Words) -> Mapping[str, Head]:
        return {
            SUPERTAGS: partial(self.supertagger, words),
            ARCS: partial(self.arc_scorer, words),
            SPANS: partial(self.span_scorer, words),
        }

    def blank_queries(self) -> Mapping[str, Any]:
        by_word, by_vertex = ("segments", "words"), ("segments", "vertices")
        vertices = VertexQuery(
            words=blank(*by_word),
            is_word=blank(*by_word, dtype=torch.bool),
            hosts=blank(*by_vertex),
            numbered_kinds=blank(*by_vertex),
            is_vertex=blank(*by_vertex, dtype=torch.bool),
        )
        targets = blank(*by_vertex, len(self.decoder.roles))
        arcs = ArcQuery(vertices, targets, landmarks=blank(*by_vertex, LANDMARKS))
        return {SUPERTAGS: blank("words"), ARCS: vertices, SPANS: arcs}

    def loss(self, words: Words, examples: Sequence[Example]) -> Loss:
        """The arcs and spans are those of the gold vertices."""
        segments: list[Segment] = [
            segment._replace(start=start + segment.start)
            for start, example in zip(words.starts.tolist(), examples, strict=True)
            for segment in example.targets
        ]
        supertags = numpy.full(len(words.vectors), NONE)
        for segment in segments:
            supertags[segment.start : segment.start + segment.length] = segment.supertags
        (scores,) = self.supertagger(words, numpy.arange(len(supertags)))
        total = cross_entropy(scores, supertags)
        for rows in query_groups(segments):
            total = total + self._pointer_loss(words, [segments[row] for row in rows])
        return Loss(total, sum(segment.length + len(segment.hosts) for segment in segments))

    def _pointer_loss(self, words: Words, golds: Sequence[Segment]) -> Tensor:
        query = VertexQuery.of(golds)
        targets, tops = self.arc_scorer(words, query)
        linked = self._explored(golds, query, targets) if self.training else golds
        (ends,) = self.span_scorer(words, ArcQuery.of(linked))

        last_column = targets.size(3)  # which is for no target, and scores 0
        right_targets, _ = padded(
            [numpy.where(g.targets == NONE, last_column, g.targets) for g in golds], NONE
        )
        right_ends, _ = padded([gold.spans for gold in golds], NONE)
        return (
            cross_entropy(
                nn.functional.pad(targets, (0, 1)), right_targets, query.allowed_targets()
            )
            + cross_entropy(tops, numpy.array([gold.top for gold in golds]), query.is_vertex)
            + cross_entropy(ends, right_ends, query.allowed_ends())
        )

    def _explored(
        self, golds: Sequence[Segment], query: VertexQuery, scores: Tensor
    ) -> list[Segment]:
        """Some of the segments get the targets that score best."""
        own = best_targets(query.target_log_probabilities(scores.detach().cpu().numpy()))
        draws = torch.rand(len(golds)).tolist()
        return [
            gold._replace(targets=targets[: len(gold.hosts)]) if draw < self._exploration else gold
            for gold, targets, draw in zip(golds, own, draws, strict=True)
        ]
