"""The torch half of `mrp_parser.decoders.hosting`: the spans, around a family's own heads."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from allennlp.common import Lazy
from torch import Tensor

from mrp_parser.decoders import Example
from mrp_parser.decoders.biaffine.queries import SPANS, query_groups
from mrp_parser.decoders.hosting.decoder import HostingDecoder
from mrp_parser.networks.biaffine.scorers import SpanScorer
from mrp_parser.networks.heads import Head, Heads, Loss
from mrp_parser.networks.tensors import Words


class GoldSegment(NamedTuple):
    words: range  # in the batch
    decisions: Any


class HostingHeads(Heads):
    def __init__(
        self, input_dim: int, decoder: HostingDecoder, span_scorer: Lazy[SpanScorer]
    ) -> None:
        super().__init__(decoder)
        self.span_scorer: SpanScorer | None = None
        if decoder.has_phrases:
            self.span_scorer = span_scorer.construct(input_dim=input_dim, decoder=decoder)

    @abstractmethod
    def own_heads(self, words: Words) -> Mapping[str, Head]: ...

    @abstractmethod
    def own_loss(self, words: Words, golds: Sequence[GoldSegment]) -> Tensor: ...

    def bind(self, words: Words) -> Mapping[str, Head]:
        spans = {SPANS: partial(self.span_scorer, words)} if self.span_scorer else {}
        return {**self.own_heads(words), **spans}

    def loss(self, words: Words, examples: Sequence[Example]) -> Loss:
        golds, spanned = [], []
        for start, example in zip(words.starts.tolist(), examples, strict=True):
            for own, decisions, spans in example.targets:
                golds.append(GoldSegment(range(start + own.start, start + own.stop), decisions))
                if spans:
                    spanned.append(spans._replace(start=start + spans.start))
        total = self.own_loss(words, golds)
        if self.span_scorer:
            for rows in query_groups(spanned):
                total = total + self.span_scorer.loss(words, [spanned[row] for row in rows])
        return Loss(total, sum(gold.length + len(gold.vertices) for _, gold, _ in examples))
