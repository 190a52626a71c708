"""Full EDS graphs, which hold all of a DMRS too, and the smaller views of them.

A full graph adds three things to a plain EDS graph:

- A node that is no quantifier has the property `type`, and after it those of its variable, such
  as `("TENSE", "past")` and `("PROG", "-")`.
- An edge that is also a DMRS link has the attribute `scope`.
- Each MOD/EQ link is an edge with the label `MOD`.

A smaller view keeps all that in `Graph.additions`, as a parser's graphs do, so `full` restores it.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mrp_parser.graphs.graph import Additions, Anchor, Edge, Graph, NamedValues, Node

CARG, TYPE = "carg", "type"  # properties
TYPES = "e", "x", "i", "u", "p"  # event, instance, either, and two that say less still
SCOPE = "scope"  # an attribute
H, HEQ, EQ, NEQ = SCOPES = "H", "HEQ", "EQ", "NEQ"
MOD, BV = "MOD", "BV"  # edge labels; BV leads from a quantifier to its noun

# The values that MRP 2020 keeps, after the ERG's eds.vpm.
MARKED = {
    "SF": ("ques", "comm"),
    "TENSE": ("past", "pres", "fut"),
    "MOOD": ("subjunctive",),
    "PROG": ("+",),
    "PERF": ("+",),
    "PERS": ("1", "2"),
    "NUM": ("sg", "pl"),
}

_OPENING, _CLOSING = "([{\"'“‘", ")]}\"”.?!;,:'’"
# The grammar adds these to a word after its punctuation, where others come with the word itself.
_CONSTRUCTIONS = {
    *("udef_q", "proper_q", "number_q", "def_explicit_q", "idiom_q_i"),
    *("compound", "appos", "of_p", "loc_nonsp"),
    *("unknown", "addressee", "subord", "implicit_conj"),
}
_INNER_PERIOD = re.compile(r"\.[,;:]?\s*[\w(\[$&'’-]")  # after which the sentence goes on
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")


def is_full(graph: Graph) -> bool:
    """One type or scope label is enough, since a parser may have left out others."""
    return graph.framework == "eds" and (
        any(name == TYPE and value in TYPES for n in graph.nodes for name, value in n.properties)
        or any(map(scope_of, graph.edges))
    )


def shows_properties(graph: Graph) -> bool:
    """Whether it is an EDS with `MARKED` properties, in the way of MRP 2020."""
    names = (name for node in graph.nodes for name, _ in node.properties)
    return graph.framework == "eds" and not MARKED.keys().isdisjoint(names) and not is_full(graph)


def scope_of(edge: Edge) -> str | None:
    return next((str(value) for name, value in edge.attributes if name == SCOPE), None)


def full(graph: Graph) -> Graph:
    """With its additions as properties, attributes and edges. Without any, it stays as it is."""
    if graph.additions is None:
        return graph
    variables, scopes, modifications = graph.additions
    ids = {node.id for node in graph.nodes}  # the graph may have been edited since

    def with_variable(node: Node) -> Node:
        constant = [(CARG, value) for name, value in node.properties if name.lower() == CARG]
        return node._replace(properties=(*constant, *variables.get(node.id, ())))

    def with_scope(edge: Edge) -> Edge:
        scope = scopes.get(edge[:3])
        return edge._replace(attributes=((SCOPE, scope),)) if scope else edge

    links = [Edge(*ends, MOD, ((SCOPE, EQ),)) for ends in modifications if ids.issuperset(ends)]
    return replace(
        graph,
        nodes=tuple(map(with_variable, graph.nodes)),
        edges=(*map(with_scope, graph.edges), *links),
        additions=None,
    )


def plain(graph: Graph) -> Graph:
    """The EDS of MRP 2019, whose only property is `carg`. Only a full graph changes."""
    return _view(graph, _constant)


def with_properties(graph: Graph) -> Graph:
    """The EDS of MRP 2020, with `CARG` and the `MARKED` values, if the graph has those."""
    return _view(full(graph), _marked)


class View(NamedTuple):
    """The shape in which a user wants EDS graphs."""

    properties: bool = False
    full: bool = False
    erg_anchors: bool = False

    def of(self, graph: Graph) -> Graph:
        graph = with_erg_anchors(graph) if self.erg_anchors else graph
        return full(graph) if self.full else with_properties(graph) if self.properties else graph


def _constant(properties: NamedValues) -> NamedValues:
    return tuple([pair for pair in properties if pair[0] == CARG])


def _marked(properties: NamedValues) -> NamedValues:
    values = dict(properties)
    constant = [(CARG.upper(), values[CARG])] if CARG in values else []
    marked = {name: values[name] for name, kept in MARKED.items() if values.get(name) in kept}
    applies = {
        "PROG": "TENSE" in marked,  # aspect counts only in a finite verb
        "PERF": "TENSE" in marked,
        "PERS": values.get("PT") in ("std", "refl"),  # person only in a spoken pronoun
        "NUM": values.get("IND") != "-",  # number not in a mass noun
    }
    return (*constant, *(pair for pair in marked.items() if applies.get(pair[0], True)))


def _view(graph: Graph, choose: Callable[[NamedValues], NamedValues]) -> Graph:
    if not is_full(graph):
        return graph
    kept = [index for index, edge in enumerate(graph.edges) if edge.label != MOD]
    metadata = dict(graph.metadata)
    confidence = metadata.get("confidence")
    scores = confidence.get("edges") if isinstance(confidence, dict) else None
    if isinstance(scores, list) and len(scores) == len(graph.edges):
        metadata["confidence"] = {**metadata["confidence"], "edges": [scores[i] for i in kept]}
    return replace(
        graph,
        nodes=tuple([node._replace(properties=choose(node.properties)) for node in graph.nodes]),
        edges=tuple([graph.edges[index]._replace(attributes=()) for index in kept]),
        metadata=metadata,
        additions=_additions(graph),
    )


def _additions(graph: Graph) -> Additions:
    return Additions(
        {n.id: _shared(tuple([p for p in n.properties if p[0] != CARG])) for n in graph.nodes},
        {e[:3]: scope for e in graph.edges if e.label != MOD and (scope := scope_of(e))},
        tuple([edge[:2] for edge in graph.edges if edge.label == MOD]),
    )


@lru_cache(maxsize=1 << 12)
def _shared(variable: NamedValues) -> NamedValues:
    """A treebank has a million variables, of a few hundred sorts."""
    return variable


def with_erg_anchors(graph: Graph) -> Graph:
    """An EDS with anchors as the ERG gives them: a word's own nodes leave out its punctuation.

    A construction, such as a compound, keeps the punctuation of its phrase.
    """
    if graph.framework != "eds" or not (text := graph.input):
        return graph
    # The subject of a command has no word, and spans the phrase.
    unspoken = {node.id for node in full(graph).nodes if ("PT", "zero") in node.properties}
    unspoken |= {e.source for e in graph.edges if e.label == BV and e.target in unspoken}
    nodes = [
        node._replace(anchors=(bare(node.anchors[0], text),))
        if len(node.anchors) == 1 and node.id not in unspoken and _is_lexical(node, text)
        else node
        for node in graph.nodes
    ]
    return replace(graph, nodes=tuple(nodes))


def _is_lexical(node: Node, text: str) -> bool:
    if node.label in _CONSTRUCTIONS:
        return False
    has_constant = any(name.lower() == CARG for name, _ in node.properties)
    is_one_word = " " not in text[slice(*node.anchors[0])]
    return (node.label or "").startswith("_") or has_constant or is_one_word


def bare(anchor: Anchor, text: str) -> Anchor:
    """Without the punctuation at its ends."""
    start, end = anchor
    word = text[start:end]
    if not word.strip(_OPENING + _CLOSING):
        return anchor  # the mark is the word, as a colon can be
    end = start + len(word.rstrip(_CLOSING))
    if not text[start - 1 : start].strip(_OPENING + " -"):  # or it is a clitic, as in "Kim's"
        start += len(word) - len(word.lstrip(_OPENING))
    if end < anchor.end and text[end] == ".":  # an abbreviation keeps its period
        end += bool(_INNER_PERIOD.match(text, end) or _INITIALS.fullmatch(text, start, end))
    return Anchor(start, end)
