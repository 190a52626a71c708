"""Graphs as the correspondence search sees them, whatever the metric."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple


class Triple(NamedTuple):
    """A statement about two nodes, or about one if `source == target`.

    Two graphs share a triple when its kind and value are equal and its nodes correspond.
    """

    source: int
    target: int
    kind: str
    value: Hashable

    @property
    def content(self) -> tuple[bool, str, Hashable]:
        """What must be equal for two triples to match under some correspondence."""
        return self.source == self.target, self.kind, self.value


def nodes_of(triples: Sequence[Triple]) -> list[int]:
    """The nodes in order of first mention."""
    return list(dict.fromkeys([node for triple in triples for node in triple[:2]]))


def shared_triples(
    gold: Sequence[Triple], system: Sequence[Triple], partners: Mapping[int, int]
) -> list[Triple]:
    """The gold triples that hold in `system` when each gold node stands for its partner."""
    found = set(system)
    return [
        triple
        for triple in gold
        if (partners.get(triple.source), partners.get(triple.target), triple.kind, triple.value)
        in found
    ]
