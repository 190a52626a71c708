"""Frameworks: each translates between its graphs and what a transition system builds."""

from mrp_parser.errors import InputError
from mrp_parser.frameworks.eds import Eds
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graph import Graph

FRAMEWORKS: dict[str, type[Framework]] = {Eds.name: Eds}


def replay(
    graph: Graph, system: str | None = None, path: str | None = None, line: int | None = None
) -> Graph:
    """The graph that the oracle's actions for `graph` build: the best a parser could do."""
    if graph.framework not in FRAMEWORKS:
        stated = f"is {graph.framework!r}" if graph.framework else "is not stated"
        cause = f"the framework {stated}; there is an oracle for: {', '.join(FRAMEWORKS)}"
        raise InputError(cause, path, line, graph.id)
    framework = FRAMEWORKS[graph.framework]()
    sentence = framework.sentence(graph, path, line)
    gold = framework.encode(sentence)
    kinds = list(dict.fromkeys(vertex.kind for vertex in gold.vertices))
    roles = list(dict.fromkeys(arc.label for arc in gold.arcs))
    _, built = framework.system_named(system)(kinds, roles).derive(gold)
    return framework.decode(built, sentence)
