"""What a parser needs to turn text into a network's input."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.network import Inputs

Features = TypeVar("Features")


class Featurizer(Protocol[Features]):
    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        """The graph's text with its tokens. `path` and `line` are for messages."""

    def features(self, sentence: Sentence) -> Features:
        """Its word pieces and word features, as numbers."""

    def size(self, features: Features) -> int:
        """The length of the longest sequence among them."""

    def inputs(self, rows: Sequence[Features], lengths: list[int]) -> Inputs: ...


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
