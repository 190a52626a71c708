"""A model's weights in a seventh of the space: 8-bit differences from its pretrained encoder.

Fine-tuning moves a weight only a little, so the difference rounds far better than the weight.
The layers that have no pretrained weights differ from zero.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

_ENCODER = ".encoder."  # `TransformerWordEmbedder.encoder`, in the names of weights
_SCALES = ":scales"
_LARGEST = 127


def shrink(state: Mapping[str, Tensor], pretrained: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each row of a matrix gets its own scale. A weight that did not change is stored empty."""
    stored = {}
    for name, weight in state.items():
        difference = weight - _start(name, pretrained)
        if _ENCODER in name and not difference.any():
            stored[name] = torch.empty(0)
        elif difference.dim() == 2:
            scales = difference.abs().amax(dim=1, keepdim=True).clamp(min=1e-20) / _LARGEST
            stored[name] = (difference / scales).round().to(torch.int8)
            stored[name + _SCALES] = scales
        else:
            stored[name] = difference
    return stored


def expand(stored: Mapping[str, Tensor], pretrained: Mapping[str, Tensor]) -> dict[str, Tensor]:
    state = {}
    for name, values in stored.items():
        if not name.endswith(_SCALES):
            start, difference = _start(name, pretrained), values * stored.get(name + _SCALES, 1)
            state[name] = start + difference if difference.numel() else start
    return state


def _start(name: str, pretrained: Mapping[str, Tensor]) -> Tensor:
    _, found, inner = name.partition(_ENCODER)
    return pretrained[inner] if found else torch.zeros(())
