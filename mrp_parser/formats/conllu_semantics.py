"""CoNLL-U that has semantic dependencies in DEPS and no tree, as the parser SuPar writes it.

    1   Owls  owl   NNS  _  _  _  _  2:ARG1  _
    2   hunt  hunt  VBP  _  _  _  _  0:root  _

It gives the graph that SDP would. The tokens keep the other columns, to be written again.
"""

import re
from dataclasses import replace

from mrp_parser.formats import sdp
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.dependencies import ROOT, TAGS, Dependency
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

# Nearly every sentence of enhanced UD has one of these, and DM, PAS and PSD have none.
_SYNTACTIC = re.compile(r"(nsubj|obj|obl|[an]mod|advmod|aux|cop|det|case|mark|cc|punct)\b")


def is_semantic(graph: Graph) -> bool | None:
    """None if the sentence has no relations to tell by."""
    if dependencies.basic(graph):
        return False
    labels = [relation.label or "" for relation in dependencies.enhanced(graph)]
    return not any(map(_SYNTACTIC.match, labels)) if labels else None


def to_sdp(graph: Graph) -> Graph:
    """A sentence with a tree or an empty node stays as it is, since SDP has no place for those."""
    if dependencies.basic(graph) or len(graph.nodes) != len(graph.tokens):
        return graph
    tokens = []
    for token, node in zip(graph.tokens, graph.nodes, strict=True):
        tags = {name: value for name, value in node.properties if name in TAGS}
        if pos := tags.get("xpos") or tags.get("upos"):
            tags["pos"] = pos
        tokens.append(token._replace(tags=(*tags.items(), *token.tags)))
    relations = dependencies.enhanced(graph)
    edges = [Edge(head, word, label) for head, word, label in relations if head is not None]
    tops = [word for head, word, _ in relations if head is None]
    semantic = sdp.over_tokens(graph.id, graph.input, tokens, edges, tops)
    return replace(semantic, metadata=graph.metadata)


def from_sdp(graph: Graph) -> Graph:
    """The inverse of `to_sdp`. Raises `ValueError`."""
    if any(node.id not in range(len(graph.tokens)) for node in graph.nodes):
        raise ValueError("the id of each node must be the position of its token")
    words = (
        Node(index, form, (Anchor(start, end),), tuple(tag for tag in tags if tag[0] in TAGS))
        for index, (form, start, end, tags) in enumerate(graph.tokens)
    )
    relations = [Dependency(None, top, ROOT) for top in graph.tops]
    relations += [Dependency(*edge[:3]) for edge in graph.edges]
    bare = replace(graph, framework="ud", nodes=tuple(words))
    return dependencies.with_dependencies(bare, (), relations)
