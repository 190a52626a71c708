"""What the AM decoder asks the network's heads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Flags, Ids
from mrp_parser.decoders.biaffine.queries import padded

FRAGMENTS = "fragments"  # takes ids of the batch's words, and gives scores (words, fragments)
HEADS = "heads"  # takes a `WordQuery`
# Takes a dependent and a head from the batch's words, (pairs, 2), and gives (pairs, operations).
OPERATIONS = "operations"


class WordQuery(NamedTuple):
    """The answer has scores (segments, dependents, heads). The root is its own head."""

    words: Ids  # (segments, words), numbered in the batch and padded
    is_word: Flags

    @classmethod
    def of(cls, segments: Sequence[range]) -> "WordQuery":
        return cls(*padded([numpy.arange(words.start, words.stop) for words in segments]))

    def allowed_heads(self) -> Flags:
        return self.is_word[:, None]
