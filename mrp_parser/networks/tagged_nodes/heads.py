"""The biaffine family's supertagger and span scorer, around the transition family's heads."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial

import numpy
from allennlp.common import Lazy
from torch import Tensor, nn

from mrp_parser.decoders import Example
from mrp_parser.decoders.biaffine.queries import SPANS, SUPERTAGS, VertexQuery
from mrp_parser.decoders.biaffine.segments import Segment
from mrp_parser.decoders.tagged_nodes.decoder import VERTICES, TaggedNodesDecoder
from mrp_parser.decoders.transition.decoder import HEAD
from mrp_parser.frameworks.framework import Framework
from mrp_parser.networks.biaffine.heads import staged_loss
from mrp_parser.networks.biaffine.layers import VertexEncoder, Vertices
from mrp_parser.networks.biaffine.scorers import SpanScorer, Supertagger
from mrp_parser.networks.heads import Head, Heads, Loss
from mrp_parser.networks.tensors import Words, cross_entropy, on_device
from mrp_parser.networks.transition.action_scorer import ActionScorer
from mrp_parser.networks.transition.heads import TransitionHeads
from mrp_parser.networks.transition.state_encoder import StateEncoder


@Heads.register("tagged_nodes")
class TaggedNodesHeads(Heads):
    """
    # Parameters

    supertagger, span_scorer : as in the biaffine family.
    state_encoder, action_scorer, exploration : as in the transition family.
    vertex_dim, vertex_layers : the transformer over the vertices, whose output the stack holds.
    """

    decoder: TaggedNodesDecoder

    def __init__(
        self,
        input_dim: int,
        decoder: TaggedNodesDecoder,
        framework: Framework,
        state_encoder: Lazy[StateEncoder],
        action_scorer: Lazy[ActionScorer] = Lazy(ActionScorer),  # noqa: B008
        supertagger: Lazy[Supertagger] = Lazy(Supertagger),  # noqa: B008
        span_scorer: Lazy[SpanScorer] = Lazy(SpanScorer),  # noqa: B008
        vertex_dim: int = 256,
        vertex_layers: int = 2,
        exploration: float = 0.5,
    ) -> None:
        super().__init__(copy(decoder))
        kinds = decoder.supertags.numbered_kinds
        self.supertagger = supertagger.construct(
            input_dim=input_dim, tagset=decoder.supertags.tagset
        )
        self.vertices = VertexEncoder(input_dim, kinds, vertex_dim, vertex_layers, dropout=0.0)
        self.top = nn.Linear(vertex_dim, 1, bias=False)
        self.transitions = TransitionHeads(
            vertex_dim,
            decoder.transitions,
            framework,
            state_encoder,
            action_scorer,
            exploration=exploration,
        )
        self.span_scorer = span_scorer.construct(input_dim=input_dim, decoder=decoder)
        self.decoder.transitions = self.transitions.decoder

    def check_partner(self, partner: Heads) -> None:
        assert isinstance(partner, TaggedNodesHeads)
        self.transitions.check_partner(partner.transitions)

    def bind(self, words: Words) -> Mapping[str, Head]:
        transition_heads: dict[str, Head] = {}

        def vertices(query: VertexQuery) -> list[Tensor]:
            vectors, tops = self._encode(words, query)
            transition_heads.update(self.transitions.bind(vectors))
            return [tops]

        return {
            SUPERTAGS: partial(self.supertagger, words),
            VERTICES: vertices,
            HEAD: lambda steps: transition_heads[HEAD](steps),
            SPANS: partial(self.span_scorer, words),
        }

    def loss(self, words: Words, examples: Sequence[Example]) -> Loss:
        return staged_loss(words, examples, self.supertagger, self._arc_loss, self.span_scorer)

    def _arc_loss(self, words: Words, golds: list[Segment]) -> tuple[Tensor, list[Segment]]:
        query = VertexQuery.of(golds)
        vectors, tops = self._encode(words, query)
        skeletons = list(map(self.decoder.over_vertices, golds))
        explored = self.transitions.explore(vectors)
        derivations = [
            explored[row].actions if row in explored else self.decoder.transitions.targets(skeleton)
            for row, skeleton in enumerate(skeletons)
        ]
        total = self.transitions.macro_loss(vectors, skeletons, derivations).total
        total += cross_entropy(tops, numpy.array([gold.top for gold in golds]), query.is_vertex)
        return total, [
            self.decoder.with_arcs(gold, explored[row].state.arcs) if row in explored else gold
            for row, gold in enumerate(golds)
        ]

    def _encode(self, words: Words, query: VertexQuery) -> tuple[Words, Tensor]:
        """The vertices' vectors in place of words', and the scores for the top."""
        vectors = self.vertices(Vertices.of(words, query))  # (segments, vertices, vertex_dim)
        rows = on_device(numpy.flatnonzero(query.is_vertex), vectors.device)
        unpadded = vectors.flatten(0, 1).index_select(0, rows)
        return Words(unpadded, query.is_vertex.sum(axis=1).tolist()), self.top(vectors).squeeze(2)
