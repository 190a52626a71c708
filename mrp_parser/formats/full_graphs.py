"""Full graphs, which `graphs.meaning` describes, from and to PyDelphin's MRS and DMRS."""

import warnings
from dataclasses import replace

from delphin import dmrs as delphin_dmrs
from delphin import eds as delphin_eds
from delphin import mrs as delphin_mrs
from delphin import variable
from delphin.dmrs import DMRS
from delphin.lnk import Lnk
from delphin.mrs import MRS

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, eds, redwoods, scoping
from mrp_parser.formats.native import FAILURES
from mrp_parser.formats.scoping import RESTRICTION
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Edge, Graph, Node
from mrp_parser.graphs.meaning import BV, CARG, EQ, MOD, SCOPE, TYPE, TYPES


def from_mrs(mrs: MRS, graph_id: str, sentence: str | None) -> Graph:
    """With a sentence, the graph follows the conventions of MRP 2019. Raises `InputError`."""
    try:
        # PyDelphin warns of each flaw in an MRS that it works round.
        with warnings.catch_warnings(action="ignore"):
            structure = delphin_eds.from_mrs(mrs, predicate_modifiers=True)
            dmrs = delphin_dmrs.from_mrs(mrs)
    except FAILURES:
        lacking = [rel.predicate for rel in mrs.rels if rel.iv is None]
        reason = f", since {lacking[0][:40]} has no ARG0" if lacking else ""
        raise InputError(f"PyDelphin cannot make an EDS of its MRS{reason}") from None
    for node in structure.nodes:
        node.properties, node.type = {}, None
    text = sentence and redwoods.conform(structure, sentence)
    return _completed(eds.from_delphin(structure, graph_id, text), dmrs)


def from_dmrs(dmrs: DMRS, graph_id: str, sentence: str | None) -> Graph:
    """By way of its MRS, so that both give the same graph. Raises `InputError`."""
    ids = {node.id for node in dmrs.nodes}
    if len(ids) < len(dmrs.nodes):
        raise InputError("two nodes have the same id")
    for link in dmrs.links:
        link.role = link.role or MOD  # older files leave it out
        if not {link.start, link.end} <= ids or link.post not in meaning.SCOPES:
            raise InputError(f"link {link.start} -> {link.end} needs two nodes and a scope label")
    quantifiers = {link.start for link in dmrs.links if link.role == RESTRICTION}
    for node in (node for node in dmrs.nodes if node.id not in quantifiers):
        node.type = node.type or variable.UNSPECIFIC  # or PyDelphin would drop the links to it
    try:
        mrs = _mrs_of(dmrs)
    except FAILURES:
        raise InputError("PyDelphin cannot make an MRS of its DMRS") from None
    return from_mrs(mrs, graph_id, sentence)


def _completed(graph: Graph, dmrs: DMRS) -> Graph:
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


def to_mrs(graph: Graph) -> MRS:
    """Raises `ValueError` if the graph is not full."""
    return _mrs_of(to_dmrs(graph))


def to_dmrs(graph: Graph, *, tag_unknown_words: bool = True) -> DMRS:
    """With the ERG's anchors and its names for unknown words. Raises `ValueError` if not full."""
    capacity.check_framework("dmrs", graph.framework)
    graph = meaning.full(graph)
    if graph.nodes and not meaning.is_full(graph):
        raise ValueError(
            "MRS and DMRS need a full graph, with types and scope labels, and this EDS has none"
        )
    if len(graph.tops) > 1:
        raise ValueError(f"a DMRS has one top, and there are {len(graph.tops)}")
    graph = meaning.with_erg_anchors(graph)
    if tag_unknown_words:
        graph = redwoods.with_tagged_unknown_words(graph)
    links = scoping.links(graph)
    ids = {node.id: number for number, node in enumerate(graph.nodes, delphin_dmrs.FIRST_NODE_ID)}
    bound = {link.source: link.target for link in links if link.role == RESTRICTION}
    nouns, index = set(bound.values()), scoping.index(graph, links)
    return DMRS(
        top=ids[graph.tops[0]] if graph.tops else None,
        index=None if index is None else ids[index],
        nodes=[_node(n, ids[n.id], n.id in bound, n.id in nouns) for n in graph.nodes],
        links=[delphin_dmrs.Link(ids[s], ids[t], role, scope) for s, t, role, scope in links],
        surface=graph.input,
        identifier=graph.id,
    )


def _node(node: Node, number: int, is_quantifier: bool, is_bound: bool) -> delphin_dmrs.Node:
    if not node.label or len(node.anchors) > 1:
        raise ValueError(f"node {node.id} needs a label, and one anchor at most")
    properties = {name.upper(): str(value) for name, value in node.properties}
    carg, kind = properties.pop(CARG.upper(), None), properties.pop(TYPE.upper(), None)
    if is_quantifier:
        kind, properties = None, {}
    elif kind not in TYPES:
        kind = "x" if is_bound else "e" if {"SF", "TENSE"} & properties.keys() else "i"
    link = Lnk.charspan(*node.anchors[0]) if node.anchors else None
    return delphin_dmrs.Node(number, node.label, kind, properties, carg, link)


def _mrs_of(dmrs: DMRS) -> MRS:
    mrs = delphin_mrs.from_dmrs(dmrs)
    if dmrs.top is not None:
        # PyDelphin takes the first node that looks like the top, such as another "and".
        top = mrs.rels[[node.id for node in dmrs.nodes].index(dmrs.top)]
        mrs.hcons[0] = delphin_mrs.HCons.qeq(mrs.top, top.label)
    return _renumbered(mrs)


def _renumbered(mrs: MRS) -> MRS:
    """Variables in their order of appearance. PyDelphin's numbers vary from run to run."""
    names: dict[str, str] = {}

    def name(old: str) -> str:
        return names.setdefault(old, f"{variable.type(old)}{len(names)}")

    top, index = mrs.top and name(mrs.top), mrs.index and name(mrs.index)
    rels = []
    for rel in mrs.rels:
        label = name(rel.label)
        args = {role: arg if role == "CARG" else name(arg) for role, arg in rel.args.items()}
        rels.append(delphin_mrs.EP(rel.predicate, label, args, rel.lnk))
    hcons = [delphin_mrs.HCons.qeq(name(hcon.hi), name(hcon.lo)) for hcon in mrs.hcons]
    variables = {new: mrs.variables[old] for old, new in names.items()}
    return MRS(
        top, index, rels, hcons, variables=variables, surface=mrs.surface, identifier=mrs.identifier
    )
