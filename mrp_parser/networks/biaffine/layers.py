"""The parts that the scorers of arcs and of spans are built from."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.biaffine.queries import VertexQuery
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, on_device

_REACH = 20  # in words; all longer distances are alike
DISTANCES = 2 * _REACH + 1
POINTER_DIM = 64
# How fast each attention head's bias first falls with distance: from the nearest words to all.
_SLOPES = (1.0, 0.3, 0.1, 0.0)
ATTENTION_HEADS = len(_SLOPES)
_HIDDEN = -1e4  # added to the attention for padding


class Vertices(NamedTuple):
    """A `VertexQuery` as tensors."""

    words: Tensor  # (segments, words, input_dim)
    hosts: Tensor  # (segments, vertices), like the next two
    numbered_kinds: Tensor
    is_vertex: Tensor

    @classmethod
    def of(cls, words: Words, query: VertexQuery) -> "Vertices":
        arrays = query.words, query.hosts, query.numbered_kinds, query.is_vertex
        ids, *rest = (on_device(array, words.vectors.device) for array in arrays)
        return cls(words.vectors.index_select(0, ids.flatten()).unflatten(0, ids.shape), *rest)


class VertexEncoder(nn.Module, Growing):
    """A small transformer over the vertices.

    A vertex starts as the sum of its word, its numbered kind, and those of all its word's vertices.
    """

    def __init__(
        self,
        input_dim: int,
        numbered_kinds: Sequence[Hashable],
        width: int,
        layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        if width % ATTENTION_HEADS:
            raise MrpParserError(f"{ATTENTION_HEADS} heads do not divide hidden_dim {width}")
        self._numbered_kinds = numbered_kinds
        self.word = nn.Linear(input_dim, width)
        self.own_kind = nn.Embedding(len(numbered_kinds), width)
        self.kind_at_word = nn.Embedding(len(numbered_kinds), width)
        nn.init.normal_(self.kind_at_word.weight, std=0.05)
        self.layers = nn.ModuleList(_Layer(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, vertices: Vertices, bias: Tensor | float = 0.0) -> Tensor:
        """(segments, vertices, width). The attention's `bias` is (segments, from, to, heads)."""
        words, hosts, kinds, is_vertex = vertices
        shares_word = (hosts.unsqueeze(1) == hosts.unsqueeze(2)) & is_vertex.unsqueeze(1)
        supertags = shares_word.to(words.dtype) @ self.kind_at_word(kinds)
        vectors = pick(self.word(words), hosts) + self.own_kind(kinds) + supertags
        distances = distance_ids(hosts, hosts)
        bias = torch.where(is_vertex, 0.0, _HIDDEN)[:, None, :, None] + bias
        for layer in self.layers:
            vectors = layer(vectors, distances, bias)
        normalized: Tensor = self.norm(vectors)
        return normalized

    def rows(self) -> Mapping[nn.Module, Rows]:
        return dict.fromkeys((self.own_kind, self.kind_at_word), Rows(self._numbered_kinds))


class _Layer(nn.Module):
    """A pre-norm transformer layer whose attention has a learned bias for each distance."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention_inputs = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_output = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width), perceptron(width, 2 * width, width))
        self.dropout = nn.Dropout(dropout)
        lengths = (torch.arange(DISTANCES) - _REACH).abs()
        self.by_distance = nn.Parameter(-lengths.unsqueeze(1) * torch.tensor(_SLOPES))

    def forward(self, vectors: Tensor, distances: Tensor, bias: Tensor) -> Tensor:
        inputs = self.attention_inputs(vectors).unflatten(2, (3, ATTENTION_HEADS, -1))
        queries, keys, values = inputs.permute(2, 0, 3, 1, 4)  # (segments, heads, vertices, -1)
        bias = (nn.functional.embedding(distances, self.by_distance) + bias).permute(0, 3, 1, 2)
        weights = (queries @ keys.mT * keys.size(3) ** -0.5 + bias).softmax(dim=3)
        seen = (weights @ values).transpose(1, 2).flatten(2)
        vectors = vectors + self.dropout(self.attention_output(seen))
        outputs: Tensor = vectors + self.dropout(self.feed_forward(vectors))
        return outputs


def perceptron(input_dim: int, hidden_dim: int, output_dim: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(input_dim, hidden_dim), nn.ReLU(), nn.Linear(hidden_dim, output_dim)
    )


def pointer_scores(queries: Tensor, keys: Tensor, by_distance: Tensor, distances: Tensor) -> Tensor:
    """A product of vectors plus a score for the distance: (segments, vertices, pointers, options).

    queries : (segments, vertices, pointers * POINTER_DIM)
    keys : (segments, options, POINTER_DIM)
    by_distance : (segments, vertices, pointers * DISTANCES)
    distances : (segments, vertices, options)
    """
    segments, vertices, options = distances.shape
    # Twice attention's scale, so that the pointers sharpen sooner.
    products = queries.reshape(segments, -1, POINTER_DIM) @ keys.mT * (2 * POINTER_DIM**-0.5)
    by_distance = by_distance.unflatten(2, (-1, DISTANCES))
    index = distances.unsqueeze(2).expand(-1, -1, by_distance.size(2), -1)
    return products.view(segments, vertices, -1, options) + by_distance.gather(3, index)


def distance_ids(origins: Tensor, places: Tensor) -> Tensor:
    """From each of (segments, origins) to each of (segments, places), each below `DISTANCES`."""
    return (places.unsqueeze(1) - origins.unsqueeze(2)).clamp(-_REACH, _REACH) + _REACH


def distance_id(distances: Ids) -> Ids:
    """The same for distances that a decoder has worked out."""
    return distances.clip(-_REACH, _REACH) + _REACH


def pick(table: Tensor, rows: Tensor) -> Tensor:
    """From (segments, rows, width), each segment's own `rows`: (segments, ..., width)."""
    starts = torch.arange(table.size(0), device=table.device) * table.size(1)
    flat = (rows.flatten(1) + starts.unsqueeze(1)).flatten()
    picked: Tensor = table.flatten(0, 1).index_select(0, flat).unflatten(0, rows.shape)
    return picked
