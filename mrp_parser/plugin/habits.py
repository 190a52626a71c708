"""A gold graph over its sentence as people also type it.

>>> without_final_stop(lower_cased(without_apostrophes(Graph("1", "It's Kim.")))).input
'its kim'
"""

import random
from collections.abc import Callable, Mapping
from dataclasses import replace

import regex

from mrp_parser.graphs.graph import Anchor, Graph, Node

_NAMES = ("named", "named_n", "quoted")
_INNER_APOSTROPHE = regex.compile(r"(?<=\p{L})['’](?=\p{L})")
_ING = regex.compile(r"\b\p{L}*[aeiouy]\p{L}*in(g)\b(?![-'’])")


def retyped(graph: Graph, edits: Mapping[Anchor, str]) -> Graph:
    """With new text for some disjoint stretches. Anchors follow their words."""
    if not edits:
        return graph
    text = graph.input or ""
    places: list[int] = []  # for each old offset, the new one
    new, done = "", 0
    for (start, end), replacement in sorted(edits.items()):
        places += range(len(new), len(new) + start - done)
        new += text[done:start]
        places += [len(new)] * (end - start)
        new, done = new + replacement, end
    places += range(len(new), len(new) + len(text) - done + 1)
    nodes = tuple(
        node._replace(anchors=tuple(Anchor(places[a], places[b]) for a, b in node.anchors))
        for node in graph.nodes
    )
    if any(start == end for node in nodes for start, end in node.anchors):
        return graph
    return replace(graph, input=new + text[done:], nodes=nodes)


def lower_cased(graph: Graph) -> Graph:
    """A property that is copied from the text, such as a name, changes with it."""
    return _recased(graph, str.lower, lambda node: True)


def upper_cased(graph: Graph) -> Graph:
    """Names change with it. The grammar spells the other values, such as "Oct" and "11th"."""
    return _recased(graph, str.upper, lambda node: node.label in _NAMES)


def _recased(graph: Graph, case: Callable[[str], str], follows: Callable[[Node], bool]) -> Graph:
    text = graph.input or ""
    if len(case(text)) != len(text):  # the anchors would shift
        return graph

    def recased(node: Node) -> Node:
        properties = tuple(
            (name, case(value))
            if isinstance(value, str) and value in text and _can_be_copied(name, graph)
            else (name, value)
            for name, value in node.properties
        )
        return node._replace(properties=properties)

    nodes = tuple(recased(node) if follows(node) else node for node in graph.nodes)
    return replace(graph, input=case(text), nodes=nodes)


def _can_be_copied(name: str, graph: Graph) -> bool:
    """A tense or a type is the grammar's, even if its letters occur in the text."""
    return graph.framework != "eds" or name.lower() == "carg"


def without_final_stop(graph: Graph) -> Graph:
    """A stop that has a node of its own stays."""
    text = (graph.input or "").rstrip(".?! ")
    if not text or any(start >= len(text) for node in graph.nodes for start, _ in node.anchors):
        return graph
    nodes = tuple(
        node._replace(anchors=tuple(Anchor(a, min(b, len(text))) for a, b in node.anchors))
        for node in graph.nodes
    )
    return replace(graph, input=text, nodes=nodes)


def without_apostrophes(graph: Graph) -> Graph:
    """Those of names stay, and so do possessives: no rule of the inventory gives Kim for "Kims"."""
    keeping = [n for n in graph.nodes if n.label == "poss" or regex.search("['’]", carg_of(n))]
    kept = {place for node in keeping for anchor in node.anchors for place in range(*anchor)}
    matches = _INNER_APOSTROPHE.finditer(graph.input or "")
    return retyped(graph, {Anchor(*m.span()): "" for m in matches if m.start() not in kept})


def with_dropped_gs(graph: Graph) -> Graph:
    """Each verb in -ing ends in -in' or in -in. An unknown word's label would have to change."""
    ending = random.choice(("'", ""))
    edits = {
        Anchor(*match.span(1)): ending
        for node in graph.nodes
        if "_v_" in (label := node.label or "") and not label.endswith("_unknown")
        for anchor in node.anchors
        for match in _ING.finditer(graph.input or "", anchor.start, anchor.end + 1)
        if not label.startswith(f"_{match[0].lower()}_")
    }
    return retyped(graph, edits)


def carg_of(node: Node) -> str:
    return next((str(value) for name, value in node.properties if name.lower() == "carg"), "")
