"""The recurrent cell of a stack LSTM: one push, through all layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mrp_parser.modules.recurrence import SharedWeights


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
        widths = [input_dim] + [hidden_dim] * (layers - 1)
        # The gates' order is candidate, input, forget, output and, if there is one, highway.
        gates = [nn.Linear(width + hidden_dim, (4 + highway) * hidden_dim) for width in widths]
        for layer, width in zip(gates, widths, strict=True):
            for gate in layer.weight.detach().split(hidden_dim):
                for block in gate.split([width, hidden_dim], dim=1):
                    block.copy_(nn.init.orthogonal_(torch.empty(block.shape)))
            nn.init.zeros_(layer.bias)
            nn.init.ones_(layer.bias[2 * hidden_dim : 3 * hidden_dim])
        self.gates = nn.ModuleList(gates)
        carries = [nn.Linear(width, hidden_dim) for width in widths if highway]
        for carry in carries:
            # A fresh highway gate is half open, so this passes the first `hidden_dim` inputs on
            # unchanged. With random weights the item on top would fade from layer to layer.
            carry.weight.detach().copy_(2 * torch.eye(*carry.weight.shape))
            nn.init.zeros_(carry.bias)
        self.carries = nn.ModuleList(carries)

    def forward(
        self,
        inputs: Tensor,
        beneath: Tensor,
        dropout: Sequence[Tensor],
        linear: SharedWeights,
    ) -> tuple[Tensor, Tensor]:
        """The new cells, and their top layer's output.

        `dropout`, unless it is empty, has a mask for each hidden state and each upper input.
        """
        width, layers = self.hidden_dim, len(self.gates)
        parts = list(beneath.split(width, dim=1))
        hiddens, cells = parts[:layers], parts[layers:]
        for layer, projection in enumerate(self.gates):
            if dropout:
                hiddens[layer] = hiddens[layer] * dropout[layer]
                inputs = inputs * dropout[layers + layer - 1] if layer else inputs
            projected = linear(projection, torch.cat([inputs, hiddens[layer]], dim=1))
            candidate, gates = projected.split([width, projected.size(1) - width], dim=1)
            admit, keep, emit, *highway = gates.sigmoid().split(width, dim=1)
            cells[layer] = torch.addcmul(keep * cells[layer], admit, tanh(candidate))
            output = emit * tanh(cells[layer])
            if highway:
                output = torch.lerp(linear(self.carries[layer], inputs), output, highway[0])
            hiddens[layer] = inputs = output
        return torch.cat(hiddens + cells, dim=1), inputs
