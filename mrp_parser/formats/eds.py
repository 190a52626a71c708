"""The native format of Elementary Dependency Structures, through PyDelphin. It has no text.

    #1
    {e2:
     _1:udef_q<0:4>[BV x3]
     x3:_owl_n_1<0:4>{x NUM pl}[]
     e2:_hunt_v_1<5:10>[ARG1 x3]
    }

This module also maps PyDelphin's objects to graphs, for the other spellings of EDS. A node's
variable and type are no part of an MRP graph, and are kept in the metadata.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from delphin import eds as delphin
from delphin.codecs import eds as codec
from delphin.lnk import Lnk

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, mrp, native, trees
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs import meaning, validation
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.meaning import CARG

SUFFIXES: tuple[str, ...] = (".eds",)
HEADER = ""
VARIABLES, TYPES = "variables", "types"  # keys in the metadata: lists, in the order of the nodes

_SYMBOL = re.compile(r"(?![|#])[^\s:,<(\[\]{}\0]+")
_IDENTIFIER = re.compile(r"#([^\s{\0]+)")
_STRING = re.compile(r'\("(?:[^"\\]|\\.)*+"\)')
_LINK = re.compile(r"<(-1|[0-9]{1,9}):(-1|[0-9]{1,9})>")
_STRING_OR_UNTYPED = re.compile(_STRING.pattern + r"|(\{)(?=\s*[\w.-]{2,}\s+[\w+-]+\s*[,}])")
_NO_TYPE = "?"
_SEAM = r"\}(?=\s*[#{])"


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    return record.blocks(path, _lines(path, encoding), _parse)


def _lines(path: str, encoding: str | None) -> Iterator[tuple[int, int, str]]:
    item, after_id, after_graph = 0, False, True
    for number, line in record.parted(files.filled_lines(path, encoding), _SEAM):
        text = line.strip()
        item += after_graph or text[0] == "#" or (text[0] == "{" and not after_id)
        after_id = text[0] == "#" and "{" not in text
        after_graph = text[-1] == "}" and not after_id
        yield item, number, line


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    named = _IDENTIFIER.match(text.lstrip())
    graph_id = named[1] if named else default_id
    try:
        structure = _decode(text)
        for node in structure.nodes:
            node.carg = node.carg and re.sub(r'\\(["\\])', r"\1", node.carg)
        return from_delphin(structure, graph_id)
    except InputError as error:
        raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None


def _decode(text: str) -> delphin.EDS:
    cause = "broken EDS: a graph is {top: …}, with nodes such as e2:_rain_v_1<3:9>[ARG1 x3]"
    # PyDelphin needs a type before a node's properties, and other writers leave it out.
    typed = _STRING_OR_UNTYPED.sub(lambda found: f"{{{_NO_TYPE} " if found[1] else found[0], text)
    structure = native.decode_one(codec.loads, typed, smallest="#end {e: e:end[]}", cause=cause)
    for node in structure.nodes:
        node.type = None if node.type == _NO_TYPE else node.type
    # It would keep only the last of two edges with one role.
    for edges in re.findall(r"\[([^\[\]]*)\]", _STRING.sub("", text)):
        roles = [edge.split()[0].upper() for edge in edges.split(",") if edge.strip()]
        if role := _repeated(roles):
            raise InputError(f"a node has two edges with the role {role[:40]!r}")
    return structure


def encode(graph: Graph) -> str:
    structure = to_delphin(graph)
    if not _IDENTIFIER.fullmatch("#" + graph.id):
        raise ValueError("an id in native EDS cannot be empty, or hold a space or a {")
    for node in structure.nodes:
        values = *node.properties, *node.properties.values(), node.type or "u"
        for symbol in node.id, node.predicate, *node.edges, *values:
            if not _SYMBOL.fullmatch(symbol):
                raise ValueError(f"native EDS cannot spell {symbol[:40]!r}; write eds-json or mrp")
        if node.carg:
            if node.carg.splitlines() != [node.carg] or "\0" in node.carg:
                raise ValueError(f"the constant {node.carg[:40]!r} holds a line break or a NUL")
            node.carg = re.sub(r'["\\]', r"\\\g<0>", node.carg)
    return f"{codec.encode(structure)}\n\n"


def from_delphin(structure: delphin.EDS, graph_id: str, text: str | None = None) -> Graph:
    """Raises `InputError` with the graph's id and the cause."""
    nodes = structure.nodes
    types = [node.type or "" for node in nodes]
    # By way of MRP, whose reader checks every type and reference.
    obj = {
        "framework": "eds",
        "input": text,
        "tops": [] if structure.top is None else [structure.top],
        "nodes": [_node_to_json(node) for node in nodes],
        "edges": [{"source": s, "target": t, "label": role} for s, role, t in structure.edges],
        VARIABLES: [node.id for node in nodes],
        TYPES: types if any(types) else None,
    }
    return mrp.from_json(obj, graph_id)


