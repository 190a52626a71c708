"""Whether an EDS graph keeps to a grammar's vocabulary, and quantifies its nouns."""

from collections import Counter
from collections.abc import Iterator

from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.graphs.meaning import BV
from mrp_parser.labels.grammar import UNKNOWN, Grammar, Surface

_QUOTED_CHARACTERS = 40


def problems(graph: Graph, grammar: Grammar) -> list[str]:
    return [*predicate_problems(graph, grammar), *quantifier_problems(graph, grammar)]


def predicate_problems(graph: Graph, grammar: Grammar) -> Iterator[str]:
    """Each predicate is in the SEM-I or is marked unknown, and belongs to its words."""
    prefixed = {node.anchors for node in graph.nodes if _is_prefix(_predicate(node))}
    for node in graph.nodes:
        if not (predicate := _predicate(node)):
            continue
        if predicate not in grammar and not predicate.endswith(f"_{UNKNOWN}"):
            yield f"node {node.id}: {node.label} is not in the SEM-I"
        elif graph.input and node.anchors:
            words = " ".join(graph.input[start:end] for start, end in node.anchors)
            if not grammar.belongs(predicate, words, node.anchors in prefixed):
                quoted = words[:_QUOTED_CHARACTERS]
                yield f'node {node.id}: {node.label} does not belong to "{quoted}"'


def quantifier_problems(graph: Graph, grammar: Grammar) -> Iterator[str]:
    """Each quantifier binds one node, and each noun has one quantifier."""
    bindings = [edge for edge in graph.edges if edge.label == BV]
    bound = Counter(edge.source for edge in bindings)
    binders = Counter(edge.target for edge in bindings)
    for node in graph.nodes:
        name = f"node {node.id}: {node.label}"
        if _is_quantifier(node, grammar):
            if bound[node.id] != 1:
                yield f"{name} binds {bound[node.id]} nodes, not one"
            continue
        if bound[node.id]:
            yield f"{name} binds a node, but is no quantifier"
        if binders[node.id] > 1 or (not binders[node.id] and _is_noun(node, grammar)):
            yield f"{name} has {binders[node.id]} quantifiers, not one"


def _predicate(node: Node) -> str:
    """As the SEM-I spells it."""
    return (node.label or "").lower().removesuffix("_rel")


def _is_prefix(predicate: str) -> bool:
    surface = Surface.of(predicate)
    return surface.is_prefix if surface else predicate == "neg"


def _is_quantifier(node: Node, grammar: Grammar) -> bool:
    predicate = _predicate(node)
    if surface := Surface.of(predicate):
        return surface.part_of_speech == "q"
    synopses = grammar.synopses_of(predicate)
    return predicate.endswith("_q") or any("RSTR" in use.required for use in synopses)


def _is_noun(node: Node, grammar: Grammar) -> bool:
    """Or another node that stands for a thing, such as a name or a pronoun."""
    predicate = _predicate(node)
    if variable_type := dict(node.properties).get("type"):
        return variable_type == "x"
    if surface := Surface.of(predicate):
        return surface.part_of_speech == "n"
    return {use.type for use in grammar.synopses_of(predicate)} == {"x"}
