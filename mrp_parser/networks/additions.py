"""The head that scores what a DMRS adds to an EDS. `mrp_parser.labels.additions` asks it."""

from collections.abc import Mapping

import numpy
import torch
from torch import Tensor, nn

from mrp_parser.labels.additions import (
    OFFSETS,
    SCOPE_LABELS,
    AdditionQuery,
    AdditionTagging,
    AdditionTargets,
)
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, blank, cross_entropy, on_device

_WIDTH, _POINTER_DIM = 192, 32
_PRIOR = 6.0  # in log-odds: few vertices have a MOD link


class AdditionScorer(nn.Module, Growing):
    """An arc's vector comes from its two ends, and each vertex then hears from its arcs."""

    def __init__(self, input_dim: int, tagging: AdditionTagging) -> None:
        super().__init__()
        self._tagging = tagging
        self.span = nn.Linear(2 * input_dim, _WIDTH)
        self.kinds = nn.Embedding(len(tagging.kinds), _WIDTH)
        self.roles = nn.Embedding(len(tagging.roles), _WIDTH)
        for embedding in self.kinds, self.roles:
            nn.init.normal_(embedding.weight, std=0.3)
        self.arc = nn.Linear(2 * _WIDTH, _WIDTH)
        self.vertex = nn.Linear(3 * _WIDTH, _WIDTH)
        self.scopes = nn.Linear(_WIDTH, len(SCOPE_LABELS))

        # A variable scores the sum of its values, so a rare combination learns from common ones.
        self._values = list(dict.fromkeys(pair for own in tagging.variables for pair in own))
        self.values = nn.Linear(_WIDTH, len(self._values))
        has_value = [[pair in own for own in tagging.variables] for pair in self._values]
        self.has_value = nn.Buffer(
            torch.from_numpy(numpy.array(has_value, numpy.float32)), persistent=False
        )

        self.pointers = nn.Linear(_WIDTH, 2 * _POINTER_DIM)
        self.by_offset = nn.Linear(_WIDTH, len(OFFSETS))
        self.by_offset.bias.detach()[0] = _PRIOR

    def forward(self, words: Words, query: AdditionQuery) -> list[Tensor]:
        ends, kinds, arcs, neighbours = (on_device(a, words.vectors.device) for a in query[:4])
        sources, targets, roles = arcs
        own = (self.span(_joined(words.vectors, *ends)) + self.kinds(kinds)).relu()
        arc_vectors = (self.arc(_joined(own, sources, targets)) + self.roles(roles)).relu()
        heard = (torch.zeros_like(own).index_add(0, end, arc_vectors) for end in (sources, targets))
        vectors = own + self.vertex(torch.cat([own, *heard], dim=1)).relu()

        queries, keys = self.pointers(vectors).chunk(2, dim=1)
        keys = keys.index_select(0, neighbours.flatten()).view(-1, len(OFFSETS), _POINTER_DIM)
        products = (queries.unsqueeze(1) @ keys.mT).squeeze(1)
        links = products * _POINTER_DIM**-0.5 + self.by_offset(vectors)
        return [self.values(vectors) @ self.has_value, self.scopes(arc_vectors), links]

    def blank_query(self) -> AdditionQuery:
        return AdditionQuery(
            ends=blank(2, "vertices"),
            kinds=blank("vertices"),
            arcs=blank(3, "arcs"),
            neighbours=blank("vertices", len(OFFSETS)),
            is_neighbour=blank("vertices", len(OFFSETS), dtype=torch.bool),
        )

    def loss(self, words: Words, targets: AdditionTargets) -> Tensor:
        """Summed over vertices and arcs."""
        variables, scopes, links = self(words, targets.query)
        return (
            cross_entropy(variables, targets.variables)
            + cross_entropy(scopes, targets.scopes)
            + cross_entropy(links, targets.modifications, targets.query.is_neighbour)
        )

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {
            self.kinds: Rows.alike(self._tagging.kinds),
            self.roles: Rows.alike(self._tagging.roles),
            self.values: Rows.alike(self._values),
        }


def _joined(vectors: Tensor, left: Tensor, right: Tensor) -> Tensor:
    return torch.cat([vectors.index_select(0, left), vectors.index_select(0, right)], dim=1)