def _node_to_json(node: delphin.Node) -> mrp.Json:
    if node.lnk and node.lnk.type != Lnk.CHARSPAN:
        raise InputError(f"the anchor {node.lnk} does not count characters")
    properties = ({} if node.carg is None else {CARG: node.carg}) | node.properties
    return {
        "id": node.id,
        "label": node.predicate,
        "properties": list(properties),
        "values": list(properties.values()),
        "anchors": [{"from": node.cfrom, "to": node.cto}] if node.lnk else [],
    }


def to_delphin(graph: Graph) -> delphin.EDS:
    """Raises `ValueError` if PyDelphin's structure cannot hold the whole graph."""
    capacity.check_framework("eds", graph.framework)
    graph = meaning.plain(graph)
    if len(graph.tops) > 1:
        raise ValueError(f"an EDS has one top, and there are {len(graph.tops)}")
    variables = _per_node(graph, VARIABLES)
    if not variables or _repeated(variables):
        variables = [f"_{number}" for number in range(1, len(graph.nodes) + 1)]
    types = _per_node(graph, TYPES) or [_type_for_properties(graph, node) for node in graph.nodes]
    nodes = {}
    for node, variable, kind in zip(graph.nodes, variables, types, strict=True):
        if not node.label or len(node.anchors) > 1:
            raise ValueError(f"node {node.id} needs a label, and one anchor at most")
        if name := _repeated(name.upper() for name, _ in node.properties):
            raise ValueError(f"node {node.id} has the property {name[:40]!r} twice")
        properties = {name.upper(): str(value) for name, value in node.properties}
        carg = properties.pop(CARG.upper(), None)
        link = Lnk.charspan(*node.anchors[0]) if node.anchors else None
        nodes[node.id] = delphin.Node(
            variable, node.label, kind or None, {}, properties, carg, link
        )
    for source, target, label, attributes, normal in graph.edges:
        if not label or attributes or normal:
            raise ValueError(f"edge {source} -> {target} needs a label, and nothing besides")
        if label.upper() in nodes[source].edges:
            raise ValueError(f"node {source} has two edges with the role {label[:40]!r}")
        nodes[source].edges[label.upper()] = nodes[target].id
    top = nodes[graph.tops[0]].id if graph.tops else None
    return delphin.EDS(top, nodes.values(), surface=graph.input, identifier=graph.id)


def _type_for_properties(graph: Graph, node: Node) -> str:
    """The notation gives properties after a type. A plain graph shows neither."""
    if graph.additions is None or all(name.lower() == CARG for name, _ in node.properties):
        return ""
    return str(dict(graph.additions.variables.get(node.id, ())).get(meaning.TYPE, ""))


def _per_node(graph: Graph, key: str) -> list[str]:
    values: Any = graph.metadata.get(key)
    fits = isinstance(values, list) and len(values) == len(graph.nodes)
    return list(map(str, values)) if fits else []


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def to_attributes(graph: Graph) -> Graph:
    """An EDS as PyDelphin has it in PENMAN, where anchors and types are attributes too."""
    graph = meaning.plain(graph)
    nodes, types = [], _per_node(graph, TYPES) or [""] * len(graph.nodes)
    for node, kind in zip(graph.nodes, types, strict=True):
        properties = [(name.lower(), value) for name, value in node.properties]
        for name in {"lnk", "type", trees.WIKI}.intersection(dict(properties)):
            raise ValueError(f"PENMAN has another use for the property {name!r}")
        links = [("lnk", f"<{start}:{end}>") for start, end in node.anchors]
        properties = [*links, *properties, *([("type", kind)] if kind else [])]
        nodes.append(node._replace(anchors=(), properties=tuple(properties)))
    for edge in graph.edges:
        if trees.normal(edge.label or ""):
            raise ValueError(f"PENMAN would take the role {edge.label!r} for an inverted one")
    return replace(graph, nodes=tuple(nodes), metadata={})


def from_attributes(graph: Graph) -> Graph:
    """The inverse of `to_attributes`. Raises `InputError`."""
    nodes, types = [], []
    for node in graph.nodes:
        anchors, properties, kind = [], [], ""
        for name, value in node.properties:
            if name == "type":
                kind = str(value)
            elif name != "lnk":
                properties.append((name if name == CARG else name.upper(), value))
            elif not (link := _LINK.fullmatch(str(value))):
                raise InputError(f"the anchor {str(value)[:40]!r} is not of the form <3:9>")
            elif link[0] != "<-1:-1>":
                anchors.append(Anchor(int(link[1]), int(link[2])))
        nodes.append(node._replace(anchors=tuple(anchors), properties=tuple(properties)))
        types.append(kind)
    edges = (Edge(e.target, e.source, e.normal) if e.normal else e for e in graph.edges)
    metadata = {TYPES: types} if any(types) else {}
    graph = replace(
        graph, framework="eds", nodes=tuple(nodes), edges=tuple(edges), metadata=metadata
    )
    for problem in validation.structural_problems(graph):
        raise InputError(problem)
    return graph
