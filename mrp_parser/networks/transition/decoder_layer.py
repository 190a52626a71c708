"""A layer of a transformer decoder, whose attention goes through views."""

from collections import Counter
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.networks.transition.recurrence import Table
from mrp_parser.networks.transition.views import View

WORDS, PAST = "words", "history"  # the views of the sentence, and of the earlier steps


class DecoderLayer(nn.Module):
    """`heads` says how many of the heads over elements have each view."""

    def __init__(self, input_dim: int, width: int, heads: Counter[str], dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.head_dim = width // heads.total()
        self.history = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.element_queries = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.elements = nn.ModuleDict(
            {view: nn.Linear(input_dim, 2 * n * self.head_dim) for view, n in heads.items()}
        )
        self.history_output, self.element_output = nn.Linear(width, width), nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)
        # A fresh layer should disturb its input little.
        for output in self.history_output, self.element_output, self.feed_forward[-1]:
            for parameter in output.parameters():
                parameter.detach().mul_(0.1)

    def forward(
        self,
        states: Tensor,
        ids: Ids,
        tables: Mapping[str, Table],
        views: Mapping[str, View],
        biases: Mapping[str, Tensor],
    ) -> Tensor:
        def attend(view: str, queries: Tensor) -> Tensor:
            queries = queries.unflatten(1, (-1, self.head_dim))
            return views[view].attend(queries, tables[view], biases.get(view)).flatten(1)

        queries, keys_and_values = self.history(states).tensor_split([states.size(1)], dim=1)
        tables[PAST].write(ids, keys_and_values)
        states = states + self.dropout(self.history_output(attend(PAST, queries)))

        parts = self.element_queries(states).split(
            [n * self.head_dim for n in self.heads.values()], 1
        )
        seen = torch.cat([attend(*pair) for pair in zip(self.heads, parts, strict=True)], dim=1)
        states = states + self.dropout(self.element_output(seen))
        outputs: Tensor = states + self.dropout(self.feed_forward(states))
        return outputs
