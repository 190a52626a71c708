"""Two helpers that make many small steps cheap to differentiate.

Plain autograd gives every read of a table a gradient as large as the table, and every
use of a weight a gradient as large as the weight. Both helpers collect the small
gradients instead. A scalar *link* runs from one operation to the next, only so that
autograd visits them in an order in which the collection is complete when it is needed.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.networks.tensors import on_device


@dataclass
class _Rows:
    values: Tensor
    gradients: Tensor | None = None

    def read(self, ids: Tensor) -> Tensor:
        if ids.dim() == 1:
            return self.values.index_select(0, ids)
        return nn.functional.embedding_bag(ids, self.values, mode="sum")

    def gradient_table(self) -> Tensor:
        if self.gradients is None:
            self.gradients = torch.zeros_like(self.values)
        return self.gradients


class _Write(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: _Rows, ids: Tensor, values: Tensor, link: Tensor) -> Tensor:
        ctx.rows, ctx.ids = rows, ids
        rows.values.index_copy_(0, ids, values)
        return link.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        collected = ctx.rows.gradient_table().index_select(0, ctx.ids)
        if not ctx.needs_input_grad[3]:  # the first link, so this backward pass is done
            ctx.rows.gradients = None
        return None, None, collected, gradients[0]


class _Read(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: _Rows, ids: Tensor, link: Tensor) -> Tensor:
        ctx.rows, ctx.ids, ctx.zero = rows, ids, link.detach()
        return rows.read(ids)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        for ids in ctx.ids.view(len(ctx.ids), -1).T.contiguous():
            ctx.rows.gradient_table().index_add_(0, ids, gradients[0])
        return None, None, ctx.zero


class Table:
    """Vectors by number. Each is written once, before it is read. It grows past `capacity`."""

    def __init__(self, first_rows: Tensor, capacity: int = 0) -> None:
        self._rows = _Rows(_empty(max(capacity, len(first_rows)), like=first_rows))
        self._link = first_rows.new_zeros(())
        self._device = first_rows.device
        self.write(numpy.arange(len(first_rows)), first_rows)

    def write(self, ids: Ids, values: Tensor) -> None:
        old, highest = self._rows.values, int(ids.max(initial=0))
        if highest >= old.size(0):
            self._rows.values = _empty(2 * highest + 2, like=old)
            self._rows.values[: len(old)] = old
        rows = on_device(ids, self._device)
        if torch.is_grad_enabled():
            self._link = _Write.apply(self._rows, rows, values, self._link)
        elif values.is_cpu:
            self._rows.values.numpy()[ids] = values.detach().numpy()  # twice as fast as torch
        else:
            self._rows.values.index_copy_(0, rows, values)

    def read(self, ids: Ids) -> Tensor:
        """A vector for each id or, if `ids` is a matrix, the sum for each of its rows."""
        rows = on_device(ids, self._device)
        if torch.is_grad_enabled():
            return _Read.apply(self._rows, rows, self._link)
        return self._rows.read(rows)


def _empty(rows: int, like: Tensor) -> Tensor:
    if like.is_cpu and like.dtype == torch.float32:
        # NumPy asks the system for huge pages. Faulting small ones in takes a tenth of a parse.
        return torch.from_numpy(numpy.empty((rows, like.size(1)), numpy.float32))
    return like.new_empty(rows, like.size(1))


@dataclass
class _Uses:
    layer: nn.Linear
    inputs: list[Tensor] = field(default_factory=list)
    gradients: list[Tensor] = field(default_factory=list)


class _Collect(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, uses: _Uses, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.uses = uses
        return weight.new_zeros(())

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor | None, ...]:
        inputs, gradients = torch.cat(ctx.uses.inputs), torch.cat(ctx.uses.gradients)
        ctx.uses.inputs, ctx.uses.gradients = [], []
        return None, gradients.T @ inputs, gradients.sum(0) if ctx.needs_input_grad[2] else None


class _Use(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, uses: _Uses, inputs: Tensor, link: Tensor) -> Tensor:
        ctx.uses, ctx.zero = uses, link.detach()
        ctx.save_for_backward(inputs)
        return uses.layer.forward(inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        ctx.uses.inputs.append(ctx.saved_tensors[0].detach())
        ctx.uses.gradients.append(gradients[0])
        return None, gradients[0] @ ctx.uses.layer.weight, ctx.zero


class SharedWeights:
    """Applies linear layers, and gives each its weight gradient in one product per batch."""

    def __init__(self) -> None:
        self._layers: dict[nn.Linear, tuple[_Uses, Tensor]] = {}

    def __call__(self, layer: nn.Module, inputs: Tensor) -> Tensor:
        assert isinstance(layer, nn.Linear)
        if not torch.is_grad_enabled():
            return layer.forward(inputs)
        if layer not in self._layers:
            uses = _Uses(layer)
            self._layers[layer] = uses, _Collect.apply(uses, layer.weight, layer.bias)
        uses, link = self._layers[layer]
        return _Use.apply(uses, inputs, link)
