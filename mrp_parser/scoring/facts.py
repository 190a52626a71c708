"""Graphs as the correspondence search sees them, whatever the metric."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple


class Fact(NamedTuple):
    """A statement about two nodes, or about one if `source == target`.

    Two graphs share a fact when its kind and value are equal and its nodes correspond.
    """

    source: int
    target: int
    kind: str
    value: Hashable

    @property
    def content(self) -> tuple[bool, str, Hashable]:
        """What must be equal for two facts to match under some correspondence."""
        return self.source == self.target, self.kind, self.value


def nodes_of(facts: Sequence[Fact]) -> list[int]:
    """The nodes in order of first mention."""
    return list(dict.fromkeys([node for fact in facts for node in fact[:2]]))


def shared_facts(
    gold: Sequence[Fact], system: Sequence[Fact], partners: Mapping[int, int]
) -> list[Fact]:
    """The gold facts that hold in `system` when each gold node stands for its partner."""
    found = set(system)
    return [
        fact
        for fact in gold
        if (partners.get(fact.source), partners.get(fact.target), fact.kind, fact.value) in found
    ]
