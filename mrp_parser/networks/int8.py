"""Linear layers that multiply in 8 bits when they parse on a CPU, at twice the speed."""

from functools import cache
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

# Without VNNI, a processor adds two products in 16 bits, which 8-bit weights would overflow.
LARGEST_WEIGHT = 63
# A quantised row ends with its scale and its least value, as two floats.
_ROW_ENDING = 8
# oneDNN compiles and keeps a kernel for each number of rows, so those are rounded up.
_ROW_STEP = 32


class _Packed(NamedTuple):
    version: int
    sums: Tensor  # what inputs of all ones would give, without the bias
    weight: Tensor
    scales: Tensor
    zeros: Tensor


class Int8Linear(nn.Linear):
    """Its parameters stay in float32, as does its work in training and on other devices.

    Each row of the input gets its own scale, so a sentence does not feel its batch mates.
    """

    _packed: _Packed | None = None

    def forward(self, input: Tensor) -> Tensor:
        is_parsing = not (self.training or torch.is_grad_enabled())
        # oneDNN refuses an empty input.
        if not (is_parsing and input.is_cpu and input.numel() and has_int8()):
            return super().forward(input)
        if not self._packed or self._packed.version != self.weight._version:
            self._packed = _pack(self.weight)
        return _multiply(input, self._packed, self.bias)

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._packed = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_packed": None}  # oneDNN's layout cannot be copied


def _pack(weight: Tensor) -> _Packed:
    scales = weight.abs().amax(dim=1).clamp(min=1e-20) / LARGEST_WEIGHT
    whole = (weight / scales[:, None]).round()
    # Zeros meet the rows' endings, which spares cutting those off.
    padded = nn.functional.pad(whole, (0, _ROW_ENDING)).to(torch.int8)
    return _Packed(
        weight._version,
        whole.sum(dim=1) * scales,
        torch.ops.onednn.qlinear_prepack(padded, None),
        scales,
        torch.zeros(len(weight), dtype=torch.long),
    )


def _multiply(input: Tensor, packed: _Packed, bias: Tensor | None) -> Tensor:
    # Meant for embedding tables, this is torch's only way to quantise rows in one pass.
    rows = torch.ops.quantized.embedding_bag_byte_prepack(input.reshape(-1, input.size(-1)))
    scales, least = rows[:, -_ROW_ENDING:].flatten().clone().view(torch.float32).view(-1, 2).T
    padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
    output: Tensor = torch.ops.onednn.qlinear_pointwise(
        padded, 1.0, 0, *packed[2:], None, 1.0, 0, torch.float32, "none", [], ""
    )[: len(rows)]
    if bias is None:
        output.mul_(scales[:, None])
    else:
        torch.addcmul(bias, output, scales[:, None], out=output)
    return output.addcmul_(least[:, None], packed.sums).unflatten(0, input.shape[:-1])


@cache
def has_int8() -> bool:
    """The operations are private to torch, so any release may drop or change them."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    # A tensor that is made in inference mode has no version.
    with torch.inference_mode(False):
        sample = torch.linspace(-1, 1, 32, dtype=torch.float32, device="cpu").view(4, 8)
        try:
            product = _multiply(sample, _pack(sample), None)
            return torch.allclose(product, (sample[:, None] * sample).sum(dim=2), atol=0.1)
        except (AttributeError, RuntimeError, TypeError):
            return False


def use_int8(module: nn.Module) -> None:
    """Turn the plain linear layers inside `module` into `Int8Linear`."""
    for layer in module.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = Int8Linear
