"""Attention in which each state sees its own list of keys, such as the items on its stack.

The lists are *paths*: (states, depth) numbers of rows in a table of keys and values,
top first and padded with -1. `Gathered` copies those rows, which suits one step.
`Masked` attends over all of a sentence's rows and hides the rest, which suits all steps
at once. Both give the same result, and zeros for an empty path.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mrp_parser.modules.recurrence import Table

Ids = NDArray[numpy.int64]


class Paths:
    """The top `depth` members of each cell of a tree. Cell 0 is empty."""

    def __init__(self, depth: int) -> None:
        self._members = numpy.full((1, depth), -1, numpy.int64)

    def add(self, cells: Ids, parents: Ids, members: Ids) -> None:
        """The parents must come from earlier calls."""
        if (highest := int(cells.max())) >= len(self._members):
            self._members = numpy.pad(self._members, ((0, highest), (0, 0)), constant_values=-1)
        self._members[cells, 1:] = self._members[parents, :-1]
        self._members[cells, 0] = members

    def __getitem__(self, cells: Ids) -> Ids:
        paths = self._members[cells]
        return paths[:, : max(int((paths >= 0).sum(axis=1).max()), 1)]


class View(Protocol):
    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        """Queries and result are (states, heads, head_dim); `bias` is (heads, depth).

        A row of `table` holds the keys of all heads, then their values.
        """


class Gathered:
    def __init__(self, paths: Ids, device: torch.device) -> None:
        rows = torch.from_numpy(paths).to(device)
        self._rows, self._visible = rows.clamp(min=0).flatten(), (rows >= 0).unsqueeze(2)

    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        states, heads, width = queries.shape
        keys, values = table.read(self._rows).view(states, -1, 2, heads, width).unbind(2)
        scores = (keys * queries.unsqueeze(1)).sum(3) * width**-0.5  # (states, depth, heads)
        if bias is not None:
            scores = scores + bias[:, : scores.size(1)].T
        weights = scores.where(self._visible, torch.finfo(scores.dtype).min).softmax(1)
        return (values * (weights * self._visible).unsqueeze(3)).sum(1)


class Grid:
    """Lays numbered things out in one row per sentence. `owners` has each one's sentence."""

    def __init__(self, owners: Sequence[int], sentences: int) -> None:
        rows = numpy.asarray(owners)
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
        self._columns, self._states, self._places, self._rows, self._sees = (
            torch.from_numpy(array).to(device)
            for array in (columns, states.numbers, states.places, rows.numbers, paths[:, 0] >= 0)
        )

    def attend(self, queries: Tensor, table: Table, bias: Tensor | None) -> Tensor:
        sentences, steps, depth = self._columns.shape
        _, heads, width = queries.shape
        rows = table.read(self._rows.flatten()).view(sentences, -1, 2, heads, width)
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
