"""Batches of similar sentences, cut by their size with padding."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from allennlp.data import BatchSampler, Instance
from allennlp.data.fields import TextField
from overrides import overrides


def cut(rows: Iterable[int], lengths: Sequence[int], limit: int) -> Iterator[list[int]]:
    """Sort `rows` by length and cut them at `limit`. A longer row gets a batch to itself."""
    batch: list[int] = []
    for row in sorted(rows, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > limit:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


@BatchSampler.register("mrp_pieces")
class PieceSampler(BatchSampler):
    """Sentences with equally many word pieces share a batch, so the encoder gets no padding.

    # Parameters

    max_pieces : in a batch. Without an indexer of word pieces, it counts words.
    """

    def __init__(self, max_pieces: int) -> None:
        self._max_pieces = max_pieces

    @overrides
    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterable[list[int]]:
        rows = random.sample(range(len(instances)), len(instances))
        batches = list(cut(rows, pieces(instances), self._max_pieces))
        random.shuffle(batches)
        return batches

    @overrides
    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return sum(1 for _ in cut(range(len(instances)), pieces(instances), self._max_pieces))


def pieces(instances: Sequence[Instance]) -> list[int]:
    """The longest sequence that any indexer has made of each sentence."""
    fields = (cast(TextField, instance["words"]) for instance in instances)
    return [max(words.get_padding_lengths().values()) for words in fields]
