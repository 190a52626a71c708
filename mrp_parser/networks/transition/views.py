"""Attention in which each state sees its own list of keys, such as the elements on its stack.

The lists are *paths*: (states, depth) numbers of rows in a table of keys and values,
top first and padded with -1. `Gathered` copies those rows, which suits one step.
`Masked` attends over all of a sentence's rows and hides the rest, which suits all steps
at once. Both give the same result, and zeros for an empty path.
"""

from typing import Protocol

import numpy
import torch
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.networks.tensors import on_device
from mrp_parser.networks.transition.recurrence import Table


class Paths:
    """The top `depth` members of each cell of a tree. The first `roots` cells are empty."""

    def __init__(self, depth: int, roots: int) -> None:
        self._members = numpy.full((roots, depth), -1, numpy.int32)

    def add(self, cells: Ids, parents: Ids, members: Ids) -> None:
        """The parents must come from earlier calls."""
        if (highest := int(cells.max())) >= len(self._members):
            self._members = numpy.pad(self._members, ((0, highest), (0, 0)), constant_values=-1)
        self._members[cells, 1:] = self._members[parents, :-1]
        self._members[cells, 0] = members

    def __getitem__(self, cells: Ids) -> Ids:
        paths = self._members[cells]
        depth = int((paths.max(axis=0) >= 0).sum())
        return paths[:, : max(depth, 1)].astype(numpy.int64)


class View(Protocol):
    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        """Queries and result are (states, heads, head_dim); `bias` is (heads, depth).

        A row of `table` holds the keys of all heads, then their values.
        """


class Gathered:
    def __init__(self, paths: Ids, device: torch.device) -> None:
        self._rows = numpy.maximum(paths, 0).ravel()
        self._visible = on_device(paths[:, None, None] >= 0, device)  # (states, 1, 1, depth)

    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        states, heads, width = queries.shape
        rows = table.read(self._rows).view(states, -1, 2, heads, width)
        keys, values = rows.permute(2, 0, 3, 1, 4)  # each (states, heads, depth, head_dim)
        bias = queries.new_zeros(()) if bias is None else bias[:, None, : rows.size(1)]
        mask = bias.where(self._visible, torch.finfo(queries.dtype).min)
        seen = nn.functional.scaled_dot_product_attention(queries.unsqueeze(2), keys, values, mask)
        return (seen * self._visible[..., :1]).squeeze(2)


class Grid:
    """Lays numbered things out in one row per sentence. `rows` has each one's sentence."""

    def __init__(self, rows: Ids, sentences: int) -> None:
        counts = numpy.bincount(rows, minlength=sentences)
        order = rows.argsort(kind="stable")
        self.columns = numpy.empty_like(order)
        self.columns[order] = numpy.arange(len(rows)) - (counts.cumsum() - counts)[rows[order]]
        self.places = rows * counts.max() + self.columns
        # The padding repeats number 0.
        self.numbers = numpy.zeros((sentences, counts.max()), numpy.int64)
        self.numbers[rows, self.columns] = numpy.arange(len(rows))


class Masked:
    def __init__(self, paths: Ids, states: Grid, rows: Grid, device: torch.device) -> None:
        self._width = rows.numbers.shape[1]
        # A path's padding points at a spare column, which is cut off again.
        columns = numpy.where(paths >= 0, rows.columns[paths], self._width)[states.numbers]
        self._columns, self._states, self._places, self._sees = (
            on_device(array, device)
            for array in (columns, states.numbers, states.places, paths[:, 0] >= 0)
        )
        self._rows = rows.numbers.ravel()

    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        sentences, steps, depth = self._columns.shape
        _, heads, width = queries.shape
        rows = table.read(self._rows).view(sentences, -1, 2, heads, width)
        keys, values = rows.permute(2, 0, 3, 1, 4)  # each (sentences, heads, rows, head_dim)
        queries = queries.index_select(0, self._states.flatten()).view(sentences, -1, heads, width)

        bias = queries.new_zeros(1, depth) if bias is None else bias[:, :depth]
        shape = sentences, len(bias), steps
        mask = queries.new_full((*shape, self._width + 1), torch.finfo(queries.dtype).min)
        columns, offsets = (t.unsqueeze(1).expand(*shape, depth) for t in (self._columns, bias))
        mask = mask.scatter(3, columns, offsets)[..., :-1]

        seen = nn.functional.scaled_dot_product_attention(
            queries.transpose(1, 2), keys, values, mask
        )
        seen = seen.transpose(1, 2).flatten(0, 1).index_select(0, self._places)
        return seen * self._sees.view(-1, 1, 1)
