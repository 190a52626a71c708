"""From the parser's integers to tensors, in one copy per batch."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy
import torch
from numpy.typing import NDArray
from torch import Tensor


class Words(NamedTuple):
    """A batch's word vectors, one sentence after another and without padding."""

    vectors: Tensor  # (tokens, width)
    lengths: list[int]

    @classmethod
    def join(cls, batches: Sequence["Words"]) -> "Words":
        vectors, lengths = zip(*batches, strict=True)
        return cls(torch.cat(vectors), list(chain.from_iterable(lengths)))

    @property
    def starts(self) -> NDArray[numpy.int64]:
        return numpy.cumsum([0, *self.lengths[:-1]])


def on_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """A copy to a GPU does not wait for the work that is queued there."""
    return torch.from_numpy(array).to(device, non_blocking=True)


def columns(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Rows of equal length, at least one, as a tensor of shape (columns, rows)."""
    flat = numpy.fromiter(chain.from_iterable(rows), numpy.int64, len(rows) * len(rows[0]))
    return on_device(flat.reshape(len(rows), -1).T.copy(), device)


def log_softmax_over(scores: Tensor, is_allowed: Tensor, training: bool) -> Tensor:
    """Log-probabilities among each row's allowed columns; the others get minus infinity."""
    if training:
        return scores.where(is_allowed, -float("inf")).log_softmax(dim=1)
    # 0 or minus infinity; arithmetic is several times as fast as `where` on a CPU.
    penalty = is_allowed.view(torch.int8).to(scores.dtype).reciprocal_().neg_().add_(1)
    # Broken weights must still choose something allowed. In training, NaN must show.
    return scores.nan_to_num().add_(penalty).log_softmax(dim=1)


def pooled(log_probabilities: Sequence[Tensor]) -> Tensor:
    """An ensemble's opinion: the geometric mean of its members', normalized in each row."""
    if len(log_probabilities) == 1:
        return log_probabilities[0]
    return torch.stack(list(log_probabilities)).mean(dim=0).log_softmax(dim=1)


def masks(sets: Sequence[int], size: int, device: torch.device) -> Tensor:
    """Sets, written as bits, as a Boolean tensor of shape (sets, size)."""
    width = (size + 7) // 8
    packed = numpy.frombuffer(b"".join([bits.to_bytes(width, "little") for bits in sets]), "u1")
    unpacked = numpy.unpackbits(packed.reshape(-1, width), axis=1, count=size, bitorder="little")
    return on_device(unpacked.view(bool), device)
