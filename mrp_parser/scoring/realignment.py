"""Anchors across two spellings of one text, such as an SDP file's tokens and the original.

Two texts are the same if their letters and digits are. A mark is known by the letter
before it and by its rank among the marks that follow that letter.
"""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from mrp_parser.graphs.graph import Anchor, Graph


def same_text(first: str, second: str) -> bool:
    return first == second or [*filter(str.isalnum, first)] == [*filter(str.isalnum, second)]


def realigned(graph: Graph, text: str) -> Graph:
    """`graph` with its anchors in `text`, which must be the same text as its own."""
    if graph.input == text:
        return graph
    (positions, places), (targets, target_places) = _places(graph.input or ""), _places(text)

    def move(anchor: Anchor) -> Anchor:
        first, end = (bisect_left(positions, position) for position in anchor)
        if first == end or not targets:
            return Anchor(0, 0)
        # A mark that the other text lacks falls on the character before it.
        found = [max(bisect_right(target_places, places[i]) - 1, 0) for i in (first, end - 1)]
        return Anchor(targets[found[0]], targets[found[1]] + 1)

    nodes = (node._replace(anchors=tuple(map(move, node.anchors))) for node in graph.nodes)
    return replace(graph, input=text, nodes=tuple(nodes), tokens=())


def _places(text: str) -> tuple[list[int], list[tuple[int, int]]]:
    """For each visible character, its position, and its letter's number with its rank."""
    positions, places, letters, rank = [], [], 0, 0
    for position, character in enumerate(text):
        if not character.isspace():
            letters, rank = (letters + 1, 0) if character.isalnum() else (letters, rank + 1)
            positions.append(position)
            places.append((letters, rank))
    return positions, places
