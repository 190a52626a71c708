"""A model's weights in a byte each: as differences from those of its pretrained encoder.

Fine-tuning moves a weight only a little, so the difference rounds far better than the weight.
The layers that have no pretrained weights differ from zero.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]

_ENCODER = ".encoder."  # `TransformerWordEmbedder.encoder`, in the names of weights
_SCALES = ":scales"
_LARGEST = 63  # with the eighth bit, the three shipped models would exceed 50 MB


def shrink(state: Weights, pretrained: Weights) -> dict[str, NDArray[Any]]:
    """Each row of a matrix gets its own scale. A weight that did not change is stored empty."""
    stored: dict[str, NDArray[Any]] = {}
    for name, weight in state.items():
        difference = numpy.asarray(weight - _start(name, pretrained))
        if _ENCODER in name and not difference.any():
            stored[name] = numpy.empty(0, numpy.float32)
        elif difference.ndim == 2:
            scales = abs(difference).max(axis=1, keepdims=True).clip(min=1e-20) / _LARGEST
            stored[name] = (difference / scales).round().astype(numpy.int8)
            stored[name + _SCALES] = scales
        else:
            stored[name] = difference
    return stored


def expand(stored: Weights, pretrained: Weights) -> dict[str, NDArray[Any]]:
    state = {}
    for name, values in stored.items():
        if not name.endswith(_SCALES):
            start, difference = _start(name, pretrained), values * stored.get(name + _SCALES, 1)
            state[name] = numpy.asarray(start + difference if difference.size else start)
    return state


def read(path: Path, pretrained: Path) -> dict[str, NDArray[Any]]:
    """The weights, from two safetensors files."""
    from safetensors.numpy import load_file

    return expand(load_file(path), load_file(pretrained))


def _start(name: str, pretrained: Weights) -> NDArray[Any] | int:
    _, found, inner = name.partition(_ENCODER)
    return pretrained[inner] if found else 0
