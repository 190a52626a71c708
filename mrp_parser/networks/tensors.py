"""The word vectors that all heads read, and helpers for their arrays and losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mrp_parser.arrays import Flags, Ids


class Words(NamedTuple):
    """A batch's word vectors, one sentence after another and without padding."""

    vectors: Tensor  # (tokens, width)
    lengths: list[int]

    @classmethod
    def join(cls, batches: Sequence["Words"]) -> "Words":
        vectors, lengths = zip(*batches, strict=True)
        return cls(torch.cat(vectors), list(chain.from_iterable(lengths)))

    @property
    def starts(self) -> Ids:
        return numpy.cumsum([0, *self.lengths[:-1]])


@dataclass(frozen=True)
class Blank:
    """Stands for an array of a query. An axis with a name can have any size."""

    shape: tuple[str | int, ...]
    dtype: torch.dtype


def blank(*shape: str | int, dtype: torch.dtype = torch.int64) -> Any:
    return Blank(shape, dtype)


def on_device(array: NDArray[Any] | Tensor, device: torch.device) -> Tensor:
    """A copy to a GPU does not wait for the work that is queued there.

    While a network is exported, tensors stand in for the arrays of its queries.
    """
    if isinstance(array, Tensor):
        return array
    return torch.from_numpy(array).to(device, non_blocking=True)


def only(scores: Tensor, allowed: Flags) -> Tensor:
    """The scores that are not `allowed` become minus infinity."""
    return scores.where(on_device(allowed, scores.device), -float("inf"))


def cross_entropy(scores: Tensor, right: Ids, allowed: Flags | None = None) -> Tensor:
    """Summed over the choices along the last axis. One whose `right` is -1 is left out."""
    scores = scores if allowed is None else only(scores, allowed)
    targets = on_device(right.ravel(), scores.device)
    return nn.functional.cross_entropy(
        scores.flatten(0, -2), targets, ignore_index=-1, reduction="sum"
    )


def in_float32(device: torch.device) -> torch.autocast:
    """Mixed precision is for the embedder. The layers after it are too small to gain by it."""
    return torch.autocast(device.type, enabled=False)
