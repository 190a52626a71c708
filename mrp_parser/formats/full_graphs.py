"""PyDelphin's MRS and DMRS as full graphs, which `graphs.meaning` describes."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError
from mrp_parser.formats import eds, redwoods
from mrp_parser.graphs.graph import Edge, Graph
from mrp_parser.graphs.meaning import BV, EQ, MOD, SCOPE, TYPE

if TYPE_CHECKING:
    from delphin.dmrs import DMRS
    from delphin.mrs import MRS

RESTRICTION = "RSTR"  # DMRS's name for BV
# PyDelphin raises all of these for a structure that it cannot use.
FAILURES = PyDelphinException, StopIteration, LookupError, TypeError, ValueError


def from_mrs(mrs: "MRS", graph_id: str, sentence: str) -> Graph:
    """Raises `InputError`."""
    from delphin import dmrs as delphin_dmrs
    from delphin import eds as delphin_eds

    try:
        # PyDelphin warns of each flaw in an MRS that it works round.
        with warnings.catch_warnings(action="ignore"):
            structure = delphin_eds.from_mrs(mrs, predicate_modifiers=True)
            dmrs = delphin_dmrs.from_mrs(mrs)
    except FAILURES:
        raise InputError("PyDelphin cannot make an EDS of its MRS") from None
    text = redwoods.conform(structure, sentence)
    return _completed(eds.from_delphin(structure, graph_id, text), dmrs)


def _completed(graph: Graph, dmrs: "DMRS") -> Graph:
    """`graph` is the plain EDS of `dmrs`, with the same nodes in the same order."""
    nodes, ids = [], {}
    for node, twin in zip(graph.nodes, dmrs.nodes, strict=True):
        kind = [(TYPE, twin.type)] if twin.type else []
        values = [(name.upper(), value.lower()) for name, value in twin.properties.items()]
        nodes.append(node._replace(properties=(*node.properties, *kind, *values)))
        ids[twin.id] = node.id
    # By role and not by target, since RSTR can end at a neighbour of the node that BV names.
    scopes = {
        (ids[link.start], BV if link.role == RESTRICTION else link.role): ((SCOPE, link.post),)
        for link in dmrs.links
    }
    edges = [e._replace(attributes=scopes.get((e.source, e.label or ""), ())) for e in graph.edges]
    edges += [
        Edge(ids[link.start], ids[link.end], MOD, ((SCOPE, EQ),))
        for link in dmrs.links
        if link.role == MOD
    ]
    return replace(graph, nodes=tuple(nodes), edges=tuple(edges))
