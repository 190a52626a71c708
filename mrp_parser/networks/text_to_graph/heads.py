"""The transducer's heads for pointers and labels, and their loss."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy
import torch
from allennlp.common import Lazy
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.text_to_graph.decoder import Transducer
from mrp_parser.decoders.text_to_graph.queries import (
    LABELS,
    LABELS_AT_WORD,
    POINTERS,
    LabelQuery,
    Steps,
)
from mrp_parser.networks.biaffine.layers import DISTANCES, POINTER_DIM, distance_id, perceptron
from mrp_parser.networks.biaffine.scorers import SpanScorer, Supertagger
from mrp_parser.networks.heads import Head, Heads
from mrp_parser.networks.hosting import GoldSegment, HostingHeads
from mrp_parser.networks.tensors import Words, cross_entropy, on_device
from mrp_parser.networks.text_to_graph.states import LabelBag, Memory, StepEncoder
from mrp_parser.networks.transition.recurrence import Table

_COUNTS = 6  # of the nodes at a word, that are told apart
_BAG_DIM = 64


class _Pointer(nn.Module):
    """Scores an end, a node at each word and a reference to each node.

    A word's score depends on how many nodes it has by now, which teaches the network to use each
    word as often as it needs to be.
    """

    # What a state is turned into: a score for the end; a query for words and one for nodes;
    # scores for a word's distance from the open node and from its latest child, for a node's
    # distance, and for a word's count.
    _PARTS = (1, POINTER_DIM, POINTER_DIM, DISTANCES, DISTANCES, DISTANCES, _COUNTS)

    def __init__(self, input_dim: int, state_dim: int) -> None:
        super().__init__()
        self.of_state = perceptron(state_dim, state_dim, sum(self._PARTS))
        self.of_word = perceptron(input_dim, state_dim, POINTER_DIM + _COUNTS)
        self.of_node = nn.Linear(state_dim, POINTER_DIM)

    def forward(self, states: Tensor, steps: Steps, of_words: Tensor, nodes: Table) -> Tensor:
        """(steps, 1 + 2 * places). `of_words` is from `of_word`; `nodes` has keys by step."""
        end, to_word, to_node, from_open, from_child, by_node, by_count = self.of_state(
            states
        ).split(self._PARTS, dim=1)
        nodes.write(steps.id, self.of_node(states))

        def at(scores: Tensor, columns: Ids) -> Tensor:
            return scores.gather(1, on_device(columns, states.device))

        def products(keys: Tensor, queries: Tensor) -> Tensor:
            keys = keys.view(len(states), -1, POINTER_DIM)
            return (keys @ queries.unsqueeze(2)).squeeze(2) * (2 * POINTER_DIM**-0.5)

        places = numpy.arange(steps.hosts.shape[1])
        rows = on_device((steps.start[:, None] + places).clip(max=len(of_words) - 1), states.device)
        keys, own_counts = of_words.tensor_split([POINTER_DIM], dim=1)
        counts, open_word = steps.counts.clip(max=_COUNTS - 1), steps.landmarks[:, :1]
        words = (
            products(keys.index_select(0, rows.flatten()), to_word)
            + at(from_open, distance_id(places - open_word))
            + at(from_child, distance_id(places - steps.landmarks[:, 1:2]))
            + at(by_count, counts)
            + own_counts.flatten()[rows * _COUNTS + on_device(counts, states.device)]
        )
        references = products(nodes.read(steps.node_steps.clip(min=0).ravel()), to_node)
        references = references + at(by_node, distance_id(steps.hosts - open_word))
        return torch.cat([end, torch.stack([words, references], dim=2).flatten(1)], dim=1)


@Heads.register("text_to_graph")
class TransducerHeads(HostingHeads):
    """
    # Parameters

    step_encoder : the options of the `StepEncoder`.
    labeller : the options of the `Supertagger` that labels the symbols.
    span_scorer : as in the biaffine family.
    """

    decoder: Transducer

    def __init__(
        self,
        input_dim: int,
        decoder: Transducer,
        step_encoder: Lazy[StepEncoder] = Lazy(StepEncoder),  # noqa: B008
        labeller: Lazy[Supertagger] = Lazy(Supertagger),  # noqa: B008
        span_scorer: Lazy[SpanScorer] = Lazy(SpanScorer),  # noqa: B008
    ) -> None:
        super().__init__(input_dim, decoder, span_scorer)
        labels = decoder.labels.tagset
        self.step_encoder = step_encoder.construct(input_dim=input_dim, labels=labels)
        width = self.step_encoder.hidden_dim
        self.pointer = _Pointer(input_dim, width)
        self.labels_at_word = LabelBag(labels, LABELS_AT_WORD, _BAG_DIM)
        self.distances = nn.Embedding(DISTANCES, _BAG_DIM)
        self.labeller = labeller.construct(
            input_dim=input_dim + 2 * width + 2 * _BAG_DIM, tagset=labels
        )

    def own_heads(self, words: Words, are_whole: bool = False) -> Mapping[str, Head]:
        """They remember the steps that they have seen, so they serve one search."""
        memory, of_words = self.step_encoder.start(words), self.pointer.of_word(words.vectors)
        nodes = Table(words.vectors.new_zeros(1, POINTER_DIM))

        def pointers(steps: Steps) -> list[Tensor]:
            states = self.step_encoder(memory, steps, are_whole)
            return [self.pointer(states, steps, of_words, nodes)]

        return {POINTERS: pointers, LABELS: partial(self._labels, memory)}

    def _labels(self, memory: Memory, query: LabelQuery) -> list[Tensor]:
        words = memory.words.vectors
        parts = [
            words.index_select(0, on_device(query.word, words.device)),
            memory.states.read(query.step),
            memory.states.read(query.node_step),
            self.labels_at_word(query.labels_at_word),
            self.distances(on_device(distance_id(query.distance), words.device)),
        ]
        return [self.labeller.scores(torch.cat(parts, dim=1))]

    def own_loss(self, words: Words, golds: Sequence[GoldSegment]) -> Tensor:
        if (right := self.decoder.supervise(golds)) is None:
            return words.vectors[:0].sum()
        heads = self.own_heads(words, are_whole=True)
        (pointers,), (labels,) = heads[POINTERS](right.steps), heads[LABELS](right.label_query)
        total = cross_entropy(pointers, right.pointers, right.steps.allowed_pointers())
        return total + cross_entropy(labels, right.labels, right.allowed_labels)
