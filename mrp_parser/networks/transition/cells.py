"""The recurrent cell of a stack LSTM: one push, through all layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mrp_parser.networks.transition.recurrence import SharedWeights


def tanh(inputs: Tensor) -> Tensor:
    """By way of the sigmoid where no gradient is needed, which halves the time on some CPUs."""
    if inputs.requires_grad or not inputs.is_cpu:
        return inputs.tanh()
    return (inputs * 2).sigmoid_().mul_(2).sub_(1)


class StackCell(nn.Module):
    """An LSTM cell of several layers, optionally with highway gates (Zhang et al. 2016).

    A cell's vector has the hidden states of all layers, then their memories:
    (cells, 2 * layers * hidden_dim).
    """

    def __init__(self, input_dim: int, hidden_dim: int, layers: int, highway: bool) -> None:
        super().__init__()
        self.hidden_dim = hidden_dim
        # The gates' order is candidate, input, forget, output and, if there is one, highway.
        # An input's projection ends with what the highway carries.
        gates = (4 + highway) * hidden_dim
        widths = [input_dim] + [hidden_dim] * (layers - 1)
        from_inputs = [nn.Linear(width, gates + highway * hidden_dim) for width in widths]
        from_hidden = [nn.Linear(hidden_dim, gates, bias=False) for _ in widths]
        for layer in *from_inputs, *from_hidden:
            for block in layer.weight.detach()[:gates].split(hidden_dim):
                nn.init.orthogonal_(block)
        for layer in from_inputs:
            nn.init.zeros_(layer.bias)
            nn.init.ones_(layer.bias[2 * hidden_dim : 3 * hidden_dim])
            # A fresh highway gate is half open, so this passes the first `hidden_dim` inputs on
            # unchanged. With random weights the element on top would fade from layer to layer.
            carry = layer.weight.detach()[gates:]
            carry.copy_(2 * torch.eye(*carry.shape))
        self.from_inputs, self.from_hidden = nn.ModuleList(from_inputs), nn.ModuleList(from_hidden)

    def project(self, elements: Tensor, linear: SharedWeights) -> Tensor:
        """The part of a push that does not depend on the cell beneath, and so need not wait."""
        return linear(self.from_inputs[0], elements)

    def forward(
        self, projected: Tensor, beneath: Tensor, dropout: Sequence[Tensor], linear: SharedWeights
    ) -> tuple[Tensor, Tensor]:
        """The new cells, and their top layer's output.

        `dropout`, unless it is empty, has a mask for each hidden state and each upper input.
        """
        width, layers = self.hidden_dim, len(self.from_hidden)
        parts = list(beneath.chunk(2 * layers, dim=1))
        hiddens, cells = parts[:layers], parts[layers:]
        for layer, from_hidden in enumerate(self.from_hidden):
            if layer:
                below = hiddens[layer - 1]
                below = below * dropout[layers + layer - 1] if dropout else below
                projected = linear(self.from_inputs[layer], below)
            hidden = hiddens[layer] * dropout[layer] if dropout else hiddens[layer]
            recurrent = linear(from_hidden, hidden)
            own, carried = projected.split(
                [recurrent.size(1), projected.size(1) - recurrent.size(1)], 1
            )
            candidate, gates = (own + recurrent).split([width, own.size(1) - width], dim=1)
            admit, keep, emit, *highway = gates.sigmoid().split(width, dim=1)
            cells[layer] = torch.addcmul(keep * cells[layer], admit, tanh(candidate))
            output = emit * tanh(cells[layer])
            hiddens[layer] = torch.lerp(carried, output, highway[0]) if highway else output
        return torch.cat(hiddens + cells, dim=1), hiddens[-1]
