"""From the parser's integers to tensors, in one copy per batch."""

from collections.abc import Sequence
from itertools import chain

import numpy
import torch
from torch import Tensor


def columns(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Rows of equal length, at least one, as a tensor of shape (columns, rows)."""
    flat = numpy.fromiter(chain.from_iterable(rows), numpy.int64, len(rows) * len(rows[0]))
    return torch.from_numpy(flat.reshape(len(rows), -1).T.copy()).to(device)


def log_softmax_over(scores: Tensor, allowed: Sequence[int], training: bool) -> Tensor:
    """Log-probabilities among each row's allowed columns; the others get minus infinity."""
    if not training:
        # Broken weights must still choose something allowed. In training, NaN must show.
        scores = scores.nan_to_num()
    is_allowed = masks(allowed, scores.size(1), scores.device)
    return scores.masked_fill(~is_allowed, -float("inf")).log_softmax(dim=1)


def masks(sets: Sequence[int], size: int, device: torch.device) -> Tensor:
    """Sets, written as bits, as a Boolean tensor of shape (sets, size)."""
    width = (size + 7) // 8
    packed = numpy.frombuffer(
        b"".join(bits.to_bytes(width, "little") for bits in sets), numpy.uint8
    )
    unpacked = numpy.unpackbits(packed.reshape(-1, width), axis=1, count=size, bitorder="little")
    return torch.from_numpy(unpacked.view(bool)).to(device)
