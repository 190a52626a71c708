"""The transformer decoder, which gives each step of the notation a state."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.biaffine.supertags import Tagset
from mrp_parser.decoders.text_to_graph.hypothesis import NO_WORD
from mrp_parser.decoders.text_to_graph.queries import HISTORY, LABEL_SLOTS, LANDMARKS, Steps
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, on_device
from mrp_parser.networks.transition.decoder_layer import PAST, WORDS, DecoderLayer
from mrp_parser.networks.transition.recurrence import Table
from mrp_parser.networks.transition.views import Gathered, Grid, Masked, View

_HEADS = 4
_DEEPEST = 7  # that is told apart
# The words that a step attends to, counted from the open node's: 0, -1, 1, -2, 2 and so on.
_OFFSETS = numpy.array(sorted(range(-20, 21), key=abs))


class LabelBag(nn.Module, Growing):
    """The sum of embeddings for the labels in some slots. Labels share their parts' embeddings."""

    def __init__(self, labels: Tagset, slots: int, width: int) -> None:
        super().__init__()
        self._names = [(slot, part) for slot in range(slots) for part in labels.parts]
        self._parts = numpy.array(labels.parts_by_tag)
        self._slot_starts = len(labels.parts) * numpy.arange(slots)[:, None]
        self.parts = nn.EmbeddingBag(len(self._names), width, mode="sum")
        nn.init.normal_(self.parts.weight, std=0.2)

    def forward(self, labels: Ids) -> Tensor:
        """From (rows, slots) to (rows, width)."""
        parts = (self._parts[labels] + self._slot_starts).reshape(len(labels), -1)
        summed: Tensor = self.parts(on_device(parts, self.parts.weight.device))
        return summed

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {self.parts: Rows(self._names)}


class Memory(NamedTuple):
    """What is kept for a batch. It is indexed by words and steps, never by hypotheses."""

    words: Words
    landmarks: Tensor  # (1 + words, LANDMARKS, hidden_dim): first for no word
    tables: list[dict[str, Table]]  # for each layer and view, keys and values
    states: Table


class StepEncoder(nn.Module, FromParams):
    """A step's input says where in the graph it is: the labels and words around the open node.

    # Parameters

    hidden_dim, num_layers, dropout : the transformer.
    """

    def __init__(
        self,
        input_dim: int,
        labels: Tagset,
        hidden_dim: int = 256,
        num_layers: int = 2,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if hidden_dim % _HEADS:
            raise MrpParserError(f"{_HEADS} heads do not divide hidden_dim {hidden_dim}")
        self.hidden_dim = hidden_dim
        self.labels = LabelBag(labels, LABEL_SLOTS, hidden_dim)
        self.depths = nn.Embedding(_DEEPEST + 1, hidden_dim)
        nn.init.normal_(self.depths.weight, std=0.1)
        self.landmarks = nn.Linear(input_dim, LANDMARKS * hidden_dim)
        self.layers = nn.ModuleList(
            DecoderLayer(input_dim, hidden_dim, Counter({WORDS: _HEADS}), dropout)
            for _ in range(num_layers)
        )
        self.norm = nn.LayerNorm(hidden_dim)
        # Heads start out preferring the latest steps and the nearest words.
        slopes = 0.4 ** torch.arange(_HEADS).unsqueeze(1)
        distances = {PAST: torch.arange(HISTORY), WORDS: torch.from_numpy(abs(_OFFSETS))}
        self.biases = nn.ParameterDict({view: -slopes * far for view, far in distances.items()})

    def start(self, words: Words) -> Memory:
        vectors = words.vectors
        landmarks = nn.functional.pad(self.landmarks(vectors), (0, 0, 1, 0))
        tables = [
            {
                WORDS: Table(layer.elements[WORDS](vectors)),
                PAST: Table(vectors.new_zeros(1, 2 * self.hidden_dim)),
            }
            for layer in self.layers
            if isinstance(layer, DecoderLayer)
        ]
        states = Table(vectors.new_zeros(1, self.hidden_dim))
        return Memory(words, landmarks.unflatten(1, (LANDMARKS, -1)), tables, states)

    def forward(self, memory: Memory, steps: Steps, are_whole: bool) -> Tensor:
        """(steps, hidden_dim). They are all steps of some graphs, or the next step of each."""
        device = memory.landmarks.device
        words = numpy.where(
            steps.landmarks == NO_WORD, 0, 1 + steps.start[:, None] + steps.landmarks
        )
        rows = on_device(words * LANDMARKS + numpy.arange(LANDMARKS), device)
        states = nn.functional.embedding_bag(rows, memory.landmarks.flatten(0, 1), mode="sum")
        states = states + self.labels(steps.labels)
        states = states + self.depths(on_device(steps.depth.clip(max=_DEEPEST), device))
        views, biases = _views(memory.words, steps, are_whole), dict(self.biases.items())
        for layer, tables in zip(self.layers, memory.tables, strict=True):
            states = layer(states, steps.id, tables, views, biases)
        normalized: Tensor = self.norm(states)
        memory.states.write(steps.id, normalized)
        return normalized


def _views(words: Words, steps: Steps, are_whole: bool) -> dict[str, View]:
    around = steps.landmarks[:, :1].clip(min=0) + _OFFSETS
    is_word = (around >= 0) & (around < steps.length[:, None])
    paths = {PAST: steps.history, WORDS: numpy.where(is_word, steps.start[:, None] + around, -1)}
    device, sentences = words.vectors.device, len(words.lengths)
    if not are_whole:
        return {view: Gathered(path, device) for view, path in paths.items()}
    by_word = numpy.arange(sentences).repeat(words.lengths)
    by_step = by_word[steps.start]
    owners = {PAST: numpy.append(0, by_step), WORDS: by_word}
    queries = Grid(by_step, sentences)
    return {
        view: Masked(path, queries, Grid(owners[view], sentences), device)
        for view, path in paths.items()
    }
