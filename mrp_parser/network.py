"""The seam between a network and all that is done with its scores: arrays in, arrays out.

    batch = network.encode([inputs])
    (scores,) = batch.score("supertags", None)

A network first gives each word of a batch a vector, which it keeps to itself. Its *heads* then
answer queries about those words. The torch modules in `mrp_parser.networks` are one
implementation, their export in `mrp_parser.parsing.onnx_network` is another, and an `Ensemble` is
a third.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from mrp_parser.arrays import Floats


class Inputs(NamedTuple):
    """Some sentences as numbers."""

    # By the key of a token indexer, and then by name. Each is padded: (sentences, ...).
    arrays: Mapping[str, Mapping[str, NDArray[Any]]]
    lengths: list[int]  # in tokens


class EncodedBatch(Protocol):
    """Sentences that a network has read. Their words are numbered on, from one to the next."""

    @property
    def lengths(self) -> list[int]: ...

    @property
    def keeps_apart(self) -> bool:
        """Whether a query must be about one sentence, since others would change the answer."""

    def score(self, head: str, query: Any) -> Sequence[Floats]:
        """The answer of a head. Scores are logits: whoever asks masks and normalizes them."""


class Network(Protocol):
    def encode(self, groups: Sequence[Inputs]) -> EncodedBatch:
        """One batch of all the sentences. They come in groups, which need little padding."""


def arrays_of(query: Any) -> list[Any]:
    """A query that can be exported is an array, or a tuple or a list of such queries."""
    if isinstance(query, tuple | list):
        return [array for part in query for array in arrays_of(part)]
    return [query]


class Ensemble:
    """Several networks as one. It pools their probabilities by the geometric mean."""

    def __init__(self, members: Sequence[Network]) -> None:
        self._members = members

    def encode(self, groups: Sequence[Inputs]) -> EncodedBatch:
        return pooled([member.encode(groups) for member in self._members])


def pooled(batches: Sequence[EncodedBatch]) -> EncodedBatch:
    """The same sentences, as several networks have read them."""
    return batches[0] if len(batches) == 1 else _PooledBatch(batches)


class _PooledBatch:
    def __init__(self, members: Sequence[EncodedBatch]) -> None:
        self.lengths = members[0].lengths
        self.keeps_apart = any(member.keeps_apart for member in members)
        self._members = members

    def score(self, head: str, query: Any) -> Sequence[Floats]:
        """The softmax of the mean logits is the normalized geometric mean of the softmaxes."""
        answers = [member.score(head, query) for member in self._members]
        return [sum(rest, first) / len(answers) for first, *rest in zip(*answers, strict=True)]
