"""The AM parser's supertagger and edge model, and their loss."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy
import torch
from allennlp.common import FromParams, Lazy
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.am.algebra import Operation
from mrp_parser.decoders.am.decoder import AmDecoder
from mrp_parser.decoders.am.queries import FRAGMENTS, HEADS, OPERATIONS, WordQuery
from mrp_parser.decoders.biaffine.queries import padded
from mrp_parser.decoders.biaffine.segments import NONE
from mrp_parser.networks.biaffine.layers import (
    DISTANCES,
    POINTER_DIM,
    distance_id,
    distance_ids,
    perceptron,
    pointer_scores,
)
from mrp_parser.networks.biaffine.scorers import SpanScorer, Supertagger
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.heads import Head, Heads
from mrp_parser.networks.hosting import GoldSegment, HostingHeads
from mrp_parser.networks.tensors import Words, cross_entropy, on_device


class EdgeModel(nn.Module, FromParams, Growing):
    """Each word points at its head, and a perceptron over the two scores the operations.

    # Parameters

    hidden_dim : the hidden layers.
    """

    def __init__(
        self, input_dim: int, operations: Sequence[Operation], hidden_dim: int = 256
    ) -> None:
        super().__init__()
        self._operations = operations
        self.as_dependent = perceptron(input_dim, hidden_dim, POINTER_DIM + DISTANCES)
        self.as_head = perceptron(input_dim, hidden_dim, POINTER_DIM)
        self.pair = nn.Linear(2 * input_dim, hidden_dim)
        self.distances = nn.Embedding(DISTANCES, hidden_dim)
        nn.init.normal_(self.distances.weight, std=0.1)
        self.by_operation = nn.Linear(hidden_dim, len(operations))

    def heads(self, words: Words, query: WordQuery) -> list[Tensor]:
        ids = on_device(query.words, words.vectors.device)
        vectors = words.vectors.index_select(0, ids.flatten()).unflatten(0, ids.shape)
        queries, by_distance = self.as_dependent(vectors).tensor_split([POINTER_DIM], dim=2)
        scores = pointer_scores(queries, self.as_head(vectors), by_distance, distance_ids(ids, ids))
        return [scores.squeeze(2)]

    def operations(self, words: Words, pairs: Ids) -> list[Tensor]:
        device = words.vectors.device
        vectors = words.vectors.index_select(0, on_device(pairs.ravel(), device))
        distances = self.distances(on_device(distance_id(pairs[:, 1] - pairs[:, 0]), device))
        hidden = self.pair(vectors.view(-1, self.pair.in_features)) + distances
        return [self.by_operation(torch.relu(hidden))]

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {self.by_operation: Rows.alike(self._operations)}


@Heads.register("am")
class AmHeads(HostingHeads):
    """
    # Parameters

    supertagger, span_scorer : as in the biaffine family. The supertags are fragments.
    edge_model : the options of the `EdgeModel`.
    """

    gains_by_int8 = True

    def __init__(
        self,
        input_dim: int,
        decoder: AmDecoder,
        supertagger: Lazy[Supertagger] = Lazy(Supertagger),  # noqa: B008
        edge_model: Lazy[EdgeModel] = Lazy(EdgeModel),  # noqa: B008
        span_scorer: Lazy[SpanScorer] = Lazy(SpanScorer),  # noqa: B008
    ) -> None:
        super().__init__(input_dim, decoder, span_scorer)
        lexicon = decoder.lexicon
        self.supertagger = supertagger.construct(input_dim=input_dim, tagset=lexicon.tagset)
        self.edge_model = edge_model.construct(input_dim=input_dim, operations=lexicon.operations)

    def own_heads(self, words: Words) -> Mapping[str, Head]:
        return {
            FRAGMENTS: partial(self.supertagger, words),
            HEADS: partial(self.edge_model.heads, words),
            OPERATIONS: partial(self.edge_model.operations, words),
        }

    def own_loss(self, words: Words, golds: Sequence[GoldSegment]) -> Tensor:
        query = WordQuery.of([gold.words for gold in golds])
        fragments, heads, operations = (
            padded(rows, NONE)[0] for rows in zip(*(gold.decisions for gold in golds), strict=True)
        )
        is_attached = operations != NONE
        pairs = numpy.stack([query.words, query.words[:, :1] + heads], axis=2)[is_attached]
        (of_fragments,) = self.supertagger(words, query.words[query.is_word])
        (of_heads,) = self.edge_model.heads(words, query)
        (of_operations,) = self.edge_model.operations(words, pairs)
        return (
            cross_entropy(of_fragments, fragments[query.is_word])
            + cross_entropy(of_heads, heads, query.allowed_heads())
            + cross_entropy(of_operations, operations[is_attached])
        )
