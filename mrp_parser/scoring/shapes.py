"""Bring the EDS graphs of two corpora into a shape that both have; see `graphs.meaning`."""

from collections.abc import Callable, Sequence

from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Graph


def common_view(gold: Sequence[Graph], system: Sequence[Graph]) -> Callable[[Graph], Graph]:
    """The shape is that of the corpora, since a graph that is empty or missing shows none."""
    if any(map(meaning.is_full, gold)) and any(map(meaning.is_full, system)):
        return lambda graph: graph
    if any(map(meaning.shows_properties, [*gold, *system])):
        return meaning.with_properties
    return meaning.plain
