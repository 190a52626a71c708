"""The nodes of an EDS as the rules see them: alike for both grammars, and without flaws."""

from typing import NamedTuple

from mrp_parser.graphs.dm import rules
from mrp_parser.graphs.graph import Graph, Node

# Not the MOD of a full graph, which shares scope and is no argument.
_ROLES = frozenset({"ARG", "ARG1", "ARG2", "ARG3", "ARG4", "BV", *rules.CONJUNCT_ROLES})


class Predication(NamedTuple):
    node: Node
    predicate: str
    arguments: dict[str, int]  # the node that fills each role
    rule: rules.Rule


def predications_of(graph: Graph) -> dict[int, Predication]:
    """By node. Of two edges in one role the first counts, and an unknown role does not."""
    arguments: dict[int, dict[str, int]] = {node.id: {} for node in graph.nodes}
    indices_last = sorted(graph.edges, key=lambda edge: (edge.label or "").endswith("-INDEX"))
    for source, target, role, *_ in indices_last:
        if role and role in _ROLES and source in arguments and target in arguments:
            arguments[source].setdefault(rules.CONJUNCT_ROLES.get(role, role), target)
    return {node.id: _predication(node, arguments[node.id]) for node in graph.nodes}


def _predication(node: Node, arguments: dict[str, int]) -> Predication:
    label = node.label or ""
    predicate = rules.OLDER_NAMES.get(label, label)
    is_binary = "ARG1" in arguments and "ARG2" in arguments
    return Predication(node, predicate, arguments, rules.rule_for(predicate, is_binary))
