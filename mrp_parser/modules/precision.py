"""Linear layers that multiply in 8 bits when they parse on a CPU, at twice the speed."""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

# Without VNNI, a processor adds two products in 16 bits, which 8-bit weights would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT, _INPUT_ZERO = 127, 128

_HAS_INT8 = torch.backends.mkldnn.is_available() and (
    torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
)


class _Packed(NamedTuple):
    version: int
    weight: Tensor
    scales: Tensor
    zeros: Tensor


class Int8Linear(nn.Linear):
    """Its parameters stay in float32, as does its work in training and on other devices.

    Each row of the input gets its own scale, so a sentence does not feel its batch mates.
    """

    _packed: _Packed | None = None

    def forward(self, input: Tensor) -> Tensor:
        if self.training or torch.is_grad_enabled() or not (_HAS_INT8 and input.is_cpu):
            return super().forward(input)
        if not self._packed or self._packed.version != self.weight._version:
            weight, scales = _quantize(self.weight, _LARGEST_WEIGHT)
            weight = torch.ops.onednn.qlinear_prepack(weight, None)
            zeros = torch.zeros(self.out_features, dtype=torch.long)
            self._packed = _Packed(self.weight._version, weight, scales.flatten(), zeros)
        rows, scales = _quantize(input, _LARGEST_INPUT)
        rows = rows.view(torch.uint8).add_(_INPUT_ZERO)  # the fast kernels want unsigned inputs
        output: Tensor = torch.ops.onednn.qlinear_pointwise(
            rows, 1.0, _INPUT_ZERO, *self._packed[1:], None, 1.0, 0, torch.float32, "none", [], ""
        )
        if self.bias is None:
            return output.mul_(scales)
        return torch.addcmul(self.bias, output, scales, out=output)

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._packed = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_packed": None}  # oneDNN's layout cannot be copied


def _quantize(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Integers from `-largest` to `largest`, and each row's scale."""
    reach = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
    scales = reach.clamp_(min=1e-20).div_(largest)
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def use_int8(module: nn.Module) -> None:
    """Turn the plain linear layers inside `module` into `Int8Linear`."""
    for layer in module.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = Int8Linear
