"""The three heads. `mrp_parser.decoders.biaffine.queries` gives the shapes of their answers."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.biaffine.decoder import BiaffineDecoder
from mrp_parser.decoders.biaffine.queries import LANDMARKS, ArcQuery, VertexQuery, padded
from mrp_parser.decoders.biaffine.segments import NONE, Segment
from mrp_parser.decoders.biaffine.supertags import Supertags, Tagset
from mrp_parser.graphs.skeleton import Role
from mrp_parser.networks.biaffine.layers import (
    ATTENTION_HEADS,
    DISTANCES,
    POINTER_DIM,
    VertexEncoder,
    Vertices,
    distance_ids,
    perceptron,
    pick,
    pointer_scores,
)
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, cross_entropy, on_device

_PRIOR = 3.0  # in log-odds: most roles have no target, and most spans end at their host


class Supertagger(nn.Module, FromParams, Growing):
    """A supertag's score is its own plus those of its parts, so rare ones learn from others.

    # Parameters

    hidden_dim, dropout : the hidden layer.
    """

    def __init__(
        self, input_dim: int, tagset: Tagset, hidden_dim: int = 384, dropout: float = 0.05
    ) -> None:
        super().__init__()
        self._tagset = tags, parts, parts_by_tag = tagset
        self.hidden = nn.Sequential(
            nn.Linear(input_dim, hidden_dim), nn.ReLU(), nn.Dropout(dropout)
        )
        self.by_supertag = nn.Linear(hidden_dim, len(tags))
        self.by_kind = nn.Linear(hidden_dim, len(parts))
        has_kind = numpy.zeros((len(parts), len(tags)), numpy.float32)
        for supertag, kinds in enumerate(parts_by_tag):
            has_kind[kinds, supertag] = 1
        self.has_kind = nn.Buffer(torch.from_numpy(has_kind), persistent=False)

    def forward(self, words: Words, rows: Ids) -> list[Tensor]:
        return [self.scores(words.vectors.index_select(0, on_device(rows, words.vectors.device)))]

    def scores(self, vectors: Tensor) -> Tensor:
        hidden = self.hidden(vectors)
        # Summing the weights, and not the scores, leaves an export one product in place of three.
        weight = self.by_supertag.weight + self.has_kind.T @ self.by_kind.weight
        bias = self.by_supertag.bias + self.by_kind.bias @ self.has_kind
        return nn.functional.linear(hidden, weight, bias)

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {
            self.by_supertag: Rows.alike(self._tagset.tags),
            self.by_kind: Rows(self._tagset.parts),
        }


class ArcScorer(nn.Module, FromParams, Growing):
    """For each role, a vertex points at another.

    # Parameters

    hidden_dim, num_layers, dropout : the transformer over the vertices.
    """

    def __init__(
        self,
        input_dim: int,
        decoder: BiaffineDecoder,
        hidden_dim: int = 256,
        num_layers: int = 2,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._roles = list(decoder.roles)
        kinds = decoder.supertags.numbered_kinds
        self.vertices = VertexEncoder(input_dim, kinds, hidden_dim, num_layers, dropout)
        self.as_source = nn.Sequential(nn.Linear(hidden_dim, hidden_dim), nn.ReLU())
        self.queries = nn.Linear(hidden_dim, len(self._roles) * POINTER_DIM)
        self.keys = perceptron(hidden_dim, hidden_dim, POINTER_DIM)
        self.by_distance = nn.Linear(hidden_dim, len(self._roles) * DISTANCES)
        nn.init.constant_(self.by_distance.bias, -_PRIOR)
        self.top = nn.Linear(hidden_dim, 1, bias=False)

    def forward(self, words: Words, query: VertexQuery) -> list[Tensor]:
        vertices = Vertices.of(words, query)
        vectors = self.vertices(vertices)
        sources = self.as_source(vectors)
        distances = distance_ids(vertices.hosts, vertices.hosts)
        targets = pointer_scores(
            self.queries(sources), self.keys(vectors), self.by_distance(vectors), distances
        )
        return [targets, self.top(sources).squeeze(2)]

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {
            self.queries: Rows([(role, n) for role in self._roles for n in range(POINTER_DIM)]),
            self.by_distance: Rows(
                [(role, distance) for role in self._roles for distance in range(DISTANCES)],
                like=lambda name: [(role, name[1]) for role in self._roles],
            ),
        }


class SpanningDecoder(Protocol):
    roles: dict[Role, int]
    supertags: Supertags


class SpanScorer(nn.Module, FromParams, Growing):
    """A vertex points at its first and its last word. It sees the arcs, so that both agree.

    Its attention favours the vertices that an arc joins it to. It can also score the landmarks
    of itself and of its targets, such as the first word of its noun's phrase.

    # Parameters

    hidden_dim, num_layers, dropout : the transformer over the vertices.
    """

    def __init__(
        self,
        input_dim: int,
        decoder: SpanningDecoder,
        hidden_dim: int = 256,
        num_layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._roles = list(decoder.roles)
        kinds = decoder.supertags.numbered_kinds
        self.vertices = VertexEncoder(input_dim, kinds, hidden_dim, num_layers, dropout)
        self.along_arcs = nn.Linear(len(self._roles), ATTENTION_HEADS, bias=False)
        self.against_arcs = nn.Linear(len(self._roles), ATTENTION_HEADS, bias=False)
        for layer in self.along_arcs, self.against_arcs:
            nn.init.normal_(layer.weight, mean=2.0, std=2.0)
        # Each of these has a half for the first word and a half for the last.
        self.queries = perceptron(hidden_dim, hidden_dim, 2 * POINTER_DIM)
        self.keys = perceptron(input_dim, hidden_dim, 2 * POINTER_DIM)
        self.by_distance = nn.Linear(hidden_dim, 2 * DISTANCES)
        self.by_distance.bias.detach().view(2, DISTANCES)[:, DISTANCES // 2] = _PRIOR
        self.by_landmark = nn.Linear(hidden_dim, (1 + len(self._roles)) * LANDMARKS * 2)

    def forward(self, words: Words, query: ArcQuery) -> list[Tensor]:
        vertices = Vertices.of(words, query.vertices)
        targets = on_device(query.targets, words.vectors.device)
        vectors = self.vertices(vertices, self._arc_bias(targets))
        places = torch.arange(vertices.words.size(1), device=targets.device)
        distances = distance_ids(vertices.hosts, places.unsqueeze(0))
        scores = self._end_scores(vectors, vertices.words, distances)
        landmarks = on_device(query.landmarks, targets.device)
        landmark_words, landmark_scores = self._landmark_scores(vectors, targets, landmarks)
        return [scores.scatter_add(3, landmark_words, landmark_scores)]

    def loss(self, words: Words, segments: Sequence[Segment]) -> Tensor:
        """Of the segments' spans, given their vertices and arcs."""
        query = ArcQuery.of(segments)
        (ends,) = self(words, query)
        right, _ = padded([segment.spans for segment in segments], NONE)
        return cross_entropy(ends, right, query.vertices.allowed_ends())

    def _end_scores(self, vectors: Tensor, words: Tensor, distances: Tensor) -> Tensor:
        """(segments, vertices, 2, words): the first and the last word each have a pointer."""
        queries = self.queries(vectors).chunk(2, dim=2)
        keys = self.keys(words).chunk(2, dim=2)
        by_distance = self.by_distance(vectors).chunk(2, dim=2)
        ends = zip(queries, keys, by_distance, strict=True)
        return torch.cat([pointer_scores(*end, distances) for end in ends], dim=2)

    def _arc_bias(self, targets: Tensor) -> Tensor:
        """(segments, vertices, vertices, heads)"""
        numbers = torch.arange(targets.size(1), device=targets.device)
        # (segments, sources, targets, roles)
        is_arc = (targets.unsqueeze(2) == numbers.unsqueeze(1)).to(self.along_arcs.weight.dtype)
        along, against = (is_arc @ layer.weight.T for layer in (self.along_arcs, self.against_arcs))
        return along + against.transpose(1, 2)

    def _landmark_scores(
        self, vectors: Tensor, targets: Tensor, landmarks: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Words, and a score for each: both (segments, vertices, 2, (1 + roles) * LANDMARKS)."""
        own = torch.arange(targets.size(1), device=targets.device).expand(targets.size(0), -1)
        related = torch.cat([own.unsqueeze(2), targets], dim=2)  # itself, then its targets
        words = pick(landmarks, related.clamp(min=0)).flatten(2)
        scores = self.by_landmark(vectors).unflatten(2, (-1, LANDMARKS, 2))
        scores = scores * (related != NONE)[..., None, None]
        return words.unsqueeze(2).expand(-1, -1, 2, -1), scores.flatten(2, 3).mT

    def rows(self) -> Mapping[nn.Module, Rows]:
        related = [("itself",), *(("target", role) for role in self._roles)]
        return {
            self.along_arcs: Rows(self._roles, dim=1),
            self.against_arcs: Rows(self._roles, dim=1),
            self.by_landmark: Rows([(how, n) for how in related for n in range(LANDMARKS * 2)]),
        }
