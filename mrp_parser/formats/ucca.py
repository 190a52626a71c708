"""UCCA's standard XML (Abend and Rappoport 2013): a passage or a sentence in each file. Read only.

Layer 0 holds the tokens, and layer 1 the units. As in the MRP shared tasks, a unit over tokens is
a node anchored in them, an edge of several categories is several edges, and implicit units and
linkage are left out. The file has no text, so `input` is the tokens joined by spaces.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from mrp_parser.errors import InputError
from mrp_parser.formats import anchoring
from mrp_parser.formats.ids import shared_task_id
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import REMOTE, Anchor, Edge, Graph, Node

SUFFIXES: tuple[str, ...] = (".xml",)
MAX_DEPTH = 32  # the format itself has five levels

_UNITS = ("FN", "PNCT")


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["_Element"]

    def all(self, tag: str) -> list["_Element"]:
        return [child for child in self.children if child.tag == tag]

    def required(self, name: str) -> str:
        if not self.attributes.get(name):
            raise InputError(f"<{self.tag}> needs the attribute {name}", line=self.line)
        return self.attributes[name]

    def attribute(self, name: str) -> str:
        """UCCA keeps most attributes not on the element, but in a child called `attributes`."""
        return next((child.attributes.get(name, "") for child in self.all("attributes")), "")

    def is_marked(self, name: str) -> bool:
        return self.attribute(name).lower() == "true"


def files_in(folder: str) -> list[str]:
    names = (name for name in files.names_in(folder) if files.format_suffix(name) in SUFFIXES)
    return [os.path.join(folder, name) for name in names]


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    for file in files_in(path) if os.path.isdir(path) else [path]:
        try:
            line, text = record.joined(files.filled_lines(file, encoding))
        except InputError as error:
            yield record.refused(error.cause, file, error.line or 1)
        else:
            yield Record(file, line, text, _parse, Path(file).stem)


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    graph_id = None
    try:
        root = _tree(text)
        graph_id = shared_task_id(root.attributes.get("passageID") or default_id)
        return _graph(graph_id, root)
    except InputError as error:
        raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None


def _tree(text: str) -> _Element:
    """Through expat itself, since ElementTree forgets lines and accepts a DOCTYPE."""
    parser, stack = expat.ParserCreate(), [_Element("", {}, 0, [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            cause = f"the XML is nested more than {MAX_DEPTH} levels deep"
            raise InputError(cause, line=parser.CurrentLineNumber)
        stack.append(_Element(tag, attributes, parser.CurrentLineNumber, []))
        stack[-2].children.append(stack[-1])

    def refuse_doctype(*_: object) -> None:
        # Only a DOCTYPE can declare entities, which expand without bound or name other files.
        raise InputError("UCCA XML has no DOCTYPE; remove it", line=parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(
            f"broken XML: {expat.ErrorString(error.code)}", line=error.lineno
        ) from None
    return stack[0].children[0]


def _layer(root: _Element, number: str) -> dict[str, _Element]:
    """The nodes of a layer by their IDs, in the order of those."""
    nodes = {}
    for layer in root.all("layer"):
        for node in layer.all("node") if layer.attributes.get("layerID") == number else ():
            if node.required("ID") in nodes:
                raise InputError(f"two nodes have the ID {node.required('ID')!r}", line=node.line)
            nodes[node.required("ID")] = node
    return dict(sorted(nodes.items(), key=lambda item: (len(item[0]), item[0])))


def _graph(graph_id: str, root: _Element) -> Graph:
    terminals, layer = _layer(root, "0"), _layer(root, "1")
    if not terminals:
        raise InputError('not standard UCCA XML: there are no tokens in a <layer layerID="0">')
    for terminal in terminals.values():
        if not terminal.attribute("text"):
            raise InputError("a token has no text", line=terminal.line)
    text, tokens = anchoring.spaced(terminal.attribute("text") for terminal in terminals.values())
    units = {
        name: unit
        for name, unit in layer.items()
        if unit.required("type") in _UNITS and not unit.is_marked("implicit")
    }
    links = [(name, edge) for name, unit in units.items() for edge in unit.all("edge")]
    parents = _primary_parents(links, layer.keys() | terminals.keys())

    anchors: dict[str, list[Anchor]] = {}
    for terminal_id, token in zip(terminals, tokens, strict=True):
        if terminal_id in parents:
            anchors.setdefault(parents[terminal_id], []).append(Anchor(token.start, token.end))
    # Units over tokens come first. The others follow by their first token, and then shortest first.
    from_start = _first_terminals(list(terminals), parents)
    from_end = _first_terminals(list(terminals)[::-1], parents)
    inner = [name for name in units if name not in anchors]
    inner.sort(key=lambda name: (from_start.get(name, -1), -from_end.get(name, 0)))
    ids = {name: index for index, name in enumerate([*anchors, *inner])}

    edges = [
        Edge(ids[name], ids[child], label, (REMOTE,) if edge.is_marked("remote") else ())
        for name, edge in links
        if (child := edge.required("toID")) in ids
        for label in [c.required("tag") for c in edge.all("category")] or [edge.required("type")]
    ]
    targets = {edge.target for edge in edges}
    nodes = (Node(index, None, tuple(anchors.get(name, ()))) for name, index in ids.items())
    tops = (index for index in ids.values() if index not in targets)
    return Graph(graph_id, text, "ucca", tuple(nodes), tuple(edges), tuple(tops))


def _primary_parents(links: list[tuple[str, _Element]], names: set[str]) -> dict[str, str]:
    """Each node's parent through a primary edge. Every edge must lead to one of `names`."""
    parents: dict[str, str] = {}
    for name, edge in links:
        child = edge.required("toID")
        if child not in names:
            raise InputError(f"the edge leads to {child[:40]!r}, which is no node", line=edge.line)
        if not edge.is_marked("remote"):
            parents.setdefault(child, name)
    return parents


def _first_terminals(terminals: list[str], parents: dict[str, str]) -> dict[str, int]:
    """For each unit, the position of the first of `terminals` below it."""
    positions: dict[str, int] = {}
    for position, name in enumerate(terminals):
        while name in parents and (name := parents[name]) not in positions:
            positions[name] = position
    return positions
