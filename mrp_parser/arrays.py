"""The NumPy arrays that pass between networks and decoders, and the arithmetic on their scores."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy
from numpy.typing import NDArray

Ids = NDArray[numpy.int64]
Floats = NDArray[numpy.float32]
Flags = NDArray[numpy.bool_]

# Far beyond any score of working weights, and far from overflowing in a sum.
_LARGEST_SCORE = 1e9
_NEVER = numpy.float32(-numpy.inf)


def columns(rows: Sequence[Sequence[int]], width: int) -> Ids:
    """Rows of `width` numbers as an array of shape (width, rows)."""
    flat = numpy.fromiter(chain.from_iterable(rows), numpy.int64, len(rows) * width)
    return flat.reshape(-1, width).T.copy()


def flags(sets: Sequence[int], size: int) -> Flags:
    """Sets, each written as the bits of an integer, as an array of shape (sets, size)."""
    width = (size + 7) // 8
    packed = numpy.frombuffer(b"".join([bits.to_bytes(width, "little") for bits in sets]), "u1")
    unpacked = numpy.unpackbits(packed.reshape(-1, width), axis=1, count=size, bitorder="little")
    return unpacked.view(bool)


def log_softmax(scores: Floats, allowed: Flags | None = None) -> Floats:
    """Log-probabilities along the last axis. What is not `allowed` gets minus infinity.

    All else is finite, even where broken weights give NaN, so that they too choose something
    allowed. Each row must allow something.
    """
    if scores.size and not -_LARGEST_SCORE < scores.min() <= scores.max() < _LARGEST_SCORE:
        scores = numpy.minimum(numpy.fmax(scores, -_LARGEST_SCORE), _LARGEST_SCORE)  # without NaN
    if allowed is not None:
        scores = numpy.where(allowed, scores, _NEVER)
    result: Floats = scores - scores.max(axis=-1, keepdims=True)
    result -= numpy.log(numpy.exp(result).sum(axis=-1, keepdims=True))
    return result


def best_allowed(scores: Floats, allowed: Flags) -> Ids:
    """Where `log_softmax` has its maximum."""
    best: Ids = numpy.where(allowed, numpy.fmax(scores, -_LARGEST_SCORE), _NEVER).argmax(axis=-1)
    return best


def best_assignment(gains: NDArray[Any]) -> tuple[Ids, Ids]:
    """Rows, in order, and a column of its own for each: as many as can be, with the greatest sum.

    Some such choice must avoid the gains that are minus infinity.
    """
    from lap import lapjv  # SciPy's solver would add half to the slim distribution's size

    (height, width), size = gains.shape, max(gains.shape)
    costs = numpy.zeros((size, size))  # the solver needs a square
    costs[:height, :width] = -gains
    if (is_barred := numpy.isinf(costs)).any():
        costs[is_barred] = 2 * size * abs(costs[~is_barred]).max() + 1
    chosen = lapjv(costs, return_cost=False)[0][:height] if size else numpy.empty(0)
    (rows,) = (chosen < width).nonzero()
    return rows, chosen[rows].astype(numpy.int64)


def top_k(scores: Floats, k: int) -> tuple[Floats, Ids]:
    """The `k` highest scores of each row, in order, and their columns."""
    if k == 1:
        best = scores.argmax(axis=1, keepdims=True)
        return scores.max(axis=1, keepdims=True), best
    rows = numpy.arange(len(scores))[:, None]
    best = numpy.argpartition(-scores, min(k, scores.shape[1]) - 1, axis=1)[:, :k]
    best = best[rows, numpy.argsort(-scores[rows, best], axis=1, kind="stable")]
    return scores[rows, best], best
