"""Batches of similar sentences, cut by their size with padding."""

import random
from collections.abc import Iterable, Sequence
from typing import cast

from allennlp.data import BatchSampler, Instance
from allennlp.data.fields import TextField
from overrides import overrides

from mrp_parser.parsing.batches import cut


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
        batches = list(cut(rows, _sizes(instances), self._max_pieces))
        random.shuffle(batches)
        return batches

    @overrides
    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return sum(1 for _ in cut(range(len(instances)), _sizes(instances), self._max_pieces))


def _sizes(instances: Sequence[Instance]) -> list[int]:
    """The longest sequence that any indexer has made of each sentence."""
    fields = (cast(TextField, instance["words"]) for instance in instances)
    return [max(words.get_padding_lengths().values()) for words in fields]
