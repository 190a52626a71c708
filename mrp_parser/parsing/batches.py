"""Parsing in batches, which torch needs to be fast."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, Protocol, TypeVar

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.network import Inputs, Network
from mrp_parser.parsing.parser import Decode, Result
from mrp_parser.parsing.process import release_memory

# Small groups need little padding. Decoding joins them, to spread the fixed cost of a step.
_PIECES_TO_ENCODE, _GROUPS_TO_DECODE = 1536, 12
# Attention over the words pads them to the longest sentence that is decoded with them.
_PADDED_PIECES = 1 << 17

Features = TypeVar("Features")


class Featurizer(Protocol[Features]):
    """Turns text into a network's input."""

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        """The graph's text with its tokens. `path` and `line` are for messages."""

    def features(self, sentence: Sentence) -> Features:
        """Its word pieces and word features, as numbers."""

    def size(self, features: Features) -> int:
        """The length of the longest sequence among them."""

    def inputs(self, rows: Sequence[Features], lengths: list[int]) -> Inputs: ...


class BatchRunner:
    """A `Runner`. `environment` sets up the process for the network, while it runs."""

    def __init__(
        self,
        featurizer: Featurizer[Any],
        network: Network,
        environment: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._featurizer = featurizer
        self._network = network
        self._environment = environment

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        return self._featurizer.sentence(graph, path, line)

    def run(
        self, sentences: Sequence[Sentence], decode: Decode[Result], width: int
    ) -> list[Result]:
        featurizer, found = self._featurizer, dict[int, Result]()
        with self._environment():
            features = list(map(featurizer.features, sentences))

            def inputs(rows: list[int]) -> Inputs:
                lengths = [len(sentences[row].tokens) for row in rows]
                return featurizer.inputs([features[row] for row in rows], lengths)

            for groups in _batches(
                list(map(featurizer.size, features)), _GROUPS_TO_DECODE // width
            ):
                batch = self._network.encode(list(map(inputs, groups)))
                if len(groups) > 1:
                    release_memory()
                rows = list(chain.from_iterable(groups))
                results = decode(batch, [sentences[row] for row in rows])
                found.update(zip(rows, results, strict=True))
                del batch  # or it would stay in memory while the next is encoded
        return [found[row] for row in range(len(sentences))]


def _batches(sizes: list[int], most_groups: int) -> Iterator[list[list[int]]]:
    """Groups of rows to encode together, in batches to decode together.

    The longest sentence sets the number of steps, so the short ones are left over.
    """
    groups = list(cut(range(len(sizes)), sizes, _PIECES_TO_ENCODE))
    while groups:
        batch = [groups.pop()]
        most_rows = _PADDED_PIECES // sizes[batch[0][-1]]
        while groups and len(batch) < most_groups:
            if sum(map(len, batch)) + len(groups[-1]) > most_rows:
                break
            batch.append(groups.pop())
        yield batch


def cut(rows: Iterable[int], sizes: Sequence[int], limit: int) -> Iterator[list[int]]:
    """Sort `rows` by size, and cut them into groups that have at most `limit` when padded.

    A larger row gets a group to itself.
    """
    group: list[int] = []
    for row in sorted(rows, key=sizes.__getitem__):
        if group and (len(group) + 1) * sizes[row] > limit:
            yield group
            group = []
        group.append(row)
    if group:
        yield group
