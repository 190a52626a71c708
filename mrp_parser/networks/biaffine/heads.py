"""The biaffine family's heads, and their loss."""

from collections.abc import Callable, Mapping, Sequence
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
        self.supertagger = supertagger.construct(
            input_dim=input_dim, tagset=decoder.supertags.tagset
        )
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
        return staged_loss(words, examples, self.supertagger, self._arc_loss, self.span_scorer)

    def _arc_loss(self, words: Words, golds: list[Segment]) -> tuple[Tensor, list[Segment]]:
        query = VertexQuery.of(golds)
        targets, tops = self.arc_scorer(words, query)
        last_column = targets.size(3)  # which is for no target, and scores 0
        right, _ = padded(
            [numpy.where(g.targets == NONE, last_column, g.targets) for g in golds], NONE
        )
        total = cross_entropy(nn.functional.pad(targets, (0, 1)), right, query.allowed_targets())
        total += cross_entropy(tops, numpy.array([gold.top for gold in golds]), query.is_vertex)
        return total, self._explored(golds, query, targets) if self.training else golds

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


def staged_loss(
    words: Words,
    examples: Sequence[Example],
    supertagger: Supertagger,
    arc_loss: Callable[[Words, list[Segment]], tuple[Tensor, list[Segment]]],
    span_scorer: SpanScorer,
) -> Loss:
    """The arcs and spans are those of the gold vertices.

    `arc_loss` also gives the segments again, with the arcs that their spans are learned from.
    """
    segments: list[Segment] = [
        segment._replace(start=start + segment.start)
        for start, example in zip(words.starts.tolist(), examples, strict=True)
        for segment in example.targets
    ]
    supertags = numpy.full(len(words.vectors), NONE)
    for segment in segments:
        supertags[segment.start : segment.start + segment.length] = segment.supertags
    (scores,) = supertagger(words, numpy.arange(len(supertags)))
    total = cross_entropy(scores, supertags)
    for rows in query_groups(segments):
        of_arcs, linked = arc_loss(words, [segments[row] for row in rows])
        total = total + of_arcs + span_scorer.loss(words, linked)
    return Loss(total, sum(segment.length + len(segment.hosts) for segment in segments))
