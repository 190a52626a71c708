"""Weights on disk, and building a model that is about to receive them."""

import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from mrp_parser.errors import MrpParserError

_RANDOM_FILLS = {
    *(Tensor.normal_, Tensor.uniform_),
    *(nn.init.normal_, nn.init.uniform_, nn.init.kaiming_uniform_),
}
_FACTORIES = {torch.empty, torch.zeros, torch.ones, torch.full, torch.eye, torch.arange}
# For buffers and dropped layers, which the weights do not include.
_SPARE_NUMBERS, _SPARE_TENSORS = 1 << 27, 1000


def write(state: Mapping[str, Tensor], path: Path) -> None:
    # safetensors refuses tensors that share memory, as tied weights do.
    save_file({name: tensor.contiguous().clone() for name, tensor in state.items()}, path)


def read(path: Path) -> dict[str, Tensor]:
    """A safetensors file, or one of the trainer's checkpoints."""
    if path.suffix == ".safetensors":
        # Copies, or the file would stay mapped, and Windows could not delete its folder.
        return {name: tensor.clone() for name, tensor in load_file(path).items()}
    try:
        state: dict[str, Tensor] = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        # torch's own message advises running the pickle.
        raise MrpParserError(f"{path} holds something other than weights") from None
    return state


class Uninitialized(TorchFunctionMode):
    """Inside it, modules draw no random weights, and cannot grow far larger than `state`."""

    def __init__(self, state: Mapping[str, Tensor]) -> None:
        super().__init__()
        self._numbers = 2 * sum(tensor.numel() for tensor in state.values()) + _SPARE_NUMBERS
        self._tensors = 4 * len(state) + _SPARE_TENSORS

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _RANDOM_FILLS:
            tensor = args[0] if args else kwargs["tensor"]
            # Left as it is, it would make `trunc_normal_` draw again for ever.
            tensor.detach().zero_()
            return tensor
        if func in _FACTORIES:
            self._numbers -= func(*args, **kwargs | {"device": "meta"}).numel()
            self._tensors -= 1
            if min(self._numbers, self._tensors) < 0:
                raise MrpParserError("its config describes a far larger model than its weights")
        return func(*args, **kwargs)
