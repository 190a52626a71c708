"""Recurrent layers in a form that can be traced, for one sentence of any length.

torch would unroll them for the length of its example.
"""

from functools import partial
from typing import Any

import torch
from allennlp.modules.augmented_lstm import AugmentedLstm
from allennlp.modules.seq2seq_encoders import PytorchSeq2SeqWrapper
from allennlp.modules.stacked_bidirectional_lstm import StackedBidirectionalLstm
from torch import Tensor, nn
from torch._higher_order_ops import scan

from mrp_parser.errors import MrpParserError

# One layer over (words, 1, width). For each direction, it takes the input's weights, the state's,
# and both biases. It is never run: `operators` says what it becomes.
torch.library.define("mrp_parser::lstm_layer", "(Tensor steps, Tensor[] weights) -> Tensor")
LSTM_LAYER = torch.ops.mrp_parser.lstm_layer.default
WEIGHTS_PER_DIRECTION = 4


@torch.library.register_fake(LSTM_LAYER)
def _lstm_layer_shape(steps: Tensor, weights: list[Tensor]) -> Tensor:
    width = sum(from_state.size(1) for from_state in weights[1::WEIGHTS_PER_DIRECTION])
    return steps.new_empty(steps.size(0), 1, width)


def make_traceable(root: nn.Module) -> None:
    """The layers in `root` can no longer run. They take no mask, and give no last state."""
    module: Any
    for module in root.modules():
        if isinstance(module, PytorchSeq2SeqWrapper):
            forward: Any = partial(_unpacked, module._module)
        elif isinstance(module, StackedBidirectionalLstm):
            forward = partial(_stacked_lstm, module)
        elif isinstance(module, nn.LSTM) and module.bias and not module.proj_size:
            forward = partial(_lstm, module)
        elif isinstance(module, nn.RNNBase):
            raise MrpParserError(f"its recurrent layer {module} is of no kind that can be exported")
        else:
            continue
        vars(module)["forward"] = forward


def _unpacked(module: nn.Module, inputs: Tensor, mask: Tensor) -> Any:
    return module(inputs)[0]


def _lstm(lstm: nn.LSTM, inputs: Tensor) -> tuple[Tensor, None]:
    steps, ways = inputs.transpose(0, 1), 1 + lstm.bidirectional
    by_direction: list[Any] = lstm.all_weights
    for start in range(0, len(by_direction), ways):
        steps = LSTM_LAYER(steps, sum(by_direction[start : start + ways], []))
    return steps.transpose(0, 1), None


def _stacked_lstm(stack: StackedBidirectionalLstm, inputs: Tensor) -> tuple[Tensor, None]:
    steps = inputs.transpose(0, 1)
    for rightward, leftward in stack.lstm_layers:
        both = _scanned(rightward, steps), _scanned(leftward, steps.flip(0)).flip(0)
        steps = torch.cat(both, dim=2)
    return steps.transpose(0, 1), None


def _scanned(layer: AugmentedLstm, steps: Tensor) -> Any:
    """Its highway is no part of ONNX's LSTM, so its own cell runs in a loop."""

    def step(states: tuple[Tensor, Tensor], word: Tensor) -> tuple[tuple[Tensor, Tensor], Tensor]:
        state, cell = layer.cell(word, states)
        return (state, cell), state.clone()

    zeros = steps.new_zeros(1, layer.lstm_dim)
    return scan(step, (zeros, zeros.clone()), steps)[1]
